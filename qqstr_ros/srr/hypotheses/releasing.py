"""A hand that hides what it holds may let go of it at any time, and most likely where it dips behind something."""

import math

from qqstr_ros.scene.boxes import ramp, share_inside
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.depth import clearance
from qqstr_ros.srr.filtering.motion import stride_of
from qqstr_ros.srr.grid import Grid, overlapping
from qqstr_ros.srr.hypotheses.beam import split
from qqstr_ros.srr.hypotheses.carrying import can_hold, drop_in, opening_of
from qqstr_ros.srr.hypotheses.coasting import ground_behind
from qqstr_ros.srr.hypotheses.plumb import fall
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import base_of, box_of, chance, is_hand, speed_of
from qqstr_ros.srr.records import NOBODY, Track, World

_LETS_GO_IN_THE_OPEN = 0.3  # times a second, while it is still
_LETS_GO_UNDER_COVER = 4.0
_LEAVES_EMPTY = 0.8  # share of the hands that dip and come up again


@piece
def branch_on_release(
    world: World, tracks: Rows[Track], track: Track, beam: Rows[Hypothesis], place: Hypothesis, solids: Grid
) -> None:
    hand = tracks[place.container]
    if place.weight < 0.05 or not place.carried:
        return
    stride = stride_of(world, hand)
    target, odds = _likeliest_cover(tracks, track, hand, place, solids)
    slow = ramp(speed_of(hand) / stride, 0.5, 0.15)
    share = chance(slow * (_LETS_GO_IN_THE_OPEN if target == NOBODY else _LETS_GO_UNDER_COVER), world.dt)
    if place.dipped and hand.velocity[1] < -0.2 * stride:
        place.dipped, share = False, _LEAVES_EMPTY
    elif target != NOBODY and (not place.dipped or place.center[1] > place.lowest[1]):
        place.dipped |= hand.velocity[1] > 0.3 * stride and hand.velocity[1] > abs(hand.velocity[0])
        place.lowest[0], place.lowest[1], place.lowest_odds = place.center[0], place.center[1], odds
    if share == 0:
        return
    left = split(world, track, beam, place, share)
    if share == _LEAVES_EMPTY:
        left.center[0], left.center[1] = place.lowest[0], place.lowest[1]
        target, odds = _likeliest_cover(tracks, track, hand, left, solids)
        odds = place.lowest_odds
    if target != NOBODY:
        _leave_at(world, tracks, track, beam, left, hand, target, odds)


@piece
def _likeliest_cover(
    tracks: Rows[Track], track: Track, hand: Track, place: Hypothesis, solids: Grid
) -> tuple[int, float]:
    """What the hand has reached into or behind, and the odds of into."""
    target, odds = NOBODY, 0.0
    for slot in overlapping(solids, box_of(place)):
        other = tracks[slot]
        covers = not is_hand(other) and can_hold(other, track) and share_inside(box_of(place), box_of(other)) > 0.5
        if covers and (target == NOBODY or base_of(other) > base_of(tracks[target])):  # the one in front
            target, odds = slot, math.exp(other.container_odds + 5 * ramp(opening_of(other, hand), 0.08, 0.25) - 2.5)
    return target, odds


@piece
def _leave_at(
    world: World,
    tracks: Rows[Track],
    track: Track,
    beam: Rows[Hypothesis],
    left: Hypothesis,
    hand: Track,
    target: int,
    odds: float,
) -> None:
    seen_going_in = track.holder != NOBODY and world.time - track.last_seen < 1.0
    inside = split(world, track, beam, left, odds / (1 + odds))
    inside.origin = left.origin
    drop_in(world, tracks, target, inside, track if seen_going_in else hand)
    if track.has_depth and clearance(world, left) < math.inf:
        fall(world, left, max(clearance(world, left), 0.0) / left.depth)
    elif hand.misses or (hand.cover[1, 0] > 0.5 and hand.cover[1, 1] > 0.5):  # how far down it reached did not show
        left.center[1] = max(left.center[1], ground_behind(tracks[target]) - left.size[1] / 2)
        left.sigma[1] = max(left.sigma[1], 0.12 * tracks[target].size[1])
