"""Masks that may be whole objects, and what depth and the model say for and against each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import cv2
import numpy as np

from qqstr_ros.perception.geometry.planes import Surfaces
from qqstr_ros.perception.geometry.relief import bends_of
from qqstr_ros.perception.geometry.segments import convex_segments
from qqstr_ros.perception.segmenter.keyframe import Keyframe, Reading, Window, best_fitting
from qqstr_ros.perception.segmenter.outlines import area_of, borders_touched, box_of, grown, overlap, share_in
from qqstr_ros.perception.view import View

FEATURES = 33
LEAST_AREA = 30  # working pixels
_LARGEST = 0.35  # share of the picture
_SAME = 0.8  # overlap at which two masks are one candidate
_LEAST_QUALITY = 0.25
_MOST_SEEDS = 64
_LEAST_SPACING = 10  # working pixels
_CROWDED = 0.15  # share of a quarter of the picture
_CREASE = 0.5  # radians
_STANDS_OUT = 14  # of contrast
_HOLE = 24  # working pixels: half the width of a hole in the depth that may be an object
_MARGIN = 8  # working pixels


class Terrain:
    """What each pixel of a view is, as far as depth and local colour can tell."""

    def __init__(self, view: View, surfaces: Surfaces | None) -> None:
        self.view, self.surfaces = view, surfaces
        nothing: np.ndarray = np.zeros(view.camera.size[::-1], np.float32)
        self.known = view.soft[1] > 0
        self.raised: np.ndarray = nothing > 0
        self.support, self.inward, self.outward, self.segments = self.raised, nothing, nothing, nothing.astype(np.int32)
        if surfaces is not None:
            self.raised, self.support = surfaces.divide(view)
            self.inward, self.outward = bends_of(view, surfaces, grown(self.raised, _MARGIN))
            self.segments = convex_segments(view, self.raised, self.inward)

    @cached_property
    def contrast(self) -> np.ndarray:
        """How far each pixel's colour is from the usual one round it."""
        small = cv2.resize(self.view.lab, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
        usual = cv2.resize(cv2.medianBlur(small, 15), self.view.camera.size)
        return cv2.transform(cv2.absdiff(self.view.lab, usual), np.array([[0.4, 1, 1]]))

    @cached_property
    def likely(self) -> np.ndarray:
        """What stands on the support, and what stands out from its surroundings there."""
        if self.surfaces is None:
            return self.contrast > _STANDS_OUT
        scene = np.pad(self.support | self.raised, _HOLE).view(np.uint8)
        near = cv2.morphologyEx(scene, cv2.MORPH_CLOSE, np.ones((2 * _HOLE + 1,) * 2))[_HOLE:-_HOLE, _HOLE:-_HOLE] > 0
        return self.raised | (near & ((self.contrast > _STANDS_OUT) | ~self.known))

    def seeds(self, wanted: np.ndarray) -> np.ndarray:
        """(n, 2) points, evenly over the likely pixels and away from creases."""
        inside = cv2.distanceTransform(np.pad(self.likely & wanted, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        apart = cv2.distanceTransform((self.inward < _CREASE).view(np.uint8), cv2.DIST_L2, 3)
        depth = np.minimum(inside, apart + 1.5)
        spacing = max(_LEAST_SPACING, np.sqrt(area_of(inside > 1.5) / _MOST_SEEDS))
        points: list[Sequence[int]] = []
        while len(points) < _MOST_SEEDS:
            _, most, _, place = cv2.minMaxLoc(depth)
            if most < 1.5:
                break
            points.append(place)
            cv2.circle(depth, place, round(spacing), (0,), -1)
        return np.array(points, float).reshape(-1, 2)

    def window_for(self, keyframe: Keyframe, points: np.ndarray) -> Window:
        """One that takes in all that these points lie on."""
        columns, rows = points.astype(int).T
        parts = cv2.connectedComponents(grown(self.likely, 2).view(np.uint8))[1]
        return keyframe.window_round(box_of(np.isin(parts, parts[rows, columns])))

    def crowding(self, window: Window) -> float:
        """The share of a window that is not the support's or a wall's. The more, the less the scene is like a table."""
        x, y, w, h = window.box
        return float(self.raised[y : y + h, x : x + w].mean())

    def crowded_windows(self, keyframe: Keyframe, owned: np.ndarray) -> Iterator[tuple[Window, np.ndarray]]:
        """The quarters of the picture in which much stands unexplained, as in a room, each with points to try."""
        width, height = self.view.camera.size
        for x, y in product((0, width // 2), (0, height // 2)):
            quarter = np.zeros_like(owned)
            quarter[y : y + height // 2, x : x + width // 2] = True
            wanted = quarter & ~grown(owned, 3)
            if area_of(wanted & self.raised) > _CROWDED * owned.size / 4:
                yield keyframe.window_round(box_of(quarter)), self.seeds(wanted & grown(self.raised, 4))


@dataclass(eq=False)
class Candidate:
    mask: np.ndarray
    quality: float  # the model's estimate of its IoU
    stability: float  # how little it depends on the threshold; 0 for a segment of the depth
    votes: int = 1  # answers that gave this mask
    label: str = ""  # from the detector
    merit: float = 0.0  # the probability that it is a whole object

    @classmethod
    def of(cls, reading: Reading, votes: int = 1) -> "Candidate":
        stability = share_in(reading.logits > -1, reading.logits > 1)
        return cls(reading.mask, reading.quality, stability, votes)


def shared_pixels(masks: list[np.ndarray]) -> np.ndarray:
    """(n, n) areas in common, in quarters of working pixels."""
    cells = np.array([mask[::2, ::2].ravel() for mask in masks], np.float32)
    return cells @ cells.T


def candidates_at(window: Window, terrain: Terrain, points: np.ndarray) -> list[Candidate]:
    """The depth's segments and the model's masks at these points.

    Each is asked for again by its box, which gives a whole and steady answer.
    """
    columns, rows = points.astype(int).T
    answers = window.at_points(points)
    first = distinct([Candidate.of(each) for answer in answers for each in answer if each.quality > _LEAST_QUALITY])
    first = first[: _MOST_SEEDS * 3 // 4]
    bodies = [terrain.segments == number for number in np.unique(terrain.segments[rows, columns]) if number]
    bodies = [body for body in bodies if LEAST_AREA <= area_of(body) < _LARGEST * body.size]
    boxes = np.array([box_of(mask) for mask in [*bodies, *(each.mask for each in first)]]).reshape(-1, 4)
    fitting = [best_fitting(readings, box)[1] for box, readings in zip(boxes, window.in_boxes(boxes), strict=True)]
    votes = [0] * len(bodies) + [each.votes for each in first]
    again = [Candidate.of(*pair) for pair in zip(fitting, votes, strict=True)]
    segments = [
        Candidate(body, it.quality * overlap(body, it.mask), 0.0, 0) for body, it in zip(bodies, again, strict=False)
    ]
    masks = distinct(again + [replace(each, votes=0) for each in first])
    return [each for each in masks if not window.cuts(each.mask)] + segments


def distinct(candidates: list[Candidate]) -> list[Candidate]:
    """The best of each set of like masks, with the votes of all."""
    usable = [each for each in candidates if each.quality > _LEAST_QUALITY]
    usable = [each for each in usable if LEAST_AREA <= area_of(each.mask) < _LARGEST * each.mask.size]
    usable.sort(key=lambda each: -each.quality)
    if not usable:
        return []
    shared = shared_pixels([each.mask for each in usable])
    alike = shared > _SAME * (shared.diagonal() + shared.diagonal()[:, None] - shared)
    kept: list[int] = []
    for index, each in enumerate(usable):
        if (twin := next((other for other in kept if alike[index, other]), None)) is None:
            kept.append(index)
        else:
            usable[twin].votes += each.votes
    return [usable[index] for index in kept]


def describe(candidates: list[Candidate], terrain: Terrain) -> np.ndarray:
    """(n, FEATURES)."""
    if not candidates:
        return np.empty((0, FEATURES), np.float32)
    shared = shared_pixels([each.mask for each in candidates])
    areas, quality = shared.diagonal().clip(1), np.array([each.quality for each in candidates])
    within = (shared > 0.85 * areas[:, None]) & (areas > 1.25 * areas[:, None])  # the row lies within the column
    parts = within.T * quality * (areas > 0.2 * areas[:, None])
    nesting = np.c_[(within * quality).max(axis=1), parts.max(axis=1)]
    return np.c_[[_own_features(each, terrain) for each in candidates], nesting].astype(np.float32)


def _own_features(candidate: Candidate, terrain: Terrain) -> list[float]:
    x, y, w, h = box_of(candidate.mask).astype(int)
    window = np.s_[max(y - _MARGIN, 0) : y + h + _MARGIN, max(x - _MARGIN, 0) : x + w + _MARGIN]
    mask = candidate.mask[window].copy()
    depth = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3).clip(0, w + h)
    area, rim, core = area_of(mask), mask & (depth < 1.5), depth > 5
    ring = grown(mask, 6) & ~grown(mask, 3)
    inward, outward, known = terrain.inward[window], terrain.outward[window], terrain.known[window]
    raised, support, lab = terrain.raised[window], terrain.support[window], terrain.view.lab[window]
    parted = grown(inward > _CREASE, 3)
    runs_on = rim & grown(ring & raised, 5) & ~parted  # where the surface goes on into something else
    hull = cv2.contourArea(cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))) + area_of(rim) / 2
    return [
        candidate.quality,
        candidate.stability,
        np.log1p(candidate.votes) / 2,
        np.log(area / 1000) / 2,
        area / hull,
        2 * depth.max() / np.sqrt(area),
        borders_touched(candidate.mask) / 2,
        min(cv2.connectedComponents(mask.view(np.uint8))[0] - 2, 2),
        math.dist(_mean(lab, mask), _mean(lab, ring)) / 50,
        share_in(ring, terrain.contrast[window] > _STANDS_OUT),
        float(terrain.surfaces is not None),
        share_in(mask, known),
        share_in(mask, raised),
        share_in(mask, support),
        share_in(ring, raised),
        share_in(ring, support),
        share_in(rim, parted),
        share_in(rim, runs_on),
        share_in(runs_on, grown(outward > _CREASE, 2)),
        np.log1p(area_of(core & (inward > _CREASE)) / np.sqrt(area)),
        np.log1p(area_of(core & (inward > 2 * _CREASE)) / np.sqrt(area)),
        share_in(core, outward > _CREASE),
        share_in(ring, known),
        _relief(terrain, window, mask & known, ring & known),
        float(candidate.stability == 0),
        0.0 if terrain.surfaces is None else min(200 * terrain.surfaces.noise, 2.0),
        *_agreement(candidate.mask, terrain.segments),
    ]


def _agreement(mask: np.ndarray, segments: np.ndarray) -> list[float]:
    """With the depth's segments: the share of it in the main one and in the second, and how fully it takes them."""
    areas = np.bincount(segments.ravel(), minlength=3)[1:].clip(1)
    shared = np.bincount(segments[mask], minlength=len(areas) + 1)[1:]
    (second, main), total = shared.argsort()[-2:], max(shared.sum(), 1)
    taken = shared / areas
    return [shared[main] / total, shared[second] / total, taken[main], taken[second], taken @ shared / total]


def _mean(picture: np.ndarray, among: np.ndarray) -> tuple[float, ...]:
    return tuple(cv2.mean(picture, among.view(np.uint8)))


def _relief(terrain: Terrain, window: tuple[slice, slice], inside: np.ndarray, ring: np.ndarray) -> float:
    """How far it stands before the plane through its surroundings, on a log scale of the sensor's noise."""
    if terrain.surfaces is None or inside.sum() < 5 or ring.sum() < 12:
        return 0.0
    nearness = 1 / terrain.view.depth[window].clip(0.01)
    pixels = np.dstack([*np.indices(inside.shape), np.ones(inside.shape)])
    around, values = pixels[ring], nearness[ring]
    plane = np.linalg.lstsq(around.T @ around, around.T @ values, rcond=None)[0]
    return (
        float(
            np.arcsinh(np.percentile(nearness[inside] - pixels[inside] @ plane, 70) / (terrain.surfaces.noise + 0.001))
        )
        / 3
    )
