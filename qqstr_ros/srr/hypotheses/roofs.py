"""A hidden object that comes to rest with a surface straight above it is under or inside that, not behind it."""

import numpy as np

from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.depth import has_roof
from qqstr_ros.srr.hypotheses.beam import split
from qqstr_ros.srr.hypotheses.carrying import can_hold, put_in
from qqstr_ros.srr.hypotheses.enclosing import can_enclose
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.measures import chance, is_established, is_hand, scale_of, speed_of
from qqstr_ros.srr.records import NOBODY, Track, World

_SURE = 0.7  # share of the last frames that showed the roof
_KEPT = 0.02  # weight that is left for the other reading


@piece
def watch_roof(world: World, depth: np.ndarray, place: Hypothesis) -> None:
    if place.container == NOBODY and not place.overlooked:
        roofed = place.shown < 0.2 and not place.shows and has_roof(world, depth, place)
        place.roofed += chance(8.0, world.dt) * (roofed - place.roofed)


@piece
def shelter(world: World, tracks: Rows[Track], track: Track, beam: Rows[Hypothesis], place: Hypothesis) -> None:
    """Move a free hypothesis's weight into the cover whose roof it is under."""
    if place.roofed < _SURE or place.occluder == NOBODY or place.weight < 2 * _KEPT:
        return
    cover = tracks[place.occluder]
    at_rest = speed_of(place) < 0.5 * scale_of(place) and (cover.inferred or not cover.moving)
    # One that was put down behind solid furniture may be thought a little too near, and so within it.
    could_enter = not place.lowered or cover.inferred or cover.container_odds > 0
    could_enter &= is_established(track) and can_enclose(
        world, cover, track, place.center[0], place.center[1], place.depth
    )
    if at_rest and could_enter and can_hold(cover, track) and not is_hand(cover):
        inside = split(world, track, beam, place, 1 - _KEPT / place.weight)
        put_in(tracks, place.occluder, inside)
        inside.rested = 1.0
