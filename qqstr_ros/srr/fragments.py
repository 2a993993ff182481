"""A detector that cuts up surfaces also cuts up objects: at a shadow, a change of colour, or an arm across them."""

import math

import numpy as np

from qqstr_ros.scene.boxes import area, grown, share_inside, union
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.depth import tolerance_at
from qqstr_ros.srr.grid import overlapping
from qqstr_ros.srr.looks import appearance_odds
from qqstr_ros.srr.measures import PIECE, TARGET, box_of, is_hand, scale_of, share_in_view
from qqstr_ros.srr.records import NOBODY

_PATIENCE = 0.6  # seconds for which a piece may be missed


@piece
def join_fragments(world: Record, things: np.ndarray, sightings: np.ndarray, extras: np.ndarray, grid: Record) -> None:
    """What would be a new thing within a known one, and fills a gap in it or looks like it, is part of it."""
    for sighting in sightings:
        if sighting.flags != PIECE:
            continue
        box = box_of(sighting)
        for index in overlapping(grid, grown(box, 0.01 * world.picture[0], 0.01 * world.picture[0])):
            main = sightings[index]
            sighting.attached |= not is_hand(main) and area(box_of(main)) > area(box)
        if sighting.owner != NOBODY or sighting.score == 0:
            continue
        for index in overlapping(grid, grown(box, 0.25 * world.picture[0], 0.25 * world.picture[0])):
            main = sightings[index]
            if main.owner != NOBODY and _is_part(world, things[main.owner], main, sighting, extras[sighting.row]):
                _widen(world, main, extras[main.row], sighting)
                sighting.score = 0.0
                break


@piece
def _is_part(world: Record, thing: Record, main: Record, sighting: Record, extra: Record) -> bool:
    box, margin = box_of(sighting), 0.06 * scale_of(thing)
    if main.flags != PIECE or is_hand(thing) or share_inside(box, grown(box_of(thing), margin, margin)) < 0.8:
        return False
    reach = 0.7 * max(thing.extent[0], thing.extent[1], thing.extent[2]) + 2 * tolerance_at(world, thing.depth)
    if thing.has_depth and sighting.depth > 0 and abs(sighting.depth - thing.depth) > reach:
        return False
    described = thing.looks > 0 and math.isfinite(extra.appearance[0])
    if sighting.label == thing.label or (described and appearance_odds(thing, extra.appearance, 1.0) > 0.5):
        return True
    # What shows under a cup that is being lifted fills a gap too, but the two soon outgrow the cup.
    fits = area(union(box, box_of(main))) < 1.1 * thing.usual_size[0] * thing.usual_size[1]
    return fits and share_inside(box, box_of(main)) < 0.5 and not (thing.misses or thing.moving or thing.toucher)


@piece
def _widen(world: Record, main: Record, extra: Record, part: Record) -> None:
    box = union(box_of(main), box_of(part))
    for axis in range(2):
        center = (box[axis] + box[axis + 2]) / 2
        extra.center[axis] += (center - main.center[axis]) * main.depth / world.focal[axis]
        main.center[axis], main.size[axis] = center, box[axis + 2] - box[axis]


@piece
def judge_fragment(world: Record, things: np.ndarray, thing: Record, leader: Record) -> None:
    """What has never been seen apart, and is now missed in plain view or within its like, was part of that."""
    host = leader.coverer if leader.container == NOBODY else leader.container
    if not thing.attached or thing.flags & TARGET or host == NOBODY or share_in_view(world, leader) < 0.9:
        return
    if world.time - thing.last_seen < _PATIENCE or is_hand(things[host]) or things[host].misses:
        return
    if leader.shows or things[host].label == thing.label:
        thing.lost, thing.same_as = True, things[host].id
