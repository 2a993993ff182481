"""Frames from a video file, at the times that the file gives them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.limits import MAX_PICTURE_SIDE, require_picture_size
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.source import DEFAULT_FPS, Source
from qqstr_ros.sources.ahead import read_ahead
from qqstr_ros.sources.pictures import resized

# Left to itself, FFmpeg would follow a playlist onto the network, and decode any size to find out what it is.
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,gif,h264,hevc,mjpeg,mxf,nut,yuv4mpegpipe",
    "max_pixels": str(MAX_PICTURE_SIDE**2),
}
# Before 19, which Python 3.10 cannot have, PyAV refuses a file whose tags are not UTF-8.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
_SLACK = 0.1  # seconds, beyond a frame, by which a container's duration may exceed that of its streams


class VideoSource(Source):
    def __init__(self, path: Path, parameters: CameraParameters) -> None:
        self._path, self._parameters = path, parameters
        with self._open() as container:
            stream = container.streams.video[0]
            require_picture_size(stream.codec_context.width, stream.codec_context.height, path)
            fps = parameters.fps or float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
            super().__init__(path.stem, fps, self._count_frames(container))

    def __iter__(self) -> Iterator[Frame]:
        return read_ahead(self._decode())

    def _decode(self) -> Iterator[Frame]:
        number, start, time = 0, None, 0.0
        with self._open() as container:
            stream = container.streams.video[0]
            # AVI does not record when reordered frames are shown.
            counted = self._parameters.fps or (container.format.name == "avi" and stream.codec_context.has_b_frames)
            stream.codec_context.options = {"err_detect": "explode", "max_pixels": _OPTIONS["max_pixels"]}
            try:
                for number, picture in enumerate(container.decode(stream), 1):
                    start = picture.time if start is None else start
                    if counted or picture.time is None or start is None:
                        time = (number - 1) / self.fps
                    else:
                        time = max(time, picture.time - start)  # time that goes back would reset the tracker
                    color = np.ascontiguousarray(np.rot90(picture.to_ndarray(format="bgr24"), picture.rotation // 90))
                    camera = Camera.typical(color.shape[1], color.shape[0])
                    yield resized(Frame(number, time, camera, color), self._parameters.size)
            except av.FFmpegError as error:
                raise InputError(f"{self._path}, frame {number + 1}: the video is cut short or corrupt") from error
        if not number:
            raise InputError(f"{self._path}: the video has no frame that can be decoded")

    @contextmanager
    def _open(self) -> Iterator[InputContainer]:
        try:
            with av.open(str(self._path.absolute()), options=_OPTIONS, **_ANY_TAGS) as container:
                if not container.streams.video or not container.streams.video[0].codec_context:
                    raise InputError(f"{self._path}: holds no video that can be decoded")
                yield container
        except PermissionError:
            raise
        except av.FFmpegError as error:
            raise InputError(f"{self._path}: not a video, a bag or a detections table, or cut short") from error

    def _count_frames(self, container: InputContainer) -> int:
        """Without decoding, so that a file that ends early is refused at once."""
        stream = container.streams.video[0]
        count, shown, end = 0, 0, 0.0
        for packet in container.demux():
            if packet.stream is stream and packet.size:
                if packet.is_corrupt:
                    raise InputError(f"{self._path}, frame {count + 1}: the video is cut short or corrupt")
                count, shown = count + 1, shown + (not packet.is_discard)
            if (moment := packet.dts if packet.pts is None else packet.pts) is not None:
                end = max(end, float((moment + (packet.duration or 0)) * packet.time_base))
        # Edit lists and skipped frames make the declared count alone unreliable.
        declared = (container.duration or 0) / av.time_base
        if stream.frames and stream.average_rate and container.format.name == "avi":
            declared = float(stream.frames / stream.average_rate)
        if end < declared - 1.5 / float(stream.average_rate or DEFAULT_FPS) - _SLACK * (count >= stream.frames):
            raise InputError(
                f"{self._path}, frame {count + 1}: the video is cut short, at {end:.1f} of {declared:.1f} s"
            )
        return shown
