"""How a seen object moves: three interacting Kalman filters, for rest, steady motion and a hand's quick moves.

The filter for rest averages a detector's shiver away; the agile one lets exact boxes through.
"""

import math

from qqstr_ros.scene.compiled import piece
from qqstr_ros.srr.filtering.records import MODES, VV, XV, XX, V, X
from qqstr_ros.srr.measures import chance, scale_of, speed_of, student
from qqstr_ros.srr.records import Track, World

REST, STEADY, AGILE = range(MODES)

_SWITCH_RATES = ((0.0, 0.15, 0.3), (0.4, 0.0, 0.6), (1.5, 2.0, 0.0))  # a second, from row to column
_START_SPEED = (0.0, 0.5, 3.5)  # strides a second, on leaving rest
_ACCELERATION_NOISE = (0.0, 0.15, 60.0)  # strides² / s³
_CREEP = 5e-5  # strides² / s: even objects at rest are nudged


@piece
def stride_of(world: World, track: Track) -> float:
    """The unit of length for speeds. Small objects move more, and large ones less, than their size suggests."""
    longer = max(world.picture[0], world.picture[1])
    return math.sqrt(0.15 * longer * min(scale_of(track), 0.3 * longer))


@piece
def restart(world: World, track: Track, rest: float) -> None:
    """Start the filters from the track's centre, sigma and velocity; `rest` is the probability that it stands still."""
    stride = stride_of(world, track)
    for mode in range(MODES):
        track.mode[mode] = rest if mode == REST else (1 - rest) / 2
        for axis in range(2):
            state = track.filters[mode, axis]
            state[X], state[V] = track.center[axis], 0.0 if mode == REST else track.velocity[axis]
            state[XX], state[XV], state[VV] = track.sigma[axis] ** 2, 0.0, (_START_SPEED[mode] * stride) ** 2


@piece
def predict(world: World, track: Track) -> None:
    stride, dt = stride_of(world, track), world.dt
    rest, steady, agile = _inflow(track, REST, dt), _inflow(track, STEADY, dt), _inflow(track, AGILE, dt)
    for axis in range(2):
        mixed = (
            _mix(track, axis, rest, _START_SPEED[REST] * stride),
            _mix(track, axis, steady, _START_SPEED[STEADY] * stride),
            _mix(track, axis, agile, _START_SPEED[AGILE] * stride),
        )
        for mode in range(MODES):
            x, v, xx, xv, vv = mixed[mode]
            if mode == REST:
                v = xv = vv = 0.0
            q = _ACCELERATION_NOISE[mode] * stride * stride * dt
            # A repeated stamp may belong to the next frame.
            slip = v * world.period if dt == 0 else 0.0
            state = track.filters[mode, axis]
            state[X], state[V] = x + v * dt, v
            state[XX] = xx + dt * (2 * xv + dt * vv) + q * dt * dt / 3 + _CREEP * stride * stride * dt + slip * slip
            state[XV], state[VV] = xv + dt * vv + q * dt / 2, vv + q
    inflows = (rest, steady, agile)
    for mode in range(MODES):
        track.mode[mode] = inflows[mode][0] + inflows[mode][1] + inflows[mode][2]
    combine(world, track)


@piece
def _inflow(track: Track, mode: int, dt: float) -> tuple[float, float, float]:
    return _flow(track, REST, mode, dt), _flow(track, STEADY, mode, dt), _flow(track, AGILE, mode, dt)


@piece
def _flow(track: Track, source: int, target: int, dt: float) -> float:
    """P(source before, target now)"""
    rates = _SWITCH_RATES[source]
    total = rates[0] + rates[1] + rates[2]
    leaves = chance(total, dt)
    return (track.mode[source] + 1e-9) * (1 - leaves if source == target else leaves * rates[target] / total)


@piece
def _mix(
    track: Track, axis: int, inflow: tuple[float, float, float], start_speed: float
) -> tuple[float, float, float, float, float]:
    """The mean and covariance of the filters, weighted by what flows from each."""
    share = 1 / (inflow[0] + inflow[1] + inflow[2])
    x = v = xx = xv = 0.0
    vv = inflow[REST] * share * start_speed * start_speed
    for mode in range(MODES):
        x += inflow[mode] * share * track.filters[mode, axis, X]
        v += inflow[mode] * share * track.filters[mode, axis, V]
    for mode in range(MODES):
        state, weight = track.filters[mode, axis], inflow[mode] * share
        dx, dv = state[X] - x, state[V] - v
        xx += weight * (state[XX] + dx * dx)
        xv += weight * (state[XV] + dx * dv)
        vv += weight * (state[VV] + dv * dv)
    return x, v, xx, xv, vv


@piece
def correct(track: Track, axis: int, measured: float, variance: float) -> None:
    """Take in a measurement of the centre on one axis."""
    total = 0.0
    for mode in range(MODES):
        state = track.filters[mode, axis]
        error, spread = measured - state[X], state[XX] + variance
        track.mode[mode] *= student(error, spread)
        total += track.mode[mode]
        position_gain, velocity_gain = state[XX] / spread, state[XV] / spread
        state[X] += position_gain * error
        state[V] += velocity_gain * error
        state[VV] -= velocity_gain * state[XV]
        state[XV] *= 1 - position_gain
        state[XX] *= 1 - position_gain
    for mode in range(MODES):
        track.mode[mode] /= total


@piece
def combine(world: World, track: Track) -> None:
    """Set the object's centre, velocity and sigma from its filters."""
    for axis in range(2):
        x, v, xx, _, _ = _mix(track, axis, (track.mode[REST], track.mode[STEADY], track.mode[AGILE]), 0.0)
        track.center[axis], track.velocity[axis], track.sigma[axis] = x, v, math.sqrt(xx)
    track.moving = track.mode[REST] < 0.3 and speed_of(track) > 0.12 * stride_of(world, track)


@piece
def shift(track: Track, axis: int, distance: float) -> None:
    """Move the object and its past, which is no motion of its own."""
    track.center[axis] += distance
    for mode in range(MODES):
        track.filters[mode, axis, X] += distance
    for sample in range(track.samples):
        track.history[sample, 1 + axis] += distance
