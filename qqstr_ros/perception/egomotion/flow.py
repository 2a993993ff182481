"""Sparse optical flow: a colour camera's own motion, and boxes carried from one picture to the next."""

import cv2
import numpy as np

from qqstr_ros.perception.view import View
from qqstr_ros.scene.camera import inverse

_TILE = 24  # working pixels: each tile has one vote on the camera's motion
_LEAST_CORNER = 2e-5
_STILL = 0.35  # working pixels
_MOMENTUM = 0.5  # seconds after which a camera that has not clearly moved counts as still
_GRID = np.stack(np.meshgrid(*[np.linspace(0.15, 0.85, 5)] * 2), axis=-1).reshape(-1, 2)


def track_points(before: np.ndarray, after: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where (n, 2) points went, and which of them can be tracked back to where they were."""
    start = points.astype(np.float32)
    end, found, _ = cv2.calcOpticalFlowPyrLK(before, after, start, start.copy(), winSize=(13, 13), maxLevel=4)
    back, returned, _ = cv2.calcOpticalFlowPyrLK(after, before, end, end.copy(), winSize=(13, 13), maxLevel=4)
    return end, np.logical_and(found, returned).ravel() & (np.linalg.norm(back - start, axis=1) < 0.7)


def carry_boxes(before: View, after: View, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each box moved by the median flow in it, and whether enough of it could be followed."""
    if not len(boxes):
        return boxes, np.zeros(0, bool)
    start = (boxes[:, None, :2] + boxes[:, None, 2:] * _GRID) / before.step
    end, good = track_points(before.gray, after.gray, start.reshape(-1, 2))
    flows, good = end.reshape(start.shape) - start, good.reshape(len(boxes), -1)
    moved, followed = boxes.copy(), good.mean(axis=1) > 0.25
    for row in np.flatnonzero(followed):
        moved[row, :2] += np.median(flows[row, good[row]], axis=0) * before.step
    return moved, followed


class PictureMotion:
    """A still camera keeps one reference picture, so that a slow drift adds up until it can be told."""

    def __init__(self) -> None:
        self._reference: np.ndarray | None = None
        self._corners = np.empty((0, 2))
        self._moved_at = -np.inf

    def update(self, view: View) -> np.ndarray | None:
        """The homography from the last frame's pixels to this one's, or None if the camera has not moved."""
        homography, stale, rolling = None, True, view.frame.time - self._moved_at < _MOMENTUM
        detail = cv2.addWeighted(view.gray, 2, cv2.blur(view.gray, (15, 15)), -2, 128)  # exposure leaves it alone
        if self._reference is not None and len(self._corners) >= 12:
            if not rolling and _unchanged(self._reference, detail, self._corners) > 0.3:
                return None
            end, good = track_points(self._reference, detail, self._corners)
            homography = self._fit(self._corners[good], end[good], view, rolling)
            if homography is not None and not _is_better(homography, self._reference, detail, rolling):
                homography, self._moved_at = None, self._moved_at if rolling else -np.inf
            stale = good.mean() < 0.6 or rolling
        if homography is not None or stale:
            self._reference, self._corners = detail, _corners(view.gray)
        if homography is None:
            return None
        middle = (view.step - 1) / 2
        to_frame = np.array([[view.step, 0, middle], [0, view.step, middle], [0, 0, 1]])
        return to_frame @ homography @ inverse(to_frame)

    def _fit(self, start: np.ndarray, end: np.ndarray, view: View, rolling: bool) -> np.ndarray | None:
        moving = np.linalg.norm(end - start, axis=1) > _STILL
        if len(start) < 10 or not (rolling or moving.mean() > 0.7):
            return None
        similarity, inliers = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=2.0)
        if similarity is None:
            return None
        agreed = inliers.ravel() > 0
        cover = np.prod(start[agreed].std(axis=0) / view.camera.size) * 12  # 1 if spread over the whole picture
        if agreed.sum() < 8 or cover < (0.1 if rolling else 0.42):
            return None
        if np.median(np.linalg.norm(start @ (similarity[:, :2] - np.eye(2)).T + similarity[:, 2], axis=1)) > _STILL:
            self._moved_at = view.frame.time
        elif not rolling:
            return None
        homography = cv2.findHomography(start, end, cv2.RANSAC, 1.0)[0] if agreed.sum() > 30 and cover > 0.5 else None
        return np.r_[similarity, [[0, 0, 1]]] if homography is None else homography


def _is_better(homography: np.ndarray, before: np.ndarray, after: np.ndarray, rolling: bool) -> bool:
    """Whether the whole picture speaks for a motion: the best corners may all be on things that move together."""
    warped = cv2.warpPerspective(before, homography, after.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    moved, stayed = (
        cv2.resize(cv2.absdiff(picture, after).astype(np.float32), (8, 6), interpolation=cv2.INTER_AREA)
        for picture in (warped, before)
    )
    better, worse = (moved < 0.8 * stayed - 0.2).mean(), (stayed < 0.7 * moved - 0.2).mean()
    return bool(worse <= 0.5 * better + 0.1 if rolling else better > max(0.4, 5 * worse))


def _unchanged(before: np.ndarray, after: np.ndarray, corners: np.ndarray) -> float:
    """The share of corners that differ far less than a shift by a pixel would make them."""
    x, y = corners.astype(int).T
    shifted = np.roll(before, 1, axis=(0, 1))
    change, contrast = (cv2.blur(cv2.absdiff(before, other), (7, 7))[y, x] for other in (after, shifted))
    return float((change < 0.4 * contrast).mean())


def _corners(gray: np.ndarray) -> np.ndarray:
    """The best corner of each tile that has one."""
    rows, columns = gray.shape[0] // _TILE, gray.shape[1] // _TILE
    strength = cv2.cornerMinEigenVal(gray, 5)[: rows * _TILE, : columns * _TILE]
    tiles = strength.reshape(rows, _TILE, columns, _TILE).swapaxes(1, 2).reshape(rows, columns, _TILE * _TILE)
    y, x = np.divmod(tiles.argmax(axis=2), _TILE)
    corners = np.stack([x + np.arange(columns) * _TILE, y + np.arange(rows)[:, None] * _TILE], axis=-1)
    return corners[tiles.max(axis=2) > _LEAST_CORNER].astype(np.float32)
