"""The camera over the table: where it stands, how it roams, and what its odometry says."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from qqstr_ros.scene.camera import Camera, transform
from qqstr_ros.sim.body import look_at

_SIZES = ((320, 240), (424, 240), (640, 480), (640, 480), (848, 480), (1280, 720))
_RATES = (10, 15, 20, 25, 30, 30, 30, 60)
_DRIFT = (0.002, np.radians(0.08))  # of the odometry, in metres and radians after a second; it grows as a random walk


@dataclass(frozen=True)
class Setup:
    """What a caller may fix about a tabletop scene. The seed chooses whatever is left None."""

    size: tuple[int, int] | None = None
    fps: float | None = None
    roaming: bool = False  # the camera sways, looks away once, and reports poses that drift
    seconds: float | None = None  # of work, or of absence from the drawer
    hard: bool = False  # printed and thin things, marks on the table, a robot's arm, and a real camera's faults


@dataclass(frozen=True)
class Rig:
    camera: Camera
    fps: float
    eye: np.ndarray
    focus: np.ndarray

    @classmethod
    def draw(cls, rng: np.random.Generator, setup: Setup, half_width: float, elevations: tuple[float, float]) -> "Rig":
        """A camera that takes in the table to `half_width` on either side of the origin."""
        size, fps = _SIZES[rng.integers(len(_SIZES))], rng.choice(_RATES)
        width, height = setup.size or size
        focal = width * rng.uniform(0.7, 1.2)
        elevation, azimuth = np.radians(rng.uniform(*elevations)), np.radians(rng.uniform(-22, 22))
        distance = max(2 * half_width / width, 0.42 / height) * focal * rng.uniform(0.95, 1.25) + 0.12
        focus = np.array([rng.uniform(-0.02, 0.02), 0.0, rng.uniform(0.05, 0.09)])
        toward = np.array([np.sin(azimuth), -np.cos(azimuth), np.tan(elevation)]) * np.cos(elevation)
        camera = Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
        return cls(camera, float(setup.fps or fps), focus + distance * toward, focus)

    @property
    def view(self) -> np.ndarray:
        return look_at(self.eye, self.focus)

    def height_to_hide(self, top: float, y: float, gap: float) -> float:
        """Of a wall that stands `gap` in front of a point at this height and y."""
        return top + gap * float((self.eye[2] - top) / (y - self.eye[1]))

    def in_front(self, point: np.ndarray, gap: float) -> tuple[float, float]:
        """The spot on the table `gap` nearer along y that lines up with a point."""
        x, y, _ = point + (self.eye - point) * gap / (point[1] - self.eye[1])
        return x, y

    def beyond_edge(self, start: np.ndarray, direction: np.ndarray, radius: float) -> np.ndarray:
        """The first point along a line at which a sphere is wholly out of the picture."""
        points = start + np.arange(0.0, 2.0, 0.02)[:, None] * direction
        seen = transform(np.linalg.inv(self.view), points)
        slopes = np.divide(self.camera.size, 2 * self.camera.fx)
        outside = (np.abs(seen[:, :2]) - slopes * seen[:, 2:] > radius * np.hypot(1.0, slopes)).any(axis=1)
        return points[outside.argmax() if outside.any() else -1]

    def roam(self, rng: np.random.Generator, times: np.ndarray, pan: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """True poses and odometry of a camera that sways as on a robot's arm and turns by `pan` radians."""
        waves = np.sin(times[:, None, None] * rng.uniform(0.3, 1.3, (2, 6)) + rng.uniform(0, 7, (2, 6))).sum(axis=1)
        eyes = self.eye + waves[:, :3] * (0.03, 0.02, 0.012)
        gaze = Rotation.from_euler("z", pan[:, None]).apply(self.focus + waves[:, 3:] * 0.012 - eyes)
        views = look_at(eyes, eyes + gaze)
        walk = np.cumsum(rng.standard_normal((len(times), 3)), axis=0) / np.sqrt(self.fps)
        drift = np.tile(np.eye(4), (len(times), 1, 1))
        drift[:, :3, :3] = Rotation.from_euler("z", walk[:, 2:] * _DRIFT[1]).as_matrix()
        drift[:, :3, 3] = self.eye - drift[:, :3, :3] @ self.eye + walk * (_DRIFT[0], _DRIFT[0], 0.0)
        return views, drift @ views
