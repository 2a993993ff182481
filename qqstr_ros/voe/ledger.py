"""Follows each outline from frame to frame.

The tracker explains what it sees as well as it can, and so smooths over the very breaks that are violations. Here a
thing continues only where its outline does. Joining the two sides of a break is left to `arrivals`.
"""

import math

from qqstr_ros.voe.sensing.sighting import Sighting
from qqstr_ros.voe.thing import Thing, look_alike


def follow(things: list[Thing], sightings: list[Sighting], ids: dict[int, int], time: float) -> list[Thing]:
    """Add each sighting to the thing in view that it continues, or to a new one. Gives the things now in view.

    `ids` has the tracker's id for each detection, which settles close calls.
    """
    spots = [(*sighting.spot, sighting.span) for sighting in sightings]
    pairs = []
    for row, thing in enumerate(things):
        u, v = thing.last.spot
        elapsed = time - thing.last.time
        reach = 3 * thing.best.span + 2 * elapsed * math.hypot(*thing.velocity)
        for column, (x, y, span) in enumerate(spots):
            if abs(x - u) + abs(y - v) < reach + 3 * span and (cost := _cost(thing, sightings[column], elapsed)) < 1:
                pairs.append((cost - 0.15 * (ids.get(sightings[column].row) == thing.id), row, column))
    owners: dict[int, Thing] = {}
    taken = set()
    for _, row, column in sorted(pairs):
        if row not in taken and column not in owners:
            taken.add(row)
            owners[column] = things[row]
            things[row].add(sightings[column])
    return [owners.get(column) or Thing.of(sighting) for column, sighting in enumerate(sightings)]


def _speed(thing: Thing) -> float:
    """Metres a second; generous while it is not known."""
    return (math.hypot(*thing.velocity) / thing.best.span if thing.seen > 2 else 30.0) * thing.best.size


def _cost(thing: Thing, sighting: Sighting, elapsed: float) -> float:
    """Under 1 if the sighting may continue the thing."""
    last, best = thing.last, thing.best
    if last.depth and sighting.depth:
        leeway = 1.3 * max(best.size, sighting.size) + 6 * last.blur + 1.5 * elapsed * _speed(thing)
        if abs(last.depth - sighting.depth) > leeway:
            return math.inf
    (u, v), (x, y), (vx, vy) = last.spot, sighting.spot, thing.velocity
    alike = look_alike(best, sighting) or look_alike(last, sighting)
    # A thing that was only glimpsed has no known speed or size yet.
    slack = (0.5 * math.hypot(vx, vy) * elapsed + 2) + (thing.seen < 3 and alike) * 2 * max(best.span, sighting.span)
    across, down = max(best.width, sighting.width) + slack, max(best.height, sighting.height) + slack
    ahead = math.hypot((x - u - vx * elapsed) / across, (y - v - vy * elapsed) / down)
    stopped = math.hypot((x - u) / across, (y - v) / down) + 0.1
    growth = abs(math.log(sighting.span / last.span)) * (
        0.15 if last.whole and sighting.whole else 0.04 if alike else 0.2
    )
    return 0.65 * min(ahead, stopped) + growth + (0.0 if alike else 0.55)
