"""Keeps the memory up to date with a run."""

import heapq
import math
import re
import time
from collections.abc import Iterable, Sequence

import numpy as np

from qqstr_ros.memory.embeddings import Embeddings
from qqstr_ros.memory.entries import Entry, Happening, Run
from qqstr_ros.memory.impressions import Forms, pose_of, take_rows
from qqstr_ros.memory.knowledge import Memory
from qqstr_ros.memory.store import Store
from qqstr_ros.scene.events import Event, Kind
from qqstr_ros.scene.facts import Description
from qqstr_ros.scene.tracks import NO_PARENT, State, Tracks

MOST_OBJECTS = 20_000
_PERIOD = 0.4  # seconds between writes
_SPARE_IDS = 100  # beyond twice those in use: the reasoner may have given them out when the power is cut
_FLICKER = 1.0  # seconds: what was seen for less before it was lost is not remembered
_RUN_TIME = re.compile(r" (at|from) -?\d+\.\d s$|, and has been unseen since .*$")


class Keeper:
    """Nothing here waits for the disk. `names` are for the analyst, and are changed in place."""

    def __init__(self, store: Store, camera: str = "", grippers: Sequence[str] = ()) -> None:
        store.claim()
        self.memory, self.grippers = Memory(store), grippers
        self.names = {entry.id: entry.name for entry in self.memory.entries.values() if entry.name}
        self._store, self._camera, self._frame = store, camera, ""
        self.last_id = store.last_id()
        self._forms, self._saved = Forms(), -math.inf
        self._latest: Tracks | None = None
        self._is_taken = True  # the latest tracks are in the entries
        self._changed: set[int] = set()
        self._dismissed: set[int] = set()  # forgotten, though their rows may still be on their way

    def update(self, tracks: Tracks, frame: str = "") -> None:
        """`frame` names the fixed frame."""
        if self._latest is None or tracks.number <= self._latest.number or frame != self._frame:
            self._begin_run(frame)
        run = self.memory.run
        assert run is not None
        run.time, run.wall, self._latest, self._is_taken = tracks.stamp, time.time(), tracks, False
        self._forms.add(tracks)
        if tracks.events or (tracks.rows["state"] == State.LOST).any():
            self.refresh()
            self.note(tracks.events)
            self._bury(tracks.rows[tracks.rows["state"] == State.LOST])
        if tracks.stamp - self._saved >= _PERIOD:
            self.save()

    def refresh(self) -> None:
        """Bring the entries up to the latest frame, as a question needs them."""
        tracks, memory = self._latest, self.memory
        if self._is_taken or tracks is None or memory.run is None:
            return
        self._is_taken, memory.run.pose = True, pose_of(tracks.evidence).ravel().tolist()
        self._dismissed &= set(ids := tracks.id.tolist())
        self.last_id = max([self.last_id, *ids])
        entries = {each: self._entry(each, memory.run) for each in ids if each not in self._dismissed}
        take_rows(tracks, entries, self.grippers)
        self._forms.write(entries)
        memory.tracked = set(entries)
        self._changed |= memory.tracked

    def save(self) -> None:
        self.refresh()
        memory = self.memory
        if memory.run is None or not (self._changed or memory.run.ended or memory.run.time != self._saved):
            return
        if len(memory.entries) > MOST_OBJECTS:
            self._make_room()
        spare = 0 if memory.run.ended else _SPARE_IDS + 2 * len(memory.tracked)
        changed = [memory.entries[each] for each in self._changed if each in memory.entries]
        self._store.put(memory.run, self.last_id + spare, changed)
        self._changed, self._saved = set(), memory.run.time

    def close(self) -> None:
        self._end_run()
        self._store.close()

    def note(self, events: Iterable[Event]) -> None:
        for event in events:
            entry, hand = self.memory.entries.get(event.id), self.memory.entries.get(event.parent or 0)
            sentence = _RUN_TIME.sub("", event.explanation)
            if entry and hand and hand.label == "gripper" and entry.held_by:  # it has never been in view
                hand.gripper = hand.gripper or entry.held_by
            if hand and hand.gripper:
                sentence = sentence.replace(f"{hand.label} {hand.id}", hand.gripper)
            if entry and event.kind in (Kind.TAKEN, Kind.PUT_DOWN):
                entry.moved_by = hand.title if hand and event.kind == Kind.PUT_DOWN else ""
                entry.moved_at = event.time
            if entry:
                self.record(entry, event.kind, sentence, event.parent or NO_PARENT, event.confidence)

    def record(self, entry: Entry, kind: str, sentence: str, parent: int = NO_PARENT, confidence: float = 1.0) -> None:
        """Add a line to its history, at the time of the latest frame."""
        run = self.memory.run or self._begin_run("")
        happening = Happening(run.id, run.time, entry.id, str(kind), parent, confidence, sentence)
        self.memory.recent.append(happening)
        self._store.put_events([happening])
        self._changed.add(entry.id)

    def describe(self, description: Description) -> None:
        self.refresh()
        object_id, name, embedding = description.id, description.name, description.embedding
        if (entry := self.memory.entries.get(object_id)) is None:
            return
        if name:
            entry.name = self.names[object_id] = name
            self._changed.add(object_id)
        if embedding is not None:
            self._store.put_embedding(object_id, self.memory.embeddings.add(object_id, embedding), *embedding)

    def release(self, object_id: int) -> None:
        """Its entry no longer follows its rows."""
        self._dismissed.add(object_id)
        self.memory.tracked.discard(object_id)

    def forget(self, object_id: int, heir: int = 0) -> None:
        memory = self.memory
        for embedding in memory.embeddings.of(object_id) if heir else ():
            self.describe(Description(heir, embedding=embedding))
        self.release(object_id)
        memory.entries.pop(object_id, None)
        memory.embeddings.remove(object_id)
        self.names.pop(object_id, None)
        self._store.remove(object_id, heir)

    def wipe(self) -> None:
        self.refresh()
        memory = self.memory
        self._dismissed |= memory.tracked
        for collection in (memory.entries, memory.tracked, memory.recent, self.names):
            collection.clear()
        memory.embeddings = Embeddings()
        self._store.wipe()

    def start_over(self) -> None:
        """The ids begin again."""
        self.wipe()
        self.last_id, self._latest = 0, None
        self._begin_run(self._frame)

    def _entry(self, object_id: int, run: Run) -> Entry:
        entry = self.memory.entries.get(object_id)
        if entry is None:
            entry = self.memory.entries[object_id] = Entry(object_id, run.id, first_seen=run.time)
        elif entry.run != run.id:
            shift = self.memory.runs[entry.run].moment(0.0) - run.moment(0.0)
            entry.run, entry.first_seen, entry.moved_at = run.id, -math.inf, entry.moved_at + shift
            entry.held_by = ""
        return entry

    def _bury(self, rows: np.ndarray) -> None:
        for object_id, heir in zip(rows["id"].tolist(), rows["same_as"].tolist(), strict=True):
            entry = self.memory.entries.get(object_id)
            if entry and heir and entry.name:
                self.describe(Description(heir, entry.name))
            if entry and (heir or (entry.last_seen - entry.first_seen < _FLICKER and not entry.name)):
                self.forget(object_id, heir)

    def _make_room(self) -> None:
        """What has gone and has no name goes first, and then what has been unseen longest."""
        entries, tracked = self.memory.entries, self.memory.tracked
        order = (
            (it.id in tracked, bool(it.name), not it.is_gone, it.run, it.last_seen, it.id) for it in entries.values()
        )
        for *_, object_id in heapq.nsmallest(len(entries) - int(0.99 * MOST_OBJECTS), order):
            self.forget(object_id)

    def _begin_run(self, frame: str) -> Run:
        self._end_run()
        self._store.remove_unused_runs()
        run = self.memory.run = Run(max(self.memory.runs, default=0) + 1, self._camera, frame, wall=time.time())
        self.memory.runs[run.id], self._frame, self._saved = run, frame, -math.inf
        self._dismissed.clear()
        return run

    def _end_run(self) -> None:
        if self.memory.run:
            self.memory.run.ended = True
            self.save()
