"""Direct alignment of two RGB-D pictures: the rigid motion under which their brightness and depth agree best."""

from dataclasses import dataclass

import cv2
import numpy as np

from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel, piece
from qqstr_ros.scene.detection_rows import shared_areas

_LEVELS = 4  # each half the size of the one before, from half the working size on
_STRIDES = 4, 2, 2, 1  # one point from each square of this many pixels
_BRIGHTNESS_NOISE = 3.0  # grey levels
_TILES = 6, 4


@dataclass(slots=True)
class Level:
    picture: np.ndarray  # (h, w, 2): brightness, and 1/z or 0
    intrinsics: tuple[float, float, float, float]


def pyramid(view: View) -> list[Level]:
    """Fine to coarse."""
    gray: np.ndarray = view.gray.astype(np.float32)
    levels, depth = [], view.depth
    fx, fy, cx, cy = view.camera.fx, view.camera.fy, view.camera.cx, view.camera.cy
    for _ in range(_LEVELS):
        gray, depth = cv2.pyrDown(gray), depth[::2, ::2]
        fx, fy, cx, cy = fx / 2, fy / 2, cx / 2, cy / 2
        nearness = np.divide(1, depth, out=np.zeros(depth.shape, np.float32), where=depth > 0)
        levels.append(Level(cv2.merge([gray, nearness]), (fx, fy, cx, cy)))
    return levels


def landmarks(levels: list[Level]) -> list[np.ndarray]:
    """For each level, (n, 5) points to align by: x, y, z, brightness, and the tile of the picture that it is in."""
    return [_pick(level.picture, level.intrinsics, stride) for level, stride in zip(levels, _STRIDES, strict=True)]


def align(points: list[np.ndarray], levels: list[Level], guess: np.ndarray, noise: float, far: bool) -> np.ndarray:
    """The 4x4 transform from the points' frame to the pyramid's, by Gauss-Newton steps from coarse to fine.

    The coarsest levels reach `far`, but what moves in a plain scene misleads them.
    """
    motion = guess
    for index in reversed(range(_LEVELS if far else 2)):
        level, offset = levels[index], 0.0
        for _ in range(4 + 2 * index):
            hessian, gradient = _normal_equations(points[index], level.picture, level.intrinsics, motion, offset, noise)
            # The damping keeps the guess in directions that the scene leaves open, as along a bare wall.
            step = cv2.solve(hessian + np.diag([300.0] * 6 + [1.0]), -gradient[:, None], flags=cv2.DECOMP_CHOLESKY)[
                1
            ].ravel()
            change = np.eye(4)
            change[:3, :3], change[:3, 3] = cv2.Rodrigues(step[3:6])[0], step[:3]
            motion, offset = change @ motion, offset + step[6]
            if abs(step[:6]).max() * level.intrinsics[0] < 0.03:
                break
    return motion


def misfits(points: list[np.ndarray], levels: list[Level], motion: np.ndarray, noise: float) -> np.ndarray:
    """Each tile's mean misfit under a motion, from 0 to 1; NaN for a tile that is mostly out of view."""
    return _misfits(points[0], levels[0].picture, levels[0].intrinsics, motion, noise)


def busy_tiles(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Which tiles of a picture a box reaches well into."""
    tile = np.divide(size, _TILES)
    corners = np.indices(_TILES[::-1]).reshape(2, -1).T[:, ::-1] * tile
    return (shared_areas(np.c_[corners, np.broadcast_to(tile, corners.shape)], boxes) > 0.1 * tile.prod()).any(axis=1)


@kernel
def _pick(picture: np.ndarray, intrinsics: tuple[float, float, float, float], stride: int) -> np.ndarray:
    """In each square the pixel of greatest contrast that has depth and is on no depth edge."""
    fx, fy, cx, cy = intrinsics
    height, width = picture.shape[:2]
    points, count = np.empty((height * width, 5)), 0
    for top in range(1, height - stride, stride):
        for left in range(1, width - stride, stride):
            best = -1.0
            for y in range(top, top + stride):
                for x in range(left, left + stride):
                    w = picture[y, x, 1]
                    bend = abs(picture[y, x - 1, 1] + picture[y, x + 1, 1] - 2 * w)
                    bend += abs(picture[y - 1, x, 1] + picture[y + 1, x, 1] - 2 * w)
                    contrast = abs(picture[y, x + 1, 0] - picture[y, x - 1, 0])
                    contrast += abs(picture[y + 1, x, 0] - picture[y - 1, x, 0])
                    if bend < 0.1 * w and contrast > best:
                        best = contrast
                        points[count, 0], points[count, 1] = (x - cx) / fx / w, (y - cy) / fy / w
                        points[count, 2], points[count, 3] = 1 / w, picture[y, x, 0]
                        points[count, 4] = y * _TILES[1] // height * _TILES[0] + x * _TILES[0] // width
            count += best >= 0
    return points[:count].copy()


@piece
def _moved(motion: np.ndarray, points: np.ndarray, index: int, axis: int) -> float:
    x, y, z = points[index, 0], points[index, 1], points[index, 2]
    return motion[axis, 0] * x + motion[axis, 1] * y + motion[axis, 2] * z + motion[axis, 3]


@piece
def _sample(picture: np.ndarray, u: float, v: float, channel: int) -> tuple[float, float, float, float]:
    """The bilinear value, its slopes across and down, and the least of the four pixels."""
    x, y = int(u), int(v)
    a, b, c, d = (
        picture[y, x, channel],
        picture[y, x + 1, channel],
        picture[y + 1, x, channel],
        picture[y + 1, x + 1, channel],
    )
    upper, lower = a + (b - a) * (u - x), c + (d - c) * (u - x)
    return upper + (lower - upper) * (v - y), (b - a) + (d - c - b + a) * (v - y), lower - upper, min(a, b, c, d)


@kernel
def _normal_equations(
    points: np.ndarray,
    picture: np.ndarray,
    intrinsics: tuple[float, float, float, float],
    motion: np.ndarray,
    offset: float,
    noise: float,
) -> tuple[np.ndarray, np.ndarray]:
    """JᵀWJ and JᵀWr for a translation, a rotation and a brightness offset, with Geman-McClure weights."""
    fx, fy, cx, cy = intrinsics
    hessian, gradient = np.zeros((7, 7)), np.zeros(7)
    for index in range(len(points)):
        x, y, z = _moved(motion, points, index, 0), _moved(motion, points, index, 1), _moved(motion, points, index, 2)
        w = 1 / z
        u, v = fx * x * w + cx, fy * y * w + cy
        if not (z > 0 and 0 <= u < picture.shape[1] - 1 and 0 <= v < picture.shape[0] - 1):
            continue
        for channel in range(2):
            value, across, down, least = _sample(picture, u, v, channel)
            if channel == 0:
                residual, spread = value - points[index, 3] - offset, _BRIGHTNESS_NOISE
                spread += 0.15 * (abs(across) + abs(down))
            elif least > 0 and abs(across) + abs(down) < 0.2 * w:
                residual, spread = value - w, 2 * noise + 0.004 * w
            else:
                continue
            a, b = across * fx * w, down * fy * w
            c = -(a * x + b * y) * w + channel * w * w
            jacobian = (a, b, c, y * c - z * b, z * a - x * c, x * b - y * a, channel - 1.0)
            weight = (spread / (spread * spread + 0.15 * residual * residual)) ** 2
            for row in range(7):
                gradient[row] += weight * jacobian[row] * residual
                for column in range(7):
                    hessian[row, column] += weight * jacobian[row] * jacobian[column]
    return hessian, gradient


@kernel
def _misfits(
    points: np.ndarray,
    picture: np.ndarray,
    intrinsics: tuple[float, float, float, float],
    motion: np.ndarray,
    noise: float,
) -> np.ndarray:
    """The mean of r² / (r² + (2 sigma)²), with each tile's own brightness offset taken out."""
    fx, fy, cx, cy = intrinsics
    tiles = _TILES[0] * _TILES[1]
    offsets, sums, seen, counts = np.zeros(tiles), np.zeros(tiles), np.zeros(tiles), np.zeros(tiles)
    for final in (False, True):
        for index in range(len(points)):
            tile, z = int(points[index, 4]), _moved(motion, points, index, 2)
            u, v = fx * _moved(motion, points, index, 0) / z + cx, fy * _moved(motion, points, index, 1) / z + cy
            counts[tile] += final
            if not (z > 0 and -0.01 <= u < picture.shape[1] - 1 and -0.01 <= v < picture.shape[0] - 1):
                continue
            brighter = _sample(picture, u, v, 0)[0] - points[index, 3]
            if final:
                nearness, _, _, least = _sample(picture, u, v, 1)
                offset = offsets[tile] / seen[tile]
                squared = ((brighter - offset) / (_BRIGHTNESS_NOISE + 0.05 * abs(offset))) ** 2
                squared += (least > 0) * ((nearness - 1 / z) / (2 * noise + 0.004 / z)) ** 2
                sums[tile] += squared / (squared + 4)
            else:
                offsets[tile] += brighter
                seen[tile] += 1
    for tile in range(tiles):
        sums[tile] = sums[tile] / seen[tile] if seen[tile] > max(counts[tile] / 2, 5) else np.nan
    return sums
