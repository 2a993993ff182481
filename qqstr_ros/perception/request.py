"""What a detector is told beside the frame."""

from dataclasses import dataclass, field

import numpy as np

from qqstr_ros.perception.geometry.planes import Surfaces


def _no_boxes() -> np.ndarray:
    return np.empty((0, 4))


@dataclass(frozen=True, slots=True)
class Request:
    """Boxes are x, y, w, h in the frame's pixels."""

    surfaces: Surfaces | None = None
    camera_moves: bool = False
    new_targets: list[np.ndarray] = field(default_factory=list)
    hiding_places: np.ndarray = field(default_factory=_no_boxes)  # where the hidden targets are believed to be
    boxes: np.ndarray = field(default_factory=_no_boxes)  # another detector's, which want outlines
    intruders: np.ndarray | None = None  # working pixels in which something has come before the still scene
