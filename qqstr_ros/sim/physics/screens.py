"""Screens on poles, which hide a part of the stage and show it again."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.physics.props import Prop
from qqstr_ros.sim.physics.stage import Stage, require
from qqstr_ros.sim.shapes import box, cylinder

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


@dataclass(frozen=True)
class Cues:
    """In frames. Screens that start `raised` are down by `closed`; they are open again `travel` after `opens`."""

    raised: bool
    closed: int
    opens: int
    travel: int

    def openness(self, length: int) -> np.ndarray:
        frames = np.arange(length)
        closing = np.clip((self.closed - frames) / self.travel, 0, 1) * self.raised
        share = closing + np.clip((frames - self.opens) / self.travel, 0, 1)
        return share * share * (3 - 2 * share)


def schedule(stage: Stage, action: int, raised: bool = True, opens: bool = True) -> Cues:
    """Set the scene's length for an action of so many frames, which starts at `closed`."""
    travel = stage.frames(stage.rng.uniform(0.3, 0.8))
    closed = travel + stage.frames(stage.rng.uniform(0.15, 0.4)) if raised else stage.frames(0.2)
    end = closed + action + stage.frames(0.1)
    stage.length = end + (travel + stage.frames(stage.rng.uniform(0.5, 0.7)) if opens else 0)
    return Cues(raised, closed, end, travel)


def add_screen(stage: Stage, prop: Prop, places: np.ndarray, cues: Cues, spare: float = 1.0) -> tuple[float, float]:
    """A screen that hides a prop at each of (n, 3) places. Gives the x between which it shades the last one's lane."""
    rng, eye = stage.rng, stage.eye
    y = places[:, 1].min() - 1.5 * prop.radius - rng.uniform(0.3, 1.3)
    corners = (places[:, None] + _CORNERS * prop.radius * (1.45, 1.45, 1.3)).reshape(-1, 3)
    shadow = eye + (corners - eye) * (y - eye[1]) / (corners[:, 1:2] - eye[1])
    left, right = shadow[:, 0].min() - spare * rng.uniform(0, 0.5), shadow[:, 0].max() + spare * rng.uniform(0, 0.5)
    height = shadow[:, 2].max() + rng.uniform(0.05, 0.6)
    require(height < 0.75 * stage.ceiling((left + right) / 2, y))
    _hang(stage, np.array([(left + right) / 2, y, height / 2]), right - left, cues, aside=spare >= 1)
    spread = (places[-1, 1] - eye[1]) / (y - eye[1])
    return eye[0] + (left - eye[0]) * spread, eye[0] + (right - eye[0]) * spread


def _hang(stage: Stage, center: np.ndarray, width: float, cues: Cues, aside: bool) -> None:
    rng, height = stage.rng, 2 * center[2]
    openness, outward = cues.openness(stage.length), np.sign(center[0]) or 1.0
    way = np.array([0.0, 0.0, height + rng.uniform(0.3, 0.8)])
    style = pick(rng, ["above", "above", "above", "beside", "turning", "sliding"])
    if style == "sliding" and aside:
        way = np.array([-outward * (width + 0.3), 0.0, 0.0])
    turn = np.clip(2 * openness - 1, 0, 1) * rng.uniform(50, 90) * (style == "turning")
    rotation = Rotation.from_euler("z", turn[:, None], degrees=True).as_matrix()
    position = center + openness[:, None] * way
    screen = stage.add("screen", [box(width, 0.08, height)], Role.AGENT, position=position, rotation=rotation)
    pole = cylinder(rng.uniform(0.025, 0.06), 12.0)
    pole = (
        pole.turned("y", 90).at(outward * (6 + width / 2), z=0.3 * height)
        if style == "beside"
        else pole.at(z=6 + height / 2)
    )
    held = stage.add("pole", [pole], Role.AGENT, position=position)
    if rng.random() < 0.2:  # one mask for both
        held.id = screen.id
