"""The recent frames, to ask whether a thing can have come unseen to where it appeared."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from qqstr_ros.voe.cells import shifted, spread
from qqstr_ros.voe.sensing.outlook import Outlook
from qqstr_ros.voe.sensing.sighting import Sighting
from qqstr_ros.voe.thing import Thing, gap, look_alike, may_enclose, may_grasp
from qqstr_ros.voe.trust import measurable

_RECENT = 0.8  # seconds for which every frame is kept
_SPACING = 0.12  # seconds between older ones
_KEPT = 150


class Trace(NamedTuple):
    seen: Sighting
    thing: Thing
    grasps: bool


Moment = tuple[Outlook, list[Trace]]


class Past:
    def __init__(self) -> None:
        self._recent: deque[Moment] = deque()
        self._older: deque[Moment] = deque(maxlen=_KEPT)

    def add(self, outlook: Outlook, present: list[Thing]) -> None:
        self._recent.append((outlook, [Trace(thing.last, thing, may_grasp(thing)) for thing in present]))
        while outlook.time - self._recent[0][0].time > _RECENT:
            moment = self._recent.popleft()
            entry = any(trace.seen is trace.thing.first and _near_border(trace.seen, outlook) for trace in moment[1])
            if entry or not self._older or moment[0].time - self._older[-1][0].time >= _SPACING:
                self._older.append(moment)

    def last_empty(self, thing: Thing, now: Outlook) -> float | None:
        """Going back from a thing's arrival, when every place that it can have come from was seen empty.

        None if there is no such time: it may have been hiding all along, come in from outside, or been brought.
        """
        first, best = thing.first, thing.best
        if first.border or not measurable(best, now):
            return None
        if 2 * sum(seen.alone for seen in thing.sightings) < len(thing.sightings):
            return None  # it has been in something's grip
        hands = [seen for _, traces in self._recent for seen, _, _ in traces if seen.animate]
        if any(hand.meets(first, best.span) or hand.meets(best, best.span) for hand in hands):
            return None
        moments = [moment for moment in (*self._older, *self._recent) if moment[0].time < first.time]
        if len(moments) < 3:
            return None
        if not (now.metric or _left_a_screen(thing, moments)):
            return None  # what stands still is backdrop: it may have stood here, or behind something that does
        step = first.time - moments[-1][0].time
        across, down = (1.5 * abs(speed) * step + 0.5 * best.span for speed in thing.velocity)
        down += 2 * best.span * (thing.velocity[1] > best.span)
        box = first.left - across, first.top - down, first.right + across, first.bottom + 0.5 * best.span
        if min(box[:2]) < 0 or box[2] > now.camera.width or box[3] > now.camera.height:
            return None
        return self._trace(now.cells_in(*box), thing, now, moments)

    def _trace(self, cells: np.ndarray, thing: Thing, now: Outlook, moments: list[Moment]) -> float | None:
        first, best = thing.first, thing.best
        lasting = np.ones_like(cells)  # cover that has stayed: it does not travel along behind a moving screen
        climb = best.span + max(thing.velocity[1], 0.0)
        lane = now.cells_in(0, first.bottom - best.height - 0.5 * climb, now.camera.width, now.camera.height)
        stride = max(round(abs(thing.velocity[0]) * (first.time - moments[-1][0].time) / now.cell[0]), 1)
        if not now.metric:  # a sliver of it in a narrow gap is easily taken for backdrop
            stride += round(0.3 * best.width / now.cell[0])
        edge = 1 + stride if now.metric else stride + round(best.width / now.cell[0])
        origin, empty = np.array(now.project(best.center)[:2]), 0
        for outlook, sightings in reversed(moments):
            if any(_may_bring(other, grasps, thing) for other, _, grasps in sightings):
                return None
            hiding = outlook.hiding(best.depth, best.size, (0.5 * best.width, 0.5 * best.height))
            ample = outlook.hiding(best.depth, best.size, (0.8 * best.width + 2, 0.8 * best.height + 2))
            if now.turn is not None and best.depth:
                across, down = (origin - outlook.project(best.center)[:2]) / now.cell
                hiding, ample = shifted(hiding, across, down), shifted(ample, across, down)
            inside, glimpses = cells & hiding, np.zeros_like(cells)
            for other, source, _ in sightings:
                if _may_be(source, thing) and (_next_step(other, source, outlook) & cells).any():
                    if _near_border(source.first, outlook):
                        return None
                    glimpses |= outlook.cells_in(*other[:4])
            if not ((inside & lane).any() or glimpses.any()):
                empty += 1
                if empty == 2:
                    return outlook.time
                continue
            _, regions = cv2.connectedComponents(ample)
            reached = np.zeros(regions.max() + 1, np.uint8)
            reached[regions[spread(inside, 1, 1, 1, 1) > 0]] = 1
            reached[0] = 0
            joined = reached[regions]
            if (joined[0] & lasting[0]).any() or joined[-1].any() or joined[:, :edge].any() or joined[:, -edge:].any():
                return None
            lasting &= spread(hiding, 1, 1, 1, 1)
            cells, empty = spread((joined | inside) & lasting | glimpses, stride, 0, stride, 0), 0
        return None


def _near_border(seen: Sighting, outlook: Outlook) -> bool:
    camera = outlook.camera
    return min(seen.left, seen.top, camera.width - seen.right, camera.height - seen.bottom) < seen.span


def _left_a_screen(thing: Thing, moments: list[Moment]) -> bool:
    """It came from behind something much larger, which has not slid along as a cup does."""
    first, best = thing.first, thing.best
    for cover, screen, _ in moments[-1][1]:
        if cover.area > 3 * best.area and cover.meets(first, best.span):
            views = [seen for _, traces in moments for seen, source, _ in traces if source is screen]
            slid = any(
                min(abs(s.left - cover.left), abs(s.right - cover.right)) > best.span > 3 * abs(s.width - cover.width)
                for s in views
            )
            if not slid and cover.time - views[0].time > 0.5:
                return True
    return False


def _may_be(source: Thing, thing: Thing) -> bool:
    """Whether something that came to an end may have been a glimpse of the thing."""
    seen, best = source.best, thing.best
    if (
        source.resumed
        or source.last.time >= thing.first.time
        or (seen.size or seen.span) > 1.7 * (best.size or best.span)
    ):
        return False
    near = not seen.depth or abs(seen.y - best.y) <= 4 * best.size + 4 * best.blur or not seen.whole
    return near and (not source.trusted or look_alike(seen, best))


def _next_step(seen: Sighting, source: Thing, outlook: Outlook) -> np.ndarray:
    margin, fall = (
        0.7 * source.best.span,
        outlook.camera.height * (source.seen < 3 or source.velocity[1] > source.best.span),
    )
    return outlook.cells_in(seen.left - margin, seen.top - margin, seen.right + margin, seen.bottom + margin + fall)


def _may_bring(other: Sighting, grasps: bool, thing: Thing) -> bool:
    """A hand at the place, or what may hold the thing: a container, or a detection that it was a part of."""
    if not other.meets(thing.first, 0.5 * thing.best.span):
        return False
    if other.animate or not thing.best.depth:
        return other.animate or (grasps and thing.first.time - other.time < 0.5 and thing.moved)
    if grasps and other.area > thing.best.area and gap(other, thing.first) < 0.3 * thing.best.size:
        return True
    return may_enclose(other, thing.best) or may_enclose(other, thing.first)
