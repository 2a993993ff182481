"""The annotated video: H.264 in MP4, which browsers play."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from qqstr_ros.outputs.annotate import Alarms, annotate, canvas
from qqstr_ros.outputs.playtime import Playtime
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.tracks import Tracks

_TICKS = 100  # in a usual frame
_MIN_SIDE, _MAX_SIDE = 640, 1920  # of the longer side: captions need room, and players have limits


class VideoWriter:
    """A picture for each frame, at its own time."""

    def __init__(self, path: Path, fps: float) -> None:
        self._file = path.open("wb")
        self._container = av.open(self._file, "w", format="mp4")
        rate = Fraction(fps).limit_denominator(1001)
        options = {"preset": "veryfast", "crf": "24", "g": "30", "bf": "0"}
        self._stream = self._container.add_stream("libx264", rate, options, pix_fmt="yuv420p")
        self._tick = self._stream.codec_context.time_base = 1 / (_TICKS * rate)
        self._playtime = Playtime(fps)
        self._size: tuple[int, int] | None = None
        self._alarms = Alarms()

    def add(self, frame: Frame, tracks: Tracks) -> None:
        if self._size is None:
            codec = self._stream.codec_context
            codec.width, codec.height = self._size = _video_size(frame.camera.size)
        picture = canvas(frame)
        if frame.camera.size != self._size:
            picture = cv2.resize(picture, self._size)
        scale = np.divide(self._size, frame.camera.size)
        picture = annotate(picture, tracks, self._alarms.update(tracks), scale)
        planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).astype(np.uint8, copy=False)
        shown = av.VideoFrame.from_ndarray(planes, format="yuv420p")
        shown.pts, shown.time_base = round(self._playtime.advance(tracks.stamp) / self._tick), self._tick
        self._mux(shown)

    def _mux(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            packet.duration = _TICKS  # it counts for the last picture only
            self._container.mux(packet)

    def finish(self) -> None:
        if self._size is not None:
            self._mux(None)
        self._container.close()
        self._file.close()

    def close(self) -> None:
        """Let go of a video that will not be finished."""
        for close in (self._container.close, self._file.close):
            with suppress(av.FFmpegError, OSError):
                close()


def _video_size(size: tuple[int, int]) -> tuple[int, int]:
    """H.264 needs even sides."""
    scale = min(max(max(size), _MIN_SIDE), _MAX_SIDE) / max(size)
    width, height = (max(2, round(side * scale / 2) * 2) for side in size)
    return width, height
