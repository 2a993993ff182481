from dataclasses import replace

import numpy as np
import pytest

from qqstr_ros import Tracker
from qqstr_ros.scene.events import Expectation
from qqstr_ros.scene.parameters.voe import VoeParameters
from qqstr_ros.scene.tracks import Role
from qqstr_ros.sim.body import TARGET, look_at
from qqstr_ros.sim.physics.families import make_trial
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.voe.monitor import Monitor

GONE, THERE = ("object_permanence", 5), ("object_permanence", 4)


def test_boxes_alone_raise_nothing(track, violations):
    assert violations(track(make_trial(Expectation.CONTINUITY, 1).scene.frames("exact"))) == []


def test_a_monitor_that_starts_while_the_object_is_hidden_accepts_its_return(played, violations):
    trial, stream = played(*THERE)
    hidden = np.flatnonzero(trial.scene.sights["share"][:, TARGET] == 0)
    assert violations(stream[hidden[len(hidden) // 2] :]) == []


def test_what_happens_in_a_gap_of_the_stream_is_no_violation(played, violations):
    trial, stream = played("continuity", 1)
    assert violations([tracks for tracks in stream if abs(tracks.stamp - trial.onset) > 0.25]) == []


def test_dropped_frames_and_repeated_stamps_are_no_jumps(played, violations):
    _, stream = played("continuity", 0)
    kept = [tracks for index, tracks in enumerate(stream) if index % 7 not in (2, 3, 5)]
    assert violations([tracks for tracks in kept for _ in range(2)]) == []


def test_a_second_pass_through_a_recording_equals_the_first(played, violations):
    _, stream = played(*GONE)
    first, second = violations(stream + stream)
    assert first == second


def test_reset_forgets_what_was_hidden(played, violations):
    trial, stream = played(*GONE)
    monitor, middle = Monitor(), round((trial.onset - 0.4) * trial.scene.fps)
    violations(stream[:middle], monitor)
    monitor.reset()
    assert violations(stream[middle:], monitor) == []


def test_an_object_that_the_detector_misses_is_still_in_the_depth(track, violations):
    frames = list(make_trial(Expectation.CONTINUITY, 0).scene.frames())
    for frame in frames[len(frames) // 3 : len(frames) // 2]:
        frame.mask[:] = 0
    assert violations(track(frames)) == []


def test_a_hole_in_the_depth_does_not_show_that_a_place_is_empty(played, violations):
    trial, stream = played(*GONE)
    tracker = Tracker((320, 240))
    holed = (replace(it.evidence, depth=it.evidence.depth * (it.stamp < trial.onset - 0.4)) for it in stream)
    assert violations(map(tracker.update, holed, (it.stamp for it in stream))) == []


def test_a_jump_of_the_fixed_frame_changes_nothing(played, violations):
    def posed(stream):
        for index, tracks in enumerate(stream):
            pose = np.eye(4)
            pose[0, 3] = 2.0 * (index > len(stream) // 2)
            yield replace(tracks, evidence=replace(tracks.evidence, pose=pose))

    assert violations(posed(played(*THERE)[1])) == []
    assert len(violations(posed(played(*GONE)[1]))) == 1


@pytest.mark.parametrize(("seed", "expected"), [(4, 0), (5, 1)])
def test_a_camera_that_drifts_with_a_known_pose_still_judges(track, violations, seed, expected):
    scene = make_trial(Expectation.OBJECT_PERMANENCE, seed).scene
    eye, ahead = scene.view[:3, 3], scene.view[:3, 2]
    views = look_at(eye, eye + ahead + np.linspace(0, 0.06, scene.length)[:, None] * (1, 0, 0))
    assert len(violations(track(replace(scene, view=views, odometry=views).frames()))) == expected


def test_a_higher_least_confidence_silences_an_alarm(played, violations):
    assert violations(played(*GONE)[1], Monitor(VoeParameters(min_confidence=1.0))) == []


def test_surprise_passes_a_half_only_with_a_violation(played):
    monitor = Monitor()
    verdicts = [monitor.update(tracks) for tracks in played(*GONE)[1]]
    assert [verdict.surprise > 0.5 for verdict in verdicts] == [bool(verdict.violations) for verdict in verdicts]


def test_roles_go_into_the_tracks_and_last_while_an_object_is_hidden(played):
    trial, stream = played(*THERE)
    monitor = Monitor()
    judged = [monitor.update(tracks).apply(tracks) for tracks in stream]
    hidden = judged[np.flatnonzero(trial.scene.sights["share"][:, TARGET] == 0)[-1]]
    assert Role.FREE in hidden.rows["role"][hidden.state != "visible"]
    assert hidden.role[np.argmax(hidden.w * hidden.h)] == "agent"
    assert not any(tracks.rows["role"].any() for tracks in stream)


def test_work_by_a_hand_raises_nothing(track, violations):
    assert violations(track(make_scene("work", 3, (320, 240), 15, seconds=12).frames(noise=True))) == []


def test_a_hand_whose_arm_is_not_seen_may_hover(track, violations):
    assert violations(track(make_scene("shell_game", 0).frames())) == []
