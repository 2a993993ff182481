"""The room or table on which a scene plays. Props travel along x, near y = 0; the camera looks along y.

Lengths here are those of a room. `Stage.scene` shrinks them all for a table.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from qqstr_ros.scene.camera import Camera, transform
from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim.body import BACKGROUND, Body, look_at
from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.optics.render import Lamp
from qqstr_ros.sim.physics.dynamics import Launch, Path, simulate
from qqstr_ros.sim.physics.props import FORMS, Prop, make_prop, random_color
from qqstr_ros.sim.scene import Scene
from qqstr_ros.sim.shapes import Part, box


class UnfitError(Exception):
    """The random draw does not make the scene that was meant; another is drawn."""


def require(fits: object) -> None:
    if not fits:
        raise UnfitError


def yawed(degrees: float) -> np.ndarray:
    return Rotation.from_euler("z", degrees, degrees=True).as_matrix()


class Stage:
    def __init__(self, rng: np.random.Generator, tabletop: bool, size: tuple[int, int]) -> None:
        self.rng = rng
        self.scale = rng.uniform(0.08, 0.16) if tabletop else rng.uniform(0.7, 1.1)
        self.fps = float(rng.choice([30, 30, 20] if tabletop else [30, 30, 20, 15]))
        focal = size[0] * rng.uniform(0.75, 1.05)
        self.camera = Camera(*size, focal, focal, (size[0] - 1) / 2, (size[1] - 1) / 2)
        distance, yaw = rng.uniform(5.0, 7.5), rng.uniform(-0.15, 0.15)
        height = distance * rng.uniform(0.2, 0.65) if tabletop else rng.uniform(1.2, 2.2)
        self.eye = np.array([distance * np.sin(yaw), -distance * np.cos(yaw), height])
        self.view = look_at(self.eye, (0.0, 0.0, rng.uniform(0.5, 1.3)))
        self.reach = float(np.hypot(distance, height) * size[0] / 2 / focal)  # half the picture's width, at y = 0
        self.bodies: list[Body] = []
        self.length = 0  # frames; a story sets it before it adds bodies

    def frames(self, seconds: float) -> int:
        return round(seconds * self.fps)

    def prop(self, forms: tuple[str, ...] = FORMS, radius: float | None = None) -> Prop:
        rng = self.rng
        return make_prop(str(rng.choice(forms)), radius or rng.uniform(0.18, 0.36), random_color(rng), rng)

    def side(self) -> int:
        return int(pick(self.rng, [-1, 1]))

    def simulate(self, launches: list[Launch], seconds: float, blocks: tuple[Part, ...] = ()) -> list[Path]:
        return simulate(launches, blocks, self.frames(seconds), self.fps, self.scale)

    def pixels(self, points: ArrayLike) -> np.ndarray:
        return self.camera.project(transform(np.linalg.inv(self.view), np.asarray(points, dtype=float)))

    def in_view(self, points: ArrayLike, margin: float = 0.0) -> np.ndarray:
        """Whether points lie in the picture by a margin, in units of length."""
        pixels = self.pixels(points)
        border = margin * self.camera.fx / np.linalg.norm(np.subtract(points, self.eye), axis=-1, keepdims=True)
        return ((pixels > border) & (pixels < np.array(self.camera.size) - border)).all(axis=-1)

    def ceiling(self, x: float, y: float) -> float:
        """The height at which a thing above (x, y) leaves the picture."""
        heights = np.arange(0.5, 8.0, 0.05)
        return float(heights[self.in_view(np.c_[np.tile((x, y), (len(heights), 1)), heights]).argmin()])

    def add(self, label: str, parts: list[Part], role: Role, **fields: ArrayLike) -> Body:
        fields.setdefault("color", random_color(self.rng))
        body = Body(max((body.id for body in self.bodies), default=0) + 1, label, parts, role=role, **fields)  # type: ignore[arg-type]
        self.bodies.append(body)
        return body

    def add_prop(self, prop: Prop, path: Path, start: int = 0) -> Body:
        """A free object that sets off on its path at a frame."""
        path = path.at(np.arange(self.length) - start)
        return self.add(
            prop.form, prop.parts, Role.FREE, position=path.position, rotation=path.rotation, color=prop.color
        )

    def resting(self, prop: Prop, x: float, y: float) -> Path:
        return Path(np.array([[x, y, prop.half[2]]]), yawed(self.rng.uniform(-45, 45))[None])

    def scene(self, name: str, seed: int) -> Scene:
        """With bystanders, the floor, a wall and, now and then, a change of light."""
        rng = self.rng
        self._add_bystanders()
        grain = self.scale * pick(rng, [0.0, 0.25])
        floor, wall = (0.6 * rng.uniform(0.6, 1.2) + 0.25 * np.array(random_color(rng)) for _ in range(2))
        bodies = [
            *self.bodies,
            Body(BACKGROUND, "floor", [box(40, 30, 0.2)], (0, 0, -0.1), color=floor, grain=grain),
            Body(BACKGROUND, "wall", [box(40, 0.2, 16)], (0, rng.uniform(2.6, 4.0), 8), color=wall, grain=grain),
        ]
        gain = np.ones(self.length)
        if rng.random() < 0.3:
            ramp = np.clip((np.arange(self.length) - rng.integers(self.length)) / pick(rng, [1, 5]), 0, 1)
            gain += ramp * rng.uniform(-0.45, 0.3)
        view = self.view.copy()
        view[:3, 3] *= self.scale
        toward = (rng.uniform(-0.6, 0.6), rng.uniform(-0.8, -0.2), rng.uniform(0.5, 0.9))
        lamp = Lamp(toward, 5.0 * self.scale * (rng.random() < 0.25))
        shrunk = [self._shrink(body) for body in bodies]
        return Scene(name, seed, self.camera, self.fps, self.length, shrunk, view, lamp=lamp, gain=gain)

    def _add_bystanders(self) -> None:
        """Props that rest, and furniture, behind the action."""
        rng, taken = self.rng, np.vstack([body.position for body in self.bodies])[:, :2]
        for x in rng.choice([-0.8, -0.4, 0.0, 0.4, 0.8], pick(rng, [0, 0, 1, 2]), replace=False) * self.reach:
            prop, width, height = self.prop(), rng.uniform(0.6, 1.0), rng.uniform(0.5, 1.8)
            if np.linalg.norm(taken - (x, 2.0), axis=1).min() < 1.3:
                continue
            if rng.random() < 0.6:
                self.add_prop(prop, self.resting(prop, x, 2.0))
            else:
                self.add("block", [box(width, 0.6, height)], Role.ENVIRONMENT, position=(x, 2.15, height / 2))

    def _shrink(self, body: Body) -> Body:
        position, scale = np.multiply(body.position, self.scale), np.multiply(body.scale, self.scale)
        return replace(body, position=position, scale=scale)
