"""Solid objects do not pass through each other, and what rests stays at rest until something touches it."""

import math
from dataclasses import replace
from itertools import takewhile
from statistics import fmean

import numpy as np

from qqstr_ros.scene.events import Expectation
from qqstr_ros.voe.finding import Finding
from qqstr_ros.voe.history import History
from qqstr_ros.voe.sighting import Sighting, displacement, travel

_REST = 0.25  # seconds
_TALLEST = 1.2  # metres; what is taller may be a person


def passed_through(history: History, present: list[History]) -> Finding | None:
    """It has come out on the far side of something that was in its way, and neither gave way."""
    last = history.last
    if history.resting > 0.2 or not last.depth or len(history.sightings) < 5:
        return None
    if _handled(history, present, last.time - 0.5):
        return None
    findings = [
        _through(history, other)
        for other in present
        if other is not history
        and other.is_measurable
        and _just_passed(history, other)
        and not _handled(other, present, last.time - 0.5)
    ]
    return max(filter(None, findings), key=lambda finding: finding.evidence, default=None)


def _handled(history: History, histories: list[History], since: float) -> bool:
    """A hand's bounds are too loose to measure a gap by, and it lifts objects over each other."""
    hands = [other for other in histories if other is not history and other.may_grasp and not other.free]
    if not hands:
        return False
    own = history.since(since)
    return any(
        s.meets(seen, 0.5 * seen.span) for hand in hands for s in hand.since(since) for seen in (own[0], own[-1])
    )


def _just_passed(history: History, other: History) -> bool:
    a, b = history.last, other.last
    if (
        not b.depth
        or b.border
        or other.freedom < 0.5
        or other.best.fill < 0.45
        or other.best.size > 4 * history.best.size
    ):
        return False
    apart, reach = a.x - b.x, (history.best.size + other.best.size) / 2
    level = min(a.high_z, b.high_z) - max(a.low_z, b.low_z)
    leaving = apart * (history.velocity[0] - other.velocity[0]) > 0 and abs(history.velocity[0]) >= abs(
        other.velocity[0]
    )
    return (
        leaving and 0.7 * reach < abs(apart) < 3 * reach and level > 0.5 * min(a.high_z - a.low_z, b.high_z - b.low_z)
    )


def _through(history: History, other: History) -> Finding | None:
    others = {s.time: s for s in other.sightings}
    reach = (history.best.size + other.best.size) / 2
    pairs = [(s, others[s.time]) for s in history.sightings if s.time in others and s.depth and others[s.time].depth]
    pairs = [(a, b) for a, b in pairs if 0.7 * reach < abs(a.x - b.x) < 6 * reach and not a.border]
    side = history.last.x > other.last.x
    before = [(a, b) for a, b in pairs if (a.x > b.x) != side]
    if len(before) < 2 or len(pairs) - len(before) < 2 or history.last.time - before[-1][0].time > 1.2:
        return None
    if not _undisturbed([b for _, b in before], other.last, reach) or _hopped(history, *before[-1]):
        return None
    if abs(history.last.x - before[-1][0].x) < reach or not any(a.whole and b.whole for a, b in before):
        return None
    offsets = np.array([np.subtract(a.center, b.center) for a, b in pairs])
    slope, miss = np.polyfit(offsets[:, 0], offsets[:, 1], 1)
    if other.best.size > 1.8 * history.best.size and miss + other.last.y > other.last.high_y:
        return None  # nothing says that a large object is as deep as it is wide
    error = 0.8 * history.last.noise / math.sqrt(len(pairs))
    depths = [s.reach_back - s.low_y + s.noise for s in (history.best, other.best)]
    touching = (min(depths[0], history.best.size) + min(depths[1], other.best.size)) / 2
    evidence = 0.8 * touching / (abs(miss) / math.hypot(1, slope) + error + 0.15 * touching)
    sentence = f"{history.name} passed through {other.name} at {(before[-1][0].time + history.last.time) / 2:.1f} s"
    return Finding(Expectation.COLLISION, history, evidence, sentence, other, other.last)


def _undisturbed(before: list[Sighting], now: Sighting, reach: float) -> bool:
    first, last = before[0], before[-1]
    speed = (displacement(first, last)[0]) / (last.time - first.time)
    moved = displacement(last, now)[0]
    expected = speed * (now.time - last.time)
    return abs(moved - expected) < 1.5 + 0.05 * now.span + 0.3 * abs(expected)


def _hopped(history: History, before: Sighting, obstacle: Sighting) -> bool:
    if before.z > obstacle.high_z:
        return True
    between = [s for s in history.since(before.time) if s.depth and not s.cut_top]
    return any(s.high_z > max(before.high_z, history.last.high_z) + 0.4 * before.size for s in between)


def moved_untouched(history: History, histories: list[History]) -> Finding | None:
    last = history.last
    if history.resting > 0.2 or not last.depth or last.size > _TALLEST:
        return None
    still = _last_rest(history)
    if not still or not still[-1].whole:
        return None
    start, after = still[-1], history.since(still[-1].time)[1:]
    moved = abs(displacement(start, last)[0]) / (0.5 * start.span + 2)
    if moved < 0.5 or len(after) < 3 or last.high_z < start.high_z - 0.25 * start.size:
        return None
    if (
        any(s.held_unknown > 4 or not s.depth for s in [*still[-2:], *after[:2]])
        or start.low_z > 0.3 * start.size + start.noise
    ):
        return None
    if _handled(history, histories, start.time - 0.2):
        return None
    place = _averaged([s for s in still if s.whole], start)
    # Fingers that close on it end its spell of whole views before it moves.
    waiting = takewhile(lambda s: not s.whole and abs(displacement(start, s)[0]) < 1.5, after)
    times = after[0].time, max((s.time for s in waiting), default=after[0].time)
    gaps = [(_closest(other, place, time), other) for other in histories if other is not history for time in set(times)]
    apart, nearest = min(gaps, key=lambda pair: pair[0], default=(math.inf, None))
    evidence = apart / (0.12 * start.size + 0.5 * start.noise)
    sentence = f"{history.name} moved off at {after[0].time:.1f} s, though nothing touched it"
    if nearest is not None and apart < 3 * start.size:
        sentence += f": {nearest.name} came no nearer than {apart:.2f} m"
    return Finding(
        Expectation.COLLISION,
        history,
        min(evidence, 3.0) if moved >= 1 else min(evidence, moved),
        sentence,
        place=start,
        driven=True,
    )


def _last_rest(history: History) -> list[Sighting]:
    """The sightings of its latest spell at rest, if that has only just ended."""
    sightings = list(history.sightings)
    for end in range(len(sightings) - 2, 0, -1):
        seen = sightings[end]
        if history.last.time - seen.time > 0.7:
            break
        start = end
        while start and sightings[start].time > seen.time - 2 * _REST and travel(sightings[start - 1], seen) < 0.9:
            start -= 1
        spell = [s for s in sightings[start : end + 1] if s.whole and s.depth]
        still = all(math.dist(s.spot, spell[-1].spot) <= 1.0 for s in spell)
        if len(spell) >= 3 and still and spell[-1].time - spell[0].time >= 0.7 * _REST <= seen.time - spell[0].time:
            return [*spell[:-1], replace(spell[-1], time=seen.time)]
    return []


def _averaged(sightings: list[Sighting], at: Sighting) -> Sighting:
    """A sighting, with the noise in its distance averaged away over its neighbours in time."""
    y = fmean(s.y for s in sightings)
    if len(sightings) > 3 and abs(sightings[0].x - at.x) > at.size:
        y = float(np.polyfit([s.time - at.time for s in sightings], [s.y for s in sightings], 1)[1])
    half = max(at.reach_back - at.low_y, min(at.high_x - at.low_x, at.size)) / 2
    return replace(at, low_y=y - half, high_y=y + half, y=y)


def _closest(other: History, place: Sighting, time: float) -> float:
    """The least gap that an object can have had to a place as the motion there began."""
    near = [s for s in other.sightings if s.time <= time + 0.1]
    if not near:
        return math.inf if other.first.time > time + 0.3 or other.first.border else 0.0
    if not all(s.depth for s in near[-4:]) or other.last.animate:
        return 0.0 if any(s.meets(place, place.span) for s in near[-8:]) else math.inf
    clear = [s for s in near if s.whole and s.depth and time - 0.5 < s.time < time]
    if not other.free or len(clear) < 2:
        return min(_gap(s, place, 0.0, 0.0) for s in near[-8:] if s.depth)
    seen, first = _averaged(clear, clear[-1]), clear[-3:][0]
    # Between two frames it may have come closer and bounced back.
    ahead = (clear[-1].x - first.x) / (clear[-1].time - first.time) * (time - seen.time) * 1.1
    deeper = (seen.y - _averaged(clear, first).y) / (clear[-1].time - first.time) * (time - seen.time)
    return _gap(seen, place, ahead, deeper)


def _gap(a: Sighting, b: Sighting, ahead: float, deeper: float) -> float:
    """Between the bounds of b and those that a sweeps on a way."""
    across = max(a.low_x + min(ahead, 0.0) - b.high_x, b.low_x - a.high_x - max(ahead, 0.0))
    behind = max(a.low_y + min(deeper, 0.0) - b.high_y, b.low_y - max(a.high_y, 2 * a.y - a.low_y) - max(deeper, 0.0))
    return max(across, behind, a.low_z - b.high_z, b.low_z - a.high_z)
