"""Splits the foreground into objects, by colour, by the shape of the surface, and by what was apart before."""

from dataclasses import dataclass

import numpy as np

from qqstr_ros.perception.pieces import border_samples, claim, grow, spread, summarise, tones_of
from qqstr_ros.perception.regions import measure
from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel, piece
from qqstr_ros.scene.detection_rows import shared_areas

_LEAST_PIECE = 10  # pixels
_SETTLED = 0.09  # seconds of freedom after which a region stays an object of its own
_CREASE = 0.65  # radians of inward bend at which two colours are two objects
_STEP = 3.0  # likewise, in pixel widths of depth


@dataclass(slots=True)
class Regions:
    """One frame's objects. Each array has a row for region 0, the background."""

    picture: np.ndarray  # region numbers
    boxes: np.ndarray
    areas: np.ndarray
    tones: np.ndarray  # mean of pieces.tones_of
    origins: np.ndarray  # its number in the last frame, or 0
    freedom: np.ndarray  # seconds for which it has been seen touching nothing
    shifts: np.ndarray  # pixels since the last frame
    contacts: np.ndarray  # (m, 2) regions that touch


@dataclass(slots=True)
class _Pieces:
    boxes: np.ndarray
    areas: np.ndarray
    tones: np.ndarray
    owners: np.ndarray  # the last frame's region that it continues, or 0
    pairs: np.ndarray  # (m, 2) pieces that touch
    lengths: np.ndarray  # (m,) of each pair's border
    creases: np.ndarray  # (m,) 1 at the limit between one object and two; NaN if not measured


class Splitter:
    def __init__(self) -> None:
        self._last: Regions | None = None
        self._time = np.inf
        self._memory: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    def update(self, view: View, foreground: np.ndarray, depth: np.ndarray | None = None, noise: float = 0) -> Regions:
        """`depth` has the view's size, in metres, and `noise` is that of 1/z."""
        z = np.zeros(foreground.shape, np.float32) if depth is None else depth
        gap = 7 / view.camera.fx, 2 * float(noise)
        tones = tones_of(view.color, foreground)
        claims = np.zeros(foreground.shape, np.int32)
        if self._last is not None:
            claims = claim(foreground, tones, z, gap, self._memory, self._last.shifts)
        picture, solid, count = _cut(foreground, tones, z, gap, claims)
        pieces = _Pieces(
            *measure(picture, count),
            *summarise(picture, count, tones, claims),
            *_borders(border_samples(picture, z, gap, view.camera.fx), count),
        )
        groups, firm = self._group(pieces, depth is not None)
        regions = self._regions(groups.take(picture), groups, pieces, view.frame.time - self._time)
        # Rims and slivers pass nothing on, or a thing that emerges beside an object would be claimed by it.
        self._memory = (groups * firm).take(solid), tones, z
        self._last, self._time = regions, view.frame.time
        return regions

    def _group(self, pieces: _Pieces, has_depth: bool) -> tuple[np.ndarray, np.ndarray]:
        """Each piece's region, and whether it belongs there by more than being small."""
        owners = pieces.owners
        if self._last is not None:
            owners = np.where(self._last.freedom[owners] >= _SETTLED, owners, 0).astype(np.int32)
        a, b = pieces.pairs.T
        same = (pieces.owners[a] == pieces.owners[b]) & (pieces.owners[a] > 0)
        contrast = np.linalg.norm(pieces.tones[a] - pieces.tones[b], axis=1)
        if has_depth:
            limit = np.where(same, 1.6, 1.0) * np.where(contrast < 18, 2.0, 1.0)
            wanted = np.where(np.isnan(pieces.creases), same | (contrast < 18), pieces.creases < limit)
            forced = (contrast < 11) & (pieces.creases < 0.4) & (pieces.lengths > 8)
        else:
            wanted, forced = self._by_outline(pieces, same, contrast)
        order = np.lexsort((-pieces.lengths, ~same))
        pairs = np.r_[pieces.pairs[order], self._parted(pieces)]
        wanted, forced = (np.r_[rule[order], np.ones(len(pairs) - len(order), bool)] for rule in (wanted, forced))
        return _unite(pairs, wanted, forced, owners, pieces.areas)

    def _by_outline(self, pieces: _Pieces, same: np.ndarray, contrast: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With no depth, a new colour is part of a known object if it lies within its box or along a whole side."""
        if self._last is None:
            return np.ones(len(same), bool), np.zeros(len(same), bool)
        a, b = pieces.pairs.T
        owners, areas = pieces.owners, self._last.areas
        host, new = np.where(areas[owners[a]] > areas[owners[b]], (a, b), (b, a))
        known = owners[host]
        boxes = np.where(
            owners[:, None] > 0,
            self._last.boxes[owners] + np.pad(self._last.shifts, ((0, 0), (0, 2)))[owners],
            pieces.boxes,
        )
        expected = self._last.boxes + np.c_[self._last.shifts - 2, np.full(self._last.shifts.shape, 4)]
        inside = shared_areas(boxes, expected)[new, known] > 0.75 * boxes[new, 2:].prod(axis=1)
        along = pieces.lengths > 0.6 * self._last.boxes[known, 2:].min(axis=1)
        together = abs(self._last.shifts[owners[a]] - self._last.shifts[owners[b]]).max(axis=1) <= 2
        return same | (known == 0) | inside | along, (contrast < 8) & together & (pieces.lengths > 8)

    def _parted(self, pieces: _Pieces) -> np.ndarray:
        """Pairs of pieces that are one object with something in front of its middle: alike, and within its old size."""
        if self._last is None:
            return np.empty((0, 2), np.int64)
        order = np.lexsort((-pieces.areas, pieces.owners))
        owners, first = np.unique(pieces.owners[order], return_index=True)
        main = order[first][owners.searchsorted(pieces.owners)]
        boxes = pieces.boxes
        span = np.maximum(boxes[:, :2] + boxes[:, 2:], boxes[main, :2] + boxes[main, 2:])
        span -= np.minimum(boxes[:, :2], boxes[main, :2])
        fits = (span <= self._last.boxes[pieces.owners, 2:] + 2).all(axis=1) & (pieces.owners > 0)
        alike = np.linalg.norm(pieces.tones - pieces.tones[main], axis=1) < 15
        return np.c_[np.arange(len(main)), main][fits & alike]

    def _regions(self, picture: np.ndarray, groups: np.ndarray, pieces: _Pieces, elapsed: float) -> Regions:
        count = int(groups.max()) + 1
        boxes, areas = measure(picture, count)
        tones = np.zeros((count, 3))
        np.add.at(tones, groups, pieces.tones * pieces.areas[:, None])
        origins, freedom, shifts = np.zeros(count, np.int32), np.zeros(count), np.zeros((count, 2), np.int32)
        if self._last is not None:
            votes = np.zeros((count, len(self._last.areas)))
            np.add.at(votes, (groups, pieces.owners), pieces.areas * (pieces.owners > 0))
            origins = (votes * (votes == votes.max(axis=0))).argmax(axis=1).astype(np.int32)
            known, before = origins > 0, self._last.boxes[origins]
            freedom[known] = self._last.freedom[origins[known]]
            # Of the two edges on an axis, the one that moved less: the other may be a cover's.
            low = boxes[:, :2] - before[:, :2]
            high = low + boxes[:, 2:] - before[:, 2:]
            shifts[known] = np.where(abs(low) < abs(high), low, high)[known]
        contacts = groups[pieces.pairs]
        contacts = contacts[contacts[:, 0] != contacts[:, 1]]
        freedom[(origins > 0) & ~np.isin(np.arange(count), contacts)] += elapsed
        return Regions(picture, boxes, areas, tones / areas.clip(1)[:, None], origins, freedom, shifts, contacts)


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


def _borders(samples: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    keys, index = np.unique(
        samples[:, 0].astype(np.int64) * count + samples[:, 1].astype(np.int64), return_inverse=True
    )
    known, bends, steps = (np.bincount(index, samples[:, column]) for column in (2, 3, 4))
    creases = np.maximum(bends / _CREASE, abs(steps) / _STEP) / np.where(known >= 2, known, np.nan)
    return np.c_[keys // count, keys % count], np.bincount(index), creases


@piece
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _unite(
    pairs: np.ndarray, wanted: np.ndarray, forced: np.ndarray, owners: np.ndarray, areas: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Join the wanted pairs, in order, but two known objects only if forced; then slivers to their neighbours."""
    count = len(areas)
    parents, owners, areas = np.arange(count), owners.copy(), areas.copy()
    firm = np.ones(count, np.bool_)
    for slivers in (False, True):
        if slivers:
            for node in range(count):
                firm[node] = areas[_root(parents, node)] >= 2 * _LEAST_PIECE
        for index in range(len(pairs)):
            a, b = _root(parents, pairs[index, 0]), _root(parents, pairs[index, 1])
            if areas[a] < areas[b]:
                a, b = b, a
            if slivers:
                join = areas[b] < 2 * _LEAST_PIECE
            else:
                join = forced[index] or (wanted[index] and (owners[a] == owners[b] or min(owners[a], owners[b]) == 0))
            if join and a != b:
                parents[b], owners[a] = a, owners[a] or owners[b]
                areas[a] += areas[b]
    groups, total = np.zeros(count, np.int32), 0
    for node in range(1, count):
        root = _root(parents, node)
        if groups[root] == 0:
            total += 1
            groups[root] = total
        groups[node] = groups[root]
        firm[node] |= node == root
    return groups, firm
