"""Things that move in step, a beat at a time, and the curves that they follow."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

RATE = 60  # ticks a second; frames are interpolated between them


@dataclass(eq=False)
class Mover:
    """Three numbers that change with time: mostly a position."""

    position: np.ndarray = field(default_factory=lambda: np.zeros(3))
    carrier: "Mover | None" = None  # it goes where this goes
    holder: int = 0  # id of the container or hand that it is in


class Timeline:
    def __init__(self) -> None:
        self.ticks = 0
        self._beats: dict[Mover, list[np.ndarray]] = {}

    @property
    def seconds(self) -> float:
        return self.ticks / RATE

    def add(self, mover: Mover) -> None:
        """It has been where it is all along."""
        self._beats[mover] = [np.tile([*mover.position, mover.holder], (self.ticks + 1, 1))]

    def progress(self, seconds: float) -> np.ndarray:
        """A column that rises to 1, with a row for each tick of a beat."""
        ticks = max(1, round(seconds * RATE))
        return np.arange(1, ticks + 1)[:, None] / ticks

    def play(self, paths: dict[Mover, np.ndarray]) -> None:
        """One beat: these follow their (ticks, 3) paths, with all that they carry, and the rest stay."""
        ticks = len(next(iter(paths.values())))
        shifts = {mover: path - mover.position for mover, path in paths.items()}
        for mover, beats in self._beats.items():
            leader = mover
            while leader not in shifts and leader.carrier is not None:
                leader = leader.carrier
            beat = np.tile([*mover.position, mover.holder], (ticks, 1))
            beat[:, :3] += shifts.get(leader, 0.0)
            beats.append(beat)
            mover.position = beat[-1, :3].copy()
        self.ticks += ticks

    def wait(self, seconds: float) -> None:
        self.play({Mover(): np.zeros((len(self.progress(seconds)), 3))})

    def sample(self, mover: Mover, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its positions and holders at these times."""
        history, ticks = np.concatenate(self._beats[mover]), times * RATE
        positions = [np.interp(ticks, np.arange(len(history)), column) for column in history.T[:3]]
        return np.column_stack(positions), history[np.floor(ticks + 1e-6).astype(int), 3].astype(int)


def ease(progress: np.ndarray, start: float = 0.0, end: float = 1.0) -> np.ndarray:
    """From rest to rest, between two points of a beat."""
    part = np.clip((progress - start) / (end - start), 0.0, 1.0)
    return part * part * (3.0 - 2.0 * part)


def cruise(progress: np.ndarray) -> np.ndarray:
    """A steady speed, but for the first and last seventh of the beat."""
    speed = np.minimum(np.minimum(progress, 1.0 - progress) * 7, 1.0) + 1e-9
    return np.cumsum(speed, axis=0) / speed.sum()


def line(start: ArrayLike, end: ArrayLike, progress: np.ndarray) -> np.ndarray:
    return start + np.subtract(end, start) * progress


def arc(start: np.ndarray, end: np.ndarray, bow: float, progress: np.ndarray) -> np.ndarray:
    """Half an ellipse that bulges along y."""
    angle = np.pi * ease(progress)
    return line(start, end, (1.0 - np.cos(angle)) / 2) + np.sin(angle) * (0.0, bow, 0.0)


def hop(start: np.ndarray, end: np.ndarray, top: float, progress: np.ndarray) -> np.ndarray:
    """Up to a height, across and down, with the corners rounded. An end above that height is reached directly."""
    rise, fall = max(top - start[2], 0.0), max(top - end[2], 0.0)
    above_start, above_end = start + np.array([0, 0, rise]), end + np.array([0, 0, fall])
    up, across, down = np.sqrt([rise, float(np.linalg.norm(above_end - above_start)), fall]) + 1e-3
    clock = progress * (0.8 * up + across + 0.8 * down)
    path = line(above_start, above_end, ease(clock, 0.8 * up, 0.8 * up + across))
    landing = 0.8 * up + across - 0.2 * down
    path[:, 2:] -= rise * (1.0 - ease(clock, 0.0, up)) + fall * ease(clock, landing, landing + down)
    return path
