from pathlib import Path

from qqstr_ros.nodes.defaults import defaults_file
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.parameters.file import load_parameters

SHIPPED = Path(__file__).parents[2] / "config/tracker.yaml"


def test_the_shipped_settings_are_the_declared_defaults():
    assert SHIPPED.read_text() == defaults_file(), "run make settings"
    assert load_parameters(SHIPPED) == Parameters()
