"""A gripper's place is known from tf whether or not it is in view, and so is the place of what it holds.

Its instance is minus its row among the grippers, counted from 1.
"""

import math

import numpy as np

from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.hypotheses.beam import open_hypothesis
from qqstr_ros.srr.hypotheses.carrying import put_in
from qqstr_ros.srr.hypotheses.holding import HELD
from qqstr_ros.srr.hypotheses.unseen import follow_leader
from qqstr_ros.srr.measures import share_in_view
from qqstr_ros.srr.records import NOBODY, Track, World

_NEAREST = 0.01  # metres from the camera's plane

_Point = tuple[float, float, float]


@piece
def follow_grippers(
    world: World, tracks: Rows[Track], beams: np.ndarray, slots: np.ndarray, grippers: np.ndarray
) -> None:
    for slot in slots[: len(slots) if len(grippers) else 0]:
        gripper = tracks[slot]
        if not 0 < -gripper.instance <= len(grippers) or not math.isfinite(grippers[-gripper.instance - 1, 2]):
            continue
        point = grippers[-gripper.instance - 1]
        if gripper.misses:
            _put_at(world, tracks, beams, slot, (point[0], point[1], point[2]), NOBODY)
        for other in slots:
            if other != slot and tracks[other].has_depth:
                _follow_load(world, tracks, beams, slot, other, point)


@piece
def _follow_load(world: World, tracks: Rows[Track], beams: np.ndarray, hand: int, slot: int, point: np.ndarray) -> None:
    """While both are in view, note whether it is held and where. Beyond that, it keeps that place."""
    gripper, track = tracks[hand], tracks[slot]
    is_told = track.told_grip and track.gripper == gripper.id
    if track.told_grip and not is_told:
        return
    are_in_view = share_in_view(world, gripper) > 0.5 and not gripper.misses and share_in_view(world, track) > 0.5
    if not track.misses if is_told else are_in_view:
        x = (track.center[0] - world.principal[0]) / world.focal[0] * track.depth - point[0]
        y = (track.center[1] - world.principal[1]) / world.focal[1] * track.depth - point[1]
        z = track.depth - point[2]
        between_jaws = (
            track.grasped and track.toucher == gripper.id and x * x + y * y + z * z < (gripper.extent[0] / 2) ** 2
        )
        held = beams[slot, 0].container == hand if track.misses else track.holder == hand and track.grip > HELD
        if is_told:  # until it is seen at the gripper, it may be a picture from before the grasp
            track.holder, track.grip = hand, 1.0
            if x * x + y * y + z * z > (gripper.extent[0] + max(track.extent[0], track.extent[1])) ** 2:
                x = y = z = 0.0
        if held or between_jaws or is_told:
            track.gripper = gripper.id
            for axis in range(3):
                track.grip_offset[axis] = world.pose[axis, 0] * x + world.pose[axis, 1] * y + world.pose[axis, 2] * z
        elif track.gripper == gripper.id:
            track.gripper = 0
    elif track.gripper == gripper.id and track.misses:
        offset, pose = track.grip_offset, world.pose
        x = point[0] + pose[0, 0] * offset[0] + pose[1, 0] * offset[1] + pose[2, 0] * offset[2]
        y = point[1] + pose[0, 1] * offset[0] + pose[1, 1] * offset[1] + pose[2, 1] * offset[2]
        z = point[2] + pose[0, 2] * offset[0] + pose[1, 2] * offset[1] + pose[2, 2] * offset[2]
        _put_at(world, tracks, beams, slot, (x, y, z), hand)
    elif track.gripper == gripper.id and gripper.misses > 3:  # it is seen, and the gripper has left
        track.gripper = 0


@piece
def _put_at(world: World, tracks: Rows[Track], beams: np.ndarray, slot: int, point: _Point, holder: int) -> None:
    """Leave an object one hypothesis: that it is at this point of the optical frame."""
    track, depth = tracks[slot], math.copysign(max(abs(point[2]), _NEAREST), point[2])
    branch, since, before = beams[slot, 0].branch, beams[slot, 0].since, beams[slot, 0].container
    track.hypotheses, track.gone, track.gone_time, track.lost = 0, 1e-6, 0.0, False
    place = open_hypothesis(world, track, beams[slot], 1.0)
    place.depth = depth
    if before == holder:
        place.branch, place.since = branch, since
    for axis in range(2):
        place.center[axis] = point[axis] / depth * world.focal[axis] + world.principal[axis] - track.bias[axis]
        place.size[axis] = track.extent[axis] * world.focal[axis] / abs(depth)
        place.sigma[axis] = 0.1 * place.size[axis]
    if holder != NOBODY:
        put_in(tracks, holder, place)
        place.carried = True
    follow_leader(world, tracks, slot, beams[slot])
