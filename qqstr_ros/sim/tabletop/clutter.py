"""Household things as a real table has them: printed, thin, dark, touching and stacked."""

import colorsys
from dataclasses import replace

import numpy as np

from qqstr_ros.sim import shapes
from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.shapes import Color, Part
from qqstr_ros.sim.tabletop.props import Grip, Prop
from qqstr_ros.sim.tabletop.stage import Stage

_TRIES = 40


def clutter(stage: Stage) -> None:
    """A still life, with no story."""
    rng = stage.rng
    cartons, spread = rng.uniform(0, 1) ** 2, rng.uniform(0.05, 0.2)
    for _ in range(rng.integers(2, 15)):
        prop = household(rng, rng.random() < cartons)
        bases = [each for each in stage.props if each.label == "box" and each.radius > 0.7 * prop.radius]
        bases = [base for base in bases if not any(_clash(base, each, base.top) for each in stage.props)]
        if bases and rng.random() < 0.35:
            base = bases[rng.integers(len(bases))]
            x, y = base.position[:2] + rng.normal(0, 0.01, 2)
            stage.place(prop, x, y, base.top)
            continue
        for spot in rng.normal(0, (spread, 0.6 * spread), (_TRIES, 2)).clip(-0.33, 0.33):
            prop.position = prop.standing(*spot)
            if not any(_clash(prop, each, 0.0) for each in stage.props):
                stage.place(prop, *spot)
                break
    stage.cast(0)


def _clash(prop: Prop, other: Prop, floor: float) -> bool:
    apart = float(np.linalg.norm(prop.position[:2] - other.position[:2]))
    return other is not prop and other.top > floor + 1e-6 and apart < 0.8 * (prop.radius + other.radius)


def household(rng: np.random.Generator, is_carton: bool = False) -> Prop:
    makers = _carton, _carton, _tin, _bottle, _bowl, _mug, _fruit, _pen, _pen
    label, parts, size = makers[0 if is_carton else rng.integers(len(makers))](rng)
    printed = rng.random() < {"box": 0.85, "can": 0.7, "bottle": 0.6, "cup": 0.4}.get(label, 0.0)
    prop = Prop(label=label, parts=parts, size=size, color=paint(rng), grip=Grip((0, 0, 0), size[0] / 2))
    return replace(prop, yaw=rng.uniform(0, np.pi), print_size=rng.uniform(0.025, 0.09) * printed)


def paint(rng: np.random.Generator) -> Color:
    """Many real things are white, grey or black."""
    return colorsys.hsv_to_rgb(rng.random(), pick(rng, [0.05, 0.3, 0.6, 0.85]), pick(rng, [0.15, 0.5, 0.75, 0.95]))


def markings(rng: np.random.Generator) -> list[Part]:
    """Tape and stains on the table, which are no objects."""
    marks = (
        shapes.box(rng.uniform(0.01, 0.07), rng.uniform(0.01, 0.07), 0.0006).turned("z", rng.uniform(0, 90))
        for _ in range(6)
    )
    return [mark.at(*rng.uniform(-0.35, 0.35, 2)).painted(paint(rng)) for mark in marks if rng.random() < 0.4]


_Made = tuple[str, list[Part], tuple[float, float, float]]


def _carton(rng: np.random.Generator) -> _Made:
    width, depth, height = rng.permutation(rng.uniform((0.07, 0.05, 0.02), (0.24, 0.16, 0.07)))
    return "box", [shapes.box(width, depth, height)], (width, depth, height)


def _tin(rng: np.random.Generator) -> _Made:
    width, height = rng.uniform((0.05, 0.04), (0.14, 0.2))
    lid = shapes.cylinder(width / 2 + 0.001, 0.01).at(z=height / 2 - 0.004).painted(paint(rng))
    return "can", [shapes.cylinder(width / 2, height), lid], (width, width, height)


def _bottle(rng: np.random.Generator) -> _Made:
    width, height = rng.uniform((0.04, 0.12), (0.08, 0.24))
    parts = [
        shapes.cylinder(width / 2, 0.7 * height).at(z=-0.15 * height),
        shapes.frustum(width / 2, width / 5, 0.18 * height).at(z=0.29 * height),
        shapes.cylinder(width / 4, 0.12 * height).at(z=0.44 * height).painted(paint(rng)),
    ]
    return "bottle", parts, (width, width, height)


def _bowl(rng: np.random.Generator) -> _Made:
    """Some are as flat as a plate."""
    width, height = rng.uniform((0.11, 0.015), (0.2, 0.08))
    floor = shapes.cylinder(0.3 * width, 0.008).at(z=0.004 - height / 2)
    return "bowl", [shapes.cup(0.3 * width, width / 2, height), floor], (width, width, height)


def _mug(rng: np.random.Generator) -> _Made:
    width, height = rng.uniform((0.065, 0.07), (0.095, 0.11))
    corners = [(width / 2, 0, 0.3 * height), (0.8 * width, 0, 0.2 * height), (0.8 * width, 0, -0.2 * height)]
    handle = [
        shapes.capsule(a, b, 0.006) for a, b in zip(corners, [*corners[1:], (width / 2, 0, -0.3 * height)], strict=True)
    ]
    return "cup", [shapes.cup(0.45 * width, width / 2, height), *handle], (width, width, height)


def _fruit(rng: np.random.Generator) -> _Made:
    width, length = np.sort(rng.uniform(0.035, (0.08, 0.16)))
    return "fruit", [shapes.ellipsoid(length / 2, width / 2, width / 2)], (length, width, width)


def _pen(rng: np.random.Generator) -> _Made:
    width, half = rng.uniform((0.006, 0.05), (0.018, 0.1))
    cap = shapes.capsule((0.5 * half, 0, 0), (half, 0, 0), 0.55 * width).painted(paint(rng))
    return "pen", [shapes.capsule((-half, 0, 0), (half, 0, 0), width / 2), cap], (2 * half, width, width)
