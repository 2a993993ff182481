"""A gripper's place is known from tf whether or not it is in view, and so is the place of what it holds.

Its instance is minus its row among the grippers, counted from 1.
"""

import math

import numpy as np

from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.beam import open_hypothesis
from qqstr_ros.srr.carrying import put_in
from qqstr_ros.srr.holding import HELD
from qqstr_ros.srr.measures import share_in_view
from qqstr_ros.srr.records import NOBODY
from qqstr_ros.srr.unseen import follow_leader

_NEAREST = 0.01  # metres from the camera's plane

_Point = tuple[float, float, float]


@piece
def follow_grippers(
    world: Record, things: np.ndarray, beams: np.ndarray, slots: np.ndarray, grippers: np.ndarray
) -> None:
    for slot in slots[: len(slots) if len(grippers) else 0]:
        gripper = things[slot]
        if not 0 < -gripper.instance <= len(grippers) or not math.isfinite(grippers[-gripper.instance - 1, 2]):
            continue
        point = grippers[-gripper.instance - 1]
        if gripper.misses:
            _put_at(world, things, beams, slot, (point[0], point[1], point[2]), NOBODY)
        for other in slots:
            if other != slot and things[other].has_depth:
                _follow_load(world, things, beams, slot, other, point)


@piece
def _follow_load(world: Record, things: np.ndarray, beams: np.ndarray, hand: int, slot: int, point: np.ndarray) -> None:
    """While both are in view, note whether it is held and where. Beyond that, it keeps that place."""
    gripper, thing = things[hand], things[slot]
    if share_in_view(world, gripper) > 0.5 and not gripper.misses and share_in_view(world, thing) > 0.5:
        x = (thing.center[0] - world.principal[0]) / world.focal[0] * thing.depth - point[0]
        y = (thing.center[1] - world.principal[1]) / world.focal[1] * thing.depth - point[1]
        z = thing.depth - point[2]
        between_jaws = (
            thing.grasped and thing.toucher == gripper.id and x * x + y * y + z * z < (gripper.extent[0] / 2) ** 2
        )
        held = beams[slot, 0].container == hand if thing.misses else thing.holder == hand and thing.grip > HELD
        if held or between_jaws:
            thing.gripper = gripper.id
            for axis in range(3):
                thing.grip_offset[axis] = world.pose[axis, 0] * x + world.pose[axis, 1] * y + world.pose[axis, 2] * z
        elif thing.gripper == gripper.id:
            thing.gripper = 0
    elif thing.gripper == gripper.id and thing.misses:
        offset, pose = thing.grip_offset, world.pose
        x = point[0] + pose[0, 0] * offset[0] + pose[1, 0] * offset[1] + pose[2, 0] * offset[2]
        y = point[1] + pose[0, 1] * offset[0] + pose[1, 1] * offset[1] + pose[2, 1] * offset[2]
        z = point[2] + pose[0, 2] * offset[0] + pose[1, 2] * offset[1] + pose[2, 2] * offset[2]
        _put_at(world, things, beams, slot, (x, y, z), hand)
    elif thing.gripper == gripper.id and gripper.misses > 3:  # it is seen, and the gripper has left
        thing.gripper = 0


@piece
def _put_at(world: Record, things: np.ndarray, beams: np.ndarray, slot: int, point: _Point, holder: int) -> None:
    """Leave a thing one hypothesis: that it is at this point of the optical frame."""
    thing, depth = things[slot], math.copysign(max(abs(point[2]), _NEAREST), point[2])
    branch, since, before = beams[slot, 0].branch, beams[slot, 0].since, beams[slot, 0].container
    thing.hypotheses, thing.gone, thing.gone_time, thing.lost = 0, 1e-6, 0.0, False
    place = open_hypothesis(world, thing, beams[slot], 1.0)
    place.depth = depth
    if before == holder:
        place.branch, place.since = branch, since
    for axis in range(2):
        place.center[axis] = point[axis] / depth * world.focal[axis] + world.principal[axis] - thing.bias[axis]
        place.size[axis] = thing.extent[axis] * world.focal[axis] / abs(depth)
        place.sigma[axis] = 0.1 * place.size[axis]
    if holder != NOBODY:
        put_in(things, holder, place)
        place.carried = True
    follow_leader(world, things, slot, beams[slot])
