"""Keeps an object's hypotheses up to date while it is not detected."""

import numpy as np

from qqstr_ros.scene.boxes import ramp
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.grid import Grid
from qqstr_ros.srr.hypotheses.absence import find_cover, weigh_absence
from qqstr_ros.srr.hypotheses.beam import open_hypothesis, settle_beam
from qqstr_ros.srr.hypotheses.carrying import can_hold, ride
from qqstr_ros.srr.hypotheses.coasting import coast, open_coasting
from qqstr_ros.srr.hypotheses.enclosing import can_enclose
from qqstr_ros.srr.hypotheses.records import Hypothesis
from qqstr_ros.srr.hypotheses.releasing import branch_on_release
from qqstr_ros.srr.hypotheses.roofs import shelter, watch_roof
from qqstr_ros.srr.measures import chance, is_hand, is_watched, length, scale_of, share_in_view, speed_of
from qqstr_ros.srr.records import LONGEST_GAP, MISSING, NOBODY, Track, World

_WATCHED_MISSES = 0.02  # odds that such an object is merely missed
_REFUTED = 0.01
_FOUND_IN_VIEW = 2.0  # times a second


@piece
def vanish(world: World, tracks: Rows[Track], slot: int, beam: Rows[Hypothesis], solids: Grid) -> None:
    """Open the beam of an object that was seen in the last frame and is not now."""
    track = tracks[slot]
    doubt = track.doubt if track.hypotheses else 0.0
    for place in beam[: track.hypotheses]:
        place.weight *= doubt
    here = open_hypothesis(world, track, beam, 0.0)
    cover = find_cover(world, tracks, slot, here, solids)
    track.hypotheses -= 1
    shown = track.visible_size[0] * track.visible_size[1] / (track.seen_size[0] * track.seen_size[1])
    # Cover that was already there, and has not moved, is a poor reason to disappear.
    passing = speed_of(track)
    if here.occluder != NOBODY:
        other = tracks[here.occluder]
        passing = length(track.velocity[0] - other.velocity[0], track.velocity[1] - other.velocity[1])
    closing = ramp(passing / scale_of(track), 0.2, 1.5)
    hidden = (0.002 + 0.08 * closing) * (1 + 10 * ramp(shown, 0.8, 0.35)) + 0.3 * ramp(cover, 0.3, 0.0)
    hidden = min(hidden + (share_in_view(world, track) < 0.7), 1.0)
    # Without depth, what stands still is backdrop, and an object may dwindle away behind it.
    track.watched = track.has_depth or cover > 0.3 or (shown > 0.6 and not track.has_unseen_occluder)
    track.sheltered, track.emptied, missed = False, 0, 1.0
    if is_watched(track):
        hidden, missed = 1.0, _WATCHED_MISSES
    open_coasting(world, track, beam, (1 - doubt) * hidden, (1 - doubt) * missed)
    # Where objects keep coming and going, and for what may be a ghost, leaving unseen is likelier.
    for place in beam[: track.hypotheses]:
        place.departed |= world.jolted > 0
    track.gone = hidden * (2e-4 + 0.02 * min(world.birth_rate, 1.0)) + 0.1 / (1 + track.evidence) ** 4 + 1e-6


@piece
def advance(world: World, tracks: Rows[Track], slot: int, beam: Rows[Hypothesis], solids: Grid) -> None:
    """Move every hypothesis on by one frame. Its container must have been moved already."""
    track = tracks[slot]
    for index in range(track.hypotheses):
        place = beam[index]
        if place.container != NOBODY and _cannot_be_in(world, tracks[place.container], track, place):
            release(place)
        if place.container == NOBODY:
            coast(world, tracks, track, beam, place)
            shelter(world, tracks, track, beam, place)
        else:
            ride(world, tracks, track, beam, place)
            if is_hand(tracks[place.container]):
                branch_on_release(world, tracks, track, beam, place, solids)


@piece
def _cannot_be_in(world: World, container: Track, track: Track, place: Hypothesis) -> bool:
    has_settled = container.has_bounds and not (place.carried or container.moving)
    is_apart = has_settled and not can_enclose(world, container, track, place.center[0], place.center[1], place.depth)
    return is_apart or _could_form_cycle(container, track)


@piece
def _could_form_cycle(container: Track, track: Track) -> bool:
    """A seen container may look too small for a while, and is in nothing that is hidden."""
    return not can_hold(container, track) and (container.detection == NOBODY or container.lost or is_hand(track))


@piece
def release(place: Hypothesis) -> None:
    """Leave a hypothesis where it is, in no container."""
    place.container = NOBODY
    place.velocity[0] = place.velocity[1] = place.fall = 0.0
    place.carried = place.dropped = False


@piece
def weigh(
    world: World,
    tracks: Rows[Track],
    slot: int,
    beam: Rows[Hypothesis],
    solids: Grid,
    depth: np.ndarray,
    backdrop: np.ndarray,
) -> None:
    """Score the hypotheses on this frame, against the chance that the object is in none of their places."""
    track = tracks[slot]
    before = after = empty = 0.0
    for place in beam[: track.hypotheses]:
        prior = place.weight
        weigh_absence(world, tracks, slot, place, solids, depth, backdrop)
        before, after, empty = before + prior, after + place.weight, empty + prior * place.empty
        if depth.size and track.has_depth and share_in_view(world, place) > 0.9:
            watch_roof(world, depth, place)
    # Weight that was lost on the way here, as to a lift, counts too: the last frame left a total of one.
    stays = (1 - track.gone) * after / (1.0 if track.misses > 1 else max(before, 1e-300))
    track.gone = min(track.gone / (track.gone + stays), 1 - 1e-9)
    if world.has_shapes:
        _note_emptiness(world, track, beam[: track.hypotheses], after, empty / max(before, 1e-300))
    # A surface where it would be may be its own or a cover's. That is no sign that it has gone, but if it is its own
    # the detector should have found it by now.
    for place in beam[: track.hypotheses]:
        place.weight *= 1 - place.shows * chance(_FOUND_IN_VIEW, world.dt)
        if place.container != NOBODY and track.emptied and track.gone > MISSING:  # it stays where it was missed
            place.weight *= _REFUTED


@piece
def _note_emptiness(world: World, track: Track, places: Rows[Hypothesis], total: float, empty: float) -> None:
    hidden = away = 0.0
    for place in places:
        share = place.weight / max(total, 1e-300)
        hidden += share * (place.shown < 0.3 and not place.overlooked)
        away += share * (share_in_view(world, place) < 0.5)
    track.watched &= world.dt <= LONGEST_GAP and (away < 0.3 or track.gone > 0.5)
    track.sheltered |= hidden > 0.5 and track.gone < 0.5
    if not track.emptied:
        track.emptied_at = world.time
    track.emptied = track.emptied + 1 if empty > 0.3 or (track.emptied and track.gone > 0.5) else 0


@piece
def follow_leader(world: World, tracks: Rows[Track], slot: int, beam: Rows[Hypothesis]) -> None:
    """Put the object where its leading hypothesis has it, for its own contents to follow."""
    track = tracks[slot]
    settle_beam(track, beam)
    leader = beam[0]
    for axis in range(2):
        track.center[axis], track.size[axis] = leader.center[axis], leader.size[axis]
        track.velocity[axis], track.sigma[axis] = leader.velocity[axis], leader.sigma[axis]
    track.depth = leader.depth
    if leader.container == NOBODY:
        track.moving = speed_of(leader) > 0.12 * scale_of(leader)
    else:
        track.moving = leader.carried and tracks[leader.container].moving
        if leader.weight > 0.3 and track.gone < 0.5 and track.id:
            tracks[leader.container].loaded = world.time
