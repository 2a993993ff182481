"""The truth table of a scene."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from qqstr_ros.scene.tracks import NO_PARENT, STATE_NAMES, State
from qqstr_ros.sim.body import BACKGROUND, MOMENT, Body

_STILL = 0.005  # metres a second; slower than this is at rest


def by_object(bodies: Sequence[Body], moments: np.ndarray) -> np.ndarray:
    """(frames, highest id + 1) of MOMENT: that of each object's first body present."""
    objects = np.zeros((len(moments), max(body.id for body in bodies) + 1), MOMENT)
    for index, body in reversed(list(enumerate(bodies))):
        if body.id != BACKGROUND:
            present = moments["present"][:, index]
            objects[present, body.id] = moments[present, index]
    return objects


def states_of(objects: np.ndarray, sights: np.ndarray, fps: float) -> np.ndarray:
    steps = np.diff(objects["position"], axis=0, prepend=objects["position"][:1])
    moving = np.linalg.norm(steps, axis=-1) * fps > _STILL
    held = objects["holder"] > 0
    carried = held & moving & np.take_along_axis(moving, objects["holder"].astype(int), axis=1)
    return np.select(
        [sights["amodal"][..., 2] == 0, sights["visible"][..., 2] > 0, carried, held],
        [State.OUT_OF_VIEW, State.VISIBLE, State.CARRIED, State.CONTAINED],
        State.OCCLUDED,
    )


def truth_table(
    objects: np.ndarray, sights: np.ndarray, labels: np.ndarray, to_fixed: np.ndarray, fps: float
) -> pd.DataFrame:
    """A row for each object in each frame in which it exists. `to_fixed` takes the world to the tracks' frame."""
    states = states_of(objects, sights, fps)
    parents = np.where(states == State.OCCLUDED, sights["cover"], 0)
    parents = np.where(objects["holder"] > 0, objects["holder"], parents)
    centers = np.einsum("fij,fnj->fni", to_fixed[:, :3, :3], objects["position"]) + to_fixed[:, None, :3, 3]
    rows = np.nonzero(objects["present"])
    return pd.DataFrame(
        {
            "frame": rows[0] + 1,
            "id": rows[1],
            "label": labels[rows[1]],
            **dict(zip("xywh", sights["amodal"][rows].T, strict=True)),
            "state": STATE_NAMES[states[rows]],
            "parent": np.where(parents[rows] > 0, parents[rows], NO_PARENT),
            **dict(zip(("px", "py", "pz"), centers[rows].T.round(4), strict=True)),
        }
    )
