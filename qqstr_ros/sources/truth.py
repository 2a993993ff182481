"""Reads a truth table, a tracks.csv, or MOTChallenge's gt.txt."""

from pathlib import Path

import numpy as np
import pandas as pd

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.text import suggest
from qqstr_ros.scene.tracks import NO_PARENT, STATE_NAMES
from qqstr_ros.sources.table import Rows, Table

_MOT_ORDER = ("frame", "id", "x", "y", "w", "h", "considered", "class", "visibility")
_NUMBERS = ("time", "considered", "class", "visibility", "regionx", "regiony", "regionw", "regionh")


def read_truth(path: Path, allow_empty: bool = False) -> pd.DataFrame:
    """The columns frame, id, label, x, y, w, h, state, parent, px, py, pz, sorted by frame and id.

    An absent label is empty, a state visible, a parent NO_PARENT and a position NaN. The columns time, confidence
    and region_x to region_h of tracks.csv, and considered, class and visibility of gt.txt, follow where they exist.
    """
    table = Table(Path(path), _MOT_ORDER, needed=6)
    table.require("frame", "id")
    blocks = [_convert(rows) for rows in table]
    if not (allow_empty or any(len(block) for block in blocks)):
        raise InputError(f"{path}: the table has no rows")
    truth = pd.concat(blocks).sort_values(["frame", "id"], kind="stable", ignore_index=True)
    if (repeats := truth[truth.duplicated(["frame", "id"])]).size:
        first = repeats.iloc[0]
        raise InputError(f"{path}, line {first['line']}: id {first['id']} is in frame {first['frame']} twice")
    return truth.drop(columns="line")


def _convert(rows: Rows) -> pd.DataFrame:
    table = rows.table
    states = _states(rows) if "state" in table else np.full(len(rows), "visible")
    boxes = rows.boxes(blank=np.nan)
    if (wrong := ~np.isfinite(boxes).all(axis=1) & ~np.isin(states, ["out_of_view", "lost"])).any():
        rows.refuse(wrong, "the box is incomplete")
    columns = {
        "frame": rows.frames(),
        "id": _ids(rows, "id"),
        "label": _labels(rows) if "label" in table else "",
        **dict(zip("xywh", boxes.T, strict=True)),
        "state": states,
        "parent": _ids(rows, "parent", NO_PARENT) if "parent" in table else NO_PARENT,
        **{name: rows.numbers(name, np.nan) if name in table else np.nan for name in ("px", "py", "pz")},
        **{name.replace("region", "region_"): rows.numbers(name, np.nan) for name in _NUMBERS if name in table},
        **({"confidence": rows.numbers("conf", np.nan)} if "conf" in table else {}),
        "line": rows.cells["line"].to_numpy(),
    }
    return pd.DataFrame(columns)


def _ids(rows: Rows, name: str, blank: float | None = None) -> np.ndarray:
    ids = rows.numbers(name, blank)
    ids = ids if blank is None else np.where(np.isnan(ids), blank, ids)
    if (wrong := (ids != np.floor(ids)) | (np.abs(ids) > 2**53)).any():
        rows.refuse(wrong, "is not a whole number", name)
    return ids.astype(np.int64)


def _labels(rows: Rows) -> list[str]:
    """Less the apostrophe with which tracks.csv keeps a spreadsheet from running a label as a formula."""
    return rows.text("label").str.replace(r"^'([-=+@])", "$1").to_list()


def _states(rows: Rows) -> np.ndarray:
    states = np.array(rows.text("state").str.to_lowercase().str.replace_all(r"[\s-]+", "_").to_list(), dtype=str)
    if (wrong := ~np.isin(states, STATE_NAMES)).any():
        rows.refuse(wrong, f"is not a state; {suggest(states[wrong][0], STATE_NAMES.tolist())}", "state")
    return states
