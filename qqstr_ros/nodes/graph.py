"""The list of nodes, for the build, the launch file, the manager and the one-process runner. Needs no ROS."""

from importlib import import_module
from typing import Any

NAMESPACE = "qqstr"
MANAGER = "lifecycle_manager"

# In order of activation: a node is listening before the one that feeds it starts.
STAGES = ("visualizer", "voe", "sra", "srr", "pose", "detector", "camera")
EXECUTABLES = (*STAGES, MANAGER)

OPTIONAL = frozenset({"pose", "voe", "visualizer"})  # tracks keep coming without these
DROPS_FRAMES = frozenset({"pose", "visualizer"})  # nothing waits for these, so they yield a busy CPU
SENDS_PICTURES = frozenset({"camera", "visualizer"})


def node_class(name: str) -> Any:
    """The class of an executable, imported now: a process loads only its own stage's libraries."""
    return getattr(import_module(f"qqstr_ros.nodes.{name}"), f"{name.title().replace('_', '')}Node")
