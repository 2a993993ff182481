"""`qqstr replay`: recordings to tracks, through the ROS graph."""

import argparse
from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from qqstr_ros.cli.options import add_input_arguments
from qqstr_ros.cli.ros import require_ros

if TYPE_CHECKING:
    from qqstr_ros.outputs.run import Tally
    from qqstr_ros.scene.frame import Frame
    from qqstr_ros.scene.parameters import Parameters
    from qqstr_ros.scene.source import Source
    from qqstr_ros.scene.tracks import Tracks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--record", action="store_true", help="also record the graph's topics, as the mcap bag DIR/<name>/recording/"
    )


def run(arguments: argparse.Namespace) -> int:
    from qqstr_ros.cli.runs import run_inputs

    require_ros("qqstr replay")
    return run_inputs(
        arguments,
        partial(
            follow,
            output=arguments.output.absolute() if arguments.record else None,
            inputs=[path.absolute() for path in arguments.inputs],
        ),
    )


def follow(
    source: "Source", parameters: "Parameters", tally: "Tally", output: Path | None = None, inputs: Sequence[Path] = ()
) -> "Generator[tuple[Frame, Tracks], None, None]":
    require_ros("the ROS graph")
    from qqstr_ros.nodes.replay import Replay

    with Replay(parameters, output and output / source.name / "recording", inputs) as graph:
        for frame in source:
            yield frame, graph.update(frame)
        tally.dropped.update(graph.dropped)
        tally.surprise = max(tally.surprise, graph.surprise)
