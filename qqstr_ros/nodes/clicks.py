"""A point that was clicked in rviz, as a box in the picture."""

import numpy as np

from qqstr_ros.nodes.layout import Layout
from qqstr_ros.scene.camera import Camera, inverse, transform
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.tracks import State, Tracks

_UNKNOWN_SIZE = 0.08  # metres, of what has no track


def clicked_box(point: np.ndarray, tracks: Tracks, layout: Layout) -> list[float]:
    """That of the visible object on which a point of the fixed frame lies, or else one round the point."""
    rows = [row for row in tracks.rows if row["state"] == State.VISIBLE and row["id"] in layout.centers]
    gaps = [np.linalg.norm(point - layout.centers[it["id"]]) / np.linalg.norm(layout.sizes[it["id"]]) for it in rows]
    if min(gaps, default=1.0) < 0.6:
        return list(rows[np.argmin(gaps)]["box"].tolist())
    seen = tracks.evidence
    camera, point = seen.camera or Camera.typical(640, 480), transform(inverse(layout.pose), point)
    if not point[2] > 0:
        raise InputError("the point is behind the camera")
    side = _UNKNOWN_SIZE * camera.fx / float(point[2])
    return [*(camera.project(point) - side / 2).tolist(), side, side]
