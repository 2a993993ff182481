"""Things that pass through the picture."""

import numpy as np
import pytest
from scripted import Actor, play

from qqstr_ros import Detections, Tracker


@pytest.mark.parametrize(("gap", "hood"), [(1.0, False), (5.0, False), (1.0, True)])
def test_each_part_on_a_belt_has_an_id_of_its_own(gap, hood):
    parts = [Actor("part", (44, 36), [(gap * n, -30, 300), (gap * n + 4, 670, 300)]) for n in range(6)]
    run = play(parts + [Actor("machine", (150, 170), [(0, 300, 340)])] * hood, 5 * gap + 4)
    lefts = {}
    for tracks in run:
        for row in tracks.rows[(tracks.label == "part") & (tracks.rows["detection"] >= 0)]:
            lefts.setdefault(row["id"], []).append(row["box"][0])
    assert len(lefts) == 6
    assert all(np.diff(each).min() > -20 for each in lefts.values())


@pytest.mark.parametrize("step", [(50, 0), (-35, 20), (14, -14)])
def test_a_ball_that_outruns_its_own_size_is_one_track(step):
    tracker, start = Tracker((1920, 1080)), np.array([960.0, 540]) - 10 * np.array(step)
    run = [tracker.update(Detections(np.r_[start + np.multiply(step, n), 12, 12][None]), n / 30) for n in range(20)]
    assert {number for tracks in run for number in tracks.id.tolist()} == {1}
    assert sum((tracks.rows["detection"] == 0).any() for tracks in run) >= 17
