"""Shape constancy. The plausible scenes have changes of distance, pose and light."""

from functools import partial

import numpy as np

from qqstr_ros.sim.physics import moves
from qqstr_ros.sim.physics.permanence import hide
from qqstr_ros.sim.physics.props import Prop
from qqstr_ros.sim.physics.screens import add_screen, schedule
from qqstr_ros.sim.physics.stage import Stage, require
from qqstr_ros.sim.physics.tricks import changed, swap


def _pair(stage: Stage, change: str) -> tuple[Prop, Prop, Prop]:
    """A prop, what it turns into, and the larger of them."""
    old = stage.prop()
    new = changed(stage, old, change)
    require(0.13 < new.radius < 0.6)
    return old, new, max(old, new, key=lambda prop: prop.radius)


def in_hiding(stage: Stage, wrong: bool, change: str) -> int:
    old, new, larger = _pair(stage, change)
    body, cues = hide(stage, old, larger)
    if wrong:
        swap(stage, body, old, new, cues.opens)
    return cues.opens


def in_passing(stage: Stage, wrong: bool, change: str) -> int:
    old, new, larger = _pair(stage, change)
    path = moves.cross(stage, old, slant=0.4)
    middle = moves.passing(path, stage.rng.uniform(-0.15, 0.15) * stage.reach)
    cues = schedule(stage, len(path), raised=stage.rng.random() < 0.5, opens=False)
    body = stage.add_prop(old, path, cues.closed)
    shaded = add_screen(stage, larger, path.position[middle - 1 : middle + 1], cues)
    require(np.abs(shaded).max() < 0.8 * stage.reach - 2 * larger.radius)
    if wrong:
        swap(stage, body, old, new, cues.closed + middle)
    return cues.closed + middle


def in_view(stage: Stage, wrong: bool, change: str) -> int:
    old, new, _ = _pair(stage, change)
    if stage.rng.random() < 0.3:
        path, frame = stage.resting(old, stage.rng.uniform(-0.6, 0.6) * stage.reach, 0.0), stage.frames(0.9)
    else:
        path = moves.cross(stage, old, slant=0.4)
        frame = moves.passing(path, stage.rng.uniform(-0.3, 0.3) * stage.reach)
    stage.length = max(len(path), frame + stage.frames(0.8))
    body = stage.add_prop(old, path)
    if wrong:
        swap(stage, body, old, new, frame)
    return frame


STORIES = tuple(
    partial(story, change=change)
    for story in (in_hiding, in_passing, in_view)
    for change in ("shape", "size", "colour")
)
