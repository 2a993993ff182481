"""The motion detector: what a fixed colour camera sees in front of the empty scene."""

import cv2
import numpy as np

from qqstr_ros.perception.detectors.background import Background
from qqstr_ros.perception.detectors.splitting import Splitter, scraps
from qqstr_ros.perception.regions import detections_of
from qqstr_ros.perception.view import View
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.frame import Frame

_SIZE = 640  # pixels along the longer side, roughly: things far from the camera are small
_LEAST_AREA = 30  # pixels
_LARGEST = 0.3  # share of the picture: a larger box holds many things that touch
_UPHEAVAL = 0.6  # share of the picture: when more than this changes, the light or the camera did
_RECOVERY = 0.5  # seconds of that, after which the scene is learned anew
_BACKDROP_STEP = 4


class MotionDetector:
    def __init__(self) -> None:
        self._background: Background | None = None
        self._splitter = Splitter()
        self._calm, self._upset = 0.0, False

    def detect(self, frame: Frame, camera_moved: bool) -> Detections:
        view = View(frame, _SIZE)
        if self._background is None or camera_moved or (frame.time - self._calm > _RECOVERY and self._upset):
            self._background = Background(view.color, frame.time)
        foreground, empty = self._background.update(view.color, frame.time)
        self._upset = empty.mean() < 1 - _UPHEAVAL
        if self._upset or camera_moved:
            foreground[:] = empty[:] = False
        else:
            self._calm = frame.time
        foreground = _solid(foreground)
        regions = self._splitter.update(view, foreground)
        numbers = np.flatnonzero(
            (regions.areas >= _LEAST_AREA)
            & (regions.boxes[:, 2:].min(axis=1) > 2)
            & ~scraps(regions, 1.0)
            & (regions.boxes[:, 2:].prod(axis=1) < _LARGEST * foreground.size)
        )
        found = detections_of(regions.picture, numbers, regions.boxes, view)
        size = np.ceil(np.divide(view.camera.size, _BACKDROP_STEP)).astype(int).tolist()
        clear = (empty & ~foreground).view(np.uint8) * 255
        found.backdrop = cv2.resize(clear, size, interpolation=cv2.INTER_AREA) > 224
        return found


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
