"""Asks a running graph, in the user's own ROS domain."""

import os
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from qqstr_ros.memory.entries import Entry
from qqstr_ros.memory.knowledge import Answer
from qqstr_ros.nodes.convert.arrays import xyz
from qqstr_ros.scene.errors import InputError
from qqstr_ros.srv import ContentsOf, HistoryOf, WhereIs

_SERVICES = {"where_is": WhereIs, "contents_of": ContentsOf, "history_of": HistoryOf}


def ask(name: str, query: str, namespace: str, timeout: float) -> Any:
    """The response of one of those services."""
    kind, service = _SERVICES[name], f"/{namespace.strip('/')}/{name}".replace("//", "/")
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = Node(f"qqstr_where_{os.getpid()}", context=context, start_parameter_services=False, enable_rosout=False)
    try:
        answer = _call(node, kind, service, kind.Request(query=query), timeout)
    except rclpy.exceptions.InvalidServiceNameException as error:
        raise InputError(f"{namespace!r} is not a ROS namespace") from error
    finally:
        domain = context.get_domain_id()
        node.destroy_node()
        context.shutdown()
    if answer is None:
        raise InputError(f"{service} did not answer in {timeout:g} s on ROS domain {domain}; is the tracker running?")
    return answer


def answer_of(whereabouts: Any) -> Answer:
    entry, *containers = map(_entry_of, [whereabouts.track, *whereabouts.containers])
    return Answer(entry, containers, whereabouts.age, whereabouts.pose.header.frame_id, whereabouts.sentence)


def _entry_of(track: Any) -> Entry:
    entry = Entry(track.id, 0, track.label, state=track.state, parent=track.parent, flags=track.flags)
    entry.confidence, entry.box, entry.position = track.confidence, track.box.tolist(), list(xyz(track.position))
    entry.orientation, entry.size = [*xyz(track.orientation), track.orientation.w], list(xyz(track.size))
    return entry


def _call(node: Node, kind: Any, service: str, request: Any, timeout: float) -> Any:
    client = node.create_client(kind, service)
    if not client.wait_for_service(timeout):
        return None
    with SingleThreadedExecutor(context=node.context) as executor:
        executor.add_node(node)
        # The server drops its answer if it has not yet discovered this client, so a silent call is repeated.
        calls = []
        for _ in range(max(1, round(timeout))):
            calls.append(client.call_async(request))
            executor.spin_until_future_complete(calls[-1], 1.0)
            if done := next((call for call in calls if call.done()), None):
                return done.result()
    return None
