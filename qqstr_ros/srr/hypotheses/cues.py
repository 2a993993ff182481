"""What says that a box contains a hidden object, rather than stands in front of it.

Containers arrive from above, or the object drops in, and they end centred on it with their base just below its own.
The rule's log-odds come first in a row of features; the relation predictor corrects them from the rest.
"""

import math

import numpy as np

from qqstr_ros.scene.boxes import around, ramp, share_inside
from qqstr_ros.scene.compiled import piece
from qqstr_ros.srr.filtering.history import box_at
from qqstr_ros.srr.hypotheses.carrying import is_descending, opening_of
from qqstr_ros.srr.hypotheses.records import Review
from qqstr_ros.srr.measures import base_of, box_of, is_hand, length, scale_of
from qqstr_ros.srr.records import NOBODY, Track, World

STEPS = 20  # of each trajectory
_STEP = 0.05  # seconds
RULE, PRESENT = 0, 1
_SUMMARY = 27
FEATURES = _SUMMARY + 4 * STEPS

_LOOK_BACK = 0.45  # seconds


@piece
def falls_into(world: World, track: Track, container: Track) -> float:
    """0 to 1: how plainly the object was on its way down into the container when it was last seen."""
    most, top = 0.0, container.center[1] - container.size[1] / 2
    for back in (max(0.3 * _LOOK_BACK, 1.1 * world.period), _LOOK_BACK):
        x, base, _, _ = box_at(track, track.last_seen - back)
        down = track.seen_center[1] + track.seen_size[1] / 2 - base
        steep = down / (length(track.seen_center[0] - x, down) + 1e-9)
        from_above = ramp((base - top) / container.size[1], 0.8, 0.5)
        most = max(most, ramp(down / track.seen_size[1], 0.15, 0.5) * ramp(steep, 0.3, 0.7) * from_above)
    # What a hand held until just now was in the air.
    return max(most, 0.6 * (world.time - track.handled < 0.6 and not container.moving))


@piece
def _arrives_from_above(world: World, container: Track) -> float:
    most = 0.0
    for back in (0.5 * _LOOK_BACK, _LOOK_BACK, 2 * _LOOK_BACK):
        x, base, _, _ = box_at(container, world.time - back)
        down = base_of(container) - base
        steep = down / (length(container.center[0] - x, down) + 1e-9)
        most = max(most, ramp(down / container.size[1], 0.05, 0.25) * ramp(steep, 0.6, 0.9))
    return most


@piece
def _depth_gap(track: Track, container: Track) -> float:
    """How far the object lies behind the container's centre, in its radii; 0 if unknown."""
    if not (track.has_depth and container.has_depth):
        return 0.0
    return (track.depth - container.depth) / (0.5 * max(0.6 * container.extent[0], container.extent[2]) + 0.01)


@piece
def rule_logit(world: World, track: Track, review: Review, container: Track, held: bool) -> float:
    """The log-odds that the object is in this container rather than in none."""
    width = container.size[0]
    off_center = (review.center[0] - container.center[0]) / width
    beyond = min(max(abs(_depth_gap(track, container)) - 1.3, 0.0), 3.0)
    depth = -2.5 * beyond * (1 + beyond)
    if is_hand(container):
        inside = share_inside(around(review.center, review.size), box_of(container))
        full = world.time - container.busy < 0.3 and container.busy_with != track.id
        return (2.0 if held else -2.5 + 2.0 * inside - 3.0 * full) + depth
    fit = min(width / review.size[0], 1.15 * container.size[1] / review.size[1])
    gap = (base_of(container) - review.center[1] - review.size[1] / 2) / width
    low = max(gap - 0.25, 0.0) / 0.12
    high = 0.0 if is_descending(container) else max(-gap, 0.0) / 0.1
    covers = 4.5 * _arrives_from_above(world, container) - min(low * low + high * high + (off_center / 0.2) ** 2, 4.5)
    opening = ramp(opening_of(container, track), 0.08, 0.22)
    if track.cut[1, 1] == 0 and opening < 0.6:  # it went too fast for the cut to show
        opening = 0.6
    drops = (2.0 + 3 * opening) * falls_into(world, track, container) - 4 * ramp(abs(off_center), 0.3, 0.5) - 0.5
    shape = container.container_odds - 6 * ramp(fit, 1.1, 0.85) - 3 * container.scenery
    shape -= 9 * ramp(world.birth_rate, 0.1, 0.5) * (container.container_odds <= 0)  # a crowd is not a shell game
    return -2.5 + max(covers, drops, 5.0 * held - 1.0) + shape + depth


@piece
def describe(world: World, track: Track, review: Review, container: Track, held: bool, row: np.ndarray) -> None:
    """Fill a row of features, in units of the container's width."""
    width = container.size[0]
    base = review.center[1] + review.size[1] / 2
    summary = (
        rule_logit(world, track, review, container, held),
        1.0,
        _squash(4 * (review.center[0] - container.center[0]) / width),
        _squash(4 * abs(review.center[0] - container.center[0]) / width),
        _squash(4 * (base_of(container) - base) / width),
        math.log(width / review.size[0]),
        math.log(container.size[1] / review.size[1]),
        math.log(container.size[1] / width),
        _squash(4 * opening_of(container, track)),
        track.visible_size[0] / track.seen_size[0] if track.visible_size[0] < track.seen_size[0] else 1.0,
        track.visible_size[1] / track.seen_size[1] if track.visible_size[1] < track.seen_size[1] else 1.0,
        _squash(2 * (track.visible_center[1] - track.seen_center[1]) / track.seen_size[1]),
        share_inside(around(review.center, review.size), box_of(container)),
        container.container_odds / 2,
        1.0 * is_hand(container),
        1.0 * container.moving,
        _squash(container.velocity[1] / scale_of(container)),
        _arrives_from_above(world, container),
        falls_into(world, track, container),
        _squash(world.time - track.last_seen),
        track.grip,
        1.0 * held,
        1.0 * (container.holder != NOBODY and container.grip > 0.5),
        1.0 * (world.time - container.busy < 0.3),
        1.0 * (container.misses > 0),
        1.0 * container.from_border,
        min(50 * container.noise, 3.0),
    )
    for index in range(_SUMMARY):
        row[index] = summary[index]
    own_x, own_base, _, _ = box_at(track, track.last_seen)
    for step in range(STEPS):
        x, y, _, _ = box_at(container, world.time - (step + 1) * _STEP)
        first = _SUMMARY + 4 * step
        row[first], row[first + 1] = (
            _squash((x - container.center[0]) / width),
            _squash((y - base_of(container)) / width),
        )
        x, y, _, _ = box_at(track, track.last_seen - (step + 1) * _STEP)
        row[first + 2], row[first + 3] = _squash((x - own_x) / width), _squash((y - own_base) / width)


@piece
def _squash(value: float) -> float:
    return value / (1 + 0.5 * abs(value))
