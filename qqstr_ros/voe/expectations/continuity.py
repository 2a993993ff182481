"""Objects move along unbroken paths."""

import math

from qqstr_ros.scene.events import Expectation
from qqstr_ros.scene.surprises import Surprise
from qqstr_ros.voe.expectations.permanence import emptiness
from qqstr_ros.voe.finding import Finding
from qqstr_ros.voe.history import History
from qqstr_ros.voe.sighting import Sighting

_GONE_FOR = 0.3  # seconds
_FRAME = 1 / 30


def vanished(history: History, surprise: Surprise, time: float) -> Finding:
    """It went in plain view, with nowhere to hide."""
    sentence = f"{history.name} vanished in plain view at {surprise.empty_at:.1f} s"
    return Finding(Expectation.CONTINUITY, history, emptiness(surprise, (time - surprise.time) / _GONE_FOR), sentence)


def broken_path(history: History, surprise: Surprise) -> Finding | None:
    """It is back, in a place that it cannot have reached unseen."""
    before, after = (
        [seen for seen in history.sightings if (seen.time >= surprise.time - 1e-6) == later] for later in (False, True)
    )
    if not (before and after) or history.was_reached_since(before[-1].time):
        return None
    if any(before[-1].time <= time <= after[0].time for time in (history.enclosed_at, history.blended_at)):
        return None
    left, back, evidence = before[-1], after[0], 1.5 if math.isnan(surprise.empty_at) else 3.0
    if history.hid_at > left.time and history.occluder:
        where = f"behind {history.occluder.name} at {left.time:.1f} s"
        sentence = f"{history.name} went {where} and reached another place unseen by {back.time:.1f} s"
        return Finding(Expectation.CONTINUITY, history, evidence, sentence, history.occluder)
    frames = (back.time - left.time) * len(after) / (history.last.time - back.time + _FRAME)
    if frames < 1.5:
        return _jump(history, left, back, _velocity(before[-3:][0], left), history.velocity)
    sentence = f"{history.name} vanished in plain view at {left.time:.1f} s and was back at {back.time:.1f} s"
    return Finding(Expectation.CONTINUITY, history, min(evidence, (frames - 1) / 1.5), sentence)


def jumped(history: History) -> Finding | None:
    """One step, two frames ago, was much longer than those before and after it."""
    if len(history.sightings) < 6 or history.resting > 0.5:
        return None
    a, _, b, c, _, d = (history.sightings[index] for index in range(-6, 0))
    if not all(sighting.whole for sighting in (a, b, c, d)) or c.time - b.time > 2.5 * (d.time - c.time):
        return None
    return _jump(history, b, c, _velocity(a, b), _velocity(c, d))


def _velocity(a: Sighting, b: Sighting) -> tuple[float, float]:
    elapsed = b.time - a.time or math.inf
    return (b.spot[0] - a.spot[0]) / elapsed, (b.spot[1] - a.spot[1]) / elapsed


def _jump(
    history: History, start: Sighting, end: Sighting, before: tuple[float, float], after: tuple[float, float]
) -> Finding | None:
    """A frame that was lost unnoticed doubles a step, and a knock gives one that lies between its neighbours."""
    elapsed, step = end.time - start.time, _velocity(start, end)
    beyond = [speed - min(max(speed, min(a, b)), max(a, b)) for speed, a, b in zip(step, before, after, strict=True)]
    span = max(start.span, end.span)
    allowed = 0.6 * span + 1.05 * elapsed * max(math.hypot(*before), math.hypot(*after))
    evidence = math.hypot(*beyond) * elapsed / allowed
    if start.depth and end.depth and start.whole and end.whole:
        evidence = max(evidence, abs(end.depth - start.depth) / (2 * start.size + 6 * max(start.noise, end.noise)))
    if evidence < 0.5 or start.held_unknown + end.held_unknown > 6:
        return None
    far = (
        f"{math.dist(start.center, end.center):.2f} m"
        if start.depth and end.depth
        else f"{math.dist(start.spot, end.spot):.0f} px"
    )
    return Finding(
        Expectation.CONTINUITY, history, evidence, f"{history.name} jumped {far} in one frame at {end.time:.1f} s"
    )
