"""Weighs a hidden thing's possible containers: when it disappears, and again when something comes to rest over it."""

import math

import numpy as np

from qqstr_ros.scene.boxes import around, grown, share_inside
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.beam import open_hypothesis
from qqstr_ros.srr.carrying import can_hold, drop_in, put_in
from qqstr_ros.srr.cues import falls_into
from qqstr_ros.srr.enclosing import can_enclose
from qqstr_ros.srr.grid import overlapping
from qqstr_ros.srr.history import box_at
from qqstr_ros.srr.measures import base_of, box_of, is_established, is_hand, speed_of
from qqstr_ros.srr.records import CANDIDATES, NOBODY

_EARLY = 0.5  # seconds in which a review looks at where the thing was last seen
_PAUSE = 0.09  # between reviews


@piece
def review_is_due(world: Record, things: np.ndarray, thing: Record, beam: np.ndarray) -> bool:
    if thing.misses == 1:
        thing.review_key = NOBODY
        return True
    if world.time - thing.reviewed < _PAUSE:
        return False
    key, open_weight = 0, 0.0
    for place in beam[: thing.hypotheses]:
        if _is_open(place):
            open_weight += place.weight
            if place.coverer != NOBODY and not key:
                key = 2 * things[place.coverer].id + things[place.coverer].moving
    if key == thing.review_key or open_weight < 0.1 or not key:
        return False
    thing.review_key = key
    return True


@piece
def _is_open(place: Record) -> bool:
    """Whether a review may still take weight from this hypothesis."""
    if place.container == NOBODY:
        return not place.overlooked
    return (place.dropped and place.fall > 0) or (not place.carried and place.rested < 0.4)


@piece
def open_review(world: Record, things: np.ndarray, slot: int, beam: np.ndarray, solids: Record, review: Record) -> bool:
    """Fill in where the thing is and which containers are near. False if there is nothing to weigh."""
    thing = things[slot]
    thing.reviewed, review.thing, review.count, review.vanished = world.time, slot, 0, thing.last_seen
    early = world.time - thing.last_seen < _EARLY or thing.misses == 1
    heaviest, depth = 0.0, thing.depth
    for axis in range(2):
        review.center[axis], review.size[axis] = thing.seen_center[axis], thing.seen_size[axis]
    for place in beam[: thing.hypotheses]:
        if not early and _is_open(place) and speed_of(place) == 0 and place.weight > heaviest:
            heaviest, depth = place.weight, place.depth
            for axis in range(2):
                review.center[axis], review.size[axis] = place.center[axis], place.size[axis]
    if not early and heaviest < 0.05:
        return False
    box = around(review.center, review.size)
    reach = grown(box, 0.3 * review.size[0], 0.5 * review.size[1])
    # A hand that touched it a frame ago may be well away by now.
    arm = 3 * max(review.size[0], review.size[1]) * (thing.misses == 1 and thing.toucher != 0)
    for index in overlapping(solids, grown(reach, arm, arm)):
        other = things[index]
        if index == slot or not (is_established(other) and is_established(thing) and can_hold(other, thing)):
            continue
        if index != thing.holder and other.id != thing.toucher and share_inside(reach, box_of(other)) < 0.12:
            continue
        if index == thing.holder or can_enclose(world, other, thing, review.center[0], review.center[1], depth):
            _add_candidate(things, review, index)
    return review.count > 0


@piece
def _add_candidate(things: np.ndarray, review: Record, slot: int) -> None:
    place = review.count
    if place < CANDIDATES:
        review.count += 1
    else:
        place = 0
        for other in range(1, CANDIDATES):
            if _remoteness(things[review.candidates[other]], review) > _remoteness(
                things[review.candidates[place]], review
            ):
                place = other
        if _remoteness(things[slot], review) >= _remoteness(things[review.candidates[place]], review):
            return
    review.candidates[place] = slot


@piece
def _remoteness(container: Record, review: Record) -> float:
    return abs(container.center[0] - review.center[0]) + abs(container.center[1] - review.center[1])


@piece
def apply_review(world: Record, things: np.ndarray, beam: np.ndarray, review: Record, logits: np.ndarray) -> None:
    """Give each candidate its odds against "in none", keeping what not seeing the thing has already shown."""
    thing = things[review.thing]
    early = world.time - thing.last_seen < _EARLY or thing.misses == 1
    count, free, before, source = thing.hypotheses, 0.0, 0.0, NOBODY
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
            place = open_hypothesis(world, thing, beam, free * math.exp(logit))
            place.origin, place.logit, place.exposed = beam[source].branch, logit, beam[source].exposed
            _enter(world, things, review, slot, place, early)
    after = 0.0
    for index in range(thing.hypotheses):
        after += beam[index].weight * (index >= count or _takes_part(beam[index], review, early))
    for index in range(thing.hypotheses):
        if after > 0 and (index >= count or _takes_part(beam[index], review, early)):
            beam[index].weight *= before / after


@piece
def _takes_part(place: Record, review: Record, early: bool) -> bool:
    if early:
        return not place.overlooked and place.since >= review.vanished
    return _is_open(place) and share_inside(box_of(place), around(review.center, review.size)) > 0.5


@piece
def _enter(world: Record, things: np.ndarray, review: Record, slot: int, place: Record, early: bool) -> None:
    thing, container = things[review.thing], things[slot]
    held = thing.misses == 1 and (container.id == thing.toucher or (slot == thing.holder and thing.grip > 0.5))
    for axis in range(2):
        place.size[axis] = review.size[axis]
        place.center[axis] = thing.center[axis] if held and thing.moving else review.center[axis]
    if held and not thing.moving:  # it was taken up in this very frame
        x, base, _, _ = box_at(container, thing.last_seen)
        place.center[0] += container.center[0] - x
        place.center[1] += base_of(container) - base
    if early and not is_hand(container) and falls_into(world, thing, container) > 0.3:
        drop_in(world, things, slot, place, thing)
    else:
        put_in(things, slot, place)
        place.carried = held and (thing.moving or container.moving)
