"""`qqstr train`: fit a learned part, and write its weights."""

import argparse
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from qqstr_ros.cli.console import say
from qqstr_ros.scene.errors import InputError, MissingExtraError

PARTS = {
    "relations": "which container an object vanished into",
    "trajectories": "the path of a contained object",
    "roles": "free object, environment or agent",
    "alarms": "how likely a finding is a violation",
    "forms": "a thing's shape and size from one view",
    "objects": "which of the segmenter's masks are whole objects (needs the neural extra)",
    "appearance": "what tells one object from another (needs the neural extra)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parts = "; ".join(f"{name} ({job})" for name, job in PARTS.items())
    parser.add_argument("part", choices=PARTS, metavar="PART", help=parts)
    parser.add_argument(
        "inputs",
        nargs="*",
        type=Path,
        metavar="INPUT",
        help="for relations, alarms and appearance: unlabelled recordings; for objects: with masks",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="for --weights DIR to load")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="0 remakes the shipped weights")
    parser.add_argument(
        "--self-supervised", action="store_true", help="for relations: use no labels from the simulator either"
    )


def run(arguments: argparse.Namespace) -> int:
    if not (find_spec("torch") and find_spec("onnx")):
        raise MissingExtraError("qqstr train", "train")
    if arguments.self_supervised and arguments.part != "relations":
        raise InputError(f"--self-supervised is for relations, not {arguments.part}")
    if arguments.seed < 0:
        raise InputError(f"the seed must be 0 or more, not {arguments.seed}")
    arguments.output.mkdir(parents=True, exist_ok=True)  # so that a bad folder fails before the work
    source = f"{len(arguments.inputs)} recordings" if arguments.inputs else "the simulator, which takes some minutes"
    say(f"Training {arguments.part} from {source}")
    options = {"self_supervised": True} if arguments.self_supervised else {}
    import_module(f"qqstr_ros.training.{arguments.part}").train(
        arguments.inputs, arguments.output, arguments.seed, **options
    )
    say(f"Wrote {arguments.output / arguments.part}.onnx; use it with --weights {arguments.output}")
    return 0
