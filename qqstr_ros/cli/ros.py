"""For the commands that need ROS."""

from importlib import import_module

from qqstr_ros.scene.errors import InputError


def require_ros(command: str) -> None:
    try:
        import_module("rclpy")
        import_module("qqstr_ros.msg")
    except ImportError as error:
        raise InputError(
            f"{command} needs ROS 2 and this package's messages ({error}): source the colcon workspace, "
            "or run 'make setup' in the checkout and use .venv/bin/qqstr"
        ) from error
