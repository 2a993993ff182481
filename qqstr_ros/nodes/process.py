"""One node as one process."""

import gc
import logging
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable
from typing import Any

from qqstr_ros.nodes.graph import DROPS_FRAMES, MANAGER, node_class

_GRACE = 4.0  # seconds to wind down; launch escalates after 5


def main(name: str, make: Callable[[], Any] | None = None) -> None:
    """Run the node of that name, or the one that `make` returns, until SIGINT or SIGTERM."""
    stop = _stop_on_signals()  # before the slow imports, which Ctrl-C would otherwise break with a traceback
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and the matrices here are tiny
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    # A respawned node may get a request before it has found who asked. The manager asks again.
    warnings.filterwarnings("ignore", "failed to send response")
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = (make or node_class(name))()
    if name in DROPS_FRAMES:
        os.nice(5)
    _forward_logs(node.get_logger())
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    was_active = False
    while not stop:
        executor.spin_once(timeout_sec=0.2)
        if name != MANAGER and node.active != was_active:
            # A full collection among the models' and the memory's objects would take several frames.
            (gc.freeze if (was_active := node.active) else gc.unfreeze)()
    gc.unfreeze()
    if name == MANAGER:
        done, deadline = node.bring_down(), time.monotonic() + _GRACE / 2
        while not done.done() and time.monotonic() < deadline:
            executor.spin_once(timeout_sec=0.1)
    node.close()
    executor.shutdown()
    node.destroy_node()
    rclpy.shutdown()
    os._exit(0)  # unloading the stages' libraries takes longer than all of the above


def _stop_on_signals() -> list[int]:
    """The signals received so far. A process that is busy compiling or loading ends anyway after the grace."""
    received: list[int] = []

    def note(number: int, frame: Any) -> None:
        received.append(number)
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, signal.SIG_IGN)
        timer = threading.Timer(_GRACE, os._exit, [0])
        timer.daemon = True
        timer.start()
        signal.setitimer(signal.ITIMER_REAL, _GRACE + 0.5)  # no thread runs if native code hangs with the GIL

    signal.signal(signal.SIGINT, note)
    signal.signal(signal.SIGTERM, note)
    return received


def _forward_logs(logger: Any) -> None:
    """Send the stages' own logging to ROS's."""

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            # rclpy ties a severity to each line that logs.
            if record.levelno >= logging.WARNING:
                logger.warning(record.getMessage())
            else:
                logger.info(record.getMessage())

    package = logging.getLogger("qqstr_ros")
    package.addHandler(Forward())
    package.setLevel(logging.INFO)
    package.propagate = False
