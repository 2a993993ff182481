"""The demo: an honest shell game, and then a trick in which the ball is gone."""

from dataclasses import replace

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.sim.scene import Scene
from qqstr_ros.sim.tabletop import props
from qqstr_ros.sim.tabletop.cups import shuffle
from qqstr_ros.sim.tabletop.recording import record
from qqstr_ros.sim.tabletop.rig import Rig, Setup
from qqstr_ros.sim.tabletop.stage import Stage

_ROW = (-0.17, 0.0, 0.17)


def demo(seed: int, setup: Setup) -> Scene:
    rng = np.random.default_rng([seed, 3])
    width, height = setup.size or (640, 480)
    camera = Camera(width, height, 0.95 * width, 0.95 * width, (width - 1) / 2, (height - 1) / 2)
    stage = Stage(rng, setup, Rig(camera, setup.fps or 30.0, np.array([0.04, -0.64, 0.4]), np.array([0.0, 0.0, 0.11])))
    stage.pace, stage.naming, stage.arm, stage.table = 0.9, "named", "joined", (0.8, 0.72, 0.6)
    stage.skin, stage.sleeve = (0.8, 0.55, 0.42), (0.25, 0.27, 0.33)
    ball = stage.place(replace(props.ball(rng, 0.05), color=(1.0, 0.2, 0.12)), _ROW[0], -0.11)
    cup = replace(props.cup(rng, ball, "cup"), color=(0.1, 0.45, 0.95))
    cup.grip, cup.yaw = replace(cup.grip, turns=(0,)), 0.3
    row = [stage.place(cup, x, 0.03) for x in _ROW]
    loaded = row[0]
    stage.cast(2, bearing=0.0)
    stage.cover(loaded, ball)
    stage.slide(loaded, _ROW[0], 0.03)
    shuffle(stage, row, 4)
    stage.withdraw()
    stage.interlude()
    stage.lift(loaded, 1.0)

    stage.cover(loaded, ball)
    ball.vanishes = stage.timeline.seconds
    stage.slide(loaded, loaded.position[0], -0.1)
    stage.timeline.wait(0.5)
    stage.lift(loaded, 2.0)
    return record(stage, "demo", seed)
