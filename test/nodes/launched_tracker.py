"""A launch_testing test of tracker.launch.py: launch_test test/nodes/launched_tracker.py"""

import os
import time
import unittest
from pathlib import Path

import launch_testing
import rclpy
from ament_index_python.packages import get_package_share_path
from launch.actions import IncludeLaunchDescription
from launch.logging import launch_config
from launch_testing.actions import ReadyToTest
from qqstr_ros.msg import Track

from launch import LaunchDescription
from qqstr_ros.nodes.topics import MARKERS, TRACKS

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
NAMESPACE = f"launched_{os.getpid()}"


def generate_test_description():
    path = get_package_share_path("qqstr_ros") / "launch/tracker.launch.py"
    arguments = {"source": "sim", "detector": "depth", "rviz": "false", "namespace": NAMESPACE}
    arguments["tf_topic"] = f"/{NAMESPACE}/tf"
    return LaunchDescription([IncludeLaunchDescription(str(path), launch_arguments=arguments.items()), ReadyToTest()])


class TestRunning(unittest.TestCase):
    def test_the_ball_is_tracked_into_a_cup(self):
        rclpy.init()
        self.addCleanup(rclpy.shutdown)
        node, states, markers = rclpy.create_node("probe", namespace=NAMESPACE), set(), []
        node.create_subscription(MARKERS.kind, MARKERS.name, markers.append, MARKERS.qos)
        node.create_subscription(
            TRACKS.kind, TRACKS.name, lambda message: states.update(each.state for each in message.tracks), TRACKS.qos
        )
        deadline = time.monotonic() + 280
        while not (Track.CARRIED in states and markers) and time.monotonic() < deadline:
            rclpy.spin_once(node, timeout_sec=0.1)
        self.assertIn(Track.CARRIED, states)
        self.assertTrue(markers)
        self.assertEqual(
            (node.count_publishers(f"/{NAMESPACE}/tf_static"), node.count_publishers("/tf_static")), (1, 0)
        )

    def test_the_log_says_that_the_graph_is_local(self):
        self.assertIn("network: local", Path(launch_config.log_dir, "launch.log").read_text())


@launch_testing.post_shutdown_test()
class TestStopped(unittest.TestCase):
    def test_every_process_ended_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
