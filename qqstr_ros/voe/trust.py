"""Which outlines are objects. Detectors also report shadows, ghosts and pieces of things, and these come and go."""

import math
from collections import deque
from itertools import pairwise

from qqstr_ros.voe.sensing.outlook import Outlook
from qqstr_ros.voe.sensing.sighting import Sighting
from qqstr_ros.voe.thing import Thing, gap, may_grasp

_SMALLEST = 7  # pixels
_LARGEST = 0.16  # of the picture's width, without depth: larger things are screens and people
_STANDING = 0.25  # seconds for which a still outline must last, without depth
_RECENT = 0.6  # seconds
_CROWD = 5  # outlines that appear in that time, when the backdrop is not to be trusted


class Turmoil:
    """Without depth, all rests on a learned backdrop, which a person or a change of light breaks into pieces."""

    def __init__(self) -> None:
        self._births: deque[float] = deque()
        self._until: float | None = None
        self.blinded = False  # the backdrop is being learned anew, or someone may be carrying things about

    def update(self, present: list[Thing], outlook: Outlook) -> bool:
        if outlook.metric:
            return False
        self._births.extend(outlook.time for thing in present if thing.seen == 1 and not thing.last.border)
        while self._births and outlook.time - self._births[0] > _RECENT:
            self._births.popleft()
        picture = outlook.camera.width * outlook.camera.height
        assert outlook.backdrop is not None
        self.blinded = outlook.backdrop.mean() < 0.25 or any(
            t.last.animate or (t.last.border and t.last.area > 0.02 * picture and t.last.fill < 0.7) for t in present
        )
        if (
            self._until is None
            or self.blinded
            or len(self._births) >= _CROWD + 2 * sum(t.trusted or t.seen > 20 for t in present)
        ):
            self._until = outlook.time + _RECENT
        return outlook.time < self._until


class Flicker:
    """Where a detector splits off pieces and takes them in again, outlines are no measure of anything."""

    def __init__(self) -> None:
        self._pieces: deque[Sighting] = deque(maxlen=32)

    def update(self, lost: list[Thing], outlook: Outlook) -> None:
        self._pieces.extend(
            thing.last for thing in lost if not thing.trusted and thing.last.depth and not thing.last.border
        )
        while self._pieces and outlook.time - self._pieces[0].time > 2 * _RECENT:
            self._pieces.popleft()

    def affects(self, thing: Thing) -> bool:
        seen = thing.last
        margin = 0.3 * seen.span
        return sum(piece.meets(seen, margin) and gap(piece, seen) < 0.5 * seen.size for piece in self._pieces) >= 2


def review_trust(thing: Thing, present: list[Thing], outlook: Outlook) -> None:
    """What a hand carries may merge with it at any moment."""
    if not thing.trusted:
        thing.trusted = _earns_trust(thing, present, outlook)
    elif thing.resting < 0.1 and thing.last.depth and not thing.last.alone and _in_hand(thing, present):
        thing.trusted = False


def _earns_trust(thing: Thing, present: list[Thing], outlook: Outlook) -> bool:
    """It has been seen a few times running with a steady outline, apart from all else."""
    if thing.seen < 2 or thing.best.span < _SMALLEST:
        return False
    if outlook.metric:
        arrived = thing.first.border or (thing.last.whole and thing.sightings[-2].whole and thing.moved)
        run = _steady_run(thing, 2, 3.0) if arrived else _steady_run(thing, 3, 1.5)
        return bool(run) and all(seen.depth and seen.alone for seen in run) and not _in_hand(thing, present)
    run = _steady_run(thing, 3, 4.0)
    if not run or any(seen.covered > 0.25 for seen in run[1:]) or thing.best.span > _LARGEST * outlook.camera.width:
        return False
    way, span = math.dist(run[0].spot, run[-1].spot), thing.best.span
    straight = way > 0.9 * sum(math.dist(a.spot, b.spot) for a, b in pairwise(run))
    steady = bool(_steady_run(thing, 3, 1.5))
    return (straight and way > 0.7 * span) or (steady and (thing.resting >= _STANDING or way > 0.2 * span))


def _in_hand(thing: Thing, present: list[Thing]) -> bool:
    """It may be a finger."""
    seen = thing.last
    hands = (
        other.last
        for other in present
        if other is not thing and may_grasp(other) and other.resting < 0.3 and other.last.area > seen.area
    )
    return any(hand.meets(seen, 0.5 * seen.span) and hand.depth and gap(hand, seen) < 0.5 * seen.size for hand in hands)


def _steady_run(thing: Thing, length: int, growth: float) -> list[Sighting]:
    run = [thing.sightings[index] for index in range(-min(length, len(thing.sightings)), 0)]
    areas = [seen.area for seen in run]
    return run if len(run) == length and max(areas) <= growth * min(areas) else []


def measurable(sighting: Sighting, outlook: Outlook) -> bool:
    """Whether the evidence would show the thing if it were there."""
    if sighting.width < 1.8 * outlook.cell[0] or sighting.height < 1.8 * outlook.cell[1]:
        return False
    if not outlook.metric:
        return True
    return bool(sighting.depth) and sighting.high_z - sighting.low_z > 1.2 * outlook.floor_margin(sighting.depth)
