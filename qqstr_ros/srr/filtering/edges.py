"""Corrects an object from its detected box: the position comes from the good edges, and the size is held."""

from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.detections import strip_cover
from qqstr_ros.srr.association.records import Detection
from qqstr_ros.srr.filtering.motion import combine, correct, shift, stride_of
from qqstr_ros.srr.filtering.readings import (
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
from qqstr_ros.srr.filtering.records import MODES, XX, X
from qqstr_ros.srr.filtering.sizes import edge_noise, follow_scale, is_supple, learn_noise, size_has_changed
from qqstr_ros.srr.grid import Grid
from qqstr_ros.srr.measures import chance, is_watched, scale_of, speed_of
from qqstr_ros.srr.records import Track, World

_SHAPE_DRIFT = 5e-4  # variance of one size, for each stride that it travels
_TOWARDS = (0.0, 0.5, -0.5, 0.0)  # by reading: the centre lies this share of the excess length from the middle


@piece
def take_box(world: World, track: Track, detections: Rows[Detection], grid: Grid) -> None:
    detection = detections[track.detection]
    learn_noise(world, track, detection)
    for axis in range(2):
        _note_cover(world, track, detections, grid, axis)
        _reconsider_cut(track, axis)
    follow_scale(world, track, detection)
    slivers = sliver_of(track, detection, 0), sliver_of(track, detection, 1)
    read = _take_axis(world, track, detection, 0, slivers[0]), _take_axis(world, track, detection, 1, slivers[1])
    combine(world, track)
    for axis in range(2):
        _keep_within_noise(track, detection, axis, read[axis])
        if read[axis] == WHOLE:
            track.usual_size[axis] += chance(1.0, world.dt) * (track.size[axis] - track.usual_size[axis])
    track.has_unseen_occluder = max(track.odd_time[0], track.odd_time[1]) > 0 and scale_of(detection) < 0.8 * scale_of(
        track
    )


@piece
def _note_cover(world: World, track: Track, detections: Rows[Detection], grid: Grid, axis: int) -> None:
    """A cut is likely only where something covers the whole missing strip. Its occluder may be missed for a frame."""
    detection = detections[track.detection]
    missing = track.mean_size[axis] - detection.size[axis]
    for side in range(2):
        cover = detection.cover[axis, side]
        if cover > 0 and missing > 0.12 * track.mean_size[axis] and not detection.blocked[axis, side]:
            cover = strip_cover(world, detections, track.detection, grid, axis, side, 0.8 * missing)
        cover = max(cover, track.cover[axis, side] * (0.85 if track.cut[axis, side] > 0 else 0.5))
        track.cover[axis, side] = 0.0 if detection.clear[axis, side] else cover


@piece
def _reconsider_cut(track: Track, axis: int) -> None:
    """Which end a shallow cut is on is a guess. As it deepens, the cover may show that it was the other."""
    for side in range(2):
        depth = track.cut[axis, side]
        deep = depth > 0.15 * track.size[axis] and track.cut[axis, 1 - side] < 0.25 * depth
        if deep and track.cover[axis, side] < 0.45 and track.cover[axis, 1 - side] > 0.9:
            shift(track, axis, depth * (1 - 2 * side))
            track.cut[axis, side], track.cut[axis, 1 - side] = 0.0, track.cut[axis, 1 - side] + depth
            return


@piece
def _take_axis(world: World, track: Track, detection: Detection, axis: int, sliver: float) -> int:
    size, seen, middle = track.mean_size[axis], detection.size[axis], detection.center[axis]
    low_cover, high_cover = max(track.cover[axis, 0], sliver), max(track.cover[axis, 1], sliver)
    covered = max(low_cover, high_cover)
    noise = edge_noise(track, size)
    # Turning changes its shape, but under cover a slow cut would pass for that.
    drift = world.dt * (1e-4 + _SHAPE_DRIFT * speed_of(track) / stride_of(world, track))
    track.size_variance[axis] += (
        size * size * drift * (0.1 if covered > 0.3 else 30.0 if is_supple(world, track) else 1.0)
    )
    variance = track.size_variance[axis] + 2 * noise
    odds = size_odds(size, seen, variance, low_cover, high_cover, emerging_of(world, track, axis))
    reading, center, spread = _read(track, detection, axis, odds, variance, noise)
    # The segmenter reports whatever covers a target, so that an end with no cover is the target's own.
    if is_watched(track) and reading != WHOLE and seen < size and abs(low_cover - high_cover) > 0.8:
        reading = LOW_OFF if low_cover > high_cover else HIGH_OFF
        center, spread = middle + _TOWARDS[reading] * (seen - size), 1.5 * noise

    if size_has_changed(world, track, axis, reading, seen, (0.0, low_cover, high_cover, covered)[reading]):
        if not track.whole[axis] and abs(low_cover - high_cover) > 0.5:
            reading = LOW_OFF if low_cover > high_cover else HIGH_OFF
        shift(track, axis, -_TOWARDS[reading] * (seen - size))
        track.mean_size[axis], track.size_variance[axis], track.odd_time[axis] = seen, 2 * noise, 0.0
        reading, center, spread = WHOLE, middle, noise / 2
    elif reading == WHOLE:
        gain = track.size_variance[axis] / variance
        track.mean_size[axis] += gain * (seen - size)
        track.size_variance[axis] *= 1 - gain
        if covered < 0.3:
            track.whole[axis] = True
    correct(track, axis, center, spread)
    return reading


@piece
def _read(
    track: Track, detection: Detection, axis: int, odds: Four, variance: float, noise: float
) -> tuple[int, float, float]:
    """The likeliest reading of an axis, with the centre that it implies and that centre's variance."""
    size, middle, excess = track.mean_size[axis], detection.center[axis], detection.size[axis] - track.mean_size[axis]
    loose = noise + track.size_variance[axis] / 4
    whole, low, high, both = _weigh(track, axis, odds, middle, excess, loose)
    held, held_center = 0.0, 0.0
    if is_cut(track, axis) and excess < 0:
        again, length = restore(track, detection, axis)
        same, low_moved, high_moved, _ = _weigh(
            track, axis, lasting_odds(track, axis, length, variance), again, length - size, loose
        )
        # An end that was clear stays the better guide; one that was cut serves if it is cut as before.
        if track.cut[axis, 1] == 0:
            low, held, held_center = low + same + low_moved, high_moved, again - (length - size) / 2
        elif track.cut[axis, 0] == 0:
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
    center = min(max(held_center if held > both else track.center[axis], middle - slack), middle + slack)
    if held > both:
        return BOTH_OFF, 0.97 * center + 0.03 * middle, 2 * noise + (0.02 * size) ** 2
    return BOTH_OFF, 0.9 * center + 0.1 * middle, noise + slack * slack / 4


@piece
def _weigh(track: Track, axis: int, odds: Four, middle: float, excess: float, noise: float) -> Four:
    whole = low = high = both = 0.0
    for mode in range(MODES):
        state, weight = track.filters[mode, axis], track.mode[mode]
        a, b, c, d = readings(odds, middle - state[X], excess, state[XX], noise)
        whole, low, high, both = whole + weight * a, low + weight * b, high + weight * c, both + weight * d
    return whole, low, high, both


@piece
def _keep_within_noise(track: Track, detection: Detection, axis: int, reading: int) -> None:
    """Smoothing may move a good edge only as far as the detector's noise, so exact boxes pass through."""
    size, seen = track.mean_size[axis], detection.size[axis]
    leeway = 3 * track.noise * size
    if reading == WHOLE or 0 < seen - size < 0.15 * size:
        size = min(max(size, seen - 1.5 * leeway), seen + 1.5 * leeway)
    middle = detection.center[axis] + _TOWARDS[reading] * (seen - size)
    if reading == BOTH_OFF:
        leeway += abs(seen - size) / 2
    center = min(max(track.center[axis], middle - leeway), middle + leeway)
    track.center[axis], track.size[axis] = center, size
    missing = max(size - seen, 0.0) if reading != WHOLE else 0.0
    low = (0.0, missing, 0.0, min(max(detection.center[axis] - center + missing / 2, 0.0), missing))[reading]
    track.cut[axis, 0], track.cut[axis, 1] = low, missing - low
