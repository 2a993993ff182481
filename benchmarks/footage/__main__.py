"""python -m benchmarks.footage [PART ...]"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.accuracy.page import markdown
from benchmarks.footage import appearance, followers, tricks, words
from benchmarks.footage.recordings import entries, path_of, scorer, why_absent
from qqstr_ros import Frame, Parameters, Pipeline
from qqstr_ros.perception.hub import is_installed
from qqstr_ros.sources import open_source

Rows = dict[int, dict[str, dict[str, Any]]]  # by frame and id: the state and the box
Alarms = list[dict[str, Any]]  # each with its time and box
Method = Callable[[list[Frame], dict[str, Any]], tuple[Rows, Alarms]]


def follow(pipeline: Pipeline, frames: Iterable[Frame]) -> tuple[Rows, Alarms]:
    rows, alarms = {}, []
    for frame in frames:
        tracks = pipeline.update(frame)
        objects = zip(tracks.id.tolist(), tracks.state.tolist(), tracks.boxes.tolist(), strict=True)
        rows[frame.number] = {str(number): {"state": state, "box": box} for number, state, box in objects}
        alarms += [{"time": event.time, "box": event.box} for event in tracks.events if event.kind == "violation"]
    return rows, alarms


def ours(detector: str) -> Method:
    return lambda frames, entry: follow(
        Pipeline(Parameters(detector={"detector": detector, "targets": entry.get("target", ())})), frames
    )


def own_tricks(detector: str) -> Iterator[list[str]]:
    """In how many of the staged scenes each trick raises an alarm."""
    alarms = Counter[str]()
    scenes = [entry["name"][:-2] for entry in entries("staged") if entry["name"].endswith("_a")]
    for scene in scenes:
        there, gone = (list(open_source(path_of("staged", {"name": f"{scene}_{each}"}))) for each in "ad")
        for trick in (*tricks.PLAUSIBLE, *tricks.IMPLAUSIBLE):
            alarms[trick.__name__] += bool(ours(detector)(list(trick(there, gone)), {})[1])
    yield from ([name.replace("_", ", "), f"{count} of {len(scenes)}"] for name, count in alarms.items())


def theirs(follower: Callable[..., Iterator], rate: float) -> Method:
    """At about `rate` pictures a second, and at each labelled one. A target that it loses stays where it was."""

    def run(frames: list[Frame], entry: dict[str, Any]) -> tuple[Rows, Alarms]:
        step = max(1, round(1 / rate / (frames[1].time - frames[0].time)))
        labelled = {point["frame"] for point in entry["checkpoints"]}
        shown = [frame for frame in frames if (frame.number - 1) % step == 0 or frame.number in labelled]
        rows: Rows = {frame.number: {} for frame in frames}
        last = entry["target"]
        for frame, box in zip(shown, follower([frame.color for frame in shown], last), strict=True):
            last = box or last
            rows[frame.number] = {"1": {"state": "visible" if box else "occluded", "box": list(last)}}
        return rows, []

    return run


def measure(part: str, method: Method) -> list[str]:
    total, spent, count = Counter[str](), 0.0, 0
    for entry in entries(part):
        frames = list(open_source(path_of(part, entry)))
        start = time.process_time()
        rows, alarms = method(frames, entry)
        spent, count = spent + time.process_time() - start, count + len(frames)
        summary = {
            "objects": len(set().union(*rows.values())),
            "violations": len(alarms),
            "alarms": alarms,
            "frames": len(frames),
        }
        total.update(scorer()[part](entry, rows, summary))
    return [scorer()["told"](total), f"{1000 * spent / count:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.footage")
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help="clips, csrt, sam, sequences, stills, staged, pairs, words, tricks or appearance",
    )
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
        "staged": ("staged", detectors),
        "pairs": ("pairs", detectors[:1]),
    }
    for name in options.parts or [*plan, "words", "tricks", "appearance"]:
        if name == "words":
            remembering = words.Remembering()
            row = measure("sequences", partial(remembering, follow=follow))
            print(
                markdown(["Words", "With a memory", "CPU ms a frame"], [[scorer()["told"](remembering.counts), *row]]),
                flush=True,
            )
        elif name == "tricks":
            print(markdown(["Depth detector", "Alarm in"], own_tricks("depth")), flush=True)
        elif name == "appearance":
            header = ["", "Same thing is nearest, %", "Same within 0.3, %", "Others beyond 0.6, %"]
            print(markdown(header, appearance.rows(options.weights)), flush=True)
        else:
            part, methods = plan[name]
            rows = ([title, *measure(part, method)] for title, method in methods)
            print(markdown([part, "", "CPU ms a frame"], rows), flush=True)


if __name__ == "__main__":
    main()
