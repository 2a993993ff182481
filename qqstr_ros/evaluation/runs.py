"""Finds runs and their truth on disk, and scores one run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from qqstr_ros.evaluation import cater
from qqstr_ros.evaluation.mot import score_identities
from qqstr_ros.evaluation.permanence import compare, score
from qqstr_ros.evaluation.truth_topic import TOPIC, on_stamps, read_truth_topic
from qqstr_ros.evaluation.violations import ANSWER_SUFFIX, Outcome, read_outcome
from qqstr_ros.scene.errors import InputError
from qqstr_ros.sources.truth import read_truth

_BAGS = (".bag", ".mcap", ".db3")


@dataclass(frozen=True)
class Options:
    target: int | None = None  # a true id; None for the lowest
    cater: bool = False
    topic: str = TOPIC


@dataclass(frozen=True)
class Result:
    name: str
    target: dict[str, float]
    everything: dict[str, float]  # the same figures over all objects
    identities: dict[str, float]
    rows: pd.DataFrame  # the target's, from `compare`
    outcome: Outcome | None


def find_runs(paths: Sequence[Path]) -> list[Path]:
    """The tracks.csv of each run. A path is that file, its folder, or a folder of runs."""
    found = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        tables = [path] if path.is_file() else [*path.glob("tracks.csv")] or sorted(path.glob("*/tracks.csv"))
        if not tables:
            raise InputError(f"{path}: there is no tracks.csv in it, nor in its folders")
        found += tables
    return found


def name_of(run: Path) -> str:
    return run.absolute().parent.name if run.name == "tracks.csv" else run.stem


def read_tracks(run: Path) -> pd.DataFrame:
    return read_truth(run, allow_empty=True)


def find_truth(place: Path, name: str) -> Path:
    """`place` is the truth itself, the sequence that it belongs to, or a folder that has it under the run's name."""
    if not place.exists():
        raise InputError(f"{place}: no such file or folder")
    if place.is_file() or (place / "metadata.yaml").is_file():
        return place
    beside = place.absolute().with_name(f"{place.absolute().name}.truth.csv")
    named = [f"{name}.truth.csv", f"{name}/gt/gt.txt", f"{name}.json", f"{name}/metadata.yaml"]
    choices = [*(place / entry for entry in [*named, *(name + end for end in _BAGS), "gt/gt.txt"]), beside]
    for path in filter(Path.is_file, choices):
        return path.parent if path.name == "metadata.yaml" else path
    raise InputError(f"{place}: no truth for the run '{name}'; expected one of {', '.join(named)}")


def evaluate(run: Path, place: Path, options: Options) -> Result:
    name, tracks = name_of(run), read_tracks(run)
    path = find_truth(place, name)
    if path.is_dir() or path.suffix in _BAGS:
        truth, stamps = read_truth_topic(path, options.topic)
        tracks = on_stamps(tracks, stamps) if len(tracks) else tracks
    else:
        truth = cater.read_lacater(path) if path.suffix == ".json" else read_truth(path)
    target = truth["id"].min() if options.target is None else options.target
    if target not in truth["id"].to_numpy():
        raise InputError(f"{path}: no object has the id {target}")
    by_cater = options.cater or path.suffix == ".json"
    rows = compare(truth, tracks, truth["id"].unique(), pad=cater.PAD * by_cater)
    own = rows[rows["id"] == target]
    figures = score(truth, tracks, own) | (cater.score_grid(own) if by_cater else {})
    answer = path.with_name(path.name.removesuffix(".truth.csv") + ANSWER_SUFFIX)
    outcome = read_outcome(answer, run.with_name("events.jsonl")) if answer.is_file() else None
    return Result(name, figures, score(truth, tracks, rows), score_identities(truth, tracks), own, outcome)
