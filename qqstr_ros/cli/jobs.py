"""Spreads work over processes, or over a cluster, with joblib."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TypeVar

from qqstr_ros.cli.console import progress, show_notes
from qqstr_ros.scene.errors import InputError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def add_jobs_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", "-j", type=_jobs, default=1, metavar="N", help="inputs to work on at once; -1 for one a core"
    )
    parser.add_argument(
        "--backend",
        choices=("loky", "dask"),
        default="loky",
        help="where the jobs run: loky, in processes here (the default), or dask, "
        "on the cluster that DASK_SCHEDULER_ADDRESS names",
    )


def is_parallel(items: Sequence[object], arguments: argparse.Namespace) -> bool:
    return arguments.backend != "loky" or (arguments.jobs != 1 and len(items) > 1)


def spread(
    function: Callable[[_Item], _Result], items: Sequence[_Item], arguments: argparse.Namespace, unit: str = "inputs"
) -> Iterator[_Result]:
    """The results, in the order of the items, with a progress bar."""
    results = _in_parallel(function, items, arguments) if is_parallel(items, arguments) else map(function, items)
    return iter(progress(results, len(items), "", unit) if len(items) > 1 else results)


def _in_parallel(
    function: Callable[[_Item], _Result], items: Sequence[_Item], arguments: argparse.Namespace
) -> Iterator[_Result]:
    from joblib import Parallel, delayed, parallel_config

    on_cluster = arguments.backend == "dask"
    # On a cluster its workers set the number, and joblib would take 1 to mean "here".
    jobs = -1 if on_cluster and arguments.jobs == 1 else min(arguments.jobs, max(len(items), 2))
    with _dask_client() if on_cluster else nullcontext():
        with parallel_config(arguments.backend):
            parallel = Parallel(jobs, return_as="generator")
        yield from parallel(map(delayed(partial(_work, function)), items))


def _work(function: Callable[[_Item], _Result], item: _Item) -> _Result:
    show_notes()
    return function(item)


def _dask_client() -> AbstractContextManager:
    try:
        from dask import config
        from distributed import Client
    except ImportError as error:
        raise InputError("--backend dask needs dask: pip install 'dask[distributed]'") from error
    if not config.get("scheduler-address", None):
        raise InputError("--backend dask needs the cluster's address in DASK_SCHEDULER_ADDRESS")
    return Client()


def _jobs(text: str) -> int:
    if not (text == "-1" or (text.isdecimal() and int(text) > 0)):
        raise argparse.ArgumentTypeError(f"'{text}' is neither a number above 0 nor -1")
    return int(text)
