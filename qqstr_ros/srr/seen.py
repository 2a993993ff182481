"""Updates a thing from the sighting that was assigned to it."""

import math

import numpy as np

from qqstr_ros.scene.boxes import iou, ramp
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.association import FILTER_MEMORY, may_be_flying
from qqstr_ros.srr.depth import height_at
from qqstr_ros.srr.edges import take_box
from qqstr_ros.srr.history import remember
from qqstr_ros.srr.looks import shown_share, take_looks
from qqstr_ros.srr.measures import box_of, chance, length, scale_of, speed_of
from qqstr_ros.srr.motion import combine, restart
from qqstr_ros.srr.population import note_arrival
from qqstr_ros.srr.records import NOBODY

_SLIVER = 0.25  # share of its box


@piece
def see_again(
    world: Record, thing: Record, beam: np.ndarray, sightings: np.ndarray, grid: Record, hypothesis: int
) -> None:
    """Take a thing's box, from where the best hypothesis had it if it was unseen."""
    sighting = sightings[thing.sighting]
    if thing.misses:
        _come_back(world, thing, beam, sighting, hypothesis)
    else:
        if may_be_flying(world, thing) and world.dt > 0 and iou(box_of(thing), box_of(sighting)) == 0:
            _take_off(world, thing, sighting)
        # A sliver may be of anything.
        thing.doubt *= max(0.1 + 0.5 * (1 - sighting.score), 0.9 * ramp(shown_share(thing, sighting), 0.7, 0.4))
        _count_miss(world, thing, 0.0)
    if thing.doubt < 0.01 or world.time - thing.found > 1.0:
        thing.hypotheses = 0
    take_box(world, thing, sightings, grid)


@piece
def _take_off(world: Record, thing: Record, sighting: Record) -> None:
    for axis in range(2):
        thing.velocity[axis] = (sighting.center[axis] - thing.seen_center[axis]) / world.dt
        thing.center[axis] = sighting.center[axis]
    restart(world, thing, 0.01)


@piece
def _count_miss(world: Record, thing: Record, missed: float) -> None:
    thing.miss_rate += 0.02 * (missed - thing.miss_rate)
    world.miss_rate += 0.005 * (missed - world.miss_rate)


@piece
def _come_back(world: Record, thing: Record, beam: np.ndarray, sighting: Record, hypothesis: int) -> None:
    unseen = world.time - thing.last_seen
    brief = unseen <= FILTER_MEMORY or thing.misses <= 1
    if brief or beam[0].shown > 0.7:
        _count_miss(world, thing, 1.0)
    # One ghost must not wipe out what is known of a hidden thing.
    thing.doubt = 0.0 if brief or beam[0].overlooked else 0.15 + 0.6 * (1 - sighting.score)
    thing.gone = thing.gone_time = 0.0
    thing.found = world.time
    if unseen > 0.5:
        thing.returned = world.time
    was_away = thing.emptied > 1 or (thing.sheltered and thing.misses > 1)
    if not brief or (was_away and world.time - thing.appeared > 0.5):
        note_arrival(world, thing, sighting, thing.last_seen)
    if hypothesis == NOBODY:
        combine(world, thing)
        return
    place = beam[hypothesis]
    if not brief and place.container != thing.holder:
        thing.holder, thing.grip = (place.container, 1.0) if place.dropped else (NOBODY, 0.0)
    miss = length(sighting.center[0] - place.center[0], sighting.center[1] - place.center[1])
    for axis in range(2):
        thing.center[axis], thing.size[axis] = place.center[axis], place.size[axis]
        thing.velocity[axis], thing.mean_size[axis] = place.velocity[axis], place.size[axis]
        thing.usual_size[axis] = place.size[axis]
        slack = abs(place.size[axis] - sighting.size[axis]) / 2
        thing.sigma[axis] = place.sigma[axis] + max(miss - 1.5 * slack, 0.0) + 0.02 * place.size[axis]
        thing.size_variance[axis] += (0.01 * min(unseen, 1.0) * place.size[axis]) ** 2
        thing.cover[axis, 0] = thing.cover[axis, 1] = thing.odd_time[axis] = 0.0
        thing.cut[axis, 0] = thing.cut[axis, 1] = 0.0
    thing.depth = place.depth
    thing.scale_variance += (0.05 * min(unseen, 1.0)) ** 2
    if not brief:
        thing.samples = 0
    restart(world, thing, 0.1 if speed_of(place) > 0.2 * scale_of(place) and place.container == NOBODY else 0.6)


@piece
def record_sighting(world: Record, thing: Record, sighting: Record, extra: Record, words: np.ndarray) -> None:
    """Note all else that a sighting tells, once the thing's box is up to date."""
    thing.attached = sighting.attached and (thing.attached or not thing.hits)
    thing.instance = sighting.instance
    take_looks(world, thing, sighting, extra, words)
    # Cover is fatter in the depth than in the picture, so the depth of a sliver is the cover's.
    if sighting.depth > 0 and not (thing.has_depth and shown_share(thing, sighting) < _SLIVER):
        _take_depth(world, thing, sighting, extra)
    for axis in range(2):
        thing.seen_center[axis], thing.seen_size[axis] = thing.center[axis], thing.size[axis]
        thing.visible_center[axis], thing.visible_size[axis] = sighting.center[axis], sighting.size[axis]
    suspect = (sighting.crowding > 0.4 and not (world.amodal and sighting.score > 0.7)) or sighting.part > 0.85
    gain = (sighting.score**4 + 0.1 * sighting.score) * (0.15 if suspect and sighting.score < 0.995 else 1.0)
    thing.evidence = min(thing.evidence + gain, 50.0)
    thing.views = min(thing.views + 1, 1_000_000)
    thing.hits, thing.misses, thing.last_seen = min(thing.hits + 1, 1_000_000), 0, world.time
    if shown_share(thing, sighting) > 0.55:
        thing.mostly_seen = world.time
    remember(world, thing)


@piece
def _take_depth(world: Record, thing: Record, sighting: Record, extra: Record) -> None:
    """A cut thing's measured centre and extent are off, so they count for less."""
    trust = shown_share(thing, sighting) ** 2
    share = trust * (0.8 if thing.moving else chance(15.0, world.dt))
    if not thing.has_depth:
        thing.has_depth, share = True, 1.0
        thing.bias[0] = thing.bias[1] = thing.extent[2] = 0.0
    elif thing.moving or thing.misses:
        share = max(share, 0.5)
    before, thing.altitude = thing.depth, height_at(world, sighting.center[0], sighting.center[1], sighting.depth)
    thing.depth += share * (sighting.depth - thing.depth)
    for axis in range(2):
        if share < 1 and thing.cut[axis, 0] + thing.cut[axis, 1] > 0:  # its distance tells the size that cover hides
            thing.mean_size[axis] *= min(max(before / thing.depth, 0.9), 1.1)
        thing.extent[axis] = thing.size[axis] * thing.depth / world.focal[axis]
        projected = extra.center[axis] / sighting.depth * world.focal[axis] + world.principal[axis]
        if trust > 0.8 and math.isfinite(projected):
            limit = 0.25 * thing.size[axis]
            thing.bias[axis] += share * (min(max(projected - sighting.center[axis], -limit), limit) - thing.bias[axis])
    thing.has_bounds, thing.farthest = math.isfinite(extra.bounds[0]), extra.bounds[4] - sighting.depth
    thing.front, thing.back, thing.base_height, thing.top_height = (
        extra.bounds[0],
        extra.bounds[1],
        extra.bounds[2],
        extra.bounds[3],
    )
    thickness = extra.extent[2] if 0 < extra.extent[2] < math.inf else min(thing.extent[0], thing.extent[1])
    thing.extent[2] += share * (thickness - thing.extent[2])
