"""Finds a turn of the camera, or a jump of its pose, from the boxes alone."""

import numpy as np

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.grid import overlapping
from qqstr_ros.srr.measures import box_of, length, scale_of, share_in_view
from qqstr_ros.srr.motion import REST

_REACH = 0.25  # share of the picture's width
_LONGEST = 1.5  # seconds
_TRIES = 3  # landmarks from which shifts are drawn


@piece
def find_common_shift(
    world: Record, things: np.ndarray, slots: np.ndarray, sightings: np.ndarray, grid: Record
) -> tuple[float, float]:
    """If all that stood still has jumped the same way, by how many pixels; else (0, 0)."""
    if world.jolted > _LONGEST:  # it is the things that move, as on a belt
        return 0.0, 0.0
    landmarks = stayed = 0
    for slot in slots:
        if _is_landmark(world, things[slot]):
            landmarks += 1
            stayed += _find_again(things[slot], sightings, grid, 0.0, 0.0) >= 0
            if stayed > len(slots) // 20:
                return 0.0, 0.0
    best, best_x, best_y, tries = max(1.5, 0.6 * landmarks), 0.0, 0.0, 0
    for slot in slots:
        thing = things[slot]
        if landmarks < 2 or tries == _TRIES or best_x or best_y:
            break
        if not _is_landmark(world, thing):
            continue
        tries += 1
        for sighting in sightings:
            dx, dy = sighting.center[0] - thing.center[0], sighting.center[1] - thing.center[1]
            if length(dx, dy) < _REACH * world.picture[0] and _same_size(thing, sighting, 0.1):
                count, x, y = _support(world, things, slots, sightings, grid, dx, dy)
                if count > best:
                    best, best_x, best_y = count, x, y
    return best_x, best_y


@piece
def _is_landmark(world: Record, thing: Record) -> bool:
    # A turn that is undone by one shift for all leaves a little motion behind.
    still = thing.id != 0 and thing.hits >= 3 and thing.misses <= 2 and (thing.mode[REST] > 0.5 or world.jolted > 0)
    return still and thing.size[0] < 0.5 * world.picture[0] and share_in_view(world, thing) > 0.5


@piece
def _same_size(thing: Record, sighting: Record, leeway: float) -> bool:
    leeway += 4 * thing.noise
    wide, tall = sighting.size[0] / thing.visible_size[0], sighting.size[1] / thing.visible_size[1]
    return abs(wide - 1) < leeway and abs(tall - 1) < leeway


@piece
def _find_again(thing: Record, sightings: np.ndarray, grid: Record, dx: float, dy: float) -> int:
    """The sighting that shows a thing after a shift, or -1. A turn moves the picture's sides more than its middle."""
    left, top, right, bottom = box_of(thing)
    slack = 0.2 * length(dx, dy) + (0.08 + 3 * thing.noise) * scale_of(thing)
    for index in overlapping(grid, (left + dx, top + dy, right + dx, bottom + dy)):
        sighting = sightings[index]
        x, y = sighting.center[0] - thing.visible_center[0], sighting.center[1] - thing.visible_center[1]
        if length(x - dx, y - dy) < slack and _same_size(thing, sighting, 0.1 if dx or dy else 0.3):
            return index
    return -1


@piece
def _support(
    world: Record, things: np.ndarray, slots: np.ndarray, sightings: np.ndarray, grid: Record, dx: float, dy: float
) -> tuple[float, float, float]:
    """How many landmarks are seen again after a shift, and their mean shift."""
    count = sum_x = sum_y = 0.0
    for slot in slots:
        thing = things[slot]
        index = _find_again(thing, sightings, grid, dx, dy) if _is_landmark(world, thing) else -1
        if index >= 0:
            count += 1
            sum_x += sightings[index].center[0] - thing.visible_center[0]
            sum_y += sightings[index].center[1] - thing.visible_center[1]
    return count, sum_x / max(count, 1.0), sum_y / max(count, 1.0)
