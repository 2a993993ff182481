"""What `qqstr track` costs beyond the tracking: reading, writing, memory and start-up.

Run with `python -m benchmarks.command_line`. Costs are CPU time over all threads; start-up is wall time.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import polars as pl
from rosbags.rosbag2 import Writer

from qqstr_ros.cli.runs import Job, run_source
from qqstr_ros.cli.track import follow
from qqstr_ros.outputs.run import RunWriter
from qqstr_ros.outputs.story import Story
from qqstr_ros.pipeline import Pipeline
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.sources import open_source
from qqstr_ros.sources.bag.reader import BagReader, known_types
from qqstr_ros.sources.images import decode_color, decode_depth

SEED = "10000"
REPEATS = 3
QQSTR = (sys.executable, "-m", "qqstr_ros.cli")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        scene = simulate(work / "boxes", "cater", "--boxes", "mild")
        time_tables(scene, work)
        time_pictures(work)
        measure_memory(scene, work)
        time_start(scene, work)


def time_tables(scene: Path, work: Path) -> None:
    print("| boxes a frame | frames | read, µs | write, µs | track, µs | (read + write) / track |\n" + "|---" * 6 + "|")
    for copies, frames in ((1, 30_000), (5, 10_000), (50, 2_000)):
        folder = lengthen(scene, work / f"copies_{copies}", frames, copies)
        boxes, reading, writing, tracking = time_table(folder, work / "out")
        costs = " | ".join(f"{1e6 * cost / frames:.1f}" for cost in (reading, writing, tracking))
        print(f"| {boxes / frames:.0f} | {frames:,} | {costs} | {(reading + writing) / tracking:.2f} |")


def time_table(folder: Path, output: Path) -> tuple[int, float, float, float]:
    frames = list(open_source(folder))
    results = list(zip(frames, map(Pipeline().update, frames), strict=True))

    def write() -> None:
        story = Story()
        with RunWriter(output) as writer:
            for frame, tracks in results:
                writer.add(frame, tracks)
                story.add(tracks)

    reading = least_cpu(lambda: deque(open_source(folder), 0))
    tracking = least_cpu(lambda: deque(map(Pipeline().update, frames), 0))
    return sum(len(frame.detections or ()) for frame in frames), reading, least_cpu(write), tracking


def time_pictures(work: Path) -> None:
    options = ("shell_game", "--size", "640x480", "--fps", "30", "--noise", "--no-masks")
    folder, bag = simulate(work / "rgbd", *options), simulate(work / "bag", *options, "--bag")
    packed = compress(bag, work / "packed")
    jobs = [
        Job(
            follow,
            Parameters.model_validate({"pose": {"hands": hands}, "detector": {"detector": "depth"}}),
            False,
            False,
            False,
            False,
            False,
        )
        for hands in (0, 2)
    ]
    pictures = [str(path) for path in folder.glob("*/*")]
    decoding = {
        folder: least_cpu(lambda: deque((cv2.imread(path, cv2.IMREAD_UNCHANGED) for path in pictures), 0)),
        packed: least_cpu(lambda: deque(open_source(packed), 0)),
        bag: least_cpu(lambda: deque(open_source(bag), 0)),
    }
    print("\n| 640x480 RGB-D, depth detector and VoE | decode, ms | whole run, ms | ratio | with hands, ms | ratio |")
    print("|---" * 6 + "|")
    for title, path in (("folder of PNGs", folder), ("bag, JPEG and compressedDepth", packed), ("bag, raw", bag)):
        with open_source(path) as source:
            runs = [least_cpu(partial(run_source, source, work / "out", job)) for job in jobs]
            each = 1e3 / (source.length or 1)
        costs = " | ".join(f"{each * run:.1f} | {run / decoding[path]:.1f}" for run in runs)
        print(f"| {title} | {each * decoding[path]:.1f} | {costs} |")


def measure_memory(scene: Path, work: Path) -> None:
    time_command("track", scene, "-o", work / "out")  # so that no compiler's memory is counted
    print("\n| frames | peak memory, MB |\n|---|---|")
    for frames in (30_000, 300_000):
        folder = lengthen(scene, work / f"frames_{frames}", frames)
        # By way of a small process, as a child that is started from here inherits this one's peak.
        measured = subprocess.run(
            [sys.executable, "-c", _PEAK_OF_CHILD, *QQSTR, "track", str(folder), "-o", str(work / "out")],
            check=True,
            capture_output=True,
        )
        print(f"| {frames:,} | {int(measured.stdout.split()[-1]) / 1024:.0f} |")


_PEAK_OF_CHILD = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def time_start(scene: Path, work: Path) -> None:
    print("\n| command | wall time, s | CPU time, s |\n|---|---|---|")
    for title, words in (("--help", ["--help"]), ("track, 300 frames", ["track", scene, "-o", work / "out"])):
        wall, cpu = min(time_command(*words) for _ in range(2 * REPEATS))
        print(f"| qqstr {title} | {wall:.2f} | {cpu:.2f} |")


def time_command(*words: object) -> tuple[float, float]:
    start, before = time.perf_counter(), os.times()
    subprocess.run([*QQSTR, *map(str, words)], check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return time.perf_counter() - start, sum(after[2:4]) - sum(before[2:4])


def least_cpu(action: Callable[[], object]) -> float:
    costs = []
    for _ in range(REPEATS):
        start = time.process_time()
        action()
        costs.append(time.process_time() - start)
    return min(costs)


def simulate(folder: Path, *options: str) -> Path:
    time_command("sim", *options, "--seed", SEED, "-o", folder)
    return next(path for path in folder.iterdir() if path.is_dir())


def compress(bag: Path, path: Path) -> Path:
    """The bag with its pictures as image_transport compresses them."""
    types = known_types()
    picture = types.types["sensor_msgs/msg/CompressedImage"]
    with closing(BagReader(bag)) as reader, Writer(path, version=9) as writer:
        connections = {}
        for topic, received, message in reader.records([t for t in reader.types if "/camera" in t]):
            if reader.types[topic] == "Image" and "depth" in topic:
                data = np.concatenate([np.zeros(12, np.uint8), cv2.imencode(".png", decode_depth(message))[1]])
                topic, message = f"{topic}/compressedDepth", picture(message.header, "16UC1; compressedDepth", data)
            elif reader.types[topic] == "Image":
                data = cv2.imencode(".jpg", decode_color(message))[1]
                topic, message = f"{topic}/compressed", picture(message.header, "jpeg", data)
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=types)
            writer.write(connections[topic], round(received * 1e9), types.serialize_cdr(message, message.__msgtype__))
    return path


def lengthen(scene: Path, folder: Path, frames: int, copies: int = 1) -> Path:
    """The scene played forwards and backwards in turn, with copies of it side by side."""
    rows = pl.read_csv(scene / "detections.csv")
    with open_source(scene) as source:
        (width, height), length = next(iter(source)).camera.size, source.length or 1
    turn = (pl.col("number") - 1) % (2 * length)
    clock = pl.DataFrame({"number": range(1, frames + 1)}).with_columns(
        frame=pl.min_horizontal(turn + 1, 2 * length - turn)
    )
    tiles = pl.concat(
        rows.with_columns(x=(pl.col("x") + width * (n % 10)).round(2), y=(pl.col("y") + height * (n // 10)).round(2))
        for n in range(copies)
    )
    folder.mkdir()
    table = clock.join(tiles, on="frame").drop("frame").rename({"number": "frame"}).sort("frame")
    table.write_csv(folder / "detections.csv")
    size = f"imWidth={width * min(copies, 10)}\nimHeight={height * ((copies + 9) // 10)}\n"
    (folder / "seqinfo.ini").write_text(f"[Sequence]\nseqLength={frames}\n{size}")
    return folder


if __name__ == "__main__":
    main()
