"""Updates an object from the detection that was assigned to it."""

import math

from qqstr_ros.scene.boxes import iou, ramp
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.gating import FILTER_MEMORY, may_be_flying
from qqstr_ros.srr.association.looks import shown_share, take_looks
from qqstr_ros.srr.association.records import Detection, Extra, Label
from qqstr_ros.srr.depth import height_at
from qqstr_ros.srr.existence.population import note_arrival
from qqstr_ros.srr.filtering.edges import take_box
from qqstr_ros.srr.filtering.history import remember
from qqstr_ros.srr.filtering.motion import combine, restart
from qqstr_ros.srr.grid import Grid
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import box_of, chance, length, scale_of, speed_of
from qqstr_ros.srr.records import NOBODY, Track, World

_SLIVER = 0.25  # share of its box


@piece
def see_again(
    world: World, track: Track, beam: Rows[Hypothesis], detections: Rows[Detection], grid: Grid, hypothesis: int
) -> None:
    """Take an object's box, from where the best hypothesis had it if it was unseen."""
    detection = detections[track.detection]
    if track.misses:
        _come_back(world, track, beam, detection, hypothesis)
    else:
        if may_be_flying(world, track) and world.dt > 0 and iou(box_of(track), box_of(detection)) == 0:
            _take_off(world, track, detection)
        # A sliver may be of anything.
        track.doubt *= max(0.1 + 0.5 * (1 - detection.score), 0.9 * ramp(shown_share(track, detection), 0.7, 0.4))
        _count_miss(world, track, 0.0)
    if track.doubt < 0.01 or world.time - track.found > 1.0:
        track.hypotheses = 0
    take_box(world, track, detections, grid)


@piece
def _take_off(world: World, track: Track, detection: Detection) -> None:
    for axis in range(2):
        track.velocity[axis] = (detection.center[axis] - track.seen_center[axis]) / world.dt
        track.center[axis] = detection.center[axis]
    restart(world, track, 0.01)


@piece
def _count_miss(world: World, track: Track, missed: float) -> None:
    track.miss_rate += 0.02 * (missed - track.miss_rate)
    world.miss_rate += 0.005 * (missed - world.miss_rate)


@piece
def _come_back(world: World, track: Track, beam: Rows[Hypothesis], detection: Detection, hypothesis: int) -> None:
    unseen = world.time - track.last_seen
    brief = unseen <= FILTER_MEMORY or track.misses <= 1
    if brief or beam[0].shown > 0.7:
        _count_miss(world, track, 1.0)
    # One ghost must not wipe out what is known of a hidden object.
    track.doubt = 0.0 if brief or beam[0].overlooked else 0.15 + 0.6 * (1 - detection.score)
    track.gone = track.gone_time = 0.0
    track.found = world.time
    if unseen > 0.5:
        track.returned = world.time
    was_away = track.emptied > 1 or (track.sheltered and track.misses > 1)
    if not brief or (was_away and world.time - track.appeared > 0.5):
        note_arrival(world, track, detection, track.last_seen)
    if hypothesis == NOBODY:
        combine(world, track)
        return
    place = beam[hypothesis]
    if not brief and place.container != track.holder:
        track.holder, track.grip = (place.container, 1.0) if place.dropped else (NOBODY, 0.0)
    miss = length(detection.center[0] - place.center[0], detection.center[1] - place.center[1])
    for axis in range(2):
        track.center[axis], track.size[axis] = place.center[axis], place.size[axis]
        track.velocity[axis], track.mean_size[axis] = place.velocity[axis], place.size[axis]
        track.usual_size[axis] = place.size[axis]
        slack = abs(place.size[axis] - detection.size[axis]) / 2
        track.sigma[axis] = place.sigma[axis] + max(miss - 1.5 * slack, 0.0) + 0.02 * place.size[axis]
        track.size_variance[axis] += (0.01 * min(unseen, 1.0) * place.size[axis]) ** 2
        track.cover[axis, 0] = track.cover[axis, 1] = track.odd_time[axis] = 0.0
        track.cut[axis, 0] = track.cut[axis, 1] = 0.0
    track.depth = place.depth
    track.scale_variance += (0.05 * min(unseen, 1.0)) ** 2
    if not brief:
        track.samples = 0
    restart(world, track, 0.1 if speed_of(place) > 0.2 * scale_of(place) and place.container == NOBODY else 0.6)


@piece
def record_detection(world: World, track: Track, detection: Detection, extra: Extra, words: Rows[Label]) -> None:
    """Note all else that a detection tells, once the object's box is up to date."""
    track.attached = detection.attached and (track.attached or not track.hits)
    track.instance = detection.instance
    take_looks(world, track, detection, extra, words)
    # Cover is fatter in the depth than in the picture, so the depth of a sliver is the cover's.
    if detection.depth > 0 and not (track.has_depth and shown_share(track, detection) < _SLIVER):
        _take_depth(world, track, detection, extra)
    for axis in range(2):
        track.seen_center[axis], track.seen_size[axis] = track.center[axis], track.size[axis]
        track.visible_center[axis], track.visible_size[axis] = detection.center[axis], detection.size[axis]
    suspect = (detection.crowding > 0.4 and not (world.amodal and detection.score > 0.7)) or detection.part > 0.85
    gain = (detection.score**4 + 0.1 * detection.score) * (0.15 if suspect and detection.score < 0.995 else 1.0)
    track.evidence = min(track.evidence + gain, 50.0)
    track.views = min(track.views + 1, 1_000_000)
    track.hits, track.misses, track.last_seen = min(track.hits + 1, 1_000_000), 0, world.time
    if shown_share(track, detection) > 0.55:
        track.mostly_seen = world.time
    remember(world, track)


@piece
def _take_depth(world: World, track: Track, detection: Detection, extra: Extra) -> None:
    """A cut object's measured centre and extent are off, so they count for less."""
    trust = shown_share(track, detection) ** 2
    share = trust * (0.8 if track.moving else chance(15.0, world.dt))
    if not track.has_depth:
        track.has_depth, share = True, 1.0
        track.bias[0] = track.bias[1] = track.extent[2] = 0.0
    elif track.moving or track.misses:
        share = max(share, 0.5)
    before, track.altitude = track.depth, height_at(world, detection.center[0], detection.center[1], detection.depth)
    track.depth += share * (detection.depth - track.depth)
    for axis in range(2):
        if share < 1 and track.cut[axis, 0] + track.cut[axis, 1] > 0:  # its distance tells the size that cover hides
            track.mean_size[axis] *= min(max(before / track.depth, 0.9), 1.1)
        track.extent[axis] = track.size[axis] * track.depth / world.focal[axis]
        projected = extra.center[axis] / detection.depth * world.focal[axis] + world.principal[axis]
        if trust > 0.8 and math.isfinite(projected):
            limit = 0.25 * track.size[axis]
            track.bias[axis] += share * (min(max(projected - detection.center[axis], -limit), limit) - track.bias[axis])
    track.has_bounds, track.farthest = math.isfinite(extra.bounds[0]), extra.bounds[4] - detection.depth
    track.front, track.back, track.base_height, track.top_height = (
        extra.bounds[0],
        extra.bounds[1],
        extra.bounds[2],
        extra.bounds[3],
    )
    thickness = extra.extent[2] if 0 < extra.extent[2] < math.inf else min(track.extent[0], track.extent[1])
    track.extent[2] += share * (thickness - track.extent[2])
