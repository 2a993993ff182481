"""The memory's SQLite file. A thread of its own writes it, so that no frame waits for the disk."""

import fcntl
import io
import json
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from qqstr_ros.memory.entries import Entry, Happening, Run
from qqstr_ros.scene.errors import InputError

FORMAT = 1
MOST_EVENTS = 1_000_000
IN_RAM = Path(":memory:")  # SQLite's name for no file. Nothing is written to such a store.
_LOG = logging.getLogger(__name__)
_APPLICATION = int.from_bytes(b"qqst", "big")
_PAUSE = 0.25  # seconds between commits
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE ids (last INTEGER);
INSERT INTO ids VALUES (0);
CREATE TABLE runs (id INTEGER PRIMARY KEY, camera TEXT, frame TEXT, time REAL, wall REAL, pose TEXT, ended INTEGER);
CREATE TABLE objects (id INTEGER PRIMARY KEY, run INTEGER, label TEXT, name TEXT, details TEXT);
CREATE TABLE embeddings (object INTEGER, view INTEGER, model TEXT, vector BLOB, PRIMARY KEY (object, view));
CREATE TABLE events (run INTEGER, time REAL, object INTEGER, kind TEXT, parent INTEGER, confidence REAL, sentence TEXT);
CREATE INDEX events_of_object ON events (object);
CREATE TABLE notes (owner TEXT, name TEXT, value BLOB, PRIMARY KEY (owner, name));
COMMIT;
"""
_DETAILS = [each.name for each in fields(Entry)][4:]


class Store:
    """With `create`, a missing file is made and a damaged one is set aside. Without, the file is only read."""

    def __init__(self, path: Path, create: bool = True) -> None:
        self.path = path
        self._waiting: list[tuple[str, Sequence[Any]]] = []
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._writer: threading.Thread | None = None
        self._claim = ExitStack()
        self._noted: dict[str, dict[str, bytes]] = {}
        self._failure: sqlite3.Error | None = None
        if path.is_dir():
            raise InputError(f"{path}: a memory is a file, and this is a folder")
        if not (create or path.exists()):
            raise InputError(f"{path}: no such memory file")
        with self._reading():
            self._connection = _open_sound(path) if create and path != IN_RAM else _open(path, create)

    def claim(self) -> None:
        """Become the one run that gives out ids."""
        try:
            if self.path != IN_RAM:
                fcntl.flock(self._claim.enter_context(self.path.open("rb")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            raise InputError(f"{self.path}: another run is using this memory") from None

    def close(self) -> None:
        self._closing.set()
        if self._writer:
            self._writer.join()
        self._connection.close()
        self._claim.close()  # last: closing any handle of a file gives up SQLite's locks on it
        if self._waiting:
            raise OSError(f"{self.path}: the latest of the memory could not be written: {self._failure}")

    def last_id(self) -> int:
        return int(self._read("SELECT last FROM ids")[0][0])

    def runs(self) -> dict[int, Run]:
        rows = self._read("SELECT * FROM runs")
        return {row[0]: Run(row[0], *row[1:5], pose=json.loads(row[5]), ended=bool(row[6])) for row in rows}  # type: ignore[misc]

    def entries(self) -> dict[int, Entry]:
        with self._reading():
            return {row[0]: Entry(*row[:4], **json.loads(row[4])) for row in self._read("SELECT * FROM objects")}

    def embeddings(self) -> Iterator[tuple[int, int, str, np.ndarray]]:
        for object_id, view, model, vector in self._read("SELECT * FROM embeddings"):
            yield object_id, view, model, np.frombuffer(vector, "<f4")

    def history(self, object_id: int, count: int) -> list[Happening]:
        rows = self._read("SELECT * FROM events WHERE object = ? ORDER BY rowid DESC LIMIT ?", object_id, count)
        return [Happening(*row) for row in reversed(rows)]

    def notes(self, owner: str) -> dict[str, np.ndarray]:
        """Named arrays that a stage keeps for itself."""
        self._noted[owner] = dict(self._read("SELECT name, value FROM notes WHERE owner = ?", owner))
        with self._reading():
            return {name: np.load(io.BytesIO(value)) for name, value in self._noted[owner].items()}

    def put_notes(self, owner: str, arrays: Mapping[str, Any]) -> None:
        """Only what has changed is written, to spare a robot's flash."""
        before, now = self._noted.get(owner, {}), {name: _bytes_of(array) for name, array in arrays.items()}
        self._write(
            *(("DELETE FROM notes WHERE owner = ? AND name = ?", (owner, name)) for name in before if name not in now),
            *(
                ("REPLACE INTO notes VALUES (?, ?, ?)", (owner, *it))
                for it in now.items()
                if before.get(it[0]) != it[1]
            ),
        )
        self._noted[owner] = now

    def put(self, run: Run, last_id: int, entries: Sequence[Entry]) -> None:
        """They reach the file together or not at all."""
        values = run.id, run.camera, run.frame, run.time, run.wall, json.dumps(run.pose), run.ended
        self._write(
            ("UPDATE ids SET last = ?", (last_id,)),
            ("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", values),
            *(("REPLACE INTO objects VALUES (?, ?, ?, ?, ?)", _row_of(entry)) for entry in entries),
        )

    def put_embedding(self, object_id: int, view: int, model: str, vector: np.ndarray) -> None:
        self._write(
            ("REPLACE INTO embeddings VALUES (?, ?, ?, ?)", (object_id, view, model, vector.astype("<f4").tobytes()))
        )

    def put_events(self, events: Sequence[Happening]) -> None:
        self._write(
            *(("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", event) for event in events),
            ("DELETE FROM events WHERE rowid <= (SELECT max(rowid) FROM events) - ?", (MOST_EVENTS,)),
        )

    def remove(self, object_id: int, heir: int = 0) -> None:
        """Its events go to the heir, if it has one."""
        self._write(
            ("UPDATE events SET object = ? WHERE object = ? AND ?", (heir, object_id, heir)),
            *(
                (f"DELETE FROM {table} = ?", (object_id,))
                for table in ("objects WHERE id", "embeddings WHERE object", "events WHERE object")
            ),
        )

    def remove_unused_runs(self) -> None:
        first_event = "SELECT * FROM (SELECT run FROM events ORDER BY rowid LIMIT 1)"
        oldest = f"SELECT min(run) FROM (SELECT run FROM objects UNION ALL {first_event})"
        self._write((f"DELETE FROM runs WHERE id < ({oldest})", ()))

    def wipe(self) -> None:
        self._write(*((f"DELETE FROM {table}", ()) for table in ("objects", "embeddings", "events")))

    def _read(self, query: str, *values: Any) -> list[Any]:
        with self._reading():
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (sqlite3.Error, ValueError, TypeError) as error:
            raise InputError(f"{self.path}: the memory cannot be read: {error}") from error

    def _write(self, *statements: tuple[str, Sequence[Any]]) -> None:
        if self.path == IN_RAM or self._closing.is_set():
            return
        with self._lock:
            self._waiting += statements
        if self._writer is None and statements:
            self._writer = threading.Thread(target=self._keep_writing, name="memory", daemon=True)
            self._writer.start()

    def _keep_writing(self) -> None:
        with closing(_open(self.path)) as connection:
            while not self._closing.is_set():
                self._commit(connection)
                self._closing.wait(_PAUSE)
            self._commit(connection)

    def _commit(self, connection: sqlite3.Connection) -> None:
        with self._lock:
            statements, self._waiting = self._waiting, []
        try:
            with connection:
                for query, values in statements:
                    connection.execute(query, values)
            self._failure = None
        except sqlite3.Error as error:  # as when the disk is full: try again, with the latest of each row
            if self._failure is None:
                _LOG.warning("%s: the memory cannot be written for now: %s", self.path, error)
            with self._lock:
                self._failure, self._waiting = error, _latest(statements) + self._waiting


def _latest(statements: list[tuple[str, Sequence[Any]]]) -> list[tuple[str, Sequence[Any]]]:
    last: dict[Any, int] = {}
    for index, (query, values) in enumerate(statements):
        repeats = query.startswith(("REPLACE INTO objects", "REPLACE INTO runs"))
        last[(query, values[0]) if repeats else query if query.startswith("UPDATE ids") else index] = index
    return [statements[index] for index in sorted(last.values())][-MOST_EVENTS:]


def _row_of(entry: Entry) -> tuple[Any, ...]:
    details = json.dumps({name: getattr(entry, name) for name in _DETAILS}, separators=(",", ":"))
    return entry.id, entry.run, entry.label, entry.name, details


def _bytes_of(array: Any) -> bytes:
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return buffer.getvalue()


def _open(path: Path, create: bool = True) -> sqlite3.Connection:
    with ExitStack() as stack:
        connection = stack.enter_context(closing(sqlite3.connect(path, timeout=10)))
        if create and not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.executescript(_SCHEMA)
        application, version = (
            connection.execute(f"PRAGMA {it}").fetchone()[0] for it in ("application_id", "user_version")
        )
        if application != _APPLICATION:
            raise InputError(f"{path}: not a memory of qqstr_ros")
        if version > FORMAT:
            raise InputError(f"{path}: a later release wrote this memory (format {version}); this one reads {FORMAT}")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = FAST")
        stack.pop_all()
    return connection


def _open_sound(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        stack.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
        fcntl.flock(folder, fcntl.LOCK_EX)  # the nodes open it at the same moment
        if path.exists() and (fault := _fault_of(path)):
            aside = path.with_name(f"{path.name}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9}")
            for suffix in ("-wal", "-shm", ""):
                with suppress(FileNotFoundError):
                    Path(f"{path}{suffix}").rename(f"{aside}{suffix}")
            _LOG.warning("%s is damaged (%s): it is now %s, and the memory starts empty", path, fault, aside.name)
        with suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)
        return _open(path)


def _fault_of(path: Path) -> str:
    try:
        with closing(_open(path)) as connection:
            verdict = str(connection.execute("PRAGMA quick_check(1)").fetchone()[0])
    except sqlite3.OperationalError:  # it is locked or cannot be reached, which is no damage
        raise
    except sqlite3.DatabaseError as error:
        return str(error)
    return "" if verdict == "ok" else verdict.splitlines()[-1]
