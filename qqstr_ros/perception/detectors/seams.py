"""The evidence that two pieces of the foreground are one object, from colour, surface and the last frame."""

from dataclasses import dataclass

import numpy as np

from qqstr_ros.perception.appearance.tones import contrasts
from qqstr_ros.perception.detectors.grouping import separated_parts
from qqstr_ros.perception.regions import MARGIN, SETTLED, Regions
from qqstr_ros.scene.detection_rows import shared_areas

_CREASE = 0.65  # radians of inward bend at which two colours are two objects
_STEP = 3.0  # likewise, in pixel widths of depth
_ONE_COLOR = 13.0  # contrast between two faces of one object


@dataclass(slots=True)
class Pieces:
    boxes: np.ndarray
    areas: np.ndarray
    tones: np.ndarray
    depths: np.ndarray
    owners: np.ndarray  # the last frame's region that it continues, or 0
    pairs: np.ndarray  # (m, 2) pieces that touch in the picture
    lengths: np.ndarray  # (m,) of the border along which they touch in depth too
    measured: np.ndarray  # (m,) the part of that length at which the crease could be measured
    creases: np.ndarray  # (m,) 1 at the limit between one object and two
    printed: np.ndarray  # the printed body in which it lies, or 0


def borders_of(samples: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    keys, index = np.unique(
        samples[:, 0].astype(np.int64) * count + samples[:, 1].astype(np.int64), return_inverse=True
    )
    lengths, measured, bends, steps = (np.bincount(index, samples[:, column]) for column in (2, 3, 4, 5))
    creases = np.maximum(bends / _CREASE, abs(steps) / _STEP) / measured.clip(1)
    return np.c_[keys // count, keys % count], lengths, measured, creases


def weigh_seams(
    pieces: Pieces, last: Regions, relief: tuple[float, np.ndarray] | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of pieces, the evidence for each in pixels of border, and whether it outweighs their having been apart.

    With depth, `relief` is the focal length, and the pixels that do not show the background.
    """
    a, b = pieces.pairs.T
    same = (pieces.owners[a] == pieces.owners[b]) & (pieces.owners[a] > 0)
    contrast, apart = contrasts(pieces.tones, pieces.pairs), _with_largest(pieces, pieces.owners)
    if relief is None:
        evidence, forced = _by_outline(pieces, last, same, contrast)
        apart = apart[_fit_together(pieces, last, apart)]
    else:
        evidence, forced = _by_surface(pieces, same, contrast)
        bridged = _bridged(pieces.boxes[apart], relief[1])
        apart = np.r_[apart[bridged], separated_parts(pieces.boxes, pieces.depths, relief[0])]
    # Depth has parted printed bodies, whose mean colours are often alike.
    evidence = np.where(_are_two(pieces, pieces.pairs) & ~same, np.minimum(evidence, 0), evidence)
    apart = apart[(contrasts(pieces.tones, apart) < _ONE_COLOR) & ~_are_two(pieces, apart)]
    apart = np.r_[apart, _with_largest(pieces, pieces.printed)]
    smaller = pieces.areas[apart].min(axis=1)
    # Two walls of one box can stay apart for long behind an arm, but were never free of each other.
    bound = last.freedom[pieces.owners[apart]].min(axis=1) <= SETTLED
    bound &= (smaller > 100) & (contrasts(pieces.tones, apart) < 0.6 * _ONE_COLOR)
    joined = pieces.lengths > 0
    pairs = np.ascontiguousarray(np.r_[pieces.pairs[joined], apart])
    return pairs, np.r_[evidence[joined], 0.6 * np.sqrt(smaller)], np.r_[forced[joined], bound]


def _by_outline(pieces: Pieces, last: Regions, same: np.ndarray, contrast: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With no depth, a new colour is part of a known object if it lies within its box or along a whole side."""
    a, b = pieces.pairs.T
    owners = pieces.owners
    host, new = np.where(last.areas[owners[a]] > last.areas[owners[b]], (a, b), (b, a))
    expected = last.boxes + np.pad(last.shifts, ((0, 0), (0, 2)))
    boxes, known = np.where(owners[:, None] > 0, expected[owners], pieces.boxes), owners[host]
    inside = shared_areas(boxes, expected + MARGIN)[new, known] > 0.75 * boxes[new, 2:].prod(axis=1)
    along = pieces.lengths > 0.6 * last.boxes[known, 2:].min(axis=1)
    together = abs(last.shifts[owners[a]] - last.shifts[owners[b]]).max(axis=1) <= 2
    wanted = same | (known == 0) | inside | along
    return np.where(wanted, 1.0, -0.5) * pieces.lengths, (contrast < 7) & together & (pieces.lengths > 8)


def _fit_together(pieces: Pieces, last: Regions, pairs: np.ndarray) -> np.ndarray:
    """Whether two parts of one object still fit within its old size."""
    boxes = pieces.boxes[pairs]
    span = (boxes[..., :2] + boxes[..., 2:]).max(axis=1) - boxes[..., :2].min(axis=1)
    return (span <= last.boxes[pieces.owners[pairs[:, 0]], 2:] + 2).all(axis=1)


def _are_two(pieces: Pieces, pairs: np.ndarray) -> np.ndarray:
    first, second = pieces.printed[pairs].T
    return (first != second) & (np.minimum(first, second) > 0)


def _with_largest(pieces: Pieces, groups: np.ndarray) -> np.ndarray:
    """Pairs of a piece and the largest one of its group. Group 0 is none."""
    order = np.lexsort((-pieces.areas, groups))
    numbers, first = np.unique(groups[order], return_index=True)
    pairs = np.c_[np.arange(len(order)), order[first][numbers.searchsorted(groups)]]
    return pairs[(groups > 0) & (pairs[:, 0] != pairs[:, 1])]


def _bridged(boxes: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Whether the background is hidden nearly all the way between each of (m, 2) pairs of boxes."""
    centers = boxes[..., :2] + boxes[..., 2:] // 2
    way = centers[:, :1] + np.linspace(0, 1, 24)[:, None] * (centers[:, 1:] - centers[:, :1])
    return hidden[way[..., 1].astype(int), way[..., 0].astype(int)].mean(axis=1) > 0.9


def _by_surface(pieces: Pieces, same: np.ndarray, contrast: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two colours are one object where the surface runs on, or bends outwards, from one to the other.

    What was one object takes a sharper crease to part, and a newcomer to a known object a flatter seam to join.
    """
    alike = contrast < _ONE_COLOR
    strangers = ~same & (pieces.owners[pieces.pairs].max(axis=1) > 0) & (contrast > 2 * _ONE_COLOR)
    limit = np.where(alike, 3.0, np.where(strangers, 0.35, np.where(same, 1.3, 0.9)))
    measured = pieces.measured * (1 - pieces.creases / limit).clip(np.where(alike, 0, -1.5), 1)
    guessed = (pieces.lengths - pieces.measured) * np.where(alike, 0.5, np.where(same, 0.2, -0.5))
    # A tool's shaft is too thin for its surface to be measured, and belongs to the small thing that it is on.
    areas, thin = pieces.areas[pieces.pairs], pieces.boxes[pieces.pairs][..., 2:].min(axis=2) <= 5
    shaft = thin.any(axis=1) & (areas.max(axis=1) < np.minimum(400, 12 * areas.min(axis=1)))
    return np.where(shaft, 1.5 * pieces.lengths, measured + guessed), (contrast < 9) & (pieces.creases < 0.4) & (
        pieces.measured > 8
    )
