"""What one run leaves for the next."""

import json
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scripted import SIZE, Actor, covered_ball, frame_times, seen

from qqstr_ros import Camera, Frame, InputError, Memory, Parameters, Pipeline
from qqstr_ros.cli.main import main
from qqstr_ros.memory import keeper, store
from qqstr_ros.sim.body import TARGET
from qqstr_ros.sim.folder import write_folder
from qqstr_ros.sim.scenes import make_scene

CAMERA = Camera.typical(*SIZE)


def pipeline(path, **detector):
    return Pipeline(Parameters(sra={"memory": str(path)}, detector={"words_model": "", **detector}, pose={"hands": 0}))


def run(path, actors, times, shift=0.0):
    with pipeline(path) as following:
        frames = (Frame(1, at - times[0], CAMERA, detections=seen(actors, at)) for at in times)
        moved = (
            replace(it, detections=replace(it.detections, boxes=it.detections.boxes + np.array([shift, 0, 0, 0])))
            for it in frames
        )
        return [following.update(frame) for frame in moved]


def ids(tracks):
    return dict(zip(tracks.label.tolist(), tracks.id.tolist(), strict=True))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "memory.sqlite"


@pytest.mark.parametrize("nudge", [0, 90])
def test_a_hidden_ball_keeps_its_id_and_its_cup_from_one_run_to_the_next(path, nudge):
    actors, times = [*covered_ball(), Actor("block", (50, 50), [(0, 60, 420)])], frame_times(5)
    before = run(path, actors, times[:66])[-1]
    after = run(path, actors, times[66:], nudge)
    assert all(ids(tracks) == ids(before) for tracks in after)
    assert (after[20].state[after[20].label == "ball"], after[-1].state.tolist()) == (["carried"], ["visible"] * 3)
    assert not [event for tracks in after for event in tracks.events if event.kind == "entered"]


def test_another_scene_gets_new_ids_and_the_old_one_is_out_of_view(path):
    first = ids(run(path, covered_ball(), frame_times(2))[-1])
    with pipeline(path) as following:
        for at in frame_times(1):
            tracks = following.update(
                Frame(1, at, CAMERA, detections=seen([Actor("key", (20, 40), [(0, 500, 90)])], at))
            )
        (ball,) = following.memory.where("ball")
    assert tracks.id.tolist() == [max(first.values()) + 1]
    assert ball.sentence.startswith(f"ball {first['ball']} is in cup {first['cup']}, out of view; last seen 1 s ago")


@pytest.mark.parametrize("turn", [0.0, 2.0])
def test_a_shell_game_cut_in_two_with_another_odometry(tmp_path, path, capsys, turn):
    scene = make_scene("shell_game", 0, size=(240, 180), fps=15)
    frames, truth = list(scene.frames()), scene.truth[scene.truth["id"] == TARGET].set_index("frame")
    cut = int(np.median(truth.index[truth["state"] == "carried"]))
    origin = np.eye(4)
    origin[:3, :3], origin[:3, 3] = Rotation.from_rotvec((0, 0, turn)).as_matrix(), (turn, -turn, 0)
    with pipeline(path) as first:
        before = [first.update(replace(frame, pose=scene.view)) for frame in frames[:cut]]
    assert main(["where", "the", "Balls", "--memory", str(path), "--json"]) == 0
    ball = json.loads(capsys.readouterr().out)[0]
    assert ball["state"] == "carried" and ball["parent"] == ball["open_first"] in before[-1].id
    with pipeline(path) as second:
        after = [second.update(replace(frame, pose=origin @ scene.view)) for frame in frames[cut:]]
    states = np.array([tracks.state[tracks.id == ball["id"]][0] for tracks in after])
    assert np.mean((states == "visible") == (truth["state"].to_numpy()[cut:] == "visible")) > 0.9
    assert np.allclose(after[-1].boxes[after[-1].id == ball["id"]], truth.iloc[-1][list("xywh")].tolist(), atol=3)
    assert not [event for tracks in after for event in tracks.events if event.kind == "violation"]


def test_the_commands_remember_answer_and_tell_a_history(tmp_path, path, capsys):
    scene = make_scene("shell_game", 0, size=(240, 180), fps=10)
    write_folder(scene, list(scene.frames()), tmp_path / "game")
    (settings := tmp_path / "settings.yaml").write_text("detector: {words_model: ''}")
    assert (
        main(
            [
                "track",
                str(tmp_path / "game"),
                "-o",
                str(tmp_path / "out"),
                "--memory",
                str(path),
                "--config",
                str(settings),
            ]
        )
        == 0
    )
    capsys.readouterr()
    assert main(["history", "ball", "--memory", str(path), "--json"]) == 0
    kinds = [event["kind"] for event in json.loads(capsys.readouterr().out)]
    assert kinds[0] == "entered" and kinds.index("hidden") < kinds.index("reappeared")
    assert main(["where", "dragon", "--memory", str(path), "--json"]) == 1
    said = capsys.readouterr()
    assert json.loads(said.out) == [] and "no match for 'dragon'" in said.err
    assert main(["where", "ball", "--memory", str(tmp_path / "absent")]) == 2
    assert not (tmp_path / "absent").exists() and path.stat().st_mode & 0o777 == 0o600


def test_what_has_gone_is_answered_for_with_who_took_it(path):
    away = [(1.5, 300, 300), (3.0, 800, 300)]
    hand = Actor("hand", (70, 70), [(0.2, 700, 250), (1.0, 335, 290), (1.5, 335, 290), (3.0, 835, 290)])
    run(
        path,
        [Actor("mug", (40, 40), away), hand, *(Actor("peg", (20, 20), [(0, x, 450)]) for x in (50, 99, 600))],
        frame_times(45, 10),
    )
    with closing(Memory(path)) as memory:
        (mug,) = memory.where("my mug")
        lines = [line for _, _, line in memory.history(mug.entry)]
    assert re.fullmatch(r"mug \d (has gone|is held by hand \d, out of view); last seen 4\d s ago.*", mug.sentence)
    assert re.fullmatch(r"4\d s ago: mug \d was taken by hand \d", lines[1]) and mug.entry.near.startswith("hand")


WRITER = """
import sys, numpy as np
from qqstr_ros import *
pipeline, boxes = Pipeline(Parameters(sra={"memory": sys.argv[1]})), np.array([[10.0, 10, 30, 30]])
for frame in range(10**6):
    pipeline.update(Frame(1, frame / 30, Camera.typical(640, 480), detections=Detections(boxes, None, ["key"])))
    print(frame / 30, flush=True)
    __import__("time").sleep(1 / 30)
"""


def test_a_killed_run_loses_at_most_a_second_and_no_id_comes_again(path):
    with subprocess.Popen([sys.executable, "-c", WRITER, path], stdout=subprocess.PIPE, text=True) as writer:
        while float(writer.stdout.readline()) < 1.5:
            pass
        with pytest.raises(InputError, match="another run is using"):
            pipeline(path)
        time.sleep(0.3)
        writer.send_signal(signal.SIGKILL)
        last = float(writer.stdout.readlines()[-1])
    with closing(Memory(path)) as memory:
        assert memory.entries[1].last_seen > last - 1
    assert run(path, covered_ball(), frame_times(0.2))[-1].id.min() > 1


@pytest.mark.parametrize("spoil", [lambda data: data[:9000], lambda data: b"\0" * 200 + data[200:]])
def test_a_damaged_file_is_set_aside_whole(path, caplog, spoil):
    run(path, covered_ball(), frame_times(1))
    path.write_bytes(damaged := spoil(path.read_bytes()))
    with pytest.raises(InputError, match="cannot be read"):
        Memory(path)
    assert len(run(path, covered_ball(), frame_times(0.2))[-1]) == 2
    assert "is damaged" in caplog.text
    assert damaged in [each.read_bytes() for each in path.parent.glob("*.damaged-*")]


@pytest.mark.parametrize(
    ("pragma", "reason"), [("user_version = 2", "later release"), ("application_id = 7", "not a memory")]
)
def test_a_database_that_is_not_ours_to_write_is_left_alone(path, pragma, reason):
    run(path, covered_ball(), frame_times(0.2))
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA {pragma}")
    before = path.read_bytes()
    with pytest.raises(InputError, match=reason):
        pipeline(path)
    assert path.read_bytes() == before


def test_its_size_is_bounded(path, monkeypatch):
    monkeypatch.setattr(store, "MOST_EVENTS", 10)
    monkeypatch.setattr(keeper, "MOST_OBJECTS", 8)
    belt = [Actor(f"part{at}", (30, 30), [(at, -20, 200), (at + 2, 660, 200)]) for at in range(20)]
    run(path, belt, frame_times(20, 15))
    with closing(sqlite3.connect(path)) as connection:
        events, objects = (
            connection.execute(f"SELECT count(*) FROM {it}").fetchone()[0] for it in ("events", "objects")
        )
    assert 0 < events <= 10 and 0 < objects <= 10
