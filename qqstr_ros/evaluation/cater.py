"""CATER's own measure, the snitch's last cell on a 6x6 grid, and LA-CATER's annotations as a truth table."""

from pathlib import Path

import numpy as np
import pandas as pd

from qqstr_ros.evaluation.matching import BOX
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.tracks import NO_PARENT
from qqstr_ros.sim.body import look_at
from qqstr_ros.sim.cater import CAMERA, EYE, SNITCH_RADIUS
from qqstr_ros.sources.lacater import SNITCH, find_hidden, read_annotations, read_state_list

PAD = 1.0  # LA-CATER's evaluator adds it to widths and heights
_CELLS = np.stack(np.meshgrid(np.arange(6) - 2.5, np.arange(6) - 2.5), axis=-1).reshape(-1, 2)
_LISTS = "containment_and_occlusions"


def cells_near(box: np.ndarray) -> np.ndarray:
    """The 36 classes, nearest first, for a snitch that rests on the floor in this box of the standard camera."""
    view = look_at(EYE, (0, 0, 0))
    ray = view[:3, :3] @ CAMERA.lift(box[:2] + box[2:] / 2 - 0.5, np.array(1.0))
    spot = EYE + ray * (SNITCH_RADIUS - EYE[2]) / ray[2]
    return np.linalg.norm(_CELLS - spot[:2], axis=1).argsort()


def score_grid(rows: pd.DataFrame) -> dict[str, float]:
    """From the snitch's rows of `compare`. Its true cell comes from its true box, as the estimate from the track's."""
    if rows.empty:
        return {"top_1": np.nan, "top_5": np.nan}
    last = rows.iloc[-1]
    box = last[[f"{name}_track" for name in BOX]].to_numpy(float)
    ranked = cells_near(box).tolist() if np.isfinite(box).all() else []
    cell = cells_near(last[BOX].to_numpy(float))[0]
    return {"top_1": 100.0 * (cell in ranked[:1]), "top_5": 100.0 * (cell in ranked[:5])}


def read_lacater(path: Path) -> pd.DataFrame:
    """From `<video>_bb.json`. The snitch is id 1, and its states come from the data set's lists, if found."""
    annotations = read_annotations(path)
    if SNITCH not in annotations:
        raise InputError(f"{path}: there is no {SNITCH} in it")
    names = sorted(annotations, key=lambda name: name != SNITCH)
    boxes = np.stack([annotations[name] for name in names], axis=1)
    states = np.where(find_hidden(path, names, boxes), "occluded", "visible").astype(object)
    if (listed := _listed_states(path, len(boxes))) is not None:
        states[:, 0] = listed
    states[(boxes[..., 2:] <= 0).any(axis=2)] = "out_of_view"
    frames, ids = np.indices(states.shape).reshape(2, -1) + 1
    table = pd.DataFrame({"frame": frames, "id": ids, **dict(zip(BOX, boxes.reshape(-1, 4).T, strict=True))})
    return table.assign(state=states.ravel(), parent=NO_PARENT, px=np.nan, py=np.nan, pz=np.nan)


def _listed_states(path: Path, length: int) -> np.ndarray | None:
    here = path.absolute().parent
    lists = {
        "visible": "visibility_rate_gt_0.txt",
        "contained": "containment_annotations.txt",
        "carried": "containment_with_move_annotations.txt",
    }
    folders = [
        folder for folder in (here, here / _LISTS, here.parent / _LISTS) if (folder / lists["visible"]).is_file()
    ]
    if not folders:
        return None
    states = np.full(length, "occluded", dtype=object)
    for state, name in lists.items():
        frames = read_state_list(folders[0] / name).get(path.stem.removesuffix("_bb"), [])
        states[np.isin(np.arange(length), frames)] = state
    return states
