"""Hands and grippers, and how they join a frame's detections."""

from dataclasses import dataclass, field, replace

import numpy as np

from qqstr_ros.scene.detection_rows import joined, overlaps, take
from qqstr_ros.scene.detections import Detections, Flag

KEYPOINTS = 21  # the wrist, then four joints a finger from the thumb on


@dataclass(slots=True)
class Hands:
    """The hands in one frame; none by default."""

    boxes: np.ndarray = field(
        default_factory=lambda: np.empty((0, 4))
    )  # (n, 4) x, y, w, h; empty for a gripper out of view
    scores: np.ndarray = field(default_factory=lambda: np.empty(0))  # (n,) 0 to 1
    # (n, KEYPOINTS, 2) pixels; NaN for a gripper
    keypoints: np.ndarray = field(default_factory=lambda: np.empty((0, KEYPOINTS, 2)))
    centers: np.ndarray = field(
        default_factory=lambda: np.empty((0, 3))
    )  # (n, 3) optical frame, metres; NaN if unknown

    def __len__(self) -> int:
        return len(self.boxes)


NO_HANDS = Hands()


def with_hands(detections: Detections, hands: Hands) -> Detections:
    """The detections with one row for each hand: the detector's if it has the outline, which says more than a box."""
    if not len(hands):
        return detections
    is_gripper = np.isnan(hands.keypoints[:, 0, 0])
    labels = ["gripper" if each else "hand" for each in is_gripper]
    rows = Detections(hands.boxes, hands.scores, labels, np.full(len(hands), Flag.HAND, np.uint8))
    if is_gripper.any():
        detections = replace(detections, grippers=hands.centers[is_gripper])
        rows.instances = (-np.cumsum(is_gripper) * is_gripper).astype(np.int32)
    if (detections.centers is not None or is_gripper.any()) and detections.camera is not None:
        sizes = hands.boxes[:, 2:] * hands.centers[:, 2:] / (detections.camera.fx, detections.camera.fy)
        rows.centers, rows.extents = hands.centers, np.c_[sizes, sizes.min(axis=1)]
    same = _same_hands(detections, hands)
    outlined = same.any(axis=0) & ~is_gripper & (detections.patches is not None)
    if outlined.all():
        return detections
    return joined(
        take(detections, ~same[:, ~outlined].any(axis=1)), take(rows, ~outlined & (hands.boxes[:, 2:].min(axis=1) > 0))
    )


def _same_hands(detections: Detections, hands: Hands) -> np.ndarray:
    """(detections, hands): whether the detector's row is that hand."""
    flags = np.zeros(len(detections), np.uint8) if detections.flags is None else detections.flags
    return (flags & Flag.HAND > 0)[:, None] & (overlaps(detections.boxes, hands.boxes) > 0.1)
