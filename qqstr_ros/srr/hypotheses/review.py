"""Weighs a hidden object's possible containers: when it disappears, and again when something comes to rest over it."""

import math

import numpy as np

from qqstr_ros.scene.boxes import around, grown, share_inside
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.filtering.history import box_at
from qqstr_ros.srr.grid import Grid, overlapping
from qqstr_ros.srr.hypotheses.beam import open_hypothesis
from qqstr_ros.srr.hypotheses.carrying import can_hold, drop_in, put_in
from qqstr_ros.srr.hypotheses.cues import falls_into
from qqstr_ros.srr.hypotheses.enclosing import can_enclose
from qqstr_ros.srr.hypotheses.records import CANDIDATES, Hypothesis, Review
from qqstr_ros.srr.measures import base_of, box_of, is_established, is_hand, speed_of
from qqstr_ros.srr.records import NOBODY, Track, World

_EARLY = 0.5  # seconds in which a review looks at where the object was last seen
_PAUSE = 0.09  # between reviews


@piece
def review_is_due(world: World, tracks: Rows[Track], track: Track, beam: Rows[Hypothesis]) -> bool:
    if track.misses == 1:
        track.review_key = NOBODY
        return True
    if world.time - track.reviewed < _PAUSE:
        return False
    key, open_weight = 0, 0.0
    for place in beam[: track.hypotheses]:
        if _is_open(place):
            open_weight += place.weight
            if place.occluder != NOBODY and not key:
                key = 2 * tracks[place.occluder].id + tracks[place.occluder].moving
    if key == track.review_key or open_weight < 0.1 or not key:
        return False
    track.review_key = key
    return True


@piece
def _is_open(place: Hypothesis) -> bool:
    """Whether a review may still take weight from this hypothesis."""
    if place.container == NOBODY:
        return not place.overlooked
    return (place.dropped and place.fall > 0) or (not place.carried and place.rested < 0.4)


@piece
def open_review(
    world: World, tracks: Rows[Track], slot: int, beam: Rows[Hypothesis], solids: Grid, review: Review
) -> bool:
    """Fill in where the object is and which containers are near. False if there is nothing to weigh."""
    track = tracks[slot]
    track.reviewed, review.track, review.count, review.vanished = world.time, slot, 0, track.last_seen
    early = world.time - track.last_seen < _EARLY or track.misses == 1
    heaviest, depth, is_uncovered = 0.0, track.depth, False
    for axis in range(2):
        review.center[axis], review.size[axis] = track.seen_center[axis], track.seen_size[axis]
    for place in beam[: track.hypotheses]:
        is_uncovered |= world.has_shapes and not early and place.lifted > 0
        has_fallen_behind = place.falling and world.has_shapes and not track.has_depth
        if not (early or has_fallen_behind) and _is_open(place) and speed_of(place) == 0 and place.weight > heaviest:
            heaviest, depth = place.weight, place.depth
            for axis in range(2):
                review.center[axis], review.size[axis] = place.center[axis], place.size[axis]
    if not early and heaviest < 0.05:
        return False
    box = around(review.center, review.size)
    reach = grown(box, 0.3 * review.size[0], 0.5 * review.size[1])
    # A hand that touched it a frame ago may be well away by now.
    arm = 3 * max(review.size[0], review.size[1]) * (track.misses == 1 and track.toucher != 0)
    for index in overlapping(solids, grown(reach, arm, arm)):
        other = tracks[index]
        if index == slot or not (is_established(other) and is_established(track) and can_hold(other, track)):
            continue
        if is_uncovered and is_hand(other):  # the hand that lifts a cup is outside it
            continue
        if index != track.holder and other.id != track.toucher and share_inside(reach, box_of(other)) < 0.12:
            continue
        if index == track.holder or can_enclose(world, other, track, review.center[0], review.center[1], depth):
            _add_candidate(tracks, review, index)
    return review.count > 0


@piece
def _add_candidate(tracks: Rows[Track], review: Review, slot: int) -> None:
    place = review.count
    if place < CANDIDATES:
        review.count += 1
    else:
        place = 0
        for other in range(1, CANDIDATES):
            if _remoteness(tracks[review.candidates[other]], review) > _remoteness(
                tracks[review.candidates[place]], review
            ):
                place = other
        if _remoteness(tracks[slot], review) >= _remoteness(tracks[review.candidates[place]], review):
            return
    review.candidates[place] = slot


@piece
def _remoteness(container: Track, review: Review) -> float:
    return abs(container.center[0] - review.center[0]) + abs(container.center[1] - review.center[1])


@piece
def apply_review(world: World, tracks: Rows[Track], beam: Rows[Hypothesis], review: Review, logits: np.ndarray) -> None:
    """Give each candidate its odds against "in none", keeping what not seeing the object has already shown."""
    track = tracks[review.track]
    early = world.time - track.last_seen < _EARLY or track.misses == 1
    count, free, before, source = track.hypotheses, 0.0, 0.0, NOBODY
    for index in range(count):
        place = beam[index]
        if _takes_part(place, review, early):
            before += place.weight
            if place.container == NOBODY:
                free += place.weight
                if source == NOBODY or place.weight > beam[source].weight:
                    source = index
    for candidate in range(review.count):
        slot, logit = review.candidates[candidate], min(max(logits[candidate], -15.0), 5.0)
        known = False
        for place in beam[:count]:
            if place.container == slot:
                known = True
                if _takes_part(place, review, early):
                    place.weight *= math.exp(logit - place.logit)
                    place.logit = logit
        if not known and source != NOBODY:
            place = open_hypothesis(world, track, beam, free * math.exp(logit))
            place.origin, place.logit, place.exposed = beam[source].branch, logit, beam[source].exposed
            _enter(world, tracks, review, slot, place, early)
    after = 0.0
    for index in range(track.hypotheses):
        after += beam[index].weight * (index >= count or _takes_part(beam[index], review, early))
    for index in range(track.hypotheses):
        if after > 0 and (index >= count or _takes_part(beam[index], review, early)):
            beam[index].weight *= before / after


@piece
def _takes_part(place: Hypothesis, review: Review, early: bool) -> bool:
    if early:
        return not place.overlooked and place.since >= review.vanished
    return _is_open(place) and share_inside(box_of(place), around(review.center, review.size)) > 0.5


@piece
def _enter(world: World, tracks: Rows[Track], review: Review, slot: int, place: Hypothesis, early: bool) -> None:
    track, container = tracks[review.track], tracks[slot]
    held = track.misses == 1 and (container.id == track.toucher or (slot == track.holder and track.grip > 0.5))
    for axis in range(2):
        place.size[axis] = review.size[axis]
        place.center[axis] = track.center[axis] if held and track.moving else review.center[axis]
    if held and not track.moving:  # it was taken up in this very frame
        x, base, _, _ = box_at(container, track.last_seen)
        place.center[0] += container.center[0] - x
        place.center[1] += base_of(container) - base
    if early and not is_hand(container) and falls_into(world, track, container) > 0.3:
        drop_in(world, tracks, slot, place, track)
    else:
        put_in(tracks, slot, place)
        place.carried = held and (track.moving or container.moving)
