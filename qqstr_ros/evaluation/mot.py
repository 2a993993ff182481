"""MOTA, IDF1 and id switches of the visible rows, by py-motmetrics."""

import motmetrics
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from qqstr_ros.evaluation.matching import boxes_of, frame_slices, overlaps

_LEAST_OVERLAP = 0.5
_PEDESTRIAN = 1
_DISTRACTORS = (2, 7, 8, 12)  # MOTChallenge's classes that are neither to be found nor held against a tracker


def score_identities(truth: pd.DataFrame, tracks: pd.DataFrame) -> dict[str, float]:
    """In percent, but for the count of switches. MOTChallenge's truth is sifted as TrackEval does it."""
    truth, tracks = truth[truth["state"] == "visible"], tracks[tracks["state"] == "visible"]
    counted, distracting = _sift(truth)
    true_ids, ids, true_boxes, boxes = (
        truth["id"].to_numpy(),
        tracks["id"].to_numpy(),
        boxes_of(truth),
        boxes_of(tracks),
    )
    frames = np.union1d(truth["frame"], tracks["frame"])
    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    for true_rows, rows in zip(*(frame_slices(t["frame"].to_numpy(), frames) for t in (truth, tracks)), strict=True):
        overlap = overlaps(true_boxes[true_rows], boxes[rows])
        overlap[overlap < _LEAST_OVERLAP] = 0.0
        i, j = linear_sum_assignment(overlap, maximize=True)
        kept = np.ones(overlap.shape[1], bool)
        kept[j] = ~(distracting[true_rows][i] & (overlap[i, j] > 0))
        overlap = overlap[counted[true_rows]][:, kept]
        distances = np.where(overlap > 0, 1.0 - overlap, np.nan)
        accumulator.update(true_ids[true_rows][counted[true_rows]], ids[rows][kept], distances)
    found = motmetrics.metrics.create().compute(accumulator, metrics=["mota", "idf1", "num_switches"]).iloc[0]
    return {"mota": 100 * found["mota"], "idf1": 100 * found["idf1"], "switches": found["num_switches"]}


def _sift(truth: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    extra = truth.reindex(columns=["considered", "class"])
    classes = extra["class"].where(extra["class"] > 0, _PEDESTRIAN)  # MOT15 has no classes
    return ((extra["considered"] != 0) & (classes == _PEDESTRIAN)).to_numpy(), classes.isin(_DISTRACTORS).to_numpy()
