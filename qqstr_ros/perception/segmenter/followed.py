"""An object that SAM follows from its memory of it."""

from collections import deque
from dataclasses import dataclass, field

import cv2
import numpy as np

from qqstr_ros.perception.appearance.tones import color_bins
from qqstr_ros.perception.segmenter.agents import Conduct
from qqstr_ros.perception.segmenter.keyframe import Keyframe, Reading, Window
from qqstr_ros.perception.segmenter.likeness import Gallery, Look, color_odds
from qqstr_ros.perception.segmenter.outlines import Instance, Outlines, area_of, box_of
from qqstr_ros.perception.segmenter.sam import Memory
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detections import Flag

RECENT = 0.5  # seconds for which an object that has vanished is taken to go on as it did
_MEMORIES = 3  # beside the first
_SURE = 0.6  # the model's estimate of a mask's IoU, from which a view is remembered
_WHOLE = 0.8  # share of its area that an uncovered object keeps
_SLIVER = 0.3  # likewise, under which a view says too little to be remembered
_HELD, _UNDISTURBED = 0.85, 0.97  # shares of its pixels that were found again
_GROWING = 1.2  # times its area at the keyframe before
_GLIMPSE = 0.05  # share of its area
_LONGEST = 0.39  # seconds for which it is carried, however well it fits


@dataclass(eq=False)
class Followed:
    instance: Instance
    first: Memory
    gallery: Gallery
    mask: np.ndarray  # at the latest keyframe
    whole: np.ndarray  # where it would be if nothing covered it
    last_whole: tuple[View, np.ndarray]  # a view in which nothing covered it, and its mask there
    seen: float  # when it last was
    needed: float  # when it was last by a target
    latest: deque[Memory] = field(default_factory=lambda: deque(maxlen=_MEMORIES))
    good_view: Reading | None = None  # of this keyframe, until it has joined `latest`
    asked: float = -np.inf  # when the model last looked for it
    last_sight: tuple[View, np.ndarray] | None = None  # the latest in which the model saw any of it
    shown_before: int = 0  # pixels, at the keyframe before
    holds_target: bool = False  # one is believed to be in it or behind it
    conduct: Conduct = field(default_factory=Conduct)
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))  # rows and columns a second

    @property
    def is_target(self) -> bool:
        return bool(self.instance.flags & Flag.TARGET)

    @property
    def is_whole(self) -> bool:
        return bool(self.mask.sum() > _WHOLE * self.whole.sum())

    @property
    def is_emerging(self) -> bool:
        return area_of(self.mask) > _GROWING * self.shown_before

    @property
    def memories(self) -> list[Memory]:
        return [self.first, *self.latest]

    def is_due(self, carried: Outlines, last: View | None) -> bool:
        """Whether the model has to be asked: its carried mask is slipping, or it is hidden and may be coming back."""
        time, template = carried.view.frame.time, carried.template_of(self.instance.number)
        is_overdue = time - self.asked > _LONGEST
        if template is None:
            may_show = self.is_target and (last is None or self._has_gained(last, carried.view))
            return is_overdue or time - self.seen < RECENT or may_show
        if self.holds_target:  # a twin that passes before it fits its carried mask as well
            return True
        has_stirred = template.fit < _UNDISTURBED or template.shift.any()
        may_grow = template.shift.any() and not self.is_whole  # the carried mask knows only the part that showed
        return may_grow or not self.latest or template.fit < _HELD or bool(is_overdue and has_stirred)

    def _has_gained(self, before: View, after: View) -> bool:
        """Whether more of the picture has its colours than before."""
        view, shape = self.last_whole
        odds = color_odds(view.like(after), shape)
        old, new = (odds[color_bins(each.like(view))].sum() for each in (before, after))
        return bool(new - old > _GLIMPSE * area_of(shape))

    def predict(self, keyframe: Keyframe, elapsed: float) -> bool:
        """Move it as it was carried. False if that will do, so that the model need not be asked."""
        template = keyframe.carried.template_of(self.instance.number)
        self.shown_before = area_of(self.mask)
        if template is not None:  # however long ago the last keyframe was, it has been carried until just now
            self.seen = keyframe.time
        rows, columns = self.velocity * min(elapsed, _LONGEST) * (keyframe.time - self.seen < RECENT)
        if template is not None and template.fit > _SLIVER and template.pixels.size > _SLIVER * self.whole.sum():
            (rows, columns), self.velocity = template.travel, template.velocity
        self.whole = _moved(self.whole, rows, columns)
        if self.is_due(keyframe.carried, keyframe.last):
            self.asked = keyframe.time
            return True
        self.mask = keyframe.carried.mask_of(self.instance.number)
        return False

    def window(self, keyframe: Keyframe) -> Window:
        """A target that has been gone for a while may come back anywhere."""
        is_near = self.is_target and keyframe.time - self.seen < RECENT
        return keyframe.close_up(box_of(self.whole)) if is_near else keyframe.whole

    def see(self, reading: Reading, look: Look, time: float) -> None:
        """Only good views are remembered, so that a long absence or a slow covering does not wash the object out."""
        self.mask, self.seen, self.last_sight = reading.mask, time, (reading.window.view, reading.mask)
        if self.is_whole:
            self.whole, self.last_whole = self.mask, (reading.window.view, self.mask)
        elif not (self.mask & self.whole).any():  # a part of it shows somewhere else
            shape = self.last_whole[1]
            self.whole = _moved(shape, *(np.argwhere(self.mask).mean(axis=0) - np.argwhere(shape).mean(axis=0)))
        if reading.quality > _SURE and self.mask.sum() > _SLIVER * self.whole.sum():
            self.good_view = reading
            if self.is_whole:
                self.gallery.add(look)


def _moved(mask: np.ndarray, rows: float, columns: float) -> np.ndarray:
    move = np.array([[1, 0, columns], [0, 1, rows]], float)
    return cv2.warpAffine(mask.view(np.uint8), move, mask.shape[::-1], flags=cv2.INTER_NEAREST).view(bool)
