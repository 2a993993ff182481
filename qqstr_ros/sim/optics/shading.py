"""Kernels that turn ray hits into colours."""

import math

import numpy as np

from qqstr_ros.scene.compiled import kernel

_LATTICE = np.random.default_rng(0).uniform(-1.0, 1.0, (32, 32, 32)).astype(np.float32)


@kernel
def _mottle(x: float, y: float, z: float) -> float:
    """Smooth value noise, -1 to 1, with features one unit wide."""
    i, j, k = math.floor(x), math.floor(y), math.floor(z)
    total = 0.0
    for corner in range(8):
        a, b, c = corner & 1, corner >> 1 & 1, corner >> 2
        weight = (1.0 - abs(x - i - a)) * (1.0 - abs(y - j - b)) * (1.0 - abs(z - k - c))
        total += weight * _LATTICE[(i + a) & 31, (j + b) & 31, (k + c) & 31]
    return total


@kernel
def _ink(eye: np.ndarray, ray: np.ndarray, depth: float, normal: np.ndarray, size: float) -> tuple[float, float, float]:
    """The colour printed at a point: panels, pictures and lettering, which differ by face. Negative where none is."""
    shift = 1e3 * size + 5.0 * round(normal[2])
    x, y, z = (eye[0] + depth * ray[0]) / size, (eye[1] + depth * ray[1]) / size, (eye[2] + depth * ray[2]) / size
    i, j, k = math.floor(0.7 * x + shift) & 31, math.floor(0.7 * y + shift) & 31, math.floor(z + shift) & 31
    if _LATTICE[k, i, j] > 0.2 and _mottle(9 * x + shift, 9 * y, 6 * z) > 0.15:
        shade = 0.05 + 0.9 * (_LATTICE[j, k, i] > 0)
        return shade, shade, shade
    if _mottle(x + shift, y, z) > 0.3:
        i = j = k = int(shift) & 31
    elif _LATTICE[i, j, k] < 0.3:
        return -1.0, -1.0, -1.0
    return 0.55 + 0.45 * _LATTICE[j, i, k], 0.55 + 0.45 * _LATTICE[k, j, i - 1], 0.55 + 0.45 * _LATTICE[i - 2, k, j]


@kernel
def shade(
    eye: np.ndarray,
    rays: np.ndarray,
    depth: np.ndarray,
    part: np.ndarray,
    normal: np.ndarray,
    colors: np.ndarray,
    lights: np.ndarray,
    grain: float,
    print_size: float,
) -> np.ndarray:
    """(h, w, 6) BGR in shadow, then BGR in the light. `lights` holds the directions to the lamp and to the sky."""
    tones = np.zeros((depth.shape[0], depth.shape[1], 6), np.uint8)
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            if part[v, u] < 0:
                continue
            facing = lamp = sky = glare = length = 0.0
            for k in range(3):
                facing -= normal[v, u, k] * rays[v, u, k]
                lamp += normal[v, u, k] * lights[0, k]
                sky += normal[v, u, k] * lights[1, k]
                glare += rays[v, u, k] * lights[0, k]
                length += rays[v, u, k] ** 2
            side, length = math.copysign(1.0, facing), math.sqrt(length)
            ambient = 0.44 + 0.1 * side * sky + 0.18 * abs(facing) / length
            direct = 0.48 * max(side * lamp, 0.0)
            shine = max((glare + 2.0 * facing * lamp) / length, 0.0) ** 24 * (0.05 if grain else 0.25)
            texture = 1.0
            if grain:
                x = (eye[0] + depth[v, u] * rays[v, u, 0]) / grain
                y = (eye[1] + depth[v, u] * rays[v, u, 1]) / grain
                z = (eye[2] + depth[v, u] * rays[v, u, 2]) / grain
                texture += 0.1 * _mottle(0.3 * x, y, z) + 0.07 * _mottle(1.3 * x, 3.7 * y, 3.1 * z)
            ink = (-1.0, -1.0, -1.0)
            if print_size and part[v, u] == 0:
                ink = _ink(eye, rays[v, u], depth[v, u], normal[v, u], print_size)
            for k in range(3):
                albedo = (colors[part[v, u], 2 - k] if ink[k] < 0 else ink[k]) * texture
                tones[v, u, k] = 255.0 * min(albedo * ambient, 1.0)
                tones[v, u, 3 + k] = 255.0 * min(albedo * (ambient + direct) + shine, 1.0)
    return tones


@kernel
def lay(depth: np.ndarray, owner: np.ndarray, layer: np.ndarray, top: int, left: int, index: int) -> None:
    """The z-buffer: a body takes the pixels in which it is the nearest so far."""
    for v in range(layer.shape[0]):
        for u in range(layer.shape[1]):
            if 0.0 < layer[v, u] < depth[top + v, left + u]:
                depth[top + v, left + u] = layer[v, u]
                owner[top + v, left + u] = index


@kernel
def paint(
    color: np.ndarray, owner: np.ndarray, light: np.ndarray, tones: np.ndarray, top: int, left: int, index: int
) -> None:
    for v in range(tones.shape[0]):
        for u in range(tones.shape[1]):
            if owner[top + v, left + u] == index:
                lit = np.int32(light[top + v, left + u])
                for k in range(3):
                    color[top + v, left + u, k] = (tones[v, u, k] * (256 - lit) + tones[v, u, 3 + k] * lit) >> 8


@kernel
def sunlit(depth: np.ndarray, step: int, to_lamp: np.ndarray, shadow_map: np.ndarray, bias: float) -> np.ndarray:
    """255 in every `step`th pixel that the lamp reaches. `to_lamp` takes (uz, vz, z, 1) to the map's (uz, vz, z)."""
    light = np.full((depth.shape[0] // step, depth.shape[1] // step), 255, np.uint8)
    for row in range(light.shape[0]):
        for column in range(light.shape[1]):
            u, v = column * step, row * step
            z = depth[v, u]
            x = (to_lamp[0, 0] * u + to_lamp[0, 1] * v + to_lamp[0, 2]) * z + to_lamp[0, 3]
            y = (to_lamp[1, 0] * u + to_lamp[1, 1] * v + to_lamp[1, 2]) * z + to_lamp[1, 3]
            far = (to_lamp[2, 0] * u + to_lamp[2, 1] * v + to_lamp[2, 2]) * z + to_lamp[2, 3]
            mapped = 0.0 <= x < far * (shadow_map.shape[1] - 1) and 0.0 <= y < far * (shadow_map.shape[0] - 1)
            if mapped and shadow_map[int(y / far + 0.5), int(x / far + 0.5)] < far - bias:
                light[row, column] = 0
    return light
