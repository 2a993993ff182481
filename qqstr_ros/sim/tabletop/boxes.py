"""Stories of things that a hand puts into boxes, cartons and drawers."""

import numpy as np

from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.tabletop import props
from qqstr_ros.sim.tabletop.props import Prop
from qqstr_ros.sim.tabletop.stage import Stage
from qqstr_ros.sim.tabletop.timeline import cruise, line

_AWAY = 600.0  # seconds


def deep_box(stage: Stage, label: str, toy: Prop, width: float, depth: float) -> Prop:
    """An open box whose front wall hides a toy on its floor."""
    height = stage.rig.height_to_hide(toy.height + props.WALL, -0.08, depth / 2 + toy.radius + 0.012)
    return props.bin_(stage.rng, label, width, depth, max(height + stage.rng.uniform(0.0, 0.02), 0.085))


def _toy_and_box(stage: Stage, side: int) -> tuple[Prop, Prop]:
    rng = stage.rng
    toy = stage.place(props.toy(rng), side * rng.uniform(0.14, 0.26), rng.uniform(-0.13, -0.06))
    box = deep_box(stage, "box", toy, rng.uniform(0.17, 0.22), rng.uniform(0.16, 0.18))
    return toy, stage.place(box, -side * rng.uniform(0.08, 0.18), rng.uniform(0.02, 0.08))


def _take_out(stage: Stage, toy: Prop, x: float, y: float) -> None:
    stage.carry(toy, toy.standing(x, y))
    stage.withdraw()
    stage.wait(0.3, 0.6)


def put_in_box(stage: Stage) -> None:
    rng, side = stage.rng, pick(stage.rng, [-1, 1])
    toy, box = _toy_and_box(stage, side)
    stage.cast(1, bearing=side * rng.uniform(0, 60), steep=True)
    stage.put_into(toy, box)
    stage.withdraw()
    stage.interlude()
    stage.slide(box, side * rng.uniform(0.05, 0.2), rng.uniform(-0.04, 0.1))
    stage.wait(0.3, 1.0)
    _take_out(stage, toy, -side * rng.uniform(0.15, 0.25), -0.1)


def look_alike(stage: Stage) -> None:
    """The toy goes into a box, and its twin is put down beside that box."""
    rng, side = stage.rng, pick(stage.rng, [-1, 1])
    toy, box = _toy_and_box(stage, side)
    twin = stage.place(toy, side * rng.uniform(0.14, 0.26), rng.uniform(0.05, 0.15))
    stage.cast(1, bearing=side * rng.uniform(0, 60), steep=True)
    stage.put_into(toy, box)
    stage.carry(twin, twin.standing(box.position[0] + side * (box.radius + 0.055), box.position[1] - 0.05))
    stage.withdraw()
    stage.interlude()
    stage.slide(box, box.position[0] - side * rng.uniform(0.03, 0.07), box.position[1] + rng.uniform(0.07, 0.14))
    stage.wait(0.3, 1.0)
    _take_out(stage, toy, side * rng.uniform(0.24, 0.28), -0.12)


def cartons(stage: Stage) -> None:
    """Like parts are dropped into like cartons, which then ride a belt or are moved one by one."""
    rng, part, count = stage.rng, props.toy(stage.rng, "part"), stage.rng.integers(2, 4)
    carton = deep_box(stage, "carton", part, rng.uniform(0.1, 0.125), rng.uniform(0.1, 0.115))
    carton.yaw, side = 0.0, pick(rng, [-1, 1])
    slots = np.arange(count) - (count - 1) / 2
    parts = [stage.place(part, x, -0.17) for x in rng.permutation(slots) * 0.125]
    pitch = carton.size[0] + rng.uniform(0.004, 0.03)
    row = [stage.place(carton, side * (slot * pitch - 0.08), 0.05) for slot in slots]
    stage.cast(1, bearing=pick(rng, [-1, 1]) * rng.uniform(30, 70))
    for index, goal in zip(rng.permutation(count), rng.permutation(count), strict=True):
        stage.put_into(parts[index], row[goal], reach_in=False)
    stage.withdraw()
    stage.interlude()
    if rng.random() < 0.5:
        progress, shift = cruise(stage.timeline.progress(rng.uniform(1.5, 3.0))), (side * rng.uniform(0.14, 0.2), 0, 0)
        stage.timeline.play({box: line(box.position, box.position + shift, progress) for box in row})
    else:
        for box in reversed(row):
            stage.slide(box, box.position[0] + side * 0.17, 0.05 + rng.uniform(-0.12, 0.08))
        stage.withdraw()
    stage.wait(0.6, 1.2)


def drawer(stage: Stage, reported: bool = True, away: float | None = None) -> None:
    rng, side = stage.rng, pick(stage.rng, [-1, 1])
    tool = stage.place(props.tool(rng), side * rng.uniform(0.2, 0.26), rng.uniform(-0.12, 0.0))
    cabinet, tray = props.chest(rng)
    x, shut = -side * rng.uniform(0.0, 0.1), 0.15
    opened = shut - tray.size[1] * 0.88
    cabinet, tray = stage.place(cabinet, x, shut + 0.006), stage.place(tray, x, opened, floor=0.011)
    cabinet.reported = tray.reported = reported
    stage.cast(1, bearing=side * rng.uniform(80, 100))
    stage.put_into(tool, tray)
    stage.slide(tray, x, shut)
    stage.withdraw()
    stage.interlude(away)
    stage.wait(0.5, 1.5)
    stage.slide(tray, x, opened)
    stage.withdraw()
    _take_out(stage, tool, side * 0.24, -0.08)


def drawer_away(stage: Stage) -> None:
    """No detector reports the drawer, and the camera leaves for ten minutes."""
    drawer(stage, reported=False, away=stage.setup.seconds or _AWAY)
