"""Between a torch module and its ONNX file, which is the only form in which weights are stored."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper


def export(module: torch.nn.Module, example: torch.Tensor, path: Path, free_axes: Sequence[int] = (0,)) -> None:
    """Write a module of one input and one output. The input's `free_axes` may have any length."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Unfolded, the weights keep their names for `restore`; the tracing exporter stores no source paths.
        torch.onnx.export(
            module.cpu().eval(),
            (example,),
            partial,
            input_names=["features"],
            output_names=["result"],
            dynamic_axes={"features": {axis: f"axis{axis}" for axis in free_axes}},
            do_constant_folding=False,
            dynamo=False,
        )
    partial.replace(path)


def restore(module: torch.nn.Module, path: Path) -> None:
    """Give a module the weights of its export."""
    stored = {tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in onnx.load(path).graph.initializer}
    module.load_state_dict({name: stored[name] for name in module.state_dict()})
