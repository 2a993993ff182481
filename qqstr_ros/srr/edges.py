"""A detector boxes the visible part. On each axis, is a box whole, or are one or both of its ends off?

An end is off when cover cuts it, or when the detector errs: that is the paper's shiver. The position then comes from
the good end, and the size is held.
"""

import math

from qqstr_ros.scene.boxes import ramp
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.measures import is_hand, scale_of, speed_of, student
from qqstr_ros.srr.motion import combine, correct, shift
from qqstr_ros.srr.records import MODES, XX, X

WHOLE, LOW_OFF, HIGH_OFF, BOTH_OFF = range(4)
Four = tuple[float, float, float, float]

_CUT_IN_THE_CLEAR = 0.03  # hands and other cover are often not detected
_GROWN = 0.02
_GROWTH_LASTS = 0.12  # seconds
_SHRINKING_LASTS = 0.3


@piece
def size_odds(
    size: float, whole: bool, seen: float, variance: float, low_cover: float, high_cover: float, sliver: float
) -> Four:
    """For each reading of an axis, its prior times the density of the seen length.

    `variance` is that of the length when whole. `sliver` is how deeply the other axis is cut: the rim of a round
    thing is short both ways.
    """
    excess = seen - size
    low = _CUT_IN_THE_CLEAR + 0.6 * max(low_cover, 0.7 * sliver)
    high = _CUT_IN_THE_CLEAR + 0.6 * max(high_cover, 0.7 * sliver)
    fits = (1 - low) * (1 - high) * student(excess, variance)
    if excess <= 0:
        return fits, low * (1 - high) / size, high * (1 - low) / size, low * high / size
    if not whole:
        return fits, 0.3 / seen, 0.3 / seen, 0.1 / seen
    falloff = (1 + 2 * (excess / size) ** 2) ** -2 / size
    return fits, _GROWN * falloff, _GROWN * falloff, 0.5 * _GROWN * falloff


@piece
def readings(odds: Four, error: float, excess: float, variance: float, noise: float) -> Four:
    """The density of a seen interval under each reading.

    `error` is its centre less the predicted one, of `variance`; `excess` its length less the thing's size; `noise`
    the variance of one edge.
    """
    slack = abs(excess) / 2
    loose = variance + noise
    return (
        odds[WHOLE] * student(error, variance + noise / 2),
        odds[LOW_OFF] * student(error + excess / 2, loose),
        odds[HIGH_OFF] * student(error - excess / 2, loose),
        odds[BOTH_OFF] * student(max(abs(error) - slack, 0.0), loose) / (1 + 0.76 * slack / math.sqrt(loose)),
    )


@piece
def sliver_of(thing: Record, sighting: Record, axis: int) -> float:
    """How deeply cover cuts the thing on the other axis."""
    other = 1 - axis
    covered = max(sighting.cover[other, 0], sighting.cover[other, 1], thing.cover[other, 0], thing.cover[other, 1])
    return ramp(sighting.size[other] / thing.size[other], 0.75, 0.45) * max(covered, 0.3)


@piece
def take_box(world: Record, thing: Record, sighting: Record) -> None:
    """Correct a thing's position and size from its detected box."""
    _learn_noise(world, thing, sighting)
    travel = speed_of(thing) * world.dt / scale_of(thing)
    slivers = sliver_of(thing, sighting, 0), sliver_of(thing, sighting, 1)
    before = thing.size[0], thing.size[1]
    read = (
        _take_axis(world, thing, sighting, 0, slivers[0], travel),
        _take_axis(world, thing, sighting, 1, slivers[1], travel),
    )
    combine(world, thing)
    for axis in range(2):
        if read[axis] != WHOLE and read[1 - axis] == WHOLE and thing.moving and thing.whole[1 - axis]:
            # Coming nearer scales both axes, so the clear one speaks for the cut one.
            thing.size[axis] *= min(max(thing.size[1 - axis] / before[1 - axis], 0.97), 1.03) ** 0.7
        _keep_within_noise(thing, sighting, axis, read[axis])
    thing.veiled = max(thing.odd_time[0], thing.odd_time[1]) > 0 and scale_of(sighting) < 0.8 * scale_of(thing)


@piece
def _learn_noise(world: Record, thing: Record, sighting: Record) -> None:
    """From second differences of the size, on the quieter axis, as neither motion nor a growing cut shows there."""
    quieter = math.inf
    for axis in range(2):
        step = sighting.size[axis] - thing.visible_size[axis]
        quieter = min(quieter, abs(step - thing.size_step[axis]) / thing.size[axis])
        thing.size_step[axis] = step
    if thing.hits >= 2:
        measured = quieter / 1.62  # E min(|a|, |b|) for two second differences of unit edge noise
        thing.noise += max(0.05, 1 / (thing.hits + 1)) * (min(measured, 3 * thing.noise + 0.003) - thing.noise)
        world.noise += 0.02 * (thing.noise - world.noise)


@piece
def _take_axis(world: Record, thing: Record, sighting: Record, axis: int, sliver: float, travel: float) -> int:
    size, seen, middle = thing.size[axis], sighting.size[axis], sighting.center[axis]
    for side in range(2):
        thing.cover[axis, side] = max(sighting.cover[axis, side], 0.75 * thing.cover[axis, side])
    low_cover, high_cover = thing.cover[axis, 0], thing.cover[axis, 1]
    covered = max(low_cover, high_cover)
    noise = (thing.noise * size) ** 2 + (0.003 * size) ** 2 + 0.06
    drift = 2e-4 * world.dt + 1.5e-3 * travel
    thing.size_variance[axis] += size * size * (30 * drift if is_hand(thing) and covered < 0.5 else drift)

    variance = thing.size_variance[axis] + 2 * noise
    odds = size_odds(size, thing.whole[axis], seen, variance, low_cover, high_cover, sliver)
    reading = _likeliest(thing, axis, odds, middle, seen - size, noise + thing.size_variance[axis] / 4)
    end_cover = (0.0, low_cover, high_cover, covered)[reading]
    if _size_has_changed(world, thing, axis, reading, seen, max(end_cover, sliver)):
        if not thing.whole[axis] and abs(low_cover - high_cover) > 0.5:
            reading = LOW_OFF if low_cover > high_cover else HIGH_OFF
        shift(thing, axis, (0.0, -0.5, 0.5, 0.0)[reading] * (seen - size))
        thing.size[axis], thing.size_variance[axis], thing.odd_time[axis] = seen, 2 * noise, 0.0
        reading = WHOLE
    elif reading == WHOLE:
        gain = thing.size_variance[axis] / variance
        thing.size[axis] += gain * (seen - size)
        thing.size_variance[axis] *= 1 - gain
    if reading == WHOLE and covered < 0.3 and abs(seen - size) < 3 * math.sqrt(variance):
        thing.whole[axis] = True
    slack = (seen - thing.size[axis]) / 2
    if reading == WHOLE:
        correct(thing, axis, middle, noise / 2)
    elif reading == BOTH_OFF:
        nearest = min(max(thing.center[axis], middle - abs(slack)), middle + abs(slack))
        correct(thing, axis, 0.9 * nearest + 0.1 * middle, noise + slack * slack / 4)
    else:
        correct(thing, axis, middle + slack if reading == LOW_OFF else middle - slack, 1.5 * noise)
    return reading


@piece
def _likeliest(thing: Record, axis: int, odds: Four, middle: float, excess: float, noise: float) -> int:
    whole = low = high = both = 0.0
    for mode in range(MODES):
        state, weight = thing.filters[mode, axis], thing.mode[mode]
        a, b, c, d = readings(odds, middle - state[X], excess, state[XX], noise)
        whole, low, high, both = whole + weight * a, low + weight * b, high + weight * c, both + weight * d
    best = max(whole, low, high, both)
    return WHOLE if whole == best else LOW_OFF if low == best else HIGH_OFF if high == best else BOTH_OFF


@piece
def _size_has_changed(world: Record, thing: Record, axis: int, reading: int, seen: float, end_cover: float) -> bool:
    """Whether to believe a length that no cover explains. One merged box would make every later one look cut."""
    size = thing.size[axis]
    if seen > size and not thing.whole[axis]:
        return reading != WHOLE
    if reading == WHOLE or (seen < size and end_cover > 0.3):
        thing.odd_time[axis] = 0.0
        return False
    still_shrinking = seen < 0.9 * thing.odd_size[axis] and seen < size
    if thing.odd_time[axis] == 0 or still_shrinking or (seen > size) != (thing.odd_size[axis] > size):
        thing.odd_time[axis], thing.odd_size[axis] = 1e-6, seen
    else:
        thing.odd_time[axis] += world.dt
    if abs(seen - size) < (0.3 if is_hand(thing) else 0.12) * size and reading == BOTH_OFF:
        return True  # it turns
    lasts = _GROWTH_LASTS if seen > size else _SHRINKING_LASTS
    return thing.odd_time[axis] > (0.0 if is_hand(thing) else lasts * min(abs(seen - size) / (0.15 * size), 2.0))


@piece
def _keep_within_noise(thing: Record, sighting: Record, axis: int, reading: int) -> None:
    """Smoothing may move a good edge only as far as the detector's noise, so exact boxes pass through."""
    leeway = 3 * thing.noise * thing.size[axis]
    seen = sighting.size[axis]
    if reading == WHOLE:
        thing.size[axis] = min(max(thing.size[axis], seen - 1.5 * leeway), seen + 1.5 * leeway)
    if reading != BOTH_OFF:
        middle = sighting.center[axis] + (0.0, 0.5, -0.5, 0.0)[reading] * (seen - thing.size[axis])
        thing.center[axis] = min(max(thing.center[axis], middle - leeway), middle + leeway)
