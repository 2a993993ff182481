"""Finds what covers an object, by asking SAM what is in the part of it that is missing."""

import cv2
import numpy as np

from qqstr_ros.perception.segmenter.carrying import carry
from qqstr_ros.perception.segmenter.followed import Followed
from qqstr_ros.perception.segmenter.keyframe import Keyframe, Reading
from qqstr_ros.perception.segmenter.outlines import (
    Instance,
    Outlines,
    borders_touched,
    box_of,
    deepest_point,
    grown,
    overlap,
    share_in,
)
from qqstr_ros.perception.view import View

_LEAST_MISSING = 0.15  # share of the object
_LARGEST = 0.4  # share of the picture
_SURROUNDING = 0.6  # share of the ring round an object that only its background takes
_SURE = 0.7  # the model's estimate of a mask's IoU
_EDGE = 12  # grey levels
_SEEN_THERE = 0.7  # share of a place
_TRIED = 3  # candidates that are asked for again, by their boxes


def missing_part(covered: Followed, taken: np.ndarray) -> np.ndarray | None:
    """What neither the object nor a known cover accounts for, if that is enough to point at."""
    missing = covered.whole & ~grown(taken, 1)
    return (
        missing if missing.sum() >= _LEAST_MISSING * covered.whole.sum() and deepest_point(missing)[1] > 1.5 else None
    )


def find_cover(keyframe: Keyframe, covered: Followed, missing: np.ndarray, taken: np.ndarray) -> Reading | None:
    """None if the background shows there: then the object has shrunk or turned, or has left.

    The missing part lies at the cover's rim, where a point is ambiguous. So points further in are tried too, and the
    best answers are asked for again by their boxes, which gives whole objects and a quality that can be trusted.
    """
    point, size = deepest_point(missing)[0], box_of(covered.whole)[2:].mean()
    inwards = point - deepest_point(covered.mask)[0] if covered.mask.any() else covered.velocity[::-1]
    points = point + np.outer((0, 0.25, 0.6), inwards) * size / max(np.hypot(*inwards), 1)
    ring = grown(covered.whole, 4) & ~grown(covered.whole, 1)

    def merit(reading: Reading) -> float:
        mask = reading.mask
        is_background = mask.mean() > _LARGEST or borders_touched(mask) > 2
        is_background |= covered.mask.any() and share_in(ring & grown(covered.mask, 4), mask) > _SURROUNDING
        is_known = share_in(mask, taken) > 0.3 or share_in(covered.mask, mask) > 0.5
        is_small = mask.sum() < covered.whole.sum() / 2
        return 0.0 if is_background or is_known or is_small else share_in(missing, grown(mask, 1))

    readings = [it.joined_to(grown(missing, 2)) for answer in keyframe.whole.at_points(points) for it in answer]
    readings = [reading for reading in readings if merit(reading) > 0.3]
    tried: list[Reading] = []
    for reading in sorted(readings, key=lambda each: -each.quality - merit(each)):
        if len(tried) < _TRIED and all(overlap(reading.mask, other.mask) < 0.8 for other in tried):
            tried.append(reading)
    answers = keyframe.whole.in_boxes(np.array([box_of(reading.mask) for reading in tried]).reshape(-1, 4))
    sure = [reading for answer in answers for reading in answer if reading.quality > _SURE and merit(reading) > 0.3]
    sure = [reading for reading in sure if _has_edges(keyframe, reading.mask)]
    sure = [reading for reading in sure if not _was_behind(keyframe, reading.mask, covered, missing)]
    return max(sure, key=lambda each: each.quality + merit(each) / 2 + np.log(each.mask.sum()) / 10, default=None)


def _has_edges(keyframe: Keyframe, mask: np.ndarray) -> bool:
    """Given a box on a bare table, the model is sure of a patch of it."""
    edges = cv2.morphologyEx(keyframe.view.soft[0], cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)).max(axis=2) > _EDGE
    return share_in(mask & grown(~mask, 1), edges) > 0.6


def _was_behind(keyframe: Keyframe, mask: np.ndarray, covered: Followed, missing: np.ndarray) -> bool:
    """What has not moved cannot cover a place in which the object was seen: it was uncovered there."""
    sights = [covered.last_whole] * (share_in(missing & mask, covered.last_whole[1]) >= _SEEN_THERE)
    if covered.last_sight and share_in(covered.last_sight[1], mask) >= _SEEN_THERE:
        sights.append(covered.last_sight)
    return any(_has_stayed(keyframe, mask & ~grown(before, 1), view) for view, before in sights)


def _has_stayed(keyframe: Keyframe, mask: np.ndarray, since: View) -> bool:
    rest = Outlines.empty(keyframe.view).redrawn([(Instance(1), mask)])
    return all(not each.travel.any() and each.fit > 0.8 for each in carry(rest, since).templates)
