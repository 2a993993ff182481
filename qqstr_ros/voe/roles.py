"""Tells free objects from the environment, and from agents, which may move as they like."""

import math
from dataclasses import replace

import numpy as np

from qqstr_ros.scene.network import Model
from qqstr_ros.scene.shapes import STRAY_SAMPLES
from qqstr_ros.scene.tracks import Role
from qqstr_ros.voe.history import History
from qqstr_ros.voe.sighting import Sighting, gap

ROLES = (Role.FREE, Role.ENVIRONMENT, Role.AGENT)
FEATURES = 25
SIZE_FEATURES = slice(10, 12)
_SMALL = 0.17  # of the picture's width
_YOUNG = 6  # frames in which the role is worked out each time
_EVERY = 5  # frames, after that


def note_habits(present: list[History]) -> None:
    """Add this frame to each object's running sums."""
    _mark_linked(present)
    for history in present:
        seen, (vx, vy), span = history.last, history.velocity, history.best.span
        moving, aloft = history.resting < 0.1 and history.seen > 1, seen.level > 0 and seen.low_z > 0.3 * seen.size
        habits = (
            1.0,
            seen.border,
            history.linked,
            moving,
            moving and not history.linked,
            moving and vy < -0.5 * span,
            moving and abs(vx) > span,
            moving and vy > 7 * span,
            aloft,
            aloft and not moving,
            seen.held > STRAY_SAMPLES,
        )
        history.habits = [a + b for a, b in zip(history.habits or [0.0] * len(habits), habits, strict=True)]


def _mark_linked(present: list[History]) -> None:
    """What reaches the border is linked to the outside, and so is what that touches, as a screen is by its pole.

    What only lies under a thing does not link it.
    """
    anchors = [history.last for history in present if history.last.border]
    for history in present:
        seen = history.last
        history.linked = bool(seen.border) or any(_joins(other, seen) for other in anchors)


def _joins(anchor: Sighting, seen: Sighting) -> bool:
    touches = seen.meets(anchor, 1.5) and anchor.top < seen.v
    return touches and (
        not (seen.depth and anchor.depth) or gap(seen, replace(anchor, low_z=0.0)) < 0.1 * seen.size + seen.noise
    )


def role_features(history: History, picture_width: int) -> list[float]:
    """Motion, shape and appearance. None depends on the scene's scale."""
    best, (frames, *habits) = history.best, history.habits
    width, height = max(best.width, 1) / picture_width, max(best.height, 1) / picture_width
    shape = (
        math.log(width) + 2.5,
        math.log(height) + 2.5,
        abs(math.log(width / height)),
        best.fill,
        best.whole,
        best.border,
    )
    appearance = 3 * (best.red - best.blue), 3 * (best.green - best.blue), 10 * best.mottle
    past = (
        1 / math.sqrt(frames),
        history.moved,
        history.first.border,
        history.last.border,
        history.linked,
        best.level > 0,
    )
    return [*(habit / frames for habit in habits), *shape, *appearance, *past]


def assign_roles(present: list[History], picture_width: int, network: Model) -> None:
    note_habits(present)
    due = [history for history in present if history.seen <= _YOUNG or history.seen % _EVERY == 0]
    if not due:
        return
    logits = network(np.array([role_features(history, picture_width) for history in due], np.float32))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    for history, shares in zip(due, (odds / odds.sum(axis=1, keepdims=True)).tolist(), strict=True):
        _assign(history, shares, picture_width)


def _assign(history: History, shares: list[float], picture_width: int) -> None:
    """What is known overrules the network."""
    free, environment, agent = shares
    detached = not history.linked and history.best.span < _SMALL * picture_width
    compact = 0.4 * history.best.height < history.best.width < 2.5 * history.best.height  # no screen seen on edge
    if history.last.animate or history.driven:
        free, environment, agent = 0.0, 0.0, 1.0
    elif detached and compact and history.is_measurable and history.last.depth and history.last.alone:
        free, agent = free + 0.9 * agent, 0.1 * agent  # the depth shows that nothing drives it from outside
    history.role = ROLES[int(np.argmax([free, environment, agent]))]
    # Small furniture cannot be told from a free object at rest, and has to behave as well.
    # Without depth, what is large is a screen or a person as far as can be told.
    is_judged = history.best.depth > 0 or history.best.span < _SMALL * picture_width
    history.free, history.freedom = agent < 0.4 and (free > 0.2 or detached) and is_judged, 1 - agent
