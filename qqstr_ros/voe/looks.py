"""Keeps what each free thing has looked like."""

import math
from typing import NamedTuple

import numpy as np

from qqstr_ros.scene.network import Network
from qqstr_ros.scene.patches import INNER
from qqstr_ros.voe.forms import form_features
from qqstr_ros.voe.sensing.sighting import Sighting
from qqstr_ros.voe.thing import Thing, gap, may_grasp

_SMALLEST = 7  # pixels a side
_REFRESH = 0.25  # seconds between looks at a thing that does not change


class Look(NamedTuple):
    sighting: Sighting
    forms: list[float]  # log probabilities
    size: float  # log of its diameter, in metres if there is depth
    error: float  # of `size`


def look_at(present: list[Thing], patches: np.ndarray, covers: np.ndarray, network: Network, metric: bool) -> None:
    handlers = [thing for thing in present if may_grasp(thing) and thing.resting < 0.2]
    for thing in present:
        if thing.last.border or any(_handles(other, thing) for other in handlers):
            thing.looks.clear()  # a hand may open it, squeeze it or exchange it
    due = [thing for thing in present if bool(thing.last.depth) == metric and _is_due(thing, present)]
    if not due:
        return
    seen = [thing.last for thing in due]
    results = network(np.stack([form_features(patches[s.row], covers[s.row], s) for s in seen]))
    for thing, sighting, (*logits, size, log_error) in zip(due, seen, results.tolist(), strict=True):
        if thing.looks and _leaps_back(thing.looks[-1].sighting, sighting):
            thing.looks.pop()
        total = max(logits) + math.log(sum(math.exp(logit - max(logits)) for logit in logits))
        size += math.log(sighting.size or sighting.span)
        thing.looks.append(Look(sighting, [logit - total for logit in logits], size, math.exp(max(log_error, -3.5))))


def _leaps_back(before: Sighting, now: Sighting) -> bool:
    """It recedes faster than it can move, so the look before measured a cover."""
    return now.time - before.time < 0.3 and 0 < before.depth < 0.75 * now.depth


def _handles(other: Thing, thing: Thing) -> bool:
    hand, seen = other.last, thing.last
    if other is thing or (other.free and other.trusted) or not hand.meets(seen, 0.3 * seen.span):
        return False
    return hand.animate or bool(hand.depth and seen.depth and gap(hand, seen) < 0.5 * seen.size)


def _is_due(thing: Thing, present: list[Thing]) -> bool:
    seen = thing.last
    if not (thing.free or thing.newcomer) or seen.border or not seen.area or min(seen.width, seen.height) < _SMALLEST:
        return False
    if seen.covered > 0.6 or seen.base_hidden > 0.6 * INNER or not seen.alone:
        return False
    if not (seen.whole or (thing.resting < 0.1 and _behind_a_pole(thing, present))):
        return False
    if seen.covered > 0.1 and seen.height < 0.8 * thing.best.height and thing.velocity[1] > seen.span:
        return False  # it is falling behind something
    if len(thing.looks) < 8 or thing.resting < 0.5:
        return True
    older = thing.looks[-6].sighting
    changed = abs(seen.area / older.area - 1) > 0.04 or math.dist(seen.color, older.color) > 0.03
    changed |= abs(seen.fill - older.fill) > 0.03
    return changed or seen.time - thing.looks[-1].sighting.time > _REFRESH


def _behind_a_pole(thing: Thing, present: list[Thing]) -> bool:
    """A pole hides a strip of it, where a screen may hide any share."""
    seen = thing.last
    split = not (seen.cut_left or seen.cut_right) and 0.25 < seen.fill < 0.62 and seen.height > 0.55 * seen.width
    covers = [other.last for other in present if other is not thing and other.last.meets(seen, 1.0)]
    thin = bool(covers) and all(cover.area < 0.6 * cover.height * seen.span for cover in covers)
    return split or (thin and seen.width > 0.45 * seen.height and all(cover.height > seen.height for cover in covers))
