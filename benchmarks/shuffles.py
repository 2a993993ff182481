"""Detections for timing: any number of shell games side by side, each with two cups and a mostly hidden ball."""

import numpy as np

FPS = 30.0
_TABLE = np.array([320.0, 240.0])
_CUP, _BALL = np.array([56.0, 76.0]), np.array([24.0, 24.0])
_MIDDLE = np.array([160.0, 180.0])
_ROUND = 12.0  # seconds from one lifting of the cup to the next

Frame = tuple[np.ndarray, np.ndarray, list[str]]  # boxes, scores, labels


def shuffles(boxes: int, frames: int, seed: int) -> tuple[tuple[int, int], list[Frame]]:
    """The picture's size and its frames: visible parts only, with 2% jitter, 3% misses and a new order each time."""
    rng, games = np.random.default_rng(seed), boxes // 2
    columns = int(np.ceil(np.sqrt(games)))
    corners = np.array([divmod(game, columns)[::-1] for game in range(games)]) * _TABLE
    pace, lead = rng.uniform(0.8, 1.2, games), rng.uniform(0.0, 0.5, games)
    labels = np.array(["cup", "cup", "ball"] * games)
    result = []
    for index in range(frames):
        seen = (_play((index / FPS * pace + lead) % _ROUND) + np.tile(corners, 2)[:, None]).reshape(-1, 4)
        sizes = seen[:, 2:] - seen[:, :2]
        seen += 0.02 * np.tile(sizes, 2) * rng.standard_normal(seen.shape)
        rows = rng.permutation(np.flatnonzero((sizes.min(axis=1) > 4) & (rng.random(len(seen)) > 0.03)))
        found = np.hstack([seen[rows, :2], seen[rows, 2:] - seen[rows, :2]])
        result.append((found, rng.uniform(0.85, 0.99, len(rows)), labels[rows].tolist()))
    width, height = corners.max(axis=0) + _TABLE
    return (int(width), int(height)), result


def _play(times: np.ndarray) -> np.ndarray:
    """(games, 3, 4) left, top, right and bottom of each game's cups and ball."""
    lift = np.interp(times, [0.7, 1.3, _ROUND - 0.6, _ROUND], [70, 0, 0, 70])
    swaps = np.clip((times - 1.8) / 1.5, 0, 6)
    turn = np.pi * (np.floor(swaps) + (1 - np.cos(np.pi * np.clip(1.5 * (swaps % 1), 0, 1))) / 2)
    arm = np.column_stack([-70 * np.cos(turn), 28 * np.sin(turn)])
    first, second = _MIDDLE + arm, _MIDDLE - arm
    ball = _standing(first - (0, 7), _BALL)
    first[:, 1] -= lift
    ball[:, 1] = np.clip(first[:, 1], ball[:, 1], ball[:, 3])
    return np.stack([_standing(first, _CUP), _standing(second, _CUP), ball], axis=1)


def _standing(bases: np.ndarray, size: np.ndarray) -> np.ndarray:
    return np.hstack([bases - size * (0.5, 1.0), bases + size * (0.5, 0.0)])
