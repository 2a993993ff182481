"""What every command says on the terminal: notes, failures and progress."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

from qqstr_ros.scene.errors import InputError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
FAILURES = (InputError, OSError, MemoryError)  # those that are no fault of the program, and get no traceback

_Item = TypeVar("_Item")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"qqstr: {record.getMessage()}", error=True)


def show_notes() -> None:
    logger = logging.getLogger("qqstr_ros")
    if not any(isinstance(handler, _Notes) for handler in logger.handlers):
        logger.addHandler(_Notes())
        logger.setLevel(logging.INFO)


def say(line: str, error: bool = False) -> None:
    """Print one line above any progress bar. Labels and file names in it cannot steer the terminal."""
    from tqdm import tqdm

    stream = sys.stderr if error else sys.stdout
    line = "".join(letter if letter.isprintable() else " " for letter in line)
    encoding = stream.encoding or "utf-8"
    tqdm.write(line.encode(encoding, "replace").decode(encoding), stream)


def complain(error: BaseException) -> int:
    """Say what failed, in one line, and return the exit status for it."""
    if isinstance(error, OSError) and error.strerror:
        say(f"qqstr: {f'{error.filename}: ' * bool(error.filename)}{error.strerror}", error=True)
    else:
        say(f"qqstr: {'out of memory' if isinstance(error, MemoryError) else error}", error=True)
    unusable_path = FileNotFoundError | PermissionError | IsADirectoryError | NotADirectoryError
    return BAD_INPUT if isinstance(error, InputError | unusable_path) else FAILED


def progress(items: Iterable[_Item], total: int | None, title: str, unit: str) -> Iterable[_Item]:
    """With a bar, where a terminal shows it."""
    from tqdm import tqdm

    return tqdm(items, title, total, leave=False, unit=f" {unit}") if sys.stderr.isatty() else items
