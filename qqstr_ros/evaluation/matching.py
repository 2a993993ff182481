"""Which track stands for which true object."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from qqstr_ros.scene.boxes import Box, iou
from qqstr_ros.scene.compiled import kernel

BOX = ["x", "y", "w", "h"]
_LEAST_OVERLAP = 0.3
_FIRST_LOOK = 5  # matched frames that decide an object's track


@kernel
def _corners(box: np.ndarray, pad: float) -> Box:
    return box[0], box[1], box[0] + box[2] + pad, box[1] + box[3] + pad


@kernel
def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n, m) IoU of x, y, w, h boxes."""
    result = np.zeros((len(first), len(second)))
    for i in range(len(first)):
        for j in range(len(second)):
            result[i, j] = iou(_corners(first[i], 0.0), _corners(second[j], 0.0))
    return result


@kernel
def paired_overlaps(first: np.ndarray, second: np.ndarray, pad: float) -> np.ndarray:
    """(n,) IoU of each box with its partner, once `pad` is added to widths and heights."""
    return np.array([iou(_corners(first[i], pad), _corners(second[i], pad)) for i in range(len(first))])


def boxes_of(table: pd.DataFrame) -> np.ndarray:
    return np.array(table[BOX].to_numpy(float), order="C")


def frame_slices(frames: np.ndarray, wanted: np.ndarray) -> list[slice]:
    """The rows of each wanted frame, in a table that is sorted by frame."""
    starts, ends = frames.searchsorted(wanted), frames.searchsorted(wanted, "right")
    return [slice(start, end) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def sightings(truth: pd.DataFrame, tracks: pd.DataFrame) -> pd.DataFrame:
    """frame, id, track: in each frame, visible objects paired one to one with visible tracks by overlap."""
    truth, tracks = truth[truth["state"] == "visible"], tracks[tracks["state"] == "visible"]
    true_boxes, boxes, frames = boxes_of(truth), boxes_of(tracks), np.unique(truth["frame"])
    partner = np.full(len(truth), -1)
    true_slices, slices = (frame_slices(table["frame"].to_numpy(), frames) for table in (truth, tracks))
    for true_rows, rows in zip(true_slices, slices, strict=True):
        overlap = overlaps(true_boxes[true_rows], boxes[rows])
        i, j = linear_sum_assignment(overlap, maximize=True)
        partner[true_rows][i] = np.where(overlap[i, j] >= _LEAST_OVERLAP, j + rows.start, -1)
    found = partner >= 0
    return truth.loc[found, ["frame", "id"]].assign(track=tracks["id"].to_numpy()[partner[found]])


def first_tracks(seen: pd.DataFrame) -> dict[int, int]:
    """For each true id, the track that was on it when it was first seen."""
    first = seen.groupby("id").head(_FIRST_LOOK)
    return dict(first.value_counts(["id", "track"], ascending=True).index.tolist())
