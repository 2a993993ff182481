"""A long spell of ordinary work: a hand moves, boxes, covers and uncovers toys at random."""

import numpy as np

from qqstr_ros.sim.tabletop import props
from qqstr_ros.sim.tabletop.boxes import deep_box
from qqstr_ros.sim.tabletop.props import Prop
from qqstr_ros.sim.tabletop.stage import Stage

_SECONDS = 600.0
_FRONT_ROW = [(x, -0.15) for x in (-0.3, -0.15, 0.0, 0.15, 0.3)]
_SPOTS = np.array([*_FRONT_ROW, (0.12, 0.06), (0.29, 0.06)])


class _Bench:
    def __init__(self, stage: Stage) -> None:
        self.stage, rng = stage, stage.rng
        spots = rng.permutation(_SPOTS)
        toys = props.ball(rng), props.toy(rng), props.toy(rng)
        self.toys = [stage.place(toy, *spot) for toy, spot in zip(toys, spots, strict=False)]
        self.cup = stage.place(props.cup(rng, max(self.toys, key=lambda toy: toy.radius), "can"), *spots[3])
        self.box = stage.place(deep_box(stage, "box", self.toys[0], 0.18, 0.16), -0.2, 0.16)

    def free_spot(self) -> np.ndarray:
        taken = np.array([prop.position[:2] for prop in (*self.toys, self.cup)])
        free = _SPOTS[np.linalg.norm(_SPOTS[:, None] - taken, axis=-1).min(axis=1) > 0.08]
        return self.stage.rng.choice(free) + self.stage.rng.uniform(-0.01, 0.01, 2)

    def inside(self, container: Prop) -> list[Prop]:
        return [toy for toy in self.toys if toy.carrier is container]

    def set_down(self, prop: Prop) -> None:
        self.stage.carry(prop, prop.standing(*self.free_spot()))

    def use_box(self, toy: Prop) -> None:
        if boxed := self.inside(self.box):
            self.set_down(boxed[0])
        else:
            self.stage.put_into(toy, self.box)

    def use_cup(self, toy: Prop) -> None:
        if not self.inside(self.cup):
            self.stage.cover(self.cup, toy)
            return
        spot = self.free_spot()
        if np.linalg.norm(spot - self.cup.position[:2]) < 0.2:  # a neighbouring spot, so nothing is in the way
            self.stage.slide(self.cup, *spot)
        else:
            self.set_down(self.cup)

    def move_box(self, _: Prop) -> None:
        self.stage.slide(self.box, *self.stage.rng.uniform((-0.28, 0.14), (-0.12, 0.22)))

    def rest(self, _: Prop) -> None:
        self.stage.withdraw()
        self.stage.wait(0.5, 3.0)


def work(stage: Stage) -> None:
    bench = _Bench(stage)
    stage.cast(1, bearing=stage.rng.uniform(0, 40), steep=True)
    bench.use_cup(bench.toys[0])
    actions = [bench.set_down, bench.use_box, bench.use_cup, bench.move_box, bench.rest]
    while stage.timeline.seconds < (stage.setup.seconds or _SECONDS):
        loose = [toy for toy in bench.toys if toy.carrier is None]
        action = actions[stage.rng.choice(len(actions), p=(0.2, 0.25, 0.3, 0.1, 0.15))]
        action(loose[stage.rng.integers(len(loose))])
