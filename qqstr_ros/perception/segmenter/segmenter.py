"""Runs the models on keyframes, and carries their masks to the frames between them."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import count

import cv2
import numpy as np

from qqstr_ros.perception.geometry.planes import PlaneFinder
from qqstr_ros.perception.hub import background_worker
from qqstr_ros.perception.regions import detections_of, measure
from qqstr_ros.perception.request import Request
from qqstr_ros.perception.segmenter.agents import is_agent
from qqstr_ros.perception.segmenter.carrying import carry, changes
from qqstr_ros.perception.segmenter.keyframe import Keyframe
from qqstr_ros.perception.segmenter.limbs import Backdrop
from qqstr_ros.perception.segmenter.models import Models
from qqstr_ros.perception.segmenter.objects import Objects
from qqstr_ros.perception.segmenter.outlines import Outlines, area_of, grown, opened
from qqstr_ros.perception.segmenter.refining import outlined, with_outlines
from qqstr_ros.perception.segmenter.targets import Targets
from qqstr_ros.perception.view import View
from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.frame import Frame

_LEAST_AREA = 4  # working pixels
_SLIVER = 0.15  # share of a template: less of it may be a coincidence
_LOST, _SLIPPING = 0.5, 0.8  # shares of a target's pixels that were found again
_BRIEF = 0.05  # seconds for which any object is carried that moves and slips
_CATCH_UP = 0.06  # seconds between the frames through which a late answer is carried


class Segmenter:
    """A file waits for each answer, so keyframes depend on the pictures alone. A `live` camera does not wait: the
    models work in a thread, and each answer is carried forward to the present."""

    def __init__(self, models: Models, numbers: Iterator[int], everything: bool, live: bool) -> None:
        self._models, self._numbers = models, numbers
        self.targets = Targets(models)
        self._objects = Objects(models) if everything else None
        self._live, self._backdrop = live, Backdrop()
        self._outlines: Outlines | None = None
        self._key: View | None = None
        self.has_answered = not live
        self._answer: Future[Outlines] | None = None
        self._since_asked: deque[View] = deque(maxlen=64)
        self._waiting: deque[tuple[View, Request]] = deque()  # targets that were set while the models were at work

    @cached_property
    def _worker(self) -> ThreadPoolExecutor:
        return background_worker("segmenter")

    def update(self, view: View, request: Request) -> Detections:
        """The objects that it follows. `outline` then serves the request's boxes."""
        if request.surfaces is not None:
            request.surfaces.mark(view)
        if self._objects is not None:
            request = replace(request, intruders=self._backdrop.intruders(view, request))
        if self._answer is not None and self._answer.done():
            answer, self._answer = self._answer, None
            self._outlines, self.has_answered = self._caught_up(answer.result()), True
        self._outlines = outlines = Outlines.empty(view) if self._outlines is None else carry(self._outlines, view)
        if request.new_targets:
            self._waiting.append((view, request))
        if self._answer is not None:
            if not self._since_asked or view.frame.time - self._since_asked[-1].frame.time > _CATCH_UP:
                self._since_asked.append(view)
        elif self._waiting or self._is_due(outlines):
            key, request = self._waiting.popleft() if self._waiting else (view, request)
            question = outlines if key is view else carry(outlines, key), request, self._key
            self._key = key
            if self._live:
                self._answer = self._worker.submit(lambda: self._caught_up(self._decide(*question)))
            else:
                self._outlines = self._decide(*question)
        return _detections(self._outlines)

    @property
    def finds_everything(self) -> bool:
        return self._objects is not None

    @property
    def owners(self) -> np.ndarray:
        """For each working pixel of the latest frame, more than 0 if it is an object's."""
        assert self._outlines is not None
        return self._outlines.owners

    def unreported(self) -> np.ndarray:
        """The raised working pixels that may prove to be an object: not searched yet, or on probation."""
        assert self._outlines is not None
        view, owners = self._outlines.view, self._outlines.owners
        if self._objects is None:
            return np.zeros_like(view.raised)
        is_young = [view.frame.time < each.instance.shown_from for each in self._outlines.templates]
        unsearched = self._objects.unsearched(view) & ~grown(owners > 0, 2)
        return opened(view.raised & (unsearched | np.array([False, *is_young])[owners]))

    def outline(self, found: Detections) -> Detections:
        assert self._outlines is not None
        return with_outlines(found, self._outlines)

    def _is_due(self, outlines: Outlines) -> bool:
        """The models run only when something has changed, and at once when a target or its cover slips away."""
        if self._key is None:
            return True
        age = outlines.view.frame.time - self._key.frame.time + 1e-3
        fits = {each.instance.number: each.fit for each in outlines.templates}
        targets = [each for each in self.targets.followed if each.is_target]
        if any(fits.get(each.instance.number, 1) < (_LOST if each.is_whole else _SLIPPING) for each in targets):
            return True
        holders = (each for each in self.targets.followed if each.holds_target and not is_agent(each.instance))
        if any(fits.get(each.instance.number, 1) < _LOST for each in holders):
            return True
        moving = (each for each in outlines.templates if each.velocity.any() and not is_agent(each.instance))
        if self._objects is not None and age > _BRIEF and any(each.fit < _LOST for each in moving):
            return True
        if age < self._models.interval:
            return False
        if self._objects is not None and self._objects.is_pending:
            return True
        if (
            targets
            and self._objects is None
            and not any(it.is_due(outlines, self._key) for it in self.targets.followed)
        ):
            return False
        return area_of(changes(self._key, outlines.view)) > _LEAST_AREA

    def _decide(self, carried: Outlines, request: Request, last: View | None) -> Outlines:
        keyframe = Keyframe(self._models.sam, carried, self._numbers, request, last)
        followed = self.targets.update(keyframe)
        if self._objects is not None:
            return self._objects.update(keyframe, followed)
        return carried.redrawn([*followed, *outlined(keyframe)])

    def _caught_up(self, outlines: Outlines) -> Outlines:
        while self._since_asked:
            outlines = carry(outlines, self._since_asked.popleft())
        return outlines


def rehearse(models: Models) -> None:
    """Follow a square over a slope."""
    segmenter = Segmenter(models, count(1), everything=True, live=False)
    depth = np.tile(1e5 / np.arange(80, 200)[:, None], 160).astype(np.uint16)
    for number in (1, 2, 3):
        color = np.full((120, 160, 3), 90, np.uint8)
        for left in (20 * number, 100):
            cv2.rectangle(color, (left, 40, 30, 30), (left, 50, 200), -1)
        depth[:70, 60:75] = 600 if number > 1 else depth[:70, :15]  # an arm reaches in
        view = View(Frame(number, number / 5, Camera.typical(160, 120), color, depth.copy()))
        targets = [np.array([20.0, 40, 30, 30])] * (number == 1)
        segmenter.update(view, Request(PlaneFinder().update(view, None), new_targets=targets))


def _detections(outlines: Outlines) -> Detections:
    view = outlines.view
    boxes, areas = measure(outlines.owners, len(outlines.templates) + 1)
    shown = {
        owner: each.instance
        for owner, each in enumerate(outlines.templates, 1)
        if areas[owner] >= max(_LEAST_AREA, _SLIVER * len(each.pixels)) and view.frame.time >= each.instance.shown_from
    }
    return replace(
        detections_of(outlines.owners, np.array(list(shown), int), boxes, view),
        labels=[instance.label for instance in shown.values()],
        flags=np.array([instance.flags for instance in shown.values()], np.uint8),
        instances=np.array([instance.number for instance in shown.values()], np.int32),
    )
