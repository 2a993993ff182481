"""Finds how a remembered scene lies in today's fixed frame, from the objects that are seen again."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from qqstr_ros.memory.entries import Entry
from qqstr_ros.scene.camera import transform
from qqstr_ros.scene.detections import APPEARANCE_SIZE, Flag

ALIKE = 0.25  # likeness from which two may be one object
_SAME_LOOK, _OTHER_LOOK = 0.25, 0.6  # distances between appearances
_SIZE_SPREAD = 0.35  # of the logarithm
_OTHER_LABEL = 0.5  # likeness; without looks to go by, its square
_REACH = 0.8  # sizes within which an object is in its old place
_MOST_PAIRS, _MOST_PIVOTS = 300, 16
# Matches that a move must explain more than standing still does.
_NUDGE, _JOURNEY = 0.6, 1.6
_SMALL_MOVE = 0.3  # share of the distance from the camera


class Alignment(NamedTuple):
    move: np.ndarray  # 4 x 4, from the remembered frame to today's
    pairs: list[tuple[int, int]]  # indices of a seen and a remembered object


def likeness(seen: Sequence[Entry], known: Sequence[Entry]) -> np.ndarray:
    """(seen, known), 0 to 1: by looks, size and label, wherever they are."""
    looks = [np.array([each.look or [np.nan] * APPEARANCE_SIZE for each in side]) for side in (seen, known)]
    squares = (looks[0] ** 2).sum(axis=1)[:, None] + (looks[1] ** 2).sum(axis=1) - 2 * looks[0] @ looks[1].T
    by_look = np.interp(np.sqrt(abs(squares)), (_SAME_LOOK, _OTHER_LOOK), (1.0, 0.0))
    ratios = np.log(_sizes(seen)[:, None] / _sizes(known))
    differ = np.array([each.label for each in seen])[:, None] != np.array([each.label for each in known])
    by_label = np.where(differ, np.where(np.isnan(by_look), _OTHER_LABEL**3, _OTHER_LABEL), 1.0)
    comparable = np.array([each.has_depth for each in seen])[:, None] == [each.has_depth for each in known]
    return np.nan_to_num(by_look, nan=1.0) * by_label * np.exp(-0.5 * (ratios / _SIZE_SPREAD) ** 2) * comparable


def align(
    seen: Sequence[Entry], known: Sequence[Entry], guesses: Sequence[np.ndarray], up: np.ndarray, eye: np.ndarray
) -> Alignment | None:
    """`guesses` are the moves that need little proof. The others start from the first, and turn about `up`."""
    alike = likeness(seen, known)
    here, there = np.array([each.anchor for each in seen]), np.array([each.anchor for each in known])
    apart = np.min([np.linalg.norm(here[:, None] - transform(guess, there), axis=2) for guess in guesses], axis=0)
    promise = np.where(alike > ALIKE, alike / (alike.sum(axis=1, keepdims=True) + 1e-9) + 0.1 / (0.1 + apart), 0)
    order = np.argsort(-promise, axis=None)[: min(_MOST_PAIRS, np.count_nonzero(promise))]
    rows, columns = np.unravel_index(order, alike.shape)
    here, there, reach, alike = here[rows], there[columns], _REACH * _sizes(seen)[rows], alike[rows, columns]
    best, result = 0.0, None
    for move, cost in _moves(here, there, reach, guesses, up, eye):
        errors = here - transform(move, there)
        worth = alike**0.3 * (1 - (np.linalg.norm(errors, axis=1) / reach) ** 2 / 2)
        taken = _one_to_one(rows, columns, np.where(np.linalg.norm(errors, axis=1) < reach, worth, 0))
        if (score := worth[taken].sum() - cost) > best and len(taken) >= min(len(seen), len(known)) / 4:
            best, result = (
                score,
                Alignment(_shift(np.median(errors[taken], axis=0)) @ move, [(rows[it], columns[it]) for it in taken]),
            )
    return result


def unmistakable(seen: Sequence[Entry], known: Sequence[Entry]) -> list[tuple[int, int]]:
    """Pairs that look like each other and like nothing else, or that are the only targets."""
    if not (seen and known):
        return []
    alike = likeness(seen, known) * np.outer([bool(it.look) for it in seen], [bool(it.look) for it in known])
    targets = np.outer([it.flags & Flag.TARGET for it in seen], [it.flags & Flag.TARGET for it in known]) > 0
    alike = np.where(targets, 1.0 if targets.sum() == 1 else alike, alike * ~targets.any(axis=0))
    rivals = (alike > ALIKE).sum(axis=1, keepdims=True) + (alike > ALIKE).sum(axis=0)
    return [(row, column) for row, column in np.argwhere((alike > 1 - ALIKE) & (rivals == 2)).tolist()]


def _moves(
    here: np.ndarray,
    there: np.ndarray,
    reach: np.ndarray,
    guesses: Sequence[np.ndarray],
    up: np.ndarray,
    eye: np.ndarray,
) -> Iterator[tuple[np.ndarray, float]]:
    """Each with its cost: the guesses, a shift for each likely pair, and a turn for each two."""
    yield from ((guess, 0.0) for guess in guesses)
    pivots = range(min(len(here), _MOST_PIVOTS))
    for pair in pivots:
        shift = here[pair] - transform(guesses[0], there[pair])
        share = float(np.linalg.norm(shift) / np.linalg.norm(here[pair] - eye)) / _SMALL_MOVE
        yield _shift(shift) @ guesses[0], _NUDGE * (1 + share) if share < 1 else _JOURNEY
    for guess in guesses:
        moved = transform(guess, there)
        for first, second in combinations(pivots, 2):
            new, old = here[second] - here[first], moved[second] - moved[first]
            length = np.linalg.norm(new)
            if length > reach[first] > abs(length - np.linalg.norm(old)):
                turn = np.eye(4)
                angle = np.arctan2(np.cross(old, new) @ up, old @ new - (old @ up) * (new @ up))
                turn[:3, :3] = Rotation.from_rotvec(angle * up).as_matrix()
                cost = _JOURNEY if abs(angle) > _SMALL_MOVE else 2 * _NUDGE
                yield _shift(here[first]) @ turn @ _shift(-moved[first]) @ guess, cost


def _one_to_one(rows: np.ndarray, columns: np.ndarray, worth: np.ndarray) -> list[int]:
    taken: list[int] = []
    for pair in np.argsort(-worth)[: np.count_nonzero(worth > 0)].tolist():
        if rows[pair] not in rows[taken] and columns[pair] not in columns[taken]:
            taken.append(pair)
    return taken


def _sizes(entries: Sequence[Entry]) -> np.ndarray:
    return np.sqrt([max(each.span[0] * each.span[1], 1e-12) for each in entries])


def _shift(by: np.ndarray) -> np.ndarray:
    move = np.eye(4)
    move[:3, 3] = by
    return move
