"""An RGB-D camera's pose from its pictures, against keyframes, so that a return to a known view undoes drift."""

from dataclasses import dataclass

import cv2
import numpy as np

from qqstr_ros.perception.egomotion.alignment import Level, align, busy_tiles, landmarks, misfits, pyramid
from qqstr_ros.perception.egomotion.anchor import separation
from qqstr_ros.perception.view import View
from qqstr_ros.scene.camera import inverse

_KEYFRAMES = 48
_KEYFRAME_SPAN = 0.2  # radians of turn, plus metres of travel over the scene's distance
_CLEAR = 0.04  # a difference in a tile's misfit that tells two poses apart
_FITS = 0.3  # a misfit below which a tile is explained
_TRUSTED = 0.02  # the separation up to which a given pose is left as it is
# Guesses for a camera that has turned suddenly, about its y and x axes.
_TURNS = np.tile(np.eye(4), (6, 1, 1))
_TURNS[:, :3, :3] = [
    cv2.Rodrigues(np.array(turn))[0]
    for turn in ((0, 0.1, 0), (0, -0.1, 0), (0.1, 0, 0), (-0.1, 0, 0), (0, 0.22, 0), (0, -0.22, 0))
]
_MOMENTUM = 0.5  # seconds after which a camera that has not clearly moved counts as still


@dataclass(slots=True)
class _Keyframe:
    pose: np.ndarray
    points: list[np.ndarray]
    busy: np.ndarray  # the tiles that showed objects
    distance: float  # the median depth, metres
    misfit: float = 0.25  # what a good alignment with it comes to


class Odometry:
    def __init__(self, start: np.ndarray | None = None) -> None:
        self._keyframes: list[_Keyframe] = []  # the one used last comes last
        self._pose, self._step = np.eye(4) if start is None else start, np.eye(4)
        self._posed = False
        self._correction = np.eye(4)  # of the given poses
        self._moved_at = None if start is None else -np.inf

    def update(self, view: View, given: np.ndarray | None, noise: float, boxes: np.ndarray) -> np.ndarray | None:
        """The given pose less its drift; else that relative to the first picture, once the camera has moved."""
        levels, time = pyramid(view), view.frame.time
        if given is not None and not self._posed:  # the first pose of a fixed frame that came late
            self._keyframes, self._posed = [], True
        busy = busy_tiles(boxes, view.frame.camera.size)
        expected = self._pose if given is None else self._correction @ given
        pose, explained = expected, False
        if self._keyframes:
            rolling = given is None and self._moved_at is not None and time - self._moved_at < _MOMENTUM
            pose, moved, explained = self._locate(levels, busy, expected, given is not None, rolling, noise)
            self._moved_at = time if moved else self._moved_at
        if not explained or self._remoteness(self._keyframes[-1], pose) > _KEYFRAME_SPAN:
            self._add_keyframe(levels, busy, pose)
        self._pose, self._step = pose, inverse(self._pose) @ pose
        if given is not None and pose is not expected:
            self._correction = pose @ inverse(given)
        return None if not self._posed and self._moved_at is None else pose

    def _locate(
        self, levels: list[Level], busy: np.ndarray, expected: np.ndarray, trusted: bool, rolling: bool, noise: float
    ) -> tuple[np.ndarray, bool, bool]:
        """The pose, whether it is clearly not the expected one, and whether the keyframe still shows the scene.

        Tiles vote, so that things that move in part of the picture do not pass for the camera's motion.
        """
        guess = expected @ self._step if rolling else expected
        keyframe = self._nearest(guess)
        staying = misfits(keyframe.points, levels, inverse(expected) @ keyframe.pose, noise)
        motion, moving = _search(keyframe, levels, guess, [expected] if trusted else [expected, *guess @ _TURNS], noise)
        pose = keyframe.pose @ inverse(motion)
        gained = (moving < staying - _CLEAR) & (moving < 2 * _FITS)
        better, worse = gained.sum(), (staying < moving - _CLEAR).sum()
        tiles = max(np.isfinite(moving).sum(), 8)
        moved = better > max(2 * worse, 0.35 * tiles)
        bare = ~(busy | keyframe.busy)
        if not rolling and bare.sum() >= 5:  # a screen that slides before a plain wall is no camera that starts off
            moved &= gained[bare].mean() > 0.25
        if trusted:
            moved &= (moving < _FITS).sum() > 0.5 * tiles and separation(pose, expected, keyframe.distance) > _TRUSTED
        if moved or (rolling and better >= worse):
            return pose, bool(moved), bool((moving < 2 * _FITS).sum() > 0.5 * tiles)
        return expected, False, bool((staying < 2 * _FITS).sum() > 0.5 * tiles)

    def _remoteness(self, keyframe: _Keyframe, pose: np.ndarray) -> float:
        return separation(keyframe.pose, pose, keyframe.distance)

    def _nearest(self, pose: np.ndarray) -> _Keyframe:
        """The keyframe in use while it is near enough, or else the nearest."""
        if self._remoteness(self._keyframes[-1], pose) > 0.6 * _KEYFRAME_SPAN:
            nearest = np.argmin([self._remoteness(keyframe, pose) for keyframe in self._keyframes])
            self._keyframes.append(self._keyframes.pop(nearest))
        return self._keyframes[-1]

    def _add_keyframe(self, levels: list[Level], busy: np.ndarray, pose: np.ndarray) -> None:
        points = landmarks(levels)
        if len(points[0]) < 50:
            return
        kept = [old for old in self._keyframes if self._remoteness(old, pose) > 0.25 * _KEYFRAME_SPAN]
        self._keyframes = [*kept[1 - _KEYFRAMES :], _Keyframe(pose, points, busy, float(np.median(points[0][:, 2])))]


def _search(
    keyframe: _Keyframe, levels: list[Level], guess: np.ndarray, others: list[np.ndarray], noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """The best alignment and its tiles' misfits. Other guesses are tried until one fits."""
    tried: list[tuple[float, np.ndarray, np.ndarray]] = []
    for pose in (guess, guess, *(other for other in others if other is not guess)):
        motion = align(keyframe.points, levels, inverse(pose) @ keyframe.pose, noise, far=bool(tried))
        tiles = misfits(keyframe.points, levels, motion, noise)
        seen = tiles[np.isfinite(tiles)]
        tried.append((np.median(seen) if len(seen) >= 6 else 1.0, motion, tiles))
        if tried[-1][0] < keyframe.misfit * 1.5 + 0.05 + 0.15 * (len(tried) > 1):
            break
    misfit, motion, tiles = min(tried, key=lambda attempt: attempt[0])
    keyframe.misfit = min(misfit, keyframe.misfit + 0.05)
    return motion, tiles
