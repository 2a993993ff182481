"""Questions to a large memory, and what keeping it costs a frame. Run: python -m benchmarks.memory"""

import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.accuracy.page import markdown
from qqstr_ros import Parameters, Pipeline
from qqstr_ros.memory.entries import Entry, Happening, Run
from qqstr_ros.memory.keeper import Keeper
from qqstr_ros.memory.store import Store
from qqstr_ros.perception.words.nouns import NOUNS
from qqstr_ros.scene.facts import Embedding
from qqstr_ros.sim.scenes import make_scene

OBJECTS, EVENTS, LENGTH = 10_000, 1_000_000, 513


def fill(path: Path, rng: np.random.Generator) -> None:
    ids = range(1, OBJECTS + 1)
    with closing(Store(path)) as store:
        entries = [Entry(each, 1, NOUNS[each % len(NOUNS)], color="red", confidence=rng.random()) for each in ids]
        store.put(Run(1, "", wall=time.time(), ended=True), OBJECTS, entries)
        store.put_events([Happening(1, at, at % OBJECTS + 1, "hidden", -1, 1.0, "it went") for at in range(EVENTS)])
        for each in ids:
            store.put_embedding(each, 0, "model", np.r_[rng.normal(0, 1, LENGTH - 1), -3])


def milliseconds(work) -> list[str]:
    spent = []
    for _ in range(20):
        start = time.perf_counter()
        work()
        spent.append(1e3 * (time.perf_counter() - start))
    return [f"{median(spent):.1f}", f"{max(spent):.1f}"]


def main() -> None:
    rng, pipeline = np.random.default_rng(0), Pipeline(Parameters(pose={"hands": 0}))
    run = [pipeline.update(frame) for frame in make_scene("shell_game", 10_000, size=(320, 240)).frames()]
    with tempfile.TemporaryDirectory() as folder:
        fill(path := Path(folder, "memory.sqlite"), rng)
        start = time.perf_counter()
        with closing(Keeper(Store(path))) as keeper:
            rows = [["Opening it", f"{1e3 * (time.perf_counter() - start):.0f}", ""]]
            memory, words = keeper.memory, Embedding("model", np.r_[rng.normal(0, LENGTH**-0.5, LENGTH - 1), 1])
            rows.append(["`where` by id", *milliseconds(lambda: memory.where("77"))])
            rows.append(["`where` in words", *milliseconds(lambda: memory.where("my red mug", words))])
            rows.append(["`where`, when all match", *milliseconds(lambda: memory.where("red"))])
            rows.append(["`history`", *milliseconds(lambda: memory.history(memory.find("mug")[0]))])
            spent = []
            for tracks in run:
                start = time.perf_counter()
                keeper.update(tracks)
                spent.append(1e3 * (time.perf_counter() - start))
                time.sleep(0.01)
            rows.append(["Keeping a frame", f"{median(spent):.2f}", f"{max(spent):.1f}"])
        print(markdown([f"{path.stat().st_size / 1e6:.0f} MB", "Median, ms", "Most, ms"], rows))


if __name__ == "__main__":
    main()
