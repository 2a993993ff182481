"""The relation predictor, and its training: from relation labels, or from where hidden objects came back."""

import copy
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.network import weights_file
from qqstr_ros.srr.hypotheses.cues import FEATURES, PRESENT, RULE
from qqstr_ros.training.clips import Clip, from_recording, from_simulator
from qqstr_ros.training.episodes import UNJUDGED, Example, from_labels, from_returns
from qqstr_ros.training.export import export, restore
from qqstr_ros.training.fitting import fit

_WIDTH, _HEADS = 32, 4
# Only some episodes end in a telling return, and they are no fair sample of all.
_TRUST_IN_THE_RULE = 0.04
_MOST_CORRECTION = 4.0  # log-odds: on scenes unlike its training, the rule still has a say


class RelationPredictor(nn.Module):
    """From (reviews, candidates, FEATURES) to each candidate's log-odds of containing the object, against none.

    A candidate's token holds its own and the object's last 20 steps. Attention across the candidates lets them
    compete, in any number and order.
    """

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(FEATURES, _WIDTH), nn.ReLU())
        self.attend = nn.Linear(_WIDTH, 3 * _WIDTH)
        self.judge = nn.Sequential(nn.Linear(2 * _WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 1), nn.Tanh())

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        tokens = self.embed(features)
        heads = self.attend(tokens).unflatten(2, (3 * _HEADS, _WIDTH // _HEADS)).transpose(1, 2)
        query, key, value = heads.split(_HEADS, dim=1)
        padding = (features[:, None, None, :, PRESENT] - 1) * 1e4
        mixed = torch.softmax(query @ key.transpose(2, 3) * (_WIDTH / _HEADS) ** -0.5 + padding, dim=-1) @ value
        correction = self.judge(torch.cat([tokens, mixed.transpose(1, 2).flatten(2)], dim=-1))
        return features[..., RULE] + _MOST_CORRECTION * correction[..., 0]


def train(
    inputs: Sequence[Path], folder: Path, seed: int, self_supervised: bool = False, scenes: int = 900, steps: int = 4000
) -> None:
    """From the simulator, afresh; or from recordings with no labels, starting at the shipped weights."""
    torch.manual_seed(seed)
    predictor = RelationPredictor()
    if inputs:
        restore(predictor, weights_file("relations"))
        found = (example for path in inputs for example in from_returns(from_recording(path)))
        examples = [example for example in found if example.likelihoods.any()]
        if not examples:
            raise InputError(
                f"{', '.join(map(str, inputs))}: nothing to learn from; an object must vanish at another and come back"
                " where that tells whether it was inside"
            )
        _adapt(predictor, examples, min(steps, 50 + 5 * len(examples)))
    else:
        study: Callable[[Clip], Iterator[Example]] = from_returns if self_supervised else from_labels
        examples = from_simulator(study, seed, scenes)
        _fit_afresh(predictor, examples, steps, _TRUST_IN_THE_RULE if self_supervised else 0.0)
    export(predictor, torch.zeros(2, 3, FEATURES), folder / "relations.onnx", free_axes=(0, 1))


def _fit_afresh(predictor: RelationPredictor, examples: list[Example], steps: int, restraint: float) -> None:
    def loss(features: torch.Tensor, likelihoods: torch.Tensor) -> torch.Tensor:
        logits = predictor(_shaken(features))
        departure = ((logits - features[..., RULE]) * features[..., PRESENT]).square().sum(dim=-1).mean()
        return _surprise(logits, features, likelihoods) + restraint * departure

    fit(predictor, loss, _stacked(examples), steps, 3e-3, 0.3)


def _adapt(predictor: RelationPredictor, examples: list[Example], steps: int) -> None:
    """A few episodes must not undo what many scenes taught, so the weights are held near their start."""
    start = copy.deepcopy(list(predictor.parameters()))

    def loss(features: torch.Tensor, likelihoods: torch.Tensor) -> torch.Tensor:
        pairs = zip(predictor.parameters(), start, strict=True)
        drift = torch.stack([(now - then.detach().to(now.device)).square().sum() for now, then in pairs]).sum()
        return _surprise(predictor(_shaken(features)), features, likelihoods) + 5 * drift / len(examples)

    fit(predictor, loss, _stacked(examples), steps, 5e-4, 0.0)


def _stacked(examples: list[Example]) -> list[np.ndarray]:
    return [np.stack(column) for column in zip(*examples, strict=True)]


def _shaken(features: torch.Tensor) -> torch.Tensor:
    noise = 0.05 * torch.randn_like(features)
    noise[..., [RULE, PRESENT]] = 0
    return features + noise


def _surprise(logits: torch.Tensor, features: torch.Tensor, likelihoods: torch.Tensor) -> torch.Tensor:
    """-log Σ p(c) L(c), over "in none" and the candidates. With one-hot labels this is the cross-entropy."""
    logits = nn.functional.pad(logits - 1e4 * (1 - features[..., PRESENT]), (1, 0)) - 1e4 * (likelihoods == UNJUDGED)
    return -torch.log((torch.softmax(logits, dim=-1) * likelihoods).sum(dim=-1) + 1e-3).mean()
