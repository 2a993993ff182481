"""What the camera sees of each object, to the pixel, with no picture made: only the boxes' edges are searched."""

import math
from collections.abc import Sequence

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.compiled import Record, kernel
from qqstr_ros.sim.body import BACKGROUND, Body
from qqstr_ros.sim.optics.solids import PLACED, Lens, depth_at, place
from qqstr_ros.sim.shapes import pack

SIGHT = np.dtype(
    [
        ("amodal", "f8", 4),  # x, y, w, h of its outline in the picture; zeros if it has none
        ("visible", "f8", 4),  # of the part that nothing covers
        ("share", "f8"),  # of its outline that is uncovered
        ("cover", "i8"),  # id of the object that covers most of it, or BACKGROUND
    ]
)
_GRID = 8  # rays along each side of a box, to measure its cover

Window = tuple[int, int, int, int]


def lens_of(camera: Camera) -> Lens:
    return float(camera.width), float(camera.height), float(camera.fx), float(camera.fy), camera.cx, camera.cy


def survey(bodies: Sequence[Body], moments: np.ndarray, views: np.ndarray, camera: Camera) -> np.ndarray:
    """(frames, highest id + 1) of SIGHT, from (frames, bodies) of MOMENT and the camera's poses."""
    parts = pack([part for body in bodies for part in body.parts])
    body_of = np.repeat(np.arange(len(bodies)), [len(body.parts) for body in bodies])
    owners = np.array([body.id for body in bodies])[body_of]
    sights = np.zeros((len(views), owners.max() + 1), SIGHT)
    placed = np.zeros(len(parts), PLACED)
    _survey(sights, placed, parts, body_of, owners, moments, np.ascontiguousarray(views), lens_of(camera))
    return sights


@kernel
def _survey(
    sights: np.ndarray,
    placed: np.ndarray,
    parts: np.ndarray,
    body_of: np.ndarray,
    owners: np.ndarray,
    moments: np.ndarray,
    views: np.ndarray,
    lens: Lens,
) -> None:
    for frame in range(len(views)):
        count = 0
        for index in range(len(parts)):
            moment = moments[frame, body_of[index]]
            if moment.present:
                place(placed[count], parts[index], moment, views[frame], lens)
                placed[count].owner = owners[index]
                window = placed[count].window
                count += window[0] <= window[2] and window[1] <= window[3]
        for owner in range(1, sights.shape[1]):
            _see(sights[frame, owner], placed[:count], owner, sights.shape[1])


@kernel
def _see(sight: Record, placed: np.ndarray, owner: int, ids: int) -> None:
    own, others, window = _split(placed, owner)
    outline = _shrink(placed, own, others[:0], window)
    if outline[0] > outline[2]:
        return
    _write(sight.amodal, outline)
    visible = _shrink(placed, own, others, outline)
    if visible[0] <= visible[2]:
        _write(sight.visible, visible)
    _measure_cover(sight, placed, own, others, outline, ids)


@kernel
def _split(placed: np.ndarray, owner: int) -> tuple[np.ndarray, np.ndarray, Window]:
    """An object's parts, the other parts whose windows meet its window, and that window."""
    order = np.empty(len(placed), np.int64)
    count, left, top, right, bottom = 0, 1 << 30, 1 << 30, -1, -1
    for index in range(len(placed)):
        if placed[index].owner == owner:
            window = placed[index].window
            left, top = min(left, window[0]), min(top, window[1])
            right, bottom = max(right, window[2]), max(bottom, window[3])
            order[count] = index
            count += 1
    own = count
    for index in range(len(placed)):
        window = placed[index].window
        meets = window[0] <= right and window[2] >= left and window[1] <= bottom and window[3] >= top
        if meets and placed[index].owner != owner:
            order[count] = index
            count += 1
    return order[:own], order[own:count], (left, top, right, bottom)


@kernel
def _write(box: np.ndarray, window: Window) -> None:
    box[0], box[1], box[2], box[3] = window[0], window[1], window[2] - window[0] + 1, window[3] - window[1] + 1


@kernel
def _nearest(placed: np.ndarray, chosen: np.ndarray, u: int, v: int, enough: float) -> tuple[float, int]:
    """Depth and owner of the first of the chosen parts on a pixel's ray, or of any that is nearer than `enough`."""
    nearest, owner = math.inf, BACKGROUND
    for index in chosen:
        part = placed[index]
        if part.window[0] <= u <= part.window[2] and part.window[1] <= v <= part.window[3]:
            depth = depth_at(part, u, v)
            if depth < nearest:
                nearest, owner = depth, part.owner
                if depth < enough:
                    break
    return nearest, owner


@kernel
def _shows(placed: np.ndarray, own: np.ndarray, others: np.ndarray, strip: Window) -> bool:
    for v in range(strip[1], strip[3] + 1):
        for u in range(strip[0], strip[2] + 1):
            depth = _nearest(placed, own, u, v, 0.0)[0]
            if depth < math.inf and _nearest(placed, others, u, v, depth)[0] >= depth:
                return True
    return False


@kernel
def _shrink(placed: np.ndarray, own: np.ndarray, others: np.ndarray, window: Window) -> Window:
    """Move each side in until it meets a pixel of the object."""
    left, top, right, bottom = window
    while left <= right and not _shows(placed, own, others, (left, top, left, bottom)):
        left += 1
    if left <= right:
        while not _shows(placed, own, others, (right, top, right, bottom)):
            right -= 1
        while not _shows(placed, own, others, (left, top, right, top)):
            top += 1
        while not _shows(placed, own, others, (left, bottom, right, bottom)):
            bottom -= 1
    return left, top, right, bottom


@kernel
def _measure_cover(
    sight: Record, placed: np.ndarray, own: np.ndarray, others: np.ndarray, outline: Window, ids: int
) -> None:
    covers, clear = np.zeros(ids, np.int64), 0
    for cell in range(_GRID * _GRID):
        u = outline[0] + int((cell % _GRID + 0.5) / _GRID * (outline[2] - outline[0] + 1))
        v = outline[1] + int((cell // _GRID + 0.5) / _GRID * (outline[3] - outline[1] + 1))
        depth = _nearest(placed, own, u, v, 0.0)[0]
        if depth < math.inf:
            nearer, owner = _nearest(placed, others, u, v, 0.0)
            covers[owner] += nearer < depth
            clear += nearer >= depth
    if sight.visible[2] > 0:
        sight.share = max(clear, 0.5) / max(clear + float(covers.sum()), 0.5)
    sight.cover = covers.argmax()
