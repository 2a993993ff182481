"""A zero-shot detector's boxes of anything at all: where to ask SAM, and a second opinion on what is a whole object."""

from dataclasses import dataclass

import cv2
import numpy as np

from qqstr_ros.perception.segmenter.keyframe import Window
from qqstr_ros.perception.words.model import ZeroShot
from qqstr_ros.scene.detection_rows import overlaps

_MOST = 48
_LEAST = -0.7  # log-odds
_BOUND = 2.0  # likewise: a box says no more than this, and nor does the lack of one
_AREAS = 0.001, 0.35  # shares of the picture
_SAME = 0.6  # overlap
_TIGHT, _LOOSENESS = 0.85, 4.0  # overlap, and log-odds for each unit under it


@dataclass(frozen=True, slots=True)
class Proposals:
    boxes: np.ndarray  # (n, 4) in working pixels
    odds: np.ndarray  # (n,) log-odds of a thing, as against a surface, a shadow or a label on something

    @classmethod
    def of(cls, window: Window, model: ZeroShot) -> "Proposals":
        regions, view = model.regions(window.picture), window.view
        boxes = regions.boxes.astype(float) / view.step + (*window.box[:2], 0, 0)
        shares = boxes[:, 2:].prod(axis=1) / np.prod(view.camera.size)
        kept = (shares > _AREAS[0]) & (shares < _AREAS[1])
        return cls(boxes[kept], regions.thingness[kept].clip(-_BOUND, _BOUND))

    @property
    def likeliest(self) -> np.ndarray:
        """One box for each thing."""
        rows = cv2.dnn.NMSBoxes(self.boxes.tolist(), (self.odds + _BOUND).tolist(), _LEAST + _BOUND, _SAME)
        return self.boxes[list(rows[:_MOST])]

    def support(self, boxes: np.ndarray) -> np.ndarray:
        """The log-odds that each of these boxes holds one whole thing."""
        shared = overlaps(boxes, self.boxes)
        odds = self.odds - _LOOSENESS * (_TIGHT - shared).clip(0)
        return odds.max(axis=1, initial=-_BOUND, where=shared > 0.5)
