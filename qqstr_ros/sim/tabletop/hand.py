"""A hand that reaches down from above, with four fingers opposite a thumb."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim import shapes
from qqstr_ros.sim.body import BACKGROUND, Body
from qqstr_ros.sim.tabletop.timeline import Mover, Timeline

FINGER_LENGTH = 0.072  # from the palm's centre down to the tips
ON_STAGE = 1  # as the holder of a hand; one that waits out of the picture is absent
_FINGER = 0.0095  # radius


@dataclass(eq=False, kw_only=True)
class Hand(Mover):
    """Its position is that of the palm."""

    id: int
    reach: np.ndarray  # unit vector up the arm
    arm: str  # "joined" to the hand's box, "unreported" by any detector, or "none"
    skin: shapes.Color
    sleeve: shapes.Color
    is_robot: bool = False  # a gripper with two jaws, on an arm of links and joints
    jaw: Mover = field(default_factory=lambda: Mover(np.array([0.03, 0.0, 0.0])))  # half gap, yaw, nothing

    def bodies(self, timeline: Timeline, times: np.ndarray, label: str) -> list[Body]:
        palm, holder = timeline.sample(self, times)
        jaw = timeline.sample(self.jaw, times)[0]
        turn = Rotation.from_euler("z", jaw[:, 1:2]).as_matrix()
        spread = turn[:, :, 0] * (jaw[:, :1] + _FINGER)
        fingers = [part for y in (-0.027, -0.009, 0.009, 0.027) for part in _finger(1.0, y)]
        wrist = shapes.capsule(self.reach * 0.012, self.reach * 0.06, 0.025)
        arm = [
            shapes.capsule(self.reach * 0.05, self.reach * 0.2, 0.025),
            shapes.capsule(self.reach * 0.18, self.reach * 0.9, 0.032).painted(self.sleeve),
        ]
        pieces = [
            (self.id, [shapes.ellipsoid(0.042, 0.042, 0.017)], palm, turn),
            (self.id, fingers, palm + spread, turn),
            (self.id, _finger(-1.0, 0.0), palm - spread, turn),
            (self.id, [wrist], palm, np.eye(3)),
        ]
        if self.is_robot:
            pieces[:3] = [(self.id, [shapes.box(0.1, 0.045, 0.035)], palm, turn)]
            pieces += [(self.id, [_jaw(side)], palm + side * spread, turn) for side in (1, -1)]
            arm += [shapes.sphere(0.045).at(*self.reach * along).painted((0.3, 0.55, 0.8)) for along in (0.18, 0.42)]
        if self.arm != "none":
            pieces.append((self.id if self.arm == "joined" else BACKGROUND, arm, palm, np.eye(3)))
        return [
            Body(owner, label, parts, position, rotation, color=self.skin, present=holder == ON_STAGE, role=Role.AGENT)
            for owner, parts, position, rotation in pieces
        ]


def _jaw(side: float) -> shapes.Part:
    return shapes.box(_FINGER, 0.022, FINGER_LENGTH).at(x=-side * _FINGER / 2, z=-FINGER_LENGTH / 2)


def _finger(side: float, y: float) -> list[shapes.Part]:
    knuckle = (0.003 * side, y, -0.014)
    return [
        shapes.capsule((-0.03 * side, 0.8 * y, 0.002), knuckle, _FINGER),
        shapes.capsule(knuckle, (0.0, y, _FINGER - FINGER_LENGTH), _FINGER),
    ]
