"""Keeps a thing's hypotheses up to date while it is not detected."""

import numpy as np

from qqstr_ros.scene.boxes import ramp
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.absence import find_cover, weigh_absence
from qqstr_ros.srr.beam import open_hypothesis, settle_beam
from qqstr_ros.srr.carrying import can_hold, ride
from qqstr_ros.srr.coasting import coast, open_coasting
from qqstr_ros.srr.enclosing import can_enclose
from qqstr_ros.srr.measures import chance, is_hand, is_watched, length, scale_of, share_in_view, speed_of
from qqstr_ros.srr.records import LONGEST_GAP, MISSING, NOBODY
from qqstr_ros.srr.releasing import branch_on_release
from qqstr_ros.srr.roofs import shelter, watch_roof

_WATCHED_MISSES = 0.02  # odds that such a thing is merely missed
_REFUTED = 0.01
_FOUND_IN_VIEW = 2.0  # times a second


@piece
def vanish(world: Record, things: np.ndarray, slot: int, beam: np.ndarray, solids: Record) -> None:
    """Open the beam of a thing that was seen in the last frame and is not now."""
    thing = things[slot]
    doubt = thing.doubt if thing.hypotheses else 0.0
    for place in beam[: thing.hypotheses]:
        place.weight *= doubt
    here = open_hypothesis(world, thing, beam, 0.0)
    cover = find_cover(world, things, slot, here, solids)
    thing.hypotheses -= 1
    shown = thing.visible_size[0] * thing.visible_size[1] / (thing.seen_size[0] * thing.seen_size[1])
    # Cover that was already there, and has not moved, is a poor reason to disappear.
    passing = speed_of(thing)
    if here.coverer != NOBODY:
        other = things[here.coverer]
        passing = length(thing.velocity[0] - other.velocity[0], thing.velocity[1] - other.velocity[1])
    closing = ramp(passing / scale_of(thing), 0.2, 1.5)
    hidden = (0.002 + 0.08 * closing) * (1 + 10 * ramp(shown, 0.8, 0.35)) + 0.3 * ramp(cover, 0.3, 0.0)
    hidden = min(hidden + (share_in_view(world, thing) < 0.7), 1.0)
    # Without depth, what stands still is backdrop, and an object may dwindle away behind it.
    thing.watched = thing.has_depth or cover > 0.3 or (shown > 0.6 and not thing.veiled)
    thing.sheltered, thing.emptied, missed = False, 0, 1.0
    if is_watched(thing):
        hidden, missed = 1.0, _WATCHED_MISSES
    open_coasting(world, thing, beam, (1 - doubt) * hidden, (1 - doubt) * missed)
    # Where things keep coming and going, and for what may be a ghost, leaving unseen is likelier.
    for place in beam[: thing.hypotheses]:
        place.departed |= world.jolted > 0
    thing.gone = hidden * (2e-4 + 0.02 * min(world.birth_rate, 1.0)) + 0.1 / (1 + thing.evidence) ** 4 + 1e-6


@piece
def advance(world: Record, things: np.ndarray, slot: int, beam: np.ndarray, solids: Record) -> None:
    """Move every hypothesis on by one frame. Its container must have been moved already."""
    thing = things[slot]
    for index in range(thing.hypotheses):
        place = beam[index]
        if place.container != NOBODY and _could_form_cycle(things[place.container], thing):
            release(place)
        if place.container != NOBODY and not (place.carried or things[place.container].moving):
            if not can_enclose(world, things[place.container], thing, place.center[0], place.center[1], place.depth):
                release(place)
        if place.container == NOBODY:
            coast(world, things, thing, beam, place)
            shelter(world, things, thing, beam, place)
        else:
            ride(world, things, thing, beam, place)
            if is_hand(things[place.container]):
                branch_on_release(world, things, thing, beam, place, solids)


@piece
def _could_form_cycle(container: Record, thing: Record) -> bool:
    """A seen container may look too small for a while, and is in nothing that is hidden."""
    return not can_hold(container, thing) and (container.sighting == NOBODY or container.lost or is_hand(thing))


@piece
def release(place: Record) -> None:
    """Leave a hypothesis where it is, in no container."""
    place.container = NOBODY
    place.velocity[0] = place.velocity[1] = place.fall = 0.0
    place.carried = place.dropped = False


@piece
def weigh(
    world: Record,
    things: np.ndarray,
    slot: int,
    beam: np.ndarray,
    solids: Record,
    depth: np.ndarray,
    backdrop: np.ndarray,
) -> None:
    """Score the hypotheses on this frame, against the chance that the thing is in none of their places."""
    thing = things[slot]
    before = after = empty = 0.0
    for place in beam[: thing.hypotheses]:
        prior = place.weight
        weigh_absence(world, things, slot, place, solids, depth, backdrop)
        before, after, empty = before + prior, after + place.weight, empty + prior * place.empty
        if depth.size and thing.has_depth and share_in_view(world, place) > 0.9:
            watch_roof(world, depth, place)
    # Weight that was lost on the way here, as to a lift, counts too: the last frame left a total of one.
    stays = (1 - thing.gone) * after / (1.0 if thing.misses > 1 else max(before, 1e-300))
    thing.gone = min(thing.gone / (thing.gone + stays), 1 - 1e-9)
    if world.has_shapes:
        _note_emptiness(world, thing, beam[: thing.hypotheses], after, empty / max(before, 1e-300))
    # A surface where it would be may be its own or a cover's. That is no sign that it has gone, but if it is its own
    # the detector should have found it by now.
    for place in beam[: thing.hypotheses]:
        place.weight *= 1 - place.shows * chance(_FOUND_IN_VIEW, world.dt)
        if place.container != NOBODY and thing.emptied and thing.gone > MISSING:  # it stays where it was missed
            place.weight *= _REFUTED


@piece
def _note_emptiness(world: Record, thing: Record, places: np.ndarray, total: float, empty: float) -> None:
    hidden = away = 0.0
    for place in places:
        share = place.weight / max(total, 1e-300)
        hidden += share * (place.shown < 0.3 and not place.overlooked)
        away += share * (share_in_view(world, place) < 0.5)
    thing.watched &= world.dt <= LONGEST_GAP and (away < 0.3 or thing.gone > 0.5)
    thing.sheltered |= hidden > 0.5 and thing.gone < 0.5
    if not thing.emptied:
        thing.emptied_at = world.time
    thing.emptied = thing.emptied + 1 if empty > 0.3 or (thing.emptied and thing.gone > 0.5) else 0


@piece
def follow_leader(world: Record, things: np.ndarray, slot: int, beam: np.ndarray) -> None:
    """Put the thing where its leading hypothesis has it, for its own contents to follow."""
    thing = things[slot]
    settle_beam(thing, beam)
    leader = beam[0]
    for axis in range(2):
        thing.center[axis], thing.size[axis] = leader.center[axis], leader.size[axis]
        thing.velocity[axis], thing.sigma[axis] = leader.velocity[axis], leader.sigma[axis]
    thing.depth = leader.depth
    if leader.container == NOBODY:
        thing.moving = speed_of(leader) > 0.12 * scale_of(leader)
    else:
        thing.moving = leader.carried and things[leader.container].moving
        if leader.weight > 0.3 and thing.gone < 0.5 and thing.id:
            things[leader.container].loaded = world.time
