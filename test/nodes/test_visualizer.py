import numpy as np
import pytest

pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")

from nodes.stories import CAMERA, nested_tracks, tracks_message
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from qqstr_ros.nodes import topics
from qqstr_ros.nodes.convert.pictures import pack_frame
from qqstr_ros.nodes.layout import Layout
from qqstr_ros.nodes.markers import MarkerPainter
from qqstr_ros.scene.events import Expectation, Kind
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.verdict import Violation


def on_screen(arrays):
    """What a viewer is left with, by namespace and id."""
    shown = {}
    for array in arrays:
        keys = [(marker.ns, marker.id) for marker in array.markers]
        assert len(set(keys)) == len(keys)
        for key, marker in zip(keys, array.markers, strict=True):
            shown = {} if marker.action == Marker.DELETEALL else {**shown, key: marker}
    return shown


def labelled(arrays):
    return sorted(key for group, key in on_screen(arrays) if group == "labels")


def test_three_tracks_then_one_then_deactivation_leave_no_stale_marker(probe):
    probe.start("visualizer")
    arrays = probe.collect(topics.MARKERS)
    tracks = probe.publisher(topics.TRACKS)
    tracks.publish(tracks_message(nested_tracks(3)))
    probe.until(lambda: labelled(arrays) == [1, 2, 3], "three objects")
    tracks.publish(tracks_message(nested_tracks(1), 2))
    probe.until(lambda: labelled(arrays) == [1], "one object")
    assert {key for group, key in on_screen(arrays) if group != "other_places"} == {1}
    assert probe.change("visualizer", "deactivate")
    probe.until(lambda: not on_screen(arrays), "an empty view")


def test_a_hidden_object_is_a_ghost_with_its_relation_doubt_trail_and_violation():
    tracks, painter = nested_tracks(), MarkerPainter(2.0)
    parts = (1, 20.0, Kind.VIOLATION, 1, 3, 0.9, "ball 1 is gone", Expectation.OBJECT_PERMANENCE)
    alarm = Violation(*parts, box=(1, 1, 9, 9), position=(0.5, 0.0, 1.0))
    shown = on_screen([painter.paint(tracks, Layout(tracks), [alarm], Header()) for _ in range(2)])
    assert {group for group, key in shown if key == 1} >= {"ghosts", "relations", "uncertainty", "trails"}
    assert shown["labels", 1].text == "ball 1 in cup 3 (0.93)"
    assert shown["ghosts", 1].pose.position.y == 0.04
    assert (shown["violations", 0].pose.position.x, shown["violations", 1].text) == (0.5, "ball 1 is gone")


def test_labels_of_a_heap_do_not_cover_each_other_and_doubtful_objects_are_not_drawn():
    tracks = nested_tracks()
    tracks.rows["position"], tracks.rows["state"], tracks.rows["parent"] = (0, 0, 1), 0, -1
    tracks.rows["extent"], tracks.rows["confidence"][-1] = 0.05, 0.05
    shown = on_screen([MarkerPainter(2.0).paint(tracks, Layout(tracks), [], Header())])
    labels = [marker for (group, _), marker in shown.items() if group == "labels"]
    assert len(labels) == len(tracks) - 1 > 1
    assert np.diff(sorted(each.pose.position.y for each in labels)).min() >= labels[0].scale.z


def test_boxes_without_depth_hang_in_front_of_the_camera():
    tracks = nested_tracks()
    tracks.rows["position"] = tracks.rows["extent"] = np.nan
    assert CAMERA.project(Layout(tracks).centers[2]) == pytest.approx([110, 260])


def test_pictures_are_taken_only_while_someone_watches(probe):
    probe.start("visualizer")
    frames = probe.publisher(topics.FRAMES, matched=False)
    probe.spin(0.6)
    assert not frames.get_subscription_count()
    pictures = probe.collect(topics.ANNOTATED)
    tracks = probe.publisher(topics.TRACKS)
    probe.until(frames.get_subscription_count, "the visualizer to want frames")
    frame = pack_frame(Frame(1, 20.0, CAMERA, np.zeros((480, 640, 3), np.uint8)))
    frame.capture.number = 1
    frames.publish(frame)
    probe.spin(0.2)
    tracks.publish(tracks_message(nested_tracks()))
    picture = probe.until(lambda: pictures, "a picture")[0]
    assert np.reshape(picture.data, (480, 640, 3))[190, 320].any()  # the top edge of box 5


def test_tracks_go_out_as_detections_and_tf_frames(probe):
    pytest.importorskip("vision_msgs.msg")
    pytest.importorskip("tf2_msgs.msg")
    probe.start("visualizer", publish_tf=True)
    objects, frames = probe.collect(topics.objects()), probe.collect(topics.tf())
    probe.publisher(topics.TRACKS).publish(tracks_message(nested_tracks()))
    probe.until(lambda: objects and frames, "both")
    cup = objects[0].detections[2]
    assert (cup.id, cup.results[0].hypothesis.class_id, cup.bbox.size.z) == ("3", "cup", 0.12)
    frame = frames[0].transforms[0]
    assert (frame.header.frame_id, frame.child_frame_id) == ("odom", f"{probe.namespace[1:]}/object_1")
    assert frame.transform.translation.y == 0.04
