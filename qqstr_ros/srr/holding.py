"""Relations among things that are seen: what holds what, and what is only scenery."""

import numpy as np

from qqstr_ros.scene.boxes import area, grown, ramp, share_inside
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.carrying import can_hold, is_descending, opening_of
from qqstr_ros.srr.grid import overlapping
from qqstr_ros.srr.measures import HAND, box_of, is_hand, length, speed_of
from qqstr_ros.srr.motion import stride_of
from qqstr_ros.srr.records import NOBODY

HELD = 0.5  # of `grip`


@piece
def judge_scenery(world: Record, things: np.ndarray, thing: Record, sightings: np.ndarray, grid: Record) -> None:
    """A large box that keeps overlapping smaller visible things is behind them."""
    box = box_of(thing)
    share = area(box) / (world.picture[0] * world.picture[1])
    runs_out = min(box[0], box[1], world.picture[0] - box[2], world.picture[1] - box[3]) < 0.02 * world.picture[0]
    large = ramp(share, 0.08, 0.16) if runs_out else ramp(share, 0.18, 0.3)
    if large == 0 or is_hand(thing) or thing.hollow > 0:
        thing.scenery = False
        return
    overlaps = 0.0
    for index in overlapping(grid, grown(box, 0.02 * thing.size[0], 0.02 * thing.size[1])):
        other = sightings[index]
        if area(box_of(other)) < 0.45 * area(box) and not is_hand(other):
            inside = share_inside(box_of(other), box)
            overlaps += ramp(inside, 0.25, 0.7)
            if inside < 0.1 and other.owner != NOBODY and share_inside(box_of(things[other.owner]), box) > 0.35:
                thing.backdrop = -2.0  # it cuts that thing at its own edge, so it is in front
    if thing.hits <= 1:
        thing.backdrop = min(large * overlaps, 1.5) * (0.6 if world.frames == 1 else 0.3)
    thing.backdrop = min(thing.backdrop + world.dt * (large * min(overlaps, 2.0) - 0.25 * (thing.backdrop > 0)), 2.0)
    thing.scenery = thing.backdrop > 0.5


@piece
def judge_holder(world: Record, things: np.ndarray, slot: int, solids: Record) -> None:
    """A thing that moves with a hand that touches it, or with a box that it lies in, is held by it."""
    thing = things[slot]
    thing.toucher = 0
    for index in overlapping(solids, box_of(thing)):
        if is_hand(things[index]) and index != slot:
            thing.toucher = things[index].id
            thing.grasped |= speed_of(things[index]) < 0.5 * stride_of(world, things[index])
    thing.grasped &= thing.toucher != 0
    if thing.holder != NOBODY:
        holder = things[thing.holder]
        if holder.misses and world.time - holder.last_seen < 0.3:
            return
        touch = _touch(holder, thing) if not holder.misses and _can_grip(holder, thing) else 0.0
        change = _agreement(holder, thing) if touch > 0 else -2.0
        thing.grip = min(thing.grip + 6 * world.dt * change, 1.0)
        if thing.grip <= 0:
            thing.holder, thing.grip = NOBODY, 0.0
    if thing.grip > HELD:
        holder = things[thing.holder]
        holder.busy, holder.busy_with = world.time, thing.id
        thing.handled = world.time if is_hand(holder) else thing.handled
        if _may_be_hand(holder):
            holder.flags, holder.handy = holder.flags | HAND, 1.0
            holder.holder, holder.grip = NOBODY, 0.0
    if thing.grip <= HELD and not thing.moving and world.time - thing.handled < 0.5:
        _note_set_down(world, things, slot, solids)
    if thing.grip > HELD or not thing.moving:
        return
    best = 0.3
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
        if index != slot and other.id and not is_hand(other) and can_hold(other, thing):
            if _touch(other, thing) == 1 and opening_of(other, thing) > 0.15 and not _may_be_hand(other):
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
