"""What perception found in one frame: all that reasoning needs, and no picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag

import numpy as np

from qqstr_ros.scene.camera import Camera

APPEARANCE_SIZE = 32


class Flag(IntFlag):
    """What perception knows of a detection beyond its label."""

    HAND = 1  # a hand or gripper: it holds things and is never contained
    TARGET = 2  # the user asked for it: it is tracked at once and forgotten last
    CONTAINER = 4  # the settings name its class as a container
    PIECE = 8  # from a detector that knows no objects: it may be a part of its neighbour


@dataclass(slots=True)
class Detections:
    """One frame's boxes. All else is optional evidence, which the reasoner uses when it is there."""

    boxes: np.ndarray  # (n, 4) x, y, w, h of the visible part, in pixels
    scores: np.ndarray | None = None  # (n,) 0 to 1
    labels: Sequence[str] | None = None
    flags: np.ndarray | None = None  # (n,) uint8 of Flag
    # (n, APPEARANCE_SIZE) float32. Two views of one object lie within 0.3 of each other, unlike objects beyond 0.6.
    # A row of NaN is unknown.
    appearance: np.ndarray | None = None
    centers: np.ndarray | None = None  # (n, 3) amodal centre in this frame's optical frame, metres; NaN if unknown
    extents: np.ndarray | None = None  # (n, 3) size along the optical axes, metres; NaN if unknown
    patches: np.ndarray | None = None  # (n,) of scene.patches.PATCH, from detectors that find outlines
    shapes: np.ndarray | None = None  # (n,) of scene.shapes.SHAPE: the outlines, measured

    camera: Camera | None = None
    depth: np.ndarray | None = None  # a coarse float32 map of the whole picture, metres; 0 where unknown
    noise: float | None = None  # of the depth: the standard deviation of 1/z, in 1/m
    backdrop: np.ndarray | None = None  # without depth, a coarse bool map: true where the empty scene is in view
    support: np.ndarray | None = None  # (4,) table or floor, optical frame: support @ (x, y, z, 1) is the height
    gravity: np.ndarray | None = None  # (3,) unit vector that points down, optical frame
    pose: np.ndarray | None = None  # (4, 4) from the optical frame to the fixed frame
    motion: np.ndarray | None = None  # (3, 3) homography from the last frame's pixels to this one's, if no pose

    # (n,) int32: the number under which a detector that follows objects itself knows each; 0 if it does not.
    instances: np.ndarray | None = None
    # (4, 4) the pose as tf has it, where `pose` is that less its drift and jumps. Positions are given by this one.
    given_pose: np.ndarray | None = None
    grippers: np.ndarray | None = None  # (k, 3) optical frame, in view or not. That of row i has the instance -1 - i.
    # (n, 6) an upright box: the direction of its length in the optical frame, then length, width and height in metres.
    uprights: np.ndarray | None = None

    @property
    def fixed_pose(self) -> np.ndarray | None:
        return self.pose if self.given_pose is None else self.given_pose

    @property
    def shows_empty_space(self) -> bool:
        """Whether expectations can be checked: boxes alone show neither that a place is empty, nor contact."""
        return self.shapes is not None

    def __len__(self) -> int:
        return len(self.boxes)
