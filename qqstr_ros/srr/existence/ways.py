"""The recent views, to ask whether an object can have come unseen to where it appeared."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from qqstr_ros.scene.camera import Camera, inverse
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.noise import USUAL_NOISE, depth_tolerance

_RECENT = 0.8  # seconds for which every view is kept
_SPACING = 0.12  # seconds between older ones
_KEPT = 150
_BEHIND, _AROUND = 0.4, 1.1  # an object's sizes from its centre between which a surface is its own or its container's
_CORE, _BULK = 0.5, 0.8  # shares of an object that an occluder hides: to shelter it, and to let it pass
_FASTEST = 10.0  # of its sizes a second, that an object may have travelled unseen
_LANE = 1.1  # of its heights above its base, within which its centre must be sheltered: it does not hover
_LIKE = 1.7  # times its size, up to which an earlier detection may have been of it
_OUTSIDE = -1.0


# One detection in a view.
TRACE = np.dtype(
    [
        ("id", "i4"),  # 0 if it was only glimpsed
        ("grasp", "f8"),  # for a hand, the depth to which it reaches, metres; inf if unknown, and 0 for all else
        ("span", "f8"),  # pixels
        ("depth", "f8"),  # metres, or 0
        ("reach", "f8", 4),  # left, top, right, bottom of where it may be a frame later
    ]
)


class Arrival(NamedTuple):
    """Pixels are those of the latest view."""

    time: float
    entry: np.ndarray  # left, top, right, bottom of its first detection
    center: np.ndarray
    size: np.ndarray
    velocity: np.ndarray  # pixels a second
    depth: float  # of its centre, metres; 0 if unknown
    left_at: float  # when it was last seen before, or -inf
    others: frozenset[int]  # the ids of the tracks that are known to be elsewhere


class Way(NamedTuple):
    exists: bool
    empty_at: float = math.nan  # if not: when all of it was seen empty, if ever


@dataclass(slots=True)
class View:
    time: float
    occluders: np.ndarray  # the coarse map: metres to what stands above the support; 0 if unknown, and inf if nothing
    pose: np.ndarray  # (4, 4); without depth, (3, 3) from the first view's pixels
    traces: np.ndarray  # of TRACE


def occluders_of(found: Detections, camera: Camera) -> np.ndarray:
    if found.depth is None:
        return np.where(found.backdrop, np.float32(np.inf), np.float32(0))  # type: ignore[arg-type]
    depth = np.array(found.depth, np.float32)
    if found.support is not None:
        (rows, columns), (a, b, c, height) = depth.shape, found.support
        x = ((np.arange(columns) + 0.5) * camera.width / columns - camera.cx) / camera.fx
        y = ((np.arange(rows) + 0.5) * camera.height / rows - camera.cy) / camera.fy
        margin = depth * (0.004 + 2.7 * (found.noise or 0.0) * abs(height) + camera.height / rows / camera.fy / 2)
        depth[(depth * (a * x + (b * y + c)[:, None]) + height < margin) & (depth > 0)] = np.inf
    return depth


class Ways:
    def __init__(self, camera: Camera, noise: float | None) -> None:
        self._camera, self._noise = camera, USUAL_NOISE if noise is None else noise
        self._recent: deque[View] = deque()
        self._older: deque[View] = deque(maxlen=_KEPT)

    def add(self, view: View) -> None:
        self._recent.append(view)
        while view.time - self._recent[0].time > _RECENT:
            old = self._recent.popleft()
            is_last_of_one = not set(old.traces["id"].tolist()) <= set(self._recent[0].traces["id"].tolist())
            if is_last_of_one or not self._older or old.time - self._older[-1].time >= _SPACING:
                self._older.append(old)

    def trace(self, arrival: Arrival) -> Way:
        """Go back in time with the cells in which it can have been. They do not travel along with an occluder that
        is well in front, as a screen cannot take an object with it."""
        now, views = self._recent[-1], [view for view in (*self._older, *self._recent) if view.time < arrival.time]
        if not views:
            return Way(True)
        self._scale = np.divide(now.occluders.shape[::-1], self._camera.size)
        span, step = math.sqrt(arrival.size.prod()), 1.5 * abs(arrival.velocity) * (arrival.time - views[-1].time)
        fall = 2 * span * (arrival.velocity[1] > span)
        box = arrival.entry + np.r_[-step, step] + (-span / 2, -span / 2 - fall, span / 2, span / 2)
        if (arrival.entry[:2] - step - (2, fall + 2)).min() < 0 or (
            arrival.entry[2:] + step + 2 > self._camera.size
        ).any():
            return Way(True)
        holes = (now.occluders == 0) | (self._seen_from_now(views[0], now, arrival.depth)[0] == 0)
        own = self._cells(np.r_[arrival.center - arrival.size / 3, arrival.center + arrival.size / 3]) > 0
        cells = entry = self._cells(box)
        lasting = np.ones(now.occluders.shape, np.uint8)
        lane = self._cells(
            np.array([0, arrival.entry[3] - _LANE * arrival.size[1] - max(arrival.velocity[1], 0), 1e5, 1e5])
        )
        stride = np.ones((1, 1 + 2 * max(round(step[0] * self._scale[0]), 1)), np.uint8)
        empty, later, leeway = (
            0,
            arrival.time,
            2.5 * self._metres(arrival) + 3 * depth_tolerance(arrival.depth, self._noise),
        )
        for view in reversed(views):
            occluders, reaches = self._seen_from_now(view, now, arrival.depth)
            hides, holds = self._hiding(occluders, arrival)
            glimpses = np.zeros_like(cells)
            for (number, grasp, other_span, depth, _), reach in zip(view.traces.tolist(), reaches, strict=True):
                is_like = other_span < _LIKE * span and (abs(depth - arrival.depth) <= leeway or not depth)
                if grasp > max(arrival.depth - leeway / 2, 0) and (self._cells(reach) & cells).any():
                    return Way(True)
                if is_like and number not in arrival.others and (self._cells(reach) & cells).any():
                    if number:
                        return Way(True)
                    glimpses |= self._cells(reach)
            if view.time < arrival.left_at:
                return Way(False)
            if arrival.depth:  # a hole in the depth that never moves is no occluder, unless it came from there
                hides &= ~((occluders == 0) & holes) | entry
            sheltered = cells & self._eroded(hides, _CORE * arrival.size)
            if not ((sheltered & lane).any() or glimpses.any()):
                if span > math.hypot(*arrival.velocity) and hides[own].mean() > 0.5:
                    continue  # it may have stood there, in depth too ragged to tell
                if (empty := empty + 1) == 2:
                    return Way(False, view.time)
                continue
            passable = self._eroded(hides, _BULK * arrival.size + 2)
            speed = max(2 * math.hypot(*arrival.velocity), _FASTEST * span) * self._scale[0]
            near = cv2.distanceTransform(1 - sheltered, cv2.DIST_C, 3) <= 1 + speed * (later - view.time)
            count, regions = cv2.connectedComponents(passable & near)
            is_reached = np.bincount(regions[cv2.dilate(sheltered, None) > 0], minlength=count) > 0  # type: ignore[call-overload]
            reached, later = (is_reached[regions] & (regions > 0)).view(np.uint8) | sheltered, view.time
            cells = reached & (lasting | holds)
            outside = cv2.dilate(np.pad(occluders == _OUTSIDE, 1, constant_values=True).view(np.uint8), stride)
            if cv2.dilate(outside, None)[1:-1, 1:-1][cells > 0].any():  # type: ignore[call-overload]
                return Way(True)
            lasting &= cv2.dilate(hides, None)  # type: ignore[call-overload]
            cells, empty = cv2.dilate(cells | glimpses, stride), 0
            lasting |= np.asarray(cv2.bitwise_and(cells, cv2.dilate(holds, stride)), np.uint8)
        return Way(True)

    def _metres(self, arrival: Arrival) -> float:
        return math.sqrt(arrival.size.prod()) * arrival.depth / self._camera.fx

    def _hiding(self, occluders: np.ndarray, arrival: Arrival) -> tuple[np.ndarray, np.ndarray]:
        """The cells that could hide it, and those of them that are near enough to hold it."""
        if not arrival.depth:
            return (occluders <= 0).view(np.uint8), np.zeros(occluders.shape, np.uint8)
        size, tolerance = self._metres(arrival), 1.5 * depth_tolerance(arrival.depth, self._noise)
        hides = occluders < arrival.depth + _BEHIND * size + tolerance
        return hides.view(np.uint8), (hides & (occluders > arrival.depth - _AROUND * size - tolerance / 2)).view(
            np.uint8
        )

    def _seen_from_now(self, view: View, now: View, depth: float) -> tuple[np.ndarray, np.ndarray]:
        """An earlier view's map and boxes, as they lie over the plane through the object in the latest view."""
        if np.allclose(view.pose, now.pose, rtol=0, atol=1e-4):
            return view.occluders, view.traces["reach"]
        nearer, back = 0.0, view.pose @ inverse(now.pose)
        if len(back) == 4:
            move, lens = inverse(view.pose) @ now.pose, self._camera.matrix
            plane = move[:3, :3] + np.outer(move[:3, 3], (0, 0, 1 / (depth or np.inf)))
            nearer, back = depth * (1 - plane[2, 2]), lens @ plane @ inverse(lens)
        to_cells = np.diag([*self._scale, 1.0])
        moved = cv2.warpPerspective(
            np.where(view.occluders > 0, view.occluders + np.float32(nearer), np.float32(0)),
            to_cells @ back @ inverse(to_cells),
            now.occluders.shape[::-1],
            flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
            borderValue=(_OUTSIDE,),
        )
        corners = np.c_[view.traces["reach"].reshape(-1, 2), np.ones(2 * len(view.traces))] @ inverse(back).T
        return moved, np.nan_to_num(corners[:, :2] / corners[:, 2:].clip(1e-3)).reshape(-1, 4)

    def _cells(self, box: np.ndarray) -> np.ndarray:
        cells = np.zeros(self._recent[-1].occluders.shape, np.uint8)
        left, top, right, bottom = (box * np.tile(self._scale, 2)).clip(0, max(cells.shape)).tolist()
        cells[int(top) : math.ceil(bottom), int(left) : math.ceil(right)] = 1
        return cells

    def _eroded(self, cells: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        across, down = np.rint(pixels * self._scale).clip(1, max(cells.shape)).astype(int)
        return cv2.erode(cells, np.ones((down, across), np.uint8))
