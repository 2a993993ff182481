"""The graph as it runs on a robot: one process a node."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import pytest

pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")

from nodes.harness import STARTUP, Processes
from nodes.stories import FPS, write_cup_story, write_settings
from qqstr_ros.msg import Event, Track
from qqstr_ros.srv import ManageNodes, WhereIs
from std_srvs.srv import Trigger

from qqstr_ros.cli.main import main
from qqstr_ros.nodes import topics
from qqstr_ros.nodes.graph import EXECUTABLES, MANAGER
from qqstr_ros.nodes.network import choose_network

pytestmark = pytest.mark.timeout(600)
COMMAND = ManageNodes.Request


def settings_for(folder, seconds=900, **camera):
    camera = {"source": "file", "path": str(write_cup_story(folder / "cup", seconds)), **camera}
    return write_settings(folder / "settings.yaml", camera=camera)


def hidden_ball(tracks):
    """The ids of the ball and its cup, if the message has it inside."""
    by_label = {track.label: track for track in tracks.tracks}
    ball, cup = by_label.get("ball"), by_label.get("cup")
    inside = ball and cup and ball.state in (Track.CONTAINED, Track.CARRIED) and ball.parent == cup.id
    return (ball.id, cup.id) if inside else None


def await_hidden_ball(probe, tracks):
    probe.until(lambda: tracks and tracks[-1].capture.time > 5.5, "the cup to come to rest", STARTUP)
    assert hidden_ball(tracks[-1])
    return hidden_ball(tracks[-1])


def await_more(probe, tracks, count=FPS):
    total = len(tracks) + count
    probe.until(lambda: len(tracks) >= total, "more tracks")


def test_the_graph_comes_up_answers_and_obeys_its_manager(probe, tmp_path, capsys):
    tracks = probe.collect(topics.TRACKS, matched=False)
    with Processes(probe.namespace, settings_for(tmp_path)) as graph:
        ball, cup = await_hidden_ball(probe, tracks)
        assert probe.call(Trigger, "is_active").message == "every node is active"
        assert tracks[-1].header.frame_id == "camera_color_optical_frame"
        history = probe.collect(topics.EVENTS)  # a late subscriber
        probe.until(lambda: (Event.HIDDEN, ball) in [(event.kind, event.id) for event in history], "past events")
        assert main(["where", "ball", "--namespace", probe.namespace, "--timeout", "20"]) == 0
        assert capsys.readouterr().out.startswith(f"ball {ball} is in cup {cup}; last seen ")
        assert main(["history", "dragon", "--namespace", probe.namespace, "--timeout", "20"]) == 1

        assert probe.call(ManageNodes, "manage_nodes", command=COMMAND.PAUSE).success
        assert not probe.call(Trigger, "is_active").success
        assert probe.call(WhereIs, "where_is", query="ball").matches[0].containers[0].id == cup
        assert probe.call(ManageNodes, "manage_nodes", command=COMMAND.RESUME).success
        await_more(probe, tracks)
        assert hidden_ball(tracks[-1]) == (ball, cup)

        assert probe.call(ManageNodes, "manage_nodes", command=COMMAND.RESET).success
        (tmp_path / "cup").rename(tmp_path / "away")
        failure = probe.call(ManageNodes, "manage_nodes", command=COMMAND.STARTUP)
        assert not failure.success
        assert f"camera: cannot configure: {tmp_path / 'cup'}: no such file" in failure.message
        (tmp_path / "away").rename(tmp_path / "cup")
        tracks.clear()
        assert probe.call(ManageNodes, "manage_nodes", command=COMMAND.STARTUP).success
        assert probe.until(lambda: tracks, "tracks")[0].capture.time < 1

        assert probe.call(ManageNodes, "manage_nodes", command=COMMAND.SHUTDOWN).message == "every node is finalized"
    assert [process.returncode for process in graph.running.values()] == [0] * len(EXECUTABLES)
    assert "Traceback" not in graph.log


def test_the_example_fetches_the_simulated_ball_by_its_shape(probe, tmp_path):
    camera, detector = {"source": "sim", "width": 320, "height": 240}, {"detector": "depth"}
    settings = write_settings(tmp_path / "settings.yaml", camera=camera, detector=detector)
    command = [sys.executable, Path(__file__).parents[2] / "examples/fetch.py", "the", "ball", "--ros-args"]
    command += [word for name in ("where_is", "tell") for word in ("-r", f"/qqstr/{name}:={probe.namespace}/{name}")]
    tracks = probe.collect(topics.TRACKS, matched=False)
    with Processes(probe.namespace, settings):
        probe.until(lambda: tracks and any(it.state == Track.CARRIED for it in tracks[-1].tracks), "a shuffle", STARTUP)
        said = subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=60, check=True).stderr
    assert re.search(r"red object \d+ is in .*open object .*grasp \d+ cm wide at .*told the tracker", said, re.DOTALL)


def is_active(status, name):
    return name in status and status[name].message in ("active", "every node is active")


@pytest.mark.slow
def test_each_node_can_be_killed_and_the_ball_stays_in_its_cup(probe, tmp_path):
    tracks, events = probe.collect(topics.TRACKS, matched=False), probe.collect(topics.EVENTS, matched=False)
    status = probe.diagnostics()
    with Processes(probe.namespace, settings_for(tmp_path)) as graph:
        ids = await_hidden_ball(probe, tracks)
        for name in EXECUTABLES:
            graph.kill(name)
            if name in ("pose", "voe", "visualizer", MANAGER):
                await_more(probe, tracks, 5)
            probe.spin(0.2)
            status.pop(name, None)
            graph.start(name)
            busy = max(1.0, os.getloadavg()[0] / os.cpu_count())  # other work on this machine must not fail the test
            probe.until(partial(is_active, status, name), f"{name} to be active again", 10 * busy)
            await_more(probe, tracks)
            assert hidden_ball(tracks[-1]) == ids, name
        graph.interrupt()
        time.sleep(0.05)  # leaving the block is the second Ctrl-C
    assert not [event for event in events if event.kind == Event.VIOLATION]
    assert {process.returncode for process in graph.running.values()} <= {
        0,
        -signal.SIGALRM,
    }  # DDS may hang on the dead
    assert "Traceback" not in graph.log


def test_ctrl_c_during_start_up_leaves_no_traceback(probe, tmp_path):
    with Processes(probe.namespace, settings_for(tmp_path, 1), ("srr", MANAGER)) as graph:
        probe.until(lambda: all(map(catches_sigterm, graph.running.values())), "the processes to start")
    assert [process.returncode for process in graph.running.values()] == [0, 0]
    assert "Traceback" not in graph.log


def catches_sigterm(process):
    (caught,) = (
        line.split()[1] for line in Path(f"/proc/{process.pid}/status").read_text().splitlines() if "SigCgt" in line
    )
    return int(caught, 16) >> (signal.SIGTERM - 1) & 1


@pytest.fixture
def two_hosts(probe):
    """Two network namespaces that a cable joins to each other, and to nothing else."""
    robot, server = (f"qqstr{probe.namespace[-8:]}{side}" for side in "ab")
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", robot], capture_output=True).returncode:
        pytest.skip("needs root and iproute2, to make network namespaces")
    try:
        ip("netns", "add", server)
        ip("-n", robot, "link", "add", "cable", "type", "veth", "peer", "name", "cable", "netns", server)
        for number, host in enumerate((robot, server), 1):
            ip("-n", host, "address", "add", f"192.0.2.{number}/24", "dev", "cable")
            ip("-n", host, "link", "set", "lo", "up")
            ip("-n", host, "link", "set", "cable", "up")
        # The kernel takes up to a second to call a link running, and DDS never uses one that was not when it started.
        probe.until(lambda: is_running(robot) and is_running(server), "the cable")
        yield robot, server
    finally:
        for host in (robot, server):
            subprocess.run(["ip", "netns", "delete", host], check=False)


def ip(*words):
    return subprocess.check_output(["ip", *words], text=True)


def is_running(host):
    return "state UP" in ip("-n", host, "link", "show", "cable")


def on(host):
    return ["ip", "netns", "exec", host, "env", "ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET"]


@pytest.mark.slow
def test_a_graph_on_two_hosts_keeps_tracking_through_a_cut(probe, two_hosts, tmp_path):
    robot, server = two_hosts
    settings = settings_for(tmp_path, compress=True)
    here = ("camera", "srr", "sra", "voe", MANAGER)
    watch = [*on(robot), sys.executable, Path(__file__).with_name("print_tracks.py"), probe.namespace, str(STARTUP)]
    with (
        Processes(probe.namespace, settings, ("detector",), on(server)),
        Processes(probe.namespace, settings, here, on(robot)),
        subprocess.Popen(watch, stdout=subprocess.PIPE, text=True) as watcher,
    ):
        try:
            lines = ((float(line.split()[0]), line.split()[1:]) for line in watcher.stdout)
            cut, before = next(line for line in lines if line[0] > 5.5)
            ip("-n", server, "link", "set", "cable", "down")
            time.sleep(3)
            ip("-n", server, "link", "set", "cable", "up")
            after = [next(lines) for _ in range(3 * FPS)]
        finally:
            watcher.kill()
    times = [cut, *(seconds for seconds, _ in after)]
    assert 2 < max(later - earlier for earlier, later in pairwise(times)) < 10
    assert any(word.startswith("ball") and word.endswith(">cup") for word in before)
    assert after[-1][1] == before


def test_a_local_graph_cannot_be_watched_from_the_other_host(probe, two_hosts, tmp_path):
    robot, server = two_hosts
    local = [f"{name}={value}" for name, value in choose_network("", EXECUTABLES, {})[0].items()]
    watch = [sys.executable, Path(__file__).with_name("print_tracks.py"), probe.namespace]
    with Processes(probe.namespace, settings_for(tmp_path), prefix=[*on(robot), *local]):
        with subprocess.Popen([*on(robot), *watch, str(STARTUP)], stdout=subprocess.PIPE, text=True) as inside:
            assert inside.stdout.readline()
            inside.kill()
        assert subprocess.run([*on(server), *watch, "6"], stdout=subprocess.PIPE, check=False).stdout == b""


def test_is_active_names_a_silent_input_and_answers_say_their_age(probe, tmp_path):
    tracks = probe.collect(topics.TRACKS, matched=False)
    with Processes(probe.namespace, settings_for(tmp_path)) as graph:
        probe.until(lambda: len(tracks) > FPS, "tracks", STARTUP)
        assert probe.change("camera", "deactivate")
        probe.until(lambda: "camera was deactivated from outside" in graph.log, "the manager's word")
        await_more(probe, tracks)
        graph.running["camera"].send_signal(signal.SIGSTOP)
        try:
            probe.spin(4)
            state, (block,) = probe.call(Trigger, "is_active"), probe.call(WhereIs, "where_is", query="block").matches
        finally:
            graph.running["camera"].send_signal(signal.SIGCONT)
    assert not state.success and ("camera" in state.message or "nothing from" in state.message)
    assert block.age > 3 and block.track.state == Track.OUT_OF_VIEW
