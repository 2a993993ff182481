"""How a seen thing moves: three interacting Kalman filters, for rest, steady motion and a hand's quick moves.

The filter for rest averages a detector's shiver away; the agile one lets exact boxes through.
"""

import math

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.measures import chance, scale_of, speed_of, student
from qqstr_ros.srr.records import MODES, VV, XV, XX, V, X

REST, STEADY, AGILE = range(MODES)

_SWITCH_RATES = ((0.0, 0.15, 0.3), (0.4, 0.0, 0.6), (1.5, 2.0, 0.0))  # a second, from row to column
_START_SPEED = (0.0, 0.5, 3.5)  # strides a second, on leaving rest
_ACCELERATION_NOISE = (0.0, 0.15, 60.0)  # strides² / s³
_CREEP = 5e-5  # strides² / s: even things at rest are nudged


@piece
def stride_of(world: Record, thing: Record) -> float:
    """The length that speeds are measured in. Small things move more, and large ones less, than their size suggests."""
    longer = max(world.picture[0], world.picture[1])
    return math.sqrt(0.15 * longer * min(scale_of(thing), 0.3 * longer))


@piece
def restart(world: Record, thing: Record, rest: float) -> None:
    """Start the filters from the thing's centre, sigma and velocity; `rest` is the probability that it stands still."""
    stride = stride_of(world, thing)
    for mode in range(MODES):
        thing.mode[mode] = rest if mode == REST else (1 - rest) / 2
        for axis in range(2):
            state = thing.filters[mode, axis]
            state[X], state[V] = thing.center[axis], 0.0 if mode == REST else thing.velocity[axis]
            state[XX], state[XV], state[VV] = thing.sigma[axis] ** 2, 0.0, (_START_SPEED[mode] * stride) ** 2


@piece
def predict(world: Record, thing: Record) -> None:
    stride, dt = stride_of(world, thing), world.dt
    rest, steady, agile = _inflow(thing, REST, dt), _inflow(thing, STEADY, dt), _inflow(thing, AGILE, dt)
    for axis in range(2):
        mixed = (
            _mix(thing, axis, rest, _START_SPEED[REST] * stride),
            _mix(thing, axis, steady, _START_SPEED[STEADY] * stride),
            _mix(thing, axis, agile, _START_SPEED[AGILE] * stride),
        )
        for mode in range(MODES):
            x, v, xx, xv, vv = mixed[mode]
            if mode == REST:
                v = xv = vv = 0.0
            q = _ACCELERATION_NOISE[mode] * stride * stride * dt
            # A repeated stamp may belong to the next frame.
            slip = v * world.period if dt == 0 else 0.0
            state = thing.filters[mode, axis]
            state[X], state[V] = x + v * dt, v
            state[XX] = xx + dt * (2 * xv + dt * vv) + q * dt * dt / 3 + _CREEP * stride * stride * dt + slip * slip
            state[XV], state[VV] = xv + dt * vv + q * dt / 2, vv + q
    inflows = (rest, steady, agile)
    for mode in range(MODES):
        thing.mode[mode] = inflows[mode][0] + inflows[mode][1] + inflows[mode][2]
    combine(world, thing)


@piece
def _inflow(thing: Record, mode: int, dt: float) -> tuple[float, float, float]:
    return _flow(thing, REST, mode, dt), _flow(thing, STEADY, mode, dt), _flow(thing, AGILE, mode, dt)


@piece
def _flow(thing: Record, source: int, target: int, dt: float) -> float:
    """P(source before, target now)"""
    rates = _SWITCH_RATES[source]
    total = rates[0] + rates[1] + rates[2]
    leaves = chance(total, dt)
    return (thing.mode[source] + 1e-9) * (1 - leaves if source == target else leaves * rates[target] / total)


@piece
def _mix(
    thing: Record, axis: int, inflow: tuple[float, float, float], start_speed: float
) -> tuple[float, float, float, float, float]:
    """The mean and covariance of the filters, weighted by what flows from each."""
    share = 1 / (inflow[0] + inflow[1] + inflow[2])
    x = v = xx = xv = 0.0
    vv = inflow[REST] * share * start_speed * start_speed
    for mode in range(MODES):
        x += inflow[mode] * share * thing.filters[mode, axis, X]
        v += inflow[mode] * share * thing.filters[mode, axis, V]
    for mode in range(MODES):
        state, weight = thing.filters[mode, axis], inflow[mode] * share
        dx, dv = state[X] - x, state[V] - v
        xx += weight * (state[XX] + dx * dx)
        xv += weight * (state[XV] + dx * dv)
        vv += weight * (state[VV] + dv * dv)
    return x, v, xx, xv, vv


@piece
def correct(thing: Record, axis: int, measured: float, variance: float) -> None:
    """Take in a measurement of the centre on one axis."""
    total = 0.0
    for mode in range(MODES):
        state = thing.filters[mode, axis]
        error, spread = measured - state[X], state[XX] + variance
        thing.mode[mode] *= student(error, spread)
        total += thing.mode[mode]
        position_gain, velocity_gain = state[XX] / spread, state[XV] / spread
        state[X] += position_gain * error
        state[V] += velocity_gain * error
        state[VV] -= velocity_gain * state[XV]
        state[XV] *= 1 - position_gain
        state[XX] *= 1 - position_gain
    for mode in range(MODES):
        thing.mode[mode] /= total


@piece
def combine(world: Record, thing: Record) -> None:
    """Set the thing's centre, velocity and sigma from its filters."""
    for axis in range(2):
        x, v, xx, _, _ = _mix(thing, axis, (thing.mode[REST], thing.mode[STEADY], thing.mode[AGILE]), 0.0)
        thing.center[axis], thing.velocity[axis], thing.sigma[axis] = x, v, math.sqrt(xx)
    thing.moving = thing.mode[REST] < 0.3 and speed_of(thing) > 0.12 * stride_of(world, thing)


@piece
def shift(thing: Record, axis: int, distance: float) -> None:
    """Move the thing and its past, which is no motion of its own."""
    thing.center[axis] += distance
    for mode in range(MODES):
        thing.filters[mode, axis, X] += distance
    for sample in range(thing.samples):
        thing.history[sample, 1 + axis] += distance
