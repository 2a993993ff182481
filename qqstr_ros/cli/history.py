"""`qqstr history`: what has happened to an object, in order."""

import argparse
from contextlib import closing

from qqstr_ros.cli.questions import add_question_arguments, ask_graph, find, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="WORDS", help="words, an id or both")
    add_question_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.memory:
        from qqstr_ros.memory.knowledge import Memory

        with closing(Memory(arguments.memory)) as memory:
            found = find(memory, query := " ".join(arguments.query))
            history = memory.history(found[0]) if found else []
            events = [(it.kind, it.object, it.parent, it.confidence, age, line) for it, age, line in history]
            text = "\n".join(line for *_, line in history) if found else memory.no_match(query)
    else:
        response = ask_graph("history_of", arguments)
        events = [(it.kind, it.id, it.parent, it.confidence, it.age, it.sentence) for it in response.events]
        text = response.message
    records = [
        {
            "kind": kind,
            "id": own,
            "parent": parent if parent > 0 else None,
            "confidence": round(sure, 3),
            "age": round(age, 2),
            "sentence": line,
        }
        for kind, own, parent, sure, age, line in events
    ]
    return report(arguments, records, text, bool(events))
