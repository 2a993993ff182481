"""A Hugging Face object detector: in half precision under CUDA, and from an ONNX export on a CPU."""

import hashlib
import logging
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from qqstr_ros.perception.hub import choose_device, fetch, require_extra
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.perception import DetectorParameters

_LOG = logging.getLogger(__name__)


class HubModel:
    def __init__(self, parameters: DetectorParameters) -> None:
        require_extra("the neural detector")
        self._threshold = parameters.threshold
        device = choose_device(parameters.device)
        self._processor, model = _load(parameters.model)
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


def _load(name: str) -> tuple[Any, Any]:
    import transformers

    folder = fetch(name)
    try:
        processor = transformers.AutoImageProcessor.from_pretrained(folder)
        model = transformers.AutoModelForObjectDetection.from_pretrained(folder, use_safetensors=True)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"model {name}: no object detector could be loaded from it: {cause}") from error
    return processor, model.eval()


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
    import onnxruntime
    import torch

    onnxruntime.disable_telemetry_events()
    digest = hashlib.sha256(
        f"{torch.__version__} {model.config.to_json_string()}".encode() + Path(__file__).read_bytes()
    )
    for weights in model.state_dict().values():
        digest.update(weights.flatten()[:256].numpy().tobytes())
    path = user_cache_path("qqstr_ros", ensure_exists=True) / f"detector-{digest.hexdigest()[:16]}.onnx"
    try:
        if not path.exists():
            _export(model, example, path)
    except Exception as error:  # an exporter fails in as many ways as there are models
        _LOG.info("the neural detector runs in torch, as it has no ONNX export: %s", str(error).partition("\n")[0])
        return _in_torch(model, "cpu")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the other stages need the cores
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda pixels: [torch.from_numpy(part) for part in session.run(None, {"pixels": pixels.numpy()})]


def _export(model: Any, example: Any, path: Path) -> None:
    import onnxruntime
    import torch

    class Boxes(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            outputs = self.model(pixel_values=pixels)
            return outputs.logits, outputs.pred_boxes

    model.set_attn_implementation("eager")  # the fused kind exports with checks that onnxruntime cannot fold
    with tempfile.TemporaryDirectory(dir=path.parent) as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        draft = Path(folder) / path.name
        axes = {"pixels": {2: "height", 3: "width"}}
        torch.onnx.export(Boxes().eval(), (example,), draft, dynamo=False, input_names=["pixels"], dynamic_axes=axes)
        # A trace can freeze the picture's size, so the check takes another shape.
        probe = torch.randn(example.mT.shape, generator=torch.Generator().manual_seed(0))
        boxes = onnxruntime.InferenceSession(draft, providers=["CPUExecutionProvider"]).run(
            None, {"pixels": probe.numpy()}
        )[1]
        torch.testing.assert_close(torch.from_numpy(boxes), _in_torch(model, "cpu")(probe)[1], atol=0.01, rtol=0)
        draft.replace(path)
