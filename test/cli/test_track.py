import csv
import json
import os
import signal
import subprocess
import sys
import termios
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from sources import recordings as ros

from qqstr_ros.cli.main import main

QQSTR = [sys.executable, "-m", "qqstr_ros.cli"]
ROOT = Path(__file__).parents[2]


def write_game(path, frames=90):
    """A cup comes down on a ball, slides 150 pixels with it, and rises."""
    lines = ["frame,id,x,y,w,h,conf,label"]
    for frame in range(1, frames + 1):
        x = np.interp(frame, [35, 60], [100, 250])
        y = np.interp(frame, [5, 25, 68, 85], [60, 215, 215, 60])
        lines.append(f"{frame},-1,{x - 30},{y},100,130,0.9,cup")
        if (top := max(300, y + 130)) < 335:
            lines.append(f"{frame},-1,{x},{top},40,{340 - top},0.9,ball")
    path.write_text("\n".join(lines))
    return path


def test_folders_that_differ_after_a_dot_keep_their_own_results(tmp_path):
    for name in ("2027.01.02", "2027.01.03"):
        (tmp_path / name).mkdir()
        write_game(tmp_path / name / "detections.csv")
        assert main(["track", str(tmp_path / name), "-o", str(tmp_path / "out")]) == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["2027.01.02", "2027.01.03"]


@pytest.fixture
def game(tmp_path):
    return write_game(tmp_path / "the gäme.csv")


@pytest.fixture
def track(tmp_path):
    return lambda *words: main(["track", *map(str, words), "-o", str(tmp_path / "out")])


def rows_of(folder):
    with (folder / "tracks.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_run_writes_its_files_and_tells_the_story(track, game, tmp_path, capsys):
    assert track(game, "--size", "640x480", "--fps", "20", "--video", "--mot", "--report") == 0
    folder = tmp_path / "out" / "the gäme"
    assert len(list(folder.glob("[!.]*"))) == 6
    ball = [row for row in rows_of(folder) if row["label"] == "ball"]
    assert (ball[49]["time"], ball[49]["state"]) == ("2.45", "carried")
    title, story = capsys.readouterr().out.splitlines()
    assert title.endswith("90 frames, 2 objects, 0 violations")
    assert "went into cup" in story
    assert "came out of cup" in story


def test_hindsight_gives_every_frame_and_its_video(track, game, tmp_path):
    assert track(game, "--size", "640x480", "--hindsight", "--video") == 0
    folder = tmp_path / "out" / "the gäme"
    assert {int(row["frame"]) for row in rows_of(folder)} == set(range(1, 91))
    with av.open(str(folder / "video.mp4")) as video:
        assert video.streams.video[0].frames == 90


def test_bad_boxes_are_dropped_and_counted_in_one_warning(track, tmp_path, capsys):
    bad = ("10,10,0,5", "10,10,-5,5", "nan,10,5,5", "900,10,5,5")
    lines = [f"{frame},-1,{box},0.9,cup" for frame in range(1, 6) for box in ("10,10,50,50", *bad)]
    (tmp_path / "a.csv").write_text("\n".join(lines))
    assert track(tmp_path / "a.csv", "--size", "640x480") == 0
    summary = json.loads((tmp_path / "out" / "a" / "summary.json").read_text())
    assert (summary["objects"], sum(summary["dropped"].values())) == (1, 20)
    (warning,) = capsys.readouterr().err.splitlines()
    assert "dropped" in warning


def test_a_folder_and_the_same_frames_as_a_bag_give_the_same_tracks(track, tmp_path):
    folder, records = tmp_path / "folder", []
    for part in ("rgb", "depth", "mask"):
        (folder / part).mkdir(parents=True)
    for index in range(12):
        mask = np.zeros((24, 32), np.uint8)
        mask[8:16, 4 + index : 12 + index] = 1
        pictures = ros.color_of(0) * mask[..., None], ros.depth_of(0) - 200 * mask.astype(np.uint16), mask
        stamp = ros.START + index / 32
        records.append((stamp, ros.INFO, ros.camera_info(time=stamp)))
        kinds = zip(("rgb", "depth", "mask"), (ros.COLOR, ros.DEPTH, "/mask"), ("bgr8", "16UC1", "mono8"), strict=True)
        for picture, (part, topic, encoding) in zip(pictures, kinds, strict=True):
            cv2.imwrite(str(folder / part / f"{index}.png"), picture)
            records.append((stamp, topic, ros.image(picture, encoding, stamp)))
    (folder / "seqinfo.ini").write_text("frameRate=32")
    (folder / "camera_info.yaml").write_text("{width: 32, height: 24, k: [40, 0, 15.5, 0, 40, 11.5, 0, 0, 1]}")
    assert track(folder, ros.write_bag(tmp_path / "bag", records)) == 0
    rows = rows_of(tmp_path / "out" / "folder")
    assert 0.8 <= float(rows[-1]["pz"]) <= 1
    assert rows == rows_of(tmp_path / "out" / "bag")


@pytest.mark.parametrize(
    ("detector", "names"),
    [
        ("depth", ["realsense_sdk.bag", "ros1_compressedDepth.bag"]),
        ("motion", ["ros1_raw.bag", "ros1_compressed.bag", "ros2_sqlite"]),
    ],
)
def test_every_public_bag_runs(track, shared, tmp_path, detector, names):
    assert track(*(shared / "data" / "bags" / name for name in names), "--detector", detector, "--video") == 0
    assert len(list((tmp_path / "out").glob("*/summary.json"))) == len(names)


def test_jobs_give_the_same_results_and_one_bad_input_stops_no_other(track, game, tmp_path, capsys):
    (tmp_path / "bad.csv").write_text("frame,x,y,w,h\n1,ten,2,3,4\n")
    assert track(game, "--size", "640x480") == 0
    assert track(tmp_path / "bad.csv", write_game(tmp_path / "twin.csv"), "--size", "640x480", "--jobs", "2") == 2
    assert rows_of(tmp_path / "out" / "twin") == rows_of(tmp_path / "out" / "the gäme")
    assert not (tmp_path / "out" / "bad").exists()
    assert capsys.readouterr().err == f"qqstr: {tmp_path}/bad.csv, line 2, column x: 'ten' is not a number\n"


def test_two_inputs_of_one_name_are_refused_before_any_work(track, game, tmp_path, capsys):
    assert track(game, write_game(game.with_suffix(".txt"))) == 2
    assert "would both be written to" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_results_may_go_beside_the_input_without_harming_it(tmp_path):
    (tmp_path / "scene").mkdir()
    content = write_game(tmp_path / "scene" / "detections.csv").read_text()
    assert main(["track", str(tmp_path / "scene"), "-o", str(tmp_path)]) == 0
    assert (tmp_path / "scene" / "detections.csv").read_text() == content


def test_a_terminal_shows_progress_and_termination_leaves_nothing(tmp_path):
    (tmp_path / "long.csv").write_text("9000000,-1,10,10,50,50\n")
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    words = ["track", str(tmp_path / "long.csv"), "--size", "640x480", "-o", str(tmp_path / "out")]
    with subprocess.Popen([*QQSTR, *words], cwd=ROOT, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while shown.count(b"/9000000") < 2:
            shown += os.read(ours, 4096)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 130
    assert b"Traceback" not in os.read(ours, 1 << 16)
    os.close(ours)
    assert list((tmp_path / "out").iterdir()) == []
