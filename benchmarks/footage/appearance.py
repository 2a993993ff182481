"""Which appearance tells real things apart: is another view of a thing nearer than a view of another thing?"""

from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.footage.recordings import entries, path_of
from qqstr_ros.perception.appearance.color import describe
from qqstr_ros.perception.appearance.embedding import Embedding
from qqstr_ros.perception.regions import cells_of
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.frame import Frame
from qqstr_ros.sources import open_source

View = tuple[Frame, np.ndarray]


def labelled_things() -> Iterator[list[View]]:
    for part in ("clips", "sequences"):
        for entry in (entry for entry in entries(part) if not entry.get("rendered")):
            things = entry.get("objects") or [entry]
            things = [[it for it in thing["checkpoints"] if it["state"] == "visible"] for thing in things]
            things[0] += [{"frame": 1, "box": entry["target"]}] if part == "clips" else []
            wanted = {point["frame"] for points in things for point in points}
            frames = {frame.number: frame for frame in open_source(path_of(part, entry)) if frame.number in wanted}
            yield from ([(frames[it["frame"]], np.array([it["box"]], float)) for it in points] for points in things)


def by_color(frame: Frame, box: np.ndarray) -> np.ndarray:
    own, colors, _ = cells_of(Detections(box), frame)
    return describe(colors, own)


def rows(weights: list[str]) -> Iterator[list[str]]:
    things = list(labelled_things())
    owners = np.repeat(np.arange(len(things)), [len(views) for views in things])
    same = owners[:, None] == owners
    kinds: dict[str, Callable[[Frame, np.ndarray], np.ndarray]] = {"color": by_color}
    for folder in ("", *weights):
        embed = Embedding("auto", folder)
        kinds[f"neural {folder}".strip()] = lambda frame, box, embed=embed: embed(frame.color, box)
    for name, kind in kinds.items():
        vectors = np.concatenate([kind(*view) for views in things for view in views])
        distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
        pairs = np.argwhere(same & ~np.eye(len(same), dtype=bool))
        first = np.mean([distances[row, column] < distances[row, ~same[row]].min() for row, column in pairs])
        near, far = (distances[tuple(pairs.T)] < 0.3).mean(), (distances[~same] > 0.6).mean()
        yield [f"`{name}`", *(f"{100 * share:.0f}" for share in (first, near, far))]
