"""What holds an object while it is still seen: a hand, or an open box."""

from qqstr_ros.scene.boxes import ramp, share_inside
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.filtering.motion import stride_of
from qqstr_ros.srr.grid import Grid, overlapping
from qqstr_ros.srr.hypotheses.carrying import can_hold, is_descending, opening_of
from qqstr_ros.srr.measures import HAND, box_of, is_hand, length, speed_of
from qqstr_ros.srr.records import NOBODY, Track, World

HELD = 0.5  # of `grip`


@piece
def judge_holder(world: World, tracks: Rows[Track], slot: int, solids: Grid) -> None:
    """An object that moves with a hand that touches it, or with a box that it lies in, is held by it."""
    track = tracks[slot]
    _note_touch(world, tracks, slot, solids)
    if track.told_grip:
        return
    if track.holder != NOBODY:
        holder = tracks[track.holder]
        if holder.misses and world.time - holder.last_seen < 0.3:
            return
        _test_grip(world, holder, track)
    if track.grip > HELD:
        return
    if track.moving:
        _find_holder(world, tracks, slot, solids)
    elif world.time - track.handled < 0.5:
        _note_set_down(world, tracks, slot, solids)


@piece
def _note_touch(world: World, tracks: Rows[Track], slot: int, solids: Grid) -> None:
    track = tracks[slot]
    track.toucher = 0
    for index in overlapping(solids, box_of(track)):
        if is_hand(tracks[index]) and index != slot:
            track.toucher = tracks[index].id
            track.grasped |= speed_of(tracks[index]) < 0.5 * stride_of(world, tracks[index])
    track.grasped &= track.toucher != 0


@piece
def _test_grip(world: World, holder: Track, track: Track) -> None:
    touches = not holder.misses and _can_grip(holder, track) and _touch(holder, track) > 0
    track.grip = min(track.grip + 6 * world.dt * (_agreement(holder, track) if touches else -2.0), 1.0)
    if track.grip <= 0:
        track.holder, track.grip = NOBODY, 0.0
    elif track.grip > HELD:
        holder.busy, holder.busy_with = world.time, track.id
        track.handled = world.time if is_hand(holder) else track.handled
        if _may_be_hand(holder):
            holder.flags, holder.hand_share = holder.flags | HAND, 1.0
            holder.holder, holder.grip = NOBODY, 0.0


@piece
def _find_holder(world: World, tracks: Rows[Track], slot: int, solids: Grid) -> None:
    track, best = tracks[slot], 0.3
    for index in overlapping(solids, box_of(track)):
        other = tracks[index]
        if index != slot and other.id and not other.misses and _can_grip(other, track):
            support = _touch(other, track) * _agreement(other, track) * (1.5 if is_hand(other) else 1.0)
            if support > best:
                best = support
                if track.holder != index:
                    track.holder, track.grip, track.held_since = index, 0.1, world.time


@piece
def _note_set_down(world: World, tracks: Rows[Track], slot: int, solids: Grid) -> None:
    """What a hand leaves within a box's outline, clear of its top, lies in that box."""
    track = tracks[slot]
    for index in overlapping(solids, box_of(track)):
        other = tracks[index]
        is_box = other.id != 0 and can_hold(other, track) and not (is_hand(other) or _may_be_hand(other))
        if is_box and _touch(other, track) == 1 and opening_of(other, track) > 0.15:
            track.holder, track.grip, track.held_since = index, 1.0, world.time


@piece
def _may_be_hand(track: Track) -> bool:
    """With no label to go by, a hand is what reaches in from outside and then moves something that was there."""
    return track.from_border and track.born > 0 and track.container_odds == 0 and not track.named


@piece
def _can_grip(holder: Track, track: Track) -> bool:
    if _may_be_hand(holder) and not is_hand(holder):
        apart = (abs(holder.depth - track.depth) - holder.extent[2] / 2) * (holder.has_depth and track.has_depth)
        return (
            apart < max(track.extent[0], track.extent[2], 1e-9)
            and track.born < holder.born
            and not (is_hand(track) or _may_be_hand(track) or holder.lost)
        )
    return can_hold(holder, track) and (is_hand(holder) or not _may_be_hand(track))


@piece
def _touch(holder: Track, track: Track) -> float:
    inside = share_inside(box_of(track), box_of(holder))
    if is_hand(holder) or _may_be_hand(holder):
        return ramp(max(inside, share_inside(box_of(holder), box_of(track))), 0.0, 0.08)
    return ramp(inside, 0.75, 0.9) * (holder.container_odds >= 0)


@piece
def _agreement(holder: Track, track: Track) -> float:
    """1 when the two move as one, 0 when both stand still, -1 when they part."""
    if not (holder.moving or track.moving):
        return 0.0
    if not holder.moving and holder.container_odds > 0 and is_descending(track):
        return 0.5  # it is being lowered in
    if holder.cut[1, 1] > 0 and track.moving and not is_hand(holder):
        return 0.0  # with its base cut, the holder's own motion is in doubt
    apart = length(holder.velocity[0] - track.velocity[0], holder.velocity[1] - track.velocity[1])
    return 2 * ramp(apart / (max(speed_of(holder), speed_of(track)) + 1e-9), 0.9, 0.4) - 1
