"""How well tracks follow an object through every state."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from qqstr_ros.evaluation.matching import BOX, boxes_of, first_tracks, paired_overlaps, sightings
from qqstr_ros.scene.tracks import NO_PARENT, STATE_NAMES, TRACK, Tracks

HIDDEN = ["occluded", "contained", "carried"]
STATES = ["visible", *HIDDEN]
POSITION = ["px", "py", "pz"]
REGION = ["region_x", "region_y", "region_w", "region_h"]


def tracks_table(run: Iterable[Tracks]) -> pd.DataFrame:
    """The columns of tracks.csv that are scored."""
    parts = [(tracks.number, tracks.rows.tobytes(), len(tracks)) for tracks in run]
    rows = np.frombuffer(b"".join(part[1] for part in parts), TRACK)
    return pd.DataFrame(
        {
            "frame": np.repeat([part[0] for part in parts], [part[2] for part in parts]),
            "id": rows["id"],
            **dict(zip(BOX, rows["box"].T, strict=True)),
            "state": STATE_NAMES[rows["state"]],
            "parent": rows["parent"],
            "confidence": rows["confidence"],
            **dict(zip(POSITION, rows["position"].T, strict=True)),
            **dict(zip(REGION, rows["region"].T, strict=True)),
        }
    )


def compare(
    truth: pd.DataFrame, tracks: pd.DataFrame, ids: Collection[int] = (1,), *, pad: float = 0.0, relink: bool = False
) -> pd.DataFrame:
    """The truth's rows of some objects, each beside its track's row, whose columns end in `_track`.

    An object is scored from its first visible frame on, while it is in the picture. Its track is the one that it
    first got, so a change of id scores zero from then on; with `relink`, it is the one last seen on it.
    `pad` is added to widths and heights: LA-CATER's evaluator adds 1.
    """
    seen = sightings(truth, tracks)
    identities = first_tracks(seen)
    rows = truth.loc[truth["id"].isin(ids), ["frame", "id", *BOX, "state", "parent", *POSITION]]
    introduced = (rows["state"] == "visible").groupby(rows["id"]).cummax()
    rows = rows[introduced & rows["state"].isin(STATES)]
    rows = pd.merge_asof(rows, seen, on="frame", by="id") if relink else rows.assign(track=rows["id"].map(identities))
    known = tracks.reindex(columns=["frame", "id", *BOX, "state", "parent", "confidence", *POSITION, *REGION])
    rows = rows.astype({"track": float}).merge(
        known.rename(columns={"id": "track"}).astype({"track": float}),
        how="left",
        on=["frame", "track"],
        suffixes=("", "_track"),
    )
    return rows.assign(**_measures(rows, identities, pad))


def _measures(rows: pd.DataFrame, identities: dict[int, int], pad: float) -> dict[str, np.ndarray]:
    true_boxes, region = boxes_of(rows), rows[REGION].to_numpy(float)
    boxes = np.array(rows[[f"{name}_track" for name in BOX]].to_numpy(float), order="C")
    centers = true_boxes[:, :2] + true_boxes[:, 2:] / 2
    offsets = rows[POSITION].to_numpy(float) - rows[[f"{name}_track" for name in POSITION]].to_numpy(float)
    parent_right = rows["parent"].map(identities) == rows["parent_track"]
    return {
        "iou": np.nan_to_num(paired_overlaps(true_boxes, boxes, float(pad))),
        "state_right": (rows["state"] == rows["state_track"]).to_numpy(float),
        # Truth tables need not name an occluder, and one that is never seen has no track.
        "parent_right": np.where(rows["parent"] == NO_PARENT, np.nan, parent_right),
        "in_box": holds(boxes, centers),
        "in_region": np.where(np.isnan(region).all(), np.nan, holds(region, centers)),
        "error": np.linalg.norm(offsets, axis=1),
    }


def holds(boxes: np.ndarray, points: np.ndarray) -> np.ndarray:
    return ((points >= boxes[:, :2]) & (points <= boxes[:, :2] + boxes[:, 2:])).all(axis=1).astype(float)


def score(truth: pd.DataFrame, tracks: pd.DataFrame, rows: pd.DataFrame) -> dict[str, float]:
    """One scene's figures, from the rows of `compare`. Shares are in percent, and NaN where nothing counts."""
    state, overlap = rows["state"].to_numpy(), rows["iou"]
    hidden = rows[state != "visible"]
    return {
        **{name: 100 * overlap[state == name].mean() for name in STATES},
        "hidden": 100 * hidden["iou"].mean(),
        "overall": 100 * overlap.mean(),
        "state": 100 * rows["state_right"].mean(),
        "parent": 100 * hidden["parent_right"].mean(),
        "in_box": 100 * hidden["in_box"].mean(),
        "in_region": 100 * hidden["in_region"].mean(),
        "error_cm": 100 * hidden["error"].dropna().median(),
        "hidden_frames": len(hidden),
        "ids": tracks["id"].nunique(),
        "objects": truth.loc[truth["state"] == "visible", "id"].nunique(),
    }


def score_target(
    truth: pd.DataFrame, tracks: pd.DataFrame, *, pad: float = 0.0, relink: bool = False
) -> dict[str, float]:
    """The figures of the object whose true id is 1."""
    return score(truth, tracks, compare(truth, tracks, pad=pad, relink=relink))


def summarize(scores: Iterable[dict[str, float]]) -> dict[str, float]:
    """Means over scenes. `in_box` and `in_region` are over all hidden frames, and `error_cm` is a median."""
    table = pd.DataFrame(list(scores))
    summary = table.drop(columns=["hidden_frames", "ids", "objects"]).mean().to_dict()
    for name in ("in_box", "in_region"):
        weights = table["hidden_frames"].where(table[name].notna())
        summary[name] = (table[name] * weights).sum() / (weights.sum() or np.nan)
    summary["error_cm"] = table["error_cm"].dropna().median()
    summary["ids_per_object"] = table["ids"].sum() / max(table["objects"].sum(), 1)
    return summary
