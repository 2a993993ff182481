"""Object permanence for robots: tracks for what is in view, and for what is not."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING

# The generated qqstr_ros.msg and qqstr_ros.srv live in the install tree, apart from these sources.
__path__ = pkgutil.extend_path(__path__, __name__)
__version__ = "0.1.0"

if TYPE_CHECKING:
    from qqstr_ros.memory.knowledge import Memory
    from qqstr_ros.pipeline import Pipeline
    from qqstr_ros.scene.camera import Camera
    from qqstr_ros.scene.detections import Detections
    from qqstr_ros.scene.errors import InputError
    from qqstr_ros.scene.events import Event
    from qqstr_ros.scene.frame import Frame
    from qqstr_ros.scene.parameters import Parameters
    from qqstr_ros.scene.tracks import Tracks
    from qqstr_ros.tracker import Tracker

__all__ = [
    "Camera",
    "Detections",
    "Event",
    "Frame",
    "InputError",
    "Memory",
    "Parameters",
    "Pipeline",
    "Tracker",
    "Tracks",
]

# Loaded on first use, so that `qqstr --help` and light nodes do not pay for numba.
_HOMES = {
    "Camera": "scene.camera",
    "Detections": "scene.detections",
    "Event": "scene.events",
    "Frame": "scene.frame",
    "InputError": "scene.errors",
    "Memory": "memory.knowledge",
    "Parameters": "scene.parameters",
    "Pipeline": "pipeline",
    "Tracker": "tracker",
    "Tracks": "scene.tracks",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
