"""What has been seen of one of the reasoner's tracks. Which detection is whose is the reasoner's word."""

import math
from collections import deque
from dataclasses import dataclass, field
from itertools import islice

from qqstr_ros.scene.shapes import STRAY_SAMPLES
from qqstr_ros.scene.tracks import Role
from qqstr_ros.voe.sighting import Sighting, travel

_MEMORY = 1.5  # seconds of sightings
_LEAST_KEPT = 8
_LOOKS = 60
_SMALLEST = 5  # pixels
_APART = 0.1  # share of its outline that may touch another
_GRASPING = 0.3  # seconds before an object goes, in which an agent near it may have taken it
_STEADY = 0.5  # ratio of areas
_STILL = 0.25  # its sizes a second


@dataclass(eq=False)
class History:
    id: int
    name: str
    first: Sighting
    best: Sighting  # a recent view of all of it, or the largest so far
    sightings: deque[Sighting] = field(default_factory=deque)
    looks: deque[Sighting] = field(default_factory=lambda: deque(maxlen=_LOOKS))  # those that show its form well
    seen: int = 0  # frames
    velocity: tuple[float, float] = (0.0, 0.0)  # the reasoner's when it was last seen, pixels a second
    rest: Sighting | None = None  # the first sighting at the place where it is now
    moved: bool = False
    is_cover: bool = False  # in colour alone, it is followed only while it is near a target
    has_unknown_neighbours: bool = False  # only targets and their covers are outlined, so anything may cut its outline
    is_blob: bool = False  # only its difference from the background shows it
    travelled: bool = False  # further than its size, and with a steady outline
    shift: tuple[float, float] = (0.0, 0.0)  # pixels by which the camera has moved it so far
    role: Role = Role.UNKNOWN
    free: bool = False  # it may well be a free object, so the expectations apply
    freedom: float = 0.0  # the probability that it is no agent
    linked: bool = False  # joined to the picture's border through what it touches
    habits: list[float] = field(default_factory=list)  # running sums for the role assigner
    driven: bool = False  # it has moved or hovered by itself, and so is taken for an agent
    held: bool = False  # something has touched it from above or beside
    reached_at: float = -math.inf  # when an agent could last have taken or changed it
    hid_at: float = -math.inf  # when it was last hidden
    occluder: "History | None" = None  # what hid it then
    enclosed_at: float = -math.inf  # when it was last in a container
    blended_at: float = -math.inf  # when its blob may last have run into one of its own size
    quiet_until: float = -math.inf  # it has just raised an alarm

    @property
    def last(self) -> Sighting:
        return self.sightings[-1]

    @property
    def resting(self) -> float:
        """Seconds for which it has stayed where it is."""
        return self.last.time - (self.rest or self.last).time

    @property
    def is_measurable(self) -> bool:
        """What differs from the background may be a shadow or a ghost, until it has travelled."""
        return (
            self.seen >= 2
            and self.best.area > 0
            and self.best.span >= _SMALLEST
            and (self.travelled or not self.is_blob)
            and not self.is_cover
        )

    @property
    def may_grasp(self) -> bool:
        """A hand, or anything that reaches in from outside the picture and moves, though it be split at the sleeve."""
        reaches_in = self.last.border or (self.role == Role.AGENT and self.last.fill < 0.75)
        return self.last.animate or (reaches_in and self.resting < (1.0 if self.moved else 0.3))

    def was_reached_since(self, time: float) -> bool:
        return self.reached_at > time - _GRASPING

    def since(self, time: float) -> list[Sighting]:
        return [sighting for sighting in self.sightings if sighting.time >= time - 1e-6]

    def add(self, sighting: Sighting) -> None:
        sightings = self.sightings
        if sightings and sightings[-1].level != sighting.level:  # its metres no longer compare
            sightings.clear()
            self.best = sighting
        sightings.append(sighting)
        while sighting.time - sightings[0].time > _MEMORY and len(sightings) > _LEAST_KEPT:
            sightings.popleft()
        if self.rest is None or self._has_left(self.rest, sighting):
            self.rest, self.moved = sighting, self.rest is not None
        if sighting.area > self.best.area or self._is_typical(sighting):
            self.best = sighting
        self.seen += 1
        self.travelled = self.travelled or (not sighting.depth and self._has_travelled())
        self.held |= sighting.held > STRAY_SAMPLES and not sighting.border
        if self.first.border and not (self.held or self.driven):
            self.driven = self._takes_off()

    def absorb(self, other: "History") -> None:
        """Another track has turned out to be this one."""
        for sighting in other.since(self.last.time + 1e-3):
            sighting.shift_u, sighting.shift_v = (
                a + b - c for a, b, c in zip((sighting.shift_u, sighting.shift_v), self.shift, other.shift, strict=True)
            )
            self.add(sighting)
        self.looks.extend(other.looks)
        self.quiet_until = max(self.quiet_until, other.quiet_until)

    def _has_travelled(self) -> bool:
        last = self.last
        alike = [seen for seen in self.sightings if _STEADY < seen.area / (last.area + 1) < 1 / _STEADY]
        return len(alike) >= 3 and last.covered < _APART and math.dist(alike[0].spot, last.spot) > last.span

    def _takes_off(self) -> bool:
        """It climbs ever faster, as nothing that is thrown or bounces does."""
        last = self.last
        if not last.depth or self.velocity[1] >= 0:
            return False
        measured = [seen for seen in self.since(last.time - 0.6) if seen.depth and seen.whole and not seen.border]
        start = min(measured, key=lambda seen: seen.z, default=last)
        climb = last.z - start.z
        halfway = next((seen for seen in measured if 2 * seen.time >= start.time + last.time), last)
        return climb > 0.3 * last.size + last.noise and last.whole and halfway.z - start.z < 0.45 * climb

    def _has_left(self, rest: Sighting, sighting: Sighting) -> bool:
        """An arm's edges say little of its motion, so there the reasoner's velocity counts too."""
        is_moving = math.hypot(*self.velocity) > _STILL * sighting.span
        return (is_moving and not sighting.whole) or travel(rest, sighting) > 1.0 + 0.06 * sighting.span

    def _is_typical(self, sighting: Sighting) -> bool:
        """A full view, and not a last sliver whose occluder went unnoticed."""
        if not sighting.whole or (sighting.covered > 0.3 and self.best.whole):
            return False
        return sighting.area > 0.7 * max(s.area for s in islice(reversed(self.sightings), 0, 15, 2))
