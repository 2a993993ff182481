"""Says which object each detection shows, and brings the seen objects up to date."""

import numpy as np

from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association import identity
from qqstr_ros.srr.association.assignment import assign, note_twins
from qqstr_ros.srr.association.gating import FILTER_MEMORY, PAIRS_EACH, index_reach, list_pairs, pair_by_instance
from qqstr_ros.srr.association.records import Detection, Extra, Label, Pair
from qqstr_ros.srr.existence import population
from qqstr_ros.srr.filtering.motion import predict
from qqstr_ros.srr.filtering.scenery import judge_scenery
from qqstr_ros.srr.filtering.seen import record_detection, see_again
from qqstr_ros.srr.grid import Grid
from qqstr_ros.srr.measures import TARGET
from qqstr_ros.srr.records import NOBODY, Track, World


@piece
def match(
    world: World,
    tracks: Rows[Track],
    beams: np.ndarray,
    slots: np.ndarray,
    detections: Rows[Detection],
    extras: Rows[Extra],
    pairs: Rows[Pair],
    reach: Grid,
) -> None:
    for slot in slots:
        track = tracks[slot]
        track.new = False
        if track.misses <= 1 or world.time - track.last_seen <= FILTER_MEMORY:
            predict(world, track)
    index_reach(world, tracks, beams, slots, reach)
    for index in range(len(detections)):
        detections[index].first_pair = index * PAIRS_EACH
        if not pair_by_instance(world, tracks, beams, slots, detections[index], pairs):
            list_pairs(world, tracks, beams, detections[index], extras[detections[index].row], reach, pairs)
    assign(tracks, detections, pairs)
    for detection in detections:
        note_twins(tracks, detections, pairs, detection)


@piece
def update_seen(
    world: World,
    tracks: Rows[Track],
    beams: np.ndarray,
    order: np.ndarray,
    detections: Rows[Detection],
    extras: Rows[Extra],
    pairs: Rows[Pair],
    words: Rows[Label],
    grid: Grid,
) -> None:
    for index in range(len(detections)):
        detection = detections[index]
        if detection.owner != NOBODY:
            hypothesis = pairs[detection.won].hypothesis
            see_again(world, tracks[detection.owner], beams[detection.owner], detections, grid, hypothesis)
        elif population.may_be_new(tracks, detection, pairs):
            detection.owner = order[world.tracks]
            world.tracks += 1
            population.give_birth(world, tracks, detection, index)
        else:
            continue
        record_detection(world, tracks[detection.owner], detection, extras[detection.row], words)
        judge_scenery(world, tracks, tracks[detection.owner], detections, grid)


@piece
def settle_identities(
    world: World,
    tracks: Rows[Track],
    beams: np.ndarray,
    slots: np.ndarray,
    detections: Rows[Detection],
    extras: Rows[Extra],
    scratch: np.ndarray,
) -> None:
    unseen = scratch[: _list_unseen(tracks, slots, scratch)]
    room = world.capacity
    for detection in detections:
        room -= detection.owner != NOBODY and tracks[detection.owner].id != 0
    for detection in detections:
        slot = detection.owner
        if slot == NOBODY:
            continue
        track = tracks[slot]
        believed = track.id != 0 or population.is_believed(world, track, detection)
        if believed and not track.id:
            population.count_arrival(world, track)
        if (
            believed
            and world.time - track.born < identity.YOUNG
            and (not track.id or track.hits % 4 == 0 or world.has_shapes)
        ):
            predecessor = identity.find_predecessor(world, tracks, beams, unseen, track)
            if predecessor != NOBODY:
                identity.merge(tracks, beams, slots, slot, predecessor)
        if believed and not track.id and (room > 0 or track.flags & TARGET):  # else it would go again at once
            population.confirm(world, track)
            room -= 1
        partner = identity.find_switch(world, tracks, slots, detections, extras, slot)
        if partner != NOBODY:
            identity.swap_identities(tracks, beams, slots, slot, partner)
    for index in range(1, len(slots)):  # by id, the unconfirmed last
        while index and tracks[slots[index]].id and not 0 < tracks[slots[index - 1]].id < tracks[slots[index]].id:
            slots[index], slots[index - 1] = slots[index - 1], slots[index]
            index -= 1


@piece
def _list_unseen(tracks: Rows[Track], slots: np.ndarray, scratch: np.ndarray) -> int:
    count = 0
    for slot in slots:
        if tracks[slot].detection == NOBODY:
            scratch[count] = slot
            count += 1
    return count
