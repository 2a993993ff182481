"""Objects are born, get an id once they are believed, and go when they prove to be ghosts or to have left.

What is known to be in or behind something, or where the camera is not looking, never expires.
"""

import math

import numpy as np

from qqstr_ros.scene.boxes import area, iou
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.detections import FAINT
from qqstr_ros.srr.association.records import Detection, Pair
from qqstr_ros.srr.existence.flicker import count_flicker, flicker_at
from qqstr_ros.srr.filtering.motion import restart
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.hypotheses.unseen import release
from qqstr_ros.srr.measures import TARGET, box_of, chance, is_hand, share_in_view
from qqstr_ros.srr.records import BLANK, COVER, MISSING, NOBODY, Track, World

_NOT_IN_IT = 0.995  # the probability past which a container that could still hold it is given up
_BELIEVED = 1.05  # evidence: one perfect detection, two good ones, or many weak ones
_BRIEF = 1.0  # seconds: a track that ends sooner was a flicker
_FIRST_FRAME_SCORE = 0.5
_NO_GHOST = 3.0  # evidence
_FLICKER_COST, _MOST_FLICKER = 1.5, 6.0  # evidence for each recent flicker at its place, up to so many
_UNDETECTED = 10.0  # evidence lost in each second for which its surface shows and no detector reports it


@piece
def may_be_new(tracks: Rows[Track], detection: Detection, pairs: Rows[Pair]) -> bool:
    """A doubtful box on top of a known object is a double of it, or merges it with another."""
    if detection.score > 0.995 or detection.flags & TARGET:
        return True
    for pair in pairs[detection.first_pair : detection.first_pair + detection.pairs]:
        if tracks[pair.track].id and iou(box_of(tracks[pair.track]), box_of(detection)) > 0.45:
            return False
    return detection.double < 0.65 and detection.score > FAINT


@piece
def give_birth(world: World, tracks: Rows[Track], detection: Detection, index: int) -> None:
    tracks[detection.owner] = tracks[BLANK]
    track, box = tracks[detection.owner], box_of(detection)
    track.detection, track.holder, track.twin, track.inferred = index, NOBODY, NOBODY, detection.label == COVER
    track.born = track.found = world.time
    track.loaded = track.busy = track.handled = track.returned = -math.inf
    track.depth, track.noise, track.miss_rate = 1.0, world.noise, world.miss_rate
    for axis in range(2):
        size = track.size[axis] = track.mean_size[axis] = track.usual_size[axis] = detection.size[axis]
        track.center[axis], track.sigma[axis] = detection.center[axis], world.noise * size + 0.3
        track.size_variance[axis] = 2 * track.sigma[axis] ** 2
        track.cover[axis, 0], track.cover[axis, 1] = detection.cover[axis, 0], detection.cover[axis, 1]
        track.from_border |= min(box[axis], world.picture[axis] - box[axis + 2]) < 0.5 * size + 2
    restart(world, track, 0.6 if world.frames == 1 else 0.3)
    note_arrival(world, track, detection, -math.inf)


@piece
def note_arrival(world: World, track: Track, detection: Detection, left_at: float) -> None:
    track.appeared, track.left_at, track.views = world.time, left_at, 0
    track.entry_covered = (
        max(detection.cover[0, 0], detection.cover[0, 1], detection.cover[1, 0], detection.cover[1, 1]) > 0.5
    )
    for axis in range(2):
        track.entry_center[axis], track.entry_size[axis] = detection.center[axis], detection.size[axis]


@piece
def is_believed(world: World, track: Track, detection: Detection) -> bool:
    if track.flags & TARGET:
        return True
    if world.frames == 1:
        return detection.score >= _FIRST_FRAME_SCORE and (detection.double < 0.55 or detection.score > 0.8)
    return track.evidence >= _BELIEVED + _doubt_from_flicker(world, track)


@piece
def _doubt_from_flicker(world: World, track: Track) -> float:
    return _FLICKER_COST * min(flicker_at(world, track), _MOST_FLICKER)


@piece
def confirm(world: World, track: Track) -> None:
    world.last_id += 1
    track.id, track.new = world.last_id, True


@piece
def count_arrival(world: World, track: Track) -> None:
    """Even one that is taken for an older object counts, or a crowd would pass for a few who keep coming back."""
    if world.time > 0.5 and not (track.scenery or track.inferred or is_hand(track)):
        world.births += 0.1  # a mean over ten seconds


@piece
def judge_unseen(world: World, track: Track, leader: Hypothesis) -> None:
    """Mark an unseen object as lost when it is time to forget it."""
    unseen = world.time - track.last_seen
    if not track.id:
        track.evidence *= 0.7
        track.lost = track.misses > (1 if track.hits == 1 else 3)
        return
    if leader.shows and not track.flags & TARGET:
        track.evidence = max(track.evidence - _UNDETECTED * world.dt, 0.0)
    away = share_in_view(world, leader) == 0
    free = leader.container == NOBODY
    left = away and free and leader.departed
    track.gone_time = track.gone_time + world.dt if left or track.gone > (MISSING if free else _NOT_IN_IT) else 0.0
    if track.flags & TARGET or (left and world.time - track.loaded < 1.0 and world.birth_rate < 0.3):
        return
    if track.inferred:
        track.lost = not away and min(unseen, world.time - track.loaded) > 1.0 and leader.shown > 0.8
    elif area(box_of(track)) > 0.15 * world.picture[0] * world.picture[1] and not (away or is_hand(track)):
        track.lost = track.gone_time > 30.0 / (1 + 100 * world.birth_rate)  # detectors notice furniture on and off
    elif track.evidence < _NO_GHOST * (1.0 if free else 0.5) * (track.born > 0 or leader.shows) + _doubt_from_flicker(
        world, track
    ):
        track.lost = unseen > 0.5 + min(track.evidence, _NO_GHOST) * (1 - track.gone)
    else:
        # In a busy scene the next arrival is a stranger; in a quiet one it is the same object coming back.
        patience = (30.0 if left else 10.0) / (1 + 30 * world.birth_rate**2)
        track.lost = track.gone_time > 1.0 + min(patience, 4 * (track.last_seen - track.born))


@piece
def fade_birth_rate(world: World) -> None:
    world.births *= 1 - chance(0.1, world.dt)
    world.birth_rate = max(world.births - 0.2, 0.0)


@piece
def make_room(world: World, tracks: Rows[Track], slots: np.ndarray) -> int:
    """Past the capacity, mark the least useful objects as lost, and count them: ghosts and the long unseen first."""
    excess = -world.capacity
    for slot in slots:
        excess += not tracks[slot].lost
    for _ in range(excess):
        least, chosen = math.inf, NOBODY
        for slot in slots:
            track = tracks[slot]
            use = min(track.evidence, 10.0) * (1.01 - track.gone) / (1 + world.time - track.last_seen) * (track.id != 0)
            use += 100.0 * (world.time - track.loaded < 1.0) + 1000.0 * (track.flags & TARGET != 0)
            if use < least and not track.lost:
                least, chosen = use, slot
        tracks[chosen].lost = True
    world.dropped[-1] = max(excess, 0)
    return max(excess, 0)


@piece
def bury(world: World, tracks: Rows[Track], beams: np.ndarray, order: np.ndarray) -> None:
    """Free the slots of lost objects, and let go of whatever they held."""
    kept = 0
    for index in range(world.tracks):
        track = tracks[order[index]]
        if not track.lost:
            order[kept], order[index] = order[index], order[kept]
            kept += 1
        elif track.id and track.last_seen - track.born < _BRIEF and not (track.from_border or track.inferred):
            count_flicker(world, track)
    if kept == world.tracks:
        return
    world.tracks = kept
    for slot in order[:kept]:
        track = tracks[slot]
        if track.holder != NOBODY and tracks[track.holder].lost:
            track.holder, track.grip, track.told_grip = NOBODY, 0.0, False
        for place in beams[slot, : track.hypotheses]:
            if place.occluder != NOBODY and tracks[place.occluder].lost:
                place.occluder = NOBODY
            if place.container != NOBODY and tracks[place.container].lost:
                release(place)
                place.departed, track.review_key = True, NOBODY
