"""What the coarse depth map says of a place: is something in front of it, or is it empty?"""

import numpy as np

from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.noise import depth_tolerance
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.places import Placed
from qqstr_ros.srr.records import World


@piece
def tolerance_at(world: World, distance: float) -> float:
    return depth_tolerance(distance, world.depth_noise)


@piece
def surface_at(world: World, depth: np.ndarray, x: float, y: float) -> float:
    """Metres to whatever is seen at a pixel; 0 if unknown or outside the picture."""
    if not (0 <= x < world.picture[0] and 0 <= y < world.picture[1]):
        return 0.0
    value = depth[int(y * depth.shape[0] / world.picture[1]), int(x * depth.shape[1] / world.picture[0])]
    return value if 0 < value < np.inf else 0.0


@piece
def is_blocked(world: World, depth: np.ndarray, x: float, y: float, nearest: float) -> bool:
    return 0 < surface_at(world, depth, x, y) < nearest - tolerance_at(world, nearest)


@piece
def height_at(world: World, x: float, y: float, z: float) -> float:
    """Metres above the support of the point at a pixel and depth; infinite if no support is known."""
    plane = world.support
    if plane[0] == plane[1] == plane[2] == 0:
        return np.inf
    u, v = (x - world.principal[0]) / world.focal[0], (y - world.principal[1]) / world.focal[1]
    return (plane[0] * u + plane[1] * v + plane[2]) * z + plane[3]


@piece
def move_to_height(world: World, place: Hypothesis, height: float) -> None:
    """Move a place along its ray to a height above the support, unless the ray only grazes that level."""
    drop = world.support[3] - height_at(world, place.center[0], place.center[1], place.depth)
    farther = (world.support[3] - height) / drop
    if abs(drop) > 0.1 * place.depth and 0.7 < farther < 1.4:
        place.depth *= farther
        place.size[0], place.size[1] = place.size[0] / farther, place.size[1] / farther


@piece
def clearance(world: World, place: Placed) -> float:
    """Metres that a place could fall before it stood on the support."""
    half_height = 0.45 * place.size[1] * place.depth / world.focal[1]
    return height_at(world, place.center[0], place.center[1], place.depth) - half_height


@piece
def has_roof(world: World, depth: np.ndarray, place: Hypothesis) -> bool:
    """Whether a surface is seen straight above a place: it is then under or inside something, not just behind it."""
    z = place.depth
    size = max(place.size[0], place.size[1]) * z / world.focal[0]
    x = (place.center[0] - world.principal[0]) / world.focal[0] * z
    y = (place.center[1] - world.principal[1]) / world.focal[1] * z
    tolerance = 0.35 * min(place.size[0], place.size[1]) * z / world.focal[0] + tolerance_at(world, z)
    for step in range(2, 40):
        rise = step * min(0.15 * size, 0.4 * tolerance)
        far = z - rise * world.down[2]
        u = (x - rise * world.down[0]) / far * world.focal[0] + world.principal[0]
        surface = surface_at(world, depth, u, (y - rise * world.down[1]) / far * world.focal[1] + world.principal[1])
        if surface > 0 and surface > far - tolerance:
            return surface < far + tolerance
    return False
