"""`qqstr track`: recordings to tracks, in this process."""

import argparse
import logging
from collections.abc import Generator
from typing import TYPE_CHECKING

from qqstr_ros.cli.options import add_input_arguments

if TYPE_CHECKING:
    from qqstr_ros.outputs.run import Tally
    from qqstr_ros.scene.frame import Frame
    from qqstr_ros.scene.parameters import Parameters
    from qqstr_ros.scene.source import Source
    from qqstr_ros.scene.tracks import Tracks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qqstr_ros.cli.runs import run_inputs

    return run_inputs(arguments, follow)


def follow(source: "Source", parameters: "Parameters", tally: "Tally") -> "Generator[tuple[Frame, Tracks], None, None]":
    from qqstr_ros.pipeline import Pipeline

    with Pipeline(parameters) as pipeline:
        for frame in source:
            yield frame, pipeline.update(frame)
    for words in pipeline.sought:
        logging.getLogger(__name__).warning("%s: nothing in it matches %r", source.name, words)
    tally.dropped.update(pipeline.dropped)
    tally.surprise = max(tally.surprise, pipeline.surprise)
