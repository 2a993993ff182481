"""One picture as SAM sees it, and the questions that can be put to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from qqstr_ros.perception.request import Request
from qqstr_ros.perception.segmenter.carrying import changes
from qqstr_ros.perception.segmenter.outlines import Outlines, area_of, borders_touched, box_of, grown
from qqstr_ros.perception.segmenter.sam import BOTTOM_RIGHT, INSIDE, TOP_LEFT, Encoding, Masks, Memory, Sam
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detection_rows import overlaps

_CERTAIN = 4.0  # log-odds
_SPECK = 0.15  # share of a mask's largest part
_CLOSE_UP = 6.0  # times an object's size
_WINDOW = 0.3, 0.6  # shares of the picture's longer side between which a close-up pays


@dataclass(eq=False)
class Reading:
    """One of the model's answers to one question."""

    window: "Window"
    masks: Masks
    row: int
    index: int

    @property
    def quality(self) -> float:
        return float(self.masks.quality[self.row, self.index])

    @property
    def is_present(self) -> bool:
        return bool(self.masks.presence[self.row] > 0)

    @property
    def logits(self) -> np.ndarray:
        return self.masks.logits[self.row, self.index]

    @cached_property
    def mask(self) -> np.ndarray:
        """At the view's size, without the specks that the model scatters."""
        x, y, w, h = self.window.box
        inside = cv2.resize(self.logits, (w, h)) > 0
        count, parts, stats, _ = cv2.connectedComponentsWithStats(inside.view(np.uint8))
        areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
        mask = np.zeros(self.window.view.camera.size[::-1], bool)
        mask[y : y + h, x : x + w] = (
            inside if count <= 2 else (areas > _SPECK * areas.max()).take(np.asarray(parts, np.int32))
        )
        return mask

    def showing(self, mask: np.ndarray) -> "Reading":
        """The same, as if the model had answered with this mask."""
        x, y, w, h = self.window.box
        shares = cv2.resize(
            mask[y : y + h, x : x + w].astype(np.float32), self.logits.shape[::-1], interpolation=cv2.INTER_AREA
        )
        logits = np.broadcast_to(_CERTAIN * (2 * shares / shares.max(initial=1e-3) - 1), self.masks.logits.shape).copy()
        return replace(self, masks=replace(self.masks, logits=logits))

    def joined_to(self, place: np.ndarray) -> "Reading":
        """Less its parts that lie apart from a place, if any lies there: the model takes in twins."""
        count, parts = cv2.connectedComponents(self.mask.view(np.uint8))
        apart = self.mask & ~np.isin(parts, parts[place]) if count > 2 else self.mask
        if area_of(apart) in (0, area_of(self.mask)):
            return self
        x, y, w, h = self.window.box
        cells = cv2.resize(grown(apart, 2)[y : y + h, x : x + w].view(np.uint8), self.logits.shape[::-1]) > 0
        return replace(
            self, masks=replace(self.masks, logits=np.where(cells, np.float32(-_CERTAIN), self.masks.logits))
        )


def memorized(readings: Sequence[Reading]) -> list[Memory]:
    """Those of one window go through the model together."""
    memories: dict[Reading, Memory] = {}
    for window in {each.window for each in readings}:
        own = [each for each in readings if each.window is window]
        logits, tokens = (
            np.array([each.logits for each in own]),
            [each.masks.tokens[each.row, each.index] for each in own],
        )
        memories.update(zip(own, window.sam.memorize(window.encoding, logits, tokens), strict=True))
    return [memories[each] for each in readings]


def best_fitting(readings: list[Reading], box: np.ndarray, trust: float = 1.0) -> tuple[float, Reading]:
    """The reading that fills a box, and by how much. `trust` is what the model's own estimate counts for."""
    fits = overlaps(box[None], np.array([box_of(reading.mask) for reading in readings]))[0]
    return max(zip(fits, readings, strict=True), key=lambda pair: pair[0] + trust * pair[1].quality)


@dataclass(eq=False)
class Window:
    """A part of a picture that fills the model's input. Places are in the view's pixels."""

    sam: Sam
    view: View
    box: tuple[int, int, int, int]

    @property
    def picture(self) -> np.ndarray:
        assert self.view.frame.color is not None
        x, y, w, h = (value * self.view.step for value in self.box)
        return self.view.frame.color[y : y + h, x : x + w]

    @cached_property
    def encoding(self) -> Encoding:
        return self.sam.encode(self.picture)

    def cuts(self, mask: np.ndarray) -> bool:
        """Whether a mask ends at an edge of the window that is not the picture's."""
        x, y, w, h = self.box
        return borders_touched(mask[y : y + h, x : x + w]) > borders_touched(mask)

    def at_points(self, points: np.ndarray) -> list[list[Reading]]:
        return self._prompt(points[:, None] + 0.5, [INSIDE])

    def in_boxes(self, boxes: np.ndarray) -> list[list[Reading]]:
        return self._prompt(np.stack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], axis=1), [TOP_LEFT, BOTTOM_RIGHT])

    def recall(self, objects: Sequence[Sequence[Memory]]) -> list[list[Reading]]:
        return self._readings(self.sam.recall(self.encoding, objects))

    def _prompt(self, points: np.ndarray, kinds: list[int]) -> list[list[Reading]]:
        if not len(points):
            return []
        shares = (points - self.box[:2]) / self.box[2:]
        return self._readings(self.sam.prompt(self.encoding, shares, np.tile(kinds, (len(points), 1))))

    def _readings(self, masks: Masks) -> list[list[Reading]]:
        rows, count = masks.quality.shape
        return [[Reading(self, masks, row, index) for index in range(count)] for row in range(rows)]


@dataclass
class Keyframe:
    sam: Sam
    carried: Outlines  # the objects, as they were carried to this picture
    numbers: Iterator[int]  # for new instances
    request: Request = field(default_factory=Request)
    last: View | None = None  # the keyframe before

    @property
    def view(self) -> View:
        return self.carried.view

    @property
    def time(self) -> float:
        return self.view.frame.time

    @cached_property
    def changed(self) -> np.ndarray:
        return np.ones(self.carried.owners.shape, bool) if self.last is None else changes(self.last, self.view)

    @cached_property
    def heights(self) -> np.ndarray:
        """Metres above the support; meaningless where there is no depth."""
        surfaces = self.request.surfaces
        return self.view.soft[1] if surfaces is None else surfaces.classify(self.view)[1]

    @cached_property
    def background(self) -> np.ndarray:
        """What depth shows to be the support, a wall or far away."""
        return (self.view.soft[1] > 0) & ~grown(self.view.raised, 2)

    @cached_property
    def whole(self) -> Window:
        return Window(self.sam, self.view, (0, 0, *self.view.camera.size))

    def window_round(self, box: np.ndarray) -> Window:
        """With a margin. Where that is most of the picture, the whole, whose encoding serves other questions too."""
        size = np.array(self.view.camera.size)
        sides = np.minimum(np.maximum(1.25 * box[2:], max(0.75 * box[2:].max(), 0.45 * size.max())), size).astype(int)
        if sides.prod() > _WINDOW[1] * size.prod():
            return self.whole
        x, y = np.rint(box[:2] + (box[2:] - sides) / 2).clip(0, size - sides).astype(int).tolist()
        return Window(self.sam, self.view, (x, y, int(sides[0]), int(sides[1])))

    def close_up(self, box: np.ndarray) -> Window:
        """A square round a small object, in which the model sees more of it; for a large one, the whole picture."""
        size = np.array(self.view.camera.size)
        side = round(max(_CLOSE_UP * box[2:].max(), _WINDOW[0] * size.max()))
        if side > min(_WINDOW[1] * size.max(), size.min()) or not box[2]:
            return self.whole
        x, y = np.rint(box[:2] + (box[2:] - side) / 2).clip(0, size - side).astype(int).tolist()
        return Window(self.sam, self.view, (x, y, side, side))
