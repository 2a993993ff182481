"""Says which thing each sighting shows, and brings the seen things up to date."""

import numpy as np

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr import identity, population
from qqstr_ros.srr.assignment import assign, note_twins
from qqstr_ros.srr.association import FILTER_MEMORY, PAIRS_EACH, index_reach, list_pairs, pair_by_instance
from qqstr_ros.srr.measures import TARGET
from qqstr_ros.srr.motion import predict
from qqstr_ros.srr.records import NOBODY
from qqstr_ros.srr.scenery import judge_scenery
from qqstr_ros.srr.seen import record_sighting, see_again


@piece
def match(
    world: Record,
    things: np.ndarray,
    beams: np.ndarray,
    slots: np.ndarray,
    sightings: np.ndarray,
    extras: np.ndarray,
    pairs: np.ndarray,
    reach: Record,
) -> None:
    for slot in slots:
        thing = things[slot]
        thing.new = False
        if thing.misses <= 1 or world.time - thing.last_seen <= FILTER_MEMORY:
            predict(world, thing)
    index_reach(world, things, beams, slots, reach)
    for index in range(len(sightings)):
        sightings[index].first_pair = index * PAIRS_EACH
        if not pair_by_instance(world, things, beams, slots, sightings[index], pairs):
            list_pairs(world, things, beams, sightings[index], extras[sightings[index].row], reach, pairs)
    assign(things, sightings, pairs)
    for sighting in sightings:
        note_twins(things, sightings, pairs, sighting)


@piece
def update_seen(
    world: Record,
    things: np.ndarray,
    beams: np.ndarray,
    order: np.ndarray,
    sightings: np.ndarray,
    extras: np.ndarray,
    pairs: np.ndarray,
    words: np.ndarray,
    grid: Record,
) -> None:
    for index in range(len(sightings)):
        sighting = sightings[index]
        if sighting.owner != NOBODY:
            hypothesis = pairs[sighting.won].hypothesis
            see_again(world, things[sighting.owner], beams[sighting.owner], sightings, grid, hypothesis)
        elif population.may_be_new(things, sighting, pairs):
            sighting.owner = order[world.things]
            world.things += 1
            population.give_birth(world, things, sighting, index)
        else:
            continue
        record_sighting(world, things[sighting.owner], sighting, extras[sighting.row], words)
        judge_scenery(world, things, things[sighting.owner], sightings, grid)


@piece
def settle_identities(
    world: Record,
    things: np.ndarray,
    beams: np.ndarray,
    slots: np.ndarray,
    sightings: np.ndarray,
    extras: np.ndarray,
    scratch: np.ndarray,
) -> None:
    unseen = scratch[: _list_unseen(things, slots, scratch)]
    room = world.capacity
    for sighting in sightings:
        room -= sighting.owner != NOBODY and things[sighting.owner].id != 0
    for sighting in sightings:
        slot = sighting.owner
        if slot == NOBODY:
            continue
        thing = things[slot]
        believed = thing.id != 0 or population.is_believed(world, thing, sighting)
        if believed and not thing.id:
            population.count_arrival(world, thing)
        if (
            believed
            and world.time - thing.born < identity.YOUNG
            and (not thing.id or thing.hits % 4 == 0 or world.has_shapes)
        ):
            predecessor = identity.find_predecessor(world, things, beams, unseen, thing)
            if predecessor != NOBODY:
                identity.merge(things, beams, slots, slot, predecessor)
        if believed and not thing.id and (room > 0 or thing.flags & TARGET):  # else it would go again at once
            population.confirm(world, thing)
            room -= 1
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
