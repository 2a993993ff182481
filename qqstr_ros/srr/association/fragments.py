"""A detector that cuts up surfaces also cuts up objects: at a shadow, a change of colour, or an arm across them."""

import math

from qqstr_ros.scene.boxes import area, grown, share_inside, union
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.looks import appearance_odds
from qqstr_ros.srr.association.records import Detection, Extra
from qqstr_ros.srr.depth import tolerance_at
from qqstr_ros.srr.grid import Grid, overlapping
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import PIECE, TARGET, box_of, is_hand, scale_of, share_in_view
from qqstr_ros.srr.records import NOBODY, Track, World

_PATIENCE = 0.6  # seconds for which a piece may be missed


@piece
def join_fragments(
    world: World, tracks: Rows[Track], detections: Rows[Detection], extras: Rows[Extra], grid: Grid
) -> None:
    """What would be a new object within a known one, and fills a gap in it or looks like it, is part of it."""
    for detection in detections:
        if detection.flags != PIECE:
            continue
        box = box_of(detection)
        for index in overlapping(grid, grown(box, 0.01 * world.picture[0], 0.01 * world.picture[0])):
            main = detections[index]
            detection.attached |= not is_hand(main) and area(box_of(main)) > area(box)
        if detection.owner != NOBODY or detection.score == 0:
            continue
        for index in overlapping(grid, grown(box, 0.25 * world.picture[0], 0.25 * world.picture[0])):
            main = detections[index]
            if main.owner != NOBODY and _is_part(world, tracks[main.owner], main, detection, extras[detection.row]):
                _widen(world, main, extras[main.row], detection)
                detection.score = 0.0
                break


@piece
def _is_part(world: World, track: Track, main: Detection, detection: Detection, extra: Extra) -> bool:
    box, margin = box_of(detection), 0.06 * scale_of(track)
    if main.flags != PIECE or is_hand(track) or share_inside(box, grown(box_of(track), margin, margin)) < 0.8:
        return False
    reach = 0.7 * max(track.extent[0], track.extent[1], track.extent[2]) + 2 * tolerance_at(world, track.depth)
    if track.has_depth and detection.depth > 0 and abs(detection.depth - track.depth) > reach:
        return False
    described = track.looks > 0 and math.isfinite(extra.appearance[0])
    if detection.label == track.label or (described and appearance_odds(track, extra.appearance, 1.0) > 0.5):
        return True
    # What shows under a cup that is being lifted fills a gap too, but the two soon outgrow the cup.
    fits = area(union(box, box_of(main))) < 1.1 * track.usual_size[0] * track.usual_size[1]
    return fits and share_inside(box, box_of(main)) < 0.5 and not (track.misses or track.moving or track.toucher)


@piece
def _widen(world: World, main: Detection, extra: Extra, part: Detection) -> None:
    box = union(box_of(main), box_of(part))
    for axis in range(2):
        center = (box[axis] + box[axis + 2]) / 2
        extra.center[axis] += (center - main.center[axis]) * main.depth / world.focal[axis]
        main.center[axis], main.size[axis] = center, box[axis + 2] - box[axis]


@piece
def judge_fragment(world: World, tracks: Rows[Track], track: Track, leader: Hypothesis) -> None:
    """What has never been seen apart, and is now missed in plain view or within its like, was part of that."""
    host = leader.occluder if leader.container == NOBODY else leader.container
    if not track.attached or track.flags & TARGET or host == NOBODY or share_in_view(world, leader) < 0.9:
        return
    if world.time - track.last_seen < _PATIENCE or is_hand(tracks[host]) or tracks[host].misses:
        return
    if leader.shows or tracks[host].label == track.label:
        track.lost, track.same_as = True, tracks[host].id
