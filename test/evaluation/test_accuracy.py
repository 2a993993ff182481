"""Fails when accuracy falls. The floors lie a few points under what these tuning seeds gave when they were set."""

from functools import cache

import pytest

from qqstr_ros.evaluation.permanence import summarize
from qqstr_ros.evaluation.simulated import score_scene
from qqstr_ros.sim.scenes import make_scene

FLOORS = {
    ("cater", "exact"): {"overall": 95, "hidden": 91},
    ("cater", "mild"): {"overall": 90, "hidden": 87},
    ("tabletop", "exact"): {"hidden": 72, "state": 95},
    ("tabletop", "mild"): {"hidden": 71, "state": 92},
    ("tabletop", "harsh"): {"hidden": 58, "state": 86},
}


@cache
def scenes(family):
    return [make_scene(family, seed) for seed in range(24)]


@pytest.mark.parametrize(("family", "detector"), FLOORS)
def test_accuracy_holds(family, detector):
    scores = summarize(score_scene(scene, detector) for scene in scenes(family))
    assert {name: scores[name] for name, floor in FLOORS[family, detector].items() if scores[name] < floor} == {}
