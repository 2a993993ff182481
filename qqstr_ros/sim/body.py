"""A rigid body and all that happens to it. The world's z is up."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim.shapes import Part

BACKGROUND = 0
TARGET = 1


@dataclass(eq=False)
class Body:
    """From `position` to `holder`, a field is one value, or one for each frame.

    Bodies that share an id are one object: a hand and its fingers, or two shapes that are present in turn.
    The origin of the first one present is the object's centre.
    """

    id: int  # BACKGROUND for what is no object, such as a wall
    label: str
    parts: Sequence[Part]
    position: ArrayLike = (0.0, 0.0, 0.0)
    rotation: ArrayLike = field(default_factory=lambda: np.eye(3))
    scale: ArrayLike = 1.0
    color: ArrayLike = (0.7, 0.7, 0.7)  # red, green, blue
    present: ArrayLike = True
    holder: ArrayLike = 0  # id of the container or hand that it is in, or 0
    grain: float = 0.0  # size in metres of the mottling on its surface; 0 for plain
    print_size: float = 0.0  # metres, of the panels and lettering printed on it; 0 for none
    reported: bool = True  # whether masks and detectors show it
    role: Role = Role.UNKNOWN

    def over(self, frames: int) -> np.ndarray:
        """Its MOMENT in each frame."""
        moments = np.zeros(frames, MOMENT)
        for name in MOMENT.names or ():
            moments[name] = getattr(self, name)
        return moments


MOMENT = np.dtype(
    [
        ("position", "f8", 3),
        ("rotation", "f8", (3, 3)),
        ("scale", "f8"),
        ("color", "f4", 3),
        ("holder", "i2"),
        ("present", "?"),
    ],
)


def look_at(eye: ArrayLike, focus: ArrayLike) -> np.ndarray:
    """(..., 4, 4) poses from the optical frame to the world, for an upright camera."""
    forward = np.subtract(focus, eye, dtype=float)
    forward /= np.linalg.norm(forward, axis=-1, keepdims=True)
    right = np.cross(forward, (0.0, 0.0, 1.0))
    right /= np.linalg.norm(right, axis=-1, keepdims=True)
    pose = np.zeros((*forward.shape[:-1], 4, 4))
    pose[..., :3, :3] = np.stack([right, np.cross(forward, right), forward], axis=-1)
    pose[..., :3, 3] = eye
    pose[..., 3, 3] = 1.0
    return pose
