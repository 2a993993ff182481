"""The figures of docs/perception.md. Run: python -m benchmarks.perception [stages] [neural]

Times are CPU time on one thread.
"""

import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from qqstr_ros import Frame, Parameters
from qqstr_ros.perception.detectors.hub_model import HubModel
from qqstr_ros.perception.hands.finder import HandFinder
from qqstr_ros.perception.hub import is_installed
from qqstr_ros.perception.stage import Perception
from qqstr_ros.pipeline import Pipeline
from qqstr_ros.scene.parameters.perception import DetectorParameters, PoseParameters
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sources import open_source

DATA = Path(__file__).parents[2] / "shared" / "data"
SEED = 10000  # the first that nothing is trained or tuned on
FRAMES = 150
BALL = (363, 427, 73, 73)


def main(parts: Iterable[str] = ("stages", "neural")) -> None:
    cv2.setNumThreads(1)
    for part in parts:
        if part != "stages" and not is_installed():
            print(f"{part}: skipped, as it needs the neural extra")
        else:
            {"stages": time_stages, "neural": time_neural}[part]()


def milliseconds(step: Callable, inputs: list) -> float:
    start = time.process_time()
    for each in inputs:
        step(each)
    return 1000 * (time.process_time() - start) / len(inputs)


def simulated(size: tuple[int, int], roaming: bool = False, masks: bool = False) -> list[Frame]:
    frames = make_scene("shell_game", SEED, size, 30, roaming).frames(masks=masks, noise=True)
    return [replace(frame, pose=None) for frame in islice(frames, FRAMES)]


def recorded(name: str) -> list[Frame]:
    return list(islice(open_source(DATA / name, Parameters().camera), FRAMES)) if DATA.is_dir() else []


def time_stages() -> None:
    cases = (
        ("depth", "simulated, still camera", lambda: simulated((640, 480)), {}),
        ("depth", "simulated, moving camera with no poses", lambda: simulated((640, 480), roaming=True), {}),
        ("depth", "simulated, still camera", lambda: simulated((1280, 720)), {}),
        ("depth", "a real desk, hand-held", lambda: recorded("desk_rgbd"), {}),
        ("masks", "simulated, with depth", lambda: simulated((640, 480), masks=True), {}),
        ("motion", "Machine Common Sense", lambda: recorded("mcs/object_permanence_plausible.mp4"), {}),
        ("segmenter", "simulated, still camera", lambda: simulated((640, 480)), {}),
        ("segmenter", "a real desk, hand-held", lambda: recorded("desk_rgbd"), {}),
        ("auto", "a real shell game, one target", lambda: recorded("shell_game/cups.mp4"), {"targets": BALL}),
    )
    print("| detector | input | size | ms a frame |\n" + "|---" * 4 + "|")
    for detector, name, load, settings in cases:
        if (is_installed() or detector not in ("segmenter", "auto")) and (frames := load()):
            perception = Perception(DetectorParameters(detector=detector, **settings))
            perception.warm_up()
            perception.expect_pictures()
            step = perception.update
            if settings:  # only the tracks say which cover hides the target, and that one costs most
                step = Pipeline(Parameters(detector=settings)).update
                step(frames.pop(0))
            size = "x".join(map(str, frames[0].camera.size))
            print(f"| {detector} | {name} | {size} | {milliseconds(step, frames):.1f} |")
    if frames and find_spec("mediapipe"):
        finder = HandFinder(PoseParameters())
        finder.warm_up()
        print(f"| hands | a real shell game | {size} | {milliseconds(finder.update, frames):.1f} |")


def time_neural() -> None:
    """Beside the plain pipeline at the same resolution, in turns, so that both meet the same load."""
    import torch
    from PIL import Image
    from transformers import pipeline

    torch.set_num_threads(1)
    parameters = DetectorParameters(device="cpu")
    pictures = [frame.color for frame in (recorded("shell_game/cups.mp4") or simulated((1280, 720)))[::15]]
    model, plain = HubModel(parameters), pipeline("object-detection", parameters.model, device="cpu")
    edges = {"shortest_edge": parameters.resolution, "longest_edge": 2 * parameters.resolution}
    plain.image_processor.size = type(plain.image_processor.size)(**edges)
    steps = model.detect, lambda color: plain(Image.fromarray(color[..., ::-1]), threshold=parameters.threshold)
    ours, theirs = np.median([[milliseconds(step, [color]) for step in steps] for color in pictures], axis=0)
    print(f"neural: {ours:.0f} ms a picture; the plain pipeline: {theirs:.0f} ms; {theirs / ours:.2f} times as fast")


if __name__ == "__main__":
    main(*([sys.argv[1:]] if sys.argv[1:] else []))
