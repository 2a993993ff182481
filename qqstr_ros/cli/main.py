"""The entry point. Only the chosen command's module is imported, so that help is quick."""

import argparse
import atexit
import gc
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from qqstr_ros import __version__
from qqstr_ros.cli.console import BAD_INPUT, FAILURES, INTERRUPTED, complain, show_notes
from qqstr_ros.scene.errors import MissingLibraryError

COMMANDS = {
    "track": "track objects in recordings, in this process",
    "replay": "track objects in recordings, through the ROS graph",
    "demo": "play a simulated shell game and tell what happened",
    "eval": "score runs against the truth",
    "sim": "make simulated scenes with their truth",
    "train": "fit a learned part, from the simulator or from recordings",
    "where": "ask a running graph or a memory file where an object is",
    "history": "ask them what has happened to an object",
    "upgrade": "rewrite a bag of an earlier release's messages",
    "prepare": "compile the kernels and fetch the models, for a quick first start",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(words: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 if it finished, 2 for bad input, 1 for no match or a failure, 130 if interrupted."""
    words = sys.argv[1:] if words is None else list(words)
    atexit.register(_leave_quickly)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up as Ctrl-C does
    try:
        arguments = _parser(words[0] if words else None).parse_args(words)
        show_notes()
        return int(arguments.run(arguments))
    except FAILURES as error:
        return complain(error)
    except ModuleNotFoundError as error:
        return complain(MissingLibraryError(error))
    except KeyboardInterrupt:
        print("qqstr: interrupted", file=sys.stderr)
        return INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, previous)


def _leave_quickly() -> None:
    """Collecting numba's objects takes a third of a second. But Triton, which torch loads, lists any that are left."""
    if "triton" not in sys.modules:
        gc.freeze()


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = _Parser(prog="qqstr", description="Object permanence: tracks for what is in view, and for what is not.")
    parser.add_argument("--version", action="version", version=f"qqstr {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == chosen:
            module = import_module(f"qqstr_ros.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
