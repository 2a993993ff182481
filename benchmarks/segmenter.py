"""Eight followed objects on every 640x480 frame, beside plain transformers. It uses a GPU if there is one.

python -m benchmarks.segmenter [--device cuda] [--objects 8] [--frames 30]
"""

import argparse
import time
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from benchmarks.footage.followers import plain_masks
from qqstr_ros.perception.hub import is_installed
from qqstr_ros.scene.parameters.perception import DetectorParameters

SETTLING = 8  # frames in which the memories fill


def own_masks(pictures: list[np.ndarray], boxes: np.ndarray, parameters: DetectorParameters) -> Iterator[np.ndarray]:
    """The most that a frame can cost: every object is found from four memories, and leaves a new one."""
    from qqstr_ros.perception.segmenter.models import Models
    from qqstr_ros.perception.segmenter.sam import BOTTOM_RIGHT, TOP_LEFT

    sam, memories = Models(parameters).sam, [[] for _ in boxes]
    corners = np.stack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], axis=1) / pictures[0].shape[1::-1]
    for picture in pictures:
        encoding = sam.encode(picture)
        kinds = np.tile((TOP_LEFT, BOTTOM_RIGHT), (len(boxes), 1))
        masks = sam.recall(encoding, memories) if memories[0] else sam.prompt(encoding, corners, kinds)
        best = np.arange(len(boxes)), masks.quality.argmax(axis=1)
        tokens = [masks.tokens[place] for place in zip(*best, strict=True)]
        for views, memory in zip(memories, sam.memorize(encoding, masks.logits[best], tokens), strict=True):
            views[1:] = views[1:][-2:]
            views.append(memory)
        yield masks.logits


def milliseconds(masks: Iterator[np.ndarray]) -> float:
    """Each answer is fetched from the device, so the clock waits for it."""
    marks = [time.perf_counter() for _ in masks]
    return 1000 * float(np.median([after - before for before, after in pairwise(marks[SETTLING - 1 :])]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--size", type=int, default=0, help="of the model's input; by default the device's")
    parser.add_argument("--objects", type=int, default=8)
    parser.add_argument("--frames", type=int, default=2, help="that are timed; give a GPU many more")
    parser.add_argument("--no-plain", action="store_true", help="on a CPU, plain transformers takes minutes a frame")
    options = parser.parse_args()
    if not is_installed():
        print("Skipping the segmenter: the neural extra is not installed")
        return
    rng = np.random.default_rng(0)  # the time does not depend on what the pictures show
    pictures = list(rng.integers(0, 256, (SETTLING + options.frames, 480, 640, 3), np.uint8))
    boxes = rng.uniform((0, 0, 40, 40), (500, 350, 120, 120), (options.objects, 4))
    parameters = DetectorParameters(device=options.device, segmenter_size=options.size)
    ours = milliseconds(own_masks(pictures, boxes, parameters))
    print(f"{options.objects} objects: {ours:.1f} ms a frame", flush=True)
    if not options.no_plain:
        plain = milliseconds(plain_masks(pictures, boxes.tolist(), options.device))
        print(f"plain transformers: {plain:.1f} ms a frame, {plain / ours:.1f} times as long")


if __name__ == "__main__":
    main()
