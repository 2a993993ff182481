"""Embeds each established object, and looks for what the user's words describe."""

import logging
import math
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import cached_property
from typing import Any

import numpy as np

from qqstr_ros.perception.hub import background_worker
from qqstr_ros.perception.words.model import Regions, ZeroShot, zero_shot
from qqstr_ros.scene.detection_rows import overlaps
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.facts import Description, Embedding
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.scene.tracks import Tracks

_LOG = logging.getLogger(__name__)
_VIEWS = 4  # of each object
_FIRST, _AGAIN = 1.0, 2.0  # least seconds between runs of the model, for an object's first view and for a later one
_ESTABLISHED = 0.8  # confidence
_SAME = 0.4  # overlap of a track's box and the model's
_OVERLAP_WORTH = 6.0  # log-odds of objectness
_FOUND = -3.2  # the model's logit: right boxes score as little as 0.04


class Describer:
    """A file waits for the model. A `live` camera does not: each answer comes with a later frame."""

    def __init__(self, parameters: DetectorParameters, live: bool) -> None:
        self.model: ZeroShot = zero_shot(parameters.words_model, parameters.device)
        self._live, self._is_working = live, True
        self._sought = list(parameters.find)
        self._views: dict[int, int] = {}  # by id
        self._described = self._searched = -math.inf
        self._is_warm = False
        self._jobs: dict[str, Future[list[Any]]] = {}

    @cached_property
    def _worker(self) -> Any:
        return background_worker("words")

    def warm_up(self) -> None:
        self.model.regions(np.zeros((48, 64, 3), np.uint8))

    def call_off(self, names: Iterable[str]) -> None:
        """These are followed already."""
        known = {name.casefold() for name in names}
        self._sought = [words for words in self._sought if words.casefold() not in known]

    @property
    def sought(self) -> list[str]:
        return self._sought

    def search(self, frame: Frame) -> list[tuple[np.ndarray, str]]:
        """A box for each of the words that has now been found."""
        if self._sought and (color := frame.color) is not None and abs(frame.time - self._searched) >= _FIRST:
            sought = list(self._sought)
            if self._start("search", lambda: self._search(color, sought)):
                self._searched = frame.time
        found = self._answer("search")
        self.call_off(words for _, words in found)
        return found

    def describe(self, tracks: Tracks, picture: Callable[[], np.ndarray | None]) -> list[Description]:
        """`picture` gives the colour picture that the tracks are of, if that is still to be had."""
        if self._live and not (self._is_warm or self.model.is_loaded):  # questions need it, even while no object does
            self._is_warm, _ = True, self._worker.submit(self.warm_up)
        rows = tracks.rows
        self._views = {each: self._views.get(each, 0) for each in rows["id"].tolist()}
        views = np.array(list(self._views.values()), int)
        wanted = (rows["detection"] >= 0) & (rows["confidence"] > _ESTABLISHED) & (views < _VIEWS)
        wanted &= (rows["flags"] & Flag.HAND == 0) & ~rows["scenery"]
        least = views[wanted].min(initial=_VIEWS)
        is_due = wanted.any() and abs(tracks.stamp - self._described) >= (_AGAIN * least or _FIRST)
        if is_due and self._is_working and "describe" not in self._jobs and (color := picture()) is not None:
            ids, boxes = rows["id"][wanted].tolist(), np.asarray(tracks.evidence.boxes)[rows["detection"][wanted]]
            self._start("describe", lambda: self._embed(self.model.regions(color), ids, boxes))
            self._described = tracks.stamp
            self._views |= {each: self._views[each] + 1 for each in ids}
        try:
            return self._answer("describe")
        except InputError as error:  # tracking does not depend on it
            self._is_working = False
            _LOG.warning("objects can be asked for by name, colour and shape only: %s", error)
            return []

    def _embed(self, regions: Regions, ids: list[int], boxes: np.ndarray) -> list[Description]:
        shared = overlaps(boxes, regions.boxes)
        best = np.where(shared > _SAME, regions.objectness + _OVERLAP_WORTH * shared, -np.inf).argmax(axis=1)
        return [
            Description(object_id, embedding=Embedding(self.model.name, regions.vectors[row]))
            for object_id, row, fit in zip(ids, best, shared.max(axis=1), strict=True)
            if fit > _SAME
        ]

    def _search(self, color: np.ndarray, sought: list[str]) -> list[tuple[np.ndarray, str]]:
        regions, found = self.model.regions(color), []
        for words in sought:
            text = self.model.embed(words)
            logits = np.where(regions.vectors @ text.vector > 0, regions.logits(text), -np.inf)
            found += [(regions.boxes[logits.argmax()].astype(float), words)] * bool(logits.max() > _FOUND)
        return found

    def _start(self, name: str, job: Callable[[], list[Any]]) -> bool:
        if name in self._jobs:
            return False
        if self._live:
            self._jobs[name] = self._worker.submit(job)
            return True
        answer = self._jobs[name] = Future[list[Any]]()
        try:
            answer.set_result(job())
        except InputError as error:
            answer.set_exception(error)
        return True

    def _answer(self, name: str) -> list[Any]:
        return self._jobs.pop(name).result() if name in self._jobs and self._jobs[name].done() else []
