"""A RealSense camera, or a recording that its SDK made, through the SDK's own pipeline."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from qqstr_ros.scene.errors import InputError, MissingExtraError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.source import DEFAULT_FPS, Source
from qqstr_ros.sources.pictures import resized

try:
    import pyrealsense2 as rs

    from qqstr_ros.sources.realsense_frames import FrameMaker
except ModuleNotFoundError as error:
    raise MissingExtraError("A RealSense camera or recording", "realsense") from error
except ImportError as error:
    raise InputError(f"pyrealsense2 cannot be loaded: {error}; on Debian and Ubuntu it needs libusb-1.0-0") from error

logger = logging.getLogger(__name__)

_DEFAULT_SIZE = (640, 480)
_POLL_MILLISECONDS = 100
_SILENT_SECONDS = 3.0  # without a picture, after which the camera counts as lost
_RETRY_SECONDS = 0.5


class RealSense(Source):
    """Live frames until `close`. A camera that is unplugged is waited for. Times are the system clock's."""

    def __init__(self, parameters: CameraParameters, context: Any = None) -> None:
        """`context` is the SDK's, for devices that were added to one by hand."""
        self._parameters = parameters
        self._context = context or rs.context()
        self._closed = threading.Event()
        self._serial = parameters.serial
        device = self._find_device()
        self._serial = _serial_of(device)  # never reconnect to another camera
        self._configure(device)
        super().__init__(f"RealSense {self._serial}", parameters.fps or DEFAULT_FPS)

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

    def close(self) -> None:
        self._closed.set()

    def _stream(self) -> Iterator[Frame]:
        maker, heard = FrameMaker(), time.monotonic()
        with _running(rs.pipeline(self._context), self._configure(self._find_device())) as pipeline:
            while not self._closed.is_set():
                arrived, frames = pipeline.try_wait_for_frames(_POLL_MILLISECONDS)
                if arrived and (frame := maker.make(frames)):
                    if frames.get_color_frame().frame_timestamp_domain == rs.timestamp_domain.hardware_clock:
                        frame.time = time.time()
                    yield frame
                    heard = time.monotonic()
                elif time.monotonic() - heard > _SILENT_SECONDS:
                    raise RuntimeError(f"no picture for {_SILENT_SECONDS:.0f} s")

    def _find_device(self) -> Any:
        """Asked first, as starting a pipeline with no device blocks for 15 s."""
        try:
            devices = {_serial_of(device): device for device in self._context.query_devices()}
        except RuntimeError as error:
            raise InputError(f"the RealSense camera cannot be opened: {error}") from error
        if not devices:
            raise InputError("no RealSense camera is connected; plug one in, or choose the source topics, file or sim")
        if self._serial and self._serial not in devices:
            raise InputError(f"no RealSense camera has the serial '{self._serial}'; found {', '.join(devices)}")
        return devices[self._serial or next(iter(devices))]

    def _configure(self, device: Any) -> Any:
        size, fps = self._parameters.size or _DEFAULT_SIZE, round(self._parameters.fps or DEFAULT_FPS)
        profiles = [profile for sensor in device.query_sensors() for profile in sensor.get_stream_profiles()]
        colors, depths = _modes(profiles, rs.format.rgb8), _modes(profiles, rs.format.z16)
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
        if any(profile.stream_type() == rs.stream.accel for profile in profiles):
            config.enable_stream(rs.stream.accel)
        return config


class RealSenseRecording(Source):
    """A .bag or .db3 of the RealSense Viewer or SDK, whose depth is not yet aligned."""

    def __init__(self, path: Path, parameters: CameraParameters) -> None:
        self._path, self._parameters = path, parameters
        with self._explained():
            streams = self._configure().resolve(rs.pipeline_wrapper(rs.pipeline())).get_streams()
        rates = {profile.stream_type(): profile.fps() for profile in streams}
        if not (fps := rates.get(rs.stream.color) or rates.get(rs.stream.depth)):
            raise InputError(f"{path}: the recording has neither colour nor depth")
        super().__init__(path.stem, parameters.fps or fps)

    def __iter__(self) -> Iterator[Frame]:
        number = 0
        with self._explained():
            for number, frame in enumerate(self._play(), 1):
                frame.number = number
                if self._parameters.fps:
                    frame.time = (number - 1) / self.fps
                yield resized(frame, self._parameters.size)
        if not number:
            raise InputError(f"{self._path}: the recording has no complete frame")

    def _play(self) -> Iterator[Frame]:
        maker, config, pipeline = FrameMaker(), self._configure(), rs.pipeline()
        playback = config.resolve(rs.pipeline_wrapper(pipeline)).get_device().as_playback()
        playback.set_real_time(False)  # before the start, or frames are dropped on a busy machine
        with _running(pipeline, config):
            while True:
                stopped = playback.current_status() == rs.playback_status.stopped
                arrived, frames = pipeline.try_wait_for_frames(_POLL_MILLISECONDS)
                if arrived and (frame := maker.make(frames)):
                    yield frame
                elif stopped and not arrived:
                    break
        if frame := maker.remainder():
            yield frame

    def _configure(self) -> Any:
        config = rs.config()
        config.enable_device_from_file(str(self._path), repeat_playback=False)
        config.enable_all_streams()
        return config

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            raise InputError(
                f"{self._path}: the RealSense SDK cannot play it ({' '.join(str(error).split())})"
            ) from error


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
