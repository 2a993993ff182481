"""Simulated RGB-D with a D435's noise and no masks, through the whole pipeline with the depth detector."""

from joblib import Parallel, delayed

from benchmarks.accuracy.page import figures, markdown
from qqstr_ros.evaluation.permanence import compare, score, summarize, tracks_table
from qqstr_ros.pipeline import Pipeline
from qqstr_ros.scene.events import Kind
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.sim.scenes import make_scene

SIZE = (424, 240)
# Each row: its scenes' family, their number, and the options that they are made with.
_CASES = {
    "Fixed camera": ("tabletop", 12, {"fps": 15}),
    "Camera that sways, drifts and looks away": ("tabletop", 12, {"fps": 15, "roaming": True}),
    "Drawer, ten minutes away": ("drawer_away", 2, {"fps": 15}),
}


def measure(first_seed: int, share: float, parallel: Parallel) -> dict[str, str]:
    rows = []
    for title, (family, count, options) in _CASES.items():
        seeds = range(first_seed, first_seed + max(1, round(count * share)))
        scores = parallel(delayed(score_rgbd)(family, seed, **options) for seed in seeds)
        mean = summarize(scores)
        counts = (str(sum(int(it[name]) for it in scores)) for name in ("kept", "violations"))
        rows.append(
            [title, str(len(seeds)), *(figures(mean[name]) for name in ("error_cm", "state", "hidden")), *counts]
        )
    header = ["", "Scenes", "Median error while hidden (cm)", "State", "Hidden IoU", "Id kept", "False alarms"]
    return {"depth": markdown(header, rows)}


def score_rgbd(family: str, seed: int, **options: float) -> dict[str, float]:
    scene = make_scene(family, seed, SIZE, **options)
    pipeline = Pipeline(Parameters.model_validate({"detector": {"detector": "depth"}}))
    violations, run = 0, []
    for frame in scene.frames(masks=False, noise=True):
        tracks = pipeline.update(frame)
        violations += sum(event.kind == Kind.VIOLATION for event in tracks.events)
        run.append(tracks)
    table = tracks_table(run)
    rows = compare(scene.truth, table)
    last = rows[rows["state"] == "visible"].tail(5)
    kept = ((last["state_track"] == "visible") & (last["in_box"] > 0)).any()
    return score(scene.truth, table, rows) | {"kept": kept, "violations": violations}
