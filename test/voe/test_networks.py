import numpy as np
import pytest

from qqstr_ros import Parameters
from qqstr_ros.perception.shapes.forms import CHANNELS
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.network import load_network, weights_file
from qqstr_ros.scene.shapes import FORMS
from qqstr_ros.voe.roles import FEATURES, ROLES

torch = pytest.importorskip("torch", reason="needs the train extra")

from qqstr_ros.training import forms, roles  # noqa: E402
from qqstr_ros.training.export import restore  # noqa: E402


@pytest.mark.parametrize(
    ("part", "module", "shape"),
    [("roles", roles.RoleNetwork, (5, FEATURES)), ("forms", forms.FormNetwork, (5, CHANNELS, 24, 24))],
)
def test_the_shipped_export_computes_what_its_module_does(part, module, shape):
    network, features = module(), np.random.default_rng(0).random(shape, np.float32)
    restore(network, weights_file(part))
    assert np.allclose(load_network(part)(features), network(torch.from_numpy(features)).detach(), atol=1e-3)


@pytest.mark.slow
def test_the_shipped_roles_beat_the_simple_rule():
    features, truth, ruled = (np.array(column) for column in zip(*roles.examples([20, 23]), strict=True))
    learned = np.array(ROLES)[load_network("roles")(features.astype(np.float32)).argmax(axis=1)]
    assert np.mean(learned == truth) > np.mean(ruled == truth) + 0.05


def test_training_writes_weights_that_load(tmp_path):
    forms.train([], tmp_path, seed=0, solids=5, epochs=2)
    assert load_network("forms", tmp_path)(np.zeros((1, CHANNELS, 24, 24), np.float32)).shape == (1, len(FORMS) + 2)
    assert weights_file("forms", Parameters(voe={"weights": str(tmp_path)}).detector.weights).parent == tmp_path


@pytest.mark.parametrize("part", [roles, forms])
def test_recordings_are_refused_with_the_reason(tmp_path, part):
    with pytest.raises(InputError, match="simulator alone"):
        part.train([tmp_path], tmp_path, seed=0)
