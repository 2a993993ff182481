"""Settles who each newcomer is: a thing that was out of sight, or a new one."""

import math
from dataclasses import dataclass

from qqstr_ros.voe.absence import Absence
from qqstr_ros.voe.past import Past
from qqstr_ros.voe.sensing.outlook import Outlook
from qqstr_ros.voe.thing import Thing, look_alike, travelled_covered

_PATIENCE = 0.45  # seconds to wait for a full view of a newcomer


@dataclass(frozen=True, slots=True)
class Arrival:
    thing: Thing
    absence: Absence | None  # the one that it ends
    reachable: bool  # it can have come here from where it was
    empty_at: float | None  # if nothing can have come here unseen: when the way was last seen empty


def is_ready(thing: Thing) -> bool:
    age = thing.last.time - thing.first.time
    if not thing.trusted:
        return age >= 2 * _PATIENCE
    last = thing.last
    leaving = last.border and not thing.first.border
    return age >= _PATIENCE or (thing.seen >= 3 and bool(leaving or (last.whole and thing.sightings[-2].whole)))


def settle(thing: Thing, absent: list[Thing], past: Past, outlook: Outlook) -> Arrival:
    absences = [
        other.absence for other in absent if other.absence and other.trusted and other.last.time < thing.first.time
    ]
    absences.sort(key=lambda absence: (absence.empty, math.dist(absence.best.color, thing.best.color)))
    alike = [absence for absence in absences if look_alike(absence.best, thing.best) and _same_bulk(absence, thing)]
    if near := [absence for absence in alike if absence.thing in thing.origins]:
        for absence in near if len(near) > 1 else ():
            absence.thing.looks.clear()  # either may be the one
        # What was only glimpsed may itself have come from nowhere.
        unsettled = near[0].thing.newcomer and thing.trusted and not near[0].thing.first.border
        empty_at = past.last_empty(thing, outlook) if unsettled else None
        return Arrival(thing, near[0], True, empty_at)
    if not (thing.free and thing.trusted) or travelled_covered(thing):
        return Arrival(thing, None, True, None)
    empty_at = past.last_empty(thing, outlook)
    for absence in alike + [a for a in absences if a.thing in thing.origins and a.thing.free]:
        if empty_at is not None or on_schedule(absence, thing):
            reachable = absence.thing in thing.origins
            return Arrival(thing, absence, reachable, None if reachable else empty_at)
    return Arrival(thing, None, True, empty_at)


def _same_bulk(absence: Absence, thing: Thing) -> bool:
    before, after = absence.best, thing.best
    return not (before.whole and after.whole) or 0.4 < (before.size or before.span) / (after.size or after.span) < 2.5


def on_schedule(absence: Absence, thing: Thing) -> bool:
    """Whether a newcomer carries on an absent thing's travel: the same way, in its lane, and not late."""
    before, after = absence.velocity[0], thing.velocity[0]
    last, first, span = absence.last, thing.first, absence.best.span
    if abs(before) < span or not 0.4 < after / before < 1.6 or first.border:
        return False
    way, elapsed = first.spot[0] - last.spot[0], first.time - last.time
    astray = abs(first.spot[1] - last.spot[1] - (absence.velocity[1] * way / before if absence.aloft else 0.0))
    in_lane = (
        astray < span + 0.25 * abs(way) and abs(thing.best.depth - absence.best.depth) <= 0.25 * absence.best.depth
    )
    return way * before > 0 and in_lane and elapsed < 1.8 * (abs(way) + span) / abs(before)


def takes_the_place(thing: Thing, absence: Absence, outlook: Outlook) -> bool:
    """Whether a thing that appeared in an absent one's hiding place is all that is there."""
    seen, margin = thing.last, 2 * max(outlook.cell)
    if not (thing.free and absence.thing.free and seen.whole) or absence.excused:
        return False
    beside = absence.cells > outlook.cells_in(
        seen.left - margin, seen.top - margin, seen.right + margin, seen.bottom + margin
    )
    return not beside.any() and abs(seen.depth - absence.best.depth) <= 0.8 * absence.best.size + 2 * seen.blur


def resume(old: Thing, new: Thing) -> None:
    """A newcomer takes on the history of the thing that it is."""
    new.sightings.extendleft(reversed(old.sightings))
    new.looks.extendleft(list(old.looks)[::-1][: 60 - len(new.looks)])
    new.habits = [a + b for a, b in zip(old.habits, new.habits, strict=True)]
    new.seen, new.moved = new.seen + old.seen, new.moved or old.moved
    old.resumed = True
    new.hid_at = old.absence.start if old.absence and old.absence.cover else old.hid_at
    new.trusted, new.driven = new.trusted or old.trusted, old.driven
    new.quiet_until = old.quiet_until
    if not new.best.whole:
        new.best = old.best
    if new.id < 0:
        new.id, new.name = old.id, old.name


def may_be(newcomer: Thing, absence: Absence) -> bool:
    """Whether an alarm about an absence should wait until a newcomer is settled."""
    likely = absence.thing in newcomer.origins or look_alike(newcomer.best, absence.best)
    return likely and newcomer.last.time - newcomer.first.time <= _PATIENCE


def is_on_the_way(glimpse: Thing, absence: Absence) -> bool:
    """Whether something that was seen briefly is where an absent thing was heading."""
    seen, last = glimpse.best, absence.last
    ahead = (seen.u - last.u) * absence.velocity[0] > 0 and abs(seen.v - last.v) < 2 * absence.best.span
    return glimpse.seen > 1 and glimpse.first.time > last.time and ahead and not absence.empty
