"""`qqstr where`: asks a running graph where an object is."""

import argparse

from qqstr_ros.cli.console import say
from qqstr_ros.cli.ros import require_ros
from qqstr_ros.nodes.graph import NAMESPACE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="OBJECT", help="a label, an id or both; nothing for every object")
    parser.add_argument("--contents", action="store_true", help="list what the object holds instead")
    parser.add_argument("--namespace", default=NAMESPACE, help="of the graph (default: %(default)s)")
    parser.add_argument(
        "--timeout",
        type=int,
        default=5,
        metavar="SECONDS",
        help="to wait for the graph (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> int:
    require_ros("qqstr where")
    from qqstr_ros.nodes.client import ask

    answer = ask(" ".join(arguments.query), arguments.namespace, arguments.contents, max(arguments.timeout, 1))
    for line in answer.splitlines():
        say(line)
    return 0
