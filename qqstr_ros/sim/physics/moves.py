"""The ways in which a prop comes on stage."""

import numpy as np

from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.physics.dynamics import GRAVITY, Launch, Path
from qqstr_ros.sim.physics.props import Prop
from qqstr_ros.sim.physics.stage import Stage, require, yawed


def push(stage: Stage, prop: Prop, start: np.ndarray, heading: np.ndarray, speed: float, distance: float) -> Launch:
    """It slides or rolls along the floor, and would stop after this distance."""
    rng = stage.rng
    velocity, friction = np.append(heading * speed, 0.0), speed**2 * stage.scale / (2 * GRAVITY * distance)
    position = np.append(start, prop.half[2])
    if prop.form == "ball":
        return Launch(prop, position, velocity, np.cross((0, 0, 1), velocity) / prop.radius, friction=friction)
    spin = (0.0, 0.0, rng.uniform(-4, 4) * (rng.random() < 0.35))
    return Launch(prop, position, velocity, spin, yawed(rng.uniform(-40, 40) * (rng.random() < 0.6)), friction)


def cross(stage: Stage, prop: Prop, slant: float = 0.25, thrown: bool = False, lane: float = 0.0) -> Path:
    """In at one side of the picture, and out at the other."""
    rng, side = stage.rng, stage.side()
    angle, speed = rng.uniform(-slant, slant), rng.uniform(2.2, 6.0)
    heading = np.array([-side * np.cos(angle), np.sin(angle)])
    start = (0.0, lane) - heading * ((1.2 + 0.2 * lane) * stage.reach + 2 * prop.radius)
    launch = push(stage, prop, start, heading, speed, stage.reach * rng.uniform(5, 30))
    if thrown:
        lift = np.array([0.0, 0.0, rng.uniform(0.5, 1.5)])
        velocity = np.add(launch.velocity, lift * 2.5 / np.sqrt(stage.scale))
        launch = Launch(prop, launch.position + lift, velocity, launch.spin, launch.rotation, launch.friction, 0.15)
    path = stage.simulate([launch], (3.2 + 0.6 * lane) * stage.reach / speed)[0]
    seen = stage.in_view(path.position, -2 * prop.radius)
    require(not seen[0] and not seen[-1])
    return path.at(np.arange(len(path) - seen[::-1].argmax() + 1))


def come_to_rest(stage: Stage, prop: Prop, x: float, y: float) -> Path:
    """In at a side of the picture, to stop at (x, y)."""
    rng, side = stage.rng, -np.sign(x) or 1
    speed, distance = rng.uniform(3.5, 7.0), 1.25 * stage.reach + abs(x) + 2 * prop.radius
    launch = push(stage, prop, np.zeros(2), np.array([-side, 0.0]), speed, distance)
    return _ending_at(stage, prop, stage.simulate([launch], 2 * distance / speed + 0.3)[0], x, y)


def drop(stage: Stage, prop: Prop, x: float, y: float) -> Path:
    """From above the picture, to end at (x, y)."""
    rng = stage.rng
    spin = rng.normal(0, 1.0, 3) / np.sqrt(stage.scale) * (rng.random() < 0.25)
    start = (x, y, stage.ceiling(x, y) + 2.2 * prop.radius)
    launch = Launch(prop, start, spin=spin, rotation=yawed(rng.uniform(-45, 45)), damping=pick(rng, [1.0, 0.45]))
    path = stage.simulate([launch], 0.3 + 1.7 * np.sqrt(stage.scale))[0]
    require(np.ptp(path.position[:, :2], axis=0).max() < 0.8)
    return _ending_at(stage, prop, path, x, y)


def _ending_at(stage: Stage, prop: Prop, path: Path, x: float, y: float) -> Path:
    path = path.moved(np.array([x, y, path.position[-1, 2]]) - path.position[-1])
    require(np.linalg.norm(path.position[-1] - path.position[-2]) * stage.fps < 0.1)
    require(not stage.in_view(path.position[0], -1.5 * prop.radius))
    return path


def passing(path: Path, x: float) -> int:
    """The frame in which a path is nearest to an x."""
    return int(np.abs(path.position[:, 0] - x).argmin())


def add_passer_by(stage: Stage) -> None:
    """Another prop crosses behind the action, if there is room."""
    prop, start = stage.prop(), int(stage.rng.integers(stage.length * 2 // 3))
    path = cross(stage, prop, slant=0.0, lane=stage.rng.uniform(1.3, 1.7))
    places = path.at(np.arange(stage.length) - start).position
    if all(np.linalg.norm(places - body.position, axis=-1).min() > 1.0 for body in stage.bodies):
        stage.add_prop(prop, path, start)
