"""Keeps a run's files out of sight until all of them are whole."""

import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from qqstr_ros.scene.errors import InputError

_PARTIAL = ".partial"


class Staging:
    """`names` are all the files that such a run may have. The last of them marks it as finished."""

    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        self._folder, self._names = folder, names
        self._is_new = not folder.exists()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._hidden = Path(tempfile.mkdtemp(prefix=".", suffix=_PARTIAL, dir=folder))
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"{folder}: cannot be the output folder: {error.strerror}") from error

    def path(self, name: str) -> Path:
        """Where to write the file of that name."""
        return self._hidden / (name + _PARTIAL)

    def publish(self) -> None:
        """Replace an earlier run's files, and no others. Renaming needs no room on the disk."""
        with _uninterrupted():
            (self._folder / self._names[-1]).unlink(missing_ok=True)
            for name in self._names:
                if self.path(name).exists():
                    self.path(name).replace(self._folder / name)
                else:
                    (self._folder / name).unlink(missing_ok=True)
        for remains in self._folder.glob(f".*{_PARTIAL}"):  # also those of runs that were killed
            shutil.rmtree(remains, ignore_errors=True)

    def discard(self) -> None:
        shutil.rmtree(self._hidden, ignore_errors=True)
        if self._is_new:
            with suppress(OSError):
                self._folder.rmdir()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and termination until the block is over."""
    held: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, lambda number, _: held.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])
