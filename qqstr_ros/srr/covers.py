"""Cover that no detector reported, such as a drawer's front or a sheet, is sighted in the depth map."""

import math

import numpy as np

from qqstr_ros.scene.boxes import share_inside, union
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.depth import height_at, surface_at, tolerance_at
from qqstr_ros.srr.footprint import probe
from qqstr_ros.srr.measures import box_of, share_in_view
from qqstr_ros.srr.records import COVER, NOBODY

MOST_COVERS = 16  # in one frame
_WAIT = 0.3  # seconds for which a thing must have been hidden
_SCORE = 0.9


@piece
def sight_covers(
    world: Record,
    things: np.ndarray,
    slots: np.ndarray,
    sightings: np.ndarray,
    extras: np.ndarray,
    row: int,
    depth: np.ndarray,
) -> None:
    """Add a sighting for each surface that hides a thing and has none. Their extras go from `row` on."""
    last_row = row + MOST_COVERS
    for slot in slots[: len(slots) if depth.size and world.has_extras else 0]:
        thing = things[slot]
        hidden = thing.id and thing.has_depth and world.time - thing.last_seen > _WAIT and not thing.inferred
        if not hidden or thing.gone > 0.5 or row == last_row or share_in_view(world, thing) < 0.9:
            continue
        known, blocked, _ = probe(world, depth, thing, thing, False)
        if known > 0.5 and blocked > 0.8 and not _is_covered(thing, sightings[: world.sightings]):
            sighting = sightings[world.sightings]
            if _outline(world, depth, thing, sighting):
                _describe(world, sighting, extras[row], row)
                world.sightings, row = world.sightings + 1, row + 1


@piece
def _is_covered(thing: Record, sightings: np.ndarray) -> bool:
    share = 0.0
    for sighting in sightings:
        if sighting.depth < thing.depth + thing.extent[2] * 3:
            share += share_inside(box_of(thing), box_of(sighting))
    return share > 0.5


@piece
def _outline(world: Record, depth: np.ndarray, thing: Record, sighting: Record) -> bool:
    """Box the unbroken surface before the thing. False if it is the support, or its depth is unknown.

    It is swept in rows from the column through the thing, and in columns from the row, so that the box depends little
    on where behind it the thing is thought to be.
    """
    x, y, cell = thing.center[0], thing.center[1], world.picture[0] / depth.shape[1]
    box = x, y, x, y
    for axis in range(2):
        for step in range(-_extent(world, depth, x, y, axis, -1), _extent(world, depth, x, y, axis, 1) + 1):
            u, v = x + (1 - axis) * step * cell, y + axis * step * cell
            low, high = (
                _extent(world, depth, u, v, 1 - axis, -1) * cell,
                _extent(world, depth, u, v, 1 - axis, 1) * cell,
            )
            box = union(box, (u - axis * low, v - (1 - axis) * low, u + axis * high, v + (1 - axis) * high))
    for axis in range(2):
        sighting.center[axis] = (box[axis] + box[axis + 2]) / 2
        sighting.size[axis] = max(box[axis + 2] - box[axis] + cell, 1.2 * thing.size[axis])
    if height_at(world, x, y, surface_at(world, depth, x, y)) < 2 * tolerance_at(world, thing.depth):
        return False
    sighting.depth = surface_at(world, depth, sighting.center[0], sighting.center[1])
    if not 0 < sighting.depth < thing.depth + max(sighting.size[0], sighting.size[1]) * thing.depth / world.focal[0]:
        sighting.depth = surface_at(world, depth, x, y)
    return sighting.depth > 0


@piece
def _extent(world: Record, depth: np.ndarray, x: float, y: float, axis: int, way: int) -> int:
    """Cells from a pixel to where the surface breaks off or meets the support."""
    cell = world.picture[0] / depth.shape[1]
    last, reached = surface_at(world, depth, x, y), 0
    for step in range(1, depth.shape[1 - axis]):
        u, v = x + (1 - axis) * way * step * cell, y + axis * way * step * cell
        surface = surface_at(world, depth, u, v)
        if surface > 0:
            slope = 4 * (step - reached) * cell * surface / world.focal[0]
            if abs(surface - last) > slope + 2 * tolerance_at(world, surface):
                break
            if height_at(world, u, v, surface) < 2 * tolerance_at(world, surface):
                break
            last, reached = surface, step
        elif step > reached + 2:
            break
    return reached


@piece
def _describe(world: Record, sighting: Record, extra: Record, row: int) -> None:
    sighting.row, sighting.label, sighting.score, sighting.flags = row, COVER, _SCORE, 0
    sighting.owner, sighting.won, sighting.scenery, sighting.hollow = NOBODY, NOBODY, False, True
    sighting.instance = 0
    for axis in range(3):
        extra.center[axis] = extra.extent[axis] = math.nan
    extra.bounds[0] = math.nan
    for index in range(len(extra.appearance)):
        extra.appearance[index] = math.nan
