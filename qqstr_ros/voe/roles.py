"""Tells free objects from the environment, and from agents, which may move as they like."""

import math

import numpy as np

from qqstr_ros.scene.network import Network
from qqstr_ros.scene.tracks import Role
from qqstr_ros.voe.sensing.outlook import Outlook
from qqstr_ros.voe.sensing.sighting import STRAY_SAMPLES, Sighting
from qqstr_ros.voe.thing import Thing, gap

ROLES = (Role.FREE, Role.ENVIRONMENT, Role.AGENT)
FEATURES = 25
SIZE_FEATURES = slice(10, 12)
_SMALL = 0.17  # of the picture's width
_YOUNG = 6  # frames in which the role is worked out each time
_EVERY = 5  # frames, after that


def note_habits(present: list[Thing], outlook: Outlook) -> None:
    """Add this frame to each thing's running sums."""
    _mark_linked(present)
    for thing in present:
        seen, (vx, vy), span = thing.last, thing.velocity, thing.best.span
        moving, aloft = thing.resting < 0.1 and thing.seen > 1, outlook.grounded and seen.low_z > 0.3 * seen.size
        habits = (
            1.0,
            seen.border,
            thing.linked,
            moving,
            moving and not thing.linked,
            moving and vy < -0.5 * span,
            moving and abs(vx) > span,
            moving and vy > 7 * span,
            aloft,
            aloft and not moving,
            seen.held > STRAY_SAMPLES,
        )
        thing.habits = [a + b for a, b in zip(thing.habits or [0.0] * len(habits), habits, strict=True)]


def _mark_linked(present: list[Thing]) -> None:
    """What reaches the border is linked to the outside, and so is what that touches, as a screen is by its pole.

    What only lies under a thing does not link it.
    """
    anchors = [thing.last for thing in present if thing.last.border]
    for thing in present:
        seen = thing.last
        thing.linked = bool(seen.border) or any(_joins(other, seen) for other in anchors)


def _joins(anchor: Sighting, seen: Sighting) -> bool:
    touches = seen.meets(anchor, 1.5) and anchor.top < seen.v
    return touches and (
        not (seen.depth and anchor.depth) or gap(seen, anchor._replace(low_z=0.0)) < 0.1 * seen.size + seen.blur
    )


def role_features(thing: Thing, outlook: Outlook) -> list[float]:
    """Motion, shape and appearance. None depends on the scene's scale."""
    best, (frames, *habits) = thing.best, thing.habits
    width, height = best.width / outlook.camera.width, best.height / outlook.camera.width
    shape = (
        math.log(width) + 2.5,
        math.log(height) + 2.5,
        abs(math.log(width / height)),
        best.fill,
        best.whole,
        best.border,
    )
    appearance = 3 * (best.red - best.blue), 3 * (best.green - best.blue), 10 * best.mottle
    history = 1 / math.sqrt(frames), thing.moved, thing.first.border, thing.last.border, thing.linked, outlook.grounded
    return [*(habit / frames for habit in habits), *shape, *appearance, *history]


def assign_roles(present: list[Thing], outlook: Outlook, network: Network) -> None:
    due = [thing for thing in present if thing.newcomer or thing.seen <= _YOUNG or thing.seen % _EVERY == 0]
    if not due:
        return
    logits = network(np.array([role_features(thing, outlook) for thing in due], np.float32))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    for thing, shares in zip(due, (odds / odds.sum(axis=1, keepdims=True)).tolist(), strict=True):
        _assign(thing, shares, outlook)


def _assign(thing: Thing, shares: list[float], outlook: Outlook) -> None:
    """What is known overrules the network."""
    free, environment, agent = shares
    detached = not thing.linked and thing.best.span < _SMALL * outlook.camera.width
    compact = 0.4 < thing.best.width / thing.best.height < 2.5  # no screen seen on edge
    if thing.last.animate or thing.driven:
        free, environment, agent = 0.0, 0.0, 1.0
    elif detached and compact and thing.trusted and thing.last.depth and thing.last.alone:
        free, agent = free + 0.9 * agent, 0.1 * agent  # the depth shows that nothing drives it from outside
    thing.role = ROLES[int(np.argmax([free, environment, agent]))]
    # Small furniture cannot be told from a free object at rest, and has to behave as well.
    thing.free, thing.freedom = agent < 0.4 and (free > 0.2 or detached), 1 - agent
