"""Simulated RGB-D with a D435's noise, through the whole pipeline: with the depth detector, unless there are masks."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.ndimage import binary_dilation

from benchmarks.accuracy.page import figures, markdown
from qqstr_ros.evaluation.permanence import compare, score, summarize, tracks_table
from qqstr_ros.pipeline import Pipeline
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.sim.body import TARGET
from qqstr_ros.sim.scene import Scene
from qqstr_ros.sim.scenes import make_scene

SIZE = (424, 240)
# Each row: its scenes' family, their number, and the options that they are made with.
_CASES = {
    "Fixed camera": ("tabletop", 12, {"fps": 15}),
    "Camera that sways, drifts and looks away": ("tabletop", 12, {"fps": 15, "roaming": True}),
    "Drawer that no mask shows, ten minutes away": ("drawer_away", 12, {"fps": 15, "masks": True}),
    "The same, with the depth detector": ("drawer_away", 12, {"fps": 15}),
}


def measure(first_seed: int, share: float, parallel: Parallel) -> dict[str, str]:
    rows = []
    for title, (family, count, options) in _CASES.items():
        seeds = range(first_seed, first_seed + max(1, round(count * share)))
        scores = parallel(delayed(score_rgbd)(family, seed, **options) for seed in seeds)
        mean = summarize(scores)
        cells = [figures(mean[name]) for name in ("error_cm", "state", "hidden")]
        counts = [f"{sum(it[name] for it in scores)} of {len(scores)}" for name in ("remembered", "kept")]
        rows.append([title, *cells, *counts])
    header = ["", "Error while hidden (cm)", "State", "Hidden IoU", "Inside or behind, rightly", "Id kept to the end"]
    return {"depth": markdown(header, rows)}


def score_rgbd(family: str, seed: int, masks: bool = False, **options: float) -> dict[str, float]:
    scene = make_scene(family, seed, SIZE, **options)
    pipeline = Pipeline(Parameters.model_validate({"detector": {"detector": "masks" if masks else "depth"}}))
    shown = _worth_rendering(scene)
    table = tracks_table(map(pipeline.update, scene.pictures(shown.tolist(), masks=masks, noise=True)))
    table["frame"] = shown[table["frame"].to_numpy(int) - 1] + 1
    truth = scene.truth[scene.truth["frame"].isin(shown + 1)]
    rows = compare(truth, table)
    last = rows[rows["state"] == "visible"].tail(5)
    kept = ((last["state_track"] == "visible") & (last["in_box"] > 0)).any()
    return score(truth, table, rows) | {"kept": kept, "remembered": _is_remembered(rows)}


def _is_remembered(rows: pd.DataFrame) -> bool:
    """Whether it is rightly inside, or behind, in most of the later half of its hidden frames."""
    hidden = rows.loc[rows["state"] != "visible", ["state", "state_track"]].replace("carried", "contained")
    late = hidden.tail(len(hidden) // 2)
    return bool((late["state"] == late["state_track"]).mean() > 0.5)


def _worth_rendering(scene: Scene) -> np.ndarray:
    """Every frame within three seconds of a view of the target's place, and one every two seconds otherwise."""
    in_view = scene.sights["amodal"][:, TARGET, 2] > 0
    near = binary_dilation(in_view, iterations=round(3 * scene.fps))
    return np.flatnonzero(near | (np.arange(scene.length) % round(2 * scene.fps) == 0))
