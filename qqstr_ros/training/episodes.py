"""Examples for the relation predictor: its features, and how well each answer fits what really happened."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.srr.hypotheses.cues import RULE
from qqstr_ros.srr.hypotheses.records import CANDIDATES
from qqstr_ros.tracker import Tracker
from qqstr_ros.training.clips import Clip, Truth

_SETTLING = 1.0  # seconds in which a container that is still on its way counts
UNJUDGED = -1.0  # as a likelihood: the example says nothing of this candidate
_LIFTING = 1.2  # seconds before a return in which the container may already have let go


class Example(NamedTuple):
    features: np.ndarray  # (CANDIDATES, FEATURES)
    likelihoods: np.ndarray  # for "in none", then each candidate; all 0 if what happened tells nothing


class Review(NamedTuple):
    frame: int  # index
    hidden: int  # track id
    candidates: list[int]
    features: np.ndarray


def from_labels(clip: Clip) -> Iterator[Example]:
    assert clip.truth is not None
    run, reviews = watch(clip)
    truth = Truth(clip.truth, run)
    times = np.array([time for _, time in clip.frames])
    for review in reviews:
        if truth.ids[review.frame, review.hidden]:
            until = int(np.searchsorted(times, times[review.frame] + _SETTLING, "right"))
            for holder in _holders(truth, clip.hands, review, until):
                yield Example(review.features, np.eye(CANDIDATES + 1)[holder])


def _holders(truth: Truth, hands: frozenset[int], review: Review, until: int) -> list[int]:
    """Which candidate, from 1, or 0 for none, holds the object first, and which holds it in the end.

    A hand that hides a toy is right at first, and the box that it leaves it in is right as well.
    """
    ids = truth.ids[review.frame]
    own, candidates = ids[review.hidden], [0, *ids[review.candidates].tolist()]
    hidden = truth.hidden[review.frame : until, own]
    spell = hidden.argmax() + np.append(hidden[hidden.argmax() :], False).argmin() if hidden.any() else 1
    holders = truth.holders[review.frame : review.frame + spell, own].tolist()
    found = [candidates.index(holder) if holder in candidates else 0 for holder in holders]
    first = next((index for index in found if index), 0)
    return [first, found[-1] if candidates[first] in hands else first]


def from_returns(clip: Clip) -> Iterator[Example]:
    """With no labels: each answer is scored by how near it would have put the object to where it came back."""
    run, reviews = watch(clip)
    paths = _Paths(run)
    for review in reviews:
        back = paths.next_sighting(review.hidden, review.frame)
        if back is None:
            continue
        start, end = paths.box(review.hidden, review.frame), paths.box(review.hidden, back)
        recent = slice(max(int(np.searchsorted(paths.times, paths.times[back] - _LIFTING)), review.frame), back + 1)
        misses = [_miss_if_free(paths, review, back)]
        for candidate in review.candidates:
            moves = _bases(paths.box(candidate, recent)) - _bases(paths.box(candidate, review.frame))
            distances = np.linalg.norm(_bases(start) + moves - _bases(end), axis=1)
            misses.append(np.nanmin(distances, initial=np.inf))
        fits = 1 / (1 + (np.array(misses) / (1.5 * end[2:].mean())) ** 4)
        # A hand that fetches a thing comes back with it, wherever it lay in between.
        judged = np.array([True, *(not paths.is_hand(candidate) for candidate in review.candidates)])
        best = fits[judged].max()
        tells = best > 0.3 and fits[judged].min() < 0.3 * best
        likelihoods = np.where(judged, fits / best, UNJUDGED) if tells else np.zeros(1)
        yield Example(review.features, np.pad(likelihoods, (0, CANDIDATES + 1 - len(likelihoods))))


def _miss_if_free(paths: "_Paths", review: Review, back: int) -> float:
    """How far the return is from the line along which the object would have coasted or stopped."""
    seen = paths.last_sighting(review.hidden, review.frame)
    way = paths.velocity(review.hidden, seen) * (paths.times[back] - paths.times[seen])
    went = _bases(paths.box(review.hidden, back)) - _bases(paths.box(review.hidden, seen))
    return float(np.linalg.norm(went - way * np.clip(went @ way / (way @ way + 1e-9), 0, 1)))


def _bases(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., :2] + boxes[..., 2:] * (0.5, 1.0)


class _Paths:
    """A run's rows by track and frame index."""

    def __init__(self, run: list[Tracks]) -> None:
        self.times = np.array([tracks.stamp for tracks in run])
        self._rows = np.concatenate([tracks.rows[["id", "detection", "flags", "box", "velocity"]] for tracks in run])
        self._frames = np.repeat(np.arange(len(run)), [len(tracks) for tracks in run])

    def _field(self, name: str, track: int) -> np.ndarray:
        own = self._rows["id"] == track
        values = np.full((len(self.times), *self._rows.dtype[name].shape), np.nan)
        values[self._frames[own]] = self._rows[name][own]
        return values

    def box(self, track: int, frames: int | slice) -> np.ndarray:
        return self._field("box", track)[frames]

    def velocity(self, track: int, frame: int) -> np.ndarray:
        return self._field("velocity", track)[frame]

    def is_hand(self, track: int) -> bool:
        return bool((self._rows["flags"][self._rows["id"] == track] & int(Flag.HAND)).any())

    def last_sighting(self, track: int, frame: int) -> int:
        return int(np.flatnonzero(self._field("detection", track)[:frame] >= 0).max(initial=0) or frame)

    def next_sighting(self, track: int, frame: int) -> int | None:
        later = np.flatnonzero(self._field("detection", track)[frame:] >= 0)
        return frame + int(later[0]) if len(later) else None


def watch(clip: Clip) -> tuple[list[Tracks], list[Review]]:
    """Track a clip by the rule alone, and note every question that the predictor would have been asked."""
    tracker = Tracker(
        clip.size, Parameters.model_validate({"sra": {"refiner": False}, "srr": {"relation_predictor": False}})
    )
    run: list[Tracks] = []
    reviews: list[Review] = []

    def note(features: np.ndarray) -> np.ndarray:
        asked = zip(tracker.reasoner.reviewed(), features.copy(), strict=True)
        reviews.extend(Review(len(run), hidden, candidates, rows) for (hidden, candidates), rows in asked)
        return features[..., RULE].copy()

    tracker.reasoner.predictor = note
    tracker.reset()
    for seen, time in clip.frames:
        run.append(tracker.update(seen, time))
    return run, reviews
