"""The tracker's nodes, one process each: ros2 launch qqstr_ros tracker.launch.py"""

import os
from pathlib import Path

from ament_index_python.packages import get_package_share_path, get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction
from launch.conditions import IfCondition, evaluate_condition_expression
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node

from launch import Action, LaunchContext, LaunchDescription

# ros2 launch runs on the system's Python, which has none of the stages' libraries.
from qqstr_ros.nodes.graph import EXECUTABLES, NAMESPACE, SENDS_PICTURES
from qqstr_ros.nodes.network import choose_network, own_profile

CONFIG = get_package_share_path("qqstr_ros") / "config"

# Each stands for a parameter of every node that has it, and overrides params_file when it is given.
SETTINGS = {
    "source": "Where frames come from: realsense (unless params_file says otherwise), topics, file or sim",
    "path": "The bag, video, detections file or sequence folder of source:=file",
    "loop": "Play the file again and again: true or false",
    "detector": "auto, masks, segmenter, depth, neural, motion or external",
    "detections_topic": "The vision_msgs or yolo_msgs topic of detector:=external",
    "device": "Where the models run: auto, cpu, cuda or cuda:N",
    "weights": "A folder from qqstr train, in place of the shipped weights",
    "fixed_frame": "The tf frame that objects live in, such as odom",
    "memory": "The lasting memory's file, or none. By default a live camera has one in your data folder",
    "find": "Words for things to follow as targets, with commas between the things",
    "compress": "Send frames as JPEG and PNG: true or false. On when the detector is not among the nodes",
}
SWITCHES = ("loop", "compress", "use_sim_time")


def generate_launch_description() -> LaunchDescription:
    has_screen = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    can_show = has_screen and "rviz2" in get_packages_with_prefixes()
    return LaunchDescription(
        [
            *(DeclareLaunchArgument(name, default_value="", description=text) for name, text in SETTINGS.items()),
            DeclareLaunchArgument("params_file", default_value=str(CONFIG / "tracker.yaml"), description="Settings"),
            DeclareLaunchArgument("namespace", default_value=NAMESPACE, description="One for each camera"),
            DeclareLaunchArgument("use_sim_time", default_value="false", description="Follow /clock"),
            DeclareLaunchArgument("rviz", default_value=str(can_show).lower(), description="Show rviz"),
            DeclareLaunchArgument("nodes", default_value=",".join(EXECUTABLES), description="Those to start here"),
            DeclareLaunchArgument("network", default_value="", description="local (this machine alone) or subnet"),
            DeclareLaunchArgument("tf_topic", default_value="/tf", description="Where the robot's transforms are"),
            DeclareLaunchArgument("tf_static_topic", default_value="", description="By default, tf_topic and _static"),
            OpaqueFunction(function=_nodes),
        ]
    )


def _nodes(context: LaunchContext) -> list[Action]:
    given = dict(context.launch_configurations)
    names = given["nodes"].replace(",", " ").split()
    if unknown := set(names) - set(EXECUTABLES):
        raise ValueError(f"nodes: there is no {', '.join(sorted(unknown))}; choose from {', '.join(EXECUTABLES)}")
    params_file = Path(given["params_file"]).expanduser()
    if not params_file.is_file():
        raise ValueError(f"params_file: no such file: {params_file}")
    if "detector" not in names:
        given["compress"] = given["compress"] or "true"
    if given["path"]:
        given["source"] = given["source"] or "file"
    for name in SWITCHES:
        given[name] = given[name] and evaluate_condition_expression(context, [TextSubstitution(text=given[name])])
    values = {name: given[name] for name in SETTINGS if given[name] != ""}
    clock = {"use_sim_time": bool(given["use_sim_time"])}
    environment, said = choose_network(given["network"], names, context.environment)
    tf = [("/tf", given["tf_topic"]), ("/tf_static", given["tf_static_topic"] or f"{given['tf_topic']}_static")]
    nodes = [
        Node(
            package="qqstr_ros",
            executable=name,
            name=name,
            namespace=given["namespace"],
            parameters=[params_file, {**clock, **values}],
            additional_env=environment | (_dds_profile(context) if name in SENDS_PICTURES else {}),
            remappings=tf,
            respawn=True,
            respawn_delay=1.0,
            output="screen",
        )
        for name in names
    ]
    return [LogInfo(msg=said), *nodes, _rviz(given["namespace"], clock, environment, tf)]


def _dds_profile(context: LaunchContext) -> dict[str, str]:
    """Room for pictures in shared memory, unless the user has configured Fast DDS."""
    return {} if own_profile(context.environment) else {"FASTRTPS_DEFAULT_PROFILES_FILE": str(CONFIG / "fastdds.xml")}


def _rviz(namespace: str, clock: dict[str, bool], environment: dict[str, str], tf: list[tuple[str, str]]) -> Node:
    view = f"{namespace.strip('/')}/view".lstrip("/")
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace,
        arguments=["--display-config", str(CONFIG / "tracker.rviz"), "--fixed-frame", view],
        parameters=[clock],
        remappings=[*tf, *((f"/{NAMESPACE}/{topic}", topic) for topic in ("markers", "annotated"))],
        additional_env=environment,
        condition=IfCondition(LaunchConfiguration("rviz")),
    )
