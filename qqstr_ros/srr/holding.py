"""What holds a thing while it is still seen: a hand, or an open box."""

import numpy as np

from qqstr_ros.scene.boxes import ramp, share_inside
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.carrying import can_hold, is_descending, opening_of
from qqstr_ros.srr.grid import overlapping
from qqstr_ros.srr.measures import HAND, box_of, is_hand, length, speed_of
from qqstr_ros.srr.motion import stride_of
from qqstr_ros.srr.records import NOBODY

HELD = 0.5  # of `grip`


@piece
def judge_holder(world: Record, things: np.ndarray, slot: int, solids: Record) -> None:
    """A thing that moves with a hand that touches it, or with a box that it lies in, is held by it."""
    thing = things[slot]
    _note_touch(world, things, slot, solids)
    if thing.holder != NOBODY:
        holder = things[thing.holder]
        if holder.misses and world.time - holder.last_seen < 0.3:
            return
        _test_grip(world, holder, thing)
    if thing.grip > HELD:
        return
    if thing.moving:
        _find_holder(world, things, slot, solids)
    elif world.time - thing.handled < 0.5:
        _note_set_down(world, things, slot, solids)


@piece
def _note_touch(world: Record, things: np.ndarray, slot: int, solids: Record) -> None:
    thing = things[slot]
    thing.toucher = 0
    for index in overlapping(solids, box_of(thing)):
        if is_hand(things[index]) and index != slot:
            thing.toucher = things[index].id
            thing.grasped |= speed_of(things[index]) < 0.5 * stride_of(world, things[index])
    thing.grasped &= thing.toucher != 0


@piece
def _test_grip(world: Record, holder: Record, thing: Record) -> None:
    touches = not holder.misses and _can_grip(holder, thing) and _touch(holder, thing) > 0
    thing.grip = min(thing.grip + 6 * world.dt * (_agreement(holder, thing) if touches else -2.0), 1.0)
    if thing.grip <= 0:
        thing.holder, thing.grip = NOBODY, 0.0
    elif thing.grip > HELD:
        holder.busy, holder.busy_with = world.time, thing.id
        thing.handled = world.time if is_hand(holder) else thing.handled
        if _may_be_hand(holder):
            holder.flags, holder.handy = holder.flags | HAND, 1.0
            holder.holder, holder.grip = NOBODY, 0.0


@piece
def _find_holder(world: Record, things: np.ndarray, slot: int, solids: Record) -> None:
    thing, best = things[slot], 0.3
    for index in overlapping(solids, box_of(thing)):
        other = things[index]
        if index != slot and other.id and not other.misses and _can_grip(other, thing):
            support = _touch(other, thing) * _agreement(other, thing) * (1.5 if is_hand(other) else 1.0)
            if support > best:
                best = support
                if thing.holder != index:
                    thing.holder, thing.grip, thing.held_since = index, 0.1, world.time


@piece
def _note_set_down(world: Record, things: np.ndarray, slot: int, solids: Record) -> None:
    """What a hand leaves within a box's outline, clear of its top, lies in that box."""
    thing = things[slot]
    for index in overlapping(solids, box_of(thing)):
        other = things[index]
        is_box = other.id != 0 and can_hold(other, thing) and not (is_hand(other) or _may_be_hand(other))
        if is_box and _touch(other, thing) == 1 and opening_of(other, thing) > 0.15:
            thing.holder, thing.grip, thing.held_since = index, 1.0, world.time


@piece
def _may_be_hand(thing: Record) -> bool:
    """With no label to go by, a hand is what reaches in from outside and then moves something that was there."""
    return thing.from_border and thing.born > 0 and thing.hollow == 0 and not thing.named


@piece
def _can_grip(holder: Record, thing: Record) -> bool:
    if _may_be_hand(holder) and not is_hand(holder):
        return thing.born < holder.born and not (is_hand(thing) or _may_be_hand(thing) or holder.lost)
    return can_hold(holder, thing) and (is_hand(holder) or not _may_be_hand(thing))


@piece
def _touch(holder: Record, thing: Record) -> float:
    inside = share_inside(box_of(thing), box_of(holder))
    if is_hand(holder) or _may_be_hand(holder):
        return ramp(max(inside, share_inside(box_of(holder), box_of(thing))), 0.0, 0.08)
    return ramp(inside, 0.75, 0.9) * (holder.hollow >= 0)


@piece
def _agreement(holder: Record, thing: Record) -> float:
    """1 when the two move as one, 0 when both stand still, -1 when they part."""
    if not (holder.moving or thing.moving):
        return 0.0
    if not holder.moving and holder.hollow > 0 and is_descending(thing):
        return 0.5  # it is being lowered in
    if holder.cut[1, 1] > 0 and thing.moving and not is_hand(holder):
        return 0.0  # with its base cut, the holder's own motion is in doubt
    apart = length(holder.velocity[0] - thing.velocity[0], holder.velocity[1] - thing.velocity[1])
    return 2 * ramp(apart / (max(speed_of(holder), speed_of(thing)) + 1e-9), 0.9, 0.4) - 1
