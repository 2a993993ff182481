"""Cuts the foreground into pieces: connected pixels of one colour, on one surface, of one remembered object."""

import numpy as np

from qqstr_ros.perception.appearance.tones import Tone, squared_contrast, tone_at
from qqstr_ros.scene.compiled import kernel, piece

_ALIKE = 10.0**2  # squared distance between tones that count as one colour
_NEIGHBOURS = ((0, 1), (1, 0), (0, -1), (-1, 0))


@piece
def _alike(a: Tone, b: Tone) -> bool:
    return squared_contrast(a, b) < _ALIKE


def surface_gap(focal: float, noise: float) -> tuple[float, float]:
    """For `continuous`: a slope of 7 to 1, and the noise of 1/z."""
    return 7 / focal, 2 * float(noise)


@piece
def continuous(a: float, b: float, gap: tuple[float, float]) -> bool:
    """Whether neighbouring depths lie on one surface: |a - b| <= gap[0] z + gap[1] z²."""
    return abs(a - b) <= a * (gap[0] + gap[1] * a)


@kernel
def claim(
    foreground: np.ndarray,
    tones: np.ndarray,
    depth: np.ndarray,
    gap: tuple[float, float],
    last: tuple[np.ndarray, np.ndarray, np.ndarray],
    shifts: np.ndarray,
) -> np.ndarray:
    """For each pixel, the last frame's region that it continues, or 0.

    A region claims the pixels that look as it did, where it was and where it was heading, and then the rest of their
    colour.
    """
    regions, last_tones, last_depth = last
    height, width = foreground.shape
    claims, sources = np.zeros((height, width), np.int32), np.empty((height * width, 4), np.int32)
    count = 0
    for moved in (1, 0):
        for y in range(height):
            for x in range(width):
                region = regions[y, x]
                if region == 0:
                    continue
                v, u = y + moved * shifts[region, 1], x + moved * shifts[region, 0]
                if not (0 <= v < height and 0 <= u < width and foreground[v, u]) or claims[v, u]:
                    continue
                near = continuous(depth[v, u], last_depth[y, x], (2 * gap[0], gap[1]))
                if near and _alike(tone_at(tones, v, u), tone_at(last_tones, y, x)):
                    claims[v, u] = region
                    sources[count, 0], sources[count, 1], sources[count, 2], sources[count, 3] = v, u, v, u
                    count += 1
    head = 0
    while head < count:
        y, x, from_y, from_x = sources[head, 0], sources[head, 1], sources[head, 2], sources[head, 3]
        head += 1
        for dy, dx in _NEIGHBOURS:
            v, u = y + dy, x + dx
            if not (0 <= v < height and 0 <= u < width and foreground[v, u]) or claims[v, u]:
                continue
            if continuous(depth[y, x], depth[v, u], gap) and _alike(
                tone_at(tones, v, u), tone_at(tones, from_y, from_x)
            ):
                claims[v, u] = claims[y, x]
                sources[count, 0], sources[count, 1], sources[count, 2], sources[count, 3] = v, u, from_y, from_x
                count += 1
    return claims


@kernel
def grow(
    free: np.ndarray,
    tones: np.ndarray,
    depth: np.ndarray,
    gap: tuple[float, float],
    claims: np.ndarray,
    least: int,
    pieces: np.ndarray,
    count: int,
) -> int:
    """Number the pieces of `least` pixels or more among the free ones, from `count` on; returns the next number."""
    height, width = free.shape
    free, queue = free.copy(), np.empty((height * width, 2), np.int32)
    for start_y in range(height):
        for start_x in range(width):
            if not free[start_y, start_x]:
                continue
            free[start_y, start_x] = False
            queue[0, 0], queue[0, 1], head, size = start_y, start_x, 0, 1
            mean = tone_at(tones, start_y, start_x)
            while head < size:
                y, x = queue[head, 0], queue[head, 1]
                head += 1
                for dy, dx in _NEIGHBOURS:
                    v, u = y + dy, x + dx
                    if not (0 <= v < height and 0 <= u < width and free[v, u]) or claims[v, u] != claims[y, x]:
                        continue
                    tone = tone_at(tones, v, u)
                    if continuous(depth[y, x], depth[v, u], gap) and _alike(tone, mean):
                        free[v, u] = False
                        queue[size, 0], queue[size, 1] = v, u
                        size += 1
                        rate = 1 / size
                        mean = (
                            mean[0] + rate * (tone[0] - mean[0]),
                            mean[1] + rate * (tone[1] - mean[1]),
                            mean[2] + rate * (tone[2] - mean[2]),
                            mean[3] + rate * (tone[3] - mean[3]),
                        )
            if size >= least:
                for index in range(size):
                    pieces[queue[index, 0], queue[index, 1]] = count
                count += 1
    return count


@kernel
def spread(
    pieces: np.ndarray, free: np.ndarray, tones: np.ndarray, depth: np.ndarray, gap: tuple[float, float]
) -> np.ndarray:
    """Give each free pixel next to a piece on its surface to the one that looks most like it."""
    height, width = free.shape
    wider = pieces.copy()
    for y in range(height):
        for x in range(width):
            if pieces[y, x] or not free[y, x]:
                continue
            best = np.inf
            for dy, dx in _NEIGHBOURS:
                v, u = y + dy, x + dx
                if 0 <= v < height and 0 <= u < width and pieces[v, u] and continuous(depth[y, x], depth[v, u], gap):
                    distance = squared_contrast(tone_at(tones, y, x), tone_at(tones, v, u))
                    if distance < best:
                        best, wider[y, x] = distance, pieces[v, u]
    return wider


@kernel
def summarise(
    pieces: np.ndarray, count: int, tones: np.ndarray, depth: np.ndarray, claims: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each piece's mean tone and depth, and the claim that most of its pixels carry (by Boyer and Moore's vote)."""
    sums, owners, leads = np.zeros((count, 5)), np.zeros(count, np.int32), np.zeros(count, np.int32)
    for y in range(pieces.shape[0]):
        for x in range(pieces.shape[1]):
            number = pieces[y, x]
            if number:
                for channel in range(3):
                    sums[number, channel] += tones[y, x, channel]
                sums[number, 3] += depth[y, x]
                sums[number, 4] += 1
                if leads[number] == 0:
                    owners[number] = claims[y, x]
                leads[number] += 1 if owners[number] == claims[y, x] else -1
    for number in range(1, count):
        for channel in range(4):
            sums[number, channel] /= sums[number, 4]
    return sums[:, :3].copy(), sums[:, 3].copy(), owners


@kernel
def border_samples(pieces: np.ndarray, depth: np.ndarray, gap: tuple[float, float], focal: float) -> np.ndarray:
    """A row for each pair of touching pixels of two pieces.

    Columns: the lower and the higher piece number; 1 if they touch in depth too; 1 if the surface could be measured on
    both sides; its inward bend in radians; and its step from the lower piece to the higher, in pixel widths.
    """
    height, width = pieces.shape
    samples, count = np.empty((2 * height * width, 6), np.float32), 0
    for y in range(height):
        for x in range(width):
            a = pieces[y, x]
            if a == 0:
                continue
            for dy, dx in ((0, 1), (1, 0)):
                if y + dy == height or x + dx == width:
                    continue
                b = pieces[y + dy, x + dx]
                if b == 0 or b == a:
                    continue
                touching = continuous(depth[y, x], depth[y + dy, x + dx], gap)
                known, bend, step = _crease(pieces, depth, y, x, dy, dx, focal) if touching else (0.0, 0.0, 0.0)
                samples[count, 0], samples[count, 1] = min(a, b), max(a, b)
                samples[count, 2], samples[count, 3] = touching, known
                samples[count, 4], samples[count, 5] = bend, step if a < b else -step
                count += 1
    return samples[:count]


@piece
def _crease(
    pieces: np.ndarray, depth: np.ndarray, y: int, x: int, dy: int, dx: int, focal: float
) -> tuple[float, float, float]:
    """From two depths on either side. The nearest pixels are left out: colour and depth never align that well."""
    if min(y - 4 * dy, x - 4 * dx) < 0 or y + 5 * dy >= pieces.shape[0] or x + 5 * dx >= pieces.shape[1]:
        return 0.0, 0.0, 0.0
    a, b, c, d = (
        depth[y - 4 * dy, x - 4 * dx],
        depth[y - dy, x - dx],
        depth[y + 2 * dy, x + 2 * dx],
        depth[y + 5 * dy, x + 5 * dx],
    )
    if min(a, b, c, d) <= 0 or pieces[y - 4 * dy, x - 4 * dx] == 0 or pieces[y + 5 * dy, x + 5 * dx] == 0:
        return 0.0, 0.0, 0.0
    unit = 3 * b / focal
    before, across, after = (b - a) / unit, (c - b) / unit, (d - c) / unit
    step = 3 * (across - min(max(across, min(before, after)), max(before, after)))
    return 1.0, np.arctan(before) - np.arctan(after), step
