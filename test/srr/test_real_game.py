"""A real shell game, from a real detector's uncleaned boxes."""

import numpy as np
import pandas as pd
import pytest
from scripted import center

from qqstr_ros import Detections, Tracker


def follows_the_ball(shared, step=1, mirrored=False, dropped=0.0, seed=0):
    folder, rng = shared / "data" / "shell_game", np.random.default_rng(seed)
    table, cups = pd.read_csv(folder / "detections" / "detections.csv"), pd.read_csv(folder / "cup_with_ball.csv")
    table = table[(table["frame"] % step == 1 % step) & (rng.random(len(table)) >= dropped)]
    for boxes in (table, cups) if mirrored else ():
        boxes["x"] = 1280 - boxes["x"] - boxes["w"]
    tracker, run = Tracker((1280, 720)), {}
    for frame, rows in table.groupby("frame"):
        found = Detections(rows[["x", "y", "w", "h"]].to_numpy(), rows["conf"].to_numpy(), rows["label"].tolist())
        run[frame] = tracker.update(found, frame / 29.97)
    ball = next(tracks.id[tracks.label == "sports ball"][0] for tracks in run.values() if "sports ball" in tracks.label)

    def inside(cup):
        tracks = run[min(run, key=lambda frame: abs(frame - cup.frame))]
        x, y = center(tracks, tracks.id.tolist().index(ball))
        return cup.x < x < cup.x + cup.w and cup.y < y < cup.y + cup.h

    back = any(ball in tracks.id[tracks.rows["detection"] >= 0] for frame, tracks in run.items() if frame >= 289)
    return back and all(map(inside, cups.itertuples()))


@pytest.mark.parametrize("step", [1, 2, 3])
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_ball_is_in_the_right_cup_at_every_checkpoint(shared, step, mirrored):
    assert follows_the_ball(shared, step, mirrored)


def test_a_tenth_of_the_boxes_may_be_dropped(shared):
    assert sum(follows_the_ball(shared, dropped=0.1, seed=seed) for seed in range(10)) >= 8
