import pytest

from qqstr_ros import Parameters
from qqstr_ros.pipeline import Pipeline
from qqstr_ros.sources import open_source


def expectations(path, detector="auto"):
    pipeline = Pipeline(Parameters.model_validate({"detector": {"detector": detector}}))
    events = [event for frame in open_source(path) for event in pipeline.update(frame).events]
    return [event.expectation for event in events if event.kind == "violation"]


def test_another_generators_vanished_object_is_noticed(shared):
    assert expectations(shared / "samples/rgbd") == ["object_permanence"]


@pytest.mark.parametrize("kind", ["object_permanence", "shape_constancy"])
def test_machine_common_sense_pairs_are_told_apart_from_colour_alone(shared, kind):
    assert len(expectations(shared / f"data/mcs/{kind}_implausible.mp4", "motion")) == 1
    assert expectations(shared / f"data/mcs/{kind}_plausible.mp4", "motion") == []


@pytest.mark.slow
def test_a_real_desk_under_a_hand_held_camera_raises_nothing(shared):
    assert expectations(shared / "data/desk_rgbd") == []
