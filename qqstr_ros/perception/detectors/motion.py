"""The motion detector: what a fixed colour camera sees in front of the empty scene."""

from dataclasses import replace

import cv2
import numpy as np

from qqstr_ros.perception.detectors.background import Background
from qqstr_ros.perception.detectors.splitting import Splitter, scraps
from qqstr_ros.perception.regions import detections_of
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detection_rows import take
from qqstr_ros.scene.detections import Detections, Flag
from qqstr_ros.scene.frame import Frame

_SIZE = 640  # pixels along the longer side, roughly: things far from the camera are small
_LEAST_AREA = 30  # pixels
_LARGEST = 0.3  # share of the picture: a larger box holds many things that touch
_SMALL = 0.16  # share of the picture's width
_UPHEAVAL = 0.6  # share of the picture: when more than this changes, the light or the camera did
_RECOVERY = 0.5  # seconds of that, after which the scene is learned anew
_BACKDROP_CELLS = 150  # along the longer side, roughly


class MotionDetector:
    def __init__(self) -> None:
        self._background: Background | None = None
        self._splitter = Splitter()
        self._calm, self._upset = 0.0, False

    def watch(
        self, view: View, camera_moved: bool, outlined: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The foreground, and the coarse backdrop. `outlined` is another detector's map of objects, of any size."""
        time = view.frame.time
        known = np.zeros((1, 1), np.uint8) if outlined is None else (outlined > 0).view(np.uint8)
        occupied = cv2.resize(known, view.camera.size) > 0
        if self._background is None or camera_moved or (time - self._calm > _RECOVERY and self._upset):
            self._background = Background(view.color, time, occupied)
        foreground, empty = self._background.update(view.color, time)
        empty &= ~occupied  # a red cup before a red shirt may pass for a ghost
        self._upset = foreground.mean() > _UPHEAVAL
        if self._upset or camera_moved:
            foreground[:] = empty[:] = False
        else:
            self._calm = time
        foreground = _solid(foreground)
        step = np.clip(round(max(view.camera.size) / _BACKDROP_CELLS), 1, None)
        size = np.ceil(np.divide(view.camera.size, step)).astype(int).tolist()
        return foreground, cv2.resize(
            (empty & ~foreground).view(np.uint8) * 255, size, interpolation=cv2.INTER_AREA
        ) > 224

    def detect(self, frame: Frame, camera_moved: bool, outlined: np.ndarray | None = None) -> Detections:
        assert frame.color is not None
        zoom = max(
            round(_SIZE / 2 / max(frame.camera.size) + 0.25), 1
        )  # the filters below would wipe out a tiny picture's objects
        if zoom > 1:
            camera = frame.camera.resized(*(zoom * side for side in frame.camera.size))
            frame = replace(frame, camera=camera, color=cv2.resize(frame.color, camera.size), depth=None)
        view = View(frame, _SIZE)
        foreground, backdrop = self.watch(view, camera_moved, outlined)
        regions = self._splitter.update(view, foreground)
        numbers = np.flatnonzero(
            (regions.areas >= _LEAST_AREA)
            & (regions.boxes[:, 2:].min(axis=1) > 2)
            & ~scraps(regions, 1.0)
            & (regions.boxes[:, 2:].prod(axis=1) < _LARGEST * foreground.size)
        )
        found, flags = (
            detections_of(regions.picture, numbers, regions.boxes, view),
            np.full(len(numbers), Flag.PIECE, np.uint8),
        )
        return replace(found, boxes=found.boxes / zoom, flags=flags, backdrop=backdrop)


def unexplained(moving: Detections, outlined: np.ndarray, picture_width: int) -> Detections:
    """The small, compact blobs that lie mostly outside another detector's map of objects."""
    sides, scale = moving.boxes[:, 2:], outlined.shape[1] / picture_width
    windows = (outlined[y : y + h + 1, x : x + w + 1] for x, y, w, h in (moving.boxes * scale).astype(int))
    is_free = np.array([np.count_nonzero(window) < 0.3 * window.size for window in windows], bool)
    is_small = (sides.max(axis=1) < _SMALL * picture_width) & (sides.max(axis=1) < 4 * sides.min(axis=1))
    return take(moving, is_small & is_free)


def _solid(foreground: np.ndarray) -> np.ndarray:
    """Each blob with its small holes filled, and without the long thin rods that hold it."""
    solid = foreground.astype(np.uint8)
    outlines, nesting = cv2.findContours(solid, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for outline, (_, _, _, around) in zip(outlines, nesting[0] if outlines else (), strict=True):
        if around >= 0 and cv2.contourArea(outline) < 0.2 * cv2.contourArea(outlines[around]):
            cv2.fillPoly(solid, [outline], (1,))
    long = 0.06 * max(solid.shape)
    width = int(0.02 * max(solid.shape)) | 1
    thin = cv2.morphologyEx(solid, cv2.MORPH_TOPHAT, np.ones((width, width), np.uint8))
    _, parts, stats, _ = cv2.connectedComponentsWithStats(thin)
    length = stats[:, 2:4].max(axis=1)
    is_rod = (length > long) & (length * length > 4 * stats[:, cv2.CC_STAT_AREA])
    return solid.view(bool) & ~((thin > 0) & is_rod.take(parts))
