"""The rows of tracks.csv, and of MOTChallenge's result format."""

import io

import numpy as np
import polars as pl

from qqstr_ros.outputs.batches import Batch
from qqstr_ros.scene.tracks import NO_PARENT, ROLE_NAMES, STATE_NAMES, State

TRACKS_HEADER = (
    b"frame,time,id,label,x,y,w,h,state,parent,confidence,px,py,pz,role,region_x,region_y,region_w,region_h\n"
)


def track_lines(batch: Batch) -> bytes:
    rows = batch.rows
    return _csv(
        batch.frame,
        np.round(batch.time, 6),
        rows["id"],
        _words([as_text(label) or None for label in batch.vocabulary] or [None], rows["label"]),
        *_rounded(rows["box"], 2),
        _words(STATE_NAMES.tolist(), rows["state"]),
        pl.Series(np.ascontiguousarray(rows["parent"])).replace(NO_PARENT, None),
        np.round(rows["confidence"], 3),
        *_rounded(rows["position"], 4),
        _words(ROLE_NAMES.tolist(), rows["role"]),
        *_rounded(rows["region"], 1),
    )


def mot_lines(batch: Batch) -> bytes:
    visible = batch.rows["state"] == State.VISIBLE
    rows = batch.rows[visible]
    unused = np.full(len(rows), -1)
    confidence = np.round(rows["confidence"], 3)
    return _csv(batch.frame[visible], rows["id"], *_rounded(rows["box"], 2), confidence, unused, unused, unused)


def as_text(label: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text."""
    return f"'{label}" if label.lstrip().startswith(("=", "+", "-", "@")) else label


def _words(words: list[str | None], indices: np.ndarray) -> pl.Series:
    return pl.Series(words, dtype=pl.String).gather(indices.astype(np.uint32))


def _rounded(vectors: np.ndarray, decimals: int) -> np.ndarray:
    return np.round(np.ascontiguousarray(vectors.T), decimals) + 0.0  # adding zero turns -0.0 into 0.0


def _csv(*columns: np.ndarray | pl.Series) -> bytes:
    text = io.BytesIO()
    table = pl.DataFrame({str(index): column for index, column in enumerate(columns)}, nan_to_null=True)
    table.write_csv(text, include_header=False)
    return text.getvalue()
