"""Keeps each track's upright box, as fitted to its best views."""

import numpy as np

from qqstr_ros.scene.tracks import Tracks

_WHOLE = 0.8  # share of its box that shows in a view that counts
_LEARNING = 0.3  # share of a new view in the sizes


class Uprights:
    def __init__(self) -> None:
        self._boxes: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # by id: orientation and size

    def fit(self, tracks: Tracks) -> None:
        """Fill in the rows' orientation and size."""
        rows, seen = tracks.rows, tracks.evidence
        if seen.uprights is not None and seen.gravity is not None and abs(seen.gravity).max() < 1e6:
            shown = rows[rows["detection"] >= 0]
            fitted, areas = (
                seen.uprights[shown["detection"]],
                np.asarray(seen.boxes)[shown["detection"], 2:].prod(axis=1),
            )
            is_new = np.array([number not in self._boxes for number in shown["id"].tolist()], bool)
            good = (abs(fitted) < 1e6).all(axis=1) & (is_new | (areas > _WHOLE * shown["box"][:, 2:].prod(axis=1)))
            if good.any():
                turn = np.eye(3) if seen.fixed_pose is None else seen.fixed_pose[:3, :3]
                self._learn(shown["id"][good].tolist(), fitted[good], -seen.gravity, turn)
        known = [(row, number) for row, number in enumerate(rows["id"].tolist()) if number in self._boxes]
        self._boxes = {number: self._boxes[number] for _, number in known}
        if known:
            at = [row for row, _ in known]
            rows["orientation"][at], rows["size"][at] = zip(*self._boxes.values(), strict=True)

    def _learn(self, ids: list[int], fitted: np.ndarray, up: np.ndarray, turn: np.ndarray) -> None:
        from scipy.spatial.transform import Rotation  # slow to import, and boxes alone do not need it

        left = np.cross(up, fitted[:, :3])
        axes = np.stack([np.cross(left, up), left, np.broadcast_to(up, left.shape)], axis=2)
        axes = turn @ (axes / np.linalg.norm(axes, axis=1, keepdims=True).clip(1e-9))
        sound = np.linalg.det(axes) > 0.5
        orientations = Rotation.from_matrix(axes[sound]).as_quat() if sound.any() else ()
        for number, orientation, size in zip(
            np.compress(sound, ids).tolist(), orientations, fitted[sound, 3:], strict=True
        ):
            before = self._boxes.get(number, (None, size))[1]
            self._boxes[number] = orientation, before + _LEARNING * (size - before)
