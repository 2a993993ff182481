"""Replays a function of tensors as a CUDA graph. Without, launching kernels is most of these small networks' cost."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import torch

Function = Callable[..., Sequence[torch.Tensor]]
_TURN = threading.Lock()  # all graphs work in one pool of memory


class _Graph(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[torch.Tensor]
    outputs: Sequence[torch.Tensor]


def replayed(function: Function, device: str) -> Function:
    """On a CPU, the function itself. On a GPU, each set of shapes is recorded when it is first met."""
    if device == "cpu":
        return function
    graphs: dict[tuple[torch.Size, ...], _Graph] = {}

    def replay(*tensors: torch.Tensor) -> Sequence[torch.Tensor]:
        with _TURN, torch.cuda.device(device):
            if (shapes := tuple(each.shape for each in tensors)) not in graphs:
                graphs[shapes] = _recorded(function, [each.to(device, copy=True) for each in tensors], device)
            graph, inputs, outputs = graphs[shapes]
            for kept, given in zip(inputs, tensors, strict=True):
                kept.copy_(given, non_blocking=True)
            graph.replay()
            return [each.clone() for each in outputs]

    return replay


def _recorded(function: Function, inputs: list[torch.Tensor], device: str) -> _Graph:
    function(*inputs)  # libraries choose their kernels and fill their caches, which cannot be recorded
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, _pool(device).id, torch.cuda.Stream(), capture_error_mode="thread_local"):
        return _Graph(graph, inputs, function(*inputs))


@cache
def _pool(device: str) -> Any:
    return torch.cuda.MemPool()
