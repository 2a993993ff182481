"""python -m benchmarks.footage [PART ...]"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.accuracy.page import markdown
from benchmarks.footage import appearance, followers
from benchmarks.footage.recordings import entries, path_of, scorer, why_absent
from qqstr_ros import Frame, Parameters, Pipeline
from qqstr_ros.perception.hub import is_installed
from qqstr_ros.sources import open_source

Rows = dict[int, dict[str, dict[str, Any]]]  # by frame and id: the state and the box
Method = Callable[[list[Frame], dict[str, Any]], tuple[Rows, int]]  # with the number of alarms


def ours(detector: str) -> Method:
    def run(frames: list[Frame], entry: dict[str, Any]) -> tuple[Rows, int]:
        pipeline = Pipeline(Parameters(detector={"detector": detector, "targets": entry.get("target", ())}))
        rows, alarms = {}, 0
        for frame, tracks in zip(frames, map(pipeline.update, frames), strict=True):
            objects = zip(tracks.id.tolist(), tracks.state.tolist(), tracks.boxes.tolist(), strict=True)
            rows[frame.number] = {str(number): {"state": state, "box": box} for number, state, box in objects}
            alarms += sum(event.kind == "violation" for event in tracks.events)
        return rows, alarms

    return run


def theirs(follow: Callable[..., Iterator], rate: float) -> Method:
    """At about `rate` pictures a second, and at each labelled one. A target that it loses stays where it was."""

    def run(frames: list[Frame], entry: dict[str, Any]) -> tuple[Rows, int]:
        step = max(1, round(1 / rate / (frames[1].time - frames[0].time)))
        labelled = {point["frame"] for point in entry["checkpoints"]}
        shown = [frame for frame in frames if (frame.number - 1) % step == 0 or frame.number in labelled]
        rows: Rows = {frame.number: {} for frame in frames}
        last = entry["target"]
        for frame, box in zip(shown, follow([frame.color for frame in shown], last), strict=True):
            last = box or last
            rows[frame.number] = {"1": {"state": "visible" if box else "occluded", "box": list(last)}}
        return rows, 0

    return run


def measure(part: str, method: Method) -> list[str]:
    total, spent, count = Counter[str](), 0.0, 0
    for entry in entries(part):
        frames = list(open_source(path_of(part, entry)))
        start = time.process_time()
        rows, alarms = method(frames, entry)
        spent, count = spent + time.process_time() - start, count + len(frames)
        summary = {"objects": len(set().union(*rows.values())), "violations": alarms, "frames": len(frames)}
        total.update(scorer()[part](entry, rows, summary))
    return [scorer()["told"](total), f"{1000 * spent / count:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.footage")
    parser.add_argument("parts", nargs="*", metavar="PART", help="clips, csrt, sam, sequences, stills or appearance")
    parser.add_argument(
        "--sam-rate", type=float, default=np.inf, metavar="HZ", help="on a CPU, every frame takes hours"
    )
    parser.add_argument("--weights", action="append", default=[], metavar="DIR", help="another appearance head")
    options = parser.parse_args()
    if why := why_absent() or ("" if is_installed() else "the neural extra is not installed"):
        print(f"Skipping the real footage: {why}")
        return
    detectors = [("qqstr", ours("auto")), ("qqstr, depth detector", ours("depth"))]
    plan = {
        "clips": ("clips", detectors[:1]),
        "csrt": ("clips", [("CSRT", theirs(followers.csrt, np.inf))]),
        "sam": ("clips", [("SAM 2.1 tiny", theirs(followers.plain_sam, options.sam_rate))]),
        "sequences": ("sequences", detectors),
        "stills": ("stills", detectors),
    }
    for name in options.parts or [*plan, "appearance"]:
        if name == "appearance":
            header = ["", "Same thing is nearest, %", "Same within 0.3, %", "Others beyond 0.6, %"]
            print(markdown(header, appearance.rows(options.weights)), flush=True)
        else:
            part, methods = plan[name]
            rows = ([title, *measure(part, method)] for title, method in methods)
            print(markdown([part, "", "CPU ms a frame"], rows), flush=True)


if __name__ == "__main__":
    main()
