"""Scenes by the published rules of CATER (Girdhar and Ramanan, 2020): cones that cover and carry a golden snitch."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from qqstr_ros.scene.camera import Camera
from qqstr_ros.sim import shapes
from qqstr_ros.sim.body import BACKGROUND, Body, look_at
from qqstr_ros.sim.chance import pick
from qqstr_ros.sim.optics.render import Lamp
from qqstr_ros.sim.scene import Scene

CAMERA = Camera(320, 240, 350.0, 350.0, 159.5, 119.5)
EYE = np.array([7.48, -6.51, 5.34])
SNITCH_RADIUS = 0.34
_FRAMES = 300
_GAP = 0.25
_CONE_RISE = 0.18
_LIFT = 2.0
_TRIES = 30
_SNITCH_FIRST = 0.6  # how often a containment prefers the snitch; it gives the data set's third of contained frames
_SIZES = {"small": 0.25, "medium": 0.5, "large": 0.75}
_COLORS = {
    "gray": (0.34, 0.34, 0.34),
    "red": (0.68, 0.14, 0.14),
    "blue": (0.16, 0.29, 0.84),
    "green": (0.11, 0.41, 0.08),
    "brown": (0.51, 0.29, 0.1),
    "purple": (0.51, 0.15, 0.75),
    "cyan": (0.16, 0.82, 0.82),
    "yellow": (1.0, 0.93, 0.2),
}


@dataclass(eq=False)
class _Piece:
    id: int
    shape: str
    size: float
    label: str
    color: shapes.Color
    path: np.ndarray  # (frames, 3)
    yaw: np.ndarray  # (frames,)
    holder: np.ndarray  # (frames,)

    @property
    def radius(self) -> float:
        return self.size * (np.sqrt(2) if self.shape == "cube" else 1.0)

    def body(self) -> Body:
        side = 2 * self.size
        solids = {
            "cube": shapes.box(side, side, side),
            "cylinder": shapes.cylinder(self.size, side),
            "cone": shapes.cone(self.size, side),
        }
        part = solids.get(self.shape, shapes.sphere(self.size))
        rotation = Rotation.from_euler("z", self.yaw[:, None]).as_matrix()
        return Body(self.id, self.label, [part], self.path, rotation, color=self.color, holder=self.holder)


def cater(seed: int) -> Scene:
    rng = np.random.default_rng([seed, 0])
    pieces = _scatter(rng)
    frame = 0
    while frame <= _FRAMES - 30:
        frame = _Slot(pieces, frame, rng).play()
    floor = Body(BACKGROUND, "", [shapes.box(200, 200, 1).at(z=-0.5)], color=(0.55, 0.55, 0.55))
    view = look_at(EYE + rng.uniform(-0.5, 0.5, 3), (0, 0, 0))
    bodies = [floor, *(piece.body() for piece in pieces)]
    return Scene(f"cater_{seed}", seed, CAMERA, 30.0, _FRAMES, bodies, view, lamp=Lamp(reach=6.0), cater=True)


def _scatter(rng: np.random.Generator) -> list[_Piece]:
    kinds = [("snitch", "small"), ("cone", "medium"), ("cone", "large")]
    kinds += [
        (pick(rng, ["cube", "sphere", "cylinder", "cone"]), pick(rng, list(_SIZES))) for _ in range(rng.integers(2, 8))
    ]
    pieces: list[_Piece] = []
    for shape, size_name in kinds:
        color = pick(rng, list(_COLORS))
        size, label, rgb = _SIZES[size_name], f"{size_name} {color} {shape}", _COLORS[color]
        if shape == "snitch":
            size, label, rgb = SNITCH_RADIUS, "snitch", (1.0, 0.76, 0.1)
        path = np.full((_FRAMES, 3), size + _CONE_RISE * (shape == "cone"))
        yaw = np.full(_FRAMES, rng.uniform(0, 2 * np.pi))
        piece = _Piece(len(pieces) + 1, shape, size, label, rgb, path, yaw, np.zeros(_FRAMES, int))
        for _ in range(_TRIES * 3):
            path[:, :2] = rng.uniform(-3, 3, 2)
            if not _collides(piece, path, pieces, 0):
                pieces.append(piece)
                break
    return pieces


def _collides(piece: _Piece, path: np.ndarray, others: list[_Piece], start: int) -> bool:
    for other in others:
        apart = path[start:] - other.path[start:]
        level = np.abs(apart[:, 2]) < piece.size + other.size
        if (level & (np.hypot(apart[:, 0], apart[:, 1]) < piece.radius + other.radius + _GAP)).any():
            return True
    return False


class _Slot:
    """A stretch of time in which every uncovered piece may act once."""

    def __init__(self, pieces: list[_Piece], start: int, rng: np.random.Generator) -> None:
        self._pieces, self._start, self._rng = pieces, start, rng
        self._end = start + 20

    def play(self) -> int:
        """Returns the first frame of the next slot."""
        free = [piece for piece in self._pieces if not piece.holder[self._start]]
        busy = self._contain(free) if self._rng.random() < 0.5 else []
        for index in self._rng.permutation(len(free)):
            if free[index] not in busy:
                self._act(free[index])
        return self._end + 1

    def _load(self, piece: _Piece) -> list[_Piece]:
        """What it covers, outermost first."""
        inner = [other for other in self._pieces if other.holder[self._start] == piece.id]
        return [*inner, *(deeper for other in inner for deeper in self._load(other))]

    def _timing(self) -> tuple[int, int, np.ndarray]:
        first = self._start + int(self._rng.integers(0, 11))
        last = min(first + int(self._rng.integers(20, 31)), _FRAMES - 1)
        self._end = max(self._end, last)
        return first, last, np.clip((np.arange(_FRAMES) - first) / (last - first), 0, 1)

    def _shift(self, piece: _Piece, goal: np.ndarray, progress: np.ndarray, lifted: bool) -> np.ndarray:
        across = np.interp(progress, (0.2, 0.8), (0, 1)) if lifted else progress
        height = np.interp(progress, (0, 0.2, 0.8, 1), (0, _LIFT, _LIFT, 0)) * lifted
        return np.column_stack([across[:, None] * (goal - piece.path[self._start, :2]), height])

    def _others(self, *excluded: _Piece) -> list[_Piece]:
        return [piece for piece in self._pieces if piece not in excluded]

    def _contain(self, free: list[_Piece]) -> list[_Piece]:
        cones = [piece for piece in free if piece.shape == "cone" and not self._load(piece)]
        small = [piece for piece in free if piece.shape in ("cone", "sphere", "snitch")]
        pairs = [(cone, inner) for cone in cones for inner in small if inner.size < cone.size]
        pairs = [pairs[index] for index in self._rng.permutation(len(pairs))]
        if self._rng.random() < _SNITCH_FIRST:
            pairs.sort(key=lambda pair: self._pieces[0] not in (pair[1], *self._load(pair[1])))
        for cone, inner in pairs:
            _, last, progress = self._timing()
            path = cone.path + self._shift(cone, inner.path[self._start, :2], progress, lifted=True)
            if not _collides(cone, path, self._others(cone, inner, *self._load(inner)), self._start):
                cone.path, inner.holder[last:] = path, cone.id
                return [cone, inner]
        return []

    def _act(self, piece: _Piece) -> None:
        first, _, progress = self._timing()
        actions = ["slide", "pick_place"] + ([] if piece.shape in ("cone", "sphere") else ["rotate"])
        action, load = self._rng.choice(actions), self._load(piece)
        if action == "rotate":
            piece.yaw = piece.yaw + progress * np.pi / 2
            return
        for _ in range(_TRIES):
            shift = self._shift(piece, self._rng.uniform(-3, 3, 2), progress, action == "pick_place")
            left = load if action == "pick_place" else []
            path = piece.path + shift
            if _collides(piece, path, self._others(piece, *load), self._start):
                continue
            if _collides(piece, path, left, int(np.argmax(progress >= 0.8))):
                continue
            for moved in [piece] if left else [piece, *load]:
                moved.path = moved.path + shift
            if left:
                left[0].holder[first + 1 :] = 0
            return
