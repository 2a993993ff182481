import shutil
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")

from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.msg import Transition
from nodes.stories import write_cup_story
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

import qqstr_ros
from qqstr_ros.nodes.graph import STAGES
from qqstr_ros.nodes.topics import FRAMES
from qqstr_ros.scene.parameters.file import names_of


def test_illegal_transitions_are_refused_and_the_node_lives(probe):
    probe.start("visualizer", active=False)
    assert not probe.change("visualizer", id=Transition.TRANSITION_CLEANUP)
    assert probe.change("visualizer", id=Transition.TRANSITION_CONFIGURE)
    assert probe.change("visualizer", id=Transition.TRANSITION_ACTIVATE)
    assert not probe.change("visualizer", id=Transition.TRANSITION_ACTIVATE)
    assert not probe.change("visualizer", "activate")
    assert probe.change("visualizer", "shutdown")


def test_configure_with_a_missing_model_says_why_and_can_be_retried(probe, tmp_path, capfd):
    node = probe.start("voe", active=False, weights=str(tmp_path / "weights"))
    assert not probe.change("voe", "configure")
    assert str(tmp_path / "weights") in probe.call(Trigger, "voe/check").message
    assert str(tmp_path / "weights") in capfd.readouterr().err
    shutil.copytree(Path(qqstr_ros.__file__).with_name("weights"), tmp_path / "weights")
    assert probe.change("voe", "configure"), node.health.problem


@pytest.mark.parametrize("name", STAGES)
def test_every_parameter_is_described(probe, name):
    node = probe.start(name, active=False)
    assert all(descriptor.description for descriptor in node.describe_parameters(names_of(name)))


def test_a_bad_parameter_is_refused_by_name(probe):
    node = probe.start("detector", active=False, resolution=7, detector="external", trail=3.0)  # trail is another's
    assert node.describe_parameter("resolution").integer_range[0].from_value == 64
    assert not probe.change("detector", "configure")
    assert "detector.resolution is 7" in node.health.problem
    (refusal,) = node.set_parameters([Parameter("detector", value="yolo")])
    assert not refusal.successful
    assert "detector.detector is 'yolo'" in refusal.reason
    assert node.set_parameters_atomically(
        [Parameter("resolution", value=300), Parameter("ignore", value=["a"])]
    ).successful
    assert probe.change("detector", "configure")


def test_a_misspelt_parameter_is_refused_with_the_right_name(probe):
    node = probe.start("visualizer", active=False, trial=3.0)
    assert not probe.change("visualizer", "configure")
    assert "visualizer.trial is not a setting" in node.health.problem
    assert "trail" in node.health.problem


def test_a_silent_input_shows_in_diagnostics_until_it_returns(probe, tmp_path, capfd):
    status = probe.diagnostics()
    probe.start("pose", hands=0)
    probe.until(lambda: "pose" in status and status["pose"].level == DiagnosticStatus.ERROR, "the alarm")
    assert status["pose"].message.startswith(f"nothing from {probe.namespace}/frames; if it comes from another machine")
    probe.spin(1.1)
    assert capfd.readouterr().err.count("nothing from") == 1
    probe.start("camera", source="file", path=str(write_cup_story(tmp_path / "cup", 20)))
    probe.until(lambda: status["pose"].level == DiagnosticStatus.OK, "the recovery")
    figures = {each.key: each.value for each in status["pose"].values}
    assert float(figures["rate (Hz)"]) > 0
    assert 0 < float(figures["latency (ms)"]) < 2000
    assert "dropped" in figures


def test_a_paused_recording_goes_on_where_it_stopped(probe, tmp_path):
    probe.start("camera", source="file", path=str(write_cup_story(tmp_path / "cup", 20)))
    frames = probe.collect(FRAMES)
    probe.until(lambda: frames, "a frame")
    assert probe.change("camera", "deactivate")
    probe.spin(0.3)
    paused = len(frames)
    probe.spin(1.0)
    assert len(frames) == paused
    assert probe.change("camera", "activate")
    probe.until(lambda: len(frames) > paused, "another frame")
    assert frames[0].capture.time == 0
    assert frames[paused].capture.time - frames[paused - 1].capture.time < 0.5


def test_a_missing_ros_package_is_named(probe, monkeypatch):
    monkeypatch.setitem(sys.modules, "message_filters", None)
    node = probe.start("camera", active=False, source="topics")
    assert not probe.change("camera", "configure")
    assert "apt install ros-jazzy-message-filters" in node.health.problem


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04cut"])
def test_a_saved_memory_that_is_cut_short_stops_no_node(probe, monkeypatch, tmp_path, content):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    name = quote(f"{probe.context.get_domain_id()}{probe.node.get_namespace()}/camera", safe="")
    (tmp_path / "qqstr_ros").mkdir()
    (saved := tmp_path / "qqstr_ros" / f"{name}.sqlite").write_bytes(content)
    assert not probe.start("camera", source="sim").health.problem
    probe.until(lambda: saved.stat().st_size > len(content), "the memory to be saved anew")
