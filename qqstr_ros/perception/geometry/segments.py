"""Cuts what stands on the support into convex bodies, by depth alone."""

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel

CREASE = 0.25  # radians of inward bend that part two bodies
_LEAST_CORE = 20  # working pixels
_RIM = 6  # working pixels by which a core grows back into the creases


def convex_segments(view: View, raised: np.ndarray, inward: np.ndarray) -> np.ndarray:
    """A picture of segment numbers from 1."""
    cores = cv2.morphologyEx((raised & (inward < CREASE)).view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    count, segments, stats, _ = cv2.connectedComponentsWithStats(cores, connectivity=4)
    kept = (stats[:, cv2.CC_STAT_AREA] >= _LEAST_CORE) & (np.arange(count) > 0)
    segments = (kept * np.cumsum(kept)).astype(np.int32).take(segments)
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
                least = 0.015 * depth[y, x]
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
    groups = connected_components((agree >= 6) & (agree > 0.5 * tried), directed=False)[1]
    return groups.astype(np.int32).take(segments)


@kernel
def _bridge(cores: np.ndarray, nearness: np.ndarray, agree: np.ndarray, tried: np.ndarray) -> None:
    """Along each row, test the end of each run against the start of each later one: 1/z is linear on a plane."""
    arm, width = 5, cores.shape[1]
    for y in range(cores.shape[0]):
        row, values = cores[y], nearness[y]
        for end in range(arm, width - 1):
            if not row[end] or row[end + 1] == row[end] or row[end - arm] != row[end]:
                continue
            for start in range(end + 8, min(end + width // 4, width - arm)):
                if (
                    not row[start]
                    or row[start - 1] == row[start]
                    or row[start + arm] != row[start]
                    or row[start] == row[end]
                ):
                    continue
                slope, hidden, seen = (values[start] - values[end]) / (start - end), 0, 0
                for x in range(end + 1, start):
                    ahead = values[x] / (values[end] + slope * (x - end)) - 1
                    hidden, seen = hidden + (ahead > 0.015), seen + (-1 < ahead < -0.015)
                if seen or hidden < 0.3 * (start - end):
                    continue
                before = abs(values[end] - values[end - arm] - slope * arm)
                after = abs(values[start + arm] - values[start] - slope * arm)
                tried[row[end], row[start]] += 1
                agree[row[end], row[start]] += max(before, after) < 0.006 * values[end]
