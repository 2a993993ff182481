"""Moves all that is known across the picture when the camera moves, so that the rest can treat it as fixed."""

import numpy as np

from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.filtering.motion import shift
from qqstr_ros.srr.filtering.records import MODES, VV, XV, XX, V
from qqstr_ros.srr.hypotheses.carrying import anchor
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import length
from qqstr_ros.srr.places import Boxed
from qqstr_ros.srr.records import NOBODY, Track, World

_POSE_ERROR = 0.02  # share of a move across the picture


@piece
def shift_picture(
    world: World, tracks: Rows[Track], beams: np.ndarray, slots: np.ndarray, dx: float, dy: float
) -> None:
    """Follow a turn that the boxes alone showed. No pose leads back to what it takes out of view, so that has left."""
    world.jolted = world.jolted + world.dt if dx or dy else 0.0
    if not (dx or dy):
        return
    for row in range(3):
        for column in range(4):
            world.change[row, column] = row == column
    world.change[0, 2], world.change[1, 2], world.zoom = dx, dy, 1.0
    follow_camera(world, tracks, beams, slots)
    for slot in slots:
        for place in beams[slot, : tracks[slot].hypotheses]:
            place.departed = True


@piece
def follow_camera(world: World, tracks: Rows[Track], beams: np.ndarray, slots: np.ndarray) -> None:
    """Apply z' (u', v', 1) = H z (u, v, 1) + t, where the change is [H | t] and t counts only with a known depth."""
    change, zoom, world.zoom = world.change, world.zoom, 0.0
    if not zoom:
        return
    for slot in slots:
        track = tracks[slot]
        for place in beams[slot, : track.hypotheses]:
            _warp_place(world, place, change, zoom, track.has_depth)
        _warp_track(track, change, zoom)
    for slot in slots:
        for place in beams[slot, : tracks[slot].hypotheses]:
            if place.container != NOBODY and not tracks[place.container].inferred:
                anchor(tracks[place.container], place, 1.0)


@piece
def _project(item: Boxed, change: np.ndarray, zoom: float, has_depth: bool) -> tuple[float, float, float]:
    """The item's move in x and y, and its growth. Sets its depth."""
    u, v, z = item.center[0], item.center[1], item.depth
    x = z * (change[0, 0] * u + change[0, 1] * v + change[0, 2]) + has_depth * change[0, 3]
    y = z * (change[1, 0] * u + change[1, 1] * v + change[1, 2]) + has_depth * change[1, 3]
    depth = z * (change[2, 0] * u + change[2, 1] * v + change[2, 2]) + has_depth * change[2, 3]
    item.depth = depth if abs(depth) > 1e-6 else 1e-6
    return x / item.depth - u, y / item.depth - v, zoom * abs(z / item.depth)


@piece
def _warp_place(world: World, place: Hypothesis, change: np.ndarray, zoom: float, has_depth: bool) -> None:
    dx, dy, growth = _project(place, change, zoom, has_depth)
    for axis, distance in enumerate((dx, dy)):
        place.center[axis] += distance
        place.rest[axis] += distance
        place.lowest[axis] += distance
        place.size[axis] *= growth
        place.velocity[axis] *= growth
        place.sigma[axis] *= growth
        if place.container == NOBODY and place.sigma[axis] < 0.5 * place.size[axis]:
            place.sigma[axis] += min(_POSE_ERROR * length(dx, dy), 0.1 * place.size[axis])
    place.fall *= growth


@piece
def _warp_track(track: Track, change: np.ndarray, zoom: float) -> None:
    dx, dy, growth = _project(track, change, zoom, track.has_depth)
    for axis, distance in enumerate((dx, dy)):
        shift(track, axis, distance)
        track.shift[axis] += distance
        track.entry_center[axis] += distance
        track.seen_center[axis] += distance
        track.visible_center[axis] += distance
        track.size[axis] *= growth
        track.mean_size[axis] *= growth
        track.usual_size[axis] *= growth
        track.cut[axis, 0] *= growth
        track.cut[axis, 1] *= growth
        track.seen_size[axis] *= growth
        track.visible_size[axis] *= growth
        for mode in range(MODES):
            state = track.filters[mode, axis]
            state[V] *= growth
            state[XV] *= growth * growth
            state[VV] *= growth * growth
            state[XX] = state[XX] * growth * growth + min(_POSE_ERROR * abs(distance), track.size[axis]) ** 2
