"""Hidden objects in containers and hands.

Covering is not carrying: an object stays put while a cup comes down on it. Once the cup has settled or moves sideways,
the object keeps its place and scale relative to the cup's base.
"""

import math

from qqstr_ros.scene.boxes import area, share_inside
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.depth import clearance
from qqstr_ros.srr.hypotheses.beam import split
from qqstr_ros.srr.hypotheses.lifting import weigh_lifting
from qqstr_ros.srr.hypotheses.plumb import fall, way_down_to
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import base_of, box_of, chance, is_hand, length, scale_of, share_in_view
from qqstr_ros.srr.records import Track, World

_GRAVITY = 100.0  # sizes / s²


@piece
def can_hold(container: Track, track: Track) -> bool:
    """Only the larger can hold the smaller, so containers form no cycle. A hand is never held."""
    if is_hand(track) or container.lost:
        return False
    return is_hand(container) or area(box_of(container)) > 1.05 * area(box_of(track))


@piece
def is_descending(container: Track) -> bool:
    return container.moving and container.velocity[1] > 1.2 * abs(container.velocity[0])


@piece
def put_in(tracks: Rows[Track], slot: int, place: Hypothesis) -> None:
    """Make a hypothesis say that the object is in a container, just where it stands."""
    container = tracks[slot]
    place.container, place.armed, place.rest_width, place.lifted = slot, True, container.size[0], 0.0
    place.pivot[0], place.pivot[1] = 0.5, 1.0
    for axis in range(2):
        place.rest[axis] = place.center[axis]
        if is_hand(container):
            # An arm stretches its box: follow the end that holds the object.
            along = (place.center[axis] - container.center[axis]) / container.size[axis]
            place.pivot[axis] = 0.5 if abs(along) < 0.15 else 1.0 if along > 0 else 0.0
    anchor(container, place, 1.0)


@piece
def opening_of(container: Track, track: Track) -> float:
    """How far below a container's top an object was still visible, in container widths.

    What goes behind is cut at the top; what goes in is cut lower, by the near wall.
    """
    rim = track.visible_center[1] + track.visible_size[1] / 2
    return (rim - container.center[1] + container.size[1] / 2) / container.size[0]


@piece
def drop_in(world: World, tracks: Rows[Track], slot: int, place: Hypothesis, witness: Track) -> None:
    """Make a hypothesis say that the object falls to a container's floor. The witness is what was seen to go in."""
    container = tracks[slot]
    width, height = container.size[0], container.size[1]
    opening = opening_of(container, witness)
    if witness.visible_size[1] > 0.85 * witness.seen_size[1]:  # the near wall never cut it
        opening = max(opening, min(0.8 * world.down[2], 0.4 * height / width))
    # The floor is as deep in the picture as the opening is.
    opening = min(max(opening, 0.05), 0.9, 0.7 * height / width)
    floor = min(0.85 * opening * (width - place.size[0]), 0.42 * (height - place.size[1]))
    before, place.opening = place.center[1], opening
    way = way_down_to(world, place, base_of(container) - max(floor, 0.0))
    if container.has_depth and witness.has_depth and clearance(world, container) < 0.3 * container.extent[1]:
        way = (way + clearance(world, place) / place.depth) / 2  # the floor is about as high as the support
    fall(world, place, way)
    room = max(width - place.size[0], 0.0) / 2
    place.center[0] = min(max(place.center[0], container.center[0] - 0.8 * room), container.center[0] + 0.8 * room)
    put_in(tracks, slot, place)
    place.fall, place.fall_speed = max(place.center[1] - before, 0.0), max(witness.velocity[1], 0.0)
    place.center[1] -= place.fall
    place.dropped = place.carried = True
    place.sigma[0] = max(place.sigma[0], 0.1 * room)
    place.sigma[1] = max(place.sigma[1], 0.06 * height)


@piece
def _unit(container: Track) -> float:
    """The length that scales with a container's distance. Its height also changes with the angle of view."""
    return 1.0 if is_hand(container) else math.sqrt(container.size[0] * scale_of(container))


@piece
def _anchored(container: Track, place: Hypothesis, axis: int) -> float:
    pivot = container.center[axis] + (place.pivot[axis] - 0.5) * container.size[axis]
    return pivot + place.offset[axis] * _unit(container)


@piece
def anchor(container: Track, place: Hypothesis, share: float) -> None:
    """Move a hypothesis's remembered place in its container towards where it now stands."""
    unit = _unit(container)
    for axis in range(2):
        pivot = container.center[axis] + (place.pivot[axis] - 0.5) * container.size[axis]
        offset = (place.center[axis] + axis * place.fall - pivot) / unit
        relative = place.size[axis] / unit
        place.offset[axis] = offset if share == 1 else place.offset[axis] + share * (offset - place.offset[axis])
        size = place.relative_size[axis]
        place.relative_size[axis] = relative if share == 1 else size + share * (relative - size)
        place.entry[axis], place.entry[axis + 2] = box_of(container)[axis], container.size[axis]
    place.depth_offset = place.depth - container.depth


@piece
def ride(world: World, tracks: Rows[Track], track: Track, beam: Rows[Hypothesis], place: Hypothesis) -> None:
    """Move a hypothesis on by one frame with its container."""
    container = tracks[place.container]
    if container.inferred:
        place.carried = _goes_with_cover(world, container, place)
    elif not place.carried:
        place.carried = _is_taken_along(world, container, place)
    if not place.carried:
        return
    scale = scale_of(place)
    if place.fall > 0:
        place.fall_speed += _GRAVITY * scale * world.dt
        place.fall = max(place.fall - world.dt * place.fall_speed, 0.0)
    for axis in range(2):
        center = _anchored(container, place, axis) - axis * place.fall
        # It slides about inside, until the walls stop it.
        room = 0.12 * max(container.size[0] - place.size[0], 0.0) + 0.05 * scale
        if place.sigma[axis] < room:
            place.sigma[axis] += 0.02 * abs(center - place.center[axis]) * container.moving
        place.center[axis], place.size[axis] = center, place.relative_size[axis] * _unit(container)
        place.velocity[axis] = container.velocity[axis]
    if container.has_depth == track.has_depth:
        place.depth = container.depth + place.depth_offset
    weigh_lifting(world, container, track, beam, place)
    if container.twin_odds > 0.01 and place.weight > 0.05 and can_hold(tracks[container.twin], track):
        _branch_to_twin(world, tracks, track, beam, place)


@piece
def _goes_with_cover(world: World, cover: Track, place: Hypothesis) -> bool:
    """Only once it has gone far and kept its shape: an outline in the depth map also changes with the angle of view,
    when an arm touches the surface, and when a drawer in it opens."""
    if place.carried:
        return cover.moving
    if cover.misses or share_in_view(world, cover) < 1:
        return False
    for axis in range(2):
        if abs(cover.visible_size[axis] / place.entry[axis + 2] - 1) > 0.2:
            return False
    return _strain(cover, place) > 0.25 * cover.size[0]


@piece
def _strain(container: Track, place: Hypothesis) -> float:
    """How far a hypothesis stands from its remembered place in the container."""
    return length(_anchored(container, place, 0) - place.center[0], _anchored(container, place, 1) - place.center[1])


@piece
def _is_taken_along(world: World, container: Track, place: Hypothesis) -> bool:
    width = container.size[0]
    gap = base_of(container) - base_of(place)
    if share_inside(box_of(place), box_of(container)) < 0.7 and not place.rested and not is_hand(container):
        anchor(container, place, 1.0)
        return False
    # A cup whose base is only just past the object's may be hovering.
    settled = place.rested > (0.05 if gap > 0.06 * width else 0.3) and (gap > 0.01 * width or is_hand(container))
    plumb = gap < 0.05 * width or container.velocity[1] > 2.5 * abs(container.velocity[0])
    if is_descending(container) and plumb and not settled:
        anchor(container, place, 1.0)
        place.rested = 0.0
        return gap > 0.5 * world.down[2] * (width - place.size[0]) + 0.14 * width and not is_hand(container)
    slack = (0.01 + 1.8 * container.noise) * width * (1.0 if container.moving else 2.0 if settled else math.inf)
    if _strain(container, place) > slack:
        return True
    if not container.moving:
        place.rested += world.dt
        if place.rested < 0.1 + 20 * container.noise:
            anchor(container, place, 1.0 if place.rested < 0.15 else chance(5.0, world.dt))
    return False


@piece
def _branch_to_twin(world: World, tracks: Rows[Track], track: Track, beam: Rows[Hypothesis], place: Hypothesis) -> None:
    container = tracks[place.container]
    twin = tracks[container.twin]
    # The frames of one crossing all raise the same doubt.
    doubt = 0.7 * container.twin_odds * place.weight
    for known in beam[: track.hypotheses]:
        doubt -= known.weight * (known.container == container.twin)
    if doubt <= 0:
        return
    other = split(world, track, beam, place, doubt / (place.weight * (1 + 0.7 * container.twin_odds)))
    other.center[0] += twin.center[0] - container.center[0]
    other.center[1] += base_of(twin) - base_of(container)
    put_in(tracks, container.twin, other)
    other.carried, other.dropped, other.armed, other.since = True, place.dropped, False, place.since
