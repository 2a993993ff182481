import numpy as np
import pytest

from qqstr_ros.sim.body import TARGET

CASES = [
    ("object_permanence", 1, "gone", "is not there"),
    ("object_permanence", 3, "from_nowhere", "nothing can have brought it"),
    ("object_permanence", 13, "gone_from_cup", "should be under"),
    ("continuity", 1, "jump", "jumped"),
    ("continuity", 3, "blink", "vanished in plain view"),
    ("continuity", 5, "unseen_crossing", "unseen"),
    ("shape_constancy", 7, "shape_in_passing", "changed from a"),
    ("shape_constancy", 15, "size_in_view", "times its size"),
    ("shape_constancy", 17, "colour_in_view", "changed colour"),
    ("gravity_support", 1, "hovering", "hovered"),
    ("gravity_support", 3, "past_the_edge", "centre past the edge"),
    ("gravity_support", 5, "sinking", "sinking"),
    ("collision", 1, "passing_through", "passed through"),
    ("collision", 3, "moved_by_a_miss", "nothing touched it"),
]


@pytest.mark.parametrize(("kind", "seed", "story", "words"), CASES, ids=[case[2] for case in CASES])
def test_a_violation_is_reported_once_and_promptly(played, violations, kind, seed, story, words):
    trial, stream = played(kind, seed)
    assert trial.story == story
    (violation,) = violations(stream)
    assert violation.expectation == kind
    assert words in violation.explanation
    assert abs(violation.time - trial.onset) <= 0.5
    assert 0.5 < violation.confidence < 1


@pytest.mark.parametrize(("kind", "seed"), [(case[0], case[1] - 1) for case in CASES], ids=[case[2] for case in CASES])
def test_its_plausible_twin_raises_nothing(played, violations, kind, seed):
    assert violations(played(kind, seed)[1]) == []


@pytest.mark.parametrize(("kind", "seed"), [("object_permanence", 5), ("gravity_support", 1), ("collision", 1)])
def test_a_pair_is_told_apart_in_noisy_depth(played, violations, kind, seed):
    assert [v.expectation for v in violations(played(kind, seed, True)[1])] == [kind]
    assert violations(played(kind, seed - 1, True)[1]) == []


def test_a_violation_names_the_object_and_the_place_where_it_should_be(played, violations):
    _, stream = played("object_permanence", 5)
    (violation,) = violations(stream)
    truth = played("object_permanence", 4)[0].scene.truth
    twin = truth[truth["id"] == TARGET].iloc[-1]
    first = stream[3]
    (row,) = np.flatnonzero(first.id == violation.id)
    assert np.allclose(first.boxes[row], twin[["x", "y", "w", "h"]].to_numpy(float), atol=3)
    assert first.name(violation.id) in violation.explanation
    assert np.allclose(violation.box[:2], (twin["x"], twin["y"]), atol=0.6 * twin["w"])
    assert np.linalg.norm(violation.position - twin[["px", "py", "pz"]].to_numpy(float)) < 0.05 * twin["pz"]
