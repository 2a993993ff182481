"""Cuts what stands on the support into convex bodies, by depth alone."""

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel

CREASE = 0.25  # radians of inward bend that part two bodies
_LEAST_CORE = 20  # working pixels
_STEP = 0.015  # share of the distance
_COPLANAR = 0.005  # likewise
_ARM, _FRINGE = 7, 3  # working pixels of a run that give its slope, of which those at its end are unreliable
_RIM = 6  # working pixels by which a core grows back into the creases


def convex_segments(view: View, raised: np.ndarray, inward: np.ndarray) -> np.ndarray:
    """A picture of segment numbers from 1."""
    cores = cv2.morphologyEx((raised & (inward < CREASE)).view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    count, segments, stats, _ = cv2.connectedComponentsWithStats(cores, connectivity=4)
    kept = (stats[:, cv2.CC_STAT_AREA] >= _LEAST_CORE) & (np.arange(count) > 0)
    segments = (kept * np.cumsum(kept)).astype(np.int32)[np.asarray(segments, np.intp)]
    cores = segments.copy()
    for _ in range(_RIM):
        segments = _spread(segments, raised, view.depth)
    return _rejoined(segments, cores, view.depth)


@kernel
def _spread(segments: np.ndarray, raised: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Give each free pixel to the neighbour that is nearest in depth, unless a step lies between."""
    wider = segments.copy()
    for y in range(1, depth.shape[0] - 1):
        for x in range(1, depth.shape[1] - 1):
            if raised[y, x] and not segments[y, x]:
                least = _STEP * depth[y, x]
                for v, u in ((y, x + 1), (y + 1, x), (y, x - 1), (y - 1, x)):
                    if segments[v, u] and abs(depth[v, u] - depth[y, x]) < least:
                        least, wider[y, x] = abs(depth[v, u] - depth[y, x]), segments[v, u]
    return wider


def _rejoined(segments: np.ndarray, cores: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Two segments are one body if a surface of one runs on into the other behind something nearer."""
    count = int(segments.max()) + 1
    agree, tried = np.zeros((2, count, count), np.int32)
    nearness = np.divide(1, depth, out=np.zeros_like(depth), where=depth > 0)
    _bridge(cores, nearness, agree, tried)
    _bridge(cores.T.copy(), nearness.T.copy(), agree, tried)
    agree, tried = agree + agree.T, tried + tried.T
    groups = connected_components((agree >= 6) & (agree > 0.6 * tried), directed=False)[1]
    return groups.astype(np.int32).take(segments)


@kernel
def _bridge(cores: np.ndarray, nearness: np.ndarray, agree: np.ndarray, tried: np.ndarray) -> None:
    """Along each row, test the end of each run against the start of each later one: 1/z is linear on a plane."""
    width = cores.shape[1]
    for y in range(cores.shape[0]):
        row, values = cores[y], nearness[y]
        for end in range(_ARM, width - 1):
            if not row[end] or row[end + 1] == row[end] or row[end - _ARM] != row[end]:
                continue
            for start in range(end + _ARM, min(end + width // 4, width - _ARM)):
                if not row[start] or row[start] in (row[start - 1], row[end]) or row[start + _ARM] != row[start]:
                    continue
                left, right = end - _FRINGE, start + _FRINGE
                slope, hidden, seen = (values[right] - values[left]) / (right - left), 0, 0
                for x in range(end + 1, start):
                    ahead = values[x] / (values[left] + slope * (x - left)) - 1
                    hidden, seen = hidden + (ahead > _STEP), seen + (-1 < ahead < -2 * _STEP)
                if seen > _FRINGE or hidden < 0.3 * (start - end):
                    continue
                before = abs(values[left] - values[end - _ARM] - slope * (_ARM - _FRINGE))
                after = abs(values[start + _ARM] - values[right] - slope * (_ARM - _FRINGE))
                tried[row[end], row[start]] += 1
                agree[row[end], row[start]] += max(before, after) < _COPLANAR * values[left]
