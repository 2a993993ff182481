"""Asks a running graph, in the user's own ROS domain."""

import os
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from qqstr_ros.scene.errors import InputError
from qqstr_ros.srv import ContentsOf, WhereIs


def ask(query: str, namespace: str, contents: bool, timeout: float) -> str:
    """The sentences that answer `where_is`, or `contents_of`."""
    kind, name = (ContentsOf, "contents_of") if contents else (WhereIs, "where_is")
    service = f"/{namespace.strip('/')}/{name}".replace("//", "/")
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
    return str(answer.message)


def _call(node: Node, kind: Any, service: str, request: Any, timeout: float) -> Any:
    client = node.create_client(kind, service)
    if not client.wait_for_service(timeout):
        return None
    with SingleThreadedExecutor(context=node.context) as executor:
        executor.add_node(node)
        # The server drops its answer if it has not yet discovered this client, so a silent call is repeated.
        for _ in range(max(1, round(timeout))):
            future = client.call_async(request)
            executor.spin_until_future_complete(future, 1.0)
            if future.done():
                return future.result()
    return None
