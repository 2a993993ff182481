"""The whole graph, one process a node, on simulated RGB-D at 30 Hz with a D435's noise and a lasting memory.

python -m benchmarks.graph [--seconds 1800] [--size 1280x720]
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.graph_camera import FPS
from benchmarks.memory import fill
from qqstr_ros.nodes.graph import EXECUTABLES, SENDS_PICTURES
from qqstr_ros.sim.scenes import make_scene

ROOT = Path(__file__).parents[1]
SEED = 10_000
PICTURES = 240  # 8 s of a shell game
STARTUP = 600.0  # seconds; a first start compiles, which also leaves the nodes larger
SETTLING = 3.0  # seconds of tracks that are not measured
QUESTIONS = "77", "my red mug", "the hammer", "a dragon"
HEAD = """\
| pictures | run | frames dropped | latency: median, 99th percentile | latency: first, last fifth | CPU, of one core \
| memory: PSS at start, at end | RSS |
|---|---|---|---|---|---|---|---|"""


def main(words: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="length of each run (default: %(default)s)")
    parser.add_argument("--size", action="append", metavar="WxH", help="default: 640x480 and 1280x720")
    parser.add_argument("--models", action="store_true", help="only with the segmenter and the words model")
    parser.add_argument("--large-memory", action="store_true", help="start from 10,000 objects, and ask about them")
    parser.add_argument("--no-hands", action="store_true", help="as without the hands extra")
    parser.add_argument("--nodes", action="store_true", help="also give each node's CPU and memory")
    arguments = parser.parse_args(words)
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID="214")
    print(HEAD)
    runs = [(size, "depth") for size in arguments.size or ("640x480", "1280x720")] * (not arguments.models)
    for size, detector in [*runs, *[("640x480", "segmenter")] * (arguments.models or not arguments.size)]:
        with tempfile.TemporaryDirectory() as folder:
            _render(Path(folder), *map(int, size.split("x")))
            if arguments.large_memory:
                fill(Path(folder, "memory"), np.random.default_rng(0))
            with _graph(Path(folder), detector, hands=not arguments.no_hands) as nodes:
                _report(
                    f"{size}, {detector}",
                    *_watch(nodes, arguments.seconds, arguments.large_memory),
                    each_node=arguments.nodes,
                )


def _render(folder: Path, width: int, height: int) -> None:
    scene = make_scene("shell_game", SEED, size=(width, height), fps=FPS)
    np.save(folder / "camera.npy", astuple(scene.camera))
    for index, frame in enumerate(islice(scene.frames(masks=False, noise=True), PICTURES)):
        np.save(folder / f"color{index}.npy", frame.color)
        np.save(folder / f"depth{index}.npy", frame.depth)


@contextmanager
def _graph(folder: Path, detector: str, hands: bool) -> Iterator[dict[str, psutil.Popen]]:
    """The processes that the launch file starts, with its DDS profile."""
    settings = ["--ros-args", "--log-level", "error", "-p", f"path:={folder}", "-p", f"detector:={detector}"]
    settings += ["-p", f"memory:={folder}/memory", *["-p", "words_model:=''"] * (detector == "depth")]
    settings += [] if hands else ["-p", "hands:=0"]
    environment = {**os.environ, "XDG_RUNTIME_DIR": str(folder), "ROS_LOG_DIR": str(folder)}
    profile = {"FASTRTPS_DEFAULT_PROFILES_FILE": str(ROOT / "config/fastdds.xml")}
    commands = {name: [f"{sys.prefix}/lib/qqstr_ros/{name}"] for name in EXECUTABLES}
    commands["camera"] = [sys.executable, "-m", "benchmarks.graph_camera"]
    nodes = {
        name: psutil.Popen(command + settings, cwd=ROOT, env=environment | (profile if name in SENDS_PICTURES else {}))
        for name, command in commands.items()
    }
    try:
        yield nodes
    finally:
        for node in nodes.values():
            node.send_signal(signal.SIGINT)
        psutil.wait_procs(nodes.values())


def _watch(nodes: dict[str, psutil.Popen], seconds: float, asks: bool) -> tuple[np.ndarray, Any, Any]:
    """Each Tracks message's capture time and latency, and the nodes' use of the machine before and after."""
    import rclpy
    from qqstr_ros.srv import WhereIs

    from qqstr_ros.nodes.topics import TRACKS

    arrivals, waits = [], []

    def note(tracks: Any) -> None:
        captured = tracks.header.stamp.sec + tracks.header.stamp.nanosec / 1e9
        arrivals.append((captured, time.time() - captured))

    def ask() -> None:
        start = time.perf_counter()
        answer = where_is.call_async(WhereIs.Request(query=QUESTIONS[len(waits) % len(QUESTIONS)]))
        answer.add_done_callback(lambda _: waits.append(1000 * (time.perf_counter() - start)))

    def spin(duration: float) -> None:
        deadline = time.monotonic() + duration + STARTUP
        while not arrivals or arrivals[-1][0] - arrivals[0][0] < duration:
            if dead := [name for name, node in nodes.items() if node.poll() is not None]:
                raise subprocess.SubprocessError(f"{', '.join(dead)} died")
            if time.monotonic() > deadline:
                raise TimeoutError("the graph gives no tracks")
            executor.spin_once(1.0)

    rclpy.init()
    watcher, executor = rclpy.create_node("watcher", namespace="qqstr"), rclpy.get_global_executor()
    watcher.create_subscription(TRACKS.kind, TRACKS.name, note, TRACKS.qos)
    where_is = watcher.create_client(WhereIs, "where_is")
    executor.add_node(watcher)
    spin(SETTLING)
    before = _usage(nodes)
    spin(SETTLING + 1)  # reading the memory maps has delayed this process
    arrivals.clear()
    if asks:
        watcher.create_timer(0.51, ask)
    spin(seconds)
    if asks:
        print(f"{len(waits)} questions: {np.median(waits):.1f} ms in the median, {max(waits):.1f} ms at most")
    after = _usage(nodes)
    watcher.destroy_node()
    rclpy.shutdown()
    return np.array(arrivals), before, after


def _usage(nodes: dict[str, psutil.Popen]) -> np.ndarray:
    """A row a node: wall and CPU seconds, PSS and RSS in MB. PSS counts once a page that processes share."""
    rows = [(time.monotonic(), sum(node.cpu_times()[:2]), node.memory_full_info()) for node in nodes.values()]
    return np.array([(wall, cpu, memory.pss / 1e6, memory.rss / 1e6) for wall, cpu, memory in rows])


def _report(size: str, arrivals: np.ndarray, before: np.ndarray, after: np.ndarray, each_node: bool) -> None:
    duration, latency = np.ptp(arrivals[:, 0]), 1000 * arrivals[:, 1]
    due, fifth = round(duration * FPS) + 1, len(latency) // 5
    cpu = (after - before)[:, 1] / (after - before)[:, 0]
    print(
        f"| {size} | {duration:.0f} s | {due - len(latency)} of {due} "
        f"| {np.median(latency):.1f}, {np.percentile(latency, 99):.1f} ms "
        f"| {np.median(latency[:fifth]):.1f}, {np.median(latency[-fifth:]):.1f} ms | {cpu.sum():.0%} "
        f"| {before[:, 2].sum():.0f}, {after[:, 2].sum():.0f} MB | {after[:, 3].sum():.0f} MB |",
        flush=True,
    )
    for name, share, first, last in zip(EXECUTABLES, cpu, before, after, strict=True) if each_node else ():
        print(f"| {name} | | | | | {share:.0%} | {first[2]:.0f}, {last[2]:.0f} MB | {last[3]:.0f} MB |")


if __name__ == "__main__":
    main(sys.argv[1:])
