"""Answers "where is it?", "what is in it?" and "what happened to it?"."""

import heapq
import time
from collections import deque
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import NamedTuple

from qqstr_ros.memory.embeddings import Embeddings
from qqstr_ros.memory.entries import Entry, Happening, Run
from qqstr_ros.memory.sentences import ago, where_sentence
from qqstr_ros.memory.store import Store
from qqstr_ros.memory.words import COLORS, DESCRIBED, NAMED, fit, terms_of
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.facts import Embedding
from qqstr_ros.scene.limits import SILENCE, UNWATCHED_HALF_LIFE
from qqstr_ros.scene.tracks import NO_PARENT, State

MOST_MATCHES, MOST_HISTORY = 20, 200
_MOST_LISTED = 12
_GONE = 1.0  # log-odds by which what has gone ranks lower
_COLOR = 1.2  # log-odds for being of the colour that the words name, and against for being of another
_RIVAL = 2.5  # log-odds under the best match at which another is still listed


class Answer(NamedTuple):
    entry: Entry  # as it stands now
    containers: list[Entry]  # innermost first
    age: float  # seconds since it was seen
    frame: str  # of its position
    sentence: str

    @property
    def open_first(self) -> Entry | None:
        return next((each for each in reversed(self.containers) if not each.is_hand), None)


class Memory:
    """What a memory file knows. Opened by its path, it changes nothing, and may be read while a run writes."""

    def __init__(self, source: Path | str | Store) -> None:
        self.store = source if isinstance(source, Store) else Store(Path(source).expanduser(), create=False)
        self.entries = self.store.entries()
        self.runs = self.store.runs()
        self.embeddings = Embeddings()
        for object_id, view, model, vector in self.store.embeddings():
            self.embeddings.add(object_id, Embedding(model, vector), view)
        self.run: Run | None = None  # the one that this process is keeping
        self.tracked: set[int] = set()  # the ids in that run's latest frame
        self.recent: deque[Happening] = deque(maxlen=1000)  # which the file may not have yet

    def close(self) -> None:
        self.store.close()

    def where(self, query: str, words: Embedding | None = None) -> list[Answer]:
        """The best match first. `words` is the query as a zero-shot detector embeds it."""
        return [self.answer(entry) for entry in self.find(query, words)]

    def contents(self, containers: list[Entry]) -> tuple[list[Answer], list[str]]:
        """All that they hold, however deep, and a sentence for each."""
        inside = (each for each in self.entries.values() if each.parent != NO_PARENT and not each.is_gone)
        chains = [(each, {holder.id for holder in self._holders(each)}) for each in inside]
        answers, lines = {}, []
        for container in containers:
            held = [each for each, holders in chains if container.id in holders]
            answers.update({each.id: self.answer(each) for each in held})
            titles = ", ".join(each.title for each in held) or "nothing that is known"
            lines.append(f"{container.title} holds {titles}{self.caveat}")
        return list(answers.values()), lines

    def history(self, entry: Entry) -> list[tuple[Happening, float, str]]:
        """Its latest events, the oldest first, each with its age in seconds and a sentence."""
        stored = self.store.history(entry.id, MOST_HISTORY)
        events = list(dict.fromkeys([*stored, *(each for each in self.recent if each.object == entry.id)]))
        ages = [self._age(event.run, event.time) for event in events]
        lines = [(event, age, f"{ago(age)}: {event.sentence}") for event, age in zip(events, ages, strict=True)]
        return sorted(lines, key=lambda line: (line[0].run, line[0].time))[-MOST_HISTORY:]

    def find(self, query: str, words: Embedding | None = None) -> list[Entry]:
        """An id wins over a name, a name over a likeness to the words, and that over a colour or a form."""
        terms = terms_of(query)
        numbers = [term for term in terms if term.isdecimal() and len(term) < 10 and int(term) in self.entries]
        for number in numbers:
            if fit(terms - {number}, entry := self.entries[int(number)]):
                return [entry]
        if not terms:
            present = (each for each in self.entries.values() if each.id in self.tracked or not each.is_gone)
            return heapq.nlargest(len(self.tracked) + MOST_MATCHES, present, self._standing)
        odds = self._odds(terms, words) if words else {}
        least = max(max(odds.values(), default=0.0) - _RIVAL, 0.0)
        ranked = []
        for entry in self.entries.values():
            quality, likeness = fit(terms, entry), odds.get(entry.id, least)
            if quality == NAMED:
                ranked.append(((3, not entry.is_gone, likeness, self._standing(entry)), entry))
            elif likeness > least or quality == DESCRIBED:
                ranked.append(((1 + (likeness > least), bool(quality), likeness, self._standing(entry)), entry))
        return [entry for _, entry in heapq.nlargest(MOST_MATCHES, ranked, lambda each: each[0])]

    @property
    def target_names(self) -> list[str]:
        return [each.name for each in self.entries.values() if each.name and each.flags & Flag.TARGET]

    def is_later_than(self, time: float) -> bool:
        """Whether the latest run's clock has passed this time, as when a recording loops."""
        return bool(self.runs) and self.runs[max(self.runs)].time > time

    def needs_embedding(self, query: str) -> bool:
        """Whether a zero-shot detector could add to the answer."""
        terms = terms_of(query)
        return bool(terms and self.embeddings.models and not any(map(str.isdecimal, terms)))

    def no_match(self, query: str) -> str:
        listed = self.find("")[:_MOST_LISTED]
        names = ", ".join(each.title for each in sorted(listed, key=lambda each: each.id))
        more = f" and {len(self.entries) - len(listed)} more" * (len(self.entries) > len(listed))
        return f"no match for {query!r}; {f'known are {names}{more}' if listed else 'no object is known to be there'}"

    @property
    def caveat(self) -> str:
        silence = time.time() - self.run.wall if self.run else 0.0
        return f"; no picture has come for {silence:.0f} s" * (silence > SILENCE)

    def answer(self, entry: Entry) -> Answer:
        holders = list(self._holders(entry))
        outermost = holders[-1] if holders else entry
        occluder = self.entries.get(outermost.parent) if outermost.state == State.OCCLUDED else None
        now, containers = self._now(entry), [self._now(each) for each in holders]
        run, age = self.runs[entry.run], self._age(entry.run, entry.last_seen)
        if entry.id not in self.tracked and (carrier := next((it for it in holders if it.id in self.tracked), None)):
            now.position, now.position_sigma, run = carrier.position, max(carrier.extent) / 2, self.runs[carrier.run]
        return Answer(now, containers, age, run.frame, where_sentence(now, containers, occluder, age) + self.caveat)

    def _odds(self, terms: frozenset[str], words: Embedding) -> dict[int, float]:
        colors, odds = terms & COLORS if len(terms) > 1 else frozenset(), {}
        for object_id, likeness in self.embeddings.matches(words, -_COLOR).items():
            if entry := self.entries.get(object_id):
                agreement = (2 * (entry.color in colors) - 1) * bool(colors and entry.color)
                odds[object_id] = likeness + _COLOR * agreement
        best = max(odds.values(), default=0.0)
        return {
            key: max(it - _GONE * self.entries[key].is_gone, 1e-3 * it / best) for key, it in odds.items() if it > 0
        }

    def _standing(self, entry: Entry) -> tuple[bool, int, bool, float]:
        return not entry.is_gone, entry.run, not entry.is_hand, entry.confidence

    def _age(self, run: int, moment: float) -> float:
        return max(time.time() - self.runs[run].moment(moment), 0.0)

    def _now(self, entry: Entry) -> Entry:
        """Nothing is in view without a fresh picture, and what is not watched may be moved."""
        run, now = self.runs[entry.run], copy(entry)
        silence, is_untied = self._age(entry.run, run.time), self.run is not None and entry.id not in self.tracked
        if entry.is_gone or not (is_untied or run.ended or silence > SILENCE):
            return now
        now.confidence /= 1 + silence / UNWATCHED_HALF_LIFE
        if is_untied or entry.state == State.VISIBLE:
            now.state, now.since = State.OUT_OF_VIEW, run.time
        if is_untied and run is not self.run:  # its position is in another run's frame
            now.position_sigma = float("nan")
        return now

    def _holders(self, entry: Entry) -> Iterator[Entry]:
        """Innermost first. What merely stands in front ends the chain."""
        chain = {entry.id}
        while entry.state != State.OCCLUDED and entry.parent in self.entries and entry.parent not in chain:
            entry = self.entries[entry.parent]
            chain.add(entry.id)
            yield entry
