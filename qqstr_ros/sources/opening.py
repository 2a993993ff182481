"""Chooses the reader for a path. Each is imported only when it is needed, as their libraries load slowly."""

import re
from pathlib import Path

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.source import Source

_TABLES = (".csv", ".tsv", ".txt", ".tab", ".dat")
_BAGS = (".bag", ".mcap", ".db3")


def open_source(path: Path | str, parameters: CameraParameters | None = None) -> Source:
    """A bag, a video, a detections file or a sequence folder."""
    path, parameters = Path(path).expanduser(), parameters or CameraParameters()
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"{path}: not a plain file or folder")
    if bag := _bag_at(path):
        return _open_bag(bag, parameters)
    if path.is_dir() or path.suffix.lower() in _TABLES:
        from qqstr_ros.sources.sequence import SequenceSource

        return SequenceSource(path, parameters)
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path}: a workbook cannot be read; save its sheet as CSV")
    if path.suffix.lower() == ".json":
        from qqstr_ros.sources.lacater import PerfectPerception

        return PerfectPerception(path, parameters)
    from qqstr_ros.sources.video import VideoSource

    return VideoSource(path, parameters)


def _bag_at(path: Path) -> Path | None:
    if path.is_file():
        return path.parent if path.name == "metadata.yaml" else path if path.suffix in _BAGS else None
    storage = [entry for entry in path.iterdir() if {".mcap", ".db3"} & set(entry.suffixes)]
    if storage and (path / "metadata.yaml").is_file():
        return path
    # A recorder that was killed leaves no metadata, and files that differ only in their number.
    names = {re.sub(r"_\d+$", "", entry.stem) for entry in storage_files(path)}
    has_sequence = any(entry.is_dir() or entry.suffix.lower() in _TABLES for entry in path.iterdir())
    return path if len(names) == 1 and (path.name.startswith(tuple(names)) or not has_sequence) else None


def storage_files(folder: Path) -> list[Path]:
    """Those of a ROS 2 bag."""
    return sorted(entry for entry in folder.iterdir() if entry.suffix in (".mcap", ".db3"))


def _open_bag(path: Path, parameters: CameraParameters) -> Source:
    from qqstr_ros.sources.bag.reader import BagReader
    from qqstr_ros.sources.bag.sdk import SdkRecording, is_sdk_recording
    from qqstr_ros.sources.bag.source import BagSource
    from qqstr_ros.sources.bag.topics import TopicFinder

    bag = BagReader(path)
    try:
        if is_sdk_recording(bag):
            return SdkRecording(bag, parameters)
        return BagSource(bag, parameters, TopicFinder(bag, parameters).find())
    except BaseException:
        bag.close()
        raise
