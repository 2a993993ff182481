"""Other ways to follow one box. Each yields a box for each picture, or None where it sees no target."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from qqstr_ros.perception.hub import choose_device, fetch
from qqstr_ros.scene.parameters.perception import DetectorParameters

Box = Sequence[float]


def csrt(pictures: list[np.ndarray], target: Box) -> Iterator[Box | None]:
    tracker = cv2.TrackerCSRT.create()
    tracker.init(pictures[0], np.rint(target).astype(int).tolist())
    yield target
    for picture in pictures[1:]:
        is_found, box = tracker.update(picture)
        yield box if is_found else None


def plain_sam(pictures: list[np.ndarray], target: Box) -> Iterator[Box | None]:
    for (mask,) in plain_masks(pictures, [target]):
        yield cv2.boundingRect(mask.view(np.uint8)) if mask.any() else None


def plain_masks(pictures: list[np.ndarray], targets: Sequence[Box], device: str = "auto") -> Iterator[np.ndarray]:
    """SAM 2.1 as transformers runs it: float32, at 1024 pixels, on every picture."""
    import torch
    from transformers import Sam2VideoModel, Sam2VideoProcessor

    folder, device = fetch(DetectorParameters().segmenter), choose_device(device)
    model, processor = Sam2VideoModel.from_pretrained(folder).to(device), Sam2VideoProcessor.from_pretrained(folder)
    session = processor.init_video_session(inference_device=device)
    for index, picture in enumerate(pictures):
        inputs = processor(images=picture[..., ::-1].copy(), device=device, return_tensors="pt")
        if index == 0:
            boxes, ids = [[[x, y, x + w, y + h] for x, y, w, h in targets]], list(range(len(targets)))
            size = inputs.original_sizes[0]
            processor.add_inputs_to_inference_session(session, 0, ids, input_boxes=boxes, original_size=size)
        with torch.inference_mode():
            masks = model(inference_session=session, frame=inputs.pixel_values[0]).pred_masks
        yield processor.post_process_masks([masks], inputs.original_sizes)[0][:, 0].cpu().numpy()
