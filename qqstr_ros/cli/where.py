"""`qqstr where`: asks a running graph or a memory file where an object is."""

import argparse
import math
from contextlib import closing
from typing import TYPE_CHECKING, Any

from qqstr_ros.cli.questions import add_question_arguments, ask_graph, find, report

if TYPE_CHECKING:
    from qqstr_ros.memory.knowledge import Answer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="WORDS", help="words, an id or both; nothing for every object")
    parser.add_argument("--contents", action="store_true", help="list what the object holds instead")
    add_question_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    answers, text, matched = _from_memory(arguments) if arguments.memory else _from_graph(arguments)
    return report(arguments, list(map(_record, answers)), text, matched)


def _from_memory(arguments: argparse.Namespace) -> "tuple[list[Answer], str, bool]":
    from qqstr_ros.memory.knowledge import Memory

    with closing(Memory(arguments.memory)) as memory:
        if not (found := find(memory, query := " ".join(arguments.query))):
            return [], memory.no_match(query), False
        answers = list(map(memory.answer, found))
        answers, lines = memory.contents(found) if arguments.contents else (answers, [it.sentence for it in answers])
    return answers, "\n".join(lines), True


def _from_graph(arguments: argparse.Namespace) -> "tuple[list[Answer], str, bool]":
    response = ask_graph("where_is", arguments)
    matches, matched = response.matches, bool(response.matches)
    if matched and arguments.contents:
        response = ask_graph("contents_of", arguments)
        matches = response.contents
    from qqstr_ros.nodes.client import answer_of

    return list(map(answer_of, matches)), response.message, matched


def _record(answer: "Answer") -> dict[str, Any]:
    from qqstr_ros.scene.tracks import NO_PARENT, State

    entry, is_fitted = answer.entry, answer.entry.size[0] > 0
    return {
        "id": entry.id,
        "label": entry.name or entry.label,
        "state": State(entry.state).name.lower(),
        "parent": None if entry.parent == NO_PARENT else entry.parent,
        "confidence": round(entry.confidence, 3),
        "position": _rounded(entry.position),
        "frame": answer.frame,
        "orientation": _rounded(entry.orientation) if is_fitted else None,
        "size": _rounded(entry.size) if is_fitted else None,
        "box": _rounded(entry.box),
        "containers": [each.id for each in answer.containers],
        "open_first": answer.open_first and answer.open_first.id,
        "age": round(answer.age, 2),
        "sentence": answer.sentence,
    }


def _rounded(values: list[float]) -> list[float] | None:
    return [round(value, 4) for value in values] if all(map(math.isfinite, values)) else None
