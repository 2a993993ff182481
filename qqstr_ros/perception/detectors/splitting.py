"""Splits the foreground into objects, by colour, by the shape of the surface, and by what was apart before."""

import numpy as np

from qqstr_ros.perception.appearance.tones import tones_of
from qqstr_ros.perception.detectors.grouping import unite
from qqstr_ros.perception.detectors.pieces import border_samples, claim, grow, spread, summarise, surface_gap
from qqstr_ros.perception.detectors.seams import Pieces, borders_of, weigh_seams
from qqstr_ros.perception.regions import MARGIN, SETTLED, Regions, measure
from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel
from qqstr_ros.scene.detection_rows import shared_areas

_LEAST_PIECE = 10  # pixels
_TOUCHING = 0.09  # what a second apart from its neighbours, but touching them, counts as
_GREY_CONTRAST = 2.5  # where there is no hue, lightness must tell things apart
_NECK = 0.3  # a seam shorter than this share of an object's side is a touch


class Splitter:
    def __init__(self) -> None:
        none = np.zeros((1, 4), np.int32)
        self._last = Regions(none, none, none[:, 0], none[:, 0], np.zeros(1), none[:, :2])
        self._time: float | None = None
        self._memory: tuple[np.ndarray, np.ndarray, np.ndarray, View] | None = None

    def update(
        self,
        view: View,
        foreground: np.ndarray,
        depth: np.ndarray | None = None,
        noise: float = 0,
        printed: np.ndarray | None = None,
    ) -> Regions:
        """`depth` has the view's size, in metres, and `noise` is that of 1/z.

        `printed` numbers the bodies whose colours say nothing of where they end. Each counts as having one colour.
        """
        z = np.zeros(foreground.shape, np.float32) if depth is None else depth
        gap = surface_gap(view.camera.fx, noise)
        tones = _tones(view, foreground)
        claims = np.zeros(foreground.shape, np.int32)
        printed = claims if printed is None else printed
        _blend(tones, printed, int(printed.max()) + 1)
        if self._memory is not None:
            owners, then, last_z, last = self._memory
            now = tones
            if last.is_grey != view.is_grey:
                then, now = _tones(last.like(view), owners > 0), _tones(view.like(last), foreground)
            claims = claim(foreground, now, z, gap, (owners, then, last_z), self._last.shifts)
        picture, solid, count = _cut(foreground, tones, z, gap, claims + np.int32(len(self._last.areas)) * printed)
        pieces = Pieces(
            *measure(picture, count),
            *summarise(picture, count, tones, z, claims),
            *borders_of(border_samples(picture, z, gap, view.camera.fx), count),
            summarise(picture, count, tones, z, printed)[2],
        )
        relief = None if depth is None else (view.camera.fx, foreground | (depth == 0))
        settled = np.where(self._last.settled[pieces.owners], pieces.owners, 0).astype(np.int32)
        seams = weigh_seams(pieces, self._last, relief)
        groups, firm = unite(*seams, settled, pieces.areas, 0.0 if depth is None else _NECK)
        elapsed = 0.0 if self._time is None else view.frame.time - self._time
        regions = self._regions(groups.take(picture), groups, pieces, elapsed)
        # Rims and slivers pass nothing on, or a thing that emerges beside an object would be claimed by it.
        self._memory = (groups * firm).take(solid), tones, z, view
        self._last, self._time = regions, view.frame.time
        return regions

    def _regions(self, picture: np.ndarray, groups: np.ndarray, pieces: Pieces, elapsed: float) -> Regions:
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
        slow = np.maximum(freedom, np.minimum(freedom + _TOUCHING * elapsed * (origins > 0), SETTLED))
        contacts = groups[pieces.pairs]
        free = origins > 0
        free[contacts[contacts[:, 0] != contacts[:, 1]]] = False
        return Regions(picture, boxes, areas, origins, np.where(free, freedom + elapsed, slow), shifts)


def _tones(view: View, wanted: np.ndarray) -> np.ndarray:
    tones = tones_of(view.color, wanted)
    return tones * np.float32(_GREY_CONTRAST) if view.is_grey else tones


@kernel
def _blend(tones: np.ndarray, bodies: np.ndarray, count: int) -> None:
    sums = np.zeros((count, 4))
    for y in range(bodies.shape[0]):
        for x in range(bodies.shape[1]):
            if bodies[y, x]:
                sums[bodies[y, x], 3] += 1
                for channel in range(3):
                    sums[bodies[y, x], channel] += tones[y, x, channel]
    for y in range(bodies.shape[0]):
        for x in range(bodies.shape[1]):
            if bodies[y, x]:
                for channel in range(3):
                    tones[y, x, channel] = sums[bodies[y, x], channel] / sums[bodies[y, x], 3]
                tones[y, x, 3] = np.hypot(tones[y, x, 1], tones[y, x, 2])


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


def scraps(regions: Regions, share: float) -> np.ndarray:
    """Regions never seen free that are specks or strips by a larger one, or lie in its box with under `share` of
    its area."""
    boxes, areas = regions.boxes, regions.areas
    shared = shared_areas(boxes, boxes + MARGIN) / boxes[:, 2:].prod(axis=1).clip(1)[:, None]
    within = (shared > 0.7) & (areas[:, None] < share * areas)
    thin = areas < 3.5 * boxes[:, 2:].max(axis=1)
    specks = (shared > 0) & (areas[:, None] < np.where(thin, 0.3, 0.012)[:, None] * areas)
    return (within | specks).any(axis=1) & ~regions.settled
