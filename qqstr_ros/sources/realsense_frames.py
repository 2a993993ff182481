"""Turns the RealSense SDK's frame sets into frames: aligned depth in millimetres, intrinsics and gravity."""

import math
from typing import Any

import cv2
import numpy as np
import pyrealsense2 as rs

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.sources.pictures import to_millimetres

# A format's channels, and its conversion to BGR.
_COLORS = {
    rs.format.bgr8: (3, None),
    rs.format.rgb8: (3, cv2.COLOR_RGB2BGR),
    rs.format.bgra8: (4, cv2.COLOR_BGRA2BGR),
    rs.format.rgba8: (4, cv2.COLOR_RGBA2BGR),
    rs.format.yuyv: (2, cv2.COLOR_YUV2BGR_YUY2),
    rs.format.uyvy: (2, cv2.COLOR_YUV2BGR_UYVY),
}
_SMOOTHING_SECONDS = 0.3  # of the accelerometer, which feels every jolt besides gravity


class FrameMaker:
    """The SDK repeats the last picture of one stream whenever another has a new one. Each pair is used once."""

    def __init__(self) -> None:
        self._align = rs.align(rs.stream.color)
        self._last_stamp: float | None = None
        self._unpaired: Any = None
        self._acceleration: np.ndarray | None = None
        self._felt_at = 0.0

    def make(self, frames: Any) -> Frame | None:
        """None for a set that holds nothing new, or whose colour and depth are of different moments."""
        self._feel(frames)
        pictures = [picture for picture in (frames.get_color_frame(), frames.get_depth_frame()) if picture]
        if not pictures or pictures[0].timestamp == self._last_stamp:
            return None
        first, last = pictures[0], pictures[-1]
        one_clock = first.frame_timestamp_domain == last.frame_timestamp_domain
        if one_clock and abs(first.timestamp - last.timestamp) > 600 / min(p.profile.fps() for p in pictures):
            self._unpaired = frames if self._last_stamp is None else None
            return None
        self._last_stamp, self._unpaired = first.timestamp, None
        return self._convert(frames)

    def remainder(self) -> Frame | None:
        """The nearest thing to a frame in a snapshot so short that no colour and depth coincide."""
        return None if self._unpaired is None else self._convert(self._unpaired)

    def _convert(self, frames: Any) -> Frame:
        color, depth = frames.get_color_frame(), frames.get_depth_frame()
        lead = color or depth
        lens = lead.profile.as_video_stream_profile().get_intrinsics()
        frame = Frame(0, lead.timestamp / 1000, Camera(lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy))
        if color:
            frame.color = _to_bgr(color)
        if depth:
            values = np.array((self._align.process(frames).get_depth_frame() if color else depth).get_data())
            unit = depth.get_units()  # metres
            frame.depth = values if math.isclose(unit, 0.001, rel_tol=1e-5) else to_millimetres(values * unit)
        if self._acceleration is not None and (size := np.linalg.norm(self._acceleration)) > 0:
            frame.gravity = -self._acceleration / size  # at rest, an accelerometer feels the support pushing up
        return frame

    def _feel(self, frames: Any) -> None:
        if not (sample := frames.first_or_default(rs.stream.accel)):
            return
        data = sample.as_motion_frame().get_motion_data()
        felt = np.array([data.x, data.y, data.z])
        if lead := frames.get_color_frame() or frames.get_depth_frame():
            # The SDK's matrices are column-major.
            felt = np.reshape(sample.profile.get_extrinsics_to(lead.profile).rotation, (3, 3)).T @ felt
        kept = math.exp(-abs(sample.timestamp - self._felt_at) / 1000 / _SMOOTHING_SECONDS)
        self._acceleration = felt if self._acceleration is None else kept * self._acceleration + (1 - kept) * felt
        self._felt_at = sample.timestamp


def _to_bgr(picture: Any) -> np.ndarray:
    if picture.profile.format() not in _COLORS:
        raise InputError(f"the colour stream is {picture.profile.format().name}; record it as RGB8, BGR8 or YUYV")
    channels, conversion = _COLORS[picture.profile.format()]
    pixels = np.asarray(picture.get_data()).view(np.uint8).reshape(picture.height, picture.width, channels)
    return pixels.copy() if conversion is None else cv2.cvtColor(pixels, conversion)
