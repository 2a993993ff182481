"""Reads a detections file: all of it is checked at once, then it is served a frame at a time."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import MAX_BOXES_A_FRAME, MAX_LABEL_LENGTH, MAX_LABELS
from qqstr_ros.sources.table import Rows, Table

_ORDER = ("frame", "id", "x", "y", "w", "h", "conf", "label")
_ROW = np.dtype([("frame", "i4"), ("label", "i4"), ("box", "f8", 4), ("score", "f8")])
_FAR = 1e6  # pixels
_ENOUGH = 20  # boxes
_BATCH = 1 << 14  # rows


class DetectionsFile:
    """The checked rows wait in a temporary file, so that memory does not grow with the input."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.last_frame = 0
        self.reach = np.zeros(2)  # the right and bottom edge within which nearly all boxes lie
        self._labels: dict[str, int] = {}
        self._top_score = 0.0
        self._scores = np.zeros(2, int)  # how many are at most 1, and how many are more
        self._stray: InputError | None = None  # the first score above 1
        self._boxes = np.zeros(2, int)  # how many there are under no header, and how many of those could be corners
        self._moments = np.zeros((5, 5))  # sums of products of 1, x, y, w and h
        self._store = tempfile.TemporaryFile()  # noqa: SIM115  (closed by close)
        try:
            self._load(Table(path, _ORDER, needed=6))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._store.close()

    def frames(self, length: int) -> Iterator[Detections]:
        """Frames 1 to `length`, the empty ones too."""
        names = np.array(list(self._labels), dtype=object)
        scale = 0.01 if self._in_percent else 1.0
        number = 0
        for rows in self._whole_frames():
            boxes, labels = np.ascontiguousarray(rows["box"]), names[rows["label"]].tolist()
            scores = np.clip(rows["score"] * scale, 0.0, 1.0)
            starts = [0, *(np.flatnonzero(np.diff(rows["frame"])) + 1).tolist()]
            for frame, start, end in zip(rows["frame"][starts].tolist(), starts, [*starts[1:], len(rows)], strict=True):
                if frame > number + 1:
                    yield from _empty(frame - number - 1)
                number = frame
                yield Detections(boxes[start:end], scores[start:end], labels[start:end])
        yield from _empty(length - number)

    @property
    def seems_corners(self) -> bool:
        """With no header: the sizes nearly always exceed the places, and follow them."""
        count, possible = self._boxes
        if count < _ENOUGH or possible < 0.98 * count:
            return False
        mean = self._moments[0, 1:] / count
        spread = self._moments[1:, 1:] / count - np.outer(mean, mean)
        return bool(spread[0, 2] + spread[1, 3] > 0.5 * (spread[0, 0] + spread[1, 1]) > 1)

    @property
    def _in_percent(self) -> bool:
        return 10 < self._top_score <= 100

    def _load(self, table: Table) -> None:
        in_order, latest = True, 0
        for block in map(self._without_placeholders, table):
            if len(block):
                rows = self._convert(block)
                in_order &= bool(rows["frame"][0] >= latest and (np.diff(rows["frame"]) >= 0).all())
                latest = rows["frame"][-1]
                self._survey(rows, block)
                self._store.write(rows.data)
        if self._stray and self._top_score > 10 and self._scores[1] < 0.2 * self._scores[0]:
            raise self._stray
        self._store.flush()
        if not in_order:
            stored = np.memmap(self._store, _ROW, "r+")
            stored[:] = stored[np.argsort(stored["frame"], kind="stable")]
        for rows in self._whole_frames():
            self._refuse_crowds(rows["frame"])

    def _without_placeholders(self, block: Rows) -> Rows:
        """A row with a frame number and no box says that nothing was seen in that frame."""
        blank = block.lacking_boxes()
        if not blank.any():
            return block
        self.last_frame = max(self.last_frame, int(block.frames().max()))
        return Rows(block.table, block.cells.filter(~blank))

    def _convert(self, block: Rows) -> np.ndarray:
        rows = np.empty(len(block), _ROW)
        rows["frame"] = block.frames()
        rows["box"] = block.boxes()
        scores = block.numbers("conf", blank=1.0) if "conf" in block.table else np.ones(len(block))
        rows["score"] = np.where(scores == -1, 1.0, scores)  # MOTChallenge's mark for "not given"
        rows["label"] = self._label_indices(block)
        return rows

    def _label_indices(self, block: Rows) -> np.ndarray | int:
        layout = block.table.layout
        # MOTChallenge's own files have ten columns, the eighth of which is a world coordinate.
        if "label" not in block.table or (not layout.header and layout.width > len(_ORDER) + 1):
            return self._labels.setdefault("", 0)
        labels = block.text("label")
        labels = labels if layout.header else labels.replace("-1", "")
        for label in labels.unique(maintain_order=True).to_list():
            if len(label) > MAX_LABEL_LENGTH:
                block.refuse((labels == label).to_numpy(), f"is longer than {MAX_LABEL_LENGTH} characters", "label")
            if self._labels.setdefault(label, len(self._labels)) >= MAX_LABELS:
                block.refuse((labels == label).to_numpy(), f"is beyond the limit of {MAX_LABELS:,} labels", "label")
        return labels.cast(pl.Enum(list(self._labels))).to_physical().to_numpy()

    def _survey(self, rows: np.ndarray, block: Rows) -> None:
        self.last_frame = max(self.last_frame, int(rows["frame"].max()))
        self._top_score = rows["score"].max(initial=self._top_score, where=np.isfinite(rows["score"]))
        high = np.isfinite(rows["score"]) & (rows["score"] > 1)
        self._scores += (~high).sum(), high.sum()
        if self._stray is None and (stray := high & (rows["score"] > 10)).any():
            self._stray = block.refusal(stray, "is far above the other scores, which lie from 0 to 1", "conf")
        boxes = rows["box"][(np.abs(rows["box"]) < _FAR).all(axis=1)]
        if not block.table.layout.header:
            terms = np.c_[np.ones(len(boxes)), boxes]
            self._boxes += len(boxes), (boxes[:, 2:] > boxes[:, :2]).all(axis=1).sum()
            self._moments += terms.T @ terms
        if len(boxes):
            corners = np.quantile(boxes[:, :2] + boxes[:, 2:], 0.995, axis=0, method="lower")
            self.reach = np.maximum(self.reach, corners)

    def _refuse_crowds(self, frames: np.ndarray) -> None:
        crowded = frames[MAX_BOXES_A_FRAME:] == frames[:-MAX_BOXES_A_FRAME]
        if crowded.any():
            frame = frames[np.argmax(crowded)]
            raise InputError(f"{self.path}, frame {frame}: more than the limit of {MAX_BOXES_A_FRAME:,} boxes a frame")

    def _whole_frames(self) -> Iterator[np.ndarray]:
        """Batches of rows that end where a frame ends."""
        offset = 0
        while True:
            self._store.seek(offset)
            rows = np.frombuffer(self._store.read(_BATCH * _ROW.itemsize), _ROW)
            if not len(rows):
                return
            if len(rows) == _BATCH:
                rows = rows[: rows["frame"].searchsorted(rows["frame"][-1]) or _BATCH]
            offset += rows.nbytes
            yield rows


def _empty(count: int) -> Iterator[Detections]:
    boxes, scores = np.empty((0, 4)), np.empty(0)
    return (Detections(boxes, scores, []) for _ in range(count))
