"""Writes the reasoner's memory out as the nodes and edges of relation graphs."""

import math

import numpy as np

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.scene.tracks import NO_PARENT
from qqstr_ros.srr.carrying import is_descending
from qqstr_ros.srr.flicker import flicker_at
from qqstr_ros.srr.graphs import Relation
from qqstr_ros.srr.holding import HELD
from qqstr_ros.srr.measures import is_hand, is_watched, scale_of, share_in_view, speed_of
from qqstr_ros.srr.records import MISSING, NOBODY

_BLINK = 0.4  # seconds for which a thing that nothing covers counts as merely missed


@piece
def count(things: np.ndarray, slots: np.ndarray) -> tuple[int, int]:
    """The numbers of nodes, and of edges at most."""
    nodes = edges = 0
    for slot in slots:
        nodes += things[slot].id != 0
        edges += max(things[slot].hypotheses, 1)
    return nodes, edges


@piece
def write_node(world: Record, thing: Record, sightings: np.ndarray, start: float, node: Record) -> None:
    node.id, node.label, node.flags, node.same_as = thing.id, thing.label, thing.flags, thing.same_as
    node.scenery, node.new, node.lost = thing.scenery, thing.new, thing.lost
    node.detection = NOBODY if thing.sighting == NOBODY or thing.inferred else sightings[thing.sighting].row
    node.edges = thing.hypotheses if thing.misses else 1
    node.existence = 1 - math.exp(-1.5 * thing.evidence - 0.5)
    node.presence = 1 - thing.gone
    node.flicker, node.shift[0], node.shift[1] = flicker_at(world, thing), thing.shift[0], thing.shift[1]
    thing.shift[0] = thing.shift[1] = 0.0
    node.last_seen, node.noise = start + thing.last_seen, thing.noise
    for axis in range(3):
        node.extent[axis] = thing.extent[axis] if thing.has_depth else math.nan


@piece
def write_seen(world: Record, things: np.ndarray, thing: Record, start: float, edge: Record) -> None:
    held = thing.grip > HELD and thing.holder != NOBODY and not things[thing.holder].misses
    held = held and things[thing.holder].id != 0 and not things[thing.holder].lost
    edge.parent = things[thing.holder].id if held else NO_PARENT
    edge.relation, edge.probability, edge.moving = Relation.NONE, 1.0, thing.moving
    edge.branch = edge.origin = 0
    edge.since = start + (thing.held_since if held else thing.born)
    _write_place(world, thing, thing, edge)
    edge.in_view = True


@piece
def write_hypothesis(
    world: Record, things: np.ndarray, thing: Record, place: Record, start: float, edge: Record
) -> None:
    _write_place(world, thing, place, edge)
    edge.probability, edge.branch, edge.origin, edge.since = (
        place.weight,
        place.branch,
        place.origin,
        start + place.since,
    )
    edge.moving = speed_of(place) > 0.12 * scale_of(place)
    parent, edge.relation = place.coverer, Relation.OCCLUDES
    if place.container != NOBODY:
        parent, container = place.container, things[place.container]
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
        blinks = world.time - thing.last_seen < _BLINK + 5 * thing.miss_rate and not thing.veiled
        if (place.shows or blinks) and not is_watched(thing):
            parent, edge.relation = NOBODY, Relation.NONE
    if thing.gone > MISSING:  # it is in none of its places
        parent, edge.relation = NOBODY, Relation.OCCLUDES
    named = parent != NOBODY and things[parent].id != 0 and not things[parent].lost
    edge.parent = things[parent].id if named else NO_PARENT


@piece
def _write_place(world: Record, thing: Record, place: Record, edge: Record) -> None:
    edge.id, edge.in_view = thing.id, share_in_view(world, place) > 0
    for axis in range(2):
        edge.box[axis], edge.box[axis + 2] = place.center[axis] - place.size[axis] / 2, place.size[axis]
        edge.sigma[axis], edge.velocity[axis] = place.sigma[axis], place.velocity[axis]
        edge.entry[axis] = edge.entry[axis + 2] = edge.opening = 0.0
    z = place.depth if thing.has_depth else math.nan
    x = (place.center[0] + thing.bias[0] - world.principal[0]) / world.focal[0] * z
    y = (place.center[1] + thing.bias[1] - world.principal[1]) / world.focal[1] * z
    for axis in range(3):
        row = world.pose[axis]
        edge.position[axis] = row[0] * x + row[1] * y + row[2] * z + row[3]
