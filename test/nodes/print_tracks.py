"""Prints a line for each Tracks message and each violation, for a test in another network namespace."""

import signal
import sys

import rclpy

from qqstr_ros.nodes.topics import EVENTS, TRACKS

violations = []


def show(message):
    labels = {track.id: track.label for track in message.tracks}
    words = [f"{track.label}{track.id}>{labels.get(track.parent)}" for track in message.tracks]
    print(message.capture.time, *words, *violations, flush=True)


signal.alarm(int(sys.argv[2]))  # a silent graph then fails the test rather than hang it
rclpy.init()
node = rclpy.create_node("print_tracks", namespace=sys.argv[1])
node.create_subscription(TRACKS.kind, TRACKS.name, show, TRACKS.qos)
node.create_subscription(
    EVENTS.kind, EVENTS.name, lambda event: violations.extend(event.expectation.split()), EVENTS.qos
)
rclpy.spin(node)
