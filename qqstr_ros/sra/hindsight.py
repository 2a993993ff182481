"""Rewrites a finished run's past from the hypotheses that won."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from qqstr_ros.scene.tracks import NO_PARENT, TRACK, State, Tracks

_HELD = (State.CONTAINED, State.CARRIED)
_SETTLING = 1.0  # seconds in which a returning object comes fully into view
_BLOCK = 2048  # frames

_Winners = dict[int, tuple[np.void, float]]  # by id: the place that won, and the confidence that its return gave


def rewrite(run: Iterable[Tracks], block: int = _BLOCK) -> Iterator[Tracks]:
    """The same frames, with each unseen spell told as it turned out. Events stay as they were raised.

    The run waits on disk, and is rewritten from its end, each block of frames in view of the next.
    """
    with tempfile.TemporaryFile() as spool:

        def put(frames: list[Tracks]) -> int:
            offset = spool.seek(0, 2)
            pickle.dump(frames, spool, pickle.HIGHEST_PROTOCOL)
            return offset

        def get(offset: int) -> list[Tracks]:
            spool.seek(offset)
            return pickle.load(spool)

        rest = iter(run)
        offsets = [put(frames) for frames in iter(lambda: list(islice(rest, block)), [])]
        later: list[Tracks] = []
        winners: _Winners = {}
        for index in reversed(range(len(offsets))):
            frames = get(offsets[index])
            rewritten, winners = _rewritten(frames + later, len(frames) - 1, winners)
            offsets[index], later = put(rewritten[: len(frames)]), frames
        for offset in offsets:
            yield from get(offset)


def _rewritten(run: list[Tracks], boundary: int, last: _Winners) -> tuple[list[Tracks], _Winners]:
    """From the winners in the last frame: the frames, and the winners in frame `boundary`."""
    # A recording that loops gives its ids out again.
    starts = [index for index, tracks in enumerate(run) if not index or tracks.number <= run[index - 1].number]
    spans = list(pairwise([*starts, len(run)]))
    passes = [_Pass(run[a:b], boundary - a, last if b == len(run) else {}) for a, b in spans]
    frames = [tracks for each in passes for tracks in each.rewritten()]
    return frames, {key: winner for each in passes for key, winner in each.winners.items()}


class _Pass:
    def __init__(self, run: Sequence[Tracks], boundary: int, last: _Winners) -> None:
        self._run, self._boundary, self._last = run, boundary, last
        self.winners: _Winners = {}  # in the boundary frame
        self._rows: np.ndarray = np.frombuffer(bytearray().join(tracks.rows.tobytes() for tracks in run), TRACK)
        self._frames = np.repeat(np.arange(len(run)), [len(tracks) for tracks in run])
        self._times = np.array([tracks.stamp for tracks in run])[self._frames]

    def rewritten(self) -> list[Tracks]:
        self._undo_merged_tracks()
        self._keys = self._frames << 32 | self._rows["id"]  # in order
        rows, online = self._rows, self._rows["box"].copy()
        # Containers first: their contents then move with the container's corrected path.
        for spell, after in sorted(self._spells(), key=lambda found: -online[found[0][0], 2:].prod()):
            self._follow_winner(spell, after)
            self._move_with_parents(spell, online)
            if len(after):
                self._meet_return(spell, after)
        bounds = np.searchsorted(self._frames, np.arange(len(self._run) + 1))
        return [replace(tracks, rows=rows[a:b]) for tracks, a, b in zip(self._run, bounds, bounds[1:], strict=False)]

    def _undo_merged_tracks(self) -> None:
        """A track that turned out to be an older object gives that object its rows."""
        rows, keep = self._rows, np.ones(len(self._rows), bool)
        for last in np.flatnonzero(rows["same_as"]):
            young, old = rows["id"][last], rows["same_as"][last]
            own = np.flatnonzero(rows["id"] == young)
            keep[last], own = False, own[own != last]
            keep[(rows["id"] == old) & np.isin(self._frames, self._frames[own])] = False
            rows["id"][own] = old
            rows["parent"][rows["parent"] == young] = old
        order = np.flatnonzero(keep)[np.lexsort((rows["id"][keep], self._frames[keep]))]
        self._rows, self._frames, self._times = rows[order], self._frames[order], self._times[order]

    def _spells(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each run of one object's undetected rows, and its rows just after."""
        rows = self._rows
        order = np.argsort(rows["id"], kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(rows["id"][order])) + 1):
            own = own[rows["state"][own] != State.LOST]
            unseen = np.r_[False, rows["detection"][own] < 0, False]
            for start, end in np.flatnonzero(np.diff(unseen)).reshape(-1, 2):
                after = own[end : end + 60]
                soon = self._times[after] <= self._times[own[end - 1]] + _SETTLING
                yield own[start:end], after[(soon | (after == after[:1])) & (rows["detection"][after] >= 0)]

    def _places(self, row: int) -> np.ndarray:
        places = self._run[self._frames[row]].places
        return places[places["id"] == self._rows["id"][row]]

    def _follow_winner(self, spell: np.ndarray, after: np.ndarray) -> None:
        rows, places = self._rows, self._places(spell[-1])
        if not len(places):
            return
        key, winner, confidence = int(rows["id"][spell[0]]), places[0], 0.0
        if len(after):
            winner, confidence = places[_winner(places, rows[after[0]])], rows["confidence"][after[0]]
        elif self._frames[spell[-1]] == len(self._run) - 1:
            winner, confidence = self._last.get(key, (winner, confidence))
        for row in spell[::-1]:
            places = self._places(row)
            earlier = _ancestor(places, winner)
            if earlier is None:
                continue
            winner = earlier
            if self._frames[row] == self._boundary:
                self.winners[key] = winner, confidence
            apart = np.linalg.norm(_centers(winner["box"]) - _centers(rows["box"][row])) / (
                winner["box"][2:].mean() + 1
            )
            taken_in = winner["state"] in _HELD and rows["state"][row] == State.OCCLUDED
            if apart > 0.5 or taken_in:
                for field in ("state", "parent", "box", "position"):
                    rows[field][row] = winner[field]
                rows["region"][row] = winner["box"]
            rows["confidence"][row] = max(rows["confidence"][row], confidence)

    def _move_with_parents(self, spell: np.ndarray, online: np.ndarray) -> None:
        rows = self._rows
        held = spell[np.isin(rows["state"][spell], _HELD)]
        parents = np.searchsorted(self._keys, self._frames[held] << 32 | rows["parent"][held].clip(0))
        found = rows["id"][parents.clip(max=len(rows) - 1)] == rows["parent"][held]
        held, parents = held[found], parents[found]
        self._shift(held, _centers(rows["box"][parents]) - _centers(online[parents]))

    def _meet_return(self, spell: np.ndarray, after: np.ndarray) -> None:
        """Spread the error at the return back over the way that the object went."""
        rows = self._rows
        if (rows["state"][spell] == State.OUT_OF_VIEW).any():
            return
        back = next((row for row in after if self._shows_whole(row)), None)
        if back is None:  # a sliver's box still leans on the hypothesis
            return
        size, velocity = rows["box"][back, 2:].mean(), rows["velocity"][back]
        stands = np.linalg.norm(velocity) < 0.3 * size
        goal = _centers(rows["box"][back]) - (not stands) * velocity * (self._times[back] - self._times[spell[-1]])
        held = np.isin(rows["state"][spell], _HELD)
        rested = np.flatnonzero(rows["state"][spell] == State.CONTAINED)
        if held.any():
            # Only an object that lies where its container left it tells where it lay inside.
            if not (stands and len(rested) and rows["parent"][back] == NO_PARENT):
                return
            # The container's last moments at rest may be the start of its lift.
            settled = self._times[spell[rested]] < self._times[spell[rested[-1]]] - 0.3
            last = rested[settled][-1] if settled.any() else rested[-1]
            spell, uncovered = spell[: last + 1], spell[last + 1 :]
            if np.linalg.norm(goal - _centers(rows["box"][spell[-1]])) > 0.7 * size or _has_moved(
                rows[uncovered], size
            ):
                return
            self._shift(uncovered, goal - _centers(rows["box"][uncovered]))
        path = _centers(rows["box"][spell])
        way = path[-1] - path[0]
        if np.linalg.norm(way) > size:
            share = ((path - path[0]) @ way / (way @ way)).clip(0, 1)
        else:
            share = np.linspace(0, 1, len(spell) + 1)[1:] * (not held.any())
        self._shift(spell, share[:, None] * (goal - path[-1]))

    def _shows_whole(self, row: int) -> bool:
        seen = np.asarray(self._run[self._frames[row]].evidence.boxes)[self._rows["detection"][row]]
        return bool(seen[2:].prod() > 0.85 * self._rows["box"][row, 2:].prod())

    def _shift(self, chosen: np.ndarray, moves: np.ndarray) -> None:
        moves = moves * (self._rows["state"][chosen] != State.OUT_OF_VIEW)[:, None]
        self._rows["box"][chosen, :2] += moves
        self._rows["region"][chosen, :2] += moves


def _centers(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., :2] + boxes[..., 2:] / 2


def _has_moved(rows: np.ndarray, size: float) -> bool:
    return len(rows) > 0 and np.ptp(_centers(rows["box"])[:, 0]) > 0.3 * size


def _winner(places: np.ndarray, returned: np.void) -> int:
    """The likeliest place from which the object could have come back where it did, else the likeliest of all."""
    distances = np.linalg.norm(_centers(places["box"]) - _centers(returned["box"]), axis=1)
    return int(np.argmax(distances < 1.5 * returned["box"][2:].mean()))


def _ancestor(places: np.ndarray, place: np.void) -> np.void | None:
    """The place one frame earlier that this one grew from."""
    held = np.isin(places["state"], _HELD) == (place["state"] in _HELD)
    for matches in (
        places["branch"] == place["branch"],
        places["branch"] == place["origin"],
        held & (places["parent"] == place["parent"]),
    ):
        if matches.any():
            return places[matches.argmax()]
    return None
