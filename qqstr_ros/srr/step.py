"""One frame of SRR, as the kernels that RelationReasoner calls in turn."""

import numpy as np

from qqstr_ros.scene.compiled import Record, kernel, piece
from qqstr_ros.srr import export, population
from qqstr_ros.srr.camera_motion import follow_camera, shift_picture
from qqstr_ros.srr.covers import sight_covers
from qqstr_ros.srr.flicker import fade_flicker
from qqstr_ros.srr.fragments import join_fragments
from qqstr_ros.srr.grippers import follow_grippers
from qqstr_ros.srr.identifying import match, settle_identities, update_seen
from qqstr_ros.srr.jolts import find_common_shift
from qqstr_ros.srr.records import CANDIDATES
from qqstr_ros.srr.relating import index_solids, relate_seen, relate_unseen
from qqstr_ros.srr.review import apply_review
from qqstr_ros.srr.sightings import survey, take_detections
from qqstr_ros.srr.unseen import follow_leader

GRIDS = 3
_LONGEST_STEP = 0.5  # seconds: after a gap in the stream, old velocities say nothing


@kernel
def reason(
    worlds: np.ndarray,
    things: np.ndarray,
    beams: np.ndarray,
    order: np.ndarray,
    sightings: np.ndarray,
    extras: np.ndarray,
    pairs: np.ndarray,
    grids: np.ndarray,
    scratch: np.ndarray,
    words: np.ndarray,
    reviews: np.ndarray,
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
    population.bury(world, things, beams, order)
    known = order[: world.things]
    follow_camera(world, things, beams, known)

    bad = take_detections(world, boxes, scores, labels, words, extras, sightings, scratch)
    sight_covers(world, things, known, sightings, extras, len(boxes), depth)
    seen = sightings[: world.sightings]
    survey(world, seen, things, known, seen_grid, depth)
    # With depth the camera's motion is measured, so boxes that move together, as in a drawer, really move.
    dx, dy = (0.0, 0.0) if depth.size else find_common_shift(world, things, known, seen, seen_grid)
    shift_picture(world, things, beams, known, dx, dy)

    match(world, things, beams, known, seen, extras, pairs, reach_grid)
    if world.has_extras:
        join_fragments(world, things, seen, extras, seen_grid)
    update_seen(world, things, beams, order, seen, extras, pairs, words, seen_grid)
    known = order[: world.things]
    settle_identities(world, things, beams, known, seen, extras, scratch)

    index_solids(world, things, beams, known, solids)
    relate_unseen(world, things, beams, known, scratch, solids, reviews, features, depth, backdrop)
    relate_seen(world, things, known, solids, depth, backdrop)
    follow_grippers(world, things, beams, known, grippers)
    bad += population.make_room(world, things, known)

    nodes, edges = export.count(things, known)
    return bad, world.reviews, nodes, edges + CANDIDATES * world.reviews


@piece
def _tick(world: Record, time: float) -> None:
    world.frames += 1
    world.dt = min(max(time - world.time, 0.0), _LONGEST_STEP)
    world.time = max(time, world.time)
    if world.dt > 0:
        world.period += max(0.1, 1 / max(world.frames - 1, 1)) * (world.dt - world.period)
    population.fade_birth_rate(world)
    fade_flicker(world)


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
        export.write_node(world, thing, sightings, start, nodes[index])
        if thing.misses:
            for hypothesis in range(thing.hypotheses):
                export.write_hypothesis(world, things, thing, beams[slot, hypothesis], start, edges[count + hypothesis])
        else:
            export.write_seen(world, things, thing, start, edges[count])
        count += nodes[index].edges
    return count
