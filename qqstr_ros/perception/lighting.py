"""Takes sudden changes of the light out of the pictures, as all that follows compares colours across time."""

from dataclasses import replace

import cv2
import numpy as np

from qqstr_ros.scene.frame import Frame

_GRID = 32, 24
_SUDDEN = 0.15  # change of log brightness from one frame to the next
_AGREEING = 0.75  # share of the picture that must change alike
_DARK, _BRIGHT = 135, 230  # levels of the brightest parts: a picture under the first is raised to the second
_MOST = 1.5  # log gain
_HALF_LIFE = 30.0  # seconds: the gain fades, as the camera's own exposure and the objects' looks adapt


class Lighting:
    def __init__(self) -> None:
        self._gain = self._usual = self._time = 0.0
        self._last: np.ndarray | None = None

    def evened(self, frame: Frame) -> Frame:
        if frame.color is None:
            return frame
        now = cv2.cvtColor(cv2.resize(frame.color, _GRID), cv2.COLOR_BGR2GRAY).ravel().astype(float)
        last, self._last = self._last, now
        if last is None and 0 < (brightest := np.percentile(frame.color[::8, ::8].max(axis=2), 99)) < _DARK:
            self._gain = self._usual = min(float(np.log(_BRIGHT / brightest)), 1.0)
        fading = 0.5 ** (max(frame.time - self._time, 0) / _HALF_LIFE)
        self._gain, self._time = self._usual + (self._gain - self._usual) * fading, frame.time
        if last is not None and (usable := (np.minimum(last, now) > 8) & (np.maximum(last, now) < 250)).mean() > 0.3:
            steps = np.log(last[usable] / now[usable])
            if abs(steps.mean()) > _SUDDEN and (abs(steps - (step := np.median(steps))) < _SUDDEN).mean() > _AGREEING:
                self._gain = float(np.clip(self._gain + step, -_MOST, _MOST))
        if abs(self._gain) < _SUDDEN / 3:
            return frame
        return replace(frame, color=cv2.convertScaleAbs(frame.color, alpha=np.exp(self._gain)))
