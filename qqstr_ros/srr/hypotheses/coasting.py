"""Hidden objects that are in no container keep going, slow down or stop."""

import math

from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.depth import clearance, height_at, move_to_height
from qqstr_ros.srr.filtering.history import fit_motion, sliding_height
from qqstr_ros.srr.filtering.motion import AGILE, REST
from qqstr_ros.srr.hypotheses.beam import open_hypothesis, split
from qqstr_ros.srr.hypotheses.plumb import fall
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import base_of, chance, is_hand, length, scale_of, share_in_view, speed_of
from qqstr_ros.srr.records import NOBODY, Track, World

_STOP_SHARE = 0.06  # for each half of its size that it travels unseen
_STOPS_UNDER_A_ROOF = 1.2  # for each of its sizes that it slides: more roofs end in a wall than are tunnels
_FREE_FALL = 5.0  # sizes / s
_STOPS_IN_THE_AIR = 1e-4
_BRAKING = 4.0  # 1/s
_SLOWING = 1.0
_LEAST_GRAVITY = 1.0  # sizes / s²


@piece
def open_coasting(world: World, track: Track, beam: Rows[Hypothesis], hidden: float, overlooked: float) -> None:
    """Start the hypotheses of an object that has just gone unseen, with these weights for hidden and merely missed."""
    first = track.hypotheses
    _open_motions(world, track, beam, hidden, overlooked)
    height = sliding_height(world, track) if track.has_depth else math.inf
    for place in beam[first : track.hypotheses if height < math.inf else 0]:
        place.sliding, place.falling, place.lowered = True, False, False
        move_to_height(world, place, height)


@piece
def _open_motions(world: World, track: Track, beam: Rows[Hypothesis], hidden: float, overlooked: float) -> None:
    moves = 1 - track.mode[REST]
    x, vx, ax = fit_motion(world, track, 0)
    y, vy, ay = fit_motion(world, track, 1)
    speed = length(vx, vy)
    if speed < 0.1 * scale_of(track) or track.inferred:
        moves = 0.0
    agile = track.mode[AGILE] / max(1 - track.mode[REST], 1e-9)

    missed = open_hypothesis(world, track, beam, overlooked)
    missed.overlooked = True
    if moves > 0.5:
        missed.velocity[0], missed.velocity[1], missed.drag = track.velocity[0], track.velocity[1], _BRAKING * agile
    stopped = open_hypothesis(world, track, beam, hidden * (1 - 0.92 * moves))
    for axis in range(2):
        stopped.center[axis] = track.seen_center[axis]
    if moves < 0.05:
        return
    if plummets(world, track, vx, vy):
        stopped.weight *= _STOPS_IN_THE_AIR
        _launch(
            open_hypothesis(world, track, beam, hidden), (x + vx * world.dt, y + vy * world.dt, vx, vy), 0.0
        ).falling = True
        return
    start, weight = (x + vx * world.dt, y + vy * world.dt, vx, vy), hidden * moves
    steady = _launch(open_hypothesis(world, track, beam, 0.5 * weight), start, 0.0)
    _launch(open_hypothesis(world, track, beam, 0.17 * weight), start, _SLOWING)
    _launch(open_hypothesis(world, track, beam, (0.05 + 0.2 * agile) * weight), start, _BRAKING)
    if ax == 0 and ay == 0:
        steady.weight *= 1.3
        return
    # Friction and gravity go on acting; a hand's push does not.
    along = (ax * vx + ay * vy) / speed
    falls = ay > 3 * abs(ax) and ay > _LEAST_GRAVITY * scale_of(track)
    changing = _launch(open_hypothesis(world, track, beam, (0.9 if falls or along < 0 else 0.25) * weight), start, 0.0)
    changing.acceleration[0], changing.acceleration[1] = (ax, ay) if falls else (along * vx / speed, along * vy / speed)
    changing.falling = falls


@piece
def plummets(world: World, track: Track, across: float, down: float) -> bool:
    """Outlines are exact enough to tell a free fall, which ends only on the ground."""
    is_fast = down > _FREE_FALL * scale_of(track) and down > 2 * abs(across)
    return world.has_shapes and is_fast and not (track.toucher or is_hand(track))


@piece
def _launch(place: Hypothesis, start: tuple[float, float, float, float], drag: float) -> Hypothesis:
    place.center[0], place.center[1], place.velocity[0], place.velocity[1] = start
    place.drag = drag
    return place


@piece
def coast(world: World, tracks: Rows[Track], track: Track, beam: Rows[Hypothesis], place: Hypothesis) -> None:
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
    elif track.has_depth and clearance(world, place) < math.inf:
        _meet_support(world, place, step)
    elif place.occluder != NOBODY:
        _land(tracks[place.occluder], place, step)
    place.travel += step
    if place.travel > 0.5 * scale and place.weight > 0.05 and not place.overlooked:
        if place.roofed > 0.1 and place.sliding and speed_of(place) > 0:
            _stop_under_roof(world, track, beam, place)
        elif not (place.falling and plummets(world, track, place.velocity[0], place.velocity[1])):
            split(world, track, beam, place, _STOP_SHARE)
        place.travel = 0.0


@piece
def _stop_under_roof(world: World, track: Track, beam: Rows[Hypothesis], place: Hypothesis) -> None:
    """Branch into a stop half way along its latest stretch."""
    stop = split(world, track, beam, place, 1 - math.exp(-_STOPS_UNDER_A_ROOF * place.travel / scale_of(place)))
    for axis in range(2):
        stop.center[axis] -= place.velocity[axis] / speed_of(place) * place.travel / 2
    move_to_height(world, stop, height_at(world, place.center[0], place.center[1], place.depth))


@piece
def _meet_support(world: World, place: Hypothesis, step: float) -> None:
    """With depth, what falls recedes along the plumb line and lands on the support."""
    if place.velocity[1] > 1.5 * abs(place.velocity[0]):
        place.depth *= 1 + world.down[2] * step / world.focal[1]
        sunk = min(clearance(world, place), 0.0)
        if sunk < 0:
            fall(world, place, sunk / place.depth)
            _stop(place)


@piece
def ground_behind(occluder: Track) -> float:
    """Where the base of something that stands behind it is likely to be."""
    return base_of(occluder) - 0.34 * min(occluder.size[0], occluder.size[1])


@piece
def _land(occluder: Track, place: Hypothesis, step: float) -> None:
    """What falls behind something comes to rest on the ground behind that object's base."""
    floor = ground_behind(occluder)
    falling = place.velocity[1] > 1.5 * abs(place.velocity[0])
    if falling and not occluder.moving and base_of(place) - floor > 0 and place.shown < 0.3:
        place.center[1] -= min(base_of(place) - floor, step)
        place.sigma[1] = max(place.sigma[1], 0.1 * occluder.size[1])
        _stop(place)


@piece
def _stop(place: Hypothesis) -> None:
    for axis in range(2):
        place.velocity[axis] = place.acceleration[axis] = 0.0
