"""An object's recent boxes, and the velocity and acceleration that fit them."""

import math

from qqstr_ros.scene.compiled import piece
from qqstr_ros.srr.depth import height_at, tolerance_at
from qqstr_ros.srr.filtering.records import HISTORY
from qqstr_ros.srr.records import Track, World

TIME, CENTER_X, CENTER_Y, WIDTH, HEIGHT, ALTITUDE = range(6)
_DEEPEST_CUT = 0.7  # share of its size by which a cut can shift an object
_SPACING = 0.03  # seconds: the ring then spans over a second at any frame rate


@piece
def remember(world: World, track: Track) -> None:
    if track.samples < 2 or track.history[track.newest, TIME] - _sample(track, 1, TIME) >= _SPACING:
        track.newest = (track.newest + 1) % HISTORY if track.samples else 0
        track.samples = min(track.samples + 1, HISTORY)
    sample = track.history[track.newest]
    sample[TIME], sample[CENTER_X], sample[CENTER_Y] = world.time, track.center[0], track.center[1]
    sample[WIDTH], sample[HEIGHT] = track.size[0], track.size[1]
    sample[ALTITUDE] = track.altitude if track.has_depth else math.inf


@piece
def _sample(track: Track, age: int, field: int) -> float:
    return track.history[(track.newest - age + HISTORY) % HISTORY, field]


@piece
def box_at(track: Track, time: float) -> tuple[float, float, float, float]:
    """Centre x, base, width and height at a time, interpolated; the nearest known beyond the ring's ends."""
    age = 0
    while age < track.samples - 1 and _sample(track, age, TIME) > time:
        age += 1
    later = max(age - 1, 0)
    span = _sample(track, later, TIME) - _sample(track, age, TIME)
    share = min(max((time - _sample(track, age, TIME)) / span, 0.0), 1.0) if span > 0 else 0.0
    height = _between(track, age, later, share, HEIGHT)
    base = _between(track, age, later, share, CENTER_Y) + height / 2
    return _between(track, age, later, share, CENTER_X), base, _between(track, age, later, share, WIDTH), height


@piece
def _between(track: Track, age: int, later: int, share: float, field: int) -> float:
    return _sample(track, age, field) * (1 - share) + _sample(track, later, field) * share


@piece
def sliding_height(world: World, track: Track) -> float:
    """Metres above the support at which it lately moved level, as on a table or in a drawer; else infinite.

    The picture alone cannot tell moving away from rising.
    """
    age = 0
    while age < track.samples - 1 and track.last_seen - _sample(track, age, TIME) < max(0.3, 2.5 * world.period):
        age += 1
    rise = _sample(track, 0, ALTITUDE) - _sample(track, age, ALTITUDE)
    if_lifted = height_at(world, _sample(track, 0, CENTER_X), _sample(track, 0, CENTER_Y), track.depth)
    if_lifted -= height_at(world, _sample(track, age, CENTER_X), _sample(track, age, CENTER_Y), track.depth)
    level = abs(if_lifted) > tolerance_at(world, track.depth) and abs(rise) < 0.5 * abs(if_lifted)
    return _sample(track, age, ALTITUDE) if level else math.inf


@piece
def fit_motion(world: World, track: Track, axis: int) -> tuple[float, float, float]:
    """Position, velocity and, if it is clear, acceleration when it was last seen, over the longest time they fit."""
    noise = max(0.8 * track.noise * track.size[axis], 0.3 + 0.004 * track.size[axis])
    position, velocity, acceleration = track.seen_center[axis], track.velocity[axis], 0.0
    first = _first_sound_sample(track, axis)
    window = max(0.15, 3.2 * world.period)
    while window < 1.7:
        count, mean_time, mean, slope, end_slope, curve, curve_error, misfit = _fit_parabola(track, axis, first, window)
        if count < 4 or misfit > noise * noise * (count + 3):
            break
        fitted = (end_slope, curve) if abs(curve) > 3 * noise * curve_error else (slope, 0.0)
        if first:
            reached = mean + (slope + fitted[0]) / 2 * (_sample(track, 0, TIME) - mean_time)
            if abs(reached - track.seen_center[axis]) > _DEEPEST_CUT * track.size[axis]:
                break  # it has stopped or turned since those samples
            position = reached
        velocity, acceleration = fitted
        window *= 1.7
    return position, velocity, acceleration


@piece
def _first_sound_sample(track: Track, axis: int) -> int:
    """The rim of a round object is also cut across its way, so its last samples on that axis are unsound."""
    other = 1 - axis
    if track.grip > 0 or track.visible_size[axis] / track.size[axis] <= track.visible_size[other] / track.size[other]:
        return 0
    for age in range(track.samples - 4):
        if _sample(track, age, TIME) <= track.mostly_seen:
            travel = abs(_sample(track, 0, CENTER_X + axis) - _sample(track, age, CENTER_X + axis))
            return age if travel < _DEEPEST_CUT * track.size[axis] else 0
    return 0


@piece
def _fit_parabola(
    track: Track, axis: int, first: int, window: float
) -> tuple[int, float, float, float, float, float, float, float]:
    """Least squares on the orthogonal polynomials 1, t and q = t² - skew t - spread, with t from the mean time.

    Gives the number of samples; their mean time, position and velocity; the final velocity; the acceleration and its
    error for a unit of noise; and the sum of the squared residuals.
    """
    end, mean_t, mean_x = first, 0.0, 0.0
    while end < track.samples and _sample(track, first, TIME) - _sample(track, end, TIME) <= window:
        mean_t, mean_x = mean_t + _sample(track, end, TIME), mean_x + _sample(track, end, CENTER_X + axis)
        end += 1
    count = end - first
    mean_t, mean_x = mean_t / count, mean_x / count
    tt = ttt = tttt = xt = xtt = xx = 0.0
    for age in range(first, end):
        t, x = _sample(track, age, TIME) - mean_t, _sample(track, age, CENTER_X + axis) - mean_x
        tt, ttt, tttt = tt + t * t, ttt + t * t * t, tttt + t * t * t * t
        xt, xtt, xx = xt + x * t, xtt + x * t * t, xx + x * x
    skew = ttt / max(tt, 1e-12)
    qq, xq = tttt - skew * ttt - tt * tt / count, xtt - skew * xt
    if qq < 1e-12:
        return 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    slope, bend = xt / tt, xq / qq
    end_slope = slope + bend * (2 * (_sample(track, 0, TIME) - mean_t) - skew)
    return count, mean_t, mean_x, slope, end_slope, 2 * bend, 2 / math.sqrt(qq), xx - slope * xt - bend * xq
