"""`version_1/` is a bag that commit 5c42549 made: its graph's topics on a few simulated frames, with their /truth."""

from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")

from rclpy.serialization import deserialize_message
from rosbags.highlevel import AnyReader

from qqstr_ros import msg
from qqstr_ros.cli.main import main
from qqstr_ros.nodes.convert import perceived, pictures, reasoned

BAG = Path(__file__).with_name("version_1")


def last(bag, topic):
    with AnyReader([bag]) as reader:
        *_, (connection, _, data) = reader.messages(reader.topics[topic].connections)
        return (
            reader.deserialize(data, connection.msgtype),
            bytes(data),
            {k: it.msgcount for k, it in reader.topics.items()},
        )


def test_a_bag_of_version_1_is_rewritten_in_todays_messages(tmp_path):
    new = tmp_path / "new"
    assert main(["upgrade", str(BAG), "-o", str(new)]) == 0
    old, _, counts = last(BAG, "/qqstr/tracks")
    tracks = reasoned.unpack_tracks(deserialize_message(last(new, "/qqstr/tracks")[1], msg.Tracks))
    assert last(new, "/truth")[1:] == (last(BAG, "/truth")[1], counts)
    assert tracks.boxes.tolist() == [track.box.tolist() for track in old.tracks] != []
    graphs = reasoned.unpack_graphs(deserialize_message(last(new, "/qqstr/relations")[1], msg.RelationGraphs))
    assert graphs.edges["in_view"].all() and np.allclose(graphs.nodes["extent"], tracks.rows["extent"])
    found = perceived.unpack_evidence(deserialize_message(last(new, "/qqstr/detections")[1], msg.Detections).evidence)
    arrays = last(BAG, "/qqstr/detections")[0].evidence.arrays
    assert len(arrays) > 5 and all(getattr(found, each.name).tobytes() == each.data.tobytes() for each in arrays)
    frame = pictures.unpack_frame(deserialize_message(last(new, "/qqstr/frames")[1], msg.Frame))
    assert frame.mask.any() and frame.color.any()
    assert main(["upgrade", str(BAG), "-o", str(new)]) == 2


def test_a_bag_of_version_1_still_serves_as_input_and_truth(tmp_path, capsys):
    assert main(["track", str(BAG), "-o", str(tmp_path), "--detector", "depth"]) == 0
    assert main(["eval", str(tmp_path / BAG.name), "--truth", str(BAG)]) == 0
    assert "visible" in capsys.readouterr().out
