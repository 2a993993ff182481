"""Runs a torch module in onnxruntime, which is faster on a CPU. Each export is made once, and kept in the cache."""

import hashlib
import inspect
import logging
import tempfile
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from platformdirs import user_cache_path

Run = Callable[[torch.Tensor], Sequence[torch.Tensor]]


def exported(module: Any, example: torch.Tensor, check: Callable[[Run], None], *, int8: bool = False) -> Run:
    """`module` takes a batch of pictures, and `check` raises if a new export does not answer as it does.

    An int8 export takes the example's size only.
    """
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(3)  # errors only
    source = inspect.getsource(type(module)) + Path(__file__).read_text()
    digest = hashlib.sha256(f"{torch.__version__} {module} {example.shape} {source}".encode())
    for weights in module.state_dict().values():
        digest.update(weights.flatten()[:256].numpy().tobytes())
    path = user_cache_path("qqstr_ros", ensure_exists=True) / f"model-{digest.hexdigest()[:16]}.onnx"
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            _export(module, example, draft := Path(folder) / path.name, int8)
            check(_session(draft))
            draft.replace(path)
    return _session(path)


def _export(module: Any, example: torch.Tensor, path: Path, int8: bool) -> None:
    from onnxruntime import quantization

    axes = None if int8 else {"pixels": {2: "height", 3: "width"}}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(module.eval(), (example,), path, dynamo=False, input_names=["pixels"], dynamic_axes=axes)
    if int8:
        logging.root.addHandler(guard := logging.NullHandler())  # else its log lines would configure the root logger
        try:
            quantization.quant_pre_process(path, path, skip_symbolic_shape=True)
            # With all 8 bits, sums overflow on processors that lack VNNI.
            quantization.quantize_dynamic(path, path, ["MatMul"], per_channel=True, reduce_range=True)
        finally:
            logging.root.removeHandler(guard)


def _session(path: Path) -> Run:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the other stages need the cores
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda pixels: [torch.from_numpy(part) for part in session.run(None, {"pixels": pixels.numpy()})]
