"""`qqstr demo`: a simulated shell game, with nothing to download or plug in."""

import argparse
from pathlib import Path

from qqstr_ros.cli import replay, track
from qqstr_ros.cli.console import say
from qqstr_ros.cli.options import add_output_arguments, add_settings_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ros", action="store_true", help="play it through the ROS graph, not in this process")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out"), metavar="DIR", help="results go to DIR/demo/ (default: out)"
    )
    add_settings_arguments(parser)
    add_output_arguments(parser)
    parser.set_defaults(video=True, report=True, detector="depth")  # which needs no model


def run(arguments: argparse.Namespace) -> int:
    from qqstr_ros.cli.runs import Job, run_source
    from qqstr_ros.sim.source import SimulatedSource

    job = Job.from_arguments(arguments, replay.follow if arguments.ros else track.follow)
    with SimulatedSource() as source:
        for line in run_source(source, arguments.output / "demo", job):
            say(line)
    return 0
