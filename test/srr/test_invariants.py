"""What must hold on any input. Each seed makes a jumble of boxes that move, overlap, vanish and jump."""

import numpy as np
import pytest
from odd import assert_sound
from scripted import SIZE

from qqstr_ros import Camera, Detections, Frame, Parameters, Pipeline, Tracker
from qqstr_ros.scene.detection_rows import take
from qqstr_ros.scene.facts import Fact, Telling
from qqstr_ros.scene.tracks import NO_PARENT


def jumble(seed):
    rng = np.random.default_rng(seed)
    count, time = rng.integers(2, 25), 0.0
    centers, sizes = (
        rng.uniform(100, 400, (count, 2)),
        np.exp(rng.uniform(0.5, 6, (count, 1)) + rng.normal(0, 0.3, (count, 2))),
    )
    speeds, shown, pose = np.zeros((count, 2)), rng.random(count) < 0.7, np.eye(4)
    labels, depths = rng.choice(["cup", "ball", "hand", "", "box", "table"], count), rng.uniform(0.3, 3, count)
    for _ in range(200):
        dt = rng.choice([0.0, 1 / 60, 1 / 30, 0.2, 5.0], p=[0.03, 0.2, 0.68, 0.08, 0.01])
        time += dt
        changes = rng.random(count) < 0.1
        speeds[changes] = rng.normal(0, 200, (changes.sum(), 2)) * (rng.random((changes.sum(), 1)) < 0.6)
        centers = (centers + speeds * min(dt, 0.2)).clip(-50, 700)
        shown ^= rng.random(count) < 0.05
        size = sizes * np.exp(
            rng.normal(0, 0.03, sizes.shape) + (rng.random(sizes.shape) < 0.03) * rng.normal(0, 1, sizes.shape)
        )
        found = Detections(np.hstack([centers - size / 2, size]), rng.choice([0.3, 0.8, 1.0], count), labels.tolist())
        if seed % 2:
            pose = pose + np.pad(rng.normal(0, 0.005, (3, 1)), ((0, 1), (3, 0)))
            found.centers = np.column_stack([(centers - (320, 240)) / 512, np.ones(count)]) * depths[:, None]
            found.depth, found.pose = rng.uniform(0, 3, (12, 16)).astype(np.float32), pose
            found.support = np.array([0.0, -0.8, -0.6, 1.0])
        yield take(found, np.flatnonzero(shown)), time


@pytest.mark.parametrize("seed", range(40))
def test_output_is_finite_sums_to_one_and_has_no_cycle(seed):
    tracker = Tracker(SIZE, Parameters.model_validate({"srr": {"beam": (1, 3, 16, 16)[seed % 4]}}))
    ended = set()
    for found, time in jumble(seed):
        tracks = tracker.update(found, time)
        rows, places = tracks.rows, tracks.places
        assert all(np.isfinite(rows[name]).all() for name in ("box", "region", "velocity", "confidence"))
        assert not np.isinf(rows["position"]).any()
        assert ((rows["confidence"] >= 0) & (rows["confidence"] <= 1)).all()
        assert (tracks.boxes >= 0).all() and (tracks.boxes[:, :2] + tracks.boxes[:, 2:] <= np.add(SIZE, 1e-6)).all()
        assert (np.diff(tracks.id) > 0).all() and not ended & set(tracks.id)
        ended |= set(tracks.id[tracks.state == "lost"])
        totals = np.bincount(places["id"], places["probability"])
        assert totals[np.unique(places["id"])] == pytest.approx(1)
        held = tracks.state != "occluded"
        parents = dict(zip(tracks.id[held].tolist(), tracks.parent[held].tolist(), strict=True))
        assert set(tracks.parent) <= {NO_PARENT, *tracks.id}
        for link in parents:
            for _ in parents:
                link = parents.get(link, NO_PARENT)
            assert link == NO_PARENT


@pytest.mark.parametrize("seed", range(12))
def test_the_order_of_detections_changes_nothing(seed):
    rng, first, second = np.random.default_rng(seed), Tracker(SIZE), Tracker(SIZE)
    for found, time in jumble(seed):
        a, b = first.update(found, time), second.update(take(found, rng.permutation(len(found))), time)
        for name in ("id", "label", "boxes", "state", "parent", "confidence"):
            np.testing.assert_array_equal(getattr(a, name), getattr(b, name))
        assert a.events == b.events


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_remembered_or_told_the_tracks_stay_sound(seed, tmp_path):
    frames, rng = list(jumble(seed)), np.random.default_rng(seed)
    for part in (frames[:100], frames[100:]):
        with Pipeline(Parameters(sra={"memory": str(tmp_path / "memory")})) as pipeline:
            for found, time in part:
                assert_sound(tracks := pipeline.update(Frame(1, time, Camera.typical(*SIZE), detections=found)))
                if len(tracks) and rng.random() < 0.2:
                    fact = Fact(Telling(rng.integers(1, 6)), *rng.choice(tracks.id, 2).tolist())
                    pipeline._tracker.reasoner.editor.apply(fact, np.ones((1, 3)))
