"""A score that needs no truth: how well each hidden object's return was foreseen."""

import numpy as np
import pandas as pd

from qqstr_ros.evaluation.matching import boxes_of, paired_overlaps
from qqstr_ros.evaluation.permanence import REGION, holds

_SHORTEST = 0.2  # seconds; anything briefer is a detector's miss


def reappearances(tracks: pd.DataFrame) -> pd.DataFrame:
    """A row for each return: the last hidden box against the first visible one. `offset` is in object sizes."""
    rows = tracks.reindex(columns=tracks.columns.union(REGION)).sort_values(["id", "frame"], ignore_index=True)
    visible = rows["state"] == "visible"
    unseen = rows["time"] - rows["time"].where(visible).groupby(rows["id"]).ffill()
    returns = visible & (rows["id"] == rows["id"].shift()) & (unseen.shift() >= _SHORTEST)
    after, before = rows[returns], rows[returns.shift(-1, fill_value=False)]
    seen, foreseen = boxes_of(after), boxes_of(before)
    centers = seen[:, :2] + seen[:, 2:] / 2
    offsets = np.linalg.norm(foreseen[:, :2] + foreseen[:, 2:] / 2 - centers, axis=1)
    table = after[["frame", "id", "label"]].assign(
        was=before["state"].to_numpy(),
        seconds=unseen[before.index].to_numpy(),
        confidence=before["confidence"].to_numpy(),
        iou=100 * np.nan_to_num(paired_overlaps(seen, foreseen, 0.0)),
        offset=offsets / np.sqrt(np.maximum(seen[:, 2] * seen[:, 3], 1.0)),
        in_region=100 * holds(before[REGION].to_numpy(float), centers),
    )
    # From outside the picture there is no box to compare.
    return table[table["was"] != "out_of_view"].sort_values(["frame", "id"], ignore_index=True)
