"""Strategies for arrays as users may hand them over, and what must hold of any result."""

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from qqstr_ros.scene.tracks import NO_PARENT

_TYPES = ["f8", "f4", "f2", ">f8", "i8", "i4", "u1", "u2", ">u2", "?", "O", "U3", "c8"]
_EXTREMES = [np.nan, np.inf, -np.inf, 0, -1, 1e-30, 1e30, 65535]
times = st.sampled_from([0.0] * 6 + [-0.04, -5.0, 1e9, np.nan])


def seeded(examples):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


@st.composite
def arrays(draw, shape, kind="f8", scale=200):
    """Mostly as asked; else with one oddity of shape, type, layout or value."""
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    oddity = draw(st.sampled_from(["none"] * 5 + ["shape", "type", "strides", "frozen", "value", "value", "list"]))
    if oddity == "shape":
        shape = draw(st.sampled_from([(), (0,), shape[::-1], shape[:-1], (*shape, 1), (shape[0] + 1, *shape[1:])]))
    values = np.array(scale * rng.random(shape))
    if oddity == "value":
        values[rng.random(shape) < 0.4] = draw(st.sampled_from(_EXTREMES))
    with np.errstate(all="ignore"):
        values = values.astype(draw(st.sampled_from(_TYPES)) if oddity == "type" else kind)
    if oddity == "strides":
        values = np.asfortranarray(values.repeat(2, axis=0))[::-2]
    values.flags.writeable = oddity != "frozen"
    return values.tolist() if oddity == "list" else values


def boxes():
    return st.tuples(st.integers(180, 260), st.integers(180, 260), st.integers(8, 120), st.integers(8, 120))


@st.composite
def detections(draw):
    """The arguments of a Detections."""
    count = draw(st.integers(0, 5))
    optional = {
        "scores": arrays((count,), scale=1),
        "labels": st.lists(st.sampled_from(["cup", "hand", "", "杯", 3, None]), min_size=count, max_size=count + 1),
        "flags": arrays((count,), "u1", 8),
        "instances": arrays((count,), "i4", 4),
        "appearance": arrays((count, 32), "f4", 1),
        "centers": arrays((count, 3), scale=2),
        "extents": arrays((count, 3), scale=0.3),
        "depth": arrays((6, 8), "f4", 3),
        "support": arrays((4,), scale=1),
        "gravity": arrays((3,), scale=1),
        "grippers": arrays((1, 3), scale=1),
        "pose": st.just(np.eye(4)) | arrays((4, 4)),
        "motion": st.just(np.eye(3)) | arrays((3, 3), scale=1),
    }
    names = draw(st.sets(st.sampled_from(sorted(optional)), max_size=4))
    return {"boxes": draw(arrays((count, 4))), **{name: draw(optional[name]) for name in sorted(names)}}


def assert_sound(tracks):
    assert np.isfinite(tracks.boxes).all()
    assert ((tracks.confidence >= 0) & (tracks.confidence <= 1)).all()
    parents = dict(zip(tracks.id.tolist(), tracks.parent.tolist(), strict=True))
    for link in parents:
        for _ in parents:
            link = parents.get(link, NO_PARENT)
        assert link == NO_PARENT
