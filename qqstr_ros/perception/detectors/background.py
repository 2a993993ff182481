"""The empty scene, as a fixed camera has come to know it.

What stands still is never absorbed. The first picture is only a guess: where something leaves it, a ghost remains,
where the picture now looks like its surroundings and the model does not; it is replaced by what is seen.
"""

import cv2
import numpy as np

from qqstr_ros.scene.compiled import kernel, piece

_NOISE = 20.0  # colour distance that compression and sensor noise may make
_SHADE = 0.5, 1.5  # the factors by which light and shadow may change a surface
_TINT = 0.075  # the share by which they may change its colour
_ADAPTATION = 3.0  # seconds
_PATIENCE = 0.09  # seconds that a ghost must keep still
_LONG = 0.4  # seconds of stillness after which less evidence will do, as for a ghost that adjoins an object
_GHOST = 4.0  # log odds
_SAME, _SHADED, _TINTED, _CHANGED = range(4)
_SQUARE, _WIDE = np.ones((3, 3), np.uint8), np.ones((13, 13), np.uint8)


class Background:
    def __init__(self, color: np.ndarray, time: float, occupied: np.ndarray) -> None:
        """`occupied` are the pixels in which this picture is known to show objects."""
        self._model, self._occupied = color.astype(np.float32), occupied
        self._last, self._time = color, time
        self._still = np.zeros(color.shape[:2], np.float32)  # seconds

    def update(self, color: np.ndarray, time: float) -> tuple[np.ndarray, np.ndarray]:
        """Which pixels show objects, and which show the empty scene."""
        ratios = color[::16, ::16].sum(axis=2) / self._model[::16, ::16].sum(axis=2).clip(1)
        exposure = float(np.median(ratios).clip(0.7, 1.4))
        kinds = _compare(color, self._last, self._model, self._still, exposure, time - self._time)
        self._last, self._time = color, time
        changed: np.ndarray = cv2.medianBlur((kinds == _CHANGED).view(np.uint8), 3)
        tinted = cv2.morphologyEx((kinds >= _TINTED).view(np.uint8), cv2.MORPH_OPEN, _SQUARE, iterations=2)
        changed |= cv2.bitwise_and(cv2.dilate(changed, _WIDE, iterations=2), tinted)
        # Grey on grey passes for shade, but not amid other changes.
        changed |= cv2.morphologyEx(changed, cv2.MORPH_CLOSE, _WIDE) & (kinds != _SAME)
        changed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, _SQUARE, iterations=2)
        ghosts = self._ghosts(color, changed, kinds)
        settled = ghosts & (self._still >= _PATIENCE)
        if settled.any():
            np.copyto(self._model, color, where=settled[..., None])
            self._occupied = self._occupied & ~cv2.dilate(settled.view(np.uint8), _SQUARE, iterations=2).view(bool)
        return changed.view(bool) & ~ghosts, (changed == 0) & ~self._occupied

    def _ghosts(self, color: np.ndarray, changed: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """The pixels in and by each blob whose colour is far commoner around it than the model's colour there is."""
        ghosts = np.zeros(changed.shape, bool)
        count, blobs, stats, _ = cv2.connectedComponentsWithStats(changed)
        # An outline that is sharper in the model than in the picture speaks for a ghost too.
        limits = _GHOST - 3.0 * _outline_ratios(color, self._model, blobs, count).clip(0.2, 3)
        for blob in range(1, count):
            x, y, w, h = stats[blob, :4]
            margin = 12 + min(w, h) // 3
            window = np.s_[max(y - margin, 0) : y + h + margin, max(x - margin, 0) : x + w + margin]
            odds = _ghost_odds(*(picture[window].copy() for picture in (color, self._model, changed, kinds)))
            if odds.max() > min(limits[blob], _GHOST / 2):
                inside = blobs[window] == blob
                near = cv2.dilate(inside.view(np.uint8), _WIDE).view(bool) & (inside | (blobs[window] == 0))
                differing = cv2.blur((odds != 0).astype(np.float32), (7, 7))
                limit = np.where(self._still[window] > _LONG, min(limits[blob], _GHOST / 2), limits[blob])
                ghosts[window] |= near & (differing > 0.01) & (cv2.blur(odds, (7, 7)) > limit * differing)
        return ghosts


@kernel
def _compare(
    color: np.ndarray, last: np.ndarray, model: np.ndarray, still: np.ndarray, exposure: float, elapsed: float
) -> np.ndarray:
    """Whether each pixel is the same, shaded or changed. Unless it changed the model adapts, but hardly to shadows."""
    kinds = np.zeros(still.shape, np.uint8)
    rate = min(elapsed / _ADAPTATION, 1.0)
    for y in range(still.shape[0]):
        for x in range(still.shape[1]):
            seen = known = 1.0
            both = moved = 0.0
            for channel in range(3):
                now, then = float(color[y, x, channel]), exposure * model[y, x, channel]
                seen, known, both = seen + now * now, known + then * then, both + now * then
                moved += (now - last[y, x, channel]) ** 2
            still[y, x] = still[y, x] + elapsed if moved < _NOISE**2 else 0.0
            light = min(max(both / known, _SHADE[0]), _SHADE[1])
            residual = seen - 2 * light * both + light * light * known
            if seen - 2 * both + known > _NOISE**2:
                limit = (0.6 * _NOISE) ** 2 + _TINT**2 * seen
                kinds[y, x] = _CHANGED if residual > limit else _TINTED if residual > 0.4 * limit else _SHADED
            if kinds[y, x] != _CHANGED:
                for channel in range(3):
                    model[y, x, channel] += (
                        (color[y, x, channel] - model[y, x, channel]) * rate * (1 if light > 0.95 else 0.05)
                    )
    return kinds


@piece
def _bin(picture: np.ndarray, y: int, x: int) -> int:
    return int(picture[y, x, 0]) >> 4 << 8 | int(picture[y, x, 1]) >> 4 << 4 | int(picture[y, x, 2]) >> 4


@kernel
def _ghost_odds(color: np.ndarray, model: np.ndarray, changed: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """log p(colour) / p(model's colour) where the two differ, with p from the pixels that have not changed."""
    height, width = changed.shape
    counts = np.full(4096, 1 + 0.0005 * changed.size)
    for y in range(height):
        for x in range(width):
            counts[_bin(color, y, x)] += changed[y, x] == 0
    odds = np.zeros((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            if kinds[y, x] != _SAME:
                # A plain object's one colour must not outvote a wall's many shades.
                now = min(counts[_bin(color, y, x)], 0.03 * changed.size)
                odds[y, x] = np.log(now / counts[_bin(model, y, x)]) + 1e-6
    return odds


@kernel
def _outline_ratios(color: np.ndarray, model: np.ndarray, blobs: np.ndarray, count: int) -> np.ndarray:
    """The contrast across each blob's outline in the model, over that in the picture."""
    height, width = blobs.shape
    now, then = np.ones(count), np.zeros(count)
    for y in range(3, height - 3):
        for x in range(3, width - 3):
            blob = blobs[y, x]
            if blob == 0:
                continue
            for dy, dx in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                v, u = y + 3 * dy, x + 3 * dx
                if blobs[y + dy, x + dx] == 0 and blobs[v, u] == 0:
                    for channel in range(3):
                        now[blob] += abs(float(color[y - dy, x - dx, channel]) - color[v, u, channel])
                        then[blob] += abs(model[y - dy, x - dx, channel] - model[v, u, channel])
    return then / now
