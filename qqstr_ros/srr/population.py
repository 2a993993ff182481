"""Things are born, get an id once they are believed, and go when they prove to be ghosts or to have left.

What is known to be in or behind something, or where the camera is not looking, never expires.
"""

import math

import numpy as np

from qqstr_ros.scene.boxes import area, iou
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.flicker import count_flicker, flicker_at
from qqstr_ros.srr.measures import TARGET, box_of, chance, is_hand, share_in_view
from qqstr_ros.srr.motion import restart
from qqstr_ros.srr.records import BLANK, COVER, MISSING, NOBODY
from qqstr_ros.srr.sightings import FAINT
from qqstr_ros.srr.unseen import release

_NOT_IN_IT = 0.995  # the probability past which a container that could still hold it is given up
_BELIEVED = 1.05  # evidence: one perfect sighting, two good ones, or many weak ones
_BRIEF = 1.0  # seconds: a track that ends sooner was a flicker
_FIRST_FRAME_SCORE = 0.5
_NO_GHOST = 3.0  # evidence
_FLICKER_COST, _MOST_FLICKER = 1.5, 6.0  # evidence for each recent flicker at its place, up to so many
_UNDETECTED = 10.0  # evidence lost in each second for which its surface shows and no detector reports it


@piece
def may_be_new(things: np.ndarray, sighting: Record, pairs: np.ndarray) -> bool:
    """A doubtful box on top of a known thing is a double of it, or merges it with another."""
    if sighting.score > 0.995 or sighting.flags & TARGET:
        return True
    for pair in pairs[sighting.first_pair : sighting.first_pair + sighting.pairs]:
        if things[pair.thing].id and iou(box_of(things[pair.thing]), box_of(sighting)) > 0.45:
            return False
    return sighting.double < 0.65 and sighting.score > FAINT


@piece
def give_birth(world: Record, things: np.ndarray, sighting: Record, index: int) -> None:
    things[sighting.owner] = things[BLANK]
    thing, box = things[sighting.owner], box_of(sighting)
    thing.sighting, thing.holder, thing.twin, thing.inferred = index, NOBODY, NOBODY, sighting.label == COVER
    thing.born = thing.found = world.time
    thing.loaded = thing.busy = thing.handled = thing.returned = -math.inf
    thing.depth, thing.noise, thing.miss_rate = 1.0, world.noise, world.miss_rate
    for axis in range(2):
        size = thing.size[axis] = thing.mean_size[axis] = thing.usual_size[axis] = sighting.size[axis]
        thing.center[axis], thing.sigma[axis] = sighting.center[axis], world.noise * size + 0.3
        thing.size_variance[axis] = 2 * thing.sigma[axis] ** 2
        thing.cover[axis, 0], thing.cover[axis, 1] = sighting.cover[axis, 0], sighting.cover[axis, 1]
        thing.from_border |= min(box[axis], world.picture[axis] - box[axis + 2]) < 0.5 * size + 2
    restart(world, thing, 0.6 if world.frames == 1 else 0.3)
    note_arrival(world, thing, sighting, -math.inf)


@piece
def note_arrival(world: Record, thing: Record, sighting: Record, left_at: float) -> None:
    thing.appeared, thing.left_at, thing.views = world.time, left_at, 0
    for axis in range(2):
        thing.entry_center[axis], thing.entry_size[axis] = sighting.center[axis], sighting.size[axis]


@piece
def is_believed(world: Record, thing: Record, sighting: Record) -> bool:
    if thing.flags & TARGET:
        return True
    if world.frames == 1:
        return sighting.score >= _FIRST_FRAME_SCORE and (sighting.double < 0.55 or sighting.score > 0.8)
    return thing.evidence >= _BELIEVED + _doubt_from_flicker(world, thing)


@piece
def _doubt_from_flicker(world: Record, thing: Record) -> float:
    return _FLICKER_COST * min(flicker_at(world, thing), _MOST_FLICKER)


@piece
def confirm(world: Record, thing: Record) -> None:
    world.last_id += 1
    thing.id, thing.new = world.last_id, True


@piece
def count_arrival(world: Record, thing: Record) -> None:
    """Even one that is taken for an older thing counts, or a crowd would pass for a few who keep coming back."""
    if world.time > 0.5 and not (thing.scenery or thing.inferred or is_hand(thing)):
        world.births += 0.1  # a mean over ten seconds


@piece
def judge_unseen(world: Record, thing: Record, leader: Record) -> None:
    """Mark an unseen thing as lost when it is time to forget it."""
    unseen = world.time - thing.last_seen
    if not thing.id:
        thing.evidence *= 0.7
        thing.lost = thing.misses > (1 if thing.hits == 1 else 3)
        return
    if leader.shows and not thing.flags & TARGET:
        thing.evidence = max(thing.evidence - _UNDETECTED * world.dt, 0.0)
    away = share_in_view(world, leader) == 0
    free = leader.container == NOBODY
    left = away and free and leader.departed
    thing.gone_time = thing.gone_time + world.dt if left or thing.gone > (MISSING if free else _NOT_IN_IT) else 0.0
    if thing.flags & TARGET or (left and world.time - thing.loaded < 1.0 and world.birth_rate < 0.3):
        return
    if thing.inferred:
        thing.lost = not away and min(unseen, world.time - thing.loaded) > 1.0 and leader.shown > 0.8
    elif area(box_of(thing)) > 0.15 * world.picture[0] * world.picture[1] and not (away or is_hand(thing)):
        thing.lost = thing.gone_time > 30.0 / (1 + 100 * world.birth_rate)  # detectors notice furniture on and off
    elif thing.evidence < _NO_GHOST * (1.0 if free else 0.5) * (thing.born > 0 or leader.shows) + _doubt_from_flicker(
        world, thing
    ):
        thing.lost = unseen > 0.5 + min(thing.evidence, _NO_GHOST) * (1 - thing.gone)
    else:
        # In a busy scene the next arrival is a stranger; in a quiet one it is the same thing coming back.
        patience = (30.0 if left else 10.0) / (1 + 30 * world.birth_rate**2)
        thing.lost = thing.gone_time > 1.0 + min(patience, 4 * (thing.last_seen - thing.born))


@piece
def fade_birth_rate(world: Record) -> None:
    world.births *= 1 - chance(0.1, world.dt)
    world.birth_rate = max(world.births - 0.2, 0.0)


@piece
def make_room(world: Record, things: np.ndarray, slots: np.ndarray) -> int:
    """Past the capacity, mark the least useful things as lost, and count them: ghosts and the long unseen first."""
    excess = -world.capacity
    for slot in slots:
        excess += not things[slot].lost
    for _ in range(excess):
        least, chosen = math.inf, NOBODY
        for slot in slots:
            thing = things[slot]
            use = min(thing.evidence, 10.0) * (1.01 - thing.gone) / (1 + world.time - thing.last_seen) * (thing.id != 0)
            use += 100.0 * (world.time - thing.loaded < 1.0) + 1000.0 * (thing.flags & TARGET != 0)
            if use < least and not thing.lost:
                least, chosen = use, slot
        things[chosen].lost = True
    world.dropped[-1] = max(excess, 0)
    return max(excess, 0)


@piece
def bury(world: Record, things: np.ndarray, beams: np.ndarray, order: np.ndarray) -> None:
    """Free the slots of lost things, and let go of whatever they held."""
    kept = 0
    for index in range(world.things):
        thing = things[order[index]]
        if not thing.lost:
            order[kept], order[index] = order[index], order[kept]
            kept += 1
        elif thing.id and thing.last_seen - thing.born < _BRIEF and not (thing.from_border or thing.inferred):
            count_flicker(world, thing)
    if kept == world.things:
        return
    world.things = kept
    for slot in order[:kept]:
        thing = things[slot]
        if thing.holder != NOBODY and things[thing.holder].lost:
            thing.holder, thing.grip = NOBODY, 0.0
        for place in beams[slot, : thing.hypotheses]:
            if place.coverer != NOBODY and things[place.coverer].lost:
                place.coverer = NOBODY
            if place.container != NOBODY and things[place.container].lost:
                release(place)
                place.departed, thing.review_key = True, NOBODY
