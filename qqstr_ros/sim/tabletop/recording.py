"""Turns a story that has been played into a scene."""

import numpy as np
from scipy.spatial.transform import Rotation

from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim import shapes
from qqstr_ros.sim.body import BACKGROUND, Body
from qqstr_ros.sim.optics.render import Lamp
from qqstr_ros.sim.scene import Scene
from qqstr_ros.sim.tabletop.clutter import markings
from qqstr_ros.sim.tabletop.props import Prop
from qqstr_ros.sim.tabletop.stage import FIRST_HAND, Stage


def record(stage: Stage, name: str, seed: int) -> Scene:
    times = np.arange(int(stage.timeline.seconds * stage.rig.fps) + 1) / stage.rig.fps
    bodies = [
        _room(stage.table, stage.rng.uniform(0.9, 3.0) if stage.setup.hard else 3.0),
        *(_body(stage, prop, times) for prop in stage.props),
    ]
    if stage.setup.hard and (marks := markings(stage.rng)):
        bodies.append(Body(BACKGROUND, "", marks, role=Role.ENVIRONMENT))
    for hand in stage.hands:
        hand.id += len(stage.props) + 1 - FIRST_HAND
        bodies += hand.bodies(stage.timeline, times, _named(stage, "gripper" if hand.is_robot else "hand"))
    view, odometry = stage.rig.view, None
    if stage.setup.roaming:
        view, odometry = stage.rig.roam(stage.rng, times, stage.timeline.sample(stage.pan, times)[0][:, 0])
    return Scene(
        name,
        seed,
        stage.rig.camera,
        stage.rig.fps,
        len(times),
        bodies,
        view,
        odometry,
        Lamp(reach=0.65),
        faulty=stage.setup.hard,
    )


def _named(stage: Stage, label: str) -> str:
    return {"named": label, "generic": "object", "absent": ""}[stage.naming]


def _body(stage: Stage, prop: Prop, times: np.ndarray) -> Body:
    position, holder = stage.timeline.sample(prop, times)
    return Body(
        prop.id,
        _named(stage, prop.label),
        prop.parts,
        position,
        Rotation.from_euler("z", prop.yaw).as_matrix(),
        color=prop.color,
        present=times < prop.vanishes,
        holder=np.where(holder >= FIRST_HAND, holder + len(stage.props) + 1 - FIRST_HAND, holder),
        grain=prop.grain,
        print_size=prop.print_size,
        reported=prop.reported,
        role=prop.role,
    )


def _room(table: shapes.Color, width: float) -> Body:
    """The table, the floor and three walls."""
    wall = (0.8, 0.82, 0.85)
    parts = [
        shapes.box(width, 1.5, 0.04).at(y=0.1, z=-0.02),
        shapes.box(8.0, 8.0, 0.1).at(z=-0.8).painted((0.42, 0.42, 0.45)),
        shapes.box(8.0, 0.1, 4.0).at(y=1.7, z=1.2).painted(wall),
        *(shapes.box(0.1, 8.0, 4.0).at(x=x, z=1.2).painted(wall) for x in (-2.5, 2.5)),
    ]
    return Body(BACKGROUND, "", parts, color=table, grain=0.035, role=Role.ENVIRONMENT)
