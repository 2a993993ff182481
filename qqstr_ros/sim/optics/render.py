"""Colour, depth and masks. Each body is cast on its own, and again only when it or the camera has changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.sim.body import Body, look_at
from qqstr_ros.sim.optics.raycast import Caster, Hits
from qqstr_ros.sim.optics.shading import lay, paint, shade, sunlit

_SHADOW_MAP = 256  # pixels a side


@dataclass(frozen=True)
class Lamp:
    direction: tuple[float, float, float] = (-0.35, -0.45, 0.82)  # towards it
    reach: float = 0.0  # shadows fall within this many metres of the world's origin


class _Layers:
    """The hits of each body from one camera."""

    def __init__(self, casters: dict[int, Caster], camera: Camera) -> None:
        self._casters, self.camera = casters, camera
        self._keys: dict[int, bytes] = {}
        self.hits: dict[int, Hits] = {}

    def refresh(self, moments: np.ndarray, view: np.ndarray) -> list[int]:
        """Cast what changed, and say which bodies those are."""
        fresh = []
        for index, caster in self._casters.items():
            key = moments[index].tobytes() + view.tobytes()
            if self._keys.get(index) != key:
                self._keys[index] = key
                self.hits.pop(index, None)
                if moments[index]["present"] and (hits := caster.cast(moments[index], view, self.camera)):
                    self.hits[index] = hits
                    fresh.append(index)
        return fresh

    def merge(self) -> tuple[np.ndarray, np.ndarray]:
        """Depth and body of each pixel; infinity and -1 where there is none."""
        shape = self.camera.height, self.camera.width
        depth, owner = np.full(shape, np.inf, np.float32), np.full(shape, -1, np.int16)
        for index, hits in self.hits.items():
            lay(depth, owner, hits.depth, hits.window[0].start, hits.window[1].start, index)
        return depth, owner


class Renderer:
    def __init__(self, bodies: Sequence[Body], camera: Camera, lamp: Lamp) -> None:
        self._bodies, self._lamp = bodies, lamp
        casters = {index: Caster(body.parts) for index, body in enumerate(bodies)}
        self._seen = _Layers(casters, camera)
        self._tones: dict[int, np.ndarray] = {}
        self._lights = np.array([np.array(lamp.direction) / np.linalg.norm(lamp.direction), (0.0, 0.0, 1.0)])
        self._mask_values = np.array([*(body.id * body.reported for body in bodies), 0], np.uint16)
        focal, middle = 2.0 * _SHADOW_MAP, (_SHADOW_MAP - 1) / 2
        movers = {index: casters[index] for index, body in enumerate(bodies) if body.id or np.ndim(body.position) > 1}
        self._lit = _Layers(movers, Camera(_SHADOW_MAP, _SHADOW_MAP, focal, focal, middle, middle))

    def render(self, moments: np.ndarray, view: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """BGR colour, depth in metres (0 where nothing is) and ids, for a MOMENT of each body and a camera pose."""
        for index in self._seen.refresh(moments, view):
            self._tones[index] = self._shade(self._bodies[index], moments[index], self._seen.hits[index])
        depth, owner = self._seen.merge()
        depth[owner < 0] = 0.0
        light = self._light(moments, view, depth)
        color = np.full((*depth.shape, 3), 200, np.uint8)
        for index, hits in self._seen.hits.items():
            paint(color, owner, light, self._tones[index], hits.window[0].start, hits.window[1].start, index)
        return cv2.GaussianBlur(color, (3, 3), 0.5), depth, self._mask_values.take(owner)

    def _shade(self, body: Body, moment: np.void, hits: Hits) -> np.ndarray:
        colors = np.array([part.color or moment["color"] for part in body.parts], dtype=float)
        lights = self._lights @ moment["rotation"]
        return shade(
            hits.eye,
            hits.rays,
            hits.depth,
            hits.part,
            hits.normal,
            colors,
            lights,
            body.grain * 1.0,
            body.print_size * 1.0,
        )

    def _light(self, moments: np.ndarray, view: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """How much of the lamp each pixel gets, 0 to 255."""
        if not self._lamp.reach:
            return np.full(depth.shape, 255, np.uint8)
        lamp_view = look_at(4.0 * self._lamp.reach * self._lights[0], (0.0, 0.0, 0.0))
        self._lit.refresh(moments, lamp_view)
        unproject = np.eye(4)
        unproject[:3, :3] = np.linalg.inv(self._seen.camera.matrix)
        to_lamp = self._lit.camera.matrix @ (np.linalg.inv(lamp_view) @ view @ unproject)[:3]
        light = sunlit(depth, 2, to_lamp, self._lit.merge()[0], 8.0 * self._lamp.reach / _SHADOW_MAP)
        return cv2.resize(cv2.GaussianBlur(light, (0, 0), depth.shape[1] / 400), depth.shape[::-1])
