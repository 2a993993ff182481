"""Where a thing that went out of sight can still be.

The places are cells of the picture. They spread no faster than the thing moved, sink if it was falling, go along with
a cup that slides, and are struck off when they are seen to be empty.
"""

import math
from itertools import pairwise

import cv2
import numpy as np

from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.voe.cells import shifted, spread
from qqstr_ros.voe.containers import Containers
from qqstr_ros.voe.sensing.outlook import Outlook
from qqstr_ros.voe.sensing.sighting import Sighting
from qqstr_ros.voe.thing import Thing, displacement, gap, may_grasp, reach_back, travelled_covered
from qqstr_ros.voe.trust import measurable

_HASTE = 1.35  # how much faster than it was seen to move it may go on
_FALL_TIME = 0.6  # seconds in which whatever falls has landed


class Absence:
    def __init__(self, thing: Thing, outlook: Outlook, others: list[Thing]) -> None:
        self.thing, self.start = thing, outlook.time
        self.last, self.best = last, best = thing.last, thing.best
        self.velocity = thing.velocity
        self.cover: Thing | None = None  # what it went behind or into
        self.containers = Containers(thing)
        self.abrupt = False  # it went all at once, with nothing near that could have taken it
        self.merged: list[Thing] = []  # whose outline may now take it in
        self.enclosed = False  # its cover is around it
        self.place = last  # where it should be
        self.hidden = False  # it has had somewhere to hide
        self.empty_since: float | None = None
        self.empty_frames = 0
        self.reported = False
        self.excused = not measurable(best, outlook) or thing.seen < 2
        self._time, self._depth = last.time, best.depth
        if outlook.grounded and best.depth:
            self._depth = max(best.depth, outlook.project((best.x, best.y, 0.5 * best.size))[2] - 0.35 * best.size)
        self._speeds = self._top_speeds()
        self._halt = self._overdue = self.start  # when it has surely stopped, and when it probably has
        self._owed = [0.0, 0.0, 0.0]  # cells that it may have moved: across, up, down
        self._pixel = outlook.project(best.center)[:2]
        placed = outlook.grounded and bool(best.depth)
        self.aloft = best.low_z > 0.3 * best.size + 0.5 * best.blur if placed else self.velocity[1] > 2 * best.span
        self._floored = placed and not self.aloft and not self._rising()
        grow = 0.25 * (best.width - last.width), 0.25 * (best.height - last.height)
        self.cells = outlook.cells_in(
            last.left - (1 + 2 * last.cut_left) * grow[0],
            last.top - (1 + 2 * last.cut_top) * grow[1],
            last.right + (1 + 2 * last.cut_right) * grow[0],
            last.bottom + (1 + 2 * last.cut_bottom) * grow[1],
        )
        self.left = bool(last.border) or self._heads_out(outlook)
        self._find_cover(others, outlook)

    @property
    def empty(self) -> bool:
        return self.empty_since is not None

    def could_be_at(self, sighting: Sighting, outlook: Outlook) -> bool:
        """Before this frame's `update`: whether the thing can have come from its places to a sighting."""
        elapsed, (across, up, down) = outlook.time - self._time, self._speeds
        slack = 0.6 * max(self.best.span, sighting.span)
        sideways, fall = slack + across * elapsed, slack + max(down * elapsed, self.aloft * 2 * self.best.span)
        box = (
            sighting.left - sideways,
            sighting.top - fall,
            sighting.right + sideways,
            sighting.bottom + slack + up * elapsed,
        )
        if sighting.depth and self._depth:
            way = math.dist(sighting.spot, self.last.spot) * self.best.size / self.best.span * bool(across or up)
            if abs(sighting.depth - self._depth) > 2 * self.best.size + 5 * sighting.blur + way:
                return False
        return bool((self.cells & outlook.cells_in(*box)).any())

    def update(self, outlook: Outlook, others: list[Thing], tracks: Tracks) -> None:
        if self.empty:
            self.empty_frames += 1
            return
        if self.left or not self.thing.trusted or (outlook.metric and not self.best.depth):
            return
        self._follow_camera(outlook)
        cells = self._spread(outlook)
        self._go_with_containers(cells, outlook, others, tracks)
        core = 0.45 * self.best.width, 0.45 * self.best.height
        cells &= outlook.hiding(self._depth + self._drift(outlook), self.best.size, core)
        if self._floored:  # to be higher in the picture, it would have to be further away than it can have gone
            furthest = self._depth + self._drift(outlook) + 1.5 * self.best.size + 2 * self.best.blur
            cells &= outlook.rise * furthest + outlook.level[2, 3] < self.best.size
        self.cells, self._time = self._landed(cells, outlook), outlook.time
        left, top, width, height = cv2.boundingRect(self.cells)
        if width:
            self.hidden = True
            self.excused |= not outlook.metric and self.cover is None  # a shadow or a ghost is no cover
            self._locate(outlook, (left + width / 2) * outlook.cell[0], (top + height / 2) * outlook.cell[1])
            self._excuse(outlook, others, (left, top, left + width, top + height))
        else:
            self.empty_since, self.empty_frames = outlook.time, 1

    def glimpsed(self, glimpse: "Absence") -> None:
        """Something that may be this thing was seen too briefly to tell, and is gone again."""
        self.cells, self.empty_since = self.cells | glimpse.cells, None
        self._speeds = max(self._speeds[0], glimpse._speeds[0]), *self._speeds[1:]
        self._halt, self._overdue = max(self._halt, glimpse._halt), max(self._overdue, glimpse._overdue)
        self.excused |= glimpse.left

    def _locate(self, outlook: Outlook, u: float, v: float) -> None:
        best, depth = self.best, self._depth + 0.35 * self.best.size
        x, y, z = (outlook.level @ np.append(outlook.camera.lift(np.array([u, v]), np.array(depth)), 1.0)).tolist()
        left, top = u - best.width / 2, v - best.height / 2
        self.place = best._replace(left=left, top=top, right=left + best.width, bottom=top + best.height, x=x, y=y, z=z)

    def _top_speeds(self) -> tuple[float, float, float]:
        """Pixels a second: across, up and down."""
        recent, (vx, vy) = self.thing.since(self.last.time - 0.25), self.velocity
        across, down = displacement(recent[0], self.last)
        elapsed = max(self.last.time - recent[0].time, 1e-3)
        sideways = max(abs(vx), abs(across or 0.0) / elapsed)
        still = 0.3 * self.best.span
        rising = max(-vy, -(down or 0.0) / elapsed if vy < still else 0.0, 0.0)
        return _HASTE * sideways * (sideways > still), _HASTE * rising * (rising > still), 2 * max(vy, 0.0)

    def _rising(self) -> bool:
        heights = [seen.high_z for seen in self.thing.since(self.last.time - 0.2) if seen.area > 0.4 * self.best.area]
        return len(heights) > 1 and heights[-1] > heights[0] + 0.3 * self.best.size

    def _heads_out(self, outlook: Outlook) -> bool:
        elapsed, last = 1.5 * (outlook.time - self.last.time), self.last
        u, v = last.u + self.velocity[0] * elapsed, last.v + self.velocity[1] * elapsed
        return not (0 < u < outlook.camera.width and 0 < v < outlook.camera.height)

    def _find_cover(self, others: list[Thing], outlook: Outlook) -> None:
        step = math.hypot(*self.velocity) * (outlook.time - self.last.time)
        near = [other for other in others if other.seen > 1 and other.last.meets(self.last, 2 + step)]
        self.merged = [o for o in near if o.last.depth and gap(o.last, self.best) < 0.1 * self.best.size]
        near = [other for other in near if outlook.metric or other.last.area > 2 * self.best.area]
        self.cover = max(near, key=lambda other: other.last.area, default=None)
        crossing = self.cover.last.width if self.cover else self.best.width
        passage = (crossing + self.best.width) / max(self._speeds[0], self.best.span)
        self._halt, self._overdue = self.start + 2.5 * passage, self.start + min(1.5 * passage, 1.0)
        if self.cover and self.cover.resting < 0.2:
            self._overdue = self._halt
        hands = [other for other in others if may_grasp(other) and other.resting < 0.2]
        self.abrupt = (
            self.last.alone
            and self.last.area > 0.4 * self.best.area
            and not any(self._is_near(hand, 2.0) for hand in hands)
        )
        self.excused |= (self.aloft or self.thing.resting < 0.1) and any(self._is_near(hand, 0.5) for hand in hands)
        self.excused |= self._was_carried(near) or travelled_covered(self.thing)
        if not outlook.metric:
            self.excused |= any(other.last.animate or other.resting < 0.3 for other in near)
            # What stands still is backdrop, so a thing may dwindle behind it, or sink into the backdrop itself.
            self.abrupt &= self.last.area > 0.7 * self.best.area and 0 < step < 0.5 * self.best.span

    def _was_carried(self, near: list[Thing]) -> bool:
        """It has been moving along with something at its depth, whatever that is."""
        recent = self.thing.since(self.last.time - 0.5)
        if sum(math.dist(a.spot, b.spot) for a, b in pairwise(recent)) < self.best.span:
            return False
        return any(other.resting < 0.15 and other.last.depth and self._is_near(other, 0.7) for other in near)

    def _is_near(self, other: Thing, sizes: float) -> bool:
        seen, best = other.last, self.best
        if seen.meets(self.last) and seen.fill < 0.7 and seen.width > best.width:
            return True
        return seen.meets(self.last, 1.5 * best.span) and (not seen.depth or gap(seen, self.last) < sizes * best.size)

    def _go_with_containers(self, cells: np.ndarray, outlook: Outlook, others: list[Thing], tracks: Tracks) -> None:
        containers = self.containers
        if containers.admit(others, self.best, self.last, outlook.time < self._halt):
            # What went in from above, or was not on the support, may be lifted with its container.
            self.excused |= self.aloft or not outlook.grounded
            self.cover, self.enclosed = containers.things[0], True
        for seen in containers.sliding(others, tracks):
            cells |= outlook.cells_in(seen.left, seen.top + 0.3 * seen.height, seen.right, seen.bottom)
            self._depth = seen.depth + 0.5 * seen.size
        self.excused |= containers.untraceable

    def _follow_camera(self, outlook: Outlook) -> None:
        if outlook.turn is not None and self.best.depth:
            u, v, _ = outlook.project(self.best.center)
            across, down = round((u - self._pixel[0]) / outlook.cell[0]), round((v - self._pixel[1]) / outlook.cell[1])
            if across or down:
                self.cells = spread(shifted(self.cells, across, down), 1, 0, 1, 0)
                self._pixel = self._pixel[0] + across * outlook.cell[0], self._pixel[1] + down * outlook.cell[1]

    def _spread(self, outlook: Outlook) -> np.ndarray:
        if self.cover and self.cover.resting < 0.05 and outlook.time > self._overdue:
            self._halt = min(self._halt, outlook.time)  # it does not set off again with its cover
        elapsed = (outlook.time - self._time) * (outlook.time < self._halt + _FALL_TIME * self.aloft)
        across, up, down = self._speeds
        down = max(down, self.aloft * 12 * self.best.span)
        steps = []
        for axis, (speed, cell) in enumerate(zip((across, up, down), (*outlook.cell, outlook.cell[1]), strict=True)):
            owed = self._owed[axis] + speed * elapsed / cell
            steps.append(min(max(math.ceil(owed), 0), max(outlook.shape)))
            self._owed[axis] = owed - max(math.ceil(owed), 0)
        return spread(self.cells, steps[0], steps[1], steps[0], steps[2])

    def _drift(self, outlook: Outlook) -> float:
        """Metres by which it may have gone further away."""
        first = next((seen for seen in self.thing.sightings if seen.whole and seen.depth), self.best)
        if not (first.depth and self.best.depth and self._speeds[0]):
            return 0.0
        rate = (self.best.y - first.y) / max(self.best.time - first.time, 0.3)
        return min(max(rate, 0.0) * (min(outlook.time, self._halt) - self.start), 4 * self.best.size)

    def _landed(self, cells: np.ndarray, outlook: Outlook) -> np.ndarray:
        """Once it has had time to fall, the lowest places are left."""
        if not self.aloft or outlook.time - self.start < _FALL_TIME or not cells.any():
            return cells
        self.aloft, self._speeds = False, (self._speeds[0], 0.0, 0.0)
        _, top, _, height = cv2.boundingRect(cells)
        if outlook.grounded and self.best.depth:
            best = self.best
            row = outlook.project((best.x, best.y, 0.5 * best.size))[1]
            margin = (0.5 * best.size + outlook.floor_margin(self._depth)) * outlook.camera.fy / self._depth
            low = cells & outlook.cells_in(0, row - margin, outlook.camera.width, row + 1.5 * margin)
            if low.any():
                self._floored = True
                return low
        cells[: top + height // 3] = 0
        return cells

    def _excuse(self, outlook: Outlook, others: list[Thing], bounds: tuple[int, int, int, int]) -> None:
        """It may have left the picture, or something may have reached it there."""
        rows, columns = outlook.shape
        if bounds[0] == 0 or bounds[2] == columns or bounds[1] == 0 or bounds[3] == rows:
            self.excused |= bool(self._speeds[0] or self.containers.things or outlook.turn is not None)
        left, top, right, bottom = np.multiply(bounds, outlook.cell * 2).tolist()
        place = self.best._replace(left=left, top=top, right=right, bottom=bottom)
        for other in others:
            if other.last.meets(place, 0.5 * self.best.span):
                self.excused |= self._reaches(other)

    def _reaches(self, other: Thing) -> bool:
        seen, best = other.last, self.best
        if not (seen.depth and best.depth):
            return seen.animate or (other is not self.cover and other.moved and not other.free and other.resting < 0.1)
        if self.containers.things or other.resting > 0.1 or (other is self.cover and not seen.animate):
            return False
        if may_grasp(other):
            return reach_back(seen) + seen.blur > self.place.y - best.size and seen.low_z < self.place.z + best.size
        return other.trusted and not self.enclosed and gap(seen, best) < 0.3 * best.size
