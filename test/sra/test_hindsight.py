import numpy as np
import pytest
from scripted import Actor, at, center, play, row

from qqstr_ros.evaluation.permanence import score_target, summarize, tracks_table
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sra.hindsight import rewrite
from qqstr_ros.tracker import Tracker

SCREEN = Actor("screen", (200, 200), [(0, 320, 340)])


def test_a_path_behind_a_screen_is_bent_to_meet_the_return():
    ball = Actor("ball", (30, 30), [(0, 100, 260), (1.2, 244, 260), (2.6, 412, 300), (4, 580, 300)])
    online = play([ball, SCREEN], 4)
    before = [tracks.boxes.copy() for tracks in online]

    def error(run):
        tracks = at(run, 2.2)
        return np.linalg.norm(center(tracks, row(tracks, "ball")) - ball.box(2.2)[:2] - 15)

    assert error(list(rewrite(online))) < 0.3 * error(online)
    assert all(np.array_equal(tracks.boxes, boxes) for tracks, boxes in zip(online, before, strict=True))


def test_frames_and_events_are_kept():
    online = play([Actor("ball", (30, 30), [(0, 100, 260), (4, 580, 260)]), SCREEN], 4) * 2
    assert [(tracks.number, tracks.events) for tracks in rewrite(online)] == [(it.number, it.events) for it in online]
    assert not list(rewrite([]))
    assert [len(tracks) for tracks in rewrite(play([], 0.1))] == [0] * 4


def test_the_winner_is_followed_back_through_a_spell_of_many_blocks():
    changed = 0
    for scene in (make_scene("shell_game", seed) for seed in range(6)):
        tracker = Tracker(scene.camera.size)
        run = [tracker.update(frame.detections, frame.time) for frame in scene.frames("harsh")]
        online, whole, cut = (tracks_table(each) for each in (run, rewrite(run), rewrite(run, block=45)))
        assert cut[["frame", "id", "state", "parent", "confidence"]].equals(
            whole[["frame", "id", "state", "parent", "confidence"]]
        )
        changed += not online["confidence"].equals(whole["confidence"])
    assert changed


@pytest.mark.parametrize("family", ["cater", "tabletop"])
def test_hindsight_is_more_accurate(family):
    online, later = [], []
    for scene in (make_scene(family, seed) for seed in range(12)):
        tracker = Tracker(scene.camera.size)
        run = [tracker.update(frame.detections, frame.time) for frame in scene.frames("mild")]
        online.append(score_target(scene.truth, tracks_table(run)))
        later.append(score_target(scene.truth, tracks_table(rewrite(run))))
    assert summarize(later)["hidden"] > summarize(online)["hidden"]
