"""Free motion, by MuJoCo."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import mujoco
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from qqstr_ros.sim.optics.raycast import add_geom
from qqstr_ros.sim.physics.props import Prop
from qqstr_ros.sim.shapes import Part

GRAVITY = 9.81
_STEP = 0.003  # seconds, at room scale


@dataclass(frozen=True, eq=False)
class Launch:
    """How a prop starts. Speeds are per second of the scene."""

    prop: Prop
    position: ArrayLike
    velocity: ArrayLike = (0.0, 0.0, 0.0)
    spin: ArrayLike = (0.0, 0.0, 0.0)  # radians a second, about its own axes
    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))
    friction: float = 0.6
    damping: float = 1.0  # of its contacts; less is bouncier


@dataclass(frozen=True, eq=False)
class Path:
    position: np.ndarray  # (frames, 3)
    rotation: np.ndarray  # (frames, 3, 3)

    def __len__(self) -> int:
        return len(self.position)

    def at(self, frames: np.ndarray) -> "Path":
        """Its poses at these frames; it waits at its start before, and at its end after."""
        frames = frames.clip(0, len(self) - 1)
        return Path(self.position[frames], self.rotation[frames])

    def moved(self, shift: ArrayLike) -> "Path":
        return Path(self.position + shift, self.rotation)


def simulate(launches: Sequence[Launch], blocks: Sequence[Part], frames: int, fps: float, scale: float) -> list[Path]:
    """Move props among fixed blocks on a floor. One unit of length is `scale` metres.

    A small world is a large one whose clock runs faster by 1 / sqrt(scale), so the solver always sees one size.
    """
    clock = scale**-0.5
    steps = int(np.ceil(clock / fps / _STEP))
    model = _model(launches, blocks, clock / fps / steps)
    data = mujoco.MjData(model)
    data.qvel[:] = np.concatenate([np.append(launch.velocity, launch.spin) for launch in launches]) / clock
    poses = np.empty((frames, len(launches), 7))
    for pose in poses:
        pose[:] = data.qpos.reshape(-1, 7)
        if not _asleep(data):
            mujoco.mj_step(model, data, steps)
    return [
        Path(poses[:, index, :3], Rotation.from_quat(poses[:, index, [4, 5, 6, 3]]).as_matrix())
        for index in range(len(launches))
    ]


def _asleep(data: mujoco.MjData) -> bool:
    return data.time > 0.3 and np.abs(data.qvel).max() < 2e-3


def _model(launches: Sequence[Launch], blocks: Sequence[Part], step: float) -> mujoco.MjModel:
    spec = mujoco.MjSpec()
    spec.option.timestep, spec.option.cone = step, mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
    for block in blocks:
        add_geom(spec, spec.worldbody, block)
    for launch in launches:
        body = spec.worldbody.add_body(
            pos=launch.position, quat=np.roll(Rotation.from_matrix(launch.rotation).as_quat(), 1)
        )
        body.add_freejoint()
        for part in launch.prop.parts:
            geom = add_geom(spec, body, part)
            geom.priority, geom.solref = 1, (0.015, launch.damping)
            geom.friction = launch.friction, 0.0, 0.0
            if launch.prop.form == "ball":  # it rolls to a stop as far as a block would slide
                geom.condim, geom.friction = 6, (0.6, 0.002, 1.4 * min(launch.friction, 0.3) * launch.prop.radius)
    return spec.compile()
