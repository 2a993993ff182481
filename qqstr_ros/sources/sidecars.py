"""The small files of a sequence folder: seqinfo.ini, camera_info.yaml and poses.txt."""

import configparser
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import MAX_FPS, MAX_FRAME_NUMBER, MAX_PICTURE_SIDE, MIN_FPS, require_picture_size
from qqstr_ros.scene.text import read_text, read_yaml, suggest
from qqstr_ros.sources.table import Table

_RANGES = {
    "framerate": (MIN_FPS, MAX_FPS),
    "seqlength": (1, MAX_FRAME_NUMBER),
    "imwidth": (1, MAX_PICTURE_SIDE),
    "imheight": (1, MAX_PICTURE_SIDE),
}
_POSE_ORDER = ("time", "tx", "ty", "tz", "qx", "qy", "qz", "qw")


@dataclass(frozen=True, slots=True)
class SequenceInfo:
    fps: float | None = None
    length: int | None = None
    size: tuple[int, int] | None = None


def read_sequence_info(path: Path) -> SequenceInfo:
    entries = _read_ini(path)
    for name in entries.keys() - _RANGES.keys():
        # Other programs add entries of their own, so only a near miss of one that is absent counts as a slip.
        hint = suggest(name, _RANGES.keys() - entries.keys())
        if hint.startswith("did") and name not in ("name", "imdir", "imext"):
            raise InputError(f"{path}: '{name}' is not a setting; {hint}")
    values = {name: _number(path, name, entries[name]) for name in _RANGES if entries.get(name)}
    if ("imwidth" in values) != ("imheight" in values):
        raise InputError(f"{path}: give both imWidth and imHeight, or neither")
    return SequenceInfo(
        fps=values.get("framerate"),
        length=int(values["seqlength"]) if "seqlength" in values else None,
        size=(int(values["imwidth"]), int(values["imheight"])) if "imwidth" in values else None,
    )


def _read_ini(path: Path) -> dict[str, str]:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    lines = [line.strip() for line in read_text(path).splitlines()]
    try:
        parser.read_file(["[ ]", *lines])  # a section for entries that have none
    except configparser.ParsingError as error:
        raise InputError(f"{path}, line {error.errors[0][0] - 1}: expected 'name=value'") from error
    except (configparser.DuplicateOptionError, configparser.DuplicateSectionError) as error:
        raise InputError(f"{path}, line {(error.lineno or 1) - 1}: this name is given twice") from error
    return {name: value.strip("\"'") for section in parser.values() for name, value in section.items()}


def _number(path: Path, name: str, text: str) -> float:
    low, high = _RANGES[name]
    whole = name != "framerate"
    plain = re.sub(r"[.,\s'](?=\d{3}(\D|$))", "", text) if whole else text.replace(",", ".")
    try:
        value = float(plain)
    except ValueError:
        raise InputError(f"{path}: {name} is '{text:.40}', which is not a number") from None
    if not low <= value <= high or (whole and not value.is_integer()):
        raise InputError(f"{path}: {name} is {text}; it must be a {'whole ' * whole}number from {low:,} to {high:,}")
    return value


def read_camera_info(path: Path) -> tuple[Camera, str, tuple[float, ...]]:
    """The camera, and its lens's model and coefficients, from the calibration tool's file or a saved CameraInfo."""
    content = {str(name).lower(): value for name, value in read_yaml(path).items()}

    def numbers(count: int, *names: str) -> np.ndarray:
        value = next((content[name] for name in names if name in content), None)
        if value is None:
            raise InputError(f"{path}: {names[0]} is missing")
        entries = value.get("data") if isinstance(value, dict) else value
        try:
            return np.array(_flat(entries), dtype=float).reshape(count)
        except (TypeError, ValueError):
            wanted = {1: "a number", -1: "numbers"}.get(count, f"{count} numbers")
            raise InputError(f"{path}: {names[0]} must be {wanted}") from None

    (width,), (height,) = numbers(1, "image_width", "width"), numbers(1, "image_height", "height")
    require_picture_size(width, height, path)
    matrix = numbers(9, "camera_matrix", "k")
    if not (np.isfinite(matrix).all() and matrix[0] > 0 and matrix[4] > 0 and matrix[6] == matrix[7] == 0):
        raise InputError(f"{path}: camera_matrix must be [fx, 0, cx, 0, fy, cy, 0, 0, 1], with fx and fy above 0")
    names = [name for name in ("distortion_coefficients", "d") if content.get(name)]
    coefficients = tuple(numbers(-1, *names).tolist()) if names else ()
    return Camera.from_matrix(int(width), int(height), matrix), str(content.get("distortion_model", "")), coefficients


def _flat(value: Any) -> list[float]:
    """A number, a list or a list of rows. It goes no deeper, where YAML's aliases could multiply without end."""
    rows = [row if isinstance(row, list) else [row] for row in (value if isinstance(value, list) else [value])]
    return [float(entry) for row in rows[:16] for entry in row[:10]]


def read_poses(path: Path) -> np.ndarray:
    """(n, 8) rows of time, tx, ty, tz, qx, qy, qz, qw."""
    table = Table(path, _POSE_ORDER, needed=len(_POSE_ORDER), key=("qx", "qy", "qz", "qw"))
    table.require(*_POSE_ORDER)
    if not table.layout.header and table.layout.width > len(_POSE_ORDER) + 1:
        raise InputError(f"{path}, line {table.layout.skipped + 1}: expected the 8 numbers {' '.join(_POSE_ORDER)}")
    blocks = [np.empty((0, len(_POSE_ORDER)))]
    for rows in table:
        poses = np.column_stack([rows.numbers(name) for name in _POSE_ORDER])
        if (wrong := ~np.isfinite(poses).all(axis=1)).any():
            rows.refuse(wrong, "a number is not finite")
        if (wrong := np.abs(np.linalg.norm(poses[:, 4:], axis=1) - 1) > 0.05).any():
            rows.refuse(wrong, "qx qy qz qw is not a unit quaternion")
        blocks.append(poses)
    return np.concatenate(blocks)
