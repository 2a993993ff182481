"""The pictures that go with a table of scores."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qqstr_ros.evaluation.calibration import reliability
from qqstr_ros.evaluation.permanence import STATES


def plot_scores(rows: pd.DataFrame, path: Path) -> None:
    """From the rows of `compare` for any number of runs, with a column `run`."""
    figure = Figure(figsize=(13, 4), layout="constrained")
    by_state, by_run, by_confidence = figure.subplots(1, 3)
    means = 100 * rows.groupby(["run", "state"])["iou"].mean().groupby("state").mean().reindex(STATES)
    by_state.bar_label(by_state.bar(STATES, means.fillna(0)), [f"{mean:.1f}".replace("nan", "none") for mean in means])
    by_state.set(title="Overlap by true state", ylabel="mean IoU (%)", ylim=(0, 106))
    _plot_spread(by_run, rows)
    bins = reliability(rows)
    by_confidence.plot([0, 1], [0, 1], color="0.7", linestyle="--")
    by_confidence.scatter(bins["confidence"], bins["right"], 20 + 400 * bins["frames"] / bins["frames"].sum())
    by_confidence.set(
        title="Calibration while hidden (area: frames)", xlabel="confidence", ylabel="share in that place"
    )
    figure.savefig(path, format="png", dpi=100)


def _plot_spread(axes: Axes, rows: pd.DataFrame) -> None:
    for state in STATES:
        if len(overlaps := rows.loc[rows["state"] == state, "iou"]):
            axes.plot(range(101), [(100 * overlaps >= least).mean() for least in range(101)], label=state)
    axes.set(title="Frames with at least this overlap", xlabel="IoU (%)", ylabel="share of frames", ylim=(0, 1.03))
    if len(rows):
        axes.legend(loc="lower left")
