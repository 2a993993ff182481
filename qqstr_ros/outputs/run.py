"""Writes one run's folder."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from typing_extensions import Self

from qqstr_ros.outputs.batches import Batch, Batcher
from qqstr_ros.outputs.events import event_line
from qqstr_ros.outputs.staging import Staging
from qqstr_ros.outputs.tables import TRACKS_HEADER, mot_lines, track_lines
from qqstr_ros.scene.events import Kind
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.source import DEFAULT_FPS
from qqstr_ros.scene.tracks import Tracks

if TYPE_CHECKING:
    from qqstr_ros.outputs.report.page import Report
    from qqstr_ros.outputs.video import VideoWriter

LARGEST_EMBEDDED = 20_000_000  # bytes of video in the page; a much larger one crashes the tab
FILES = {
    "tracks.csv": re.escape(TRACKS_HEADER),
    "events.jsonl": rb'\Z|\{"frame"',
    "mot.txt": None,
    "video.mp4": None,
    "report.html": None,
    "report.mp4": None,
    "summary.json": rb'\{\s+"frames": .*"plausible": ',
}


@dataclass(slots=True)
class Tally:
    """What the summary needs of a run beyond its tracks."""

    dropped: Counter[str] = field(default_factory=Counter)  # by reason
    surprise: float = 0.0  # the highest of any frame
    checked: bool = False  # whether any frame could be held against the expectations


class RunWriter:
    """A context manager. The files appear when it ends without an error; until then an earlier run's stay whole."""

    def __init__(
        self,
        folder: Path,
        fps: float = DEFAULT_FPS,
        *,
        video: bool = False,
        report: bool = False,
        mot: bool = False,
        inputs: Sequence[Path] = (),
    ) -> None:
        self.folder, self._inputs = Path(folder), inputs
        self.tally = Tally()
        self._fps = fps
        self._wants_video, self._wants_report, self._wants_mot = video, report, mot
        self._batcher = Batcher(self._write)
        self._frames = self._violations = 0
        self._first_stamp: int | None = None
        self._ids = np.zeros(0, dtype=bool)  # whether each id has had a row
        self._video: VideoWriter | None = None
        self._report: Report | None = None

    def __enter__(self) -> Self:
        self._staging = Staging(self.folder, FILES, self._inputs)
        with ExitStack() as self._files:
            self._files.push(self._discard_on_error)
            optional = {"video.mp4": self._wants_video, "report.html": self._wants_report, "mot.txt": self._wants_mot}
            optional["report.mp4"] = self._wants_report and not self._wants_video
            self._staging.require_room(name for name in FILES if optional.get(name, True))
            self._tracks, self._events = self._open("tracks.csv"), self._open("events.jsonl")
            self._tracks.write(TRACKS_HEADER)
            self._mot = self._open("mot.txt") if self._wants_mot else None
            self._open_pictures()
            self._files = self._files.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: Any) -> None:
        if kind is not None:
            self._files.__exit__(kind, *error)
            return
        with self._files:
            self._finish()
        try:
            self._staging.publish()
        finally:
            self._staging.discard()

    def add(self, frame: Frame, tracks: Tracks) -> None:
        if not self._frames:
            self._first_stamp = frame.stamp
        self._frames += 1
        self._batcher.add(tracks)
        self.tally.checked = self.tally.checked or tracks.evidence.shows_empty_space
        for event in tracks.events:
            self._events.write(event_line(event))
            if event.kind == Kind.VIOLATION:
                self._violations += 1
                self.tally.surprise = max(self.tally.surprise, event.confidence)
        if self._video:
            self._video.add(frame, tracks)
        if self._report:
            self._report.add(tracks, frame.camera.size)

    @property
    def summary(self) -> dict[str, Any]:
        """Complete once the run has ended."""
        return {
            "frames": self._frames,
            "objects": int(self._ids.sum()),
            "violations": self._violations,
            "plausible": not self._violations if self.tally.checked or self._violations else None,
            "surprise": round(float(self.tally.surprise), 3),
            "dropped": {reason: int(count) for reason, count in sorted(self.tally.dropped.items()) if count},
            **({} if self._first_stamp is None else {"first_stamp": self._first_stamp / 1e9}),
        }

    def _open(self, name: str) -> BinaryIO:
        return self._files.enter_context(self._staging.path(name).open("wb"))

    def _open_pictures(self) -> None:
        """Imported here, as a run that writes only tables starts sooner without them."""
        if self._wants_video or self._wants_report:
            from qqstr_ros.outputs.video import VideoWriter

            self._video = VideoWriter(self._staging.path("video.mp4"), self._fps)
            self._files.callback(self._video.close)
        if self._wants_report:
            from qqstr_ros.outputs.report.page import Report

            self._report = Report(self.folder.name, self._fps)

    def _write(self, batch: Batch) -> None:
        ids = batch.rows["id"]
        self._ids = np.pad(self._ids, (0, max(0, ids.max() + 1 - len(self._ids))))
        self._ids[ids] = True
        self._tracks.write(track_lines(batch))
        if self._mot:
            self._mot.write(mot_lines(batch))

    def _finish(self) -> None:
        self._batcher.flush()
        video = self._staging.path("video.mp4")
        if self._video:
            self._video.finish()
        if self._report:
            name = "video.mp4" if self._wants_video else "report.mp4"
            beside = name * (video.stat().st_size > LARGEST_EMBEDDED)
            kept = video.replace(self._staging.path(beside)) if beside else video
            self._report.write(self._staging.path("report.html"), kept, self.summary, beside)
        if not self._wants_video:
            video.unlink(missing_ok=True)
        self._staging.path("summary.json").write_text(json.dumps(self.summary, indent=2) + "\n")

    def _discard_on_error(self, kind: type[BaseException] | None, *error: Any) -> None:
        if kind is not None:
            self._staging.discard()
