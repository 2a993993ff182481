"""Continuity: jumps, blinks, and gaps crossed unseen."""

import numpy as np

from qqstr_ros.sim.body import Body
from qqstr_ros.sim.physics import moves
from qqstr_ros.sim.physics.dynamics import Path
from qqstr_ros.sim.physics.props import Prop
from qqstr_ros.sim.physics.screens import add_screen, schedule
from qqstr_ros.sim.physics.stage import Stage, require
from qqstr_ros.sim.physics.tricks import remove, shift


def _in_plain_view(stage: Stage, prop: Prop) -> tuple[Body, Path, int]:
    """It crosses the picture, or rests in it. Also gives a frame at which it is well inside."""
    if stage.rng.random() < 0.2:
        stage.length = stage.frames(2.4)
        path = stage.resting(prop, stage.rng.uniform(-0.3, 0.3) * stage.reach, 0.0)
        return stage.add_prop(prop, path), path, stage.frames(stage.rng.uniform(0.6, 1.2))
    path = moves.cross(stage, prop, thrown=stage.rng.random() < 0.3)
    stage.length = len(path) + stage.frames(0.2)
    frame = moves.passing(path, np.sign(path.position[0, 0]) * stage.rng.uniform(0.15, 0.5) * stage.reach)
    require(stage.in_view(path.position[frame], 2 * prop.radius))
    return stage.add_prop(prop, path), path, frame


def jump(stage: Stage, wrong: bool) -> int:
    prop = stage.prop()
    body, path, frame = _in_plain_view(stage, prop)
    way = np.array([-np.sign(path.position[0, 0]) * prop.radius * stage.rng.uniform(3.0, 8.0), 0.0, 0.0])
    require(stage.in_view(np.asarray(body.position)[frame + 3] + way, 2 * prop.radius))
    if wrong:
        shift(body, frame, way)
    return frame


def blink(stage: Stage, wrong: bool) -> int:
    prop = stage.prop()
    body, _, frame = _in_plain_view(stage, prop)
    back = frame + stage.frames(stage.rng.uniform(0.2, 0.6))
    require(back + 3 < stage.length and stage.in_view(np.asarray(body.position)[back + 3], 2 * prop.radius))
    if wrong:
        remove(stage, body, frame, back)
    return frame


def unseen_crossing(stage: Stage, wrong: bool) -> int:
    """It goes behind one screen and comes out from behind the next."""
    prop = stage.prop()
    path = moves.cross(stage, prop, slant=0.12)
    first, second = sorted(moves.passing(path, side * stage.rng.uniform(0.25, 0.42) * stage.reach) for side in (-1, 1))
    cues = schedule(stage, len(path), raised=stage.rng.random() < 0.7, opens=False)
    body = stage.add_prop(prop, path, cues.closed)
    shaded = sorted(add_screen(stage, prop, path.position[[frame]], cues, spare=0.5) for frame in (first, second))
    require(shaded[1][0] - shaded[0][1] > 2 * prop.radius)
    if wrong:
        remove(stage, body, cues.closed + first, cues.closed + second)
    return cues.closed + second


def changed_screens(stage: Stage, wrong: bool) -> int:
    """It falls behind one screen and is found behind another."""
    prop, side = stage.prop(), stage.side()
    x, y = side * stage.rng.uniform(0.3, 0.5) * stage.reach, stage.rng.uniform(-0.3, 0.6)
    path = moves.drop(stage, prop, x, y)
    cues = schedule(stage, len(path))
    body = stage.add_prop(prop, path, cues.closed)
    way = np.array([-2 * x, 0.0, 0.0])
    shaded = sorted(add_screen(stage, prop, path.position[-1:] + share * way, cues, spare=0.5) for share in (0, 1))
    require(shaded[1][0] - shaded[0][1] > 2 * prop.radius)
    if wrong:
        shift(body, cues.opens, way)
    return cues.opens


STORIES = (jump, blink, unseen_crossing, jump, blink, unseen_crossing, changed_screens)
