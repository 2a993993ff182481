"""Works out what hides or holds each thing, containers before their contents."""

import math

import numpy as np

from qqstr_ros.scene.boxes import area
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr import population
from qqstr_ros.srr.beam import settle_beam
from qqstr_ros.srr.cues import FEATURES, RULE, describe, rule_logit
from qqstr_ros.srr.footprint import learn_footprint
from qqstr_ros.srr.fragments import judge_fragment
from qqstr_ros.srr.grid import build, insert
from qqstr_ros.srr.holding import HELD, judge_holder
from qqstr_ros.srr.measures import box_of, is_hand
from qqstr_ros.srr.records import CANDIDATES, NOBODY
from qqstr_ros.srr.review import apply_review, open_review, review_is_due
from qqstr_ros.srr.sizes import judge_detector
from qqstr_ros.srr.unseen import advance, follow_leader, vanish, weigh


@piece
def relate_unseen(
    world: Record,
    things: np.ndarray,
    beams: np.ndarray,
    slots: np.ndarray,
    scratch: np.ndarray,
    solids: Record,
    reviews: np.ndarray,
    features: np.ndarray,
    depth: np.ndarray,
    backdrop: np.ndarray,
) -> None:
    """Move and score the hypotheses of things that were not detected."""
    world.reviews = 0
    for slot in scratch[: _containers_first(world, things, slots, scratch)]:
        thing, beam = things[slot], beams[slot]
        advance(world, things, slot, beam, solids)
        if thing.sighting != NOBODY:  # it may be a ghost that was seen
            settle_beam(thing, beam)
            continue
        if not thing.misses:
            vanish(world, things, slot, beam, solids)
        thing.misses = min(thing.misses + 1, 1_000_000)
        if thing.id and review_is_due(world, things, thing, beam):
            _review(world, things, slot, beam, solids, reviews, features)
        weigh(world, things, slot, beam, solids, depth, backdrop)
        follow_leader(world, things, slot, beam)
        population.judge_unseen(world, thing, beam[0])
        judge_fragment(world, things, thing, beam[0])


@piece
def relate_seen(
    world: Record, things: np.ndarray, slots: np.ndarray, solids: Record, depth: np.ndarray, backdrop: np.ndarray
) -> None:
    for slot in slots:
        thing = things[slot]
        if thing.sighting != NOBODY:
            is_whole = thing.visible_size[0] * thing.visible_size[1] > 0.8 * thing.size[0] * thing.size[1]
            if is_whole and (backdrop.size or (depth.size and thing.has_depth)):
                learn_footprint(world, thing, depth, backdrop)
            judge_holder(world, things, slot, solids)
            judge_detector(world, things, slot, solids)


@piece
def index_solids(world: Record, things: np.ndarray, beams: np.ndarray, slots: np.ndarray, solids: Record) -> None:
    """Index what can hide things: all that is seen or has merely been missed, but for scenery."""
    solids.count = 0
    for slot in slots:
        thing = things[slot]
        there = thing.sighting != NOBODY or (thing.id != 0 and thing.gone < 0.5 and not thing.lost)
        if there and thing.misses and thing.sighting == NOBODY:
            there = beams[slot, 0].container == NOBODY and beams[slot, 0].shown > 0.3
        if there and not thing.scenery and thing.depth > 0:
            insert(solids, slot, box_of(thing))
    build(solids, world.picture)


@piece
def _containers_first(world: Record, things: np.ndarray, slots: np.ndarray, scratch: np.ndarray) -> int:
    """List the things that have or need a beam, and count them: first those that hold others, from the largest down."""
    count = 0
    for holders in (True, False):
        for slot in slots:
            thing = things[slot]
            if thing.lost or (thing.sighting != NOBODY and not thing.hypotheses):
                continue
            if holders != (is_hand(thing) or world.time - thing.loaded < 1.0):
                continue
            place = count
            while holders and place and _rank(things[scratch[place - 1]]) < _rank(thing):
                scratch[place] = scratch[place - 1]
                place -= 1
            scratch[place] = slot
            count += 1
    return count


@piece
def _rank(thing: Record) -> float:
    return math.inf if is_hand(thing) else area(box_of(thing))


@piece
def _review(
    world: Record,
    things: np.ndarray,
    slot: int,
    beam: np.ndarray,
    solids: Record,
    reviews: np.ndarray,
    features: np.ndarray,
) -> None:
    """Queue a review for the predictor. A first miss is mostly the detector's, and the rule alone answers it."""
    thing, review, rows = things[slot], reviews[world.reviews], features[world.reviews]
    if not open_review(world, things, slot, beam, solids, review):
        return
    queued = world.learned and thing.misses > 1 and world.reviews < len(reviews) - 1
    for index in range(CANDIDATES):
        if index >= review.count:
            for feature in range(FEATURES * queued):
                rows[index, feature] = 0.0
            continue
        candidate = review.candidates[index]
        held = candidate == thing.holder and thing.grip > HELD
        if queued:
            describe(world, thing, review, things[candidate], held, rows[index])
        else:
            rows[index, RULE] = rule_logit(world, thing, review, things[candidate], held)
    if queued:
        world.reviews += 1
    else:
        apply_review(world, things, beam, review, rows[:, RULE])
