"""Where pretrained models come from, and where they run."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from qqstr_ros.scene.errors import InputError, MissingExtraError

IMAGENET = np.array([(123.675, 116.28, 103.53), (58.395, 57.12, 57.375)], np.float32)  # mean and spread of R, G, B
_FILES = ["*.json", "*.safetensors", "*.txt"]
_LONGEST_TIMEOUT = 10**6  # seconds: the hub's client overflows on more, which users set to mean none
_PATIENCE = 5.0  # seconds for the hub's first answer


@cache
def is_installed() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers", "timm", "onnx"))


def require_extra(feature: str) -> None:
    if not is_installed():
        raise MissingExtraError(feature, "neural")


def fetch(name: str) -> str:
    """A model's folder: the user's, else the cache's, so that a robot needs no network, else a download."""
    import huggingface_hub as hub
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder)
    try:
        weights = hub.try_to_load_from_cache(name, "model.safetensors")
        if isinstance(weights, str) and Path(weights).with_name("config.json").exists():
            return str(Path(weights).parent)
        hub.get_hf_file_metadata(hub.hf_hub_url(name, "config.json"), timeout=_PATIENCE)  # a download retries for long
        hub.constants.HF_HUB_ETAG_TIMEOUT = min(hub.constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_TIMEOUT)
        return hub.snapshot_download(name, allow_patterns=_FILES)
    except Exception as error:  # the hub's errors and its HTTP client's share no narrower base
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(
            f"model {name}: it is no folder, is not in the cache, and could not be fetched ({cause:.120}); "
            f"fetch it ahead with: hf download {name}"
        ) from error


def load_detector(name: str, kind: str) -> tuple[Any, Any]:
    """A model's processor and the model, of a `kind` of transformers such as ObjectDetection."""
    import transformers

    folder = fetch(name)
    try:
        processor = transformers.AutoProcessor.from_pretrained(folder)
        model = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(folder, use_safetensors=True)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"model {name}: it could not be loaded for {kind}: {cause}") from error
    return processor, model.eval()


def background_worker(name: str) -> ThreadPoolExecutor:
    """A thread for a model, which lets the stages that keep up with the camera have the cores first."""

    def give_way() -> None:
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 5)
        import torch

        torch.set_num_threads(max(1, len(os.sched_getaffinity(0)) // 2))

    return ThreadPoolExecutor(1, name, initializer=give_way)


def choose_device(wanted: str) -> str:
    import torch

    if wanted == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if wanted != "cpu" and (torch.device(wanted).index or 0) >= torch.cuda.device_count():
        raise InputError(f"device: torch finds no {wanted} here; use cpu or auto")
    return wanted


def precision_on(device: str) -> Any:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    import torch

    if device == "cpu":
        return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
