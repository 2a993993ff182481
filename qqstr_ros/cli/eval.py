"""`qqstr eval`: runs against their truth, or against their own reappearances."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from qqstr_ros.cli.console import say
from qqstr_ros.cli.jobs import add_jobs_arguments, spread

if TYPE_CHECKING:
    import pandas as pd

_FILES = {
    "violations.csv": rb"[^\n]*,f1\b",
    "identities.csv": rb"run,[^\n]*,ids_per_object\n",
    "reappearances.csv": rb"run,[^\n]*,in_region\n",
    "foresight.csv": rb"was,seconds,",
    "scores.png": None,
    "permanence.csv": rb"run,.*\n\(all objects\),",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="+", type=Path, metavar="RUN", help="a run's folder, its tracks.csv, or a folder of runs"
    )
    parser.add_argument(
        "--truth",
        type=Path,
        metavar="PATH",
        help="a truth table, MOTChallenge's gt.txt, LA-CATER's _bb.json, a bag, or a folder that has one for each "
        "run; without it, each reappearance is compared with what was foreseen",
    )
    parser.add_argument("--topic", default="/truth", metavar="NAME", help="the truth in a bag (default: /truth)")
    parser.add_argument("--target", type=int, metavar="ID", help="the true id to score (default: the lowest)")
    parser.add_argument("--cater", action="store_true", help="CATER's measures: its IoU, and grid top-1 and top-5")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="also save the tables as CSV, and the plots")
    add_jobs_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qqstr_ros.evaluation.runs import Options, evaluate, find_runs
    from qqstr_ros.evaluation.tables import TITLES, tables_with_truth, tables_without_truth, target_rows

    runs, rows = find_runs(arguments.runs), None
    if arguments.truth is None:
        tables = tables_without_truth(runs)
    else:
        options = Options(arguments.target, arguments.cater, arguments.topic)
        results = list(spread(partial(evaluate, place=arguments.truth, options=options), runs, arguments, "runs"))
        tables, rows = tables_with_truth(results), target_rows(results)
    for name, table in tables.items():
        text = table.rename_axis(None).to_string(float_format="{:.2f}".format, na_rep="-") if len(table) else "(none)"
        for line in [TITLES[name], *text.splitlines(), ""]:
            say(line)
    if arguments.output:
        _save(tables, rows, arguments.output, [*runs, *filter(None, [arguments.truth])])
    return 0


def _save(tables: "dict[str, pd.DataFrame]", rows: "pd.DataFrame | None", folder: Path, inputs: list[Path]) -> None:
    from qqstr_ros.evaluation.plots import plot_scores
    from qqstr_ros.outputs.staging import Staging
    from qqstr_ros.outputs.tables import as_text

    staging = Staging(folder, _FILES, inputs)
    try:
        for name, table in tables.items():
            cells = table.reset_index().map(lambda cell: as_text(cell) if isinstance(cell, str) else cell)
            cells.round(4).to_csv(staging.path(f"{name}.csv"), index=False)
        if rows is not None:
            plot_scores(rows, staging.path("scores.png"))
        staging.publish()
    finally:
        staging.discard()
