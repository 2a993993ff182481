"""One frame of SRR, as the kernels that RelationReasoner calls in turn."""

import math

import numpy as np

from qqstr_ros.scene.boxes import area
from qqstr_ros.scene.compiled import Record, kernel, piece
from qqstr_ros.srr import export, identity, population
from qqstr_ros.srr.assignment import assign, note_twins
from qqstr_ros.srr.association import FILTER_MEMORY, PAIRS_EACH, index_reach, list_pairs
from qqstr_ros.srr.beam import settle_beam
from qqstr_ros.srr.cues import FEATURES, RULE, describe, rule_logit
from qqstr_ros.srr.grid import build, insert
from qqstr_ros.srr.holding import HELD, judge_holder, judge_scenery
from qqstr_ros.srr.jolts import find_common_shift
from qqstr_ros.srr.measures import box_of, is_hand
from qqstr_ros.srr.motion import predict
from qqstr_ros.srr.records import CANDIDATES, NOBODY
from qqstr_ros.srr.review import apply_review, open_review, review_is_due
from qqstr_ros.srr.seen import record_sighting, see_again
from qqstr_ros.srr.sightings import load, note_overlaps, rank, rescale_scores, survey
from qqstr_ros.srr.sizes import judge_detector
from qqstr_ros.srr.unseen import advance, follow_leader, vanish, weigh

SIGHTINGS, REACH, SOLIDS = range(3)  # the grids
_LONGEST_STEP = 0.5  # seconds: after a gap in the stream, old velocities say nothing


@kernel
def prepare(
    worlds: np.ndarray,
    things: np.ndarray,
    beams: np.ndarray,
    order: np.ndarray,
    sightings: np.ndarray,
    grids: np.ndarray,
    scratch: np.ndarray,
    words: np.ndarray,
    extras: np.ndarray,
    boxes: np.ndarray,
    scores: np.ndarray,
    labels: np.ndarray,
    time: float,
) -> tuple[int, float, float]:
    """Take in a frame's detections. Gives how many were bad, and the camera's turn if the boxes show one."""
    world = worlds[0]
    _tick(world, time)
    population.bury(world, things, beams, order)
    rank(world, boxes, scores, labels, words, scratch)
    for index in range(world.sightings):
        sighting, row = sightings[index], scratch[index]
        sighting.row, sighting.label, sighting.first_pair = row, labels[row], index * PAIRS_EACH
        load(world, sighting, boxes[row], scores[row], words[labels[row]], extras[row])
    slots, current = order[: world.things], sightings[: world.sightings]
    rescale_scores(world, current)
    survey(world, current, things, slots, grids[SIGHTINGS])
    dx, dy = find_common_shift(world, things, slots, current, grids[SIGHTINGS])
    return len(boxes) - world.sightings, dx, dy


@piece
def _tick(world: Record, time: float) -> None:
    world.frames += 1
    world.dt = min(max(time - world.time, 0.0), _LONGEST_STEP)
    world.time = max(time, world.time)
    if world.dt > 0:
        world.period += max(0.1, 1 / max(world.frames - 1, 1)) * (world.dt - world.period)
    population.fade_birth_rate(world)


@kernel
def identify(
    worlds: np.ndarray,
    things: np.ndarray,
    beams: np.ndarray,
    order: np.ndarray,
    sightings: np.ndarray,
    grids: np.ndarray,
    scratch: np.ndarray,
    words: np.ndarray,
    extras: np.ndarray,
    pairs: np.ndarray,
    depth: np.ndarray,
) -> None:
    """Say which thing each sighting shows, and bring the seen things up to date."""
    world = worlds[0]
    current = sightings[: world.sightings]
    for slot in order[: world.things]:
        thing = things[slot]
        thing.new = False
        if thing.misses <= 1 or world.time - thing.last_seen <= FILTER_MEMORY:
            predict(world, thing)
    index_reach(world, things, beams, order[: world.things], grids[REACH])
    for index in range(len(current)):
        note_overlaps(world, current, index, grids[SIGHTINGS], depth)
        list_pairs(world, things, beams, current[index], extras[current[index].row], grids[REACH], pairs)
    assign(things, current, pairs)
    for index in range(len(current)):
        note_twins(things, current, pairs, current[index])
    for index in range(len(current)):
        sighting = current[index]
        if sighting.owner != NOBODY:
            hypothesis = pairs[sighting.won].hypothesis
            see_again(world, things[sighting.owner], beams[sighting.owner], current, grids[SIGHTINGS], hypothesis)
        elif population.may_be_new(things, sighting, pairs):
            sighting.owner = order[world.things]
            world.things += 1
            population.give_birth(world, things[sighting.owner], sighting, index)
        else:
            continue
        record_sighting(world, things[sighting.owner], sighting, extras[sighting.row], words)
        judge_scenery(world, things, things[sighting.owner], current, grids[SIGHTINGS])
    _settle_identities(world, things, beams, order[: world.things], current, extras, scratch)


@piece
def _settle_identities(
    world: Record,
    things: np.ndarray,
    beams: np.ndarray,
    slots: np.ndarray,
    sightings: np.ndarray,
    extras: np.ndarray,
    scratch: np.ndarray,
) -> None:
    unseen = scratch[: _list_unseen(things, slots, scratch)]
    for sighting in sightings:
        slot = sighting.owner
        if slot == NOBODY:
            continue
        thing = things[slot]
        believed = thing.id != 0 or population.is_believed(world, thing, sighting)
        if believed and world.time - thing.born < identity.YOUNG and (not thing.id or thing.hits % 4 == 0):
            predecessor = identity.find_predecessor(world, things, beams, unseen, thing)
            if predecessor != NOBODY:
                identity.merge(things, beams, slots, slot, predecessor)
        if believed and not thing.id:
            population.confirm(world, thing)
        partner = identity.find_switch(world, things, slots, sightings, extras, slot)
        if partner != NOBODY:
            identity.swap_identities(things, beams, slots, slot, partner)
    for index in range(1, len(slots)):  # by id, the unconfirmed last
        while index and things[slots[index]].id and not 0 < things[slots[index - 1]].id < things[slots[index]].id:
            slots[index], slots[index - 1] = slots[index - 1], slots[index]
            index -= 1


@piece
def _list_unseen(things: np.ndarray, slots: np.ndarray, scratch: np.ndarray) -> int:
    count = 0
    for slot in slots:
        if things[slot].sighting == NOBODY:
            scratch[count] = slot
            count += 1
    return count


@kernel
def relate(
    worlds: np.ndarray,
    things: np.ndarray,
    beams: np.ndarray,
    order: np.ndarray,
    grids: np.ndarray,
    scratch: np.ndarray,
    reviews: np.ndarray,
    features: np.ndarray,
    depth: np.ndarray,
) -> tuple[int, int, int]:
    """Move and score the unseen things' hypotheses. Gives the counts of nodes, of edges at most, and of reviews."""
    world, solids = worlds[0], grids[SOLIDS]
    slots = order[: world.things]
    _index_solids(world, things, beams, slots, solids)
    world.reviews = 0
    nodes = edges = 0
    for slot in scratch[: _containers_first(things, slots, scratch)]:
        thing, beam = things[slot], beams[slot]
        advance(world, things, slot, beam, solids)
        if thing.sighting != NOBODY:
            settle_beam(thing, beam)
            continue
        if not thing.misses:
            vanish(world, things, slot, beam, solids)
        thing.misses = min(thing.misses + 1, 1_000_000)
        if thing.id and review_is_due(world, things, thing, beam):
            _review(world, things, slot, beam, solids, reviews, features)
        weigh(world, things, slot, beam, solids, depth)
        follow_leader(world, things, slot, beam)
    for slot in slots:
        thing = things[slot]
        if thing.sighting != NOBODY:
            judge_holder(world, things, slot, solids)
            judge_detector(world, things, slot, solids)
        elif not thing.lost:
            population.judge_unseen(world, thing, beams[slot, 0])
        nodes += thing.id != 0
        edges += max(thing.hypotheses, 1)
    population.make_room(world, things, slots, world.capacity)
    return nodes, edges + CANDIDATES * world.reviews, world.reviews


@piece
def _index_solids(world: Record, things: np.ndarray, beams: np.ndarray, slots: np.ndarray, solids: Record) -> None:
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
def _containers_first(things: np.ndarray, slots: np.ndarray, scratch: np.ndarray) -> int:
    """List the things that have or need a beam, hands and then from the largest down, and count them."""
    count = 0
    for slot in slots:
        thing = things[slot]
        if not thing.lost and (thing.sighting == NOBODY or thing.hypotheses):
            thing.price = math.inf if is_hand(thing) else area(box_of(thing))
            place = count
            while place and things[scratch[place - 1]].price < thing.price:
                scratch[place] = scratch[place - 1]
                place -= 1
            scratch[place] = slot
            count += 1
    return count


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


@kernel
def answer(worlds: np.ndarray, things: np.ndarray, beams: np.ndarray, reviews: np.ndarray, logits: np.ndarray) -> None:
    """Apply the relation predictor's log-odds, a row for each review."""
    for index in range(len(logits)):
        slot = reviews[index].thing
        apply_review(worlds[0], things, beams[slot], reviews[index], logits[index])
        follow_leader(worlds[0], things, slot, beams[slot])


@kernel
def publish(
    worlds: np.ndarray,
    things: np.ndarray,
    beams: np.ndarray,
    order: np.ndarray,
    sightings: np.ndarray,
    start: float,
    nodes: np.ndarray,
    edges: np.ndarray,
) -> int:
    """Fill in the graphs, and give the number of edges."""
    world = worlds[0]
    count = 0
    for index in range(len(nodes)):
        slot = order[index]
        thing = things[slot]
        export.write_node(thing, sightings, start, nodes[index])
        if thing.misses:
            for hypothesis in range(thing.hypotheses):
                export.write_hypothesis(world, things, thing, beams[slot, hypothesis], start, edges[count + hypothesis])
        else:
            export.write_seen(world, things, thing, start, edges[count])
        count += nodes[index].edges
    return count
