"""SAM 2.1's parts, called directly: one encoding serves every prompt, objects go in batches, and no frame is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from transformers import Sam2VideoConfig, Sam2VideoModel
from transformers.models.sam2_video.modeling_sam2_video import get_1d_sine_pe

from qqstr_ros.perception.hub import fetch, precision_on
from qqstr_ros.perception.replays import replayed
from qqstr_ros.perception.segmenter.encoder import Encoder

NO_POINT, OUTSIDE, INSIDE, TOP_LEFT, BOTTOM_RIGHT = range(-1, 4)  # what a prompt's point says
_CPU_BATCH, _GPU_BATCH = 8, 16  # prompts: on a CPU, more would leave the cache; on a GPU, each size needs a graph
_STRIDES = 4, 8, 16  # pixels for each cell of the three feature maps


# One view of one object: a row for each cell of the coarse map, and then a few that hold its pointer.
Memory: TypeAlias = torch.Tensor


class Encoding(NamedTuple):
    """Each is (1, channels, rows, columns). The two finer maps sharpen a mask."""

    finest: torch.Tensor
    fine: torch.Tensor
    coarse: torch.Tensor


@dataclass(frozen=True, slots=True)
class Masks:
    """Three readings of each of n prompts, such as a part, the whole, and the whole with its neighbour."""

    logits: np.ndarray  # (n, 3, side, side) over the encoded picture, positive inside
    quality: np.ndarray  # (n, 3) the model's estimate of each one's IoU
    presence: np.ndarray  # (n,) log-odds that the object is in the picture at all
    tokens: torch.Tensor  # (n, 3, channels)


def _masks(batches: list[Sequence[torch.Tensor]]) -> Masks:
    logits, quality, tokens, presence = (torch.cat(parts) for parts in zip(*batches, strict=True))
    logits, quality, presence = (each.float().cpu() for each in (logits, quality, presence[:, 0]))
    return Masks(logits.numpy(), quality.numpy(), presence.numpy(), tokens)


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
        shape = torch.Size((1, self._model.hidden_dim, *config.memory_attention_rope_feat_sizes))
        self._positions = self._model.vision_encoder.neck.position_encoding(shape, device, torch.float32).to(
            self._precision
        )
        self._encoder = Encoder(self._model, size, device)
        for part in ("mask_decoder", "memory_attention", "memory_encoder"):
            for weights in getattr(self._model, part).parameters():
                weights.data = weights.data.to(self._precision)
        shape = torch.Size((1, self._model.mem_dim, *self._positions.shape[2:]))
        self._places = self._model.memory_encoder.position_encoding(shape, device, torch.float32)[0].flatten(1).T
        self._memory_positions = cache(self._positions_of_memories)
        self._batch = _CPU_BATCH if device == "cpu" else _GPU_BATCH
        self._prompt, self._recall, self._memorize = (
            replayed(step, device) for step in (self._prompted, self._recalled, self._memorized)
        )

    @torch.inference_mode()
    def encode(self, color: np.ndarray) -> Encoding:
        return Encoding(*(level.to(self._precision) for level in self._encoder(color)))

    @torch.inference_mode()
    def prompt(self, encoding: Encoding, points: np.ndarray, kinds: np.ndarray) -> Masks:
        """(n, k, 2) points, and (n, k) of what each says."""
        places = torch.tensor(points * self.size - 0.5, dtype=torch.float32).split(self._batch)
        batches = zip(places, torch.tensor(kinds).split(self._batch), strict=True)
        return _masks([self._prompt(*batch, *encoding) for batch in batches])

    @torch.inference_mode()
    def recall(self, encoding: Encoding, objects: Sequence[Sequence[Memory]]) -> Masks:
        """Find each object from equally many memories: the one that defines it, and then from old to new."""
        memories = torch.stack([view for views in objects for view in views]).unflatten(0, (len(objects), -1))
        return _masks([self._recall(memories, *encoding)])

    @torch.inference_mode()
    def memorize(self, encoding: Encoding, logits: np.ndarray, tokens: Sequence[torch.Tensor]) -> Sequence[Memory]:
        """A view of each of n objects that are present, from their masks and the tokens that gave them."""
        return self._memorize(torch.from_numpy(logits), torch.stack(list(tokens)), encoding.coarse)[0].unbind()

    def _prompted(self, places: torch.Tensor, kinds: torch.Tensor, *levels: torch.Tensor) -> Sequence[torch.Tensor]:
        encoding = Encoding(*levels)
        features = encoding.coarse + self._model.no_memory_embedding.view(1, -1, 1, 1).to(self._precision)
        return self._decode(encoding, features, self._model.prompt_encoder(places[None], kinds[None], None, None)[0])

    def _recalled(self, memories: torch.Tensor, *levels: torch.Tensor) -> Sequence[torch.Tensor]:
        encoding, (count, views) = Encoding(*levels), memories.shape[:2]
        cells, positions = (part.flatten(2).permute(2, 0, 1) for part in (encoding.coarse, self._positions))
        seen, pointers = memories[:, :, : len(cells)].flatten(1, 2), memories[:, :, len(cells) :].flatten(1, 2)
        features = self._model.memory_attention(
            cells.expand(-1, count, -1),
            torch.cat([seen, pointers], dim=1).transpose(0, 1),
            positions,
            self._memory_positions(views)[:, None],
            pointers.shape[1],
        )
        features = features.reshape(count, len(cells), -1).mT.reshape(count, *encoding.coarse.shape[1:])
        nothing = torch.zeros(1, 1, 1, 2, device=self._device), torch.full((1, 1, 1), NO_POINT, device=self._device)
        sparse = self._model.prompt_encoder(*nothing, None, None)[0].expand(count, -1, -1, -1)
        return self._decode(encoding, features, sparse)

    def _memorized(self, logits: torch.Tensor, tokens: torch.Tensor, coarse: torch.Tensor) -> Sequence[torch.Tensor]:
        masks = torch.nn.functional.interpolate(logits[:, None], size=(self.size, self.size), mode="bilinear")
        config = self._model.config
        masks = (masks > 0) * config.sigmoid_scale_for_mem_enc + config.sigmoid_bias_for_mem_enc
        cells = self._model.memory_encoder(coarse, masks.to(self._precision))[0].flatten(2).mT
        pointers = self._model.object_pointer_proj(tokens.float()).to(self._precision)
        return [torch.cat([cells, pointers.view(len(cells), -1, cells.shape[2])], dim=1)]

    def _decode(self, encoding: Encoding, features: torch.Tensor, sparse: torch.Tensor) -> list[torch.Tensor]:
        dense = self._model.prompt_encoder.no_mask_embed.weight.view(1, -1, 1, 1).to(self._precision)
        count = len(features)
        parts = self._model.mask_decoder(
            image_embeddings=features,
            image_positional_embeddings=self._grid.expand(count, -1, -1, -1),
            sparse_prompt_embeddings=sparse.to(self._precision),
            dense_prompt_embeddings=dense,
            multimask_output=True,
            high_resolution_features=[level.expand(count, -1, -1, -1) for level in (encoding.finest, encoding.fine)],
        )
        return [part.flatten(0, 1) for part in parts]

    def _positions_of_memories(self, count: int) -> torch.Tensor:
        """Where each cell lies and how old its view is, and then how old each pointer is."""
        model = self._model
        ages = [0, *range(count - 1, 0, -1)]  # 0 stands for the view that defines the object
        cells = [self._places + model.memory_temporal_positional_encoding[age - 1, 0] for age in ages]
        longest = model.config.max_object_pointers_in_encoder - 1
        spans = torch.tensor([longest, *ages[1:]], device=self._device) / longest
        pointers = model.temporal_positional_encoding_projection_layer(get_1d_sine_pe(spans, model.hidden_dim))
        return torch.cat([*cells, pointers.repeat_interleave(model.hidden_dim // model.mem_dim, 0)]).to(self._precision)
