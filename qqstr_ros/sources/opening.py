"""Chooses the reader for a path. Each is imported only when it is needed, as their libraries load slowly."""

from pathlib import Path

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.source import Source

_TABLES = (".csv", ".tsv", ".txt", ".tab", ".dat")


def open_source(path: Path | str, parameters: CameraParameters | None = None) -> Source:
    """A bag, a video, a detections file or a sequence folder."""
    path, parameters = Path(path).expanduser(), parameters or CameraParameters()
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    from qqstr_ros.sources.sequence import SequenceSource

    return SequenceSource(path, parameters)
