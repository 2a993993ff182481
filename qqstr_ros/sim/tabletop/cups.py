"""Stories of a ball under upturned cups."""

import numpy as np

from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.tabletop import props
from qqstr_ros.sim.tabletop.props import Prop
from qqstr_ros.sim.tabletop.stage import Stage


def _target(stage: Stage) -> Prop:
    return props.ball(stage.rng) if stage.rng.random() < 0.75 else props.toy(stage.rng)


def _hands(stage: Stage, count: int = 1) -> int:
    return count if stage.rng.random() < 0.7 else 0


def shuffle(stage: Stage, row: list[Prop], swaps: int) -> None:
    """Swap pairs of a row that is listed from the left, and keep the list in that order."""
    for _ in range(swaps):
        left = int(stage.rng.integers(len(row) - 1))
        right = min(left + 1 + int(stage.rng.random() < 0.25), len(row) - 1)
        bow = max(row[0].radius + 0.025, 0.075) if right == left + 1 else 2 * row[0].radius + 0.04
        stage.swap(row[left], row[right], pick(stage.rng, [-1, 1]) * bow * stage.rng.uniform(1.0, 1.15))
        row[left], row[right] = row[right], row[left]


def shell_game(stage: Stage) -> None:
    rng, ball = stage.rng, _target(stage)
    cup, count = props.cup(rng, ball), pick(rng, [2, 3, 3, 3, 4])
    spots = (np.arange(count) - (count - 1) / 2) * max(2 * cup.radius + rng.uniform(0.045, 0.07), 0.145)
    chosen = rng.integers(count)
    ball = stage.place(ball, spots[chosen], -rng.uniform(0.09, 0.13))
    row = [stage.place(cup, x, 0.03) for x in spots]
    loaded = row[chosen]
    stage.cast(_hands(stage, 2), bearing=rng.uniform(-12, 12))
    stage.cover(loaded, ball)
    stage.slide(loaded, spots[chosen], 0.03)
    shuffle(stage, row, int(rng.integers(3, 7)))
    stage.withdraw()
    stage.interlude()
    if rng.random() < 0.35:
        empty = next(other for other in row if other is not loaded)
        rest = empty.position
        stage.lift(empty, 0.6)
        stage.carry(empty, rest)
    stage.lift(loaded, 1.0)


def nesting(stage: Stage) -> None:
    rng, side = stage.rng, pick(stage.rng, [-1, 1])
    ball = stage.place(_target(stage), side * rng.uniform(0.05, 0.2), -0.12)
    cup = stage.place(props.cup(rng, ball), side * rng.uniform(0.15, 0.25), 0.12)
    cover = stage.place(props.cover(rng, cup), -side * rng.uniform(0.1, 0.22), 0.16)
    stage.cast(_hands(stage), bearing=side * rng.uniform(0, 50))
    stage.cover(cup, ball)
    stage.slide(cup, side * rng.uniform(-0.05, 0.22), rng.uniform(-0.1, -0.05))
    stage.cover(cover, cup)
    for _ in range(rng.integers(1, 3)):
        stage.slide(cover, -np.sign(cover.position[0]) * rng.uniform(0.1, 0.22), rng.uniform(-0.1, 0.03))
    stage.interlude()
    side = np.sign(cover.position[0])
    stage.carry(cover, cover.standing(-side * rng.uniform(0.15, 0.22), 0.2))
    stage.wait(0.2, 0.6)
    stage.slide(cup, side * rng.uniform(0.0, 0.2), -0.12)
    stage.lift(cup, 0.8)


def cup_behind_screen(stage: Stage) -> None:
    """The loaded cup goes through at a steady speed, or waits behind a screen that is little wider than it."""
    rng, side = stage.rng, pick(stage.rng, [-1, 1])
    ball = stage.place(_target(stage), side * rng.uniform(0.26, 0.3), 0.06)
    cup = stage.place(props.cup(rng, ball), side * rng.uniform(0.24, 0.32), 0.2)
    waits, gap = rng.random() < 0.4, cup.radius + 0.05
    width = 2 * cup.radius + (rng.uniform(0.04, 0.07) if waits else rng.uniform(0.06, 0.15))
    height = stage.rig.height_to_hide(cup.height, 0.06, gap + cup.radius) + rng.uniform(0.0, 0.04)
    stage.place(props.slab(rng, "screen", width, 0.012, height), *stage.rig.in_front(np.array([0, 0.06, 0.05]), gap))
    stage.cast(_hands(stage), bearing=rng.uniform(-40, 40))
    stage.cover(cup, ball)
    speed = rng.uniform(0.14, 0.3) / stage.pace
    if waits:
        stage.slide(cup, 0.0, 0.06, speed)
        stage.wait(0.4, 1.5)
    stage.slide(cup, (pick(rng, [-1, 1]) if waits else -side) * rng.uniform(0.26, 0.3), 0.06, speed)
    stage.interlude()
    stage.lift(cup, 0.8)


def leaves_and_returns(stage: Stage) -> None:
    rng, side = stage.rng, pick(stage.rng, [-1, 1])
    ball = stage.place(_target(stage), rng.uniform(-0.08, 0.08), rng.uniform(-0.1, -0.04))
    cup = stage.place(props.cup(rng, ball), side * rng.uniform(0.0, 0.15), 0.12)
    if rng.random() < 0.6:
        stage.place(cup if rng.random() < 0.5 else props.cup(rng, ball), -side * 0.24, rng.uniform(0.0, 0.15))
    stage.cast(_hands(stage), bearing=side * rng.uniform(10, 70))
    stage.cover(cup, ball)
    outside = stage.rig.beyond_edge(cup.position, np.array([side, 0.0, 0.0]), cup.height + 0.03)
    stage.slide(cup, *outside[:2])
    stage.wait(0.8, 3.0)
    stage.slide(cup, side * rng.uniform(-0.05, 0.15), rng.uniform(-0.1, 0.08))
    stage.interlude()
    stage.slide(cup, side * rng.uniform(-0.08, 0.2), rng.uniform(-0.1, 0.08))
    stage.lift(cup, 0.8)


def hidden_at_start(stage: Stage) -> None:
    """Nobody can know of the ball until its cup is first lifted. Then it is covered again and shuffled."""
    rng, ball = stage.rng, _target(stage)
    cup = props.cup(rng, ball)
    spots = np.array([-0.5, 0.5]) * (2 * cup.radius + rng.uniform(0.08, 0.16))
    chosen = rng.integers(2)
    ball = stage.place(ball, spots[chosen], 0.0)
    row = [stage.place(cup, x, 0.0) for x in spots]
    loaded = row[chosen]
    ball.carrier, ball.holder = loaded, loaded.id
    stage.cast(_hands(stage, 2), bearing=rng.uniform(-12, 12))
    stage.lift(loaded, rng.uniform(0.6, 1.2))
    stage.cover(loaded, ball)
    shuffle(stage, row, int(rng.integers(1, 4)))
    stage.withdraw()
    stage.interlude()
    stage.lift(loaded, 0.8)
