"""Simulated scenes, from boxes alone: every method under every detector model."""

from collections.abc import Sequence

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.accuracy.methods import BASELINES, METHODS, OURS, Clip
from benchmarks.accuracy.page import figures, markdown
from qqstr_ros.evaluation import cater
from qqstr_ros.evaluation.calibration import calibration_error
from qqstr_ros.evaluation.permanence import STATES, compare, score, summarize
from qqstr_ros.sim.scenes import make_scene

SCENES = {"cater": 100, "tabletop": 120}
CONDITIONS = {
    "CATER exact": ("cater", "exact"),
    "CATER mild": ("cater", "mild"),
    "Tabletop exact": ("tabletop", "exact"),
    "Tabletop mild": ("tabletop", "mild"),
    "Tabletop harsh": ("tabletop", "harsh"),
}
_BATCH = 20  # scenes
_KEYS = ["method", "condition", "story", "rows"]


def measure(first_seed: int, share: float, parallel: Parallel) -> dict[str, str]:
    seeds = {family: range(first_seed, first_seed + round(count * share)) for family, count in SCENES.items()}
    batches = [(family, some[at : at + _BATCH]) for family, some in seeds.items() for at in range(0, len(some), _BATCH)]
    scores = pd.concat(parallel(delayed(_score_batch)(*batch) for batch in reversed(batches)))
    own = scores[scores["method"] == OURS]
    return {"methods": _by_method(scores), "states": _by_state(own), "stories": _by_story(own)}


def _score_batch(family: str, seeds: Sequence[int]) -> pd.DataFrame:
    scenes = [make_scene(family, seed) for seed in seeds]
    runs = [(name, scene, detector) for name, (of, detector) in CONDITIONS.items() if of == family for scene in scenes]
    clips = [Clip(scene.detections(detector), scene.camera.size, scene.fps, scene.truth) for _, scene, detector in runs]
    scores = []
    for method, track in METHODS.items():
        for (condition, scene, _), tracks in zip(runs, track(clips), strict=True):
            rows = compare(scene.truth, tracks, pad=cater.PAD * scene.cater, relink=method in BASELINES)
            keys = (method, condition, scene.name.rsplit("_", 1)[0], rows if method == OURS else None)
            grid = cater.score_grid(rows) if scene.cater and method == OURS else {}
            scores.append(dict(zip(_KEYS, keys, strict=True)) | score(scene.truth, tracks, rows) | grid)
    return pd.DataFrame(scores)


def _summary(scores: pd.DataFrame, **wanted: str) -> dict[str, float]:
    chosen = scores[(scores[list(wanted)] == list(wanted.values())).all(axis=1)]
    return summarize(chosen.drop(columns=_KEYS).to_dict("records"))


def _by_method(scores: pd.DataFrame) -> str:
    shown = {
        name: ("overall", "hidden") if family == "cater" else ("hidden", "state")
        for name, (family, _) in CONDITIONS.items()
    }
    rows = []
    for method in METHODS:
        summaries = {name: _summary(scores, method=method, condition=name) for name in CONDITIONS}
        rows.append([method, *(figures(*map(summaries[name].get, keys)) for name, keys in shown.items())])
    return markdown(["", *(f"{name}: {' / '.join(keys)}" for name, keys in shown.items())], rows)


def _by_state(own: pd.DataFrame) -> str:
    summaries = [_summary(own, condition=name) for name in CONDITIONS]
    titles = {f"IoU, {state}": [state] for state in STATES} | {
        "Parent right while hidden": ["parent"],
        "True centre in the box while hidden": ["in_box"],
        "True centre in the 90% region": ["in_region"],
        "Grid top-1 / top-5": ["top_1", "top_5"],
    }
    rows = [[title, *(figures(*map(summary.get, keys)) for summary in summaries)] for title, keys in titles.items()]
    errors = (calibration_error(pd.concat(own.loc[own["condition"] == name, "rows"].tolist())) for name in CONDITIONS)
    rows.append(["Calibration error of the confidence", *map(figures, errors)])
    rows.append(["Ids for each true object", *(figures(summary["ids_per_object"], digits=2) for summary in summaries)])
    return markdown(["", *CONDITIONS], rows)


def _by_story(own: pd.DataFrame) -> str:
    names = [name for name, (family, _) in CONDITIONS.items() if family == "tabletop"]
    rows = []
    for story in sorted(set(own.loc[own["condition"] == names[0], "story"])):
        summaries = (_summary(own, condition=name, story=story) for name in names)
        rows.append([f"`{story}`", *(figures(summary["hidden"], summary["state"]) for summary in summaries)])
    return markdown(["", *(f"{name}: hidden / state" for name in names)], rows)
