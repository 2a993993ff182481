from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest

pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")

from nodes.stories import CAMERA
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from qqstr_ros import msg, srv
from qqstr_ros.nodes.convert import perceived, pictures, reasoned
from qqstr_ros.scene.detections import Detections, Flag
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.events import Event, Expectation, Kind
from qqstr_ros.scene.facts import Telling
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.hands import KEYPOINTS, Hands
from qqstr_ros.scene.patches import PATCH
from qqstr_ros.scene.shapes import SHAPE
from qqstr_ros.scene.surprises import Cause, Surprise
from qqstr_ros.scene.tracks import PLACE, TRACK, Role, State, Tracks
from qqstr_ros.scene.verdict import Verdict, Violation
from qqstr_ros.srr.graphs import EDGE, NODE, Relation, RelationGraphs

RNG = np.random.default_rng(0)
VOCABULARY = ["", "tasse à café", "=1+1"]
TIME = 1 / 30
SURPRISES = [Surprise(Cause.EXHAUSTED, 3, 0.5, 0.7, 4, 0.9)]


def without_pictures(value):
    return replace(value, evidence=replace(value.evidence, patches=None, depth=None, backdrop=None))


def sent(message):
    if hasattr(message, "capture"):
        message.capture = msg.Capture(number=7, time=TIME)
    return deserialize_message(serialize_message(message), type(message))


def assert_same(left, right, place="value"):
    if is_dataclass(left):
        assert type(left) is type(right), place
        for field in fields(left):
            assert_same(getattr(left, field.name), getattr(right, field.name), f"{place}.{field.name}")
    elif isinstance(left, np.ndarray):
        assert (left.dtype, left.shape) == (right.dtype, right.shape), place
        for name in left.dtype.names or [...]:
            np.testing.assert_array_equal(left[name], right[name], f"{place}.{name}: does its .msg lack it?")
    else:
        assert left == right, place


def records(dtype, count=3):
    rows = np.zeros(count, dtype)
    for name in dtype.names:
        rows[name] = 1 + 1.9 * RNG.random(rows[name].shape)  # no zero, so that a lost field shows
    return rows


def detections():
    found = Detections(RNG.random((3, 4)), RNG.random(3), VOCABULARY, camera=CAMERA)
    found.centers, found.extents, found.motion = RNG.random((3, 3, 3))
    found.appearance, found.depth = RNG.random((2, 3, 32), np.float32)
    found.backdrop, found.support, found.gravity = RNG.random((3, 2)) > 0.5, RNG.random(4), RNG.random(3)
    found.pose, found.instances = RNG.random((4, 4)), np.array([7, 0, 9], np.int32)
    found.given_pose, found.grippers = RNG.random((4, 4)), RNG.random((2, 3))
    found.shapes, found.uprights, found.noise = records(SHAPE), RNG.random((3, 6)), 0.004
    found.patches, found.flags = records(PATCH), np.array([1, 2, 4], np.uint8)
    assert all(getattr(found, field.name) is not None for field in fields(found))
    return found


@pytest.mark.parametrize("found", [detections(), Detections(np.empty((0, 4))), Detections(np.ones((1, 4)))])
def test_detections_arrive_unchanged(found):
    assert_same(found, perceived.unpack_evidence(sent(perceived.pack_evidence(found))))


def test_a_frame_arrives_unchanged():
    color, depth = RNG.integers(0, 255, (480, 640, 3), np.uint8), RNG.integers(0, 9000, (480, 640), np.uint16)
    frame = Frame(7, TIME, CAMERA, color[:, ::-1], depth, depth.astype(np.int32), detections(), RNG.random((4, 4)))
    frame.gravity, frame.grippers = np.array([0.0, 1, 0]), np.ones((1, 3))
    assert_same(frame, pictures.unpack_frame(sent(pictures.pack_frame(frame))))


def test_compression_keeps_depth_exactly_and_colour_nearly():
    depth = np.add.outer(np.arange(480), np.arange(640)).astype(np.uint16)
    frame = Frame(7, TIME, CAMERA, np.dstack([depth // 5] * 3).astype(np.uint8), depth)
    message = pictures.pack_frame(frame, compress=True)
    arrived = pictures.unpack_frame(sent(message))
    assert len(serialize_message(message)) < (frame.color.nbytes + depth.nbytes) / 5
    assert_same(depth, arrived.depth)
    assert np.abs(arrived.color.astype(int) - frame.color).max() <= 3


@pytest.mark.parametrize("count", [0, 2])
def test_hands_arrive_unchanged(count):
    hands = Hands(*(RNG.random((count, *shape)) for shape in [(4,), (), (KEYPOINTS, 2), (3,)]))
    assert_same(hands, perceived.unpack_hands(sent(msg.Hands(hands=perceived.pack_hands(hands))).hands))


@pytest.mark.parametrize("count", [0, 3])
def test_relation_graphs_arrive_unchanged(count):
    graphs = RelationGraphs(5, TIME, TIME / 3, records(NODE, count), records(EDGE, count), VOCABULARY, detections())
    graphs.surprises = SURPRISES
    assert_same(without_pictures(graphs), reasoned.unpack_graphs(sent(reasoned.pack_graphs(graphs))))


def test_tracks_and_their_verdict_arrive_unchanged():
    events = [Event(5, TIME, Kind.HIDDEN, 1, 3, 0.9, "gone"), Event(5, TIME, Kind.ENTERED, 2, None, 1.0, "here")]
    tracks = Tracks(5, TIME, records(TRACK), records(PLACE), VOCABULARY, events, detections(), SURPRISES)
    assert_same(without_pictures(tracks), reasoned.unpack_tracks(sent(reasoned.pack_tracks(tracks, Header()))))
    parts = (5, TIME, Kind.VIOLATION, 1, None, 0.8, "no", Expectation.COLLISION)
    verdict = Verdict([Violation(*parts, box=(1, 2, 3, 4), position=(5, 6, 7))], np.array([1, 2, 3], np.uint8), 0.8)
    assert_same(verdict, reasoned.unpack_verdict(sent(reasoned.pack_verdict(verdict, tracks, Header()))))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("flags", [1]),
        ("pose", [1.0] * 9),
        ("appearance", [0.5] * 33),
        ("shapes", [msg.Shapes()]),
        ("depth", [Image(height=9)]),
    ],
)
def test_evidence_whose_parts_do_not_fit_is_refused(field, value):
    message = perceived.pack_evidence(detections())
    setattr(message, field, value)
    with pytest.raises(InputError):
        perceived.unpack_evidence(sent(message))


@pytest.mark.parametrize(
    ("kind", "prefix", "values"),
    [
        (msg.Track, "", State),
        (msg.Track, "ROLE_", Role),
        (msg.Track, "FLAG_", Flag),
        (msg.Event, "", Kind),
        (msg.Edge, "", Relation),
        (msg.Surprise, "", Cause),
        (srv.Tell.Request, "", Telling),
    ],
)
def test_the_messages_constants_are_the_librarys(kind, prefix, values):
    assert [getattr(kind, prefix + each.name) for each in values] == [each.value for each in values]
