import subprocess
import sys
from pathlib import Path

import pytest

from qqstr_ros.nodes.defaults import defaults_file
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.parameters.file import load_parameters

SHIPPED = Path(__file__).parents[2] / "config/tracker.yaml"


def test_the_shipped_settings_are_the_declared_defaults():
    assert SHIPPED.read_text() == defaults_file(), "run make settings"
    assert load_parameters(SHIPPED) == Parameters()


LIGHT = """
import sys
sys.modules.update(dict.fromkeys("av jinja2 matplotlib motmetrics mujoco natsort pandas polars rosbags".split()))
from qqstr_ros.cli.main import main
from qqstr_ros.nodes.graph import EXECUTABLES, node_class
from qqstr_ros.outputs.drawing import caption
import qqstr_ros.nodes.client, qqstr_ros.perception.vision, qqstr_ros.sources.messages, qqstr_ros.sources.lens
assert all(map(node_class, EXECUTABLES)) and caption("ball 1", 12, (0, 0, 0), (9, 9, 9)).std()
sys.exit(main(["demo", "-o", sys.argv[1]]))
"""


def test_the_nodes_need_only_a_robots_libraries_and_what_needs_more_names_it(tmp_path):
    pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")
    result = subprocess.run([sys.executable, "-c", LIGHT, tmp_path], capture_output=True, text=True)
    assert result.returncode == 2 and "this needs the library" in result.stderr, result.stderr
