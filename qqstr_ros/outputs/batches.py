"""Joins the tracks of many frames, as writing them a frame at a time would cost more than tracking them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from qqstr_ros.scene.tracks import TRACK, Tracks

_BATCH_BYTES = 1 << 22
_BATCH_FRAMES = 1 << 13


@dataclass(frozen=True, slots=True)
class Batch:
    """The rows of consecutive frames."""

    frame: np.ndarray  # for each row
    time: np.ndarray
    rows: np.ndarray  # of TRACK
    vocabulary: Sequence[str]


class Batcher:
    def __init__(self, write: Callable[[Batch], None]) -> None:
        self._write = write
        self._vocabulary: Sequence[str] = ()
        self._rows = bytearray()
        self._frames: list[int] = []
        self._times: list[float] = []
        self._counts: list[int] = []

    def add(self, tracks: Tracks) -> None:
        if tracks.vocabulary is not self._vocabulary:
            if list(tracks.vocabulary[: len(self._vocabulary)]) != list(self._vocabulary):
                self.flush()
            self._vocabulary = tracks.vocabulary
        self._rows += tracks.rows.tobytes()
        self._frames.append(tracks.number)
        self._times.append(tracks.stamp)
        self._counts.append(len(tracks.rows))
        if len(self._rows) > _BATCH_BYTES or len(self._counts) > _BATCH_FRAMES:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            counts = np.array(self._counts)
            frame, time = np.repeat(self._frames, counts), np.repeat(np.array(self._times, dtype=float), counts)
            self._write(Batch(frame, time, np.frombuffer(self._rows, TRACK), self._vocabulary))
        self._rows, self._frames, self._times, self._counts = bytearray(), [], [], []
