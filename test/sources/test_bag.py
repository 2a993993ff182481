import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from sources import recordings as ros
from sources.recordings import COLOR, DEPTH, INFO, OPTICAL, START, camera_stream, write_bag

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.sources import open_source


def read(path, **settings):
    with open_source(path, CameraParameters(**settings)) as source:
        return list(source), source


@pytest.fixture
def play(tmp_path):
    return lambda *streams, **settings: read(write_bag(tmp_path / "run", [r for s in streams for r in s]), **settings)


def driving(count, delay=0.0, parent="odom"):
    """The base moves along x at 1 m/s, with the camera 0.5 m above it. Its tf is at 20 Hz."""
    yield START + 0.5, "/tf_static", ros.tf("base_link", OPTICAL, 0, (0, 0, 0.5))
    for step in range(-1, count):
        yield START + step / 20 + delay, "/tf", ros.tf(parent, "base_link", START + step / 20, (step / 20, 0, 0))


@pytest.mark.parametrize("kind", ["mcap", "sqlite3", "ros1", "bare file", "folder named .bag", "no metadata"])
def test_every_kind_of_bag_gives_its_frames(tmp_path, kind):
    if kind == "ros1":
        path = ros.write_ros1_bag(tmp_path / "run.bag", 5)
    else:
        name = "run.bag" if kind == "folder named .bag" else "é run"
        path = write_bag(tmp_path / name, camera_stream(5), "sqlite3" if kind == "sqlite3" else "mcap")
    if kind == "no metadata":
        (path / "metadata.yaml").unlink()
    frames, source = read(next(path.glob("*.mcap")) if kind == "bare file" else path)
    assert (source.length, round(source.fps)) == (5, 30)
    assert [(f.number, f.color[0, 0, 0], f.depth[0, 0]) for f in frames] == [(i + 1, i, 1000 + i) for i in range(5)]
    assert [f.time for f in frames] == pytest.approx(np.arange(5) / 30, abs=1e-6)
    assert (frames[0].stamp, frames[0].optical_frame) == (START * 1e9, OPTICAL)
    assert (frames[0].camera.fx, frames[0].pose, source.dropped) == (40.0, None, {})


def test_depth_stamped_a_little_late_pairs_up(play):
    frames, source = play(camera_stream(100, depth_delay=0.005))
    assert [frame.depth[0, 0] for frame in frames] == list(range(1000, 1100))
    assert not source.dropped


def test_depth_stamped_seconds_late_gives_a_warning_with_each_count(play, caplog):
    frames, source = play(camera_stream(200, depth_delay=5.0))
    assert len(frames) == 200
    assert all(frame.depth is None for frame in frames)
    assert f"only 0 pair up by stamp, of 200 messages on {COLOR} and 200 on {DEPTH}" in caplog.text
    assert sum(source.dropped.values()) == 200


def test_colour_alone_is_enough(play):
    frames, _ = play(camera_stream(3, depth_delay=None))
    assert [frame.depth for frame in frames] == [None] * 3


def test_slower_depth_serves_every_colour_picture(play):
    frames, _ = play(r for r in camera_stream(20) if r[1] != DEPTH or r[2].data.view("u2")[0] % 2 == 0)
    assert all(abs(int(frame.depth[0, 0]) - 1000 - index) <= 1 for index, frame in enumerate(frames))


def test_late_detections_meet_their_own_picture(play):
    times = START + np.arange(40) / 30
    found = [(t + 0.3, "/yolo", ros.detections(t, (i, 2, 5, 6, {"mug": 0.2, "cup": 0.7}))) for i, t in enumerate(times)]
    frames, _ = play(camera_stream(40), found)
    assert [frame.detections.boxes.tolist() for frame in frames] == [[[i, 2, 5, 6]] for i in range(40)]
    assert (frames[0].detections.labels, frames[0].detections.scores.tolist()) == (["cup"], [0.7])


def test_detections_alone_need_a_size(tmp_path):
    path = write_bag(tmp_path / "run", [(START, "/yolo", ros.detections(START, (1, 2, 5, 6, {})))])
    with pytest.raises(InputError, match="--size"):
        read(path)
    (frame,), _ = read(path, width=640, height=480)
    assert (frame.camera.size, frame.detections.boxes.tolist()) == ((640, 480), [[1, 2, 5, 6]])


def test_a_bag_without_message_definitions_gives_its_detections(tmp_path):
    found = (START, "/yolo", ros.detections(START, (1, 2, 5, 6, {"cup": 0.5})))
    path = write_bag(tmp_path / "run", [*camera_stream(1), found], "sqlite3")
    with closing(sqlite3.connect(next(path.glob("*.db3")))) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    assert read(path)[0][0].detections.labels == ["cup"]


def test_unaligned_depth_of_the_same_size_names_the_aligned_topic(tmp_path):
    raw = [
        (START, "/camera/camera/depth/image_rect_raw", ros.image(ros.depth_of(0), "16UC1", frame="depth_optical")),
        (START, "/camera/camera/depth/camera_info", ros.camera_info(focal=25.0, frame="depth_optical")),
    ]
    path = write_bag(tmp_path / "raw", [*camera_stream(1, depth_delay=None), *raw])
    with pytest.raises(InputError, match=f"not aligned.*{DEPTH}"):
        read(path)
    assert read(path, depth_topic="none")[0][0].depth is None
    both = write_bag(tmp_path / "both", [*camera_stream(2), *raw])
    assert read(both)[0][1].depth[0, 0] == 1001


def test_a_truncated_picture_is_dropped_and_counted(play):
    records = list(camera_stream(3))
    records[3][2].data = records[3][2].data[:100]
    frames, source = play(records)
    assert [(frame.number, frame.color[0, 0, 0]) for frame in frames] == [(1, 0), (2, 2)]
    assert source.dropped == {"broken picture": 1}


def test_poses_are_interpolated_from_tf_that_arrives_late(play):
    frames, _ = play(
        camera_stream(30), driving(22, delay=0.05), [(START, "/tf", ros.tf("map", "odom", START, (9, 0, 0)))]
    )
    expected = [(index / 30, 0, 0.5) for index in range(30)]
    assert np.allclose([frame.pose[:3, 3] for frame in frames], expected, atol=1e-5)


def test_the_fixed_frame_can_be_chosen(play):
    frames, _ = play(
        camera_stream(1), driving(3), [(START, "/tf", ros.tf("map", "odom", START, (9, 0, 0)))], fixed_frame="map"
    )
    assert frames[0].pose[0, 3] == pytest.approx(9)


def test_camera_and_world_positions_are_never_mixed_when_tf_stops(play):
    frames, source = play(camera_stream(30), driving(11))
    assert all(frame.pose is not None for frame in frames)
    assert (len(frames), source.dropped) == (16, {"frame with no pose in odom": 14})


def test_a_camera_with_only_its_own_static_frames_has_no_pose(play):
    frames, _ = play(camera_stream(1), [(START, "/tf_static", ros.tf("camera_link", OPTICAL, 0, (0, 0.015, 0)))])
    assert frames[0].pose is None


def test_a_frame_that_tf_does_not_know_is_refused(play):
    with pytest.raises(InputError, match=r"'odo'.*base_link < odom"):
        play(camera_stream(1), driving(3), fixed_frame="odo")


def test_grippers_are_points_in_the_optical_frame(play):
    quarter_turn = (0, 0, 0.5**0.5, 0.5**0.5)
    mounts = [ros.tf("base_link", OPTICAL, 0, (1, 0, 0), quarter_turn), ros.tf("base_link", "tool0", 0, (1, 2, 3))]
    frames, _ = play(camera_stream(1), [(START, "/tf_static", mount) for mount in mounts], gripper_frames=["tool0"])
    assert np.allclose(frames[0].grippers, [[2, 0, 3]])


def test_the_second_pass_of_a_looped_recording_equals_the_first(play):
    once = [*camera_stream(20), *driving(15)]
    frames, _ = play(once, [(time + 0.8, topic, message) for time, topic, message in once])
    told = [(f.time, f.color[0, 0, 0], f.depth[0, 0], f.pose[0, 3]) for f in frames]
    assert len(told) == 40
    assert told[20:] == told[:20]


def test_a_camera_that_returns_at_another_resolution_brings_its_calibration(play):
    later = START + 5
    returned = [
        (later, COLOR, ros.image(ros.color_of(0, (64, 36)), "bgr8", later)),
        (later, INFO, ros.camera_info(64, 36, 55.0)),
    ]
    frames, _ = play(camera_stream(2, depth_delay=None), returned)
    assert [(frame.camera.size, frame.camera.fx) for frame in frames] == [((32, 24), 40)] * 2 + [((64, 36), 55)]


def test_pictures_without_stamps_take_the_time_of_receipt(play):
    frames, _ = play([(START + index, COLOR, ros.image(ros.color_of(0), "bgr8", 0)) for index in range(2)])
    assert [(frame.time, frame.stamp / 1e9) for frame in frames] == [(0, START), (1, START + 1)]


def test_a_misspelt_topic_gets_a_suggestion(play):
    with pytest.raises(InputError, match=f"did you mean '{COLOR}'"):
        play(camera_stream(1), color_topic="/camera/color/image_raw")


def test_a_bag_without_pictures_lists_what_it_holds(play):
    with pytest.raises(InputError, match=r"no topic has pictures.*/tf"):
        play(driving(2))


@pytest.mark.parametrize("named", ["folder", "file"])
@pytest.mark.parametrize("kept", [0.3, 0.6, 0.999])
def test_an_mcap_whose_recorder_was_killed_is_read_up_to_the_cut(tmp_path, caplog, named, kept):
    path = write_bag(tmp_path / "run", camera_stream(600))
    (path / "metadata.yaml").unlink()
    file = path / "run.mcap"
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    frames = read(path if named == "folder" else file)[0]
    assert 570 * kept <= len(frames) <= 630 * kept
    assert [frame.depth[0, 0] for frame in frames[:-1]] == list(range(1000, 999 + len(frames)))
    assert "up to the cut" in caplog.text


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_split_bag_with_no_metadata_is_read_whole(tmp_path, caplog, storage):
    (folder := tmp_path / "renamed").mkdir()
    for part in range(12):
        file = next(write_bag(tmp_path / f"{part}", camera_stream(3, start=START + part / 10), storage).glob("*.[md]*"))
        file.rename(folder / f"run_{part}{file.suffix}")
    (folder / f"run_12{file.suffix}").touch()
    assert [frame.time for frame in read(folder)[0]] == pytest.approx(np.arange(36) / 30, abs=1e-4)
    assert "no metadata" in caplog.text


def test_stamps_that_stand_still_give_way_to_the_times_of_receipt(tmp_path, caplog):
    records = list(camera_stream(12))
    for _, _, message in records:
        message.header = ros.header(START)
    with caplog.at_level("INFO"):
        frames = read(write_bag(tmp_path / "run", records))[0]
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) / 30, abs=1e-4)
    assert [frame.depth[0, 0] for frame in frames] == list(range(1000, 1012))
    assert "times of receipt" in caplog.text


@pytest.mark.parametrize(
    ("storage", "kept"), [("mcap", 0), ("sqlite3", 0), ("sqlite3", 0.6), ("ros1", 0), ("ros1", 0.6)]
)
def test_a_truncated_bag_is_refused(tmp_path, storage, kept):
    if storage == "ros1":
        path = file = ros.write_ros1_bag(tmp_path / "run.bag", 40)
    else:
        path = write_bag(tmp_path / "run", camera_stream(40), storage)
        file = next(path.glob("run*"))
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    with pytest.raises(InputError, match=r"run.*cut short"):
        read(path)


def test_raw_and_compressed_topics_of_a_real_robot_decode_alike(shared):
    def first(name, **settings):
        return read(shared / "data" / "bags" / f"ros1_{name}.bag", **settings)[0][0]

    error = first("raw").color.astype(int) - first("compressed").color
    assert np.abs(error).mean() < 6  # JPEG
    assert np.abs(error.mean(axis=(0, 1))).max() < 1
    depth = first("compressedDepth").depth
    assert depth.any()
    assert np.array_equal(first("raw", color_topic="none").depth, depth)
    assert np.array_equal(first("compressed", color_topic="none").depth, depth)


def test_an_old_sqlite_bag_opens(shared, tmp_path):
    frames, _ = read(shutil.copytree(shared / "data" / "bags" / "ros2_sqlite", tmp_path / "old"))
    assert [(frame.time, frame.camera.size) for frame in frames] == [(time, (2, 2)) for time in range(3)]
