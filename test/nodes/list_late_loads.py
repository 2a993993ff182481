"""Prints each kernel and model that a live graph loads once it is active. It needs a process of its own."""

import gc
import sys
from pathlib import Path

from numba.core.dispatcher import Dispatcher
from onnxruntime import InferenceSession

sys.path.insert(0, str(Path(__file__).parents[1]))
from nodes.harness import Probe
from qqstr_ros.msg import Capture

from qqstr_ros.nodes import topics
from qqstr_ros.nodes.convert.pictures import pack_frame
from qqstr_ros.sim.scenes import make_scene


def loaded():
    objects = gc.get_objects()
    kernels = [each for each in objects if issubclass(type(each), Dispatcher)]
    models = {f"model {id(each)}" for each in objects if issubclass(type(each), InferenceSession)}
    return models | {
        f"{each.py_func.__module__}.{each.__name__} {count}"
        for each in kernels
        for count in range(len(each.signatures))
    }


frames = list(make_scene("demo", 0, size=(240, 180), fps=6).frames(masks=False))
with Probe() as ros, ros.scope(sys.argv[1]) as probe:
    for name in ("voe", "sra", "srr", "detector"):
        probe.start(name, detector="depth")
    before, verdicts, publisher = loaded(), probe.collect(topics.VERDICTS), probe.publisher(topics.FRAMES)
    for frame in frames:
        message = pack_frame(frame)
        message.capture = Capture(number=frame.number, time=frame.time)
        publisher.publish(message)
        probe.until(lambda number=frame.number: len(verdicts) == number, "a verdict", 120)
    sys.stdout.writelines(f"{each}\n" for each in sorted(loaded() - before))
