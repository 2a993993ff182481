"""Fills the page's template."""

import base64
import re
import secrets
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import jinja2
import numpy as np

from qqstr_ros.outputs.events import event_record
from qqstr_ros.outputs.report.timeline import Timeline
from qqstr_ros.outputs.story import Story
from qqstr_ros.scene.events import Kind
from qqstr_ros.scene.tracks import STATE_NAMES, Tracks

_CHUNK = 3 << 18  # bytes; a multiple of 3, so that the pieces of base64 join


class Report:
    def __init__(self, title: str, fps: float) -> None:
        self._title, self._fps = title, fps
        self._timeline, self._story = Timeline(fps), Story()
        self._violations: list[dict[str, Any]] = []

    def add(self, tracks: Tracks, size: tuple[int, int]) -> None:
        index = len(self._timeline.times)
        self._violations += [{**event_record(e), "index": index} for e in tracks.events if e.kind == Kind.VIOLATION]
        self._timeline.add(tracks, size)
        self._story.add(tracks)

    def write(self, path: Path, video: Path, summary: dict[str, Any], beside: str) -> None:
        """The video is embedded, unless it stays `beside` the page under that name."""
        timeline = self._timeline
        violations = [{**each, "explanation": timeline.told(each["explanation"])} for each in self._violations]
        templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
        page = templates.get_template("page.html").stream(
            title=self._title,
            summary=summary,
            story=[(self._index_of(line, frame), timeline.told(line)) for frame, line in self._story.episodes()],
            violations=violations,
            beside=beside,
            returns=len(timeline.returns),
            overlap=fmean(timeline.returns) if timeline.returns else None,
            video=_base64(video),
            nonce=secrets.token_hex(16),
            run={
                "fps": self._fps,
                "times": timeline.times,
                "states": STATE_NAMES.tolist(),
                "objects": timeline.objects(),
                "violations": violations,
            },
        )
        with path.open("wb") as file:
            page.dump(file, encoding="utf-8", errors="replace")

    def _index_of(self, line: str, frame: int) -> int:
        """The frame at the first time that a line states. An event is told a little after it happened."""
        stated, times = re.search(r" at (\d+\.\d) s", line), self._timeline.times
        return int(np.abs(np.subtract(times, float(stated[1]))).argmin()) if stated else frame - 1


def _base64(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            yield base64.b64encode(chunk).decode()
