"""Which object may each detection show, and how much better an explanation is it than a ghost or a new object?"""

import math

import numpy as np

from qqstr_ros.scene.boxes import grown, iou, ramp, union
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.detections import FAINT
from qqstr_ros.srr.association.looks import appearance_odds, label_odds, shown_share
from qqstr_ros.srr.association.records import Detection, Extra, Pair
from qqstr_ros.srr.depth import tolerance_at
from qqstr_ros.srr.filtering.motion import AGILE, REST, stride_of
from qqstr_ros.srr.filtering.readings import (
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
from qqstr_ros.srr.grid import Grid, build, insert, overlapping
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import TARGET, box_of, is_hand, is_unwatched, scale_of, speed_of
from qqstr_ros.srr.places import Boxed, Placed
from qqstr_ros.srr.records import COVER, NOBODY, Track, World

FILTER_MEMORY = 0.25  # seconds for which an unseen object's own filters still say where it is
PAIRS_EACH = 8  # the best are kept for each detection

_LEAST_NOISE = 0.02  # even a steady detector errs when objects move fast or cross
_SURE = 100.0  # log-odds
_FLIGHT = 0.8  # picture widths a second
_LEAPS = 0.02  # share of frames
_CLUTTER = 0.1  # ghosts and new objects a frame


@piece
def index_reach(world: World, tracks: Rows[Track], beams: np.ndarray, slots: np.ndarray, grid: Grid) -> None:
    """Index the areas in which each object could be seen now."""
    grid.count = 0
    for slot in slots:
        track = tracks[slot]
        track.detection = track.bidder = track.twin = NOBODY
        track.price = track.twin_odds = 0.0
        reach = (math.inf, math.inf, -math.inf, -math.inf)
        if _filters_hold(world, track) and track.depth > 0:
            spread = math.sqrt(max(track.filters[AGILE, 0, XX], track.filters[AGILE, 1, XX]))
            spread = 3 * max(spread, _leap(world, track))
            reach = grown(box_of(track), spread, spread)
        if track.misses:
            for place in beams[slot, : track.hypotheses]:
                if place.depth > 0:
                    wander = 2 * _wander(world, track, place)
                    reach = union(reach, grown(box_of(place), 2 * place.sigma[0] + wander, 2 * place.sigma[1] + wander))
        if reach[0] < reach[2]:
            insert(grid, slot, reach)
    build(grid, world.picture)


@piece
def _filters_hold(world: World, track: Track) -> bool:
    return track.misses <= 1 or world.time - track.last_seen <= FILTER_MEMORY


@piece
def may_be_flying(world: World, track: Track) -> bool:
    """One sure detection of a small object says nothing of its speed, and its next box may be far from the first."""
    return track.hits == 1 and not track.misses and track.evidence > 0.6 and scale_of(track) < 0.03 * world.picture[0]


@piece
def _leap(world: World, track: Track) -> float:
    """How far from its prediction an object lands when it starts, stops or turns all at once."""
    if may_be_flying(world, track):
        return _FLIGHT * world.picture[0] * min(world.dt, 0.05)
    return min(6 * stride_of(world, track) + 0.7 * speed_of(track), 2.5 * world.picture[0]) * min(world.dt, 0.15)


@piece
def _wander(world: World, track: Track, place: Hypothesis) -> float:
    """How far from a hypothesis the object may turn up, as nobody saw what happened to it."""
    return stride_of(world, track) * min(0.1 + 3 * (world.time - track.last_seen), 0.6 if place.overlooked else 0.8)


@piece
def list_pairs(
    world: World,
    tracks: Rows[Track],
    beams: np.ndarray,
    detection: Detection,
    extra: Extra,
    grid: Grid,
    pairs: Rows[Pair],
) -> None:
    """Write a detection's best pairs, from its `first_pair` on."""
    clutter = _clutter_density(world, detection)
    detection.pairs = 0
    for slot in overlapping(grid, box_of(detection)):
        track = tracks[slot]
        if track.inferred != (detection.label == COVER) or are_told_apart(track, detection):
            continue
        if _is_too_large(world, track, detection) or (detection.score < FAINT and not _is_continued(track, detection)):
            continue
        odds = (
            label_odds(world, track, detection.label)
            * (1.0 if track.id else 0.03)
            * depth_odds(world, track, detection)
        )
        if detection.flags & track.flags & TARGET:
            odds *= 100
        if world.has_appearance:
            odds *= appearance_odds(track, extra.appearance, shown_share(track, detection))
        density, hypothesis = _box_density(world, tracks, track, beams[slot], detection)
        if odds * density > clutter:
            _keep_pair(detection, pairs, slot, hypothesis, math.log(odds * density / clutter))


@piece
def pair_by_instance(
    world: World, tracks: Rows[Track], beams: np.ndarray, slots: np.ndarray, detection: Detection, pairs: Rows[Pair]
) -> bool:
    """A detector that follows objects itself has seen more than their boxes, so its word is taken."""
    for slot in slots[: len(slots) if detection.instance else 0]:
        track = tracks[slot]
        if track.instance == detection.instance:
            hypothesis = _box_density(world, tracks, track, beams[slot], detection)[1]
            detection.pairs = 0
            _keep_pair(detection, pairs, slot, hypothesis if _filters_hold(world, track) else max(hypothesis, 0), _SURE)
            return True
    return False


@piece
def are_told_apart(known: Track, new: Track | Detection) -> bool:
    """A target keeps its instance for good, where any other object may be found anew under another."""
    return known.instance != 0 and known.instance != new.instance and known.flags & ~new.flags & TARGET != 0


@piece
def _is_continued(track: Track, detection: Detection) -> bool:
    return not track.misses and detection.score > 0.4 * FAINT and iou(box_of(track), box_of(detection)) > 0.5


@piece
def _is_too_large(world: World, track: Track, detection: Detection) -> bool:
    """A seen object's box may merge with another's; one that was hidden is not taken to have grown."""
    returning = world.time - track.last_seen > 0.5 or world.time - track.returned < 1.0
    limit = (1.4 if returning and not is_hand(track) else 3.0) + 4 * track.noise
    too_wide = track.whole[0] > 0 and detection.size[0] > limit * track.size[0] + 2
    return too_wide or (track.whole[1] > 0 and detection.size[1] > limit * track.size[1] + 2)


@piece
def _clutter_density(world: World, detection: Detection) -> float:
    """Density, over its four edges, of a box that shows no known object: anywhere, or on top of a better box."""
    sizes = max(detection.size[0], 0.03 * world.picture[0]) * max(detection.size[1], 0.03 * world.picture[0])
    weak = 0.05 + 5 * world.birth_rate + 3 * (1 - detection.score) ** 2
    anywhere = _CLUTTER * weak / (world.picture[0] * world.picture[1] * 4 * sizes)
    doubled = (1.02 - detection.score) * 10 ** (4 * ramp(detection.double, 0.5, 0.9) - 1.5) * (detection.double > 0.5)
    return anywhere + doubled / (sizes * sizes)


@piece
def depth_odds(world: World, track: Track, detection: Boxed) -> float:
    if not (track.has_depth and detection.depth > 0):
        return 1.0
    leeway = max(track.extent[0], track.extent[1], track.extent[2]) + 3 * tolerance_at(world, detection.depth)
    return 0.02 + 1 / (1 + ((detection.depth - track.depth) / (leeway * (2 if track.misses else 1))) ** 4)


@piece
def _keep_pair(detection: Detection, pairs: Rows[Pair], slot: int, hypothesis: int, gain: float) -> None:
    index = detection.first_pair + detection.pairs
    if detection.pairs < PAIRS_EACH:
        detection.pairs += 1
    else:
        index = detection.first_pair
        for other in range(index + 1, index + PAIRS_EACH):
            if pairs[other].gain < pairs[index].gain:
                index = other
        if pairs[index].gain >= gain:
            return
    pairs[index].track, pairs[index].hypothesis, pairs[index].gain = slot, hypothesis, gain


@piece
def _box_density(
    world: World, tracks: Rows[Track], track: Track, beam: Rows[Hypothesis], detection: Detection
) -> tuple[float, int]:
    """The density of the detection's box if it shows the object, and the hypothesis that explains it best."""
    total, best, chosen = 0.0, 0.0, NOBODY
    if _filters_hold(world, track):
        x_odds, y_odds = _size_odds(world, track, track, detection, 0), _size_odds(world, track, track, detection, 1)
        for mode in range(MODES):
            x, y = track.filters[mode, 0], track.filters[mode, 1]
            total += (
                track.mode[mode]
                * _axis_density(track, track, detection, 0, x_odds, x[X], x[XX])
                * _axis_density(track, track, detection, 1, y_odds, y[X], y[XX])
            )
        leap = _leap(world, track) ** 2
        total += (
            _LEAPS
            * (1 - 0.9 * track.mode[REST])
            * _axis_density(track, track, detection, 0, x_odds, track.center[0], track.sigma[0] ** 2 + leap)
            * _axis_density(track, track, detection, 1, y_odds, track.center[1], track.sigma[1] ** 2 + leap)
        )
        if track.misses:
            shown = 0.0
            for place in beam[: track.hypotheses]:
                shown += place.weight * place.shown
            total *= 0.02 + 0.5 * shown
        best = total
    if track.misses:
        for index in range(track.hypotheses):
            container = beam[index].container
            held = container != NOBODY and is_hand(tracks[container])
            density = (1.001 - track.gone) * _place_density(world, track, beam[index], held, detection)
            if container != NOBODY and not held and is_unwatched(world, tracks[container]):
                density *= 0.005  # its container would show first
            total += density
            if density > best:
                best, chosen = density, index
    return total, chosen


@piece
def _place_density(world: World, track: Track, place: Hypothesis, held: bool, detection: Detection) -> float:
    wander = _wander(world, track, place)
    for axis in range(2):
        apart = abs(detection.center[axis] - place.center[axis]) - (detection.size[axis] + place.size[axis]) / 2
        if apart > 3 * (wander + place.sigma[axis]) or place.depth <= 0:
            return 0.0
    near, far = 0.8, 0.2
    for axis in range(2):
        odds, variance = _size_odds(world, track, place, detection, axis), place.sigma[axis] ** 2
        near *= _axis_density(track, place, detection, axis, odds, place.center[axis], variance)
        far *= _axis_density(track, place, detection, axis, odds, place.center[axis], variance + wander * wander)
    # What is hidden seldom shows in any one frame, and what is under a cup less often still.
    shows = 0.3 * place.shown + (0.02 if place.container == NOBODY or held else 0.006 if place.dropped else 0.001)
    return (place.weight + 1e-3) * shows * (near + far)


@piece
def _edge_variance(track: Track, size: float) -> float:
    return (track.noise * track.noise + _LEAST_NOISE * _LEAST_NOISE) * size * size + 0.25


@piece
def _size_odds(world: World, track: Track, place: Placed, detection: Detection, axis: int) -> Four:
    size = place.size[axis]
    change = 0.03 * min(world.time - track.last_seen, 0.3) * (10 if is_hand(track) else 1 + track.moving)
    change += 0.005 * min(speed_of(track) / (3 * stride_of(world, track)), 1.0)  # blur and hands
    unusual = max(track.usual_size[axis] - size, 0.0)
    variance = 2 * _edge_variance(track, size) + track.size_variance[axis] + change * size * size + unusual * unusual
    least = 0.3 if track.misses > 2 else 0.0
    low = max(detection.cover[axis, 0], 0.75 * track.cover[axis, 0] * (track.misses <= 2), least)
    high = max(detection.cover[axis, 1], 0.75 * track.cover[axis, 1] * (track.misses <= 2), least)
    sliver = sliver_of(track, detection, axis)
    emerging = emerging_of(world, track, axis)
    return size_odds(size, detection.size[axis], variance, max(low, sliver), max(high, sliver), emerging)


@piece
def _axis_density(
    track: Track, place: Placed, detection: Detection, axis: int, odds: Four, center: float, variance: float
) -> float:
    size = place.size[axis]
    error, excess = detection.center[axis] - center, detection.size[axis] - size
    noise = _edge_variance(track, size)
    whole, low, high, both = readings(odds, error, excess, variance, noise)
    density = whole + low + high + both
    if is_cut(track, axis) and track.misses <= 1:
        middle, length = restore(track, detection, axis)
        odds = lasting_odds(track, axis, length, 2 * noise)
        whole, low, high, both = readings(odds, middle - center, length - size, variance, noise)
        density += whole + low + high
    return density
