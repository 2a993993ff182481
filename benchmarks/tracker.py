"""Times `Tracker.update` beside common trackers: the same detections, in one process, in alternating rounds.

Run it in the peers' environment: .venv/peers/bin/python -m benchmarks.tracker
"""

import argparse
import gc
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import similari
import supervision
import trackers

from benchmarks.shuffles import FPS, Frame, shuffles
from qqstr_ros import Detections, Parameters, Tracker

MOT = Path(__file__).parents[2] / "shared/data/mot/MOT17-02/det/det.txt"
Size = tuple[int, int]
Steps = list[Callable[[], object]]  # one call a frame, with its input made beforehand


def ours(size: Size, frames: Sequence[Frame], beam: int = 16) -> Steps:
    tracker = Tracker(size, Parameters.model_validate({"srr": {"beam": beam}}))
    tracker.warm_up()
    return [partial(tracker.update, Detections(*frame), index / FPS) for index, frame in enumerate(frames)]


def roboflow(kind: type, _: Size, frames: Sequence[Frame]) -> Steps:
    tracker = kind(frame_rate=FPS)
    corners = [np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) for boxes, _, _ in frames]
    seen = [supervision.Detections(xyxy, confidence=frame[1]) for xyxy, frame in zip(corners, frames, strict=True)]
    return [partial(tracker.update, detections) for detections in seen]


def similari_sort(_: Size, frames: Sequence[Frame]) -> Steps:
    tracker = similari.Sort(shards=1, max_idle_epochs=30, method=similari.PositionalMetricType.iou(threshold=0.3))
    seen = [[(similari.BoundingBox(*box).as_xyaah(), None) for box in boxes.tolist()] for boxes, _, _ in frames]
    return [partial(tracker.predict, boxes) for boxes in seen]


PEERS = {
    "ByteTrack": partial(roboflow, trackers.ByteTrackTracker),
    "SORT": partial(roboflow, trackers.SORTTracker),
    "OC-SORT": partial(roboflow, trackers.OCSORTTracker),
    "Similari": similari_sort,
}


def pedestrians() -> tuple[Size, list[Frame]]:
    """A real detector's boxes, of a score over 0.3."""
    rows = np.loadtxt(MOT, delimiter=",", usecols=range(7))
    frames = (rows[(rows[:, 0] == number) & (rows[:, 6] > 0.3)] for number in np.unique(rows[:, 0]))
    return (1920, 1080), [(each[:, 2:6].copy(), each[:, 6].copy(), None) for each in frames]


def microseconds(steps: Steps) -> np.ndarray:
    gc.collect()
    marks = [time.perf_counter()]
    for step in steps:
        step()
        marks.append(time.perf_counter())
    return 1e6 * np.diff(marks)


def compare(seed: int, rounds: int) -> None:
    names = ["boxes", "hidden", "ours: median", "mean", "99th", *PEERS, "fastest peer / ours", "99th / median"]
    print(f"| {' | '.join(names)} |\n{'| --- ' * len(names)}|")
    inputs = {str(boxes): shuffles(boxes, length, seed) for boxes, length in ((6, 1500), (30, 750), (300, 375))}
    for boxes, (size, frames) in (inputs | ({"MOT17-02": pedestrians()} if MOT.exists() else {})).items():
        hidden = np.mean([np.mean(step().rows["detection"] < 0) for step in ours(size, frames)])
        runs = [[microseconds(make(size, frames)) for make in (ours, *PEERS.values())] for _ in range(rounds)]
        # Each frame's fastest round: what else the machine was doing is no part of a tracker.
        own, *peers = np.min(runs, axis=0)
        median, slow, others = np.median(own), np.percentile(own, 99), np.median(peers, axis=1)
        times = " | ".join(f"{value:,.0f}" for value in (median, own.mean(), slow, *others))
        print(f"| {boxes} | {hidden:.0%} | {times} | {others.min() / median:.1f} | {slow / median:.1f} |", flush=True)


def scale(seed: int) -> None:
    size, frames = shuffles(30, 18_000, seed)
    beams = {beam: np.median(microseconds(ours(size, frames[:1500], beam))) for beam in (1, 4, 16, 64)}
    print("\nAt 30 boxes, by beam:", ", ".join(f"K = {beam}: {cost:.0f} µs" for beam, cost in beams.items()))
    first, *_, last = np.median(microseconds(ours(size, frames)).reshape(10, -1), axis=1)
    print(f"At 30 boxes, in the first and the tenth minute of a run: {first:.0f} and {last:.0f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    compare(arguments.seed, arguments.rounds)
    scale(arguments.seed)


if __name__ == "__main__":
    main()
