"""A family for each expectation. Seeds 2k and 2k + 1 are a pair: the even one is plausible, the odd one is not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from qqstr_ros.scene.events import Expectation
from qqstr_ros.sim.body import TARGET
from qqstr_ros.sim.physics import collision, constancy, continuity, gravity, permanence
from qqstr_ros.sim.physics.moves import add_passer_by
from qqstr_ros.sim.physics.stage import Stage, UnfitError
from qqstr_ros.sim.scene import Scene

Story = Callable[[Stage, bool], int]

STORIES: dict[Expectation, Sequence[Story]] = {
    Expectation.OBJECT_PERMANENCE: permanence.STORIES,
    Expectation.CONTINUITY: continuity.STORIES,
    Expectation.SHAPE_CONSTANCY: constancy.STORIES,
    Expectation.GRAVITY_SUPPORT: gravity.STORIES,
    Expectation.COLLISION: collision.STORIES,
}
_SHOWN = 0.75  # of its outline


@dataclass(frozen=True)
class Trial:
    scene: Scene
    kind: Expectation
    story: str
    tabletop: bool
    onset: float | None  # seconds at which the violation comes into view; None if the scene is plausible


def make_trial(kind: Expectation, seed: int, size: tuple[int, int] = (320, 240)) -> Trial:
    pair, wrong = divmod(seed, 2)
    story, tabletop = STORIES[kind][pair % len(STORIES[kind])], bool(pair % 2)
    for attempt in count():
        draw = [list(STORIES).index(kind), pair, attempt]
        try:
            fair, _ = _play(story, Stage(np.random.default_rng(draw), tabletop, size), False, kind, seed)
            foul, frame = _play(story, Stage(np.random.default_rng(draw), tabletop, size), True, kind, seed)
            break
        except UnfitError:
            continue
    onset = _first_shown((fair, foul), frame) / foul.fps if wrong else None
    return Trial(foul if wrong else fair, kind, _name(story), tabletop, onset)


def _play(story: Story, stage: Stage, wrong: bool, kind: Expectation, seed: int) -> tuple[Scene, int]:
    setting = np.random.default_rng(stage.rng.integers(2**32))
    frame = story(stage, wrong)
    stage.rng = setting  # so that both scenes of a pair get the same
    if setting.random() < 0.3:
        add_passer_by(stage)
    return stage.scene(f"{kind}-{seed}", seed), frame


def _first_shown(scenes: Sequence[Scene], frame: int) -> int:
    """The first frame, from a trick's on, that shows the target or the place where it should be."""
    shown = np.max([scene.sights["share"][frame:, TARGET] for scene in scenes], axis=0) >= _SHOWN
    return frame + int(shown.argmax())


def _name(story: Story) -> str:
    return f"{story.keywords['change']}_{story.func.__name__}" if isinstance(story, partial) else story.__name__


def _make_scene(kind: Expectation, seed: int) -> Scene:
    return make_trial(kind, seed).scene


FAMILIES: dict[str, Callable[[int], Scene]] = {kind.value: partial(_make_scene, kind) for kind in STORIES}
