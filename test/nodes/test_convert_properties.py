"""Whatever comes on a topic is used or refused before any kernel sees it."""

from contextlib import suppress
from functools import cache

import numpy as np
import pytest

pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")

from hypothesis import given
from hypothesis import strategies as st
from odd import assert_sound, seeded
from scripted import SIZE, covered_ball, frame_times, seen
from std_msgs.msg import Header

from qqstr_ros import Camera, Frame, InputError, Parameters, Pipeline
from qqstr_ros.nodes.convert import perceived, pictures, reasoned
from qqstr_ros.sra.analyst import RelationAnalyst
from qqstr_ros.srr.reasoner import RelationReasoner
from qqstr_ros.voe.monitor import Monitor

DEFAULTS = Parameters(detector={"detector": "depth"}, pose={"hands": 0})
NUMBERS = st.sampled_from([0, 1, -1, 3, 255, 10**8, np.nan, np.inf, -1e30])


def leaves(message):
    """Each field, however deep, with the message that has it."""
    for name in message.get_fields_and_field_types():
        value = getattr(message, name)
        if hasattr(value, "get_fields_and_field_types"):
            yield from leaves(value)
            continue
        yield message, name
        for each in value if isinstance(value, list) else ():
            yield from leaves(each) if hasattr(each, "get_fields_and_field_types") else ()


def spoiled(message, data):
    for _ in range(data.draw(st.integers(1, 3))):
        fields = list(leaves(message))
        owner, name = fields[data.draw(st.integers(0, len(fields) - 1))]
        value, number = getattr(owner, name), data.draw(NUMBERS)
        with suppress(AssertionError, ValueError, OverflowError):  # the field cannot hold it
            if isinstance(value, str):
                setattr(owner, name, data.draw(st.sampled_from(["", "'<f4'", "depth", "rgb8", "杯"])))
            elif isinstance(value, int | float):
                setattr(owner, name, type(value)(number))
            elif isinstance(value, np.ndarray):
                value[0] = number
            else:
                setattr(owner, name, data.draw(st.sampled_from([value[1:], value[::-1], value * 2, value[:0]])))
    return message


@cache
def story():
    """The graphs while a cup carries a ball."""
    reasoner = RelationReasoner(DEFAULTS.srr, SIZE)
    return [reasoner.update(seen(covered_ball(), time), time) for time in frame_times(2, 10)][-1]


@cache
def frame():
    depth = np.repeat(1e5 / np.arange(80, 140)[:, None], 80, axis=1).astype(np.uint16)
    depth[20:40, 30:50] = 700
    color = np.dstack([depth // 5] * 3).astype(np.uint8)
    return Frame(1, 0.0, Camera.typical(80, 60), color, depth, pose=np.eye(4), grippers=np.ones((1, 3)))


@seeded(150)
@given(st.data())
def test_a_spoiled_frame(data):
    with suppress(InputError):
        assert_sound(Pipeline(DEFAULTS).update(pictures.unpack_frame(spoiled(pictures.pack_frame(frame()), data))))


@seeded(150)
@given(st.data())
def test_spoiled_detections(data):
    message = perceived.pack_evidence(Pipeline(DEFAULTS).update(frame()).evidence)
    with suppress(InputError):
        graphs = RelationReasoner(DEFAULTS.srr, SIZE).update(perceived.unpack_evidence(spoiled(message, data)), 0.0)
        assert_sound(RelationAnalyst(DEFAULTS.sra, SIZE).update(graphs))


@seeded(300)
@given(st.data())
def test_spoiled_relations(data):
    with suppress(InputError):
        graphs = reasoned.unpack_graphs(spoiled(reasoned.pack_graphs(story()), data))
        assert_sound(RelationAnalyst(DEFAULTS.sra, SIZE).update(graphs))


@seeded(150)
@given(st.data())
def test_spoiled_tracks(data):
    message = reasoned.pack_tracks(Pipeline(DEFAULTS).update(frame()), Header())
    with suppress(InputError):
        tracks = reasoned.unpack_tracks(spoiled(message, data))
        assert len(Monitor().update(tracks).roles) == len(tracks.rows)
