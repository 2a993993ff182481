"""Which thing may each sighting show, and how much better an explanation is it than a ghost or a new thing?"""

import math

import numpy as np

from qqstr_ros.scene.boxes import grown, iou, ramp, union
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.depth import tolerance_at
from qqstr_ros.srr.grid import build, insert, overlapping
from qqstr_ros.srr.looks import appearance_odds, label_odds, shown_share
from qqstr_ros.srr.measures import TARGET, box_of, is_hand, is_unwatched, scale_of, speed_of
from qqstr_ros.srr.motion import AGILE, REST, stride_of
from qqstr_ros.srr.readings import Four, emerging_of, is_cut, lasting_odds, readings, restore, size_odds, sliver_of
from qqstr_ros.srr.records import COVER, MODES, NOBODY, XX, X
from qqstr_ros.srr.sightings import FAINT

FILTER_MEMORY = 0.25  # seconds for which an unseen thing's own filters still say where it is
PAIRS_EACH = 8  # the best are kept for each sighting

_LEAST_NOISE = 0.02  # even a steady detector errs when things move fast or cross
_SURE = 100.0  # log-odds
_FLIGHT = 0.8  # picture widths a second
_LEAPS = 0.02  # share of frames
_CLUTTER = 0.1  # ghosts and new things a frame


@piece
def index_reach(world: Record, things: np.ndarray, beams: np.ndarray, slots: np.ndarray, grid: Record) -> None:
    """Index the areas in which each thing could be seen now."""
    grid.count = 0
    for slot in slots:
        thing = things[slot]
        thing.sighting = thing.bidder = thing.twin = NOBODY
        thing.price = thing.twin_odds = 0.0
        reach = (math.inf, math.inf, -math.inf, -math.inf)
        if _filters_hold(world, thing) and thing.depth > 0:
            spread = math.sqrt(max(thing.filters[AGILE, 0, XX], thing.filters[AGILE, 1, XX]))
            spread = 3 * max(spread, _leap(world, thing))
            reach = grown(box_of(thing), spread, spread)
        if thing.misses:
            for place in beams[slot, : thing.hypotheses]:
                if place.depth > 0:
                    wander = 2 * _wander(world, thing, place)
                    reach = union(reach, grown(box_of(place), 2 * place.sigma[0] + wander, 2 * place.sigma[1] + wander))
        if reach[0] < reach[2]:
            insert(grid, slot, reach)
    build(grid, world.picture)


@piece
def _filters_hold(world: Record, thing: Record) -> bool:
    return thing.misses <= 1 or world.time - thing.last_seen <= FILTER_MEMORY


@piece
def may_be_flying(world: Record, thing: Record) -> bool:
    """One sure sighting of a small thing says nothing of its speed, and its next box may be far from the first."""
    return thing.hits == 1 and not thing.misses and thing.evidence > 0.6 and scale_of(thing) < 0.03 * world.picture[0]


@piece
def _leap(world: Record, thing: Record) -> float:
    """How far from its prediction a thing lands when it starts, stops or turns all at once."""
    if may_be_flying(world, thing):
        return _FLIGHT * world.picture[0] * min(world.dt, 0.05)
    return min(6 * stride_of(world, thing) + 0.7 * speed_of(thing), 2.5 * world.picture[0]) * min(world.dt, 0.15)


@piece
def _wander(world: Record, thing: Record, place: Record) -> float:
    """How far from a hypothesis the thing may turn up, as nobody saw what happened to it."""
    return stride_of(world, thing) * min(0.1 + 3 * (world.time - thing.last_seen), 0.6 if place.overlooked else 0.8)


@piece
def list_pairs(
    world: Record,
    things: np.ndarray,
    beams: np.ndarray,
    sighting: Record,
    extra: Record,
    grid: Record,
    pairs: np.ndarray,
) -> None:
    """Write a sighting's best pairs, from its `first_pair` on."""
    clutter = _clutter_density(world, sighting)
    sighting.pairs = 0
    for slot in overlapping(grid, box_of(sighting)):
        thing = things[slot]
        if thing.inferred != (sighting.label == COVER) or are_told_apart(thing, sighting):
            continue
        if _is_too_large(world, thing, sighting) or (sighting.score < FAINT and not _is_continued(thing, sighting)):
            continue
        odds = (
            label_odds(world, thing, sighting.label) * (1.0 if thing.id else 0.03) * depth_odds(world, thing, sighting)
        )
        if sighting.flags & thing.flags & TARGET:
            odds *= 100
        if world.has_appearance:
            odds *= appearance_odds(thing, extra.appearance, shown_share(thing, sighting))
        density, hypothesis = _box_density(world, things, thing, beams[slot], sighting)
        if odds * density > clutter:
            _keep_pair(sighting, pairs, slot, hypothesis, math.log(odds * density / clutter))


@piece
def pair_by_instance(
    world: Record, things: np.ndarray, beams: np.ndarray, slots: np.ndarray, sighting: Record, pairs: np.ndarray
) -> bool:
    """A detector that follows objects itself has seen more than their boxes, so its word is taken."""
    for slot in slots[: len(slots) if sighting.instance else 0]:
        thing = things[slot]
        if thing.instance == sighting.instance:
            hypothesis = _box_density(world, things, thing, beams[slot], sighting)[1]
            sighting.pairs = 0
            _keep_pair(sighting, pairs, slot, hypothesis if _filters_hold(world, thing) else max(hypothesis, 0), _SURE)
            return True
    return False


@piece
def are_told_apart(known: Record, new: Record) -> bool:
    """A target keeps its instance for good, where any other object may be found anew under another."""
    return known.instance != 0 and known.instance != new.instance and known.flags & ~new.flags & TARGET != 0


@piece
def _is_continued(thing: Record, sighting: Record) -> bool:
    return not thing.misses and sighting.score > 0.4 * FAINT and iou(box_of(thing), box_of(sighting)) > 0.5


@piece
def _is_too_large(world: Record, thing: Record, sighting: Record) -> bool:
    """A seen thing's box may merge with another's; one that was hidden is not taken to have grown."""
    returning = world.time - thing.last_seen > 0.5 or world.time - thing.returned < 1.0
    limit = (1.4 if returning and not is_hand(thing) else 3.0) + 4 * thing.noise
    too_wide = thing.whole[0] > 0 and sighting.size[0] > limit * thing.size[0] + 2
    return too_wide or (thing.whole[1] > 0 and sighting.size[1] > limit * thing.size[1] + 2)


@piece
def _clutter_density(world: Record, sighting: Record) -> float:
    """Density, over its four edges, of a box that shows no known thing: anywhere, or on top of a better box."""
    sizes = max(sighting.size[0], 0.03 * world.picture[0]) * max(sighting.size[1], 0.03 * world.picture[0])
    weak = 0.05 + 5 * world.birth_rate + 3 * (1 - sighting.score) ** 2
    anywhere = _CLUTTER * weak / (world.picture[0] * world.picture[1] * 4 * sizes)
    doubled = (1.02 - sighting.score) * 10 ** (4 * ramp(sighting.double, 0.5, 0.9) - 1.5) * (sighting.double > 0.5)
    return anywhere + doubled / (sizes * sizes)


@piece
def depth_odds(world: Record, thing: Record, sighting: Record) -> float:
    if not (thing.has_depth and sighting.depth > 0):
        return 1.0
    leeway = max(thing.extent[0], thing.extent[1], thing.extent[2]) + 3 * tolerance_at(world, sighting.depth)
    return 0.02 + 1 / (1 + ((sighting.depth - thing.depth) / (leeway * (2 if thing.misses else 1))) ** 4)


@piece
def _keep_pair(sighting: Record, pairs: np.ndarray, slot: int, hypothesis: int, gain: float) -> None:
    index = sighting.first_pair + sighting.pairs
    if sighting.pairs < PAIRS_EACH:
        sighting.pairs += 1
    else:
        index = sighting.first_pair
        for other in range(index + 1, index + PAIRS_EACH):
            if pairs[other].gain < pairs[index].gain:
                index = other
        if pairs[index].gain >= gain:
            return
    pairs[index].thing, pairs[index].hypothesis, pairs[index].gain = slot, hypothesis, gain


@piece
def _box_density(
    world: Record, things: np.ndarray, thing: Record, beam: np.ndarray, sighting: Record
) -> tuple[float, int]:
    """The density of the sighting's box if it shows the thing, and the hypothesis that explains it best."""
    total, best, chosen = 0.0, 0.0, NOBODY
    if _filters_hold(world, thing):
        x_odds, y_odds = _size_odds(world, thing, thing, sighting, 0), _size_odds(world, thing, thing, sighting, 1)
        for mode in range(MODES):
            x, y = thing.filters[mode, 0], thing.filters[mode, 1]
            total += (
                thing.mode[mode]
                * _axis_density(thing, thing, sighting, 0, x_odds, x[X], x[XX])
                * _axis_density(thing, thing, sighting, 1, y_odds, y[X], y[XX])
            )
        leap = _leap(world, thing) ** 2
        total += (
            _LEAPS
            * (1 - 0.9 * thing.mode[REST])
            * _axis_density(thing, thing, sighting, 0, x_odds, thing.center[0], thing.sigma[0] ** 2 + leap)
            * _axis_density(thing, thing, sighting, 1, y_odds, thing.center[1], thing.sigma[1] ** 2 + leap)
        )
        if thing.misses:
            shown = 0.0
            for place in beam[: thing.hypotheses]:
                shown += place.weight * place.shown
            total *= 0.02 + 0.5 * shown
        best = total
    if thing.misses:
        for index in range(thing.hypotheses):
            container = beam[index].container
            held = container != NOBODY and is_hand(things[container])
            density = (1.001 - thing.gone) * _place_density(world, thing, beam[index], held, sighting)
            if container != NOBODY and not held and is_unwatched(world, things[container]):
                density *= 0.005  # its container would show first
            total += density
            if density > best:
                best, chosen = density, index
    return total, chosen


@piece
def _place_density(world: Record, thing: Record, place: Record, held: bool, sighting: Record) -> float:
    wander = _wander(world, thing, place)
    for axis in range(2):
        apart = abs(sighting.center[axis] - place.center[axis]) - (sighting.size[axis] + place.size[axis]) / 2
        if apart > 3 * (wander + place.sigma[axis]) or place.depth <= 0:
            return 0.0
    near, far = 0.8, 0.2
    for axis in range(2):
        odds, variance = _size_odds(world, thing, place, sighting, axis), place.sigma[axis] ** 2
        near *= _axis_density(thing, place, sighting, axis, odds, place.center[axis], variance)
        far *= _axis_density(thing, place, sighting, axis, odds, place.center[axis], variance + wander * wander)
    # What is hidden seldom shows in any one frame, and what is under a cup less often still.
    shows = 0.3 * place.shown + (0.02 if place.container == NOBODY or held else 0.006 if place.dropped else 0.001)
    return (place.weight + 1e-3) * shows * (near + far)


@piece
def _edge_variance(thing: Record, size: float) -> float:
    return (thing.noise * thing.noise + _LEAST_NOISE * _LEAST_NOISE) * size * size + 0.25


@piece
def _size_odds(world: Record, thing: Record, place: Record, sighting: Record, axis: int) -> Four:
    size = place.size[axis]
    change = 0.03 * min(world.time - thing.last_seen, 0.3) * (10 if is_hand(thing) else 1 + thing.moving)
    change += 0.005 * min(speed_of(thing) / (3 * stride_of(world, thing)), 1.0)  # blur and hands
    unusual = max(thing.usual_size[axis] - size, 0.0)
    variance = 2 * _edge_variance(thing, size) + thing.size_variance[axis] + change * size * size + unusual * unusual
    least = 0.3 if thing.misses > 2 else 0.0
    low = max(sighting.cover[axis, 0], 0.75 * thing.cover[axis, 0] * (thing.misses <= 2), least)
    high = max(sighting.cover[axis, 1], 0.75 * thing.cover[axis, 1] * (thing.misses <= 2), least)
    sliver = sliver_of(thing, sighting, axis)
    emerging = emerging_of(world, thing, axis)
    return size_odds(size, sighting.size[axis], variance, max(low, sliver), max(high, sliver), emerging)


@piece
def _axis_density(
    thing: Record, place: Record, sighting: Record, axis: int, odds: Four, center: float, variance: float
) -> float:
    size = place.size[axis]
    error, excess = sighting.center[axis] - center, sighting.size[axis] - size
    noise = _edge_variance(thing, size)
    whole, low, high, both = readings(odds, error, excess, variance, noise)
    density = whole + low + high + both
    if is_cut(thing, axis) and thing.misses <= 1:
        middle, length = restore(thing, sighting, axis)
        odds = lasting_odds(thing, axis, length, 2 * noise)
        whole, low, high, both = readings(odds, middle - center, length - size, variance, noise)
        density += whole + low + high
    return density
