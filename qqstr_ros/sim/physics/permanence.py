"""Object permanence. Like all stories, each gives the frame from which its implausible scene differs."""

import numpy as np

from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim.body import Body
from qqstr_ros.sim.physics import moves
from qqstr_ros.sim.physics.dynamics import Path
from qqstr_ros.sim.physics.props import Prop
from qqstr_ros.sim.physics.screens import Cues, add_screen, schedule
from qqstr_ros.sim.physics.stage import Stage
from qqstr_ros.sim.physics.tricks import remove
from qqstr_ros.sim.shapes import cup, cylinder


def hide(stage: Stage, prop: Prop, room: Prop | None = None, raised: bool | None = None) -> tuple[Body, Cues]:
    """The prop falls or slides behind a screen, which has room for another prop, stays there, and is shown again."""
    rng = stage.rng
    x, y = rng.uniform(-0.45, 0.45) * stage.reach, rng.uniform(-0.5, 0.8)
    path: Path = (moves.drop if rng.random() < 0.6 else moves.come_to_rest)(stage, prop, x, y)
    cues = schedule(stage, len(path), rng.random() < 0.8 if raised is None else raised)
    body = stage.add_prop(prop, path, cues.closed)
    add_screen(stage, room or prop, path.position[-1:], cues)
    return body, cues


def gone(stage: Stage, wrong: bool) -> int:
    body, cues = hide(stage, stage.prop())
    if wrong:
        remove(stage, body, cues.opens)
    return cues.opens


def gone_from_rest(stage: Stage, wrong: bool) -> int:
    prop = stage.prop()
    path = stage.resting(prop, stage.rng.uniform(-0.5, 0.5) * stage.reach, stage.rng.uniform(-0.5, 0.8))
    cues = schedule(stage, stage.frames(0.5))
    body = stage.add_prop(prop, path)
    add_screen(stage, prop, path.position, cues)
    if wrong:
        remove(stage, body, cues.opens)
    return cues.opens


def gone_in_passing(stage: Stage, wrong: bool) -> int:
    """It goes behind a screen and does not come out, nor is it there when the screen opens."""
    prop = stage.prop()
    path = moves.cross(stage, prop)
    middle = moves.passing(path, stage.rng.uniform(-0.3, 0.3) * stage.reach)
    cues = schedule(stage, len(path))
    body = stage.add_prop(prop, path, cues.closed)
    add_screen(stage, prop, path.position[middle - 1 : middle + 2], cues)
    if wrong:
        remove(stage, body, cues.closed + middle)
    return cues.opens + cues.travel * 2 // 3


def gone_from_cup(stage: Stage, wrong: bool) -> int:
    """A cup on a pole covers it, slides it aside, and lifts."""
    rng, prop = stage.rng, stage.prop()
    path = stage.resting(prop, rng.uniform(-0.3, 0.3) * stage.reach, rng.uniform(-0.5, 0.5))
    cues = schedule(stage, stage.frames(1.0))
    progress = np.clip((np.arange(stage.length) - cues.closed - 3) / stage.frames(0.7), 0, 1)
    slide = progress[:, None] * (rng.uniform(-1.2, 1.2), rng.uniform(-0.4, 0.4), 0.0)
    body = stage.add_prop(prop, path)
    body.position = np.add(body.position, slide)
    radius, height = prop.radius * rng.uniform(1.7, 2.0), prop.radius * rng.uniform(3.0, 4.0)
    position = np.multiply(body.position, (1, 1, 0))
    position[:, 2] = height / 2 + cues.openness(stage.length) * rng.uniform(1.3, 1.8)
    cover = stage.add("cup", [cup(0.85 * radius, radius, height).turned("x", 180)], Role.AGENT, position=position)
    stage.add("pole", [cylinder(0.05, 12.0).at(z=6 + height / 2)], Role.AGENT, position=position)
    body.holder = np.where(cues.openness(stage.length) == 0, cover.id, 0)
    if wrong:
        remove(stage, body, cues.opens)
    return cues.opens


def from_nowhere(stage: Stage, wrong: bool) -> int:
    """It is there when the screen opens, and was not seen to get there."""
    body, cues = hide(stage, stage.prop(), raised=True)
    if wrong:
        remove(stage, body, 0, cues.opens)
    return cues.opens


def out_of_nowhere(stage: Stage, wrong: bool) -> int:
    """It comes out from behind a screen that was shown to hide nothing."""
    prop = stage.prop()
    path = moves.cross(stage, prop)
    middle = moves.passing(path, stage.rng.uniform(-0.3, 0.3) * stage.reach)
    cues = schedule(stage, len(path), opens=False)
    body = stage.add_prop(prop, path, cues.closed)
    add_screen(stage, prop, path.position[middle : middle + 1], cues)
    if wrong:
        remove(stage, body, 0, cues.closed + middle)
    return cues.closed + middle


STORIES = (gone, from_nowhere, gone_from_rest, gone_in_passing, gone, out_of_nowhere, gone_from_cup)
