"""A container must be able to contain: where outlines are measured, it stands round the object's place."""

import math

from qqstr_ros.scene.compiled import piece
from qqstr_ros.srr.depth import height_at, tolerance_at
from qqstr_ros.srr.hypotheses.carrying import is_descending, opening_of
from qqstr_ros.srr.hypotheses.coasting import plummets
from qqstr_ros.srr.measures import is_hand
from qqstr_ros.srr.records import Track, World

_OPEN = 0.08  # of a container's width below its top, to which what falls in stays in view
_OVERLOOKED = 0.1  # sine of the angle from above at which a container's far rim shows


@piece
def _distance_ahead(world: World, x: float, y: float, depth: float) -> float:
    """Metres along the ground from the camera."""
    u, v, down = (x - world.principal[0]) / world.focal[0], (y - world.principal[1]) / world.focal[1], world.down
    drop = u * down[0] + v * down[1] + down[2]
    return depth * (1 - drop * down[2]) / math.sqrt(max(1 - down[2] ** 2, 0.01))


@piece
def can_enclose(world: World, container: Track, track: Track, x: float, y: float, depth: float) -> bool:
    """For an object at this pixel and depth. A card before it is not round it, and nor is one that hangs above."""
    if not (container.has_bounds and track.has_depth):
        falls = plummets(world, track, track.velocity[0], track.velocity[1])
        return not falls or container.container_odds > 0 or opening_of(container, track) > _OPEN
    size, tolerance = math.sqrt(track.extent[0] * track.extent[1]), tolerance_at(world, depth)
    height = height_at(world, x, y, depth)
    leeway = 1.5 * size * (is_hand(container) or is_descending(container)) + tolerance
    is_beyond = depth - container.depth - container.farthest > 0.6 * container.extent[0] + size / 2 + tolerance
    if is_beyond or container.base_height > height + size / 2 + leeway:
        return False
    ahead = _distance_ahead(world, x, y, depth)
    ahead -= _distance_ahead(
        world, container.center[0] + container.bias[0], container.center[1] + container.bias[1], container.depth
    )
    unseen = max(0.5 * size, min(0.5 * container.extent[0], 0.9 * size))  # how far its back may lie beyond what shows
    if world.support[3] - container.top_height > _OVERLOOKED * depth and not is_hand(container):
        unseen = 0.3 * size
    return world.down[2] > 0.95 or container.front - size - tolerance < ahead < container.back + unseen + tolerance
