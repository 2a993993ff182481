"""The training loop of the reasoner's learned parts."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

_BATCH = 256


def fit(
    module: torch.nn.Module,
    loss: Callable[..., torch.Tensor],
    arrays: Sequence[np.ndarray],
    steps: int,
    rate: float,
    decay: float,
) -> None:
    """Minimise `loss` over random rows of the arrays, with CUDA where there is any."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    module.to(device).train()
    tensors = [torch.as_tensor(array, dtype=torch.float32, device=device) for array in arrays]
    optimizer = torch.optim.AdamW(module.parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps)
    for _ in range(steps):
        rows = torch.randint(len(tensors[0]), (_BATCH,)).to(device)
        optimizer.zero_grad()
        loss(*(tensor[rows] for tensor in tensors)).backward()
        optimizer.step()
        schedule.step()
