"""Writes the reasoner's memory out as the nodes and edges of relation graphs."""

import math

import numpy as np

from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.scene.tracks import NO_PARENT
from qqstr_ros.srr.association.records import Detection
from qqstr_ros.srr.existence.flicker import flicker_at
from qqstr_ros.srr.graphs import Edge, Node, Relation
from qqstr_ros.srr.hypotheses.carrying import is_descending
from qqstr_ros.srr.hypotheses.holding import HELD
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import is_hand, is_watched, scale_of, share_in_view, speed_of
from qqstr_ros.srr.places import Placed
from qqstr_ros.srr.records import MISSING, NOBODY, Track, World

_BLINK = 0.4  # seconds for which an object that nothing covers counts as merely missed


@piece
def count(tracks: Rows[Track], slots: np.ndarray) -> tuple[int, int]:
    """The numbers of nodes, and of edges at most."""
    nodes = edges = 0
    for slot in slots:
        nodes += tracks[slot].id != 0
        edges += max(tracks[slot].hypotheses, 1)
    return nodes, edges


@piece
def write_node(world: World, track: Track, detections: Rows[Detection], start: float, node: Node) -> None:
    node.id, node.label, node.flags, node.same_as = track.id, track.label, track.flags, track.same_as
    node.scenery, node.is_new, node.lost = track.scenery, track.new, track.lost
    node.detection = NOBODY if track.detection == NOBODY or track.inferred else detections[track.detection].row
    node.edges = track.hypotheses if track.misses else 1
    node.existence = 1 - math.exp(-1.5 * track.evidence - 0.5)
    node.presence = 1 - track.gone
    node.flicker, node.shift[0], node.shift[1] = flicker_at(world, track), track.shift[0], track.shift[1]
    track.shift[0] = track.shift[1] = 0.0
    node.last_seen, node.noise = start + track.last_seen, track.noise
    for axis in range(3):
        node.extent[axis] = track.extent[axis] if track.has_depth else math.nan


@piece
def write_seen(world: World, tracks: Rows[Track], track: Track, start: float, edge: Edge) -> None:
    held = track.grip > HELD and track.holder != NOBODY and (track.told_grip or not tracks[track.holder].misses)
    held = held and tracks[track.holder].id != 0 and not tracks[track.holder].lost
    edge.parent = tracks[track.holder].id if held else NO_PARENT
    edge.relation, edge.probability, edge.moving = Relation.NONE, 1.0, track.moving
    edge.branch = edge.origin = 0
    edge.since = start + (track.held_since if held else track.born)
    _write_place(world, track, track, edge)
    edge.in_view = True


@piece
def write_hypothesis(
    world: World, tracks: Rows[Track], track: Track, place: Hypothesis, start: float, edge: Edge
) -> None:
    _write_place(world, track, place, edge)
    edge.probability, edge.branch, edge.origin, edge.since = (
        place.weight,
        place.branch,
        place.origin,
        start + place.since,
    )
    edge.moving = speed_of(place) > 0.12 * scale_of(place)
    parent, edge.relation = place.occluder, Relation.OCCLUDES
    if place.container != NOBODY:
        parent, container = place.container, tracks[place.container]
        edge.moving = place.carried and container.moving
        if place.carried or not (is_descending(container) or is_hand(container)):
            edge.relation = Relation.CONTAINS
        for axis in range(2 * place.carried):
            edge.sigma[axis] = math.sqrt(place.sigma[axis] ** 2 + container.sigma[axis] ** 2)
            edge.entry[axis], edge.entry[axis + 2], edge.opening = (
                place.entry[axis],
                place.entry[axis + 2],
                place.opening,
            )
    elif place.overlooked or place.shows or place.shown > 0.25:
        parent = NOBODY if place.shown > 0.9 and not place.overlooked else parent
        blinks = world.time - track.last_seen < _BLINK + 5 * track.miss_rate and not track.has_unseen_occluder
        if (place.shows or blinks) and not is_watched(track):
            parent, edge.relation = NOBODY, Relation.NONE
    if track.gone > MISSING:  # it is in none of its places
        parent, edge.relation = NOBODY, Relation.OCCLUDES
    named = parent != NOBODY and tracks[parent].id != 0 and not tracks[parent].lost
    edge.parent = tracks[parent].id if named else NO_PARENT


@piece
def _write_place(world: World, track: Track, place: Placed, edge: Edge) -> None:
    edge.id, edge.in_view = track.id, share_in_view(world, place) > 0
    for axis in range(2):
        edge.box[axis], edge.box[axis + 2] = place.center[axis] - place.size[axis] / 2, place.size[axis]
        edge.sigma[axis], edge.velocity[axis] = place.sigma[axis], place.velocity[axis]
        edge.entry[axis] = edge.entry[axis + 2] = edge.opening = 0.0
    z = place.depth if track.has_depth else math.nan
    x = (place.center[0] + track.bias[0] - world.principal[0]) / world.focal[0] * z
    y = (place.center[1] + track.bias[1] - world.principal[1]) / world.focal[1] * z
    for axis in range(3):
        row = world.pose[axis]
        edge.position[axis] = row[0] * x + row[1] * y + row[2] * z + row[3]
