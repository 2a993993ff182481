"""Finds a turn of the camera, or a jump of its pose, from the boxes alone."""

import numpy as np

from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.records import Detection
from qqstr_ros.srr.filtering.motion import REST
from qqstr_ros.srr.grid import Grid, overlapping
from qqstr_ros.srr.measures import box_of, length, scale_of, share_in_view
from qqstr_ros.srr.records import Track, World

_REACH = 0.25  # share of the picture's width
_LONGEST = 1.5  # seconds
_TRIES = 3  # landmarks from which shifts are drawn


@piece
def find_common_shift(
    world: World, tracks: Rows[Track], slots: np.ndarray, detections: Rows[Detection], grid: Grid
) -> tuple[float, float]:
    """If all that stood still has jumped the same way, by how many pixels; else (0, 0)."""
    if world.jolted > _LONGEST:  # it is the objects that move, as on a belt
        return 0.0, 0.0
    landmarks = stayed = 0
    for slot in slots:
        if _is_landmark(world, tracks[slot]):
            landmarks += 1
            stayed += _find_again(tracks[slot], detections, grid, 0.0, 0.0) >= 0
            if stayed > len(slots) // 20:
                return 0.0, 0.0
    best, best_x, best_y, tries = max(1.5, 0.6 * landmarks), 0.0, 0.0, 0
    for slot in slots:
        track = tracks[slot]
        if landmarks < 2 or tries == _TRIES or best_x or best_y:
            break
        if not _is_landmark(world, track):
            continue
        tries += 1
        for detection in detections:
            dx, dy = detection.center[0] - track.center[0], detection.center[1] - track.center[1]
            if length(dx, dy) < _REACH * world.picture[0] and _same_size(track, detection, 0.1):
                count, x, y = _support(world, tracks, slots, detections, grid, dx, dy)
                if count > best:
                    best, best_x, best_y = count, x, y
    return best_x, best_y


@piece
def _is_landmark(world: World, track: Track) -> bool:
    # A turn that is undone by one shift for all leaves a little motion behind.
    still = track.id != 0 and track.hits >= 3 and track.misses <= 2 and (track.mode[REST] > 0.5 or world.jolted > 0)
    return still and track.size[0] < 0.5 * world.picture[0] and share_in_view(world, track) > 0.5


@piece
def _same_size(track: Track, detection: Detection, leeway: float) -> bool:
    leeway += 4 * track.noise
    wide, tall = detection.size[0] / track.visible_size[0], detection.size[1] / track.visible_size[1]
    return abs(wide - 1) < leeway and abs(tall - 1) < leeway


@piece
def _find_again(track: Track, detections: Rows[Detection], grid: Grid, dx: float, dy: float) -> int:
    """The detection that shows a track after a shift, or -1. A turn moves the picture's sides more than its middle."""
    left, top, right, bottom = box_of(track)
    slack = 0.2 * length(dx, dy) + (0.08 + 3 * track.noise) * scale_of(track)
    for index in overlapping(grid, (left + dx, top + dy, right + dx, bottom + dy)):
        detection = detections[index]
        x, y = detection.center[0] - track.visible_center[0], detection.center[1] - track.visible_center[1]
        if length(x - dx, y - dy) < slack and _same_size(track, detection, 0.1 if dx or dy else 0.3):
            return index
    return -1


@piece
def _support(
    world: World, tracks: Rows[Track], slots: np.ndarray, detections: Rows[Detection], grid: Grid, dx: float, dy: float
) -> tuple[float, float, float]:
    """How many landmarks are seen again after a shift, and their mean shift."""
    count = sum_x = sum_y = 0.0
    for slot in slots:
        track = tracks[slot]
        index = _find_again(track, detections, grid, dx, dy) if _is_landmark(world, track) else -1
        if index >= 0:
            count += 1
            sum_x += detections[index].center[0] - track.visible_center[0]
            sum_y += detections[index].center[1] - track.visible_center[1]
    return count, sum_x / max(count, 1.0), sum_y / max(count, 1.0)
