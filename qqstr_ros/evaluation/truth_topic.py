"""The truth as a topic: a sensor_msgs/PointCloud2 for each picture, with a point for each object."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.text import suggest
from qqstr_ros.scene.tracks import NO_PARENT, STATE_NAMES
from qqstr_ros.sources import open_source
from qqstr_ros.sources.bag.reader import BagReader
from qqstr_ros.sources.messages import seconds

TOPIC = "/truth"
POINT_FORMATS = ("", "i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8")  # by PointField's datatype
# The truth table's column for each field of a point.
COLUMNS = {"x": "px", "y": "py", "z": "pz", "id": "id", "parent": "parent", "state": "state"} | {
    f"box_{name}": name for name in "xywh"
}
_POINT = np.dtype([(name, "<i4" if name in ("id", "parent", "state") else "<f4") for name in COLUMNS])


def points_of(truth: pd.DataFrame) -> np.ndarray:
    numbered = truth.assign(state=pd.Index(STATE_NAMES).get_indexer(truth["state"]))
    return np.rec.fromarrays([numbered[column] for column in COLUMNS.values()], dtype=_POINT)


def read_truth_topic(path: Path, topic: str) -> tuple[pd.DataFrame, np.ndarray]:
    """A truth table whose frames count the messages, and their times in seconds from the bag's first picture."""
    bag = BagReader(path)
    try:
        clouds = [name for name, kind in bag.types.items() if kind == "PointCloud2"]
        if topic not in clouds:
            hint = suggest(topic, clouds) if clouds else "it has no PointCloud2 topic"
            raise InputError(f"{path}: the truth topic {topic} is not in the bag; {hint}")
        read = [
            (seconds(it.message.header.stamp), _points(it.message, f"{path}, {topic}")) for it in bag.records([topic])
        ]
    finally:
        bag.close()
    has_pictures = any(kind.endswith("Image") for kind in bag.types.values())
    times = np.array([stamp for stamp, _ in read]) - (_first_stamp(path) if has_pictures else read[0][0])
    points = np.concatenate([points for _, points in read])
    if not np.isin(points["state"], np.arange(len(STATE_NAMES))).all():
        raise InputError(f"{path}, {topic}: a state is not one of 0 to {len(STATE_NAMES) - 1}")
    truth = pd.DataFrame({column: points[name] for name, column in COLUMNS.items()}).astype({"id": int, "parent": int})
    frames = np.repeat(np.arange(len(read)) + 1, [len(points) for _, points in read])
    return truth.assign(frame=frames, state=STATE_NAMES[points["state"]]), times


def _first_stamp(path: Path) -> float:
    with open_source(path) as source:
        return (next(iter(source)).stamp or 0) / 1e9


def _points(cloud: Any, place: str) -> np.ndarray:
    """Only the id and the box are needed. With no state, an object is visible."""
    fields = {field.name: field for field in cloud.fields if field.name in COLUMNS}
    if lacking := [name for name in COLUMNS if name.startswith(("id", "box")) and name not in fields]:
        raise InputError(f"{place}: the points lack the fields {', '.join(lacking)}")
    points = np.zeros(cloud.width * cloud.height, _POINT)
    points[["x", "y", "z", "parent"]] = (np.nan, np.nan, np.nan, NO_PARENT)
    try:
        for name, field in fields.items() if len(points) else ():
            kind = "<>"[cloud.is_bigendian] + POINT_FORMATS[field.datatype]
            points[name] = np.ndarray(len(points), kind, cloud.data, field.offset, (cloud.point_step,))
    except (IndexError, TypeError, ValueError) as error:
        raise InputError(f"{place}: the points do not fit their fields ({error})") from error
    return points


def on_stamps(tracks: pd.DataFrame, stamps: np.ndarray) -> pd.DataFrame:
    """The tracks renumbered as the truth's messages, so that a dropped frame shifts nothing."""
    if "time" not in tracks:
        return tracks
    half_period = np.median(np.diff(stamps)) / 2 if len(stamps) > 1 else np.inf
    messages = pd.DataFrame({"time": stamps, "message": np.arange(len(stamps)) + 1}).sort_values("time")
    times = tracks[["frame", "time"]].drop_duplicates("frame").sort_values("time")
    nearest = pd.merge_asof(messages, times, on="time", direction="nearest", tolerance=abs(half_period))
    if nearest["frame"].isna().all():
        raise InputError("no stamp of the truth topic is a time of the run; was it made from this bag, without --fps?")
    paired = tracks.merge(nearest[["frame", "message"]].dropna().astype(int), on="frame")
    return paired.assign(frame=paired["message"]).sort_values(["frame", "id"], ignore_index=True)
