"""The things on the table, in sizes and shapes drawn at random."""

import colorsys
from dataclasses import dataclass, field

import numpy as np

from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim import shapes
from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.shapes import Color, Part
from qqstr_ros.sim.tabletop.hand import FINGER_LENGTH
from qqstr_ros.sim.tabletop.timeline import Mover

WALL = 0.004


@dataclass(frozen=True)
class Grip:
    """Where a hand's fingertips meet, from the prop's centre, and half the gap between them."""

    tips: tuple[float, float, float]
    gap: float
    turns: tuple[int, ...] = (0, 90, 180, 270)  # degrees; at 0 the hand closes along the prop's x


@dataclass(eq=False, kw_only=True)
class Prop(Mover):
    label: str
    parts: list[Part]
    size: tuple[float, float, float]
    color: Color
    grip: Grip
    yaw: float = 0.0  # radians
    grain: float = 0.0
    print_size: float = 0.0
    reported: bool = True
    role: Role = Role.FREE
    vanishes: float = np.inf  # seconds
    id: int = field(default=0, init=False)

    @property
    def radius(self) -> float:
        """Of its footprint."""
        round_ = self.parts[0].solid != shapes.Solid.BOX
        return max(self.size[:2]) / 2 if round_ else float(np.hypot(*self.size[:2])) / 2

    @property
    def height(self) -> float:
        return self.size[2]

    @property
    def top(self) -> float:
        return float(self.position[2]) + self.height / 2

    def standing(self, x: float, y: float, floor: float = 0.0) -> np.ndarray:
        """Its centre when it stands there."""
        return np.array([x, y, floor + self.height / 2])


def hue(rng: np.random.Generator) -> Color:
    return colorsys.hsv_to_rgb(rng.random(), rng.uniform(0.5, 0.9), rng.uniform(0.65, 1.0))


def _small(label: str, parts: list[Part], size: tuple[float, float, float], color: Color) -> Prop:
    tips = max(0.002, size[2] + 0.024 - FINGER_LENGTH) - size[2] / 2
    grip = Grip((0, 0, tips), size[0] / 2, (0, 90, 180, 270) if size[0] == size[1] else (0, 180))
    return Prop(label=label, parts=parts, size=size, color=color, grip=grip)


def ball(rng: np.random.Generator, width: float | None = None) -> Prop:
    width = width or rng.uniform(0.03, 0.055)
    return _small("ball", [shapes.sphere(width / 2)], (width, width, width), hue(rng))


def toy(rng: np.random.Generator, label: str = "toy") -> Prop:
    width, height = rng.uniform(0.032, 0.05), rng.uniform(0.032, 0.055)
    figure = [
        shapes.ellipsoid(width / 2, width / 2, height * 0.33).at(z=-height * 0.17),
        shapes.sphere(min(height, width) * 0.25).at(z=height / 2 - min(height, width) * 0.25),
    ]
    forms = [
        [shapes.box(width, width, height)],
        [shapes.cylinder(width / 2, height)],
        [shapes.ellipsoid(width / 2, width / 2, height / 2)],
        figure,
    ]
    prop = _small(label, forms[rng.integers(len(forms))], (width, width, height), hue(rng))
    prop.yaw = rng.uniform(-0.7, 0.7)
    return prop


def tool(rng: np.random.Generator) -> Prop:
    """A stubby screwdriver, lying across the picture."""
    width, length = rng.uniform(0.028, 0.036), rng.uniform(0.08, 0.1)
    handle = shapes.capsule((0, (width - length) / 2, 0), (0, 0.005, 0), width / 2)
    blade = shapes.capsule((0, 0, 0), (0, length / 2 - 0.007, 0), 0.007).painted((0.75, 0.75, 0.8))
    prop = _small("tool", [handle, blade], (width, length, width), hue(rng))
    prop.yaw = np.pi / 2 + rng.uniform(-0.15, 0.15)
    return prop


def cup(rng: np.random.Generator, over: Prop, form: str | None = None) -> Prop:
    """An upturned cup, can, funnel or square tub that fits over a prop."""
    form = form or pick(rng, ["cup", "cup", "cup", "can", "funnel", "tub"])
    radius = over.radius + rng.uniform(0.012, 0.024) + 0.008 * (form == "funnel")
    height = max(over.height + 0.03, radius * rng.uniform(1.8, 2.8)) + 0.03 * (form == "funnel")
    crown = radius * {"cup": rng.uniform(0.68, 0.85), "funnel": 0.25}.get(form, 1.0)
    parts = (
        shapes.open_box(2 * radius, 2 * radius, height, WALL) if form == "tub" else [shapes.cup(crown, radius, height)]
    )
    return Prop(
        label="cup",
        parts=[part.turned("x", 180) for part in parts],
        size=(2 * radius, 2 * radius, height),
        color=hue(rng),
        grip=Grip((0, 0, height / 2 - 0.035), crown + (radius - crown) * 0.035 / height),
        yaw=rng.uniform(-0.3, 0.3),
    )


def cover(rng: np.random.Generator, over: Prop) -> Prop:
    """An upturned box or pot, too wide for a hand and so with a knob, that fits over a prop."""
    radius, height, knob = over.radius + rng.uniform(0.014, 0.028), over.height + rng.uniform(0.015, 0.04), 0.02
    square = rng.random() < 0.5
    shell = shapes.open_box(2 * radius, 2 * radius, height, WALL) if square else [shapes.cup(radius, radius, height)]
    return Prop(
        label="box" if square else "pot",
        parts=[
            *(part.turned("x", 180).at(z=-knob / 2) for part in shell),
            shapes.cylinder(0.012, knob).at(z=height / 2),
        ],
        size=(2 * radius, 2 * radius, height + knob),
        color=hue(rng),
        grip=Grip((0, 0, (height - knob) / 2 + 0.002), 0.012),
        yaw=rng.uniform(-0.3, 0.3),
    )


def bin_(rng: np.random.Generator, label: str, width: float, depth: float, height: float) -> Prop:
    """An open box, which a hand takes by its far wall."""
    return Prop(
        label=label,
        parts=shapes.open_box(width, depth, height, WALL),
        size=(width, depth, height),
        color=hue(rng),
        grip=Grip((0, (depth - WALL) / 2, height / 2 - 0.03), WALL / 2, (90, 270)),
        yaw=rng.uniform(-0.2, 0.2),
        grain=0.02,
    )


def slab(rng: np.random.Generator, label: str, width: float, depth: float, height: float) -> Prop:
    """A closed box, a screen or a piece of furniture."""
    grip = Grip((0, 0, height / 2 - 0.03), depth / 2, (90, 270))
    parts = [shapes.box(width, depth, height)]
    role = Role.FREE if label in ("box", "book") else Role.ENVIRONMENT
    return Prop(label=label, parts=parts, size=(width, depth, height), color=hue(rng), grip=grip, grain=0.02, role=role)


def chest(rng: np.random.Generator) -> tuple[Prop, Prop]:
    """A cabinet that is open towards the camera, and the drawer that fits it."""
    width, depth, height = rng.uniform(0.17, 0.24), rng.uniform(0.2, 0.24), rng.uniform(0.06, 0.075)
    outer = (width + 0.022, depth + 0.012, height + 0.022)
    cabinet = slab(rng, "cabinet", *outer)
    cabinet.parts = [part.turned("x", 90) for part in shapes.open_box(outer[0], outer[2], outer[1], 0.01)]
    drawer = bin_(rng, "drawer", width, depth, height)
    drawer.parts.append(shapes.box(0.02, 0.07, 0.012).at(y=-depth / 2 - 0.035, z=0.01).painted((0.3, 0.3, 0.32)))
    drawer.grip, drawer.yaw = Grip((0, -depth / 2 - 0.055, 0.0), 0.01, (0, 180)), 0.0
    return cabinet, drawer


def bystander(rng: np.random.Generator) -> Prop:
    """Something low that takes no part in the story."""
    if rng.random() < 0.5:
        return slab(rng, "book", rng.uniform(0.06, 0.12), rng.uniform(0.05, 0.09), rng.uniform(0.025, 0.05))
    width, height = rng.uniform(0.045, 0.07), rng.uniform(0.05, 0.09)
    return _small("can", [shapes.cylinder(width / 2, height)], (width, width, height), hue(rng))
