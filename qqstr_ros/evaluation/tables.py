"""The tables that `qqstr eval` prints and saves."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from qqstr_ros.evaluation import violations
from qqstr_ros.evaluation.calibration import calibration_error
from qqstr_ros.evaluation.permanence import summarize
from qqstr_ros.evaluation.reappearances import reappearances
from qqstr_ros.evaluation.runs import Result, name_of, read_tracks
from qqstr_ros.scene.errors import InputError

TITLES = {
    "permanence": "The target: mean IoU by true state, then shares right, in percent",
    "identities": "Visible rows of all objects",
    "violations": "Violations, by kind of scene",
    "reappearances": "Each return of a hidden object, against the box foreseen for it",
    "foresight": "All returns, by the state that they ended",
}


def target_rows(results: Sequence[Result]) -> pd.DataFrame:
    return pd.concat([result.rows.assign(run=result.name) for result in results], ignore_index=True)


def tables_with_truth(results: Sequence[Result]) -> dict[str, pd.DataFrame]:
    names = [result.name for result in results]
    lines = [summarize([result.target]) | {"calibration": calibration_error(result.rows)} for result in results]
    identities = pd.DataFrame([result.identities for result in results], names)
    identities["ids_per_object"] = [line["ids_per_object"] for line in lines]
    if len(results) > 1:
        pooled = {"calibration": calibration_error(target_rows(results))}
        lines, names = [*lines, summarize(result.target for result in results) | pooled], [*names, "(mean)"]
        identities.loc["(mean)"] = identities.mean()
    lines, names = [*lines, summarize(result.everything for result in results)], [*names, "(all objects)"]
    permanence = pd.DataFrame(lines, names).drop(columns="ids_per_object").dropna(axis=1, how="all")
    tables = {"permanence": permanence.rename_axis("run"), "identities": identities.rename_axis("run")}
    if outcomes := [result.outcome for result in results if result.outcome]:
        tables["violations"] = violations.score(outcomes)
    return tables


def tables_without_truth(runs: Sequence[Path]) -> dict[str, pd.DataFrame]:
    found = []
    for run in runs:
        tracks = read_tracks(run)
        if lacking := {"time", "confidence"} - set(tracks):
            raise InputError(f"{run}: without --truth, the columns {' and '.join(sorted(lacking))} are needed")
        found.append(reappearances(tracks).assign(run=name_of(run)))
    returns = pd.concat(found).set_index("run")
    groups = pd.concat([returns, returns.assign(was="(all)")]).groupby("was", sort=False)
    foresight = groups[["seconds", "confidence", "iou", "offset", "in_region"]].mean().assign(returns=groups.size())
    return {"reappearances": returns, "foresight": foresight}
