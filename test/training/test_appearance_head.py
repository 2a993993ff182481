import numpy as np
import pytest

from qqstr_ros.scene.detections import APPEARANCE_SIZE


def test_a_head_trained_with_a_recording_loads_and_tells_tiles_apart(shared, tmp_path):
    pytest.importorskip("timm", reason="needs the neural extra")
    from qqstr_ros.perception.appearance.embedding import CROP, Embedding
    from qqstr_ros.training.appearance import painted, train

    train([shared / "samples/rgbd"], tmp_path, seed=1, scenes=2, steps=100)
    embedding, rng = Embedding("cpu", str(tmp_path)), np.random.default_rng(0)
    whole = np.array([[0.0, 0, CROP, CROP]])
    vectors = np.array([[embedding(view, whole)[0] for view in painted(rng)[:2]] for _ in range(12)])
    assert vectors.shape == (12, 2, APPEARANCE_SIZE)
    distances = np.linalg.norm(vectors[:, None, 0] - vectors[:, 1], axis=2)
    assert (distances.argmin(axis=1) == np.arange(12)).mean() > 0.7
