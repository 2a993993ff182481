"""A recording, played at the pace at which it was taken."""

import threading
import time
from collections.abc import Callable, Iterator

from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.source import Source


class Playback(Source):
    """It stands still while `is_on` is false. If it falls behind it does not hurry to catch up."""

    def __init__(self, recording: Source, loop: bool, is_on: Callable[[], bool]) -> None:
        super().__init__(recording.name, recording.fps)
        self.position = 0  # frames of this pass that have been played; set it to resume
        self._recording, self._loop, self._is_on = recording, loop, is_on
        self._closed = threading.Event()

    def __iter__(self) -> Iterator[Frame]:
        yield from self._play()
        while self._loop and self.position and not self._closed.wait(1 / self.fps):
            self.position = 0
            yield from self._play()

    def is_pictures_only(self) -> bool:
        return self._recording.is_pictures_only()

    def close(self) -> None:
        self._closed.set()
        self._recording.close()

    def _play(self) -> Iterator[Frame]:
        due, last = 0.0, None
        for frame in self._recording:
            self.dropped = self._recording.dropped
            if self._closed.is_set():
                return
            if frame.number <= self.position:
                continue
            step = 0.0 if last is None else max(frame.time - last, 0.0)
            due, last = max(due + step, time.monotonic() - step), frame.time
            self._closed.wait(due - time.monotonic())
            while not self._is_on() and not self._closed.wait(0.02):
                due = time.monotonic()
            self.position = frame.number
            yield frame
