"""A RealSense camera, through its SDK's pipeline."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import cv2
import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.errors import InputError, MissingExtraError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.source import DEFAULT_FPS, Source
from qqstr_ros.sources.gravity import GravityFilter
from qqstr_ros.sources.pictures import to_millimetres

try:
    import pyrealsense2 as rs
except ModuleNotFoundError as error:
    raise MissingExtraError("A RealSense camera", "realsense") from error
except ImportError as error:
    raise InputError(f"pyrealsense2 cannot be loaded: {error}; on Debian and Ubuntu it needs libusb-1.0-0") from error

logger = logging.getLogger(__name__)

_DEFAULT_SIZE = (640, 480)
_POLL_MILLISECONDS = 100
_SILENT_SECONDS = 3.0  # without a picture, after which the camera counts as lost
_START_SECONDS = 15.0  # likewise before its first picture, as the SDK itself allows
_STUCK_SECONDS = 1.0  # for which an IMU may repeat its sample
_RETRY_SECONDS = 0.5
_TRIES_WITH_IMU = 2
_MAX_SKEW = 0.6  # frame periods between the colour and the depth of a pair


class RealSense(Source):
    """Live frames until `close`. A camera that is unplugged is waited for. Times are the system clock's."""

    def __init__(self, parameters: CameraParameters, context: Any = None) -> None:
        """`context` is the SDK's, for devices that were added to one by hand."""
        self._parameters = parameters
        self._context = context or rs.context()
        self._closed = threading.Event()
        self._serial = parameters.serial
        self._false_starts = 0  # in a row, with the device there and no picture from it
        device = self._find_device()
        self._serial = _serial_of(device)  # never reconnect to another camera
        super().__init__(f"RealSense {self._serial}")
        self._configure(device)

    def __iter__(self) -> Iterator[Frame]:
        number, complained = 0, False
        while not self._closed.is_set():
            try:
                for frame in self._stream():
                    if complained:
                        logger.info("%s is back", self.name)
                    number, complained = number + 1, False
                    frame.number = number
                    yield frame
            except (RuntimeError, InputError) as error:
                if not complained:
                    logger.warning("%s is lost, and will be waited for: %s", self.name, error)
                complained = True
                self._closed.wait(_RETRY_SECONDS)

    def is_pictures_only(self) -> bool:
        return True

    def close(self) -> None:
        self._closed.set()

    def _stream(self) -> Iterator[Frame]:
        maker = _FrameMaker()
        config = self._configure(self._find_device())
        self._false_starts += 1
        with _running(rs.pipeline(self._context), config) as pipeline:
            heard, patience = time.monotonic(), _START_SECONDS
            while not self._closed.is_set():
                arrived, frames = pipeline.try_wait_for_frames(_POLL_MILLISECONDS)
                if arrived and (frame := maker.make(frames)):
                    yield frame
                    heard, patience, self._false_starts = time.monotonic(), _SILENT_SECONDS, 0
                elif time.monotonic() - heard > patience:
                    raise RuntimeError(f"no picture for {patience:.0f} s")

    def _find_device(self) -> Any:
        """Asked first, as starting a pipeline with no device blocks for 15 s."""
        devices, errors = {}, []
        listed = self._context.query_devices()
        for index in range(len(listed)):
            try:
                devices[_serial_of(listed[index])] = listed[index]
            except RuntimeError as error:  # one that is busy or broken must not keep the others from opening
                errors.append(error)
        if errors and not (self._serial in devices or (devices and not self._serial)):
            raise InputError(f"the RealSense camera cannot be opened: {errors[0]}")
        if not devices:
            raise InputError("no RealSense camera is connected; plug one in, or choose the source topics, file or sim")
        if self._serial and self._serial not in devices:
            raise InputError(f"no RealSense camera has the serial '{self._serial}'; found {', '.join(devices)}")
        return devices[self._serial or next(iter(devices))]

    def _configure(self, device: Any) -> Any:
        size, fps = self._parameters.size or _DEFAULT_SIZE, round(self._parameters.fps or DEFAULT_FPS)
        profiles = [profile for sensor in device.query_sensors() for profile in sensor.get_stream_profiles()]
        colors, depths = _modes(profiles, rs.format.rgb8), _modes(profiles, rs.format.z16)
        carried = [rate for *mode, rate in colors if tuple(mode) == size and rate in {each[2] for each in depths}]
        if not self._parameters.fps and carried and fps not in carried:
            fps = min(carried, key=lambda rate: abs(rate - DEFAULT_FPS))
            if fps != self.fps:
                logger.warning(
                    "RealSense %s runs at %d Hz, as it offers no more here; is it on USB 2?", self._serial, fps
                )
        self.fps = fps
        depth_sizes = [mode[:2] for mode in depths if mode[2] == fps]
        if (*size, fps) not in colors or not depth_sizes:
            rates = {mode[2] for mode in depths}
            offered = ", ".join(f"{w}x{h}@{rate}" for w, h, rate in sorted(colors) if rate in rates) or "nothing"
            raise InputError(f"RealSense {self._serial} has no mode {size[0]}x{size[1]}@{fps}; it offers {offered}")
        config = rs.config()
        config.enable_device(self._serial)
        config.enable_stream(rs.stream.color, *size, rs.format.rgb8, fps)
        depth_size = min(depth_sizes, key=lambda other: np.abs(np.subtract(other, size)).sum())
        config.enable_stream(rs.stream.depth, *depth_size, rs.format.z16, fps)
        # An IMU that the kernel gives no access to holds up the pictures too, so later tries go without it.
        if self._false_starts < _TRIES_WITH_IMU and any(p.stream_type() == rs.stream.accel for p in profiles):
            config.enable_stream(rs.stream.accel)
        return config


class _FrameMaker:
    """The SDK repeats the last picture of one stream whenever another has a new one. Each pair is used once."""

    def __init__(self) -> None:
        self._align = rs.align(rs.stream.color)
        self._gravity = GravityFilter()
        self._felt, self._is_stuck = (-1.0, 0.0), False  # the IMU's latest stamp, and the picture's when it was new
        self._last_timestamp: float | None = None

    def make(self, frames: Any) -> Frame | None:
        """None for a set that holds nothing new, or whose colour and depth are of different moments."""
        color, depth = frames.get_color_frame(), frames.get_depth_frame()
        if not (color and depth) or color.timestamp == self._last_timestamp:
            return None
        one_clock = color.frame_timestamp_domain == depth.frame_timestamp_domain
        if one_clock and abs(color.timestamp - depth.timestamp) / 1000 > _MAX_SKEW / color.profile.fps():
            return None
        self._last_timestamp = color.timestamp
        on_system_clock = color.frame_timestamp_domain != rs.timestamp_domain.hardware_clock
        stamp = round(color.timestamp * 1e6) if on_system_clock else time.time_ns()
        lens = color.profile.as_video_stream_profile().get_intrinsics()
        units = np.asarray(self._align.process(frames).get_depth_frame().get_data())
        return Frame(
            0,
            stamp / 1e9,
            Camera(lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy),
            color=cv2.cvtColor(np.asarray(color.get_data()), cv2.COLOR_RGB2BGR),
            depth=to_millimetres(units * np.float32(depth.get_units())),
            gravity=self._down(frames.first_or_default(rs.stream.accel), color),
            stamp=stamp,
        )

    def _down(self, sample: Any, color: Any) -> np.ndarray | None:
        if not sample:
            return None
        if sample.timestamp != self._felt[0]:
            self._felt, self._is_stuck = (sample.timestamp, color.timestamp), False
        elif color.timestamp - self._felt[1] > 1000 * _STUCK_SECONDS:
            if not self._is_stuck:
                logger.warning("the camera's IMU repeats its last sample; taking gravity from the scene instead")
            self._is_stuck = True
            return None
        felt = sample.as_motion_frame().get_motion_data()
        turn = np.reshape(sample.profile.get_extrinsics_to(color.profile).rotation, (3, 3)).T  # column-major
        return self._gravity.update(turn @ (felt.x, felt.y, felt.z), sample.timestamp / 1000)


@contextmanager
def _running(pipeline: Any, config: Any) -> Iterator[Any]:
    pipeline.start(config)
    try:
        yield pipeline
    finally:
        with suppress(RuntimeError):  # the device may be gone
            pipeline.stop()


def _serial_of(device: Any) -> str:
    return str(device.get_info(rs.camera_info.serial_number))


def _modes(profiles: list[Any], pixel_format: Any) -> set[tuple[int, int, int]]:
    videos = (
        profile.as_video_stream_profile()
        for profile in profiles
        if profile.format() == pixel_format and profile.stream_type() != rs.stream.infrared
    )
    return {(video.width(), video.height(), video.fps()) for video in videos}
