"""Collects what the reasoner cannot explain: hypotheses that have run out, and arrivals with no way in."""

import math
from collections.abc import Iterator

import numpy as np

from qqstr_ros.scene.detections import Detections, Flag
from qqstr_ros.scene.surprises import Cause, Surprise
from qqstr_ros.srr.existence.ways import TRACE, Arrival, View, Ways, occluders_of
from qqstr_ros.srr.records import LONGEST_GAP, NOBODY

_PATIENCE = 0.45  # seconds to wait for a full view of an arrival
_ABRUPT = 0.6  # share of its box that shows at once
_GLIMPSE = 3  # frames
_LEAST_CELLS = 1.8  # of the coarse map, across an object that would show in it


class Auditor:
    """It reads the tracks after each frame, and changes none."""

    def __init__(self) -> None:
        self._kind: object = None
        self._time = -math.inf
        self._settled: dict[int, float] = {}  # by slot, the arrival that has been traced

    def update(
        self, found: Detections, world: np.void, tracks: np.ndarray, slots: np.ndarray, rows: np.ndarray, start: float
    ) -> list[Surprise]:
        """`found` is upright, and `rows` gives each detection's row in it."""
        assert found.camera is not None and found.shapes is not None
        time, grid = float(world["time"]), found.backdrop if found.depth is None else found.depth
        if grid is None:
            return []
        kind = found.camera, grid.shape, found.depth is None, found.pose is None
        if kind != self._kind or time - self._time > LONGEST_GAP:
            self._kind, self._ways, self._warp = kind, Ways(found.camera, found.noise), np.eye(3)
        self._time, self._warp = time, self._warp if found.motion is None else found.motion @ self._warp
        is_seen = tracks["detection"][slots] != NOBODY
        seen = slots[is_seen & ~tracks["inferred"][slots]]
        shapes = found.shapes[rows[tracks["detection"][seen]]]
        pose = self._warp if found.pose is None else found.pose
        self._ways.add(
            View(
                time,
                occluders_of(found, found.camera),
                pose,
                _traces(tracks, seen, float(world["period"])),
            )
        )
        self._settled = {slot: self._settled[slot] for slot in seen.tolist() if slot in self._settled}
        unseen = slots[~is_seen]
        others = frozenset(tracks["id"][slots[tracks["gone"][slots] < 0.5]].tolist()) - {0}
        cell = found.camera.width / grid.shape[1]
        return [*_exhausted(tracks, unseen, start), *self._arrivals(tracks, seen, shapes, others, cell, start)]

    def _arrivals(
        self,
        tracks: np.ndarray,
        seen: np.ndarray,
        shapes: np.ndarray,
        others: frozenset[int],
        cell: float,
        start: float,
    ) -> Iterator[Surprise]:
        for slot, appeared, shape in zip(seen.tolist(), tracks["appeared"][seen].tolist(), shapes, strict=True):
            if self._settled.get(slot) == appeared:
                continue
            track, age = tracks[slot], self._time - appeared
            is_whole = not (shape["cut_left"] or shape["cut_top"] or shape["cut_right"] or shape["cut_bottom"])
            if (
                not (track["id"] and track["footprint_samples"])
                or track["views"] < _GLIMPSE
                or not (is_whole or shape["border"] or age > _PATIENCE or track["left_at"] > -math.inf)
            ):
                continue
            self._settled[slot] = appeared
            if not _would_have_shown(track, cell):
                continue
            center, half = track["entry_center"], track["entry_size"] / 2
            depth, number = float(track["depth"] * track["has_depth"]), int(track["id"])
            entry = np.r_[center - half, center + half]
            way = self._ways.trace(
                Arrival(
                    appeared,
                    entry,
                    track["center"],
                    track["size"],
                    track["velocity"],
                    depth,
                    track["left_at"],
                    others - {number},
                )
            )
            if not way.exists:
                cause = Cause.NO_WAY_IN if track["left_at"] == -math.inf else Cause.NO_WAY_BACK
                yield Surprise(cause, number, start + appeared, start + way.empty_at, int(track["views"]), 1.0)


def _would_have_shown(track: np.void, cell: float) -> bool:
    """Without depth, what stands still is backdrop: an object may grow out of it, or out from behind it."""
    is_abrupt = track["entry_size"].prod() > _ABRUPT * track["size"].prod() or track["entry_covered"]
    was_watched = track["watched"] or track["left_at"] == -math.inf
    is_plain = track["has_depth"] or (is_abrupt and was_watched)
    return bool(is_plain and track["size"].min() >= _LEAST_CELLS * cell and not track["flags"] & Flag.HAND)


def _traces(tracks: np.ndarray, seen: np.ndarray, period: float) -> np.ndarray:
    traces, center, size = np.empty(len(seen), TRACE), tracks["center"][seen], tracks["size"][seen]
    step, half = 2 * period * tracks["velocity"][seen], size / 2 + 0.5 * size.min(axis=1, keepdims=True)
    traces["reach"] = np.hstack([center - half + np.minimum(step, 0), center + half + np.maximum(step, 0)])
    is_glimpse = tracks["hits"][seen] < _GLIMPSE
    traces["reach"][is_glimpse & tracks["from_border"][seen], 3] = 1e5  # it may be falling
    traces["id"] = tracks["id"][seen] * (~is_glimpse | tracks["from_border"][seen])
    traces["span"], traces["depth"] = np.sqrt(size.prod(axis=1)), tracks["depth"][seen] * tracks["has_depth"][seen]
    grasps = np.where(tracks["has_bounds"][seen], traces["depth"] + tracks["farthest"][seen], np.inf)
    traces["grasp"] = np.where(tracks["flags"][seen] & Flag.HAND, grasps, 0)
    return traces


def _exhausted(tracks: np.ndarray, unseen: np.ndarray, start: float) -> Iterator[Surprise]:
    for track in (tracks[slot] for slot in unseen[tracks["emptied"][unseen] > 0]):
        if track["id"] and track["watched"] and track["gone"] > 0.01:
            cause = Cause.EXHAUSTED if track["sheltered"] else Cause.VANISHED
            times = start + float(track["last_seen"]), start + float(track["emptied_at"])
            yield Surprise(cause, int(track["id"]), *times, int(track["emptied"]), float(track["gone"]))
