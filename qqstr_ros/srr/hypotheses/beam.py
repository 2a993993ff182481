"""A hidden object's beam: at most K weighted hypotheses, with near-identical ones merged."""

import math

from qqstr_ros.scene.boxes import iou
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import box_of, length, scale_of, speed_of
from qqstr_ros.srr.records import NOBODY, Track, World

SPARE = 12  # room past K for one frame's branches, before the weakest are cut
_NEGLIGIBLE = 1e-7


@piece
def open_hypothesis(world: World, track: Track, beam: Rows[Hypothesis], weight: float) -> Hypothesis:
    """A new hypothesis that the object stands where it is believed to be."""
    place = beam[_free_index(track, beam)]
    world.last_branch = world.last_branch % 2_000_000_000 + 1
    place.branch, place.origin, place.weight, place.since = world.last_branch, 0, weight, world.time
    place.container = place.occluder = NOBODY
    for axis in range(2):
        place.center[axis], place.size[axis] = track.center[axis], track.size[axis]
        place.sigma[axis] = track.sigma[axis]
        place.velocity[axis] = place.acceleration[axis] = 0.0
    place.depth = track.depth
    place.shown = place.empty = place.exposed = place.drag = place.travel = place.fall = place.rested = place.logit = (
        0.0
    )
    place.rest_width = place.lifted = place.fall_speed = place.opening = place.roofed = 0.0
    place.falling, place.sliding, place.lowered = False, False, world.time - track.handled < 0.5
    place.overlooked = place.shows = place.departed = place.carried = place.dropped = place.armed = place.dipped = False
    return place


@piece
def split(world: World, track: Track, beam: Rows[Hypothesis], source: Hypothesis, share: float) -> Hypothesis:
    """Give a share of a hypothesis's weight to a new one: that the object stands where the source has it now."""
    place = open_hypothesis(world, track, beam, source.weight * share)
    source.weight *= 1 - share
    place.origin, place.depth, place.exposed = source.branch, source.depth, source.exposed
    place.roofed, place.lowered = source.roofed, source.lowered or source.container != NOBODY
    for axis in range(2):
        place.center[axis], place.size[axis] = source.center[axis], source.size[axis]
        place.sigma[axis] = source.sigma[axis]
    return place


@piece
def _free_index(track: Track, beam: Rows[Hypothesis]) -> int:
    track.hypotheses = min(track.hypotheses + 1, len(beam) - 1)
    return track.hypotheses - 1


@piece
def settle_beam(track: Track, beam: Rows[Hypothesis]) -> None:
    """Merge, sort, cut to K, normalise, and put first the hypothesis with the best expected overlap."""
    count = track.hypotheses
    for index in range(1, count):
        while index and beam[index].weight > beam[index - 1].weight:
            _swap(beam, index, index - 1)
            index -= 1
    kept, total = 0, 0.0
    for index in range(count):
        place = beam[index]
        if kept and place.weight < _NEGLIGIBLE * total:
            break
        twin = 0
        while twin < kept and not _alike(beam[twin], place):
            twin += 1
        if twin < kept:
            _absorb(beam[twin], place)
            total += place.weight
        elif kept < len(beam) - SPARE:
            total += place.weight
            if kept != index:
                beam[kept] = beam[index]
            kept += 1
    track.hypotheses = kept
    for index in range(kept):
        beam[index].weight = beam[index].weight / total if total > 0 else 1 / kept
    leader = _medoid(beam[:kept])
    if leader:
        _swap(beam, 0, leader)


@piece
def _swap(beam: Rows[Hypothesis], a: int, b: int) -> None:
    beam[-1] = beam[a]
    beam[a] = beam[b]
    beam[b] = beam[-1]


@piece
def _alike(a: Hypothesis, b: Hypothesis) -> bool:
    if a.container != b.container or a.overlooked != b.overlooked:
        return False
    scale = scale_of(a)
    apart = length(a.center[0] - b.center[0], a.center[1] - b.center[1])
    if a.container != NOBODY:
        return apart < 0.6 * scale or (a.dropped and b.dropped) or min(a.roofed, b.roofed) > 0
    if apart > 0.15 * scale:
        return False
    slow = max(speed_of(a), speed_of(b)) < 0.05 * scale
    return slow or (a.drag == b.drag and a.acceleration[0] == b.acceleration[0] and _same_velocity(a, b))


@piece
def _absorb(kept: Hypothesis, other: Hypothesis) -> None:
    """Places under one roof become their mean, which errs least; elsewhere the likelier stands for both."""
    kept.weight += other.weight
    if kept.container == NOBODY or min(kept.roofed, other.roofed) == 0:
        return
    share = other.weight / max(kept.weight, 1e-300)
    kept.depth += share * (other.depth - kept.depth)
    kept.depth_offset += share * (other.depth_offset - kept.depth_offset)
    for axis in range(2):
        apart = other.center[axis] - kept.center[axis]
        kept.center[axis] += share * apart
        kept.rest[axis] += share * apart
        kept.offset[axis] += share * (other.offset[axis] - kept.offset[axis])
        kept.sigma[axis] = length(kept.sigma[axis], math.sqrt(share * (1 - share)) * apart)


@piece
def _same_velocity(a: Hypothesis, b: Hypothesis) -> bool:
    return a.velocity[0] == b.velocity[0] and a.velocity[1] == b.velocity[1] and a.acceleration[1] == b.acceleration[1]


@piece
def _medoid(beam: Rows[Hypothesis]) -> int:
    """argmax_i Σ_j w_j IoU(i, j), over the hypotheses that carry weight themselves."""
    if beam[0].weight > 0.7:
        return 0
    best, chosen = 0.0, 0
    for index in range(len(beam)):
        if beam[index].weight < 0.2 * beam[0].weight:
            continue
        expected = 0.1 * beam[index].weight
        for other in beam:
            expected += other.weight * iou(box_of(beam[index]), box_of(other))
        if expected > best:
            best, chosen = expected, index
    return chosen
