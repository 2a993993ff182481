"""One frame of SRR, as the kernels that RelationReasoner calls in turn."""

import numpy as np

from qqstr_ros.scene.compiled import kernel, piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr import export
from qqstr_ros.srr.association.detections import survey, take_detections
from qqstr_ros.srr.association.fragments import join_fragments
from qqstr_ros.srr.association.matching import match, settle_identities, update_seen
from qqstr_ros.srr.association.occluders import sight_covers
from qqstr_ros.srr.association.records import Detection, Extra, Label, Pair
from qqstr_ros.srr.existence import population
from qqstr_ros.srr.existence.flicker import fade_flicker
from qqstr_ros.srr.filtering.camera_motion import follow_camera, shift_picture
from qqstr_ros.srr.filtering.jolts import find_common_shift
from qqstr_ros.srr.hypotheses.grippers import follow_grippers
from qqstr_ros.srr.hypotheses.records import CANDIDATES, Review
from qqstr_ros.srr.hypotheses.relating import index_solids, relate_seen, relate_unseen
from qqstr_ros.srr.hypotheses.review import apply_review
from qqstr_ros.srr.hypotheses.unseen import follow_leader
from qqstr_ros.srr.records import Track, World

GRIDS = 3
_LONGEST_STEP = 0.5  # seconds: after a gap in the stream, old velocities say nothing


@kernel
def reason(
    worlds: np.ndarray,
    tracks: Rows[Track],
    beams: np.ndarray,
    order: np.ndarray,
    detections: Rows[Detection],
    extras: Rows[Extra],
    pairs: Rows[Pair],
    grids: np.ndarray,
    scratch: np.ndarray,
    words: Rows[Label],
    reviews: Rows[Review],
    features: np.ndarray,
    boxes: np.ndarray,
    scores: np.ndarray,
    labels: np.ndarray,
    depth: np.ndarray,
    backdrop: np.ndarray,
    grippers: np.ndarray,
    time: float,
) -> tuple[int, int, int, int]:
    """Take in a frame. Gives the numbers of bad boxes, of reviews for the predictor, of nodes, and of edges at most."""
    world, seen_grid, reach_grid, solids = worlds[0], grids[0], grids[1], grids[2]
    _tick(world, time)
    population.bury(world, tracks, beams, order)
    known = order[: world.tracks]
    follow_camera(world, tracks, beams, known)

    bad = take_detections(world, boxes, scores, labels, words, extras, detections, scratch)
    sight_covers(world, tracks, known, detections, extras, len(boxes), depth)
    seen = detections[: world.detections]
    survey(world, seen, tracks, known, seen_grid, depth)
    # With depth the camera's motion is measured, so boxes that move together, as in a drawer, really move.
    dx, dy = (0.0, 0.0) if depth.size else find_common_shift(world, tracks, known, seen, seen_grid)
    shift_picture(world, tracks, beams, known, dx, dy)

    match(world, tracks, beams, known, seen, extras, pairs, reach_grid)
    if world.has_extras:
        join_fragments(world, tracks, seen, extras, seen_grid)
    update_seen(world, tracks, beams, order, seen, extras, pairs, words, seen_grid)
    known = order[: world.tracks]
    settle_identities(world, tracks, beams, known, seen, extras, scratch)

    index_solids(world, tracks, beams, known, solids)
    relate_unseen(world, tracks, beams, known, scratch, solids, reviews, features, depth, backdrop)
    relate_seen(world, tracks, known, solids, depth, backdrop)
    follow_grippers(world, tracks, beams, known, grippers)
    bad += population.make_room(world, tracks, known)

    nodes, edges = export.count(tracks, known)
    return bad, world.reviews, nodes, edges + CANDIDATES * world.reviews


@piece
def _tick(world: World, time: float) -> None:
    world.frames += 1
    world.dt = min(max(time - world.time, 0.0), _LONGEST_STEP)
    world.time = max(time, world.time)
    if world.dt > 0:
        world.period += max(0.1, 1 / max(world.frames - 1, 1)) * (world.dt - world.period)
    population.fade_birth_rate(world)
    fade_flicker(world)


@kernel
def answer(
    worlds: np.ndarray, tracks: Rows[Track], beams: np.ndarray, reviews: Rows[Review], logits: np.ndarray
) -> None:
    """Apply the relation predictor's log-odds, a row for each review."""
    for index in range(len(logits)):
        slot = reviews[index].track
        apply_review(worlds[0], tracks, beams[slot], reviews[index], logits[index])
        follow_leader(worlds[0], tracks, slot, beams[slot])


@kernel
def publish(
    worlds: np.ndarray,
    tracks: Rows[Track],
    beams: np.ndarray,
    order: np.ndarray,
    detections: Rows[Detection],
    start: float,
    nodes: np.ndarray,
    edges: np.ndarray,
) -> int:
    """Fill in the graphs, and give the number of edges."""
    world = worlds[0]
    count = 0
    for index in range(len(nodes)):
        slot = order[index]
        track = tracks[slot]
        export.write_node(world, track, detections, start, nodes[index])
        if track.misses:
            for hypothesis in range(track.hypotheses):
                export.write_hypothesis(world, tracks, track, beams[slot, hypothesis], start, edges[count + hypothesis])
        else:
            export.write_seen(world, tracks, track, start, edges[count])
        count += nodes[index].edges
    return count
