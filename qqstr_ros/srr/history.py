"""A thing's recent boxes, and the velocity and acceleration that fit them."""

import math

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.records import HISTORY

TIME, CENTER_X, CENTER_Y, WIDTH, HEIGHT = range(5)
_SPACING = 0.03  # seconds: the ring then spans over a second at any frame rate


@piece
def remember(world: Record, thing: Record) -> None:
    if thing.samples < 2 or thing.history[thing.newest, TIME] - _sample(thing, 1, TIME) >= _SPACING:
        thing.newest = (thing.newest + 1) % HISTORY if thing.samples else 0
        thing.samples = min(thing.samples + 1, HISTORY)
    sample = thing.history[thing.newest]
    sample[TIME], sample[CENTER_X], sample[CENTER_Y] = world.time, thing.center[0], thing.center[1]
    sample[WIDTH], sample[HEIGHT] = thing.size[0], thing.size[1]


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
def fit_line(thing: Record, axis: int, newest: float, oldest: float) -> tuple[float, float, float, float]:
    """Least squares over the samples between two ages in seconds.

    Gives the velocity, the samples' mean age, the fitted position at that age, and the velocity's standard error for
    a unit of noise, which is infinite with too few samples.
    """
    count = sum_t = sum_x = sum_tt = sum_tx = 0.0
    for age in range(thing.samples):
        t = _sample(thing, 0, TIME) - _sample(thing, age, TIME)
        if t > oldest:
            break
        if t >= newest:
            x = _sample(thing, age, CENTER_X + axis)
            count, sum_t, sum_x, sum_tt, sum_tx = count + 1, sum_t + t, sum_x + x, sum_tt + t * t, sum_tx + t * x
    spread = sum_tt - sum_t * sum_t / max(count, 1.0)
    if spread < 1e-9:
        return 0.0, 0.0, 0.0, math.inf
    return -(sum_tx - sum_t * sum_x / count) / spread, sum_t / count, sum_x / count, 1 / math.sqrt(spread)


@piece
def fit_motion(world: Record, thing: Record, axis: int) -> tuple[float, float]:
    """The velocity when it was last seen, over the longest time in which it held; and the acceleration, if clear."""
    noise = max(thing.noise * thing.size[axis], 0.3)
    window = max(0.14, 1.5 * world.period)
    velocity, age, _, error = fit_line(thing, axis, 0.0, window)
    if error == math.inf:
        return thing.velocity[axis], 0.0
    while window < 0.6:
        earlier, earlier_age, _, earlier_error = fit_line(thing, axis, 0.9 * window, 2 * window)
        if earlier_error == math.inf:
            break
        if abs(velocity - earlier) > 3 * noise * math.sqrt(error * error + earlier_error * earlier_error):
            acceleration = (velocity - earlier) / (earlier_age - age)
            return velocity + 0.5 * acceleration * age, acceleration
        window *= 2
        velocity, age, _, error = fit_line(thing, axis, 0.0, window)
    return velocity, 0.0
