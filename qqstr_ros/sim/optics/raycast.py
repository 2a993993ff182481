"""MuJoCo's ray casts against one body. They need no display and no OpenGL."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from qqstr_ros.scene.camera import Camera
from qqstr_ros.sim.optics.sight import lens_of
from qqstr_ros.sim.optics.solids import PLACED, place
from qqstr_ros.sim.shapes import Part, Solid, pack

_SEGMENTS = 40


@dataclass(slots=True)
class Hits:
    """What the rays of a window of the picture met. Vectors are in the body's own frame."""

    window: tuple[slice, slice]
    eye: np.ndarray  # (3,)
    rays: np.ndarray  # (h, w, 3); a hit lies at eye + depth * ray
    depth: np.ndarray  # (h, w) metres
    part: np.ndarray  # (h, w) index; -1 for a miss
    normal: np.ndarray  # (h, w, 3)


def add_geom(spec: mujoco.MjSpec, body: mujoco.MjsBody, part: Part) -> mujoco.MjsGeom:
    """Give a MuJoCo body this part."""
    geom = body.add_geom(pos=part.offset, quat=np.roll(Rotation.from_matrix(part.rotation).as_quat(), 1))
    a, b, c = part.size
    kinds = mujoco.mjtGeom
    if part.solid == Solid.BOX:
        geom.type, geom.size = kinds.mjGEOM_BOX, part.size
    elif part.solid == Solid.ELLIPSOID:
        geom.type, geom.size = kinds.mjGEOM_SPHERE if a == b == c else kinds.mjGEOM_ELLIPSOID, part.size
    elif part.solid == Solid.CAPSULE:
        geom.type, geom.size = kinds.mjGEOM_CAPSULE, (a, c, 0)
    elif part.solid == Solid.FRUSTUM and a == b:
        geom.type, geom.size = kinds.mjGEOM_CYLINDER, (a, c, 0)
    else:
        geom.type, geom.meshname = kinds.mjGEOM_MESH, _add_lathe(spec, part)
    return geom


def _add_lathe(spec: mujoco.MjSpec, part: Part) -> str:
    bottom, top, half = part.size
    profile = [(0.0, -half), (bottom, -half), (top, half)]
    if part.solid == Solid.FRUSTUM and top > 0:
        profile.append((0.0, half))
    angles = np.arange(_SEGMENTS) * 2 * np.pi / _SEGMENTS
    rings = [np.stack([r * np.cos(angles), r * np.sin(angles), np.full(_SEGMENTS, z)], axis=1) for r, z in profile]
    here, beside = np.arange(_SEGMENTS), (np.arange(_SEGMENTS) + 1) % _SEGMENTS
    faces = []
    for ring in range(len(profile) - 1):
        if profile[ring][0] > 0:
            faces.append(np.stack([here, beside, here + _SEGMENTS], axis=1) + ring * _SEGMENTS)
        if profile[ring + 1][0] > 0:
            faces.append(np.stack([beside, beside + _SEGMENTS, here + _SEGMENTS], axis=1) + ring * _SEGMENTS)
    mesh = spec.add_mesh(name=f"lathe{len(spec.meshes)}", uservert=np.ravel(rings), userface=np.ravel(faces))
    if part.solid == Solid.CUP:
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
    return str(mesh.name)


class Caster:
    """Holds the body still and moves the rays, so that any pose and scale need only one model."""

    def __init__(self, parts: Sequence[Part]) -> None:
        spec = mujoco.MjSpec()
        spec.memory = 1 << 18
        for part in parts:
            geom = add_geom(spec, spec.worldbody, part)
            geom.contype = geom.conaffinity = 0
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        mujoco.mj_kinematics(self._model, self._data)
        self._parts = pack(parts)

    def cast(self, moment: np.void, view: np.ndarray, camera: Camera) -> Hits | None:
        window = self._window(moment, view, camera)
        if window is None:
            return None
        to_body = moment["rotation"].T / moment["scale"]
        eye = to_body @ (view[:3, 3] - moment["position"])
        across, down, ahead = (to_body @ view[:3, :3] @ np.linalg.inv(camera.matrix)).T
        rows, columns = (np.arange(span.start, span.stop)[:, None] for span in window)
        rays = (rows * down + ahead)[:, None] + columns * across
        depth, part, normal = np.empty(rays.shape[:2]), np.empty(rays.shape[:2], np.int32), np.empty(rays.shape)
        outputs = part.ravel(), depth.ravel(), normal.ravel()
        mujoco.mj_multiRay(self._model, self._data, eye, rays.ravel(), None, True, -1, *outputs, depth.size, 1e6)
        return Hits(window, eye, rays, depth, part, normal)

    def _window(self, moment: np.void, view: np.ndarray, camera: Camera) -> tuple[slice, slice] | None:
        placed = np.zeros(len(self._parts), PLACED)
        for slot, part in zip(placed, self._parts, strict=True):
            place(slot, part, moment, view, lens_of(camera))
        windows = placed["window"].astype(int)
        windows = windows[(windows[:, :2] <= windows[:, 2:]).all(axis=1)]
        if not len(windows):
            return None
        (left, top), (right, bottom) = windows[:, :2].min(axis=0), windows[:, 2:].max(axis=0)
        return slice(top, bottom + 1), slice(left, right + 1)
