"""The table, its props and hands, and the moves that stories are written in."""

import colorsys
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.tabletop import props
from qqstr_ros.sim.tabletop.hand import FINGER_LENGTH, ON_STAGE, Hand
from qqstr_ros.sim.tabletop.props import Prop
from qqstr_ros.sim.tabletop.rig import Rig, Setup
from qqstr_ros.sim.tabletop.timeline import Mover, Timeline, arc, cruise, ease, hop, line

_SKINS = ((0.95, 0.76, 0.64), (0.86, 0.63, 0.48), (0.66, 0.45, 0.32), (0.45, 0.3, 0.22))
_HAND_RADIUS = 0.08
FIRST_HAND = 100  # hands get their final ids, after the props', when the scene is made
_SLACK = 0.003  # metres by which a cup may miss the middle of what it covers
_GRAVITY = 9.81


class Stage:
    """The camera looks along +y. The first prop placed is the target. With no hand, props move by themselves."""

    def __init__(self, rng: np.random.Generator, setup: Setup, rig: Rig) -> None:
        self.rng, self.setup, self.rig = rng, setup, rig
        self.timeline = Timeline()
        self.pace = rng.uniform(0.65, 1.4)  # seconds that a nominal second takes
        self.naming = pick(rng, ["named", "named", "named", "generic", "absent"])
        self.arm = pick(rng, ["joined", "unreported", "unreported", "none"])
        self.table = colorsys.hsv_to_rgb(rng.uniform(0.05, 0.14), rng.uniform(0.05, 0.45), rng.uniform(0.55, 0.85))
        self.skin, self.sleeve = _SKINS[rng.integers(len(_SKINS))], props.hue(rng)
        self.props: list[Prop] = []
        self.hands: list[Hand] = []
        self.pan = Mover()  # the camera's turn, in radians
        self.timeline.add(self.pan)

    def place(self, prop: Prop, x: float, y: float, floor: float = 0.0) -> Prop:
        """Stand a copy of a prop on the table, before the story starts."""
        placed = replace(prop, position=prop.standing(x, y, floor))
        placed.id = len(self.props) + 1
        self.props.append(placed)
        return placed

    def cast(self, hands: int, bearing: float | None = None, lead_in: bool = True, steep: bool = False) -> None:
        """Start the story, with hands that wait out of the picture. Arms come from `bearing` degrees off +y.

        They must be `steep` to reach the floor of a deep box.
        """
        turn = np.radians(self.rng.uniform(-60, 60) if bearing is None else bearing)
        slope = np.radians(self.rng.uniform(68, 76) if steep else self.rng.uniform(48, 62))
        reach = np.array([np.sin(turn) * np.cos(slope), np.cos(turn) * np.cos(slope), np.sin(slope)])
        for index in range(hands):
            hand = Hand(id=FIRST_HAND + index, reach=reach, arm=self.arm, skin=self.skin, sleeve=self.sleeve)
            hand.position = self._wings(hand, np.zeros(3))
            self.hands.append(hand)
        for mover in [*self.props, *self.hands, *(hand.jaw for hand in self.hands)]:
            self.timeline.add(mover)
        if lead_in:
            self.wait(0.6, 1.0)

    def wait(self, shortest: float, longest: float) -> None:
        self.timeline.wait(self.rng.uniform(shortest, longest))

    def interlude(self, seconds: float | None = None) -> None:
        """A pause while the target is hidden. A roaming camera looks away during it."""
        self.wait(0.4, 1.0)
        if self.setup.roaming:
            turn = pick(self.rng, [-1, 1]) * self.rng.uniform(1.2, 1.6)
            self.timeline.play({self.pan: ease(self.timeline.progress(1.5)) * (turn, 0, 0)})
            self.timeline.wait(seconds or self.rng.uniform(0.5, 2.0))
            self.timeline.play({self.pan: (1 - ease(self.timeline.progress(1.5))) * (turn, 0, 0)})
            self.wait(0.6, 1.0)

    def take(self, *taken: Prop) -> None:
        """Hands let go of what they have and close on these props, which are listed from the left."""
        if not self.hands or set(taken) <= {hand.carrier for hand in self.hands}:
            return
        self.release()
        pairs = self._share_out(taken)
        holds = [self._hold(hand, prop) for hand, prop in pairs]
        for (hand, _), (palm, _) in zip(pairs, holds, strict=True):
            if not hand.holder:
                hand.position, hand.holder = self._wings(hand, palm + np.array([0, 0, 0.1])), ON_STAGE
        progress = self._beat(0.25 + max(_apart(hand.position, prop.position) for hand, prop in pairs) * 0.7)
        paths: dict[Mover, np.ndarray] = {}
        for (hand, prop), (palm, yaw) in zip(pairs, holds, strict=True):
            top = self._ceiling(hand.position, palm, _HAND_RADIUS) + FINGER_LENGTH
            paths[hand] = hop(hand.position, palm, top, progress)
            paths[hand.jaw] = line(hand.jaw.position, (prop.grip.gap + 0.006, yaw, 0), ease(progress, 0.35, 0.65))
        self.timeline.play(paths)
        self._squeeze([hand for hand, _ in pairs], -0.006)
        for hand, prop in pairs:
            hand.carrier, prop.carrier, prop.holder = prop, None, hand.id

    def release(self, into: Prop | None = None) -> None:
        holding = [hand for hand in self.hands if hand.carrier is not None]
        for hand in holding:
            assert hand.carrier is not None
            hand.carrier.holder, hand.carrier.carrier = (into.id, into) if into else (0, None)
            hand.carrier = None
        if holding and into is None:
            self._squeeze(holding, 0.006)

    def withdraw(self) -> None:
        """The hands leave the picture."""
        self.release()
        if leaving := [hand for hand in self.hands if hand.holder]:
            progress = self._beat(0.45)
            paths: dict[Mover, np.ndarray] = {}
            for hand in leaving:
                top = self._ceiling(hand.position, hand.position + 0.2 * hand.reach, _HAND_RADIUS) + FINGER_LENGTH
                above = np.array([*hand.position[:2], max(top, hand.position[2])])
                paths[hand] = hop(hand.position, self._wings(hand, above), top, progress)
            self.timeline.play(paths)
            for hand in leaving:
                hand.holder = 0

    def slide(self, prop: Prop, x: float, y: float, speed: float | None = None) -> None:
        """Along the table, with its contents; at a steady `speed`, if one is given."""
        self.take(prop)
        goal = np.array([x, y, prop.position[2]])
        distance = _apart(prop.position, goal)
        progress = cruise(self.timeline.progress(distance / speed)) if speed else ease(self._beat(distance))
        self.timeline.play({prop: line(prop.position, goal, progress)})

    def carry(self, prop: Prop, goal: np.ndarray) -> None:
        """Through the air, over whatever is in the way. What an upturned prop covers stays behind."""
        self.take(prop)
        self._uncover(prop)
        top = self._ceiling(prop.position, goal, prop.radius + 0.03, prop) + prop.height / 2 + self.rng.uniform(0, 0.04)
        progress = self._beat(_apart(prop.position, goal) + 2 * top - prop.position[2] - min(goal[2], top))
        self.timeline.play({prop: hop(prop.position, goal, top, progress)})

    def cover(self, cup: Prop, inner: Prop) -> None:
        x, y = inner.position[:2] + self.rng.uniform(-_SLACK, _SLACK, 2)
        self.carry(cup, cup.standing(x, y))
        inner.carrier, inner.holder = cup, cup.id
        self.wait(0.1, 0.4)

    def lift(self, cup: Prop, seconds: float, back: float = 0.03) -> None:
        """Raise an upturned prop until the camera sees what was under it, and hold it there."""
        self.take(cup)
        self._uncover(cup)
        rise = self.rig.height_to_hide(0.065, cup.position[1], cup.radius + 0.03) + self.rng.uniform(0.01, 0.04)
        progress = self._beat(rise)
        self.timeline.play({cup: cup.position + ease(progress) * (0, 0, rise) + ease(progress, 0.6) * (0, back, 0)})
        self.timeline.wait(seconds)

    def swap(self, left: Prop, right: Prop, bow: float) -> None:
        """Two props trade places, the left one bulging by `bow` along y and the right one the other way."""
        self.take(left, right)
        progress = self._beat(_apart(left.position, right.position))
        ways = ((left, right, bow), (right, left, -bow))
        self.timeline.play({prop: arc(prop.position, to.position, side, progress) for prop, to, side in ways})

    def put_into(self, prop: Prop, bin_: Prop, reach_in: bool = True) -> None:
        """The hand takes a prop into an open box, or to just over its rim, and lets it fall to the floor."""
        floor = bin_.position[2] - bin_.height / 2 + props.WALL
        x, y = bin_.position[:2] + self.rng.uniform(-0.008, 0.008, 2)
        rest = prop.standing(x, y, floor)
        fall = max(0.0, bin_.top - floor - (0.1 if reach_in else -0.005))
        self.carry(prop, rest + np.array([0, 0, fall]))
        hand = self.hands[0]
        self._squeeze([hand], 0.006)
        self.release(into=bin_)
        self.timeline.play({prop: line(prop.position, rest, self.timeline.progress(np.sqrt(2 * fall / _GRAVITY)) ** 2)})

    def add_bystanders(self, count: int, make: Callable[[np.random.Generator], Prop] = props.bystander) -> None:
        """After the story: props that have stood all along where nothing came."""
        times = np.arange(0.0, self.timeline.seconds, 0.05)
        paths = [(self.timeline.sample(mover, times)[0], mover.radius) for mover in self.props]
        for _ in range(count):
            prop, spot = make(self.rng), self.rng.uniform((-0.35, -0.15), (0.35, 0.35))
            if all(np.linalg.norm(path[:, :2] - spot, axis=1).min() > r + prop.radius + 0.07 for path, r in paths):
                placed = self.place(replace(prop, yaw=self.rng.uniform(0, np.pi)), *spot)
                self.timeline.add(placed)
                paths.append((placed.position[None], placed.radius))

    def _beat(self, distance: float) -> np.ndarray:
        return self.timeline.progress((0.3 + distance / 0.55) * self.pace * self.rng.uniform(0.85, 1.15))

    def _wings(self, hand: Hand, start: np.ndarray) -> np.ndarray:
        return self.rig.beyond_edge(start, hand.reach + np.array([0, 0.2, 0]), 0.12 + 0.06 * self.setup.roaming)

    def _share_out(self, taken: tuple[Prop, ...]) -> list[tuple[Hand, Prop]]:
        """So that no hand crosses the other's way."""
        hands = sorted(self.hands, key=lambda hand: (not hand.holder, hand.position[0]))
        if not all(hand.holder for hand in hands):
            taken = tuple(sorted(taken, key=lambda prop: abs(prop.position[0] - hands[0].position[0])))
        return list(zip(hands, taken, strict=False))

    def _hold(self, hand: Hand, prop: Prop) -> tuple[np.ndarray, float]:
        """The palm's position and yaw on a prop. The hand turns no more than it must."""
        tips = prop.position + Rotation.from_euler("z", prop.yaw).apply(prop.grip.tips)
        turns = (prop.yaw + np.radians(prop.grip.turns) - hand.jaw.position[1] + np.pi) % (2 * np.pi) - np.pi
        turn = self.rng.choice(turns) if hand.jaw.position[1] == 0.0 else turns[np.abs(turns).argmin()]
        return tips + np.array([0, 0, FINGER_LENGTH]), hand.jaw.position[1] + turn

    def _squeeze(self, hands: list[Hand], change: float) -> None:
        progress = self.timeline.progress(0.1 * self.pace)
        self.timeline.play({hand.jaw: hand.jaw.position + progress * (change, 0, 0) for hand in hands})

    def _uncover(self, cup: Prop) -> None:
        for prop in self.props:
            if prop.carrier is cup:
                prop.carrier, prop.holder = None, 0

    def _ceiling(self, start: np.ndarray, end: np.ndarray, radius: float, mover: Prop | None = None) -> float:
        """A height that clears every prop within `radius` of a way."""
        way = line(start[:2], end[:2], np.linspace(0, 1, 20)[:, None])
        near = [
            prop
            for prop in self.props
            if prop is not mover and np.linalg.norm(way - prop.position[:2], axis=1).min() < radius + prop.radius
        ]
        return max((prop.top for prop in near), default=0.0) * 1.1 + 0.02


def _apart(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.linalg.norm(a - b))
