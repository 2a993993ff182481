"""Hidden things that are in no container keep going, slow down or stop."""

import math

import numpy as np

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.beam import open_hypothesis, split
from qqstr_ros.srr.depth import clearance, height_at, move_to_height
from qqstr_ros.srr.history import fit_motion, sliding_height
from qqstr_ros.srr.measures import base_of, chance, is_hand, length, scale_of, share_in_view, speed_of
from qqstr_ros.srr.motion import AGILE, REST
from qqstr_ros.srr.plumb import fall
from qqstr_ros.srr.records import NOBODY

_STOP_SHARE = 0.06  # for each half of its size that it travels unseen
_STOPS_UNDER_A_ROOF = 1.2  # for each of its sizes that it slides: more roofs end in a wall than are tunnels
_FREE_FALL = 5.0  # sizes / s
_STOPS_IN_THE_AIR = 1e-4
_BRAKING = 4.0  # 1/s
_SLOWING = 1.0
_LEAST_GRAVITY = 1.0  # sizes / s²


@piece
def open_coasting(world: Record, thing: Record, beam: np.ndarray, hidden: float, overlooked: float) -> None:
    """Start the hypotheses of a thing that has just gone unseen, with these weights for hidden and merely missed."""
    first = thing.hypotheses
    _open_motions(world, thing, beam, hidden, overlooked)
    height = sliding_height(world, thing) if thing.has_depth else math.inf
    for place in beam[first : thing.hypotheses if height < math.inf else 0]:
        place.sliding, place.falling, place.lowered = True, False, False
        move_to_height(world, place, height)


@piece
def _open_motions(world: Record, thing: Record, beam: np.ndarray, hidden: float, overlooked: float) -> None:
    moves = 1 - thing.mode[REST]
    x, vx, ax = fit_motion(world, thing, 0)
    y, vy, ay = fit_motion(world, thing, 1)
    speed = length(vx, vy)
    if speed < 0.1 * scale_of(thing) or thing.inferred:
        moves = 0.0
    agile = thing.mode[AGILE] / max(1 - thing.mode[REST], 1e-9)

    missed = open_hypothesis(world, thing, beam, overlooked)
    missed.overlooked = True
    if moves > 0.5:
        missed.velocity[0], missed.velocity[1], missed.drag = thing.velocity[0], thing.velocity[1], _BRAKING * agile
    stopped = open_hypothesis(world, thing, beam, hidden * (1 - 0.92 * moves))
    for axis in range(2):
        stopped.center[axis] = thing.seen_center[axis]
    if moves < 0.05:
        return
    if plummets(world, thing, vx, vy):
        stopped.weight *= _STOPS_IN_THE_AIR
        _launch(
            open_hypothesis(world, thing, beam, hidden), (x + vx * world.dt, y + vy * world.dt, vx, vy), 0.0
        ).falling = True
        return
    start, weight = (x + vx * world.dt, y + vy * world.dt, vx, vy), hidden * moves
    steady = _launch(open_hypothesis(world, thing, beam, 0.5 * weight), start, 0.0)
    _launch(open_hypothesis(world, thing, beam, 0.17 * weight), start, _SLOWING)
    _launch(open_hypothesis(world, thing, beam, (0.05 + 0.2 * agile) * weight), start, _BRAKING)
    if ax == 0 and ay == 0:
        steady.weight *= 1.3
        return
    # Friction and gravity go on acting; a hand's push does not.
    along = (ax * vx + ay * vy) / speed
    falls = ay > 3 * abs(ax) and ay > _LEAST_GRAVITY * scale_of(thing)
    changing = _launch(open_hypothesis(world, thing, beam, (0.9 if falls or along < 0 else 0.25) * weight), start, 0.0)
    changing.acceleration[0], changing.acceleration[1] = (ax, ay) if falls else (along * vx / speed, along * vy / speed)
    changing.falling = falls


@piece
def plummets(world: Record, thing: Record, across: float, down: float) -> bool:
    """Outlines are exact enough to tell a free fall, which ends only on the ground."""
    is_fast = down > _FREE_FALL * scale_of(thing) and down > 2 * abs(across)
    return world.has_shapes and is_fast and not (thing.toucher or is_hand(thing))


@piece
def _launch(place: Record, start: tuple[float, float, float, float], drag: float) -> Record:
    place.center[0], place.center[1], place.velocity[0], place.velocity[1] = start
    place.drag = drag
    return place


@piece
def coast(world: Record, things: np.ndarray, thing: Record, beam: np.ndarray, place: Record) -> None:
    """Move a hypothesis on by one frame."""
    scale, dt = scale_of(place), world.dt
    for axis in range(2):
        place.sigma[axis] = math.sqrt(place.sigma[axis] ** 2 + 1e-4 * scale * scale * dt)
    step = speed_of(place) * dt
    if step == 0:
        return
    height = height_at(world, place.center[0], place.center[1], place.depth)
    for axis in range(2):
        before = place.velocity[axis]
        place.velocity[axis] = before * (1 - chance(place.drag, dt)) + place.acceleration[axis] * dt
        if place.velocity[axis] * before <= 0 and not (place.falling and axis == 1):  # only gravity turns it round
            place.velocity[axis] = place.acceleration[axis] = 0.0
        place.center[axis] += (before + place.velocity[axis]) / 2 * dt
        place.sigma[axis] += 0.07 * abs(before) * dt + 0.03 * step
    if share_in_view(world, place) == 0:
        place.departed = True
        _stop(place)
    elif speed_of(place) < 0.03 * scale and not place.falling:
        _stop(place)
    elif place.sliding:
        move_to_height(world, place, height)
    elif thing.has_depth and clearance(world, place) < math.inf:
        _meet_support(world, place, step)
    elif place.coverer != NOBODY:
        _land(things[place.coverer], place, step)
    place.travel += step
    if place.travel > 0.5 * scale and place.weight > 0.05 and not place.overlooked:
        if place.roofed > 0.1 and place.sliding and speed_of(place) > 0:
            _stop_under_roof(world, thing, beam, place)
        elif not (place.falling and plummets(world, thing, place.velocity[0], place.velocity[1])):
            split(world, thing, beam, place, _STOP_SHARE)
        place.travel = 0.0


@piece
def _stop_under_roof(world: Record, thing: Record, beam: np.ndarray, place: Record) -> None:
    """Branch into a stop half way along its latest stretch."""
    stop = split(world, thing, beam, place, 1 - math.exp(-_STOPS_UNDER_A_ROOF * place.travel / scale_of(place)))
    for axis in range(2):
        stop.center[axis] -= place.velocity[axis] / speed_of(place) * place.travel / 2
    move_to_height(world, stop, height_at(world, place.center[0], place.center[1], place.depth))


@piece
def _meet_support(world: Record, place: Record, step: float) -> None:
    """With depth, what falls recedes along the plumb line and lands on the support."""
    if place.velocity[1] > 1.5 * abs(place.velocity[0]):
        place.depth *= 1 + world.down[2] * step / world.focal[1]
        sunk = min(clearance(world, place), 0.0)
        if sunk < 0:
            fall(world, place, sunk / place.depth)
            _stop(place)


@piece
def ground_behind(coverer: Record) -> float:
    """Where the base of something that stands behind it is likely to be."""
    return base_of(coverer) - 0.34 * min(coverer.size[0], coverer.size[1])


@piece
def _land(coverer: Record, place: Record, step: float) -> None:
    """What falls behind something comes to rest on the ground behind that thing's base."""
    floor = ground_behind(coverer)
    falling = place.velocity[1] > 1.5 * abs(place.velocity[0])
    if falling and not coverer.moving and base_of(place) - floor > 0 and place.shown < 0.3:
        place.center[1] -= min(base_of(place) - floor, step)
        place.sigma[1] = max(place.sigma[1], 0.1 * coverer.size[1])
        _stop(place)


@piece
def _stop(place: Record) -> None:
    for axis in range(2):
        place.velocity[axis] = place.acceleration[axis] = 0.0
