"""Falling, as the picture shows it: down leads away from a camera that looks down, and towards its middle."""

from qqstr_ros.scene.compiled import piece
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import base_of
from qqstr_ros.srr.records import World


@piece
def way_down_to(world: World, place: Hypothesis, base: float) -> float:
    """How far a place must fall for its base to reach a row of the picture, as a share of its depth."""
    y, goal = (base_of(place) - world.principal[1]) / world.focal[1], (base - world.principal[1]) / world.focal[1]
    return min((goal - y) / max(world.down[1] - goal * world.down[2], 0.3), 0.5)


@piece
def fall(world: World, place: Hypothesis, way: float) -> None:
    """Move a place along the plumb line, by a share of its depth."""
    farther = max(1 + way * world.down[2], 0.5)
    place.depth *= farther
    for axis in range(2):
        ray = (place.center[axis] - world.principal[axis]) / world.focal[axis]
        place.center[axis] = (ray + way * world.down[axis]) / farther * world.focal[axis] + world.principal[axis]
        place.size[axis] /= farther
