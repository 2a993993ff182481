"""Collision: one prop heads for another, in its lane or at another depth."""

from dataclasses import dataclass

import numpy as np

from qqstr_ros.sim.physics import moves
from qqstr_ros.sim.physics.dynamics import Launch, Path
from qqstr_ros.sim.physics.props import Prop
from qqstr_ros.sim.physics.stage import Stage, require

_FORMS = ("ball", "ball", "cube", "cube", "cylinder", "cone", "brick", "car")


@dataclass(frozen=True)
class _Meeting:
    """What happens when two props meet, and what would if they did not."""

    mover: Prop
    sitter: Prop
    hit: list[Path]
    alone: Path
    contact: int  # the frame
    aside: np.ndarray  # takes the mover to a lane in which it misses

    @classmethod
    def draw(cls, stage: Stage) -> "_Meeting":
        rng, side, radius = stage.rng, stage.side(), stage.rng.uniform(0.2, 0.36)
        mover, sitter = (stage.prop(_FORMS, radius * rng.uniform(0.85, 1.15)) for _ in range(2))
        speed, start = rng.uniform(2.5, 6.0), np.array([side * (1.25 * stage.reach + 2 * radius), 0.0])
        launch = moves.push(stage, mover, start, np.array([-side, 0.0]), speed, stage.reach * rng.uniform(4, 20))
        place = stage.resting(sitter, rng.uniform(-0.3, 0.3) * stage.reach, rng.uniform(-0.2, 0.2) * radius)
        damping, seconds = rng.uniform(0.1, 0.5), 1.7 * stage.reach / speed + 0.9
        launches = [
            Launch(**{**vars(launch), "damping": damping}),
            Launch(sitter, place.position[0], rotation=place.rotation[0], friction=launch.friction, damping=damping),
        ]
        hit, alone = stage.simulate(launches, seconds), stage.simulate([launch], seconds)[0]
        moved = np.abs(hit[1].position[:, 0] - hit[1].position[0, 0])
        require(moved[-1] > 3 * radius)
        stage.length = len(alone)
        miss = (np.hypot(*mover.half[:2]) + np.hypot(*sitter.half[:2])) * rng.uniform(1.05, 2.0)
        return cls(mover, sitter, hit, alone, int(np.argmax(moved > 0.01)), np.array([0, stage.side() * miss, 0]))

    def play(self, stage: Stage, mover: Path | None, sitter_moves: bool) -> None:
        stage.add_prop(self.sitter, self.hit[1] if sitter_moves else self.hit[1].at(np.zeros(1, int)))
        if mover is not None:
            stage.add_prop(self.mover, mover)

    def play_fairly(self, stage: Stage, hits: bool) -> None:
        self.play(stage, self.hit[0] if hits else self.alone.moved(self.aside), sitter_moves=hits)


def _story(stage: Stage, wrong: bool, fault: str) -> int:
    meeting, hits = _Meeting.draw(stage), stage.rng.random() < 0.5
    short = np.sign(meeting.alone.position[0, 0]) * meeting.mover.radius * stage.rng.uniform(1.2, 4.0)
    movers = {
        "through": meeting.alone,
        "missed": meeting.alone.moved(1.15 * meeting.aside),
        "short": meeting.hit[0].moved((short, 0, 0)),
        "alone": None,
    }
    if wrong:
        meeting.play(stage, movers[fault], sitter_moves=fault != "through")
    else:
        meeting.play_fairly(stage, hits)
    return moves.passing(meeting.alone, meeting.hit[1].position[0, 0]) if fault == "through" else meeting.contact


def passing_through(stage: Stage, wrong: bool) -> int:
    return _story(stage, wrong, "through")


def moved_by_a_miss(stage: Stage, wrong: bool) -> int:
    return _story(stage, wrong, "missed")


def moved_from_afar(stage: Stage, wrong: bool) -> int:
    return _story(stage, wrong, "short")


def moved_by_nothing(stage: Stage, wrong: bool) -> int:
    return _story(stage, wrong, "alone")


STORIES = (
    passing_through,
    moved_by_a_miss,
    passing_through,
    moved_from_afar,
    passing_through,
    moved_by_a_miss,
    moved_by_nothing,
)
