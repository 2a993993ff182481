"""Corrects a thing from its detected box: the position comes from the good edges, and the size is held."""

import numpy as np

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.measures import chance, scale_of, speed_of
from qqstr_ros.srr.motion import combine, correct, shift, stride_of
from qqstr_ros.srr.readings import (
    BOTH_OFF,
    HIGH_OFF,
    LOW_OFF,
    WHOLE,
    Four,
    emerging_of,
    is_cut,
    lasting_odds,
    readings,
    restore,
    size_odds,
    sliver_of,
)
from qqstr_ros.srr.records import MODES, XX, X
from qqstr_ros.srr.sightings import strip_cover
from qqstr_ros.srr.sizes import edge_noise, follow_scale, is_supple, learn_noise, size_has_changed

_SHAPE_DRIFT = 5e-4  # variance of one size, for each stride that it travels
_TOWARDS = (0.0, 0.5, -0.5, 0.0)  # by reading: the centre lies this share of the excess length from the middle


@piece
def take_box(world: Record, thing: Record, sightings: np.ndarray, grid: Record) -> None:
    sighting = sightings[thing.sighting]
    learn_noise(world, thing, sighting)
    for axis in range(2):
        _note_cover(world, thing, sightings, grid, axis)
        _reconsider_cut(thing, axis)
    follow_scale(world, thing, sighting)
    slivers = sliver_of(thing, sighting, 0), sliver_of(thing, sighting, 1)
    read = _take_axis(world, thing, sighting, 0, slivers[0]), _take_axis(world, thing, sighting, 1, slivers[1])
    combine(world, thing)
    for axis in range(2):
        _keep_within_noise(thing, sighting, axis, read[axis])
        if read[axis] == WHOLE:
            thing.usual_size[axis] += chance(1.0, world.dt) * (thing.size[axis] - thing.usual_size[axis])
    thing.veiled = max(thing.odd_time[0], thing.odd_time[1]) > 0 and scale_of(sighting) < 0.8 * scale_of(thing)


@piece
def _note_cover(world: Record, thing: Record, sightings: np.ndarray, grid: Record, axis: int) -> None:
    """A cut is likely only where something covers the whole missing strip. Its coverer may be missed for a frame."""
    sighting = sightings[thing.sighting]
    missing = thing.mean_size[axis] - sighting.size[axis]
    for side in range(2):
        cover = sighting.cover[axis, side]
        if cover > 0 and missing > 0.12 * thing.mean_size[axis] and not sighting.blocked[axis, side]:
            cover = strip_cover(world, sightings, thing.sighting, grid, axis, side, 0.8 * missing)
        cover = max(cover, thing.cover[axis, side] * (0.85 if thing.cut[axis, side] > 0 else 0.5))
        thing.cover[axis, side] = 0.0 if sighting.clear[axis, side] else cover


@piece
def _reconsider_cut(thing: Record, axis: int) -> None:
    """Which end a shallow cut is on is a guess. As it deepens, the cover may show that it was the other."""
    for side in range(2):
        depth = thing.cut[axis, side]
        deep = depth > 0.15 * thing.size[axis] and thing.cut[axis, 1 - side] < 0.25 * depth
        if deep and thing.cover[axis, side] < 0.45 and thing.cover[axis, 1 - side] > 0.9:
            shift(thing, axis, depth * (1 - 2 * side))
            thing.cut[axis, side], thing.cut[axis, 1 - side] = 0.0, thing.cut[axis, 1 - side] + depth
            return


@piece
def _take_axis(world: Record, thing: Record, sighting: Record, axis: int, sliver: float) -> int:
    size, seen, middle = thing.mean_size[axis], sighting.size[axis], sighting.center[axis]
    low_cover, high_cover = max(thing.cover[axis, 0], sliver), max(thing.cover[axis, 1], sliver)
    covered = max(low_cover, high_cover)
    noise = edge_noise(thing, size)
    # Turning changes its shape, but under cover a slow cut would pass for that.
    drift = world.dt * (1e-4 + _SHAPE_DRIFT * speed_of(thing) / stride_of(world, thing))
    thing.size_variance[axis] += (
        size * size * drift * (0.1 if covered > 0.3 else 30.0 if is_supple(world, thing) else 1.0)
    )
    variance = thing.size_variance[axis] + 2 * noise
    odds = size_odds(size, seen, variance, low_cover, high_cover, emerging_of(world, thing, axis))
    reading, center, spread = _read(thing, sighting, axis, odds, variance, noise)

    if size_has_changed(world, thing, axis, reading, seen, (0.0, low_cover, high_cover, covered)[reading]):
        if not thing.whole[axis] and abs(low_cover - high_cover) > 0.5:
            reading = LOW_OFF if low_cover > high_cover else HIGH_OFF
        shift(thing, axis, -_TOWARDS[reading] * (seen - size))
        thing.mean_size[axis], thing.size_variance[axis], thing.odd_time[axis] = seen, 2 * noise, 0.0
        reading, center, spread = WHOLE, middle, noise / 2
    elif reading == WHOLE:
        gain = thing.size_variance[axis] / variance
        thing.mean_size[axis] += gain * (seen - size)
        thing.size_variance[axis] *= 1 - gain
        if covered < 0.3:
            thing.whole[axis] = True
    correct(thing, axis, center, spread)
    return reading


@piece
def _read(
    thing: Record, sighting: Record, axis: int, odds: Four, variance: float, noise: float
) -> tuple[int, float, float]:
    """The likeliest reading of an axis, with the centre that it implies and that centre's variance."""
    size, middle, excess = thing.mean_size[axis], sighting.center[axis], sighting.size[axis] - thing.mean_size[axis]
    loose = noise + thing.size_variance[axis] / 4
    whole, low, high, both = _weigh(thing, axis, odds, middle, excess, loose)
    held, held_center = 0.0, 0.0
    if is_cut(thing, axis) and excess < 0:
        again, length = restore(thing, sighting, axis)
        same, low_moved, high_moved, _ = _weigh(
            thing, axis, lasting_odds(thing, axis, length, variance), again, length - size, loose
        )
        # An end that was clear stays the better guide; one that was cut serves if it is cut as before.
        if thing.cut[axis, 1] == 0:
            low, held, held_center = low + same + low_moved, high_moved, again - (length - size) / 2
        elif thing.cut[axis, 0] == 0:
            high, held, held_center = high + same + high_moved, low_moved, again + (length - size) / 2
        else:
            held = same + low_moved + high_moved
            held_center = again + (length - size) / 2 * (low_moved - high_moved) / held
    best = max(whole, low, high, both + held)
    if best == whole:
        return WHOLE, middle, noise / 2
    if best == max(low, high):
        reading = LOW_OFF if best == low else HIGH_OFF
        return reading, middle + _TOWARDS[reading] * excess, 1.5 * noise
    slack = abs(excess) / 2
    center = min(max(held_center if held > both else thing.center[axis], middle - slack), middle + slack)
    if held > both:
        return BOTH_OFF, 0.97 * center + 0.03 * middle, 2 * noise + (0.02 * size) ** 2
    return BOTH_OFF, 0.9 * center + 0.1 * middle, noise + slack * slack / 4


@piece
def _weigh(thing: Record, axis: int, odds: Four, middle: float, excess: float, noise: float) -> Four:
    whole = low = high = both = 0.0
    for mode in range(MODES):
        state, weight = thing.filters[mode, axis], thing.mode[mode]
        a, b, c, d = readings(odds, middle - state[X], excess, state[XX], noise)
        whole, low, high, both = whole + weight * a, low + weight * b, high + weight * c, both + weight * d
    return whole, low, high, both


@piece
def _keep_within_noise(thing: Record, sighting: Record, axis: int, reading: int) -> None:
    """Smoothing may move a good edge only as far as the detector's noise, so exact boxes pass through."""
    size, seen = thing.mean_size[axis], sighting.size[axis]
    leeway = 3 * thing.noise * size
    if reading == WHOLE or 0 < seen - size < 0.15 * size:
        size = min(max(size, seen - 1.5 * leeway), seen + 1.5 * leeway)
    middle = sighting.center[axis] + _TOWARDS[reading] * (seen - size)
    if reading == BOTH_OFF:
        leeway += abs(seen - size) / 2
    center = min(max(thing.center[axis], middle - leeway), middle + leeway)
    thing.center[axis], thing.size[axis] = center, size
    missing = max(size - seen, 0.0) if reading != WHOLE else 0.0
    low = (0.0, missing, 0.0, min(max(sighting.center[axis] - center + missing / 2, 0.0), missing))[reading]
    thing.cut[axis, 0], thing.cut[axis, 1] = low, missing - low
