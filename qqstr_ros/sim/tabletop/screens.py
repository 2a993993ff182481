"""Stories of things that are behind something, and in nothing."""

import numpy as np

from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.tabletop import props
from qqstr_ros.sim.tabletop.props import Prop
from qqstr_ros.sim.tabletop.stage import Stage


def _hider(stage: Stage, label: str, toy: Prop, spot: np.ndarray, width: float, depth: float, gap: float) -> Prop:
    """A slab tall enough to hide a toy that stands `gap` behind it."""
    height = stage.rig.height_to_hide(toy.height, spot[1], gap + toy.radius) + stage.rng.uniform(0.01, 0.06)
    return props.slab(stage.rng, label, width, depth, height)


def left_behind(stage: Stage) -> None:
    """A hand takes a toy behind a piece of furniture, comes out empty, and fetches it later."""
    rng, side = stage.rng, pick(stage.rng, [-1, 1])
    toy = stage.place(props.toy(rng), side * rng.uniform(0.22, 0.28), rng.uniform(-0.1, 0.1))
    spot, depth, gap = toy.standing(-side * rng.uniform(0.0, 0.12), 0.1), rng.uniform(0.05, 0.1), 0.06
    furniture = _hider(stage, pick(rng, ["cabinet", "shelf"]), toy, spot, rng.uniform(0.14, 0.24), depth, gap)
    x, y = stage.rig.in_front(spot, gap + depth / 2)
    stage.place(furniture, x + rng.uniform(-0.5, 0.5) * (furniture.size[0] - 0.13), y)
    stage.cast(1, bearing=side * rng.uniform(0, 70))
    stage.carry(toy, spot)
    stage.withdraw()
    stage.interlude()
    stage.wait(1.0, 2.5)
    stage.carry(toy, toy.standing(side * rng.uniform(0.22, 0.28), rng.uniform(-0.1, 0.1)))
    stage.withdraw()


def passing_box(stage: Stage) -> None:
    """A box that could hold the ball slides by in front of it, twice, and may stop there."""
    rng, side = stage.rng, pick(stage.rng, [-1, 1])
    ball = stage.place(props.ball(rng) if rng.random() < 0.5 else props.toy(rng), rng.uniform(-0.04, 0.04), 0.07)
    depth, gap = rng.uniform(0.05, 0.085), ball.radius + rng.uniform(0.025, 0.05)
    box = _hider(stage, "box", ball, ball.position, rng.uniform(0.11, 0.17), depth, gap)
    x, y = stage.rig.in_front(ball.position, gap + depth / 2)
    box = stage.place(box, x + side * 0.22, y)
    stage.cast(int(rng.random() < 0.5))
    speed = rng.uniform(0.12, 0.3) / stage.pace
    for way, stops in zip((-side, side), rng.permutation([True, rng.random() < 0.3]), strict=True):
        if stops:
            stage.slide(box, x + rng.uniform(-0.012, 0.012), y, speed)
            stage.interlude()
        stage.slide(box, x + way * 0.22, y, speed)
        stage.wait(0.3, 0.8)


def rolling_ball(stage: Stage) -> None:
    """It rolls through, steadily or slowing; or friction stops it behind the screen, which is then lifted."""
    rng, side, stops = stage.rng, pick(stage.rng, [-1, 1]), stage.rng.random() < 0.35
    start, middle = np.array([side * 0.33, rng.uniform(0.04, 0.1)]), np.array([0.0, 0.07])
    ball = stage.place(props.ball(rng), *start)
    screen = _hider(stage, "screen", ball, ball.position, rng.uniform(0.12, 0.24), 0.012, 0.07)
    screen = stage.place(screen, *stage.rig.in_front(ball.standing(*middle), 0.07))
    stage.cast(int(stops), lead_in=False)
    # Its distance is s(t) = v t - a t² / 2, here as a share of the whole way.
    slowing = 1.0 if stops else pick(rng, [0.0, rng.uniform(0.2, 0.6)])
    progress = stage.timeline.progress(rng.uniform(2.0, 4.0) * stage.pace)
    share = (progress - slowing * progress**2 / 2) / (1 - slowing / 2)
    way = np.append(middle - start, 0.0) * (rng.uniform(0.96, 1.04) if stops else 2.0)
    stage.timeline.play({ball: ball.position + share * way})
    if stops:
        stage.interlude()
        stage.lift(screen, 0.8, back=0.0)
