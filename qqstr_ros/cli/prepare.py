"""`qqstr prepare`: all that a first start would wait for, so that it is quick and needs no network."""

import argparse
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from qqstr_ros.cli.console import say
from qqstr_ros.cli.options import add_settings_arguments, parameters_from

if TYPE_CHECKING:
    from qqstr_ros.scene.parameters import Parameters


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings_arguments(parser)
    parser.add_argument("--no-models", action="store_true", help="only compile the kernels")


def run(arguments: argparse.Namespace) -> int:
    from joblib import Parallel, delayed

    from qqstr_ros.perception.hub import is_installed

    steps = {
        "the reasoner's kernels": _reasoner,
        "perception's kernels": _perception,
        "the analyst's kernels": _analyst,
    }
    if is_installed() and not arguments.no_models:
        steps["the models"] = _models
    say(f"Preparing {', '.join(steps)}")
    parameters, start = parameters_from(arguments), time.monotonic()
    jobs = (delayed(_done)(title, step, parameters) for title, step in steps.items())
    for count, title in enumerate(Parallel(-1, return_as="generator_unordered")(jobs), 1):
        say(f"[{count}/{len(steps)}] {title}: ready after {time.monotonic() - start:.0f} s")
    return 0


def _done(title: str, step: "Callable[[Parameters], None]", parameters: "Parameters") -> str:
    step(parameters)
    return title


def _reasoner(parameters: "Parameters") -> None:
    from qqstr_ros.srr.reasoner import RelationReasoner

    RelationReasoner(parameters.srr, (640, 480)).warm_up()


def _analyst(parameters: "Parameters") -> None:
    from qqstr_ros.sra.analyst import RelationAnalyst
    from qqstr_ros.voe.monitor import Monitor

    RelationAnalyst(parameters.sra, (640, 480)).warm_up()
    Monitor(parameters.voe).warm_up()


def _perception(parameters: "Parameters") -> None:
    from qqstr_ros.perception.hands.finder import HandFinder
    from qqstr_ros.perception.stage import Perception

    Perception(parameters.detector.model_copy(update={"detector": "depth", "find": ()})).warm_up()
    HandFinder(parameters.pose).warm_up()


def _models(parameters: "Parameters") -> None:
    from qqstr_ros.perception.segmenter.models import Models
    from qqstr_ros.perception.words.describer import Describer

    Models(parameters.detector).load()
    if parameters.detector.words_model:
        Describer(parameters.detector, live=False).warm_up()
