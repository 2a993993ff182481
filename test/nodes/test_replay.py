import json
import os

import pytest

pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")

from nodes.stories import write_cup_story
from rosbags.highlevel import AnyReader

from qqstr_ros.cli.main import main
from qqstr_ros.sim.bag import write_bag
from qqstr_ros.sim.folder import write_folder
from qqstr_ros.sim.scenes import make_scene


def results(command, path, output, *options):
    assert main([command, str(path), "-o", str(output), *options]) == 0
    return [(output / path.stem / name).read_text() for name in ("tracks.csv", "events.jsonl", "summary.json")]


def test_replay_gives_the_same_files_as_track_on_real_detections(shared, tmp_path):
    path = shared / "data/shell_game/detections"
    assert results("replay", path, tmp_path / "replay") == results("track", path, tmp_path / "track")


@pytest.mark.slow
def test_a_folder_its_bag_and_that_bag_through_the_graph_give_the_same_tracks(tmp_path):
    scene = make_scene("shell_game", 0, size=(160, 120), fps=10)
    frames = list(scene.frames(masks=False))
    write_folder(scene, frames, tmp_path / "folder")
    write_bag(scene, frames, tmp_path / "bag")
    folder = results("track", tmp_path / "folder", tmp_path / "out", "--detector", "depth")
    bag = results("track", tmp_path / "bag", tmp_path / "out", "--detector", "depth")
    assert ",carried," in folder[0]
    assert bag[:2] == folder[:2]
    assert results("replay", tmp_path / "bag", tmp_path / "graph", "--detector", "depth") == bag


def test_a_recording_holds_every_frame_and_its_own_message_definitions(tmp_path):
    _, events, summary = results("replay", write_cup_story(tmp_path / "cup", 3), tmp_path / "out", "--record")
    with AnyReader([tmp_path / "out/cup/recording"]) as bag:
        counts = {name: topic.msgcount for name, topic in bag.topics.items()}
        *_, (connection, _, data) = bag.messages(bag.topics["/qqstr/tracks"].connections)
        last = bag.deserialize(data, connection.msgtype)
    assert {counts[f"/qqstr/{name}"] for name in ("tracks", "markers", "annotated")} == {json.loads(summary)["frames"]}
    assert counts["/qqstr/events"] == len(events.splitlines())
    assert sorted(track.label for track in last.tracks) == ["ball", "block", "cup"]


def test_bad_input_in_a_node_is_one_line(tmp_path, capfd):
    path = write_cup_story(tmp_path / "cup", 1)
    assert main(["replay", str(path), "-o", str(tmp_path / "out"), "--detector", "depth"]) == 2
    (line,) = capfd.readouterr().err.strip().splitlines()
    assert "depth" in line


def test_a_replay_keeps_away_from_the_robots_domain(monkeypatch):
    from qqstr_ros.nodes.replay import Replay
    from qqstr_ros.scene.parameters import Parameters

    monkeypatch.setenv("ROS_DOMAIN_ID", "220")
    with Replay(Parameters()) as graph:
        assert graph.domain != 220
    assert os.environ["ROS_DOMAIN_ID"] == "220"
