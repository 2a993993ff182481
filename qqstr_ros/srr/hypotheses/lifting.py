"""A container that sets off may leave its contents behind. Is it being lifted off them, or slid away up the picture?"""

import math

from qqstr_ros.scene.boxes import ramp
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.depth import clearance
from qqstr_ros.srr.filtering.readings import is_cut
from qqstr_ros.srr.hypotheses.beam import split
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import is_hand, length, student
from qqstr_ros.srr.records import Track, World

_SLIPS_OUT = 0.01  # whatever way the container goes
_LIFTED = 0.8  # of the cups that go straight up the picture
_OFF_THE_TABLE = 0.9999  # of the cups that depth shows to be in the air
_UNEXPLAINED = 0.02  # that a lifted cup shows nothing, though the object was thought to be under it


@piece
def weigh_lifting(world: World, container: Track, track: Track, beam: Rows[Hypothesis], place: Hypothesis) -> None:
    """Share a hypothesis's weight with one that the object was left, and revise the share as the move goes on."""
    dx, dy = place.center[0] - place.rest[0], place.center[1] + place.fall - place.rest[1]
    moved = length(dx, dy)
    if place.armed and container.moving and moved > (0.03 + 3 * container.noise) * container.size[0]:
        place.armed = False
        if place.weight > 0.02 and container.misses <= 2:
            left = split(world, track, beam, place, _SLIPS_OUT)
            left.center[0], left.center[1] = place.rest[0], place.rest[1]
            place.lifted, place.left_branch, place.rested = (
                _SLIPS_OUT * (not (place.dropped or is_hand(container))),
                left.branch,
                0.0,
            )
    if place.lifted:
        place.rested += world.dt
        _revise(track, beam, place, _chance_of_lift(world, container, place, moved, -dy))
        if moved > container.size[1] or not container.moving:
            place.lifted = 0.0
    if not container.moving:
        place.armed, place.rest_width = True, container.size[0]
        place.rest[0], place.rest[1] = place.center[0], place.center[1] + place.fall


@piece
def _revise(track: Track, beam: Rows[Hypothesis], place: Hypothesis, lifted: float) -> None:
    place.weight *= (1 - lifted) / (1 - place.lifted)
    for left in beam[: track.hypotheses]:
        if left.branch == place.left_branch:
            left.weight *= lifted / place.lifted
    track.gone = max(track.gone + _UNEXPLAINED * (lifted - place.lifted) * (1 - track.gone), 1e-6)
    place.lifted = lifted


@piece
def _chance_of_lift(world: World, container: Track, place: Hypothesis, moved: float, rise: float) -> float:
    steep = ramp(rise / (moved + 1e-9), 0.8, 0.96) * ramp(moved / container.size[1], 0.0, 0.01 + 10 * container.noise)
    prior = _SLIPS_OUT + _LIFTED * steep
    log_odds = math.log(prior / (1 - prior)) - 3.0 * ramp(place.rested, 0.5, 1.2)  # a lift is brisk
    if not is_cut(container, 0):
        log_odds += steep * _growth_log_odds(world, container, place, rise)
    if container.has_depth and 0.4 * container.extent[1] < clearance(world, container) < math.inf:
        return _OFF_THE_TABLE
    if not container.moving:
        log_odds -= 5.0 * ramp(rise / container.size[1], 0.6, 0.3)  # and it goes on until it is clear
    return min(max(1 / (1 + math.exp(-log_odds)), _SLIPS_OUT), 0.999)


@piece
def _growth_log_odds(world: World, container: Track, place: Hypothesis, rise: float) -> float:
    """What slides up the picture shrinks towards the horizon; what is lifted comes a little nearer."""
    below = (place.rest[1] - world.principal[1]) / world.focal[1]
    step = rise / world.focal[1]
    if_slid = -step * world.down[1] / max(world.down[2] + below * world.down[1], 0.15)
    if_lifted = step * world.down[2] / max(world.down[1] - below * world.down[2], 0.3)
    growth = container.size[0] / place.rest_width - 1
    noise = container.noise**2 + (0.7 / container.size[0]) ** 2 + 1e-4
    odds = student(growth - if_lifted, noise + 0.2 * if_lifted**2) / student(growth - if_slid, noise + 0.1 * if_slid**2)
    return min(max(math.log(odds), -4.0), 3.0)
