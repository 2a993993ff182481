"""After a run with no words given: is the right object the first answer, and is there none for what was not there?"""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.footage.recordings import scorer
from qqstr_ros import Frame, Parameters, Pipeline
from qqstr_ros.perception.words.model import zero_shot

# None of these was used to set a threshold.
ABSENT = (
    "violin",
    "watermelon",
    "paint roller",
    "soccer ball",
    "candle",
    "sunglasses",
    "toy train",
    "ice cream",
    "wrench",
    "elephant",
)


class Remembering:
    """A default pipeline with a memory, which counts the answers to its recordings' words."""

    def __init__(self) -> None:
        self.counts = Counter[str]()

    def __call__(self, frames: list[Frame], entry: dict[str, Any], follow: Any) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            parameters = Parameters(sra={"memory": str(Path(folder, "memory"))})
            with Pipeline(parameters) as pipeline:
                rows, alarms = follow(pipeline, frames)
                model, memory = zero_shot(parameters.detector.words_model, "auto"), pipeline.memory
                for thing in (each for each in entry["objects"] if "words" in each):
                    first = [str(each.id) for each in memory.find(thing["words"], model.embed(thing["words"]))[:1]]
                    boxes = [(rows[it["frame"]].get(key), it["box"]) for it in thing["checkpoints"] for key in first]
                    right = any(row and scorer()["iou"](row["box"], box) > 0.4 for row, box in boxes)
                    self.counts.update(words=1, words_right=int(right))
                    if not right:
                        print(
                            f"{entry['name']}: {'wrong' if first else 'no'} answer for {thing['words']!r}", flush=True
                        )
                for words in ABSENT:
                    self.counts.update(absent=1, absent_right=int(not memory.find(words, model.embed(words))))
        return rows, alarms
