"""The neural detector: any Hugging Face object detector, with its boxes followed between its answers."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np

from qqstr_ros.perception.detectors.hub_model import HubModel
from qqstr_ros.perception.egomotion.flow import carry_boxes
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detection_rows import take
from qqstr_ros.scene.detections import Detections

_MOST_VIEWS = 90  # kept while the model works; past it, every other one is dropped


class NeuralDetector:
    """A file waits for each answer. A `live` camera does not: an answer is carried forward to the present."""

    def __init__(self, model: Callable[[], HubModel], interval: float, live: bool) -> None:
        self._model, self._interval = model, interval
        self._worker = ThreadPoolExecutor(1, "neural") if live else None
        self.reset()

    def reset(self) -> None:
        self._asked = -np.inf
        self._answer: Future[Detections] | None = None
        self._found = Detections(np.empty((0, 4)), np.empty(0), [])
        self._last: View | None = None
        self._since_asked: list[View] = []

    def detect(self, view: View) -> Detections:
        assert view.frame.color is not None
        due = view.frame.time - self._asked >= self._interval - 1e-6
        if due and self._worker is None:
            self._found, self._asked = self._ask(view.frame.color), view.frame.time
        elif self._answer is not None and self._answer.done():
            answer, self._answer = self._answer, None
            self._found = _carried(answer.result(), [*self._since_asked, view])
        elif self._last is not None:
            self._found = _carried(self._found, [self._last, view])
        if due and self._worker is not None and self._answer is None:
            self._answer = self._worker.submit(self._ask, view.frame.color)
            self._asked, self._since_asked = view.frame.time, []
        if self._answer is not None:
            self._since_asked = [*self._since_asked[:: 1 + (len(self._since_asked) >= _MOST_VIEWS)], view]
        self._last = view
        return self._found

    def _ask(self, color: np.ndarray) -> Detections:
        return self._model().detect(color)


def _carried(found: Detections, views: list[View]) -> Detections:
    """From the first view to the last, less the boxes that could not be followed."""
    for before, after in pairwise(views):
        boxes, followed = carry_boxes(before, after, found.boxes)
        found = take(replace(found, boxes=boxes), followed)
    return found
