"""Real nodes, processes and DDS for the tests."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from copy import copy
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from qqstr_ros.nodes.graph import EXECUTABLES, node_class

STARTUP = 240  # seconds; the first start compiles the kernels


def executable(name):
    prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
    return next(path for prefix in prefixes if (path := Path(prefix, "lib/qqstr_ros", name)).exists())


class Probe:
    """Publishes, listens and calls like a user's node, and spins the nodes that a test runs in this process."""

    def __init__(self):
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context, signal_handler_options=SignalHandlerOptions.NO)
        self._executor = SingleThreadedExecutor(context=self.context)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._executor.shutdown()
        self.context.shutdown()

    @contextmanager
    def scope(self, namespace):
        self.namespace = namespace
        with ExitStack() as self.stack:
            self.node = self._add(Node("probe", namespace=namespace, context=self.context))
            yield self

    def beside(self, namespace):
        """A second probe, in another namespace."""
        return copy(self).scope(namespace)

    def start(self, name, active=True, **parameters):
        overrides = [Parameter(key, value=value) for key, value in parameters.items()]
        node = self._add(
            node_class(name)(namespace=self.namespace, context=self.context, parameter_overrides=overrides)
        )
        self.stack.callback(node.close)
        if active:
            assert self.change(name, "configure"), node.health.problem
            assert self.change(name, "activate")
        return node

    def change(self, name, label="", id=0):
        return self.call(ChangeState, f"{name}/change_state", transition=Transition(label=label, id=id)).success

    def call(self, kind, name, /, **fields):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready, f"the service {name}")
        future = client.call_async(kind.Request(**fields))
        self.until(future.done, f"an answer from {name}", STARTUP)
        self.node.destroy_client(client)
        return future.result()

    def collect(self, topic, matched=True):
        messages = []
        subscription = self.node.create_subscription(topic.kind, topic.name, messages.append, topic.qos)
        self.until(lambda: not matched or subscription.get_publisher_count(), f"a publisher of {topic.name}")
        return messages

    def publisher(self, topic, matched=True):
        publisher = self.node.create_publisher(topic.kind, topic.name, topic.qos)
        self.until(lambda: not matched or publisher.get_subscription_count(), f"a subscriber to {topic.name}")
        return publisher

    def diagnostics(self):
        """The latest status of each node in this namespace, by its short name; kept up to date."""
        latest = {}

        def keep(array):
            latest.update({Path(each.name).name: each for each in array.status if each.hardware_id == self.namespace})

        self.node.create_subscription(DiagnosticArray, "/diagnostics", keep, 50)
        return latest

    def until(self, condition, what, timeout=20):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
            self._executor.spin_once(timeout_sec=0.05)
        return result

    def spin(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, "time to pass", seconds + 60)

    def _add(self, node):
        self._executor.add_node(node)
        self.stack.callback(node.destroy_node)
        self.stack.callback(self._executor.remove_node, node)
        return node


class Processes:
    """The installed executables, one process each."""

    def __init__(self, namespace, params_file, names=EXECUTABLES, prefix=()):
        self._namespace, self._params_file, self._prefix = namespace, params_file, prefix
        self._log = params_file.with_name(f"{namespace.strip('/')}_{names[0]}.log")
        self.running = {}
        for name in names:
            self.start(name)

    def __enter__(self):
        return self

    def __exit__(self, kind, *error):
        self.interrupt()
        for process in self.running.values():
            try:
                process.wait(10)
            finally:
                process.kill()
        if kind:
            print(self.log)

    @property
    def log(self):
        return self._log.read_text()

    def start(self, name):
        arguments = ["--ros-args", "-r", f"__ns:={self._namespace}", "--params-file", self._params_file]
        with self._log.open("a") as log:
            command = [*self._prefix, executable(name), *arguments]
            self.running[name] = subprocess.Popen(command, stdout=log, stderr=log)

    def kill(self, name):
        self.running[name].kill()
        self.running[name].wait()

    def interrupt(self):
        for process in self.running.values():
            process.send_signal(signal.SIGINT)
