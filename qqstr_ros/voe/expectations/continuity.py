"""Things move along unbroken paths."""

import math

from qqstr_ros.scene.events import Expectation
from qqstr_ros.voe.absence import Absence
from qqstr_ros.voe.arrivals import Arrival
from qqstr_ros.voe.finding import Finding
from qqstr_ros.voe.sensing.sighting import Sighting
from qqstr_ros.voe.thing import Thing

_GONE_FOR = 0.3  # seconds


def vanished(absence: Absence, time: float) -> Finding | None:
    """It went in plain view, with nowhere to hide."""
    if absence.empty_since is None or absence.hidden or not absence.abrupt:
        return None
    sentence = f"{absence.thing.name} vanished in plain view at {absence.start:.1f} s"
    evidence = min((time - absence.start) / _GONE_FOR, absence.empty_frames / 2.5)
    return Finding(Expectation.CONTINUITY, absence.thing, 3.0 if evidence >= 1 else evidence, sentence)


def broken_path(arrival: Arrival) -> Finding | None:
    """It is back, in a place that it cannot have reached unseen."""
    absence, thing = arrival.absence, arrival.thing
    if absence is None or arrival.reachable or absence.reported:
        return None
    if absence.excused and arrival.empty_at is None:
        return None
    evidence, time = 3.0 if arrival.empty_at is not None else 1.5, thing.first.time
    if absence.hidden:
        where = f"behind {absence.cover.name}" if absence.cover else "out of sight"
        sentence = (
            f"{thing.name} went {where} at {absence.start:.1f} s and reached another place unseen by {time:.1f} s"
        )
    elif time > absence.start:
        sentence = f"{thing.name} vanished in plain view at {absence.start:.1f} s and was back at {time:.1f} s"
        frames = (time - absence.start) / (absence.start - absence.last.time)
        evidence = min(evidence, frames / 1.5)
    else:
        return _jump(thing, absence.last, thing.first, absence.velocity, thing.velocity)
    return Finding(Expectation.CONTINUITY, thing, evidence, sentence, absence.cover if absence.hidden else None)


def jumped(thing: Thing) -> Finding | None:
    """One step, two frames ago, was much longer than those before and after it."""
    if len(thing.sightings) < 6 or thing.resting > 0.5:
        return None
    a, _, b, c, _, d = (thing.sightings[index] for index in range(-6, 0))
    if not all(sighting.whole for sighting in (a, b, c, d)) or c.time - b.time > 1.5 * (d.time - c.time):
        return None
    return _jump(thing, b, c, _velocity(a, b), _velocity(c, d))


def _velocity(a: Sighting, b: Sighting) -> tuple[float, float]:
    return (b.spot[0] - a.spot[0]) / (b.time - a.time), (b.spot[1] - a.spot[1]) / (b.time - a.time)


def _jump(
    thing: Thing, start: Sighting, end: Sighting, before: tuple[float, float], after: tuple[float, float]
) -> Finding | None:
    """A frame that was lost unnoticed doubles a step, and a knock gives one that lies between its neighbours."""
    elapsed, step = end.time - start.time, _velocity(start, end)
    beyond = [speed - min(max(speed, min(a, b)), max(a, b)) for speed, a, b in zip(step, before, after, strict=True)]
    span = max(start.span, end.span)
    allowed = 0.6 * span + 1.05 * elapsed * max(math.hypot(*before), math.hypot(*after))
    evidence = math.hypot(*beyond) * elapsed / allowed
    if start.depth and end.depth and start.whole and end.whole:
        evidence = max(evidence, abs(end.depth - start.depth) / (2 * start.size + 6 * max(start.blur, end.blur)))
    if evidence < 0.5 or start.held_unknown + end.held_unknown > 6:
        return None
    far = (
        f"{math.dist(start.center, end.center):.2f} m"
        if start.depth and end.depth
        else f"{math.dist(start.spot, end.spot):.0f} px"
    )
    return Finding(
        Expectation.CONTINUITY, thing, evidence, f"{thing.name} jumped {far} in one frame at {end.time:.1f} s"
    )
