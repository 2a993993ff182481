"""Not seeing is evidence: a hypothesis that leaves an undetected object in plain view loses weight."""

import math

import numpy as np

from qqstr_ros.scene.boxes import area, common, ramp, share_inside
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.existence.footprint import backdrop_share, has_footprint, lies_where_seen, probe
from qqstr_ros.srr.filtering.motion import REST
from qqstr_ros.srr.grid import Grid, overlapping
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import box_of, is_hand, is_watched, share_in_view, speed_of
from qqstr_ros.srr.records import NOBODY, Track, World

_MISS_TAIL = 2.5  # misses come in runs: P(a run outlasts n frames) falls as n to this power
_SEEN_THROUGH = 0.05  # that a place is measured to be empty in one frame, though the object is there
_HAND_OPACITY = 0.92  # much of a hand's box is air


@piece
def find_cover(world: World, tracks: Rows[Track], slot: int, place: Hypothesis, solids: Grid) -> float:
    """The share of a place's part in the picture that boxes cover. Sets its `occluder`."""
    box = common(box_of(place), (0.0, 0.0, world.picture[0], world.picture[1]))
    place.occluder = NOBODY
    if area(box) == 0 or place.depth <= 0:
        return 0.0
    most = total = 0.0
    for index in overlapping(solids, box):
        other = tracks[index]
        if index == slot or (other.has_depth and tracks[slot].has_depth and _is_behind(other, place)):
            continue
        share = share_inside(box, box_of(other)) * (_HAND_OPACITY if is_hand(other) else 1.0)
        if index == place.container and tracks[slot].holder == index:
            share *= 0.5  # it showed in this hand before
        total += share
        if share > most and other.id:
            most, place.occluder = share, index
    return min(most + 0.7 * (total - most), 1.0)


@piece
def _is_behind(other: Record, place: Hypothesis) -> bool:
    return other.depth - 0.7 * max(other.extent[0], other.extent[2]) > place.depth


@piece
def weigh_absence(
    world: World,
    tracks: Rows[Track],
    slot: int,
    place: Hypothesis,
    solids: Grid,
    depth: np.ndarray,
    backdrop: np.ndarray,
) -> None:
    """Multiply a hypothesis's weight by the probability that the object goes undetected there in this frame."""
    track = tracks[slot]
    view = share_in_view(world, place)
    cover = find_cover(world, tracks, slot, place, solids)
    if place.overlooked:
        cover = 0.0
    elif place.container != NOBODY and not is_hand(tracks[place.container]):
        cover = max(cover, share_inside(box_of(place), box_of(tracks[place.container])))
    place.shown, place.shows, place.empty = view * (1 - cover), False, 0.0
    # A detector that seldom misses sees even a sliver, if the place is known well enough to say that one shows.
    vague = min(max(place.sigma[0] / place.size[0], place.sigma[1] / place.size[1]), 0.3)
    blind = min(4 * track.miss_rate, 0.15)
    exposure = ramp(place.shown - vague, 0.03 + blind, 0.3 + 3 * blind) * (
        0.2 if track.has_unseen_occluder and not place.overlooked else 1.0
    )
    if (
        depth.size
        and track.has_depth
        and view > 0
        and (place.container == NOBODY or exposure > 0 or lies_where_seen(track, place))
    ):
        exposure = _exposure_in_depth(world, track, place, depth, exposure)
    elif backdrop.size and has_footprint(track) and track.watched:
        place.empty = ramp(backdrop_share(world, backdrop, track, place), 0.6, 0.9)
        exposure = max(0.3 * exposure, place.empty)
        if place.container != NOBODY and _has_shrunk(tracks[place.container], place):
            place.empty = 1.0
    place.weight *= _SEEN_THROUGH**place.empty
    if exposure > 0:
        first = min(exposure, max(1 - place.exposed, 0.0))
        before = max(place.exposed, 1.0)
        place.exposed += exposure
        miss_rate = min(max(track.miss_rate, 0.005), 0.9)
        place.weight *= math.exp(first * math.log(miss_rate) - _MISS_TAIL * math.log(max(place.exposed, 1.0) / before))


@piece
def _has_shrunk(container: Track, place: Hypothesis) -> bool:
    """What turns out to be thinner than the object was a screen."""
    is_thin = container.visible_size[0] < place.size[0] or container.visible_size[1] < place.size[1]
    return is_thin and not (container.misses or is_hand(container))


@piece
def _exposure_in_depth(world: World, track: Track, place: Hypothesis, depth: np.ndarray, by_boxes: float) -> float:
    """Depth overrules the boxes: it sees cover that no detector reported, and gaps in what one did."""
    unmoved = lies_where_seen(track, place) and track.mode[REST] > 0.5 and speed_of(place) == 0
    known, blocked, empty = probe(world, depth, track, place, unmoved)
    if known < 0.5:
        return 0.3 * by_boxes
    is_there = blocked + empty < (0.35 if unmoved else 0.5 * (place.shown > 0.3))
    place.shows = is_there and place.container == NOBODY
    if has_footprint(track) and place.container == NOBODY:
        place.empty = ramp(empty, 0.6, 0.9)
    if place.overlooked:
        return ramp(blocked + empty, 0.3, 0.8)
    place.shown = min(place.shown, 1 - blocked) if empty < 0.5 else empty
    if is_there and unmoved and has_footprint(track) and place.container != NOBODY and not is_watched(track):
        return 1.0  # what is in plain view is in nothing
    return ramp(empty, 0.15, 0.7)
