"""The stages' nodes in their live mode, fed one frame at a time."""

import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path
from time import monotonic

import cv2
import numpy as np
import pytest

pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")

from nodes.harness import STARTUP
from nodes.stories import CAMERA, Stages, cup_frame, write_cup_story
from qqstr_ros.msg import Track
from qqstr_ros.srv import SetTarget, WhereIs
from rclpy.qos import QoSProfile
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from qqstr_ros.nodes import topics
from qqstr_ros.nodes.convert.perceived import unpack_evidence
from qqstr_ros.nodes.convert.pictures import pack_frame
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.frame import Frame
from qqstr_ros.sim.scenes import make_scene


@pytest.mark.parametrize("use_sim_time", [False, True])
def test_the_second_pass_of_a_looping_bag_equals_the_first(probe, use_sim_time):
    stages = Stages(probe, ("voe", "sra", "srr", "detector"), use_sim_time=use_sim_time)
    clock = probe.publisher(topics.Topic("/clock", Clock, QoSProfile(depth=1)), matched=use_sim_time)
    verdicts = probe.collect(topics.VERDICTS)

    def play():
        for time in np.arange(45) / 10:
            clock.publish(Clock(clock=Time(seconds=100 + time).to_msg()))
            for track in stages.update(cup_frame(time)):
                yield track.id, track.label, track.state, track.parent, track.confidence, *track.box

    first, second = list(play()), list(play())
    assert Track.CARRIED in [row[2] for row in first]
    assert second == first
    assert not any(verdict.violations for verdict in verdicts)


def test_a_file_loops(probe, tmp_path):
    probe.start("camera", source="file", path=str(write_cup_story(tmp_path / "cup", 1)), loop=True, fps=60.0)
    frames = probe.collect(topics.FRAMES)
    probe.until(lambda: len(frames) > 20, "more frames than the file has")
    assert min(np.diff([frame.capture.time for frame in frames])) < 0


def test_a_detector_that_falls_behind_takes_the_newest_frames(probe):
    stages = Stages(probe)
    stages.update(cup_frame(0.0))
    for index in range(1, 20):  # nothing spins meanwhile
        stages.send(cup_frame(index / 30))
    stages.update(cup_frame(20 / 30))
    assert [tracks.capture.number for tracks in stages.tracks] == [1, 20, 21]
    assert stages.nodes["detector"].health.dropped.total() == 18


def test_two_graphs_in_two_namespaces_keep_apart(probe):
    left = Stages(probe)
    with probe.beside(f"{probe.namespace}_right") as other:
        right = Stages(other)
        for time in np.arange(5) / 10:
            left.update(cup_frame(time))
            right.update(Frame(1, time, CAMERA, detections=Detections(np.array([[9.0, 9, 40, 40]]), None, ["key"])))
        assert [match.track.label for match in other.call(WhereIs, "where_is").matches] == ["key"]
    assert {match.track.label for match in probe.call(WhereIs, "where_is").matches} == {"ball", "block", "cup"}


@pytest.mark.parametrize("is_lasting", [False, True])
def test_a_respawned_detector_keeps_the_cameras_estimated_pose(probe, tmp_path, is_lasting):
    frames = list(islice(make_scene("shell_game", 0, (320, 240), 15, True).frames(), 32))
    memory = str(tmp_path / "memory") if is_lasting else "none"

    def last_pose(frames):
        with probe.beside(probe.namespace) as run:  # the node ends with no cleanup, as when its process is stopped
            run.start("detector", detector="masks", memory=memory)
            found, camera = run.collect(topics.DETECTIONS), run.publisher(topics.FRAMES)
            for count, frame in enumerate(frames, 1):
                message = pack_frame(replace(frame, pose=None))
                message.capture.number, message.capture.time = frame.number, frame.time
                camera.publish(message)
                run.until(lambda count=count: len(found) == count, "detections")
        return unpack_evidence(found[-1].evidence).pose

    before = last_pose(frames[:-1])
    assert abs(before - np.eye(4)).max() > 0.01
    assert abs(last_pose(frames[-1:]) - before).max() < 0.005


def test_a_gripper_reaches_the_tracks_as_a_hand(probe):
    stages = Stages(probe, ("sra", "srr", "pose", "detector"))
    for time in np.arange(10) / 30:
        tracks = stages.update(cup_frame(time, grippers=np.array([[0.3, -0.2, 1.0]])))
    assert [track.label for track in tracks if track.flags & Track.FLAG_HAND] == ["gripper"]


def test_set_target_follows_what_the_detector_does_not_know(probe):
    pytest.importorskip("transformers", reason="needs the neural extra")

    def picture(left):
        color = np.full((480, 640, 3), 120, np.uint8)
        color[100:160, left : left + 60] = (
            np.random.default_rng(0).integers(0, 90, (6, 6, 3)).repeat(10, 0).repeat(10, 1)
        )
        return color

    stages = Stages(probe)
    assert "none has arrived" in probe.call(SetTarget, "set_target", x=400.0, y=100.0, w=60.0, h=60.0).message
    stages.update(cup_frame(0.0, color=picture(400)))
    assert not probe.call(SetTarget, "set_target", x=4000.0, y=100.0, w=60.0, h=60.0).success
    assert not probe.call(SetTarget, "set_target", x=400.0, y=100.0, w=0.0, h=60.0).success
    assert probe.call(SetTarget, "set_target", x=400.0, y=100.0, w=60.0, h=60.0).success
    for step in range(10):
        tracks = stages.update(cup_frame((step + 1) / 30, color=picture(400 + 3 * step)))
    deadline = monotonic() + STARTUP  # the models answer from a thread
    while not any(track.flags & Track.FLAG_TARGET for track in tracks) and monotonic() < deadline:
        probe.spin(0.03)
        tracks = stages.update(cup_frame(stages.tracks[-1].capture.time + 1 / 30, color=picture(427)))
    (target,) = (track for track in tracks if track.flags & Track.FLAG_TARGET)
    assert target.box == pytest.approx([427, 100, 60, 60], abs=6)


def test_nothing_is_compiled_or_loaded_after_activation(probe):
    script = Path(__file__).with_name("list_late_loads.py")
    result = subprocess.run([sys.executable, script, probe.namespace], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr


@pytest.mark.parametrize("parts", [("rgb",), ("rgb", "mask")])
def test_the_models_are_loaded_before_activation_if_the_camera_has_no_masks(probe, tmp_path, parts):
    pytest.importorskip("transformers", reason="needs the neural extra")
    for part in parts:
        (tmp_path / part).mkdir()
        cv2.imwrite(str(tmp_path / part / "1.png"), np.ones((48, 64), np.uint8))
    detector = probe.start("detector", active=False, resolution=256)
    probe.start("camera", active=False, source="file", path=str(tmp_path))
    assert probe.change("camera", "configure")
    assert probe.change("detector", "configure")
    announced = probe.collect(topics.PICTURES_ONLY)
    assert probe.until(lambda: announced, "the camera's word", 240)[0].data == ("mask" not in parts)
    detectors = detector._perception._vision._detectors
    probe.until(lambda: "mask" in parts or "_models" in vars(detectors), "the models", 240)
    assert ("_models" in vars(detectors)) == ("mask" not in parts)
