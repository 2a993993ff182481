"""SAM 2.1's parts, called directly: one encoding serves every prompt, objects go in batches, and no frame is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from transformers import Sam2VideoConfig, Sam2VideoModel
from transformers.models.sam2_video.modeling_sam2_video import get_1d_sine_pe

from qqstr_ros.perception.hub import fetch, precision_on
from qqstr_ros.perception.segmenter.encoder import Encoder

NO_POINT, OUTSIDE, INSIDE, TOP_LEFT, BOTTOM_RIGHT = range(-1, 4)  # what a prompt's point says
_BATCH = 8  # prompts: more would leave the processor's cache
_STRIDES = 4, 8, 16  # pixels for each cell of the three feature maps


@dataclass(frozen=True, slots=True)
class Encoding:
    fine: list[torch.Tensor]  # the two maps that sharpen a mask
    coarse: torch.Tensor  # (1, channels, rows, columns)


@dataclass(frozen=True, slots=True)
class Masks:
    """Three readings of each of n prompts, such as a part, the whole, and the whole with its neighbour."""

    logits: np.ndarray  # (n, 3, side, side) over the encoded picture, positive inside
    quality: np.ndarray  # (n, 3) the model's estimate of each one's IoU
    presence: np.ndarray  # (n,) log-odds that the object is in the picture at all
    tokens: torch.Tensor  # (n, 3, channels)


@dataclass(frozen=True, slots=True)
class Memory:
    """One view of one object."""

    cells: torch.Tensor  # (rows * columns, channels)
    pointer: torch.Tensor


def _array(values: torch.Tensor) -> np.ndarray:
    return values.float().cpu().numpy()


class Sam:
    """Pictures are stretched to a square of `size` pixels. Points are shares of their width and height."""

    def __init__(self, name: str, size: int, device: str) -> None:
        folder = fetch(name)
        config: Any = Sam2VideoConfig.from_pretrained(folder)
        config.image_size = config.prompt_encoder_config.image_size = self.size = size
        config.vision_config.backbone_feature_sizes = [[size // stride] * 2 for stride in _STRIDES]
        config.memory_attention_rope_feat_sizes = [size // _STRIDES[-1]] * 2
        self._device, self._precision = device, precision_on(device)
        attention = "eager" if device == "cpu" else "sdpa"  # on a CPU, the fused kind takes three times as long
        self._model: Any = Sam2VideoModel.from_pretrained(
            folder, config=config, use_safetensors=True, attn_implementation=attention
        )
        self._model.mask_decoder.config._attn_implementation = "sdpa"
        self._model.eval().requires_grad_(False).to(device)
        # Positions need more digits than half precision has.
        self._grid = self._model.get_image_wide_positional_embeddings().to(self._precision)
        self._encoder = Encoder(self._model, size, device)
        self._positions = self._encoder.positions.to(self._precision)
        for part in ("mask_decoder", "memory_attention", "memory_encoder"):
            for weights in getattr(self._model, part).parameters():
                weights.data = weights.data.to(self._precision)
        self._memory_positions = cache(self._positions_of_memories)

    @torch.inference_mode()
    def encode(self, color: np.ndarray) -> Encoding:
        *fine, coarse = (level.to(self._precision) for level in self._encoder(color))
        return Encoding(fine, coarse)

    @torch.inference_mode()
    def prompt(self, encoding: Encoding, points: np.ndarray, kinds: np.ndarray) -> Masks:
        """(n, k, 2) points, and (n, k) of what each says."""
        features = encoding.coarse + self._model.no_memory_embedding.view(1, -1, 1, 1).to(self._precision)
        places = torch.tensor(points * self.size - 0.5, dtype=torch.float32, device=self._device)
        sparse = self._model.prompt_encoder(places[None], torch.tensor(kinds, device=self._device)[None], None, None)[0]
        return self._masks([self._decode(encoding, features, batch) for batch in sparse.split(_BATCH, dim=1)])

    @torch.inference_mode()
    def recall(self, encoding: Encoding, objects: Sequence[Sequence[Memory]]) -> Masks:
        """Find each object from equally many memories: the one that defines it, and then from old to new."""
        count, channels = len(objects), self._model.mem_dim
        memories = [
            torch.cat([*(view.cells for view in views), *(view.pointer.view(-1, channels) for view in views)])
            for views in objects
        ]
        cells, positions = (part.flatten(2).permute(2, 0, 1) for part in (encoding.coarse, self._positions))
        features = self._model.memory_attention(
            cells.expand(-1, count, -1),
            torch.stack(memories, dim=1),
            positions,
            self._memory_positions(len(objects[0]))[:, None],
            len(memories[0]) - len(objects[0]) * len(cells),
        )
        features = features.reshape(count, len(cells), -1).mT.reshape(count, *encoding.coarse.shape[1:])
        nothing = torch.zeros(1, 1, 1, 2, device=self._device), torch.full((1, 1, 1), NO_POINT, device=self._device)
        sparse = self._model.prompt_encoder(*nothing, None, None)[0].expand(count, -1, -1, -1)
        return self._masks([self._decode(encoding, features, sparse)])

    @torch.inference_mode()
    def memorize(self, encoding: Encoding, logits: np.ndarray, token: torch.Tensor) -> Memory:
        """A view of an object that is present, from its mask and the token that gave it."""
        mask = torch.from_numpy(logits).to(self._device)[None, None]
        mask = torch.nn.functional.interpolate(mask, size=(self.size, self.size), mode="bilinear")
        config = self._model.config
        mask = (mask > 0) * config.sigmoid_scale_for_mem_enc + config.sigmoid_bias_for_mem_enc
        cells = self._model.memory_encoder(encoding.coarse, mask.to(self._precision))[0]
        pointer = self._model.object_pointer_proj(token.float()).to(self._precision)
        return Memory(cells[0].flatten(1).T.contiguous(), pointer)

    def _decode(self, encoding: Encoding, features: torch.Tensor, sparse: torch.Tensor) -> list[torch.Tensor]:
        dense = self._model.prompt_encoder.no_mask_embed.weight.view(1, -1, 1, 1).to(self._precision)
        count = len(features)
        parts = self._model.mask_decoder(
            image_embeddings=features,
            image_positional_embeddings=self._grid.expand(count, -1, -1, -1),
            sparse_prompt_embeddings=sparse.to(self._precision),
            dense_prompt_embeddings=dense,
            multimask_output=True,
            high_resolution_features=[level.expand(count, -1, -1, -1) for level in encoding.fine],
        )
        return [part.flatten(0, 1) for part in parts]

    def _masks(self, batches: list[list[torch.Tensor]]) -> Masks:
        logits, quality, tokens, presence = (torch.cat(parts) for parts in zip(*batches, strict=True))
        return Masks(_array(logits), _array(quality), _array(presence[:, 0]), tokens)

    def _positions_of_memories(self, count: int) -> torch.Tensor:
        """Where each cell lies and how old its view is, and then how old each pointer is."""
        model, side = self._model, self.size // _STRIDES[-1]
        shape = torch.Size((1, model.mem_dim, side, side))
        places = model.memory_encoder.position_encoding(shape, self._device, torch.float32)[0].flatten(1).T
        ages = [0, *range(count - 1, 0, -1)]  # 0 stands for the view that defines the object
        cells = [places + model.memory_temporal_positional_encoding[age - 1, 0] for age in ages]
        longest = model.config.max_object_pointers_in_encoder - 1
        spans = torch.tensor([longest, *ages[1:]], device=self._device) / longest
        pointers = model.temporal_positional_encoding_projection_layer(get_1d_sine_pe(spans, model.hidden_dim))
        return torch.cat([*cells, pointers.repeat_interleave(model.hidden_dim // model.mem_dim, 0)]).to(self._precision)
