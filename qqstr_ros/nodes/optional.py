"""ROS packages that only some features need."""

from importlib import import_module
from typing import Any

from qqstr_ros.scene.errors import InputError

_DEBIAN_NAMES = {"tf2_ros": "tf2-ros-py"}


def require(module: str, feature: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        package = module.split(".")[0]
        debian = _DEBIAN_NAMES.get(package, package.replace("_", "-"))
        raise InputError(
            f"{feature} needs the ROS package {package} (apt install ros-jazzy-{debian}): {error}"
        ) from error
