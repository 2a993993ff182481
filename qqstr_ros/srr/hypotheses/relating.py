"""Works out what hides or holds each object, containers before their contents."""

import math

import numpy as np

from qqstr_ros.scene.boxes import area
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.fragments import judge_fragment
from qqstr_ros.srr.existence import population
from qqstr_ros.srr.existence.footprint import learn_footprint
from qqstr_ros.srr.filtering.sizes import judge_detector
from qqstr_ros.srr.grid import Grid, build, insert
from qqstr_ros.srr.hypotheses.beam import settle_beam
from qqstr_ros.srr.hypotheses.cues import FEATURES, RULE, describe, rule_logit
from qqstr_ros.srr.hypotheses.holding import HELD, judge_holder
from qqstr_ros.srr.hypotheses.records import CANDIDATES, Hypothesis, Review
from qqstr_ros.srr.hypotheses.review import apply_review, open_review, review_is_due
from qqstr_ros.srr.hypotheses.unseen import advance, follow_leader, vanish, weigh
from qqstr_ros.srr.measures import box_of, is_hand
from qqstr_ros.srr.records import NOBODY, Track, World


@piece
def relate_unseen(
    world: World,
    tracks: Rows[Track],
    beams: np.ndarray,
    slots: np.ndarray,
    scratch: np.ndarray,
    solids: Grid,
    reviews: Rows[Review],
    features: np.ndarray,
    depth: np.ndarray,
    backdrop: np.ndarray,
) -> None:
    """Move and score the hypotheses of objects that were not detected."""
    world.reviews = 0
    for slot in scratch[: _containers_first(world, tracks, slots, scratch)]:
        track, beam = tracks[slot], beams[slot]
        advance(world, tracks, slot, beam, solids)
        if track.detection != NOBODY:  # it may be a ghost that was seen
            settle_beam(track, beam)
            continue
        if not track.misses:
            vanish(world, tracks, slot, beam, solids)
        track.misses = min(track.misses + 1, 1_000_000)
        if track.id and review_is_due(world, tracks, track, beam):
            _review(world, tracks, slot, beam, solids, reviews, features)
        weigh(world, tracks, slot, beam, solids, depth, backdrop)
        follow_leader(world, tracks, slot, beam)
        population.judge_unseen(world, track, beam[0])
        judge_fragment(world, tracks, track, beam[0])


@piece
def relate_seen(
    world: World, tracks: Rows[Track], slots: np.ndarray, solids: Grid, depth: np.ndarray, backdrop: np.ndarray
) -> None:
    for slot in slots:
        track = tracks[slot]
        if track.detection != NOBODY:
            is_whole = track.visible_size[0] * track.visible_size[1] > 0.8 * track.size[0] * track.size[1]
            if is_whole and (backdrop.size or (depth.size and track.has_depth)):
                learn_footprint(world, track, depth, backdrop)
            judge_holder(world, tracks, slot, solids)
            judge_detector(world, tracks, slot, solids)


@piece
def index_solids(world: World, tracks: Rows[Track], beams: np.ndarray, slots: np.ndarray, solids: Grid) -> None:
    """Index what can hide objects: all that is seen or has merely been missed, but for scenery."""
    solids.count = 0
    for slot in slots:
        track = tracks[slot]
        there = track.detection != NOBODY or (track.id != 0 and track.gone < 0.5 and not track.lost)
        if there and track.misses and track.detection == NOBODY:
            there = beams[slot, 0].container == NOBODY and beams[slot, 0].shown > 0.3
        if there and not track.scenery and track.depth > 0:
            insert(solids, slot, box_of(track))
    build(solids, world.picture)


@piece
def _containers_first(world: World, tracks: Rows[Track], slots: np.ndarray, scratch: np.ndarray) -> int:
    """List the tracks that have or need a beam, and count them: first those that hold others, from the largest down."""
    count = 0
    for holders in (True, False):
        for slot in slots:
            track = tracks[slot]
            if track.lost or (track.detection != NOBODY and not track.hypotheses):
                continue
            if holders != (is_hand(track) or world.time - track.loaded < 1.0):
                continue
            place = count
            while holders and place and _rank(tracks[scratch[place - 1]]) < _rank(track):
                scratch[place] = scratch[place - 1]
                place -= 1
            scratch[place] = slot
            count += 1
    return count


@piece
def _rank(track: Track) -> float:
    return math.inf if is_hand(track) else area(box_of(track))


@piece
def _review(
    world: World,
    tracks: Rows[Track],
    slot: int,
    beam: Rows[Hypothesis],
    solids: Grid,
    reviews: Rows[Review],
    features: np.ndarray,
) -> None:
    """Queue a review for the predictor. A first miss is mostly the detector's, and the rule alone answers it."""
    track, review, rows = tracks[slot], reviews[world.reviews], features[world.reviews]
    if not open_review(world, tracks, slot, beam, solids, review):
        return
    queued = world.learned and track.misses > 1 and world.reviews < len(reviews) - 1
    for index in range(CANDIDATES):
        if index >= review.count:
            for feature in range(FEATURES * queued):
                rows[index, feature] = 0.0
            continue
        candidate = review.candidates[index]
        held = candidate == track.holder and track.grip > HELD
        if queued:
            describe(world, track, review, tracks[candidate], held, rows[index])
        else:
            rows[index, RULE] = rule_logit(world, track, review, tracks[candidate], held)
    if queued:
        world.reviews += 1
    else:
        apply_review(world, tracks, beam, review, rows[:, RULE])
