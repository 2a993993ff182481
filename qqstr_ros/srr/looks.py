"""Labels and appearance: soft evidence of who a thing is."""

import math

import numpy as np

from qqstr_ros.scene.boxes import ramp
from qqstr_ros.scene.compiled import Record, piece
from qqstr_ros.srr.measures import CONTAINER, HAND, PIECE, TARGET
from qqstr_ros.srr.records import LABEL_VOTES

HOLLOW = 1.5  # the log-odds shift for a container's label


@piece
def label_odds(world: Record, thing: Record, label: int) -> float:
    """How likely the thing is to get this label, next to its usual one."""
    most = own = 0.0
    for vote in range(LABEL_VOTES):
        most = max(most, thing.votes[vote])
        own += thing.votes[vote] * (thing.labels[vote] == label)
    return min(math.sqrt(own / most) * ramp(own, 0.0, 3.0 if own < most else 1e-9) + 0.3 * world.flip_rate + 0.002, 1.0)


@piece
def appearance_odds(thing: Record, appearance: np.ndarray, shown: float) -> float:
    """How likely the thing is to look like this. A sliver of it says less."""
    if thing.looks == 0:
        return 1.0
    squares = 0.0
    for index in range(len(appearance)):
        squares += (thing.appearance[index] - appearance[index]) ** 2
    if not math.isfinite(squares):
        return 1.0
    return math.exp(-5.0 * min(shown + 0.3, thing.looks + 0.3, 1.0) * ramp(math.sqrt(squares), 0.25, 0.7))


@piece
def shown_share(thing: Record, sighting: Record) -> float:
    return min(sighting.size[0] / thing.size[0], 1.0) * min(sighting.size[1] / thing.size[1], 1.0)


@piece
def take_looks(world: Record, thing: Record, sighting: Record, extra: Record, words: np.ndarray) -> None:
    """Learn a thing's label and appearance. Looks that are not its own wait, as it may have been switched."""
    shown = shown_share(thing, sighting)
    if thing.hits:
        world.flip_rate += 0.005 * ((sighting.label != thing.label) - world.flip_rate)
        odds = label_odds(world, thing, sighting.label)
        if world.has_appearance:
            odds *= appearance_odds(thing, extra.appearance, shown)
        thing.strange_frames = thing.strange_frames + 1 if odds < 0.1 else 0
    if thing.hits > 5 and 0 < thing.strange_frames < 10:
        return
    _vote(thing, sighting.label, sighting.score + 0.01)
    thing.named = not words[thing.label].generic
    # One label may be wrong. A hand that is known by its deeds has none to lose.
    if sighting.flags & HAND or thing.named:
        thing.handy += max(1 / (thing.hits + 1), 0.01) * ((sighting.flags & HAND != 0) - thing.handy)
    kept = (thing.flags | sighting.flags) & (TARGET | PIECE | (CONTAINER if sighting.label == thing.label else 0))
    thing.flags = kept | (thing.flags & CONTAINER) | (HAND if thing.handy > 0.4 else 0)
    thing.hollow = HOLLOW if thing.flags & CONTAINER else words[thing.label].hollow
    if world.has_appearance and math.isfinite(extra.appearance[0]):
        weight = shown * shown + 1e-3
        thing.looks = min(thing.looks + weight, 20.0)
        for index in range(len(thing.appearance)):
            thing.appearance[index] += weight / thing.looks * (extra.appearance[index] - thing.appearance[index])


@piece
def _vote(thing: Record, label: int, weight: float) -> None:
    chosen = 0
    for vote in range(LABEL_VOTES):
        thing.votes[vote] *= 0.995
        if thing.labels[chosen] != label and (thing.labels[vote] == label or thing.votes[vote] < thing.votes[chosen]):
            chosen = vote
    if thing.labels[chosen] != label:
        thing.labels[chosen], thing.votes[chosen] = label, 0.0
    thing.votes[chosen] += weight
    best = 0
    for vote in range(LABEL_VOTES):
        if thing.votes[vote] > thing.votes[best]:
            best = vote
    thing.label = thing.labels[best]
