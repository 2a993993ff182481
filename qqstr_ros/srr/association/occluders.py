"""Cover that no detector reported, such as a drawer's front or a sheet, is sighted in the depth map."""

import math

import numpy as np

from qqstr_ros.scene.boxes import share_inside, union
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.records import Detection, Extra
from qqstr_ros.srr.depth import height_at, surface_at, tolerance_at
from qqstr_ros.srr.existence.footprint import probe
from qqstr_ros.srr.measures import box_of, share_in_view
from qqstr_ros.srr.records import COVER, NOBODY, Track, World

MOST_COVERS = 16  # in one frame
_WAIT = 0.3  # seconds for which an object must have been hidden
_SCORE = 0.9


@piece
def sight_covers(
    world: World,
    tracks: Rows[Track],
    slots: np.ndarray,
    detections: Rows[Detection],
    extras: Rows[Extra],
    row: int,
    depth: np.ndarray,
) -> None:
    """Add a detection for each surface that hides an object and has none. Their extras go from `row` on."""
    last_row = row + MOST_COVERS
    for slot in slots[: len(slots) if depth.size and world.has_extras else 0]:
        track = tracks[slot]
        hidden = track.id and track.has_depth and world.time - track.last_seen > _WAIT and not track.inferred
        if not hidden or track.gone > 0.5 or row == last_row or share_in_view(world, track) < 0.9:
            continue
        known, blocked, _ = probe(world, depth, track, track, False)
        if known > 0.5 and blocked > 0.8 and not _is_covered(track, detections[: world.detections]):
            detection = detections[world.detections]
            if _outline(world, depth, track, detection):
                _describe(world, detection, extras[row], row)
                world.detections, row = world.detections + 1, row + 1


@piece
def _is_covered(track: Track, detections: Rows[Detection]) -> bool:
    share = 0.0
    for detection in detections:
        if detection.depth < track.depth + track.extent[2] * 3:
            share += share_inside(box_of(track), box_of(detection))
    return share > 0.5


@piece
def _outline(world: World, depth: np.ndarray, track: Track, detection: Detection) -> bool:
    """Box the unbroken surface before the object. False if it is the support, or its depth is unknown.

    It is swept in rows from the column through the object, and in columns from the row, so that the box depends little
    on where behind it the object is thought to be.
    """
    x, y, cell = track.center[0], track.center[1], world.picture[0] / depth.shape[1]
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
        detection.center[axis] = (box[axis] + box[axis + 2]) / 2
        detection.size[axis] = max(box[axis + 2] - box[axis] + cell, 1.2 * track.size[axis])
    if height_at(world, x, y, surface_at(world, depth, x, y)) < 2 * tolerance_at(world, track.depth):
        return False
    detection.depth = surface_at(world, depth, detection.center[0], detection.center[1])
    if not 0 < detection.depth < track.depth + max(detection.size[0], detection.size[1]) * track.depth / world.focal[0]:
        detection.depth = surface_at(world, depth, x, y)
    return detection.depth > 0


@piece
def _extent(world: World, depth: np.ndarray, x: float, y: float, axis: int, way: int) -> int:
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
def _describe(world: World, detection: Detection, extra: Extra, row: int) -> None:
    detection.row, detection.label, detection.score, detection.flags = row, COVER, _SCORE, 0
    detection.owner, detection.won, detection.scenery, detection.container_odds = NOBODY, NOBODY, False, True
    detection.instance = 0
    for axis in range(3):
        extra.center[axis] = extra.extent[axis] = math.nan
    extra.bounds[0] = math.nan
    for index in range(len(extra.appearance)):
        extra.appearance[index] = math.nan
