"""Selecting and joining the rows of Detections, with all their optional parts."""

from dataclasses import replace
from typing import Any

import numpy as np

from qqstr_ros.scene.detections import Detections

# Each part with a row for every box, and what stands for "unknown" in it.
_UNKNOWN: dict[str, Any] = {
    "boxes": np.nan,
    "scores": 1.0,
    "labels": "",
    "flags": 0,
    "appearance": np.nan,
    "centers": np.nan,
    "extents": np.nan,
    "uprights": np.nan,
    "patches": 0,
    "shapes": 0,
    "instances": 0,
}


def take(detections: Detections, rows: np.ndarray) -> Detections:
    """The detections that an index or a boolean mask picks."""
    parts = {name: getattr(detections, name) for name in _UNKNOWN}
    return _with(detections, {name: np.asarray(part)[rows] for name, part in parts.items() if part is not None})


def joined(first: Detections, second: Detections) -> Detections:
    """The rows of both, with the first's evidence about the whole frame."""
    parts = {}
    for name, unknown in _UNKNOWN.items():
        halves = [getattr(first, name), getattr(second, name)]
        known = [np.asarray(half, str if name == "labels" else None) for half in halves if half is not None]
        if len(known) == 1:
            lacking = int(halves[1] is None)
            count = len((first, second)[lacking])
            known.insert(lacking, np.full((count, *known[0].shape[1:]), unknown, known[0].dtype))
        if known:
            parts[name] = np.concatenate(known)
    return _with(first, parts)


def _with(detections: Detections, parts: dict[str, Any]) -> Detections:
    if "labels" in parts:
        parts["labels"] = parts["labels"].tolist()
    return replace(detections, **parts)


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n, m) areas that each pair of x, y, w, h boxes has in common."""
    low = np.maximum(first[:, None, :2], second[:, :2])
    high = np.minimum(first[:, None, :2] + first[:, None, 2:], second[:, :2] + second[:, 2:])
    return (high - low).clip(0).prod(axis=2)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n, m) intersection over union."""
    shared = shared_areas(first, second)
    return shared / (first[:, 2:].prod(axis=1)[:, None] + second[:, 2:].prod(axis=1) - shared).clip(1e-9)
