"""A measure of colour under which the faces of one object stay close, however they are lit."""

import numpy as np
from scipy.ndimage import gaussian_filter

from qqstr_ros.perception.view import View
from qqstr_ros.scene.compiled import kernel, piece

_LIGHTNESS = (10 * np.log(np.arange(766) + 40)).astype(np.float32)
COLOR_BINS = 4 * 32 * 32

# Log lightness; red against green, and both against blue, over lightness; and the length of those two.
Tone = tuple[float, float, float, float]


@kernel
def tones_of(color: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """(h, w, 4), filled in at the wanted pixels."""
    tones = np.zeros((*wanted.shape, 4), np.float32)
    for y in range(color.shape[0]):
        for x in range(color.shape[1]):
            if wanted[y, x]:
                blue, green, red = np.int64(color[y, x, 0]), np.int64(color[y, x, 1]), np.int64(color[y, x, 2])
                scale = 100 / (blue + green + red + 40)
                a, b = 1.7 * scale * (red - green), scale * (red + green - 2 * blue)
                tones[y, x, 0], tones[y, x, 1], tones[y, x, 2] = _LIGHTNESS[blue + green + red], a, b
                tones[y, x, 3] = np.sqrt(a * a + b * b)
    return tones


@piece
def tone_at(tones: np.ndarray, y: int, x: int) -> Tone:
    return (tones[y, x, 0] * 1.0, tones[y, x, 1] * 1.0, tones[y, x, 2] * 1.0, tones[y, x, 3] * 1.0)


@piece
def squared_contrast(a: Tone, b: Tone) -> float:
    """Hue counts most. The more vivid two colours are, the more the light changes their saturation."""
    vivid = a[3] * b[3]
    hue = 3.2 * (vivid - a[1] * b[1] - a[2] * b[2])
    return (a[0] - b[0]) ** 2 + hue / (1 + vivid / 70**2) + (a[3] - b[3]) ** 2 / (1 + vivid / 25**2)


def contrasts(means: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For (m, 2) pairs of rows of (n, 3) mean tones."""
    return _contrasts(means, np.ascontiguousarray(pairs, np.int64))


@kernel
def _contrasts(means: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    result = np.empty(len(pairs))
    for index in range(len(pairs)):
        first, second = _mean_tone(means, pairs[index, 0]), _mean_tone(means, pairs[index, 1])
        result[index] = np.sqrt(max(squared_contrast(first, second), 0.0))
    return result


@piece
def _mean_tone(means: np.ndarray, row: int) -> Tone:
    return means[row, 0], means[row, 1], means[row, 2], np.hypot(means[row, 1], means[row, 2])


@kernel
def skin_mask(color: np.ndarray) -> np.ndarray:
    """Skin, light or dark, has a hue of 0 to 40 degrees and a middling saturation. So have wood and cardboard."""
    skin = np.empty(color.shape[:2], np.bool_)
    for y in range(color.shape[0]):
        for x in range(color.shape[1]):
            blue, green, red = np.float32(color[y, x, 0]), np.float32(color[y, x, 1]), np.float32(color[y, x, 2])
            skin[y, x] = (
                (red > 48)
                & (0.12 * red < red - blue)
                & (red - blue < 0.72 * red)
                & (blue <= green)
                & (green - blue < 0.68 * (red - blue))
            )
    return skin


def color_bins(view: View) -> np.ndarray:
    """Each pixel's bin, coarse in lightness, which shade changes most."""
    lab = view.lab.astype(np.int32)
    return lab[..., 0] // 64 * 1024 + lab[..., 1] // 8 * 32 + lab[..., 2] // 8


def color_shares(view: View, mask: np.ndarray) -> np.ndarray:
    """(COLOR_BINS,) roughly the share of a mask's pixels that lie in or beside each bin. Strays do not count."""
    counts = np.bincount(color_bins(view)[mask], minlength=COLOR_BINS) / (np.count_nonzero(mask) or 1)
    shares = gaussian_filter(np.where(counts > 0.02, counts, 0).reshape(4, 32, 32), 0.6, truncate=2)
    return shares.ravel()


def skin_of(view: View) -> np.ndarray:
    """In a grey picture, anything may be skin."""
    return np.ones(view.color.shape[:2], bool) if view.is_grey else skin_mask(view.color)
