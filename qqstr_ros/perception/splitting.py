"""Splits the foreground into objects, by colour, by the shape of the surface, and by what was apart before."""

from dataclasses import dataclass

import numpy as np

from qqstr_ros.perception.grouping import kindred, unite
from qqstr_ros.perception.pieces import border_samples, claim, grow, spread, summarise, surface_gap
from qqstr_ros.perception.regions import measure
from qqstr_ros.perception.tones import contrasts, tones_of
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detection_rows import shared_areas

_LEAST_PIECE = 10  # pixels
_SETTLED = 0.09  # seconds of freedom after which a region stays an object of its own
_TOUCHING = 0.09  # what a second apart from its neighbours, but touching them, counts as
_CREASE = 0.65  # radians of inward bend at which two colours are two objects
_ONE_COLOR = 13.0  # distance between the tones of two faces of one object
_MARGIN = np.array([-2, -2, 4, 4])
_NECK = 0.3  # a seam shorter than this share of an object's side is a touch
_STEP = 3.0  # likewise, in pixel widths of depth


@dataclass(slots=True)
class Regions:
    """One frame's objects. Each array has a row for region 0, the background."""

    picture: np.ndarray  # region numbers
    boxes: np.ndarray
    areas: np.ndarray
    origins: np.ndarray  # its number in the last frame, or 0
    freedom: np.ndarray  # seconds for which it has been seen touching nothing
    shifts: np.ndarray  # pixels since the last frame

    @property
    def settled(self) -> np.ndarray:
        return self.freedom >= _SETTLED


@dataclass(slots=True)
class _Pieces:
    boxes: np.ndarray
    areas: np.ndarray
    tones: np.ndarray
    depths: np.ndarray
    owners: np.ndarray  # the last frame's region that it continues, or 0
    pairs: np.ndarray  # (m, 2) pieces that touch in the picture
    lengths: np.ndarray  # (m,) of the border along which they touch in depth too
    measured: np.ndarray  # (m,) the part of that length at which the crease could be measured
    creases: np.ndarray  # (m,) 1 at the limit between one object and two


class Splitter:
    def __init__(self) -> None:
        none = np.zeros((1, 4), np.int32)
        self._last = Regions(none, none, none[:, 0], none[:, 0], np.zeros(1), none[:, :2])
        self._time: float | None = None
        self._memory: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    def update(self, view: View, foreground: np.ndarray, depth: np.ndarray | None = None, noise: float = 0) -> Regions:
        """`depth` has the view's size, in metres, and `noise` is that of 1/z."""
        z = np.zeros(foreground.shape, np.float32) if depth is None else depth
        gap = surface_gap(view.camera.fx, noise)
        tones = tones_of(view.color, foreground)
        claims = np.zeros(foreground.shape, np.int32)
        if self._memory is not None:
            claims = claim(foreground, tones, z, gap, self._memory, self._last.shifts)
        picture, solid, count = _cut(foreground, tones, z, gap, claims)
        pieces = _Pieces(
            *measure(picture, count),
            *summarise(picture, count, tones, z, claims),
            *_borders(border_samples(picture, z, gap, view.camera.fx), count),
        )
        groups, firm = self._group(pieces, None if depth is None else (view.camera.fx, foreground | (depth == 0)))
        regions = self._regions(
            groups.take(picture), groups, pieces, 0.0 if self._time is None else view.frame.time - self._time
        )
        # Rims and slivers pass nothing on, or a thing that emerges beside an object would be claimed by it.
        self._memory = (groups * firm).take(solid), tones, z
        self._last, self._time = regions, view.frame.time
        return regions

    def _group(self, pieces: _Pieces, relief: tuple[float, np.ndarray] | None) -> tuple[np.ndarray, np.ndarray]:
        """Each piece's region, and whether it belongs there by more than being small.

        With depth, `relief` is the focal length, and the pixels that do not show the background.
        """
        settled = np.where(self._last.settled[pieces.owners], pieces.owners, 0).astype(np.int32)
        a, b = pieces.pairs.T
        same = (pieces.owners[a] == pieces.owners[b]) & (pieces.owners[a] > 0)
        contrast = contrasts(pieces.tones, pieces.pairs)
        apart = _former_parts(pieces)
        if relief is None:
            evidence, forced = self._by_outline(pieces, same, contrast)
            apart = apart[self._fit_together(pieces, apart)]
        else:
            evidence, forced = _by_surface(pieces, same, contrast)
            apart = np.r_[
                apart[_bridged(pieces.boxes[apart], relief[1])], kindred(pieces.boxes, pieces.depths, relief[0])
            ]
        apart = apart[contrasts(pieces.tones, apart) < _ONE_COLOR]
        # Two walls of one box can stay apart for long behind an arm, but were never free of each other.
        bound = self._last.freedom[pieces.owners[apart]].min(axis=1) <= _SETTLED
        bound &= (pieces.areas[apart].min(axis=1) > 100) & (contrasts(pieces.tones, apart) < 0.6 * _ONE_COLOR)
        joined = pieces.lengths > 0
        return unite(
            np.ascontiguousarray(np.r_[pieces.pairs[joined], apart]),
            np.r_[evidence[joined], 0.6 * np.sqrt(pieces.areas[apart].min(axis=1))],
            np.r_[forced[joined], bound],
            settled,
            pieces.areas,
            0.0 if relief is None else _NECK,
        )

    def _by_outline(self, pieces: _Pieces, same: np.ndarray, contrast: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With no depth, a new colour is part of a known object if it lies within its box or along a whole side."""
        a, b = pieces.pairs.T
        last, owners = self._last, pieces.owners
        host, new = np.where(last.areas[owners[a]] > last.areas[owners[b]], (a, b), (b, a))
        expected = last.boxes + np.pad(last.shifts, ((0, 0), (0, 2)))
        boxes, known = np.where(owners[:, None] > 0, expected[owners], pieces.boxes), owners[host]
        inside = shared_areas(boxes, expected + _MARGIN)[new, known] > 0.75 * boxes[new, 2:].prod(axis=1)
        along = pieces.lengths > 0.6 * last.boxes[known, 2:].min(axis=1)
        together = abs(last.shifts[owners[a]] - last.shifts[owners[b]]).max(axis=1) <= 2
        wanted = same | (known == 0) | inside | along
        return np.where(wanted, 1.0, -0.5) * pieces.lengths, (contrast < 7) & together & (pieces.lengths > 8)

    def _fit_together(self, pieces: _Pieces, pairs: np.ndarray) -> np.ndarray:
        """Whether two parts of one object still fit within its old size."""
        boxes = pieces.boxes[pairs]
        span = (boxes[..., :2] + boxes[..., 2:]).max(axis=1) - boxes[..., :2].min(axis=1)
        return (span <= self._last.boxes[pieces.owners[pairs[:, 0]], 2:] + 2).all(axis=1)

    def _regions(self, picture: np.ndarray, groups: np.ndarray, pieces: _Pieces, elapsed: float) -> Regions:
        count, last = int(groups.max()) + 1, self._last
        boxes, areas = measure(picture, count)
        votes = np.zeros((count, len(last.areas)))
        np.add.at(votes, (groups, pieces.owners), pieces.areas * (pieces.owners > 0))
        origins = (votes * (votes == votes.max(axis=0))).argmax(axis=1)
        # Of the two edges on an axis, the one that moved less: the other may be a cover's.
        low = boxes[:, :2] - last.boxes[origins, :2]
        high = low + boxes[:, 2:] - last.boxes[origins, 2:]
        shifts = np.where(abs(low) < abs(high), low, high) * (origins > 0)[:, None]
        freedom = last.freedom[origins]
        slow = np.maximum(freedom, np.minimum(freedom + _TOUCHING * elapsed * (origins > 0), _SETTLED))
        contacts = groups[pieces.pairs]
        free = origins > 0
        free[contacts[contacts[:, 0] != contacts[:, 1]]] = False
        return Regions(
            picture,
            boxes,
            areas,
            origins,
            np.where(free, freedom + elapsed, slow),
            shifts,
        )


def _former_parts(pieces: _Pieces) -> np.ndarray:
    """Pairs of a piece and the largest one that was the same object in the last frame."""
    order = np.lexsort((-pieces.areas, pieces.owners))
    owners, first = np.unique(pieces.owners[order], return_index=True)
    pairs = np.c_[np.arange(len(order)), order[first][owners.searchsorted(pieces.owners)]]
    return pairs[(pieces.owners > 0) & (pairs[:, 0] != pairs[:, 1])]


def _bridged(boxes: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Whether the background is hidden nearly all the way between each of (m, 2) pairs of boxes."""
    centers = boxes[..., :2] + boxes[..., 2:] // 2
    way = centers[:, :1] + np.linspace(0, 1, 24)[:, None] * (centers[:, 1:] - centers[:, :1])
    return hidden[way[..., 1].astype(int), way[..., 0].astype(int)].mean(axis=1) > 0.9


def _by_surface(pieces: _Pieces, same: np.ndarray, contrast: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two colours are one object where the surface runs on, or bends outwards, from one to the other.

    What was one object takes a sharper crease to part, and a newcomer to a known object a flatter seam to join.
    """
    alike = contrast < _ONE_COLOR
    strangers = ~same & (pieces.owners[pieces.pairs].max(axis=1) > 0) & (contrast > 2 * _ONE_COLOR)
    limit = np.where(alike, 3.0, np.where(strangers, 0.35, np.where(same, 1.3, 0.9)))
    measured = pieces.measured * (1 - pieces.creases / limit).clip(np.where(alike, 0, -1.5), 1)
    guessed = (pieces.lengths - pieces.measured) * np.where(alike, 0.5, np.where(same, 0.2, -0.5))
    return measured + guessed, (contrast < 9) & (pieces.creases < 0.4) & (pieces.measured > 8)


def _cut(
    foreground: np.ndarray, tones: np.ndarray, depth: np.ndarray, gap: tuple[float, float], claims: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """The pieces; the same without their mixed rims; and their count."""
    solid = np.zeros(foreground.shape, np.int32)
    count = grow(foreground, tones, depth, gap, claims, _LEAST_PIECE, solid, 1)
    pieces = spread(spread(solid, foreground, tones, depth, gap), foreground, tones, depth, gap)
    # What is left is finely patterned, and makes pieces whatever its colours.
    rest = foreground & (pieces == 0)
    count = grow(rest, np.zeros(tones.shape, np.float32), depth, gap, solid, 1, pieces, count)
    np.copyto(solid, pieces, where=rest)
    return pieces, solid, count


def _borders(samples: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    keys, index = np.unique(
        samples[:, 0].astype(np.int64) * count + samples[:, 1].astype(np.int64), return_inverse=True
    )
    lengths, measured, bends, steps = (np.bincount(index, samples[:, column]) for column in (2, 3, 4, 5))
    creases = np.maximum(bends / _CREASE, abs(steps) / _STEP) / measured.clip(1)
    return np.c_[keys // count, keys % count], lengths, measured, creases


def scraps(regions: Regions, share: float) -> np.ndarray:
    """Regions never seen free that are specks or strips by a larger one, or lie in its box with under `share` of
    its area."""
    boxes, areas = regions.boxes, regions.areas
    shared = shared_areas(boxes, boxes + _MARGIN) / boxes[:, 2:].prod(axis=1).clip(1)[:, None]
    within = (shared > 0.7) & (areas[:, None] < share * areas)
    thin = areas < 3.5 * boxes[:, 2:].max(axis=1)
    specks = (shared > 0) & (areas[:, None] < np.where(thin, 0.3, 0.012)[:, None] * areas)
    return (within | specks).any(axis=1) & ~regions.settled
