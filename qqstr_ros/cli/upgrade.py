"""`qqstr upgrade`: a bag of an earlier release's messages, for `ros2 bag play`."""

import argparse
from pathlib import Path

from qqstr_ros.cli.console import say
from qqstr_ros.cli.ros import require_ros


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG", help="it is left as it is")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the new bag")


def run(arguments: argparse.Namespace) -> int:
    require_ros("qqstr upgrade")
    from qqstr_ros.nodes.upgrade import upgrade

    say(f"{arguments.output}: {upgrade(arguments.bag, arguments.output.absolute()):,} messages")
    return 0
