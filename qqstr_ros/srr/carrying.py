"""Hidden things in containers and hands.

Covering is not carrying: a thing stays put while a cup comes down on it. Once the cup has settled or moves sideways,
the thing keeps its place and scale relative to the cup's base.
"""

import math

import numpy as np

from qqstr_ros.scene.boxes import area, ramp, share_inside
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.beam import split
from qqstr_ros.srr.grid import overlapping
from qqstr_ros.srr.measures import base_of, box_of, chance, is_hand, length, scale_of, speed_of
from qqstr_ros.srr.records import NOBODY

_SETTLES = 0.25  # seconds at rest
_LIFTED = 0.8  # share of the cups that move straight up the picture which were lifted off, not slid away


@piece
def can_hold(container: Record, thing: Record) -> bool:
    """Only the larger can hold the smaller, so containers form no cycle. A hand is never held."""
    if is_hand(thing) or container.lost:
        return False
    return is_hand(container) or area(box_of(container)) > 1.05 * area(box_of(thing))


@piece
def is_descending(container: Record) -> bool:
    return container.moving and container.velocity[1] > 1.2 * abs(container.velocity[0])


@piece
def put_in(things: np.ndarray, slot: int, place: Record) -> None:
    """Make a hypothesis say that the thing is in a container, just where it stands."""
    container = things[slot]
    place.container, place.armed = slot, True
    place.pivot[0], place.pivot[1] = 0.5, 1.0
    for axis in range(2):
        place.rest[axis] = place.center[axis]
        if is_hand(container):
            # An arm stretches its box: follow the end that holds the thing.
            along = (place.center[axis] - container.center[axis]) / container.size[axis]
            place.pivot[axis] = 0.5 if abs(along) < 0.15 else 1.0 if along > 0 else 0.0
    anchor(container, place, 1.0)


@piece
def drop_in(things: np.ndarray, slot: int, place: Record, rim: float) -> None:
    """Make a hypothesis say that the thing falls to a container's floor. `rim` is where its near wall's top is."""
    container = things[slot]
    top, width = container.center[1] - container.size[1] / 2, container.size[0]
    # The opening is as deep in the picture as the floor is.
    floor = base_of(container) - min(max((rim - top) / 2, 0.04 * width), 0.3 * container.size[1])
    resting = min(floor + 0.15 * place.size[0], base_of(container)) - place.size[1] / 2
    room = max(width - place.size[0], 0.0) / 2
    place.center[0] = min(max(place.center[0], container.center[0] - 0.8 * room), container.center[0] + 0.8 * room)
    height = place.center[1]
    place.center[1] = resting
    put_in(things, slot, place)
    place.fall, place.center[1] = max(resting - height, 0.0), min(height, resting)
    place.dropped = place.carried = True
    place.sigma[0] = max(place.sigma[0], 0.2 * room)
    place.sigma[1] = max(place.sigma[1], 0.08 * container.size[1])


@piece
def _unit(container: Record) -> float:
    """The length that scales with a container's distance. Its height also changes with the angle of view."""
    return 1.0 if is_hand(container) else math.sqrt(container.size[0] * scale_of(container))


@piece
def _anchored(container: Record, place: Record, axis: int) -> float:
    pivot = container.center[axis] + (place.pivot[axis] - 0.5) * container.size[axis]
    return pivot + place.offset[axis] * _unit(container)


@piece
def anchor(container: Record, place: Record, share: float) -> None:
    """Move a hypothesis's remembered place in its container towards where it now stands."""
    unit = _unit(container)
    for axis in range(2):
        pivot = container.center[axis] + (place.pivot[axis] - 0.5) * container.size[axis]
        offset = (place.center[axis] + axis * place.fall - pivot) / unit
        relative = place.size[axis] / unit
        place.offset[axis] = offset if share == 1 else place.offset[axis] + share * (offset - place.offset[axis])
        size = place.relative_size[axis]
        place.relative_size[axis] = relative if share == 1 else size + share * (relative - size)
    place.depth_offset = place.depth - container.depth


@piece
def ride(world: Record, things: np.ndarray, thing: Record, beam: np.ndarray, place: Record) -> None:
    """Move a hypothesis on by one frame with its container."""
    container = things[place.container]
    if not place.carried:
        place.carried = _is_taken_along(world, container, place)
    if not place.carried:
        return
    scale = scale_of(place)
    place.fall = max(place.fall - world.dt * max(thing.velocity[1] * (thing.misses < 3), 5 * scale), 0.0)
    for axis in range(2):
        center = _anchored(container, place, axis) - axis * place.fall
        # It slides about inside, until the walls stop it.
        room = 0.12 * max(container.size[0] - place.size[0], 0.0) + 0.05 * scale
        if place.sigma[axis] < room:
            place.sigma[axis] += 0.02 * abs(center - place.center[axis]) * container.moving
        place.center[axis], place.size[axis] = center, place.relative_size[axis] * _unit(container)
        place.velocity[axis] = container.velocity[axis]
    if container.has_depth == thing.has_depth:
        place.depth = container.depth + place.depth_offset
    _branch_on_departure(world, container, thing, beam, place)
    if container.twin_odds > 0.01 and place.weight > 0.05 and can_hold(things[container.twin], thing):
        _branch_to_twin(world, things, thing, beam, place)


@piece
def _is_taken_along(world: Record, container: Record, place: Record) -> bool:
    width = container.size[0]
    gap = base_of(container) - base_of(place)
    if share_inside(box_of(place), box_of(container)) < 0.7 and not place.rested and not is_hand(container):
        anchor(container, place, 1.0)
        return False
    settled = place.rested > _SETTLES and (gap > 0.02 * width or is_hand(container))
    if is_descending(container) and not settled:
        anchor(container, place, 1.0)
        place.rested = 0.0
        return gap > 0.5 * (width - place.size[0]) + 0.1 * width and not is_hand(container)
    strain = length(_anchored(container, place, 0) - place.center[0], _anchored(container, place, 1) - place.center[1])
    if container.moving and strain > (0.01 + 1.5 * container.noise) * width:
        return True
    if not container.moving:
        place.rested += world.dt
        anchor(container, place, 1.0 if place.rested < 0.15 else chance(2.0, world.dt))
    return strain > 0.2 * width


@piece
def _branch_on_departure(world: Record, container: Record, thing: Record, beam: np.ndarray, place: Record) -> None:
    """A container that sets off may leave the thing behind, above all if it rises."""
    if not container.moving:
        place.armed, place.rest[0], place.rest[1] = True, place.center[0], place.center[1] + place.fall
        return
    dx, dy = place.center[0] - place.rest[0], place.center[1] + place.fall - place.rest[1]
    moved = length(dx, dy)
    if place.armed and moved > (0.03 + 3 * container.noise) * container.size[0] and place.weight > 0.02:
        place.armed = False
        rises = 0.0 if place.dropped or is_hand(container) else ramp(-dy / moved, 0.85, 0.96)
        left = split(world, thing, beam, place, 0.02 + _LIFTED * rises)
        left.center[0], left.center[1] = place.rest[0], place.rest[1]


@piece
def _branch_to_twin(world: Record, things: np.ndarray, thing: Record, beam: np.ndarray, place: Record) -> None:
    container = things[place.container]
    twin = things[container.twin]
    other = split(world, thing, beam, place, 0.7 * container.twin_odds / (1 + container.twin_odds))
    other.center[0] += twin.center[0] - container.center[0]
    other.center[1] += base_of(twin) - base_of(container)
    put_in(things, container.twin, other)
    other.carried, other.dropped, other.armed, other.since = True, place.dropped, False, place.since


@piece
def branch_on_release(
    world: Record, things: np.ndarray, thing: Record, beam: np.ndarray, place: Record, solids: Record
) -> None:
    """A hand lets go when it slows down: into a container that it has reached into, or just there."""
    hand = things[place.container]
    slow = ramp(speed_of(hand) / scale_of(place), 2.5, 0.7)
    if place.weight < 0.05 or not place.carried or slow == 0 or hand.misses > 2:
        return
    target, odds = NOBODY, 0.0
    for slot in overlapping(solids, box_of(place)):
        other = things[slot]
        if not is_hand(other) and can_hold(other, thing) and share_inside(box_of(place), box_of(other)) > 0.7:
            if math.exp(1.5 * other.hollow) > odds:
                target, odds = slot, math.exp(1.5 * other.hollow)
    share = chance(slow * (0.3 if target == NOBODY else 3.0), world.dt)
    if target != NOBODY:
        container = things[target]
        rim = container.center[1] - 0.15 * container.size[1]
        drop_in(things, target, split(world, thing, beam, place, share * odds / (1 + odds)), rim)
    split(world, thing, beam, place, share / (1 + odds))
