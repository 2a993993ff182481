"""A frame at the working resolution, with each derived picture computed at most once."""

from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.frame import Frame

WORKING_SIZE = 320  # pixels along the longer side, roughly
_SQUARE = np.ones((3, 3), np.uint8)


class View:
    """One working pixel is `step` by `step` pixels of the frame."""

    def __init__(self, frame: Frame, size: int = WORKING_SIZE) -> None:
        self.frame = frame
        full = frame.camera
        self.step = step = max(1, min(round(max(full.size) / size), min(full.size)))
        width, height = full.width // step, full.height // step
        self.camera = Camera(width * step, height * step, full.fx, full.fy, full.cx, full.cy).resized(width, height)
        # What stands out from the support and the walls, and what is plainly the support, once those are known.
        self.raised = self.bare = np.zeros((height, width), bool)

    @cached_property
    def color(self) -> np.ndarray:
        """BGR; plain grey for a frame with no colour."""
        width, height = self.camera.size
        if self.frame.color is None:
            return np.full((height, width, 3), 128, np.uint8)
        whole = self.frame.color[: height * self.step, : width * self.step]
        return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)

    @cached_property
    def lab(self) -> np.ndarray:
        """CIELAB in OpenCV's 8 bits: L times 2.55, a and b plus 128."""
        return cv2.cvtColor(self.color, cv2.COLOR_BGR2Lab)

    @cached_property
    def gray(self) -> np.ndarray:
        return cv2.cvtColor(self.color, cv2.COLOR_BGR2GRAY)

    @cached_property
    def is_grey(self) -> bool:
        """As from a mono camera, or one in night mode."""
        samples = self.color[::6, ::6].astype(np.int16)
        return self.frame.color is not None and bool(abs(samples - samples[..., 1:2]).max() <= 3)

    def like(self, other: "View") -> "View":
        """For comparing with another view: without its colours, if that one has none."""
        return self._greyed if other.is_grey and not self.is_grey else self

    @cached_property
    def _greyed(self) -> "View":
        if self.frame.color is None:
            return self
        grey = cv2.cvtColor(self.frame.color, cv2.COLOR_BGR2GRAY)
        return View(replace(self.frame, color=cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)))

    @cached_property
    def millimetres(self) -> np.ndarray:
        """Depth, 0 where unknown. The median removes speckles and leaves edges where they are.

        Depth that was registered to a finer colour picture is riddled with pinholes, which are closed first.
        """
        assert self.frame.depth is not None
        width, height = self.camera.size
        picked = self.frame.depth[self.step // 2 :: self.step, self.step // 2 :: self.step][:height, :width].copy()
        known = np.minimum(picked, 1)
        pinholes = cv2.morphologyEx(known, cv2.MORPH_CLOSE, _SQUARE) > known
        np.copyto(picked, cv2.dilate(picked, _SQUARE), where=pinholes)
        return cv2.medianBlur(picked, 3)

    @cached_property
    def depth(self) -> np.ndarray:
        """Metres, 0 where unknown."""
        return self.millimetres * np.float32(0.001)

    @cached_property
    def soft(self) -> tuple[np.ndarray, np.ndarray]:
        """Colour less its grain, and depth or zeros: what pixels of two frames are compared by."""
        depth = np.zeros(self.camera.size[::-1], np.float32) if self.frame.depth is None else self.depth
        return cv2.GaussianBlur(self.color, (3, 3), 0.7), depth

    def coarse_depth(self, unknown: np.ndarray | None = None) -> np.ndarray:
        """A quarter of the working resolution, over the whole picture."""
        size = max(1, self.camera.width // 4), max(1, self.camera.height // 4)
        return cv2.resize(
            self.depth if unknown is None else self.depth * ~unknown, size, interpolation=cv2.INTER_NEAREST_EXACT
        )
