"""A Hugging Face object detector: in half precision under CUDA, and from an ONNX export on a CPU."""

import logging
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from qqstr_ros.perception.hub import choose_device, load_detector, require_extra
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.parameters.perception import DetectorParameters

_LOG = logging.getLogger(__name__)


class HubModel:
    def __init__(self, parameters: DetectorParameters) -> None:
        require_extra("the neural detector")
        self._threshold = parameters.threshold
        device = choose_device(parameters.device)
        self._processor, model = load_detector(parameters.model, "ObjectDetection")
        self._names = model.config.id2label
        if self._processor.size.get("shortest_edge"):  # other models are trained for one size
            self._processor.size = type(self._processor.size)(
                shortest_edge=parameters.resolution, longest_edge=2 * parameters.resolution
            )
        example = self._prepared(np.zeros((480, 640, 3), np.uint8))
        self._run = _exported(model, example) if device == "cpu" else _in_torch(model, device)
        self._run(example)

    def detect(self, color: np.ndarray) -> Detections:
        logits, boxes = self._run(self._prepared(color))
        outputs = SimpleNamespace(logits=logits, pred_boxes=boxes)
        (found,) = self._processor.post_process_object_detection(outputs, self._threshold, [color.shape[:2]])
        corners = found["boxes"].double().numpy()
        labels = [self._names[number] for number in found["labels"].tolist()]
        return Detections(
            np.c_[corners[:, :2], corners[:, 2:] - corners[:, :2]], found["scores"].double().numpy(), labels
        )

    def _prepared(self, color: np.ndarray) -> Any:
        rgb = np.ascontiguousarray(color[..., ::-1].transpose(2, 0, 1))
        return self._processor(images=rgb, input_data_format="channels_first", return_tensors="pt")["pixel_values"]


def _in_torch(model: Any, device: str) -> Callable:
    import torch

    precision = torch.float32 if device == "cpu" else torch.float16
    model = model.to(device, precision)

    @torch.inference_mode()
    def run(pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = model(pixel_values=pixels.to(device, precision))
        return outputs.logits.float().cpu(), outputs.pred_boxes.float().cpu()

    return run


def _exported(model: Any, example: Any) -> Callable:
    """The model in onnxruntime, or in torch if no export gives the same boxes."""
    import torch

    from qqstr_ros.perception.exports import Run, exported

    class Boxes(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            outputs = self.model(pixel_values=pixels)
            return outputs.logits, outputs.pred_boxes

    def check(run: Run) -> None:
        """A trace can freeze the picture's size, so this takes another shape."""
        probe = torch.randn(example.mT.shape, generator=torch.Generator().manual_seed(0))
        torch.testing.assert_close(run(probe)[1], _in_torch(model, "cpu")(probe)[1], atol=0.01, rtol=0)

    model.set_attn_implementation("eager")  # the fused kind exports with checks that onnxruntime cannot fold
    try:
        return exported(Boxes(), example, check)
    except Exception as error:  # an exporter fails in as many ways as there are models
        _LOG.info("the neural detector runs in torch, as it has no ONNX export: %s", str(error).partition("\n")[0])
        return _in_torch(model, "cpu")
