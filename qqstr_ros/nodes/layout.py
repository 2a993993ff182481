"""Where to show one frame's objects in 3D, and which way is up."""

from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Quaternion

from qqstr_ros.scene.camera import Camera, transform
from qqstr_ros.scene.tracks import State, Tracks

_FLAT_DEPTH = 1.0  # metres; without depth, the picture hangs this far in front of the camera
_DOWN_THE_PICTURE = np.array([0.0, 1.0, 0.0])


class Layout:
    """Centres in the fixed frame, and upright boxes. Those that are not fitted lie along the camera's heading."""

    def __init__(self, tracks: Tracks) -> None:
        seen = tracks.evidence
        self._camera = seen.camera or Camera.typical(640, 480)
        self.pose = np.eye(4) if seen.fixed_pose is None else seen.fixed_pose
        self._flat = not np.isfinite(tracks.rows["position"]).any()
        axes = self.pose[:3, :3] @ _upright(_DOWN_THE_PICTURE if seen.gravity is None or self._flat else seen.gravity)
        self.up, self.orientation = axes[:, 2], quaternion_of(axes)
        self.axes = axes
        self._turns: dict[int, Any] = {}
        self.centers: dict[int, np.ndarray] = {}
        self.sizes: dict[int, np.ndarray] = {}
        for row in tracks.rows[(tracks.rows["state"] != State.LOST) & ~tracks.rows["scenery"]]:
            center = self.locate(row["position"], row["box"])
            if center is not None:
                self.centers[int(row["id"])], self.sizes[int(row["id"])] = center, self._size(row)
                if row["size"][0] > 0:
                    self._turns[int(row["id"])] = Quaternion(
                        **dict(zip("xyzw", row["orientation"].tolist(), strict=True))
                    )
        centers, sizes = list(self.centers.values()), list(self.sizes.values())
        self.middle = np.median(centers, axis=0) if centers else transform(self.pose, np.array([0, 0, _FLAT_DEPTH]))
        self.unit = (
            float(np.quantile(np.max(sizes, axis=1), 0.3)) if sizes else 0.1
        )  # a typical object's size, for text

    def locate(self, position: Any, box: Any) -> np.ndarray | None:
        """None if its depth is unknown while that of others is not."""
        if self._flat and min(box[2:]) > 0:
            middle = np.add(box[:2], np.divide(box[2:], 2))
            return transform(self.pose, self._camera.lift(middle, np.array(_FLAT_DEPTH)))
        return np.array(position) if np.isfinite(position).all() else None

    def turn_of(self, object_id: int) -> Any:
        return self._turns.get(object_id, self.orientation)

    def _size(self, row: np.void) -> np.ndarray:
        if row["size"][0] > 0:
            return np.maximum(row["size"], 0.005)
        if np.isfinite(row["extent"]).all():
            return np.maximum(row["extent"][[2, 0, 1]], 0.005)
        width, height = row["box"][2:] * _FLAT_DEPTH / (self._camera.fx, self._camera.fy)
        return np.maximum([min(width, height), width, height], 0.005)


def quaternion_of(rotation: np.ndarray) -> Any:
    vector = cv2.Rodrigues(np.asarray(rotation, float))[0].ravel()
    angle = float(np.linalg.norm(vector))
    x, y, z = (vector * np.sinc(angle / (2 * np.pi)) / 2).tolist()
    return Quaternion(x=x, y=y, z=z, w=float(np.cos(angle / 2)))


def _upright(gravity: np.ndarray) -> np.ndarray:
    """Ahead, left and up as columns, in the optical frame."""
    up = -gravity / np.linalg.norm(gravity)
    ahead = np.cross(up, (1.0, 0.0, 0.0) if abs(up[0]) < 0.9 else (0.0, -up[0], 0.0))
    ahead /= np.linalg.norm(ahead)
    return np.c_[ahead, np.cross(up, ahead), up]
