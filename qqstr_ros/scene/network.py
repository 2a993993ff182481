"""Runs a learned part from its ONNX export, so that torch is needed only to train."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnxruntime

from qqstr_ros.scene.errors import InputError

Model: TypeAlias = Callable[[np.ndarray], np.ndarray]

SHIPPED = Path(__file__).parents[1] / "weights"

onnxruntime.disable_telemetry_events()


class Network:
    """A small model with one float32 input and one output."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        # A thread pool or a memory pool costs more than these models do.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self.path = path
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise InputError(f"{path}: not a model written by `qqstr train`") from error
        self._input = self._session.get_inputs()[0].name
        self._outputs = [self._session.get_outputs()[0].name]
        self._run_options = onnxruntime.RunOptions()  # else each call makes its own

    def __reduce__(self) -> tuple[type["Network"], tuple[Path]]:
        return Network, (self.path,)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self._session.run(self._outputs, {self._input: features}, self._run_options)[0]


def weights_file(part: str, folder: str | Path = "") -> Path:
    """The user's weights for a part if their folder has them, else the shipped ones."""
    if not folder:
        return SHIPPED / f"{part}.onnx"
    folder = Path(folder).expanduser()
    if not any(folder.glob("*.onnx")):
        raise InputError(f"{folder}: no weights here; expected .onnx files written by `qqstr train`")
    own = folder / f"{part}.onnx"
    return own if own.exists() else weights_file(part)


def load_network(part: str, folder: str | Path = "") -> Network:
    return Network(weights_file(part, folder))
