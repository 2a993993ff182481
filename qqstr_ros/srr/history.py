"""A thing's recent boxes, and the velocity and acceleration that fit them."""

import math

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.depth import height_at, tolerance_at
from qqstr_ros.srr.records import HISTORY

TIME, CENTER_X, CENTER_Y, WIDTH, HEIGHT, ALTITUDE = range(6)
_SPACING = 0.03  # seconds: the ring then spans over a second at any frame rate


@piece
def remember(world: Record, thing: Record) -> None:
    if thing.samples < 2 or thing.history[thing.newest, TIME] - _sample(thing, 1, TIME) >= _SPACING:
        thing.newest = (thing.newest + 1) % HISTORY if thing.samples else 0
        thing.samples = min(thing.samples + 1, HISTORY)
    sample = thing.history[thing.newest]
    sample[TIME], sample[CENTER_X], sample[CENTER_Y] = world.time, thing.center[0], thing.center[1]
    sample[WIDTH], sample[HEIGHT] = thing.size[0], thing.size[1]
    sample[ALTITUDE] = thing.altitude if thing.has_depth else math.inf


@piece
def _sample(thing: Record, age: int, field: int) -> float:
    return thing.history[(thing.newest - age + HISTORY) % HISTORY, field]


@piece
def box_at(thing: Record, time: float) -> tuple[float, float, float, float]:
    """Centre x, base, width and height at a time, interpolated; the nearest known beyond the ring's ends."""
    age = 0
    while age < thing.samples - 1 and _sample(thing, age, TIME) > time:
        age += 1
    later = max(age - 1, 0)
    span = _sample(thing, later, TIME) - _sample(thing, age, TIME)
    share = min(max((time - _sample(thing, age, TIME)) / span, 0.0), 1.0) if span > 0 else 0.0
    height = _between(thing, age, later, share, HEIGHT)
    base = _between(thing, age, later, share, CENTER_Y) + height / 2
    return _between(thing, age, later, share, CENTER_X), base, _between(thing, age, later, share, WIDTH), height


@piece
def _between(thing: Record, age: int, later: int, share: float, field: int) -> float:
    return _sample(thing, age, field) * (1 - share) + _sample(thing, later, field) * share


@piece
def sliding_height(world: Record, thing: Record) -> float:
    """Metres above the support at which it lately moved level, as on a table or in a drawer; else infinite.

    The picture alone cannot tell moving away from rising.
    """
    age = 0
    while age < thing.samples - 1 and thing.last_seen - _sample(thing, age, TIME) < max(0.3, 2.5 * world.period):
        age += 1
    rise = _sample(thing, 0, ALTITUDE) - _sample(thing, age, ALTITUDE)
    if_lifted = height_at(world, _sample(thing, 0, CENTER_X), _sample(thing, 0, CENTER_Y), thing.depth)
    if_lifted -= height_at(world, _sample(thing, age, CENTER_X), _sample(thing, age, CENTER_Y), thing.depth)
    level = abs(if_lifted) > tolerance_at(world, thing.depth) and abs(rise) < 0.5 * abs(if_lifted)
    return _sample(thing, age, ALTITUDE) if level else math.inf


@piece
def fit_motion(world: Record, thing: Record, axis: int) -> tuple[float, float, float]:
    """Position, velocity and, if it is clear, acceleration when it was last seen, over the longest time they fit."""
    noise = max(0.8 * thing.noise * thing.size[axis], 0.3 + 0.004 * thing.size[axis])
    position, velocity, acceleration = thing.seen_center[axis], thing.velocity[axis], 0.0
    first = _first_sound_sample(thing, axis)
    window = max(0.15, 3.2 * world.period)
    while window < 1.7:
        count, mean_time, mean, slope, end_slope, curve, curve_error, misfit = _fit_parabola(thing, axis, first, window)
        if count < 4 or misfit > noise * noise * (count + 3):
            break
        velocity, acceleration = (end_slope, curve) if abs(curve) > 3 * noise * curve_error else (slope, 0.0)
        if first:
            position = mean + (slope + velocity) / 2 * (_sample(thing, 0, TIME) - mean_time)
        window *= 1.7
    return position, velocity, acceleration


@piece
def _first_sound_sample(thing: Record, axis: int) -> int:
    """The rim of a round thing is also cut across its way, so its last samples on that axis are unsound."""
    other = 1 - axis
    if thing.grip > 0 or thing.visible_size[axis] / thing.size[axis] <= thing.visible_size[other] / thing.size[other]:
        return 0
    for age in range(thing.samples - 4):
        if _sample(thing, age, TIME) <= thing.mostly_seen:
            travel = abs(_sample(thing, 0, CENTER_X + axis) - _sample(thing, age, CENTER_X + axis))
            return age if travel < 0.7 * thing.size[axis] else 0  # no cut explains so long a way
    return 0


@piece
def _fit_parabola(
    thing: Record, axis: int, first: int, window: float
) -> tuple[int, float, float, float, float, float, float, float]:
    """Least squares on the orthogonal polynomials 1, t and q = t² - skew t - spread, with t from the mean time.

    Gives the number of samples; their mean time, position and velocity; the final velocity; the acceleration and its
    error for a unit of noise; and the sum of the squared residuals.
    """
    end, mean_t, mean_x = first, 0.0, 0.0
    while end < thing.samples and _sample(thing, first, TIME) - _sample(thing, end, TIME) <= window:
        mean_t, mean_x = mean_t + _sample(thing, end, TIME), mean_x + _sample(thing, end, CENTER_X + axis)
        end += 1
    count = end - first
    mean_t, mean_x = mean_t / count, mean_x / count
    tt = ttt = tttt = xt = xtt = xx = 0.0
    for age in range(first, end):
        t, x = _sample(thing, age, TIME) - mean_t, _sample(thing, age, CENTER_X + axis) - mean_x
        tt, ttt, tttt = tt + t * t, ttt + t * t * t, tttt + t * t * t * t
        xt, xtt, xx = xt + x * t, xtt + x * t * t, xx + x * x
    skew = ttt / max(tt, 1e-12)
    qq, xq = tttt - skew * ttt - tt * tt / count, xtt - skew * xt
    if qq < 1e-12:
        return 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    slope, bend = xt / tt, xq / qq
    end_slope = slope + bend * (2 * (_sample(thing, 0, TIME) - mean_t) - skew)
    return count, mean_t, mean_x, slope, end_slope, 2 * bend, 2 / math.sqrt(qq), xx - slope * xt - bend * xq
