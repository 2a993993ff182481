"""A real detector's boxes of real scenes: a shell game, and two MOT17 sequences."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.accuracy.methods import BASELINES, BYTETRACK, METHODS, OURS, Clip
from benchmarks.accuracy.page import figures, markdown
from qqstr_ros import Detections
from qqstr_ros.evaluation.matching import boxes_of, overlaps
from qqstr_ros.evaluation.mot import score_identities
from qqstr_ros.evaluation.permanence import holds
from qqstr_ros.sources import open_source
from qqstr_ros.sources.truth import read_truth

DATA = Path(__file__).parents[3] / "shared" / "data"
_BALL = np.array([[363.0, 427.0, 73.0, 73.0]])
_RETURN = 289  # the frame in which the ball is shown again
_DRAWS = 10


def measure(first_seed: int, share: float, parallel: Parallel) -> dict[str, str]:
    if not DATA.is_dir():
        print(f"Skipping the real recordings: {DATA} is absent")
        return {}
    sequences = sorted((DATA / "mot").iterdir())
    game, *rows = parallel([delayed(_shell_game)(first_seed), *map(delayed(_pedestrians), sequences)])
    header = ["", *(f"{name}: IDF1 / MOTA / switches" for name in (BYTETRACK, OURS))]
    return {"shell_game": game, "mot": markdown(header, rows)}


def _clip(path: Path) -> Clip:
    with open_source(path) as source:
        frames = list(source)
        return Clip([frame.detections for frame in frames], frames[0].camera.size, source.fps)


def _pedestrians(folder: Path) -> list[str]:
    truth, clips = read_truth(folder / "gt" / "gt.txt"), [_clip(folder)]
    scores = [score_identities(truth, next(METHODS[name](clips))) for name in (BYTETRACK, OURS)]
    return [folder.name, *(f"{figures(it['idf1'], it['mota'])} / {it['switches']:.0f}" for it in scores)]


def _thinned(seen: Detections, rng: np.random.Generator) -> Detections:
    kept = rng.random(len(seen)) >= 0.1
    return Detections(seen.boxes[kept], seen.scores[kept], np.array(seen.labels)[kept].tolist())


def _mirrored(boxes: np.ndarray, width: int) -> np.ndarray:
    return np.column_stack([width - boxes[:, 0] - boxes[:, 2], boxes[:, 1:]])


def _shell_game(seed: int) -> str:
    game, rng = _clip(DATA / "shell_game" / "detections"), np.random.default_rng(seed)
    cups = pd.read_csv(DATA / "shell_game" / "cup_with_ball.csv")
    flipped = [Detections(_mirrored(seen.boxes, game.size[0]), seen.scores, seen.labels) for seen in game.frames]
    # Each variant: its name, its frames, the step between them, and whether it is mirrored.
    variants: list[tuple[str, Sequence[Detections], int, bool]] = [
        ("As recorded", game.frames, 1, False),
        ("Mirrored", flipped, 1, True),
        *((f"{game.fps / step:.0f} Hz", game.frames[::step], step, False) for step in (2, 3)),
        *(("A tenth dropped", [_thinned(seen, rng) for seen in game.frames], 1, False) for _ in range(_DRAWS)),
    ]
    clips = [Clip(frames, game.size, game.fps / step) for _, frames, step, _ in variants]
    rows = []
    for method in [*BASELINES, OURS]:
        results: dict[str, list[tuple[int, bool]]] = {}
        for (name, _, step, mirrored), tracks in zip(variants, METHODS[method](clips), strict=True):
            if mirrored:
                tracks["x"] = _mirrored(boxes_of(tracks), game.size[0])[:, 0]
            results.setdefault(name, []).append(_judge(tracks, cups, step))
        rows.append([method, *(_verdict(runs, len(cups)) for runs in results.values())])
    return markdown(["", *results], rows)


def _judge(tracks: pd.DataFrame, cups: pd.DataFrame, step: int) -> tuple[int, bool]:
    """At how many checkpoints the ball's track is in the right cup, and whether that track sees the ball return."""
    early = tracks[tracks["frame"] <= 5]
    ball = tracks[tracks["id"] == early["id"].iloc[overlaps(_BALL, boxes_of(early)).argmax()]].set_index("frame")
    boxes = boxes_of(ball.reindex(np.rint((cups["frame"] - 1) / step).astype(int) + 1))
    returned = (ball.loc[(_RETURN - 1) // step :, "state"] == "visible").any()
    return int(holds(boxes_of(cups), boxes[:, :2] + boxes[:, 2:] / 2).sum()), bool(returned)


def _verdict(runs: Sequence[tuple[int, bool]], checkpoints: int) -> str:
    if len(runs) > 1:
        return f"{sum(run == (checkpoints, True) for run in runs)} of {len(runs)} draws all right"
    return f"{runs[0][0]} of {checkpoints}, {'same id' if runs[0][1] else 'id lost'}"
