"""What no physics allows. A story applies these to the implausible scene of a pair."""

import colorsys
from dataclasses import replace

import numpy as np

from qqstr_ros.sim.body import Body
from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.physics.props import PLAIN_FORMS, Prop, make_prop, random_color
from qqstr_ros.sim.physics.stage import Stage


def remove(stage: Stage, body: Body, start: int, end: int | None = None) -> None:
    present = np.broadcast_to(body.present, stage.length).copy()
    present[start:end] = False
    body.present = present


def shift(body: Body, start: int, way: np.ndarray) -> None:
    position = np.array(body.position)
    position[start:] += way
    body.position = position


def changed(stage: Stage, prop: Prop, change: str) -> Prop:
    """The prop with another `shape`, `size` or `colour`."""
    rng = stage.rng
    if change == "colour":
        return replace(
            prop, color=random_color(rng, (colorsys.rgb_to_hsv(*prop.color)[0] + rng.uniform(0.15, 0.85)) % 1)
        )
    if change == "shape":
        kin = "cube" if prop.form == "brick" else prop.form
        form = str(pick(rng, [form for form in PLAIN_FORMS if form != kin]))
        return make_prop(form, float(np.prod(prop.half) ** (1 / 3)), prop.color, rng)
    factor = rng.uniform(1.35, 1.8) ** stage.side()
    parts = [
        replace(part, size=tuple(factor * np.array(part.size)), offset=factor * part.offset) for part in prop.parts
    ]
    return replace(prop, parts=parts, half=prop.half * factor)


def swap(stage: Stage, body: Body, old: Prop, new: Prop, start: int) -> None:
    """From a frame on, another prop takes its place, upright on the floor unless only its colour differs."""
    other = replace(body, parts=new.parts, color=new.color)
    if new.parts is not old.parts:
        position, rotation = np.array(body.position), np.array(body.rotation)
        position[:, 2] += new.half[2] - position[-1, 2]
        other.position, other.rotation = position, rotation if rotation[start:, 2, 2].min() > 0.99 else np.eye(3)
    remove(stage, body, start)
    remove(stage, other, 0, start)
    stage.bodies.append(other)
