"""The second stage of tracking, online: pair, vote and merge; and the correction of switched identities.

Objects do not come from nowhere, so a hidden one is the first explanation for a new track.
"""

import math

import numpy as np

from qqstr_ros.scene.boxes import iou, ramp
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.gating import are_told_apart, depth_odds
from qqstr_ros.srr.association.looks import appearance_odds, label_odds
from qqstr_ros.srr.association.records import LABEL_VOTES, Detection, Extra
from qqstr_ros.srr.depth import tolerance_at
from qqstr_ros.srr.filtering.motion import shift
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import (
    PIECE,
    TARGET,
    box_of,
    is_hand,
    is_unwatched,
    length,
    scale_of,
    share_in_view,
    speed_of,
    student,
)
from qqstr_ros.srr.places import Boxed, Placed
from qqstr_ros.srr.records import NOBODY, Track, World

YOUNG = 1.5  # seconds in which a track may still turn out to be an older one
_OVERLAP = 0.12  # seconds for which the old track may have lived on a fragment of the new one
_SWITCHED_FRAMES = 4
_IN_ITS_PLACE = 2.5  # odds, however unlike it looks: a track that does look like it wins


@piece
def find_predecessor(world: World, tracks: Rows[Track], beams: np.ndarray, unseen: np.ndarray, young: Track) -> int:
    """The unseen object that a young track most likely continues, or NOBODY if it is likelier to be new."""
    best, chosen = 1.0 if not young.id else 2.0, NOBODY
    arrivals = (0.1 if young.from_border else 0.02) + world.birth_rate * (2.0 if young.from_border else 1.0)
    for slot in unseen:
        old = tracks[slot]
        if not old.id or old.lost or old.born >= young.born or old.last_seen > young.born + _OVERLAP:
            continue
        if old.inferred != young.inferred or are_told_apart(old, young):
            continue
        odds = _likeness(world, old, young) / arrivals
        if _is_recut(old, beams[slot, 0], young):
            odds = max(odds, 1e3 * appearance_odds(old, young.appearance, 1.0))
        if world.has_shapes and _takes_its_place(world, old, beams[slot], young):
            best, chosen = (_IN_ITS_PLACE, slot) if best < _IN_ITS_PLACE else (best, chosen)
        if old.flags & young.flags & TARGET:  # the follower vouches for it, wherever it is
            odds = 1e3 * (odds + 1e-2) * (1e-2 + _return_rate(world, old, beams[slot], young))
            best, chosen = (odds + 3, slot) if odds + 3 > best else (best, chosen)
        elif odds > 0.01:
            odds *= _return_rate(world, old, beams[slot], young)
            if young.has_bounds and old.watched and not is_hand(old) and beams[slot, 0].container == NOBODY:
                odds *= depth_odds(world, old, young)
            container = beams[slot, 0].container if old.misses else NOBODY
            if container != NOBODY and is_unwatched(world, tracks[container]) and not is_hand(tracks[container]):
                odds *= 0.05  # its container would show first
            if odds > best:
                best, chosen = odds, slot
    return chosen


@piece
def _is_recut(old: Track, leader: Hypothesis, young: Track) -> bool:
    """Whether a detector that knows no objects has drawn a new outline, of whatever size, round the same surface."""
    pieces = old.flags & young.flags & PIECE != 0 and not (is_hand(old) or is_hand(young))
    return pieces and old.misses > 0 and leader.shown + leader.shows > 0 and iou(box_of(leader), box_of(young)) > 0.4


@piece
def _takes_its_place(world: World, old: Track, beam: Rows[Hypothesis], young: Track) -> bool:
    """Two objects cannot be in one place: what is where an unseen one must be, and moves as it did, is that one."""
    if is_hand(old) or is_hand(young) or young.views < 2 or not 0.4 < scale_of(young) / scale_of(old) < 2.5:
        return False
    if not old.watched and world.time - old.loaded < 1.0:  # its contents would follow a wrong guess
        return False
    reach = max(old.extent[0], old.extent[1], young.extent[0], young.extent[1]) + 2 * tolerance_at(world, old.depth)
    weight = 0.0
    for place in beam[: old.hypotheses]:
        apart = length(young.center[0] - place.center[0], young.center[1] - place.center[1]) / scale_of(old)
        drift = length(young.velocity[0] - place.velocity[0], young.velocity[1] - place.velocity[1])
        is_near = apart < (1.5 if speed_of(place) > scale_of(old) else 0.6) and place.container == NOBODY
        is_level = not (old.has_depth and young.has_depth) or abs(young.depth - place.depth) < reach
        weight += place.weight * (is_near and is_level and drift < scale_of(old) + 0.6 * speed_of(place))
    is_clear = max(young.cover[0, 0], young.cover[0, 1], young.cover[1, 0], young.cover[1, 1]) < 0.5
    return weight > 0.1 and (is_clear or young.moving)


@piece
def _likeness(world: World, old: Track, young: Track) -> float:
    """The vote: how much likelier the track's labels, appearance and size are for this object than for a stranger."""
    odds = total = 0.0
    for vote in range(LABEL_VOTES):
        odds += young.votes[vote] * label_odds(world, old, young.labels[vote])
        total += young.votes[vote]
    odds *= (1.5 if is_hand(old) == is_hand(young) else 0.05) / total
    if young.looks and old.looks:
        odds *= 2 * appearance_odds(old, young.appearance, min(young.looks, 1.0))
    # Across the picture, perspective changes its size.
    apart = min(length(young.center[0] - old.center[0], young.center[1] - old.center[1]) / world.picture[0], 1.0)
    for axis in range(2):
        ratio = math.log(young.size[axis] / old.size[axis])
        if old.has_depth and young.has_depth:
            ratio = math.log(young.extent[axis] / old.extent[axis])
        could_be_cut = is_hand(old) or not (young.whole[axis] if ratio < 0 else old.whole[axis])
        odds *= max(
            1.5 * student(ratio, 0.025 + 0.1 * apart), (0.6 if ratio < 0 or is_hand(old) else 0.15) * could_be_cut
        )
    return odds


@piece
def _return_rate(world: World, old: Track, beam: Rows[Hypothesis], young: Track) -> float:
    """How often a second the object would turn up here, next to a stranger who may turn up anywhere."""
    picture = world.picture[0] * world.picture[1]
    unseen = world.time - old.last_seen
    spread = (scale_of(old) * (0.7 + 0.5 * min(unseen, 2.0))) ** 2
    if not old.misses:  # it was seen a frame ago, and has leapt
        return 3 * picture * _nearness(young, old, spread) * (young.hits == 1)
    rate = 0.5 * (old.emptied > 0 and not young.from_border)  # what is seen not to be there may be anywhere
    for place in beam[: old.hypotheses]:
        near = picture * _nearness(young, place, spread) * (place.depth > 0)
        if share_in_view(world, place) == 0:
            anywhere = place.departed and (
                _is_known_to_roam(world, old) or _side_of(world, place) == _side_of(world, young)
            )
            rate += place.weight * (0.1 * near + 0.1 * anywhere) * (1.0 if young.from_border else 0.2)
        else:
            far = ((0.001 if young.from_border else 0.01) + 0.05 * place.shown) * ramp(unseen, 0.3, 1.0)
            rate += place.weight * ((0.03 + 0.3 * place.shown) * near + far)
    return rate


@piece
def _is_known_to_roam(world: World, track: Track) -> bool:
    """Anything else comes back where it left: what left on the right of a belt is not what enters on the left."""
    return is_hand(track) or track.flags & TARGET != 0 or world.time - track.loaded < 1.0


@piece
def _side_of(world: World, item: Boxed) -> int:
    x, y = item.center[0] / world.picture[0] - 0.5, item.center[1] / world.picture[1] - 0.5
    return int(x > 0) if abs(x) > abs(y) else 2 + int(y > 0)


@piece
def _nearness(young: Track, place: Placed, spread: float) -> float:
    x = student(young.center[0] - place.center[0], spread + place.sigma[0] ** 2)
    return x * student(young.center[1] - place.center[1], spread + place.sigma[1] ** 2)


@piece
def merge(tracks: Rows[Track], beams: np.ndarray, slots: np.ndarray, young_slot: int, old_slot: int) -> None:
    """The young track takes over the old object's identity, and its own ends."""
    young, old = tracks[young_slot], tracks[old_slot]
    swap_identities(tracks, beams, slots, young_slot, old_slot)
    young.evidence += old.evidence
    young.hits += old.hits
    young.attached &= old.attached
    young.left_at, young.watched = old.last_seen, old.watched or not old.misses
    young.new, young.returned = False, young.last_seen
    for axis in range(2):
        if old.whole[axis] and not young.whole[axis] and old.size[axis] > young.size[axis] and not is_hand(young):
            _complete(young, axis, old.size[axis])
    old.lost, old.same_as = True, young.id
    old.hypotheses, old.misses, old.detection = 0, 0, NOBODY
    for axis in range(2):
        old.center[axis], old.size[axis] = young.center[axis], young.size[axis]
    _redirect(tracks, beams, slots, old_slot, young_slot, False)


@piece
def _complete(track: Track, axis: int, size: float) -> None:
    """Give a track that has only been seen cut its known size, on the covered side."""
    side = track.cover[axis, 1] - track.cover[axis, 0]
    shift(track, axis, (size - track.size[axis]) / 2 * (0.0 if abs(side) < 0.3 else math.copysign(1.0, side)))
    track.size[axis] = track.mean_size[axis] = track.seen_size[axis] = size
    track.seen_center[axis], track.usual_size[axis], track.scale_variance = track.center[axis], size, 0.01
    track.whole[axis] = True


@piece
def find_switch(
    world: World, tracks: Rows[Track], slots: np.ndarray, detections: Rows[Detection], extras: Rows[Extra], slot: int
) -> int:
    """An object whose looks this one has shown for several frames, and which is unseen or shows this one's."""
    track = tracks[slot]
    if track.strange_frames != _SWITCHED_FRAMES or not track.id or track.instance:
        return NOBODY
    detection = detections[track.detection]
    own = _looks_odds(world, track, detection, extras)
    best, chosen = max(0.3, 20 * own), NOBODY
    for index in slots:
        other = tracks[index]
        if index == slot or not other.id or other.lost or other.instance or not _may_be_confused(other, track):
            continue
        odds = _looks_odds(world, other, detection, extras)
        if other.detection != NOBODY:
            odds *= _looks_odds(world, track, detections[other.detection], extras) * (other.strange_frames > 0)
        elif world.time - other.last_seen < _SWITCHED_FRAMES * world.period:
            continue
        if odds > best:
            best, chosen = odds, index
    return chosen


@piece
def _may_be_confused(a: Track, b: Track) -> bool:
    reach = 4 * max(scale_of(a), scale_of(b))
    near = abs(a.center[0] - b.center[0]) < reach and abs(a.center[1] - b.center[1]) < reach
    return near and 0.67 < scale_of(a) / scale_of(b) < 1.5


@piece
def _looks_odds(world: World, track: Track, detection: Detection, extras: Rows[Extra]) -> float:
    odds = label_odds(world, track, detection.label)
    return odds * appearance_odds(track, extras[detection.row].appearance, 1.0) if world.has_appearance else odds


@piece
def swap_identities(tracks: Rows[Track], beams: np.ndarray, slots: np.ndarray, first: int, second: int) -> None:
    """Exchange who two tracks are. Their contents go with the identity."""
    a, b = tracks[first], tracks[second]
    a.id, b.id = b.id, a.id
    a.flags, b.flags = b.flags, a.flags
    a.label, b.label = b.label, a.label
    a.hand_share, b.hand_share = b.hand_share, a.hand_share
    a.container_odds, b.container_odds = b.container_odds, a.container_odds
    a.evidence, b.evidence = b.evidence, a.evidence
    a.born, b.born = b.born, a.born
    a.loaded, b.loaded = b.loaded, a.loaded
    a.looks, b.looks = b.looks, a.looks
    a.strange_frames = b.strange_frames = 0
    for vote in range(LABEL_VOTES):
        a.labels[vote], b.labels[vote] = b.labels[vote], a.labels[vote]
        a.votes[vote], b.votes[vote] = b.votes[vote], a.votes[vote]
    for index in range(len(a.appearance)):
        a.appearance[index], b.appearance[index] = b.appearance[index], a.appearance[index]
    _redirect(tracks, beams, slots, first, second, True)


@piece
def _redirect(tracks: Rows[Track], beams: np.ndarray, slots: np.ndarray, source: int, target: int, back: bool) -> None:
    """Make what refers to one slot refer to another, and with `back`, the other way too."""
    for slot in slots:
        for place in beams[slot, : tracks[slot].hypotheses]:
            if place.container == source:
                place.container = target
            elif back and place.container == target:
                place.container = source
            if place.container == slot:
                place.container = NOBODY
