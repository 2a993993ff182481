"""The noise of a stereo RGB-D camera, modelled on the RealSense D435."""

import cv2
import numpy as np

_BASELINE = 0.05  # metres
_FOCAL = 425.0  # pixels, of the stereo pair at 848x480
_SUBPIXEL = 0.08  # pixels of disparity, one standard deviation
_DISPARITY_STEP = 1 / 32
_NEAREST = 0.2  # metres


def millimetres(depth: np.ndarray) -> np.ndarray:
    return np.where(depth < 65.5, np.rint(depth * 1000), 0).astype(np.uint16)


def blotches(rng: np.random.Generator, shape: tuple[int, ...], cells: int) -> np.ndarray:
    """Smooth noise of about unit variance, with so many features across the picture."""
    coarse = rng.standard_normal((max(2, cells * shape[0] // shape[1]), cells), dtype=np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC) * np.float32(1.15)


def noisy_depth(depth: np.ndarray, focal: float, rng: np.random.Generator, level: float = 1.0) -> np.ndarray:
    """Metres to metres. The error grows with distance squared (`level` times 4 mm at 1 m), and edges fray."""
    disparity = cv2.divide(_FOCAL * _BASELINE, np.where(depth > 0, depth, np.float32(np.inf)))
    fine, coarse = blotches(rng, depth.shape, 160), blotches(rng, depth.shape, 40)
    nearest = cv2.dilate(disparity, np.ones((3, 3), np.uint8))
    edge = nearest - cv2.erode(disparity, np.ones((3, 3), np.uint8)) > 0.05 * nearest
    # Block matching fattens the foreground, and leaves some edge pixels between the two surfaces.
    measured = np.where(edge & (fine > 0.3), nearest, disparity)
    measured = np.where(edge & (np.abs(fine) < 0.15), (nearest + disparity) / 2, measured)
    measured += np.float32(level * _SUBPIXEL) * (np.float32(0.8) * coarse + np.float32(0.6) * fine)
    measured = np.rint(measured / _DISPARITY_STEP) * _DISPARITY_STEP
    holes = _unmatched(disparity * np.float32(focal / _FOCAL)) | (edge & (fine < -0.7)) | (coarse + fine > 3.6)
    holes |= (depth < _NEAREST) | (measured < 0.5)
    return np.where(holes, np.float32(0), _FOCAL * _BASELINE / np.maximum(measured, 0.5))


def _unmatched(disparity: np.ndarray) -> np.ndarray:
    """Pixels that the right imager cannot see: the band on the left of whatever is nearer."""
    in_right = np.arange(disparity.shape[1], dtype=np.float32) - disparity
    return in_right > np.minimum.accumulate(in_right[:, ::-1], axis=1)[:, ::-1] + 0.5


def noisy_color(color: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Grain of about two grey levels, and an exposure that wavers."""
    grain = rng.integers(0, 7, color.shape, dtype=np.uint8)
    return cv2.addWeighted(color, 1.0 + 0.005 * rng.standard_normal(), grain, 1.0, -3.0)
