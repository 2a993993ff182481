"""Keeps a run's files out of sight until all of them are whole, and replaces nothing that a run did not write."""

import fcntl
import hashlib
import re
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from qqstr_ros.scene.errors import InputError

LEDGER = ".qqstr"  # the checksum and name of each file that a run wrote; a run in progress holds its lock
_PARTIAL = ".partial"


class Staging:
    """`files` names all that such a run may write. The last of them marks it as finished.

    Each name maps to a pattern that the file's start matches, or None. That tells the files of format version 1,
    which kept no ledger. `inputs` are never touched.
    """

    def __init__(self, folder: Path, files: Mapping[str, bytes | None], inputs: Iterable[Path] = ()) -> None:
        self._folder, self._files, self._inputs = folder, files, [path for path in inputs if path.exists()]
        self._is_new = not folder.exists()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._ledger = (folder / LEDGER).open("a+")
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"{folder}: cannot be the output folder: {error.strerror}") from error
        try:
            fcntl.flock(self._ledger, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            self._ledger.close()
            raise InputError(f"{folder}: another run is writing here; wait for it, or choose another folder") from error
        for remains in folder.glob(f"{LEDGER}*{_PARTIAL}"):  # of runs that were killed
            shutil.rmtree(remains, ignore_errors=True)
        self._hidden = Path(tempfile.mkdtemp(prefix=LEDGER, suffix=_PARTIAL, dir=folder))

    def path(self, name: str) -> Path:
        """Where to write the file of that name."""
        return self._hidden / (name + _PARTIAL)

    def require_room(self, names: Iterable[str]) -> None:
        """Refuse, before the work is done, to write files in place of the user's."""
        self._require_replaceable(names, self._replaceable())

    def publish(self) -> None:
        """Replace an earlier run's files, and no others. Renaming needs no room on the disk."""
        written = [name for name in self._files if self.path(name).exists()]
        replaceable = self._replaceable()
        self._require_replaceable(written, replaceable)
        entries = "".join(f"{_entry(self.path(name), name)}\n" for name in written)
        with _uninterrupted():
            self._note(entries)  # beside the old entries, so that a crash leaves no file unaccounted for
            for name in reversed(replaceable):
                (self._folder / name).unlink()
            for name in written:
                self.path(name).replace(self._folder / name)
            self._ledger.truncate(0)
            self._note(entries)

    def discard(self) -> None:
        """Remove the drafts that are left, and let other runs in."""
        shutil.rmtree(self._hidden, ignore_errors=True)
        with suppress(OSError), self._ledger:
            if not (self._folder / LEDGER).stat().st_size:
                (self._folder / LEDGER).unlink()
                if self._is_new:
                    self._folder.rmdir()

    def _note(self, entries: str) -> None:
        self._ledger.write(entries)
        self._ledger.flush()

    def _require_replaceable(self, names: Iterable[str], replaceable: list[str]) -> None:
        for name in names:
            if (path := self._folder / name).exists() and name not in replaceable:
                what = "an input" if self._is_input(path) else "not as an earlier run wrote it"
                raise InputError(f"{path}: is {what}, so it is not replaced; move it, or choose another output folder")

    def _replaceable(self) -> list[str]:
        paths = [path for name in self._files if (path := self._folder / name).is_file()]
        self._ledger.seek(0)
        entries = self._ledger.read().splitlines()
        ours = [path for path in paths if _entry(path, path.name) in entries] if entries else self._unlisted(paths)
        return [path.name for path in ours if not self._is_input(path)]

    def _unlisted(self, paths: list[Path]) -> list[Path]:
        """Version 1 cleared all these names when it finished, so what has been there since before then is its own."""
        known = [path for path in paths if _starts_with(path, self._files[path.name])]
        finished = max((path.stat().st_ctime_ns for path in known), default=0)
        return [path for path in paths if path in known or 0 <= finished - path.stat().st_ctime_ns < 1e8]

    def _is_input(self, path: Path) -> bool:
        is_bag = (self._folder / "metadata.yaml").is_file()
        return any(path.samefile(given) or (is_bag and self._folder.samefile(given)) for given in self._inputs)


def _entry(path: Path, name: str) -> str:
    with path.open("rb") as file:
        digest = hashlib.sha256()
        while chunk := file.read(1 << 20):
            digest.update(chunk)
        return f"{digest.hexdigest()}  {name}"


def _starts_with(path: Path, pattern: bytes | None) -> bool:
    with path.open("rb") as file:
        return pattern is not None and re.match(pattern, file.read(1 << 16), re.DOTALL) is not None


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
