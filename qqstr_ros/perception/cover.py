"""Finds the thing that hid a target, and from then on everything of its colours and size, with no model.

Like things that overlap make one blob. Their outlines are fitted to it together, each to what the others leave.
"""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from qqstr_ros.perception.appearance.tones import contrasts, skin_mask, tones_of
from qqstr_ros.perception.palette import window
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detections import Detections, Flag

_SHADES = 8  # of the cover's colours that are taken from the target's place
_TOLERANCES = 3.5, 5.0, 7.0, 10.0, 13.0  # of contrast with those
_DETAIL = 24  # steps across a thing in the search for it
_MOST = 6  # like things
_LARGEST = 0.45  # of the picture: more is the background, and the target has vanished
_SQUARE = np.ones((3, 3), np.uint8)
# What a pixel under an outline is worth: its colours; those, but taken by another; a hand, which may cover it; else.
_OWN, _SHARED, _SKIN, _FOREIGN = 1.0, 0.1, -0.05, -0.8
_PATIENCE = 0.7  # seconds for which one that is wholly behind another is kept


@dataclass(slots=True)
class _Thing:
    box: np.ndarray  # x, y, w, h in working pixels
    outline: np.ndarray  # float32, 0 to 1, stretched over the box
    velocity: np.ndarray
    seen: float


class Covers:
    """All the things of one kind."""

    def __init__(self, table: np.ndarray, first: _Thing, is_hand: bool) -> None:
        self._table, self._things, self._is_hand = table, [first], is_hand
        self._example, self._time = replace(first), first.seen

    @classmethod
    def over(cls, view: View, box: np.ndarray, patterned: bool) -> "Covers | None":
        """From what is seen in the box where a target should be, if that is a thing that could hide it."""
        spot = window(box / view.step, -0.2)
        bins = _bins(view.color)
        distances = _distances(bins[spot], patterned)
        if distances is None:
            return None
        best = None
        for tolerance in _TOLERANCES:  # as wide as it can be before the blob runs out into the background
            table = distances < tolerance
            blob = _blob_at(_cleaned(table.take(bins)), spot)
            if blob is None:
                continue
            x, y, w, h = cv2.boundingRect(blob)
            if w * h > _LARGEST * blob.size or w == blob.shape[1] or table.take(bins).mean() > _LARGEST:
                break
            if w * h * view.step**2 > box[2] * box[3] and blob.sum() > (0.6 if best else 0.45) * w * h:
                best = table, blob, (x, y, w, h)
        if best is None:
            return None
        table, blob, (x, y, w, h) = best
        outline = blob[y : y + h, x : x + w].astype(np.float32)
        reaches_in = min(x, y) == 0 or x + w == blob.shape[1] or y + h == blob.shape[0]
        is_hand = reaches_in and skin_mask(view.color)[blob > 0].mean() > 0.6
        return cls(table, _Thing(np.array([x, y, w, h], float), outline, np.zeros(2), view.frame.time), is_hand)

    def vanished(self, step: int) -> list[np.ndarray]:
        """The frame's boxes of those that have just been hidden themselves."""
        return [] if self._is_hand else [thing.box * step for thing in self._things if thing.seen < self._time]

    def update(self, view: View, motion: np.ndarray | None) -> Detections:
        elapsed, self._time = max(view.frame.time - self._time, 1e-3), view.frame.time
        mask = _cleaned(self._table.take(_bins(view.color)))
        worth = np.where(mask, _OWN, np.where(skin_mask(view.color), _SKIN, _FOREIGN)).astype(np.float32)
        starts = [_carried(thing.box, motion, view.step) for thing in self._things]
        expected = [
            start + np.r_[thing.velocity * elapsed, 0, 0] for start, thing in zip(starts, self._things, strict=True)
        ]
        for thing, box in zip(self._things, expected, strict=True):
            thing.box = box
        for _ in range(2):
            for thing, box in zip(self._things, expected, strict=True):
                thing.box = _fitted(thing.outline, box, np.where(self._taken(mask, thing), _SHARED, worth), elapsed)
        for thing, start in zip(self._things, starts, strict=True):
            thing.velocity += 0.7 * ((_center(thing.box) - _center(start)) / elapsed - thing.velocity)
        self._add_newcomers(mask)
        boxes = [box for thing in self._things if (box := self._seen_part(thing, mask)) is not None]
        self._things = [thing for thing in self._things if self._time - thing.seen < _PATIENCE]
        flags = np.full(len(boxes), Flag.HAND if self._is_hand else 0, np.uint8)
        labels = ["hand" if self._is_hand else ""] * len(boxes)
        return Detections(np.reshape(boxes, (-1, 4)) * float(view.step), np.full(len(boxes), 0.9), labels, flags)

    def _taken(self, mask: np.ndarray, but: _Thing | None) -> np.ndarray:
        """The mask's pixels under the outlines of the others."""
        taken = np.zeros(mask.shape, bool)
        for thing in self._things:
            if thing is not but:
                taken |= _painted(thing, mask.shape)
        return taken & (mask > 0)

    def _add_newcomers(self, mask: np.ndarray) -> None:
        rest = cv2.morphologyEx(mask - self._taken(mask, None), cv2.MORPH_OPEN, _SQUARE, iterations=2)
        example = self._example
        usual = example.box[2] * example.box[3] * example.outline.mean()
        for x, y, w, h, area in cv2.connectedComponentsWithStats(rest, connectivity=4)[2][1:].tolist():
            if (
                0.5 * usual < area < 3 * usual
                and area > 0.5 * w * h * example.outline.mean()
                and len(self._things) < _MOST
            ):
                size = example.box[2:] * np.sqrt(min(area / usual, 1.3))
                box = np.r_[(x + w / 2, y + h / 2) - size / 2, size]
                self._things.append(_Thing(box, example.outline, np.zeros(2), self._time))

    def _seen_part(self, thing: _Thing, mask: np.ndarray) -> np.ndarray | None:
        """Its box, if enough of it is in view. Alone in its blob, it takes that blob's box and learns its outline."""
        own, others = _painted(thing, mask.shape), self._taken(mask, thing)
        if (own & (mask > 0) & ~others).sum() < 0.15 * max(own.sum(), 1):
            thing.velocity *= 0.7
            return None
        thing.seen = self._time
        _, blobs = cv2.connectedComponents(mask, connectivity=4)
        blob = blobs == 1 + np.bincount(blobs[own])[1:].argmax()
        if (
            (blob & others).any()
            or blob.sum() > 2 * own.sum()
            or (own & (mask > 0) & ~blob & ~others).sum() > 0.08 * own.sum()
        ):
            return np.array(cv2.boundingRect((own & (mask > 0)).view(np.uint8)), float)
        x, y, w, h = box = cv2.boundingRect(blob.view(np.uint8))
        if self._is_hand or 0.97 < blob.sum() / own.sum() < 1.5:
            thing.box, thing.outline = np.array(box, float), blob[y : y + h, x : x + w].astype(np.float32)
        return np.array(box, float)


@cache
def _tones() -> np.ndarray:
    """The tone of each of `_bins`."""
    colors = (8 * np.indices((32, 32, 32)).reshape(3, 1, -1).transpose(1, 2, 0) + 4).astype(np.uint8, order="C")
    return tones_of(colors, np.ones(colors.shape[:2], bool))[0, :, :3].astype(float)


def _bins(color: np.ndarray) -> np.ndarray:
    return cv2.transform((color >> 3).astype(np.uint16), np.array([[1024.0, 32.0, 1.0]]))


def _distances(seen: np.ndarray, patterned: bool) -> np.ndarray | None:
    """Each bin's contrast with the nearest of the commonest bins seen.

    Unless a pattern is allowed, the bins must be of one colour: several mostly mean a half-covered place.
    """
    shades, counts = np.unique(seen, return_counts=True)
    if not len(shades):
        return None
    if not patterned:
        alike = contrasts(_tones(), np.c_[shades, np.full(len(shades), shades[counts.argmax()])]) < _TOLERANCES[-1]
        if counts[alike].sum() < 0.8 * counts.sum():
            return None
        shades, counts = shades[alike], counts[alike]
    common = shades[np.argsort(-counts)[:_SHADES]]
    pairs = np.stack(np.meshgrid(np.arange(len(_tones())), common), axis=-1).reshape(-1, 2)
    return contrasts(_tones(), pairs).reshape(len(common), -1).min(axis=0)


def _blob_at(mask: np.ndarray, spot: tuple[slice, slice]) -> np.ndarray | None:
    _, blobs = cv2.connectedComponents(mask, connectivity=4)
    votes = np.bincount(blobs[spot].ravel(), minlength=2)[1:]
    return (blobs == 1 + votes.argmax()).view(np.uint8) if votes.max() > 0.6 * blobs[spot].size else None


def _cleaned(mask: np.ndarray) -> np.ndarray:
    """Without specks, and with print and highlights filled in."""
    solid = cv2.morphologyEx(cv2.medianBlur(mask.view(np.uint8), 3), cv2.MORPH_CLOSE, _SQUARE)
    solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, _SQUARE)
    outlines = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(solid, outlines, -1, (1,), cv2.FILLED)


def _center(box: np.ndarray) -> np.ndarray:
    return box[:2] + box[2:] / 2


def _carried(box: np.ndarray, motion: np.ndarray | None, step: int) -> np.ndarray:
    if motion is None:
        return box
    moved = cv2.perspectiveTransform(_center(box)[None, None] * step, motion)[0, 0] / step
    return np.r_[moved.clip(-1e4, 1e4) - box[2:] / 2, box[2:]]


def _painted(thing: _Thing, shape: tuple[int, ...]) -> np.ndarray:
    x, y, w, h = thing.box
    placing = np.array([[w / thing.outline.shape[1], 0, x], [0, h / thing.outline.shape[0], y]])
    return cv2.warpAffine(thing.outline, placing, shape[::-1], flags=cv2.INTER_NEAREST) > 0


def _fitted(outline: np.ndarray, expected: np.ndarray, worth: np.ndarray, elapsed: float) -> np.ndarray:
    """The box near the expected one in which the outline covers the most worth."""
    unit = max(np.sqrt(expected[2] * expected[3]) / _DETAIL, 1.0)  # pixels to a step of the search
    reach = round(expected[2:].min() * min(0.3 + 9 * elapsed, 1.2) / unit) + 1
    offsets = np.arange(-reach, reach + 1) / reach
    cost = 0.2 * (offsets**2 + offsets[:, None] ** 2)
    cells = np.ceil(expected[2:] / unit).astype(int)
    shape = cv2.resize(outline, cells.tolist(), interpolation=cv2.INTER_AREA)
    best, best_value = expected, -np.inf
    for growth in (1.0, 0.96, 1.04):
        size = (expected[2:] * growth).clip(3, 1.5 * max(worth.shape))
        cell = size / cells
        corner = _center(expected) - size / 2 - reach * cell
        placing = np.c_[np.diag(cell), corner + cell / 2 - 0.5]
        area = cv2.warpAffine(
            worth, placing, (cells + 2 * reach).tolist(), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        values = cv2.matchTemplate(area, shape, cv2.TM_CCORR) * growth**2 / shape.sum() - cost - 0.01 * (growth != 1)
        _, value, _, place = cv2.minMaxLoc(values)
        if value > best_value:
            best, best_value = np.r_[corner + place * cell, size], value
    return best
