"""What `qqstr where` and `qqstr history` share."""

import argparse
import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qqstr_ros.cli.console import say
from qqstr_ros.cli.ros import require_ros
from qqstr_ros.nodes.graph import NAMESPACE
from qqstr_ros.scene.errors import InputError

if TYPE_CHECKING:
    from qqstr_ros.memory.entries import Entry
    from qqstr_ros.memory.knowledge import Memory

_LOG = logging.getLogger(__name__)
_NO_MATCH = 1


def add_question_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--memory", type=Path, metavar="FILE", help="ask this memory file, with no graph and no ROS")
    parser.add_argument("--json", action="store_true", help="print a list for a program to read")
    parser.add_argument("--namespace", default=NAMESPACE, help="of the graph (default: %(default)s)")
    parser.add_argument(
        "--timeout", type=int, default=5, metavar="SECONDS", help="to wait for the graph (default: %(default)s)"
    )


def ask_graph(service: str, arguments: argparse.Namespace) -> Any:
    require_ros("a question without --memory")
    from qqstr_ros.nodes.client import ask

    return ask(service, " ".join(arguments.query), arguments.namespace, max(arguments.timeout, 1))


def find(memory: "Memory", query: str) -> "list[Entry]":
    from qqstr_ros.perception.words.model import zero_shot

    words = None
    try:
        if memory.needs_embedding(query):
            words = zero_shot(memory.embeddings.models[0], "cpu").embed(query)
    except InputError as error:
        _LOG.warning("matching by name, colour and shape only: %s", error)
    return memory.find(query, words)


def report(arguments: argparse.Namespace, records: list[dict[str, Any]], text: str, matched: bool) -> int:
    if arguments.json:
        print(json.dumps(records, indent=1))
    for line in text.splitlines() if not (arguments.json and matched) else ():
        say(line, error=arguments.json)
    return 0 if matched else _NO_MATCH
