"""The things that slide, roll and fall in the scenes."""

import colorsys
from dataclasses import dataclass

import numpy as np

from qqstr_ros.sim.shapes import Color, Part, box, capsule, cone, cylinder, ellipsoid, frustum, sphere

PLAIN_FORMS = ("ball", "cube", "cylinder", "cone")
FORMS = (*PLAIN_FORMS, *PLAIN_FORMS, "brick", "car", "duck", "bottle")


@dataclass(frozen=True, eq=False)
class Prop:
    form: str
    parts: list[Part]
    half: np.ndarray  # half of its size along its own axes
    color: Color

    @property
    def radius(self) -> float:
        return float(self.half.max())


def random_color(rng: np.random.Generator, hue: float | None = None) -> Color:
    return colorsys.hsv_to_rgb(rng.random() if hue is None else hue, rng.uniform(0.5, 0.95), rng.uniform(0.55, 0.95))


def make_prop(form: str, radius: float, color: Color, rng: np.random.Generator) -> Prop:
    """Its origin is the middle of its bounds."""
    tall, wide = radius * rng.uniform(0.9, 1.2), radius * rng.uniform(0.55, 0.8)
    if form == "ball":
        parts, half = [sphere(radius)], (radius, radius, radius)
    elif form == "cube":
        parts, half = [box(2 * radius, 2 * radius, 2 * radius)], (radius, radius, radius)
    elif form == "cylinder":
        parts, half = [cylinder(radius, 2 * tall)], (radius, radius, tall)
    elif form == "cone":
        parts, half = [cone(radius, 2 * tall)], (radius, radius, tall)
    elif form == "brick":
        parts, half = [box(2.6 * radius, 2 * tall, 2 * wide)], (1.3 * radius, tall, wide)
    else:
        parts, half = _TOYS[form](radius)
    return Prop(form, parts, np.array(half), color)


def _car(r: float) -> tuple[list[Part], tuple[float, float, float]]:
    wheel = cylinder(0.3 * r, 0.2 * r).turned("x", 90).painted((0.15, 0.15, 0.15))
    wheels = [wheel.at(x * r, y * r, -0.5 * r) for x in (-0.8, 0.8) for y in (-0.7, 0.7)]
    hull = [box(2.8 * r, 1.3 * r, 0.7 * r).at(z=-0.15 * r), box(1.4 * r, 1.2 * r, 0.6 * r).at(-0.2 * r, z=0.5 * r)]
    return [*hull, *wheels], (1.4 * r, 0.8 * r, 0.8 * r)


def _duck(r: float) -> tuple[list[Part], tuple[float, float, float]]:
    parts = [
        cylinder(0.7 * r, 0.2 * r).at(z=-r),
        ellipsoid(1.1 * r, 0.75 * r, 0.6 * r).at(z=-0.45 * r),
        sphere(0.45 * r).at(0.5 * r, z=0.65 * r),
        capsule((0.5 * r, 0, -0.2 * r), (0.5 * r, 0, 0.5 * r), 0.25 * r),
    ]
    return parts, (1.1 * r, 0.75 * r, 1.1 * r)


def _bottle(r: float) -> tuple[list[Part], tuple[float, float, float]]:
    parts = [
        cylinder(0.8 * r, 1.4 * r).at(z=-0.6 * r),
        frustum(0.8 * r, 0.3 * r, 0.5 * r).at(z=0.35 * r),
        cylinder(0.3 * r, 0.7 * r).at(z=0.95 * r),
    ]
    return parts, (0.8 * r, 0.8 * r, 1.3 * r)


_TOYS = {"car": _car, "duck": _duck, "bottle": _bottle}
