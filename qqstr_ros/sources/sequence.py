"""A sequence folder, or a detections file on its own."""

import logging
from collections.abc import Iterable, Iterator
from itertools import count, repeat
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.limits import MAX_PICTURE_SIDE
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.source import DEFAULT_FPS, Source, name_of
from qqstr_ros.sources.ahead import read_ahead
from qqstr_ros.sources.boxes import DetectionsFile
from qqstr_ros.sources.rigid import pose_matrix
from qqstr_ros.sources.sidecars import SequenceInfo, read_camera_info, read_poses, read_sequence_info

if TYPE_CHECKING:
    from qqstr_ros.sources.picture_folders import PictureFolders

logger = logging.getLogger(__name__)

_PLACES = {
    "detections": ("detections.csv", "detections.tsv", "detections.txt", "det/det.txt"),
    "color": ("rgb", "img1", "color"),
    "depth": ("depth",),
    "mask": ("mask", "masks"),
    "info": ("seqinfo.ini",),
    "camera": ("camera_info.yaml", "camera_info.yml"),
    "poses": ("poses.txt",),
}
_PICTURE_PARTS = ("color", "depth", "mask")
_COMMON_SIZES = ((320, 240), (640, 480), (1280, 720), (1920, 1080), (3840, 2160))
_OVERHANG = 1.02  # detectors' boxes reach a little past the border


class SequenceSource(Source):
    def __init__(self, path: Path, parameters: CameraParameters) -> None:
        self._parts = _parts_of_folder(path) if path.is_dir() else _parts_of_file(path)
        info = read_sequence_info(self._parts["info"]) if "info" in self._parts else SequenceInfo()
        self._pictures = self._open_pictures()
        self._poses = read_poses(self._parts["poses"]) if "poses" in self._parts else None
        self._boxes = DetectionsFile(self._parts["detections"]) if "detections" in self._parts else None
        self._size = parameters.size
        calibration = read_camera_info(self._parts["camera"]) if "camera" in self._parts else (None, "", ())
        self._camera, self._lens = self._find_camera(info, calibration[0]), calibration[1:]
        self._length = self._find_length(info)
        self._times = None if parameters.fps else self._pose_times()
        measured = DEFAULT_FPS if self._times is None else 1 / float(np.median(np.diff(np.unique(self._times))))
        super().__init__(name_of(path), parameters.fps or info.fps or measured, self._length)

    def __iter__(self) -> Iterator[Frame]:
        camera, fps = self._camera, self.fps
        boxes = repeat(None, self._length) if self._boxes is None else self._boxes.frames(self._length)
        times: Iterable[float] = (index / fps for index in count()) if self._times is None else map(float, self._times)
        poses = repeat(None) if self._poses is None else map(pose_matrix, self._poses[:, 1:])
        frames = (
            Frame(number, time, camera, None, None, None, detections, pose)
            for number, detections, time, pose in zip(count(1), boxes, times, poses, strict=False)
        )
        return (
            self._rectified(frames)
            if self._pictures is None
            else read_ahead(self._with_pictures(frames, self._pictures))
        )

    def _rectified(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        if not any(self._lens[1]):
            return frames
        from qqstr_ros.sources.lens import Lens, rectified

        return (rectified(frame, Lens(*self._lens)) for frame in frames)

    def close(self) -> None:
        if self._boxes:
            self._boxes.close()

    def _open_pictures(self) -> "PictureFolders | None":
        folders = {part: self._parts[part] for part in _PICTURE_PARTS if part in self._parts}
        if not folders:
            return None
        from qqstr_ros.sources.picture_folders import PictureFolders  # boxes alone start sooner without OpenCV

        return PictureFolders(folders)

    def _with_pictures(self, frames: Iterator[Frame], folders: "PictureFolders") -> Iterator[Frame]:
        from qqstr_ros.sources.pictures import resized

        for frame, pictures in zip(frames, folders, strict=True):
            frame.color, frame.depth, frame.mask = (pictures.get(part) for part in _PICTURE_PARTS)
            yield resized(next(self._rectified(iter([frame]))), self._size)

    def _find_camera(self, info: SequenceInfo, calibrated: Camera | None) -> Camera:
        if self._pictures:
            size = self._pictures.size
        else:
            size = self._size or info.size or (calibrated.size if calibrated else self._guess_size())
        if self._boxes and 0 < self._boxes.reach.max() <= 1.5 < min(size):
            raise InputError(f"{self._boxes.path}: every box lies within one pixel; give pixels, not fractions")
        if self._boxes and self._boxes.seems_corners:
            cause = "the 5th and 6th columns look like corners, not sizes"
            raise InputError(
                f"{self._boxes.path}: {cause}; say which with a header: frame,id,x1,y1,x2,y2 or frame,id,x,y,w,h"
            )
        if calibrated is None:
            return Camera.typical(*size)
        if abs(size[0] * calibrated.height / (size[1] * calibrated.width) - 1) > 0.01:
            raise InputError(
                f"{self._parts['camera']}: calibrated for {calibrated.width}x{calibrated.height}, "
                f"which is not the shape of the {size[0]}x{size[1]} pictures"
            )
        return calibrated if size == calibrated.size else calibrated.resized(*size)

    def _guess_size(self) -> tuple[int, int]:
        assert self._boxes is not None
        reach = self._boxes.reach
        fitting = (size for size in _COMMON_SIZES if (reach <= np.multiply(size, _OVERHANG)).all())
        size = next(fitting, (MAX_PICTURE_SIDE, MAX_PICTURE_SIDE))
        logger.warning("%s: no picture size is given, so %dx%d is assumed; set it with --size", self._boxes.path, *size)
        return size

    def _find_length(self, info: SequenceInfo) -> int:
        last_row = self._boxes.last_frame if self._boxes else 0
        posed = 0 if self._poses is None else len(self._poses)
        length = self._pictures.length if self._pictures else max(info.length or posed, last_row)
        if self._boxes and last_row > length:
            raise InputError(f"{self._boxes.path}, frame {last_row}: there are pictures for only {length} frames")
        if self._pictures and info.length and info.length > length:
            raise InputError(f"{self._parts['info']}: seqLength is {info.length}, but there are {length} pictures")
        if self._poses is not None and posed < length:
            raise InputError(f"{self._parts['poses']}: {posed} poses for {length} frames; it needs a line a frame")
        if self._poses is not None and posed > length and self._pictures:
            raise InputError(f"{self._parts['poses']}: {posed} poses for {length} pictures; it needs a line a frame")
        if not length:
            raise InputError(f"{self._parts['detections']}: the table has no rows")
        return length

    def _pose_times(self) -> np.ndarray | None:
        """The stamps in poses.txt, from the first, unless that column only counts the frames."""
        if self._poses is None:
            return None
        steps = np.diff(self._poses[:, 0])
        if (steps < 0).any():
            raise InputError(f"{self._parts['poses']}, pose {np.argmax(steps < 0) + 2}: the time goes back")
        return None if (steps == 0).all() or (steps == 1).all() else self._poses[:, 0] - self._poses[0, 0]


def _parts_of_folder(folder: Path) -> dict[str, Path]:
    parts = _find(folder, _PLACES)
    if not parts.keys() & {"detections", *_PICTURE_PARTS}:
        from qqstr_ros.sources.picture_folders import picture_names

        if not picture_names(folder):
            raise InputError(f"{folder}: no detections.csv, det/det.txt, rgb/, depth/, mask/, pictures or bag is in it")
        parts["color"] = folder
    return parts


def _parts_of_file(path: Path) -> dict[str, Path]:
    """The size and rate of a detections file are in the sequence folder around it, if there is one."""
    folder = path.resolve().parent
    return {**_find(folder.parent if folder.name == "det" else folder, ("info", "camera")), "detections": path}


def _find(folder: Path, parts: Iterable[str]) -> dict[str, Path]:
    entries = {entry.name.lower(): entry for entry in folder.iterdir()}
    entries |= {f"det/{path.name}": path for path in folder.glob("det/det.txt")}
    places = {part: [entries[name] for name in _PLACES[part] if name in entries] for part in parts}
    return {part: found[0] for part, found in places.items() if found}
