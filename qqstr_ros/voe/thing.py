"""What the monitor remembers of one object."""

import math
from collections import deque
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from qqstr_ros.scene.tracks import Role
from qqstr_ros.voe.sensing.sighting import STRAY_SAMPLES, Sighting

if TYPE_CHECKING:
    from qqstr_ros.voe.absence import Absence
    from qqstr_ros.voe.looks import Look

MEMORY = 1.5  # seconds of sightings
SAME_COLOR = 0.09  # distance between shares of blue, green and red


@dataclass(eq=False)
class Thing:
    """An object's sightings. The tracker may keep or change its id at a violation, so `id` only names it."""

    sightings: deque[Sighting]
    first: Sighting
    best: Sighting  # a recent view of all of it, or the largest so far
    id: int = -1
    name: str = "an object"
    role: Role = Role.UNKNOWN
    free: bool = False  # it may well be a free object, so the expectations apply
    trusted: bool = False  # it is an object, and no artefact of the detector
    freedom: float = 0.0  # the probability that it is no agent
    seen: int = 1  # frames
    velocity: tuple[float, float] = (0.0, 0.0)  # pixels a second
    rest: Sighting | None = None  # the first sighting at the place where it is now
    moved: bool = False
    linked: bool = False  # joined to the picture's border through what it touches
    habits: list[float] = field(default_factory=list)  # running sums for the role assigner
    looks: "deque[Look]" = field(default_factory=lambda: deque(maxlen=60))
    absence: "Absence | None" = None
    quiet_until: float = -math.inf  # it has just raised an alarm
    newcomer: bool = True  # where it came from has not been settled
    hid_at: float = -math.inf  # when it last went behind a cover
    driven: bool = False  # it has moved or hovered by itself, and so is taken for an agent
    handled: bool = False  # something has touched it from above or beside
    resumed: bool = False  # another Thing carries it on
    origins: "list[Thing]" = field(default_factory=list)  # absent things that could have been where it appeared

    @classmethod
    def of(cls, sighting: Sighting) -> "Thing":
        return cls(deque([sighting]), sighting, sighting, rest=sighting)

    @property
    def last(self) -> Sighting:
        return self.sightings[-1]

    @property
    def resting(self) -> float:
        """Seconds for which it has stayed where it is."""
        return self.last.time - (self.rest or self.last).time

    def since(self, time: float) -> list[Sighting]:
        return [sighting for sighting in self.sightings if sighting.time >= time - 1e-6]

    def add(self, sighting: Sighting) -> None:
        last, sightings = self.last, self.sightings
        across, down = displacement(last, sighting)
        elapsed, (vx, vy) = sighting.time - last.time, self.velocity
        keep = 0.0 if self.seen == 1 else math.exp(-elapsed / 0.04)
        self.velocity = (
            vx if across is None else keep * vx + (1 - keep) * across / elapsed,
            vy if down is None else keep * vy + (1 - keep) * down / elapsed,
        )
        sightings.append(sighting)
        while sighting.time - sightings[0].time > MEMORY and len(sightings) > 8:
            sightings.popleft()
        if self.rest is None or self._has_left(self.rest, sighting):
            self.rest, self.moved = sighting, True
        if sighting.area > self.best.area or self._is_typical(sighting):
            self.best = sighting
        self.seen += 1
        self.handled |= sighting.held > STRAY_SAMPLES and not sighting.border
        if self.first.border and not (self.handled or self.driven):
            self.driven = self._takes_off()

    def _takes_off(self) -> bool:
        """It climbs ever faster, as nothing that is thrown or bounces does."""
        last = self.last
        if not last.depth or self.velocity[1] >= 0:
            return False
        measured = [seen for seen in self.since(last.time - 0.6) if seen.depth and seen.whole and not seen.border]
        start = min(measured, key=lambda seen: seen.z, default=last)
        climb = last.z - start.z
        halfway = next((seen for seen in measured if 2 * seen.time >= start.time + last.time), last)
        return climb > 0.3 * last.size + last.blur and last.whole and halfway.z - start.z < 0.45 * climb

    def _has_left(self, rest: Sighting, sighting: Sighting) -> bool:
        """Cover moves the middle of a box too, but by less than half of its size."""
        if sighting.border:  # an arm's edges say little of its motion
            across, down = (
                sighting.u - sighting.shift_u - rest.u + rest.shift_u,
                sighting.v - sighting.shift_v - rest.v + rest.shift_v,
            )
            if math.hypot(across, down) > 1.0 + 0.03 * sighting.span:
                return True
        far = math.dist(rest.spot, sighting.spot) > 0.7 * max(
            self.best.width, self.best.height, sighting.width, sighting.height
        )
        return far or travel(rest, sighting) > 1.0 + 0.06 * sighting.span

    def _is_typical(self, sighting: Sighting) -> bool:
        """A full view, and not a last sliver whose cover went unnoticed."""
        if not sighting.whole or (sighting.covered > 0.3 and self.best.whole):
            return False
        return sighting.area > 0.7 * max(s.area for s in islice(reversed(self.sightings), 0, 15, 2))


def displacement(before: Sighting, after: Sighting) -> tuple[float | None, float | None]:
    """Pixels across and down, by the edges that are cut in neither. Of two edges, the one that moved less counts."""
    shift_u, shift_v = after.shift_u - before.shift_u, after.shift_v - before.shift_v
    left = None if before.cut_left or after.cut_left else after.left - before.left - shift_u
    right = None if before.cut_right or after.cut_right else after.right - before.right - shift_u
    top = None if before.cut_top or after.cut_top else after.top - before.top - shift_v
    bottom = None if before.cut_bottom or after.cut_bottom else after.bottom - before.bottom - shift_v
    if (
        top is None
        and bottom is None
        and abs(after.height - before.height) <= 2
        and left is not None
        and right is not None
    ):
        # A pole down its middle leaves both ends in doubt.
        top, bottom = after.top - before.top - shift_v, after.bottom - before.bottom - shift_v
    # Cover at one side of a round thing also trims the edges next to that side.
    if (left is None or right is None) and (top is None or bottom is None):
        shrinks = abs(after.width - before.width), abs(after.height - before.height)
        if shrinks[0] > shrinks[1] + 1:
            top = bottom = None
        elif shrinks[1] > shrinks[0] + 1:
            left = right = None
    return _agreed(left, right), _agreed(top, bottom)


def _agreed(a: float | None, b: float | None) -> float | None:
    if a is None or b is None:
        return b if a is None else a
    return (a + b) / 2 if abs(a - b) <= 2 else 0.0 if a * b < 0 else min(a, b, key=abs)


def travel(before: Sighting, after: Sighting) -> float:
    across, down = displacement(before, after)
    return math.hypot(across or 0.0, down or 0.0)


def look_alike(a: Sighting, b: Sighting) -> bool:
    return a.color_distance(b) < SAME_COLOR + 0.5 * max(a.mottle, b.mottle)


def reach_back(sighting: Sighting) -> float:
    """The y to which it may extend: its back is out of sight, and is taken to mirror its front."""
    return max(sighting.high_y, min(2 * sighting.y - sighting.low_y, sighting.low_y + sighting.size * 1.2))


def gap(a: Sighting, b: Sighting) -> float:
    """Metres between the bounds of two things; negative if they overlap."""
    across = max(a.low_x - b.high_x, b.low_x - a.high_x)
    unseen = 0.7 * min(a.size, b.size)  # a large thing may well be a thin one
    ahead = max(a.low_y - min(reach_back(b), b.high_y + unseen), b.low_y - min(reach_back(a), a.high_y + unseen))
    return max(across, ahead, a.low_z - b.high_z, b.low_z - a.high_z)


def may_enclose(cover: Sighting, inner: Sighting) -> bool:
    """Whether a cover is around a thing, or may be, rather than well in front of it."""
    if not (cover.depth and inner.depth):
        return False
    behind = inner.y - cover.high_y
    reach = max(0.5 * inner.size, min(0.5 * (cover.high_x - cover.low_x), 0.9 * inner.size)) + inner.blur
    if cover.overlooked:  # its far rim would show
        reach = 0.3 * inner.size + 2 * inner.blur
    return cover.low_x < inner.x < cover.high_x and cover.low_y - inner.size < inner.y and behind < reach


def may_grasp(thing: Thing) -> bool:
    """A hand, or anything that reaches in from outside the picture and moves, though it be split at the sleeve."""
    reaches_in = thing.last.border or (thing.role == Role.AGENT and thing.last.fill < 0.75)
    return thing.last.animate or bool(reaches_in and thing.resting < (1.0 if thing.moved else 0.3))


def travelled_covered(thing: Thing) -> bool:
    """It has gone a long way with its cover, as what peeps out of a fist does. No still screen allows that."""
    glimpses = [seen.spot[0] for seen in thing.sightings if seen.covered > 0.25 and not seen.border]
    rose = thing.best.top - thing.last.bottom > thing.best.span and thing.last.area < 0.4 * thing.best.area
    return rose or (
        len(glimpses) > 0.6 * len(thing.sightings) and max(glimpses) - min(glimpses) > 1.5 * thing.best.span
    )
