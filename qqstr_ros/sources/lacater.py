"""LA-CATER's annotation files, as truth and as perfect perception."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from qqstr_ros.scene.camera import Camera
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters.camera import CameraParameters
from qqstr_ros.scene.source import Source
from qqstr_ros.scene.text import read_text

SNITCH = "small_gold_spl_metal_Spl_0"
_MAX_BYTES = 64 << 20
_MAX_OBJECTS = 100
_FPS = 24.0
_CAMERA = Camera(320, 240, 350.0, 350.0, 159.5, 119.5)
_CAMERA_POSITION = (7.48, -6.51, 5.34)


class PerfectPerception(Source):
    """Exact amodal boxes with class labels and no ids, less the hidden objects."""

    def __init__(self, path: Path, parameters: CameraParameters) -> None:
        annotations = read_annotations(path)
        self._labels = np.array([label_of(name) for name in annotations], dtype=object)
        self._boxes = np.stack(list(annotations.values()), axis=1)  # frame, object, box
        self._shown = ~find_hidden(path, list(annotations), self._boxes) & (self._boxes[..., 2:] > 0).all(axis=2)
        self._camera = _CAMERA.resized(*parameters.size) if parameters.size else _CAMERA
        super().__init__(path.stem, parameters.fps or _FPS, len(self._boxes))

    def __iter__(self) -> Iterator[Frame]:
        for index, (boxes, shown) in enumerate(zip(self._boxes, self._shown, strict=True)):
            order = np.flatnonzero(shown)[np.argsort(boxes[shown, 0], kind="stable")]  # the file's order is an id
            detections = Detections(boxes[order], np.ones(len(order)), self._labels[order].tolist())
            yield Frame(index + 1, index / self.fps, self._camera, detections=detections)


def label_of(name: str) -> str:
    """The class in a name such as large_red_cone_metal_Cone_0: "large red metal cone"."""
    words = name.split("_")
    if name == SNITCH or len(words) < 4:
        return "snitch" if name == SNITCH else name
    size, color, shape, material = words[:4]
    return f"{size} {color} {material} {shape}"


def read_annotations(path: Path) -> dict[str, np.ndarray]:
    """`<video>_bb.json`: each object's name, with its amodal x, y, w, h in every frame."""
    content = _read_json(path)
    try:
        boxes = np.array(list(content.values()), dtype=float)
    except (AttributeError, TypeError, ValueError):
        boxes = np.empty(0)
    if boxes.ndim != 3 or boxes.shape[2] != 4 or len(boxes) > _MAX_OBJECTS:
        raise InputError(f"{path}: expected LA-CATER's boxes: each object's name, with [x, y, w, h] for every frame")
    return dict(zip(content, boxes, strict=True))


def read_state_list(path: Path) -> dict[str, list[int]]:
    """A list such as containment_annotations.txt: each video's name, with its frames counted from 0."""
    lists = {}
    for number, line in enumerate(read_text(path, _MAX_BYTES).splitlines(), 1):
        if words := re.findall(r"[^\s,]+", line):
            if not all(word.isdecimal() for word in words[1:]):
                raise InputError(f"{path}, line {number}: expected a video's name, a tab, and frames with commas")
            lists[words[0]] = [int(word) for word in words[1:]]
    return lists


def find_hidden(path: Path, names: list[str], boxes: np.ndarray) -> np.ndarray:
    """(frames, objects): contained, or with its box inside a nearer one. With no scene file, inside any larger one."""
    hidden, distances = np.zeros(boxes.shape[:2], dtype=bool), -boxes[..., 2] * boxes[..., 3]
    video = f"{path.stem.removesuffix('_bb')}.json"
    folder = path.absolute().parent
    places = (folder / video, folder.parent / folder.name.replace("labels", "scenes") / video)
    if scene := next((place for place in places if place.is_file() and place.name != path.name), None):
        hidden, distances = _read_scene(scene, names, len(boxes))
    low, high = boxes[..., :2], boxes[..., :2] + boxes[..., 2:]
    for cover in range(len(names)):
        inside = ((low >= low[:, [cover]]) & (high <= high[:, [cover]])).all(axis=2)
        hidden |= inside & (distances > distances[:, [cover]])
    return hidden


def _read_scene(path: Path, names: list[str], length: int) -> tuple[np.ndarray, np.ndarray]:
    """From CATER's scene file: whether each object is contained in each frame, and how far it is from the camera."""
    scene = _read_json(path)
    contained, distances = np.zeros((length, len(names)), dtype=bool), np.zeros((length, len(names)))
    try:
        index = {name.split("_", 4)[4]: column for column, name in enumerate(names)}
        for thing in scene["objects"]:
            places = [thing["locations"][str(frame)] for frame in range(length)]
            distances[:, index[thing["instance"]]] = np.linalg.norm(np.subtract(places, _CAMERA_POSITION), axis=1)
        for moves in scene["movements"].values():
            for _, content, _, end in (move for move in moves if move[0] == "_contain"):
                lifts = (start for action, _, start, _ in moves if action == "_pick_place" and start >= end)
                contained[end : min(lifts, default=length) + 1, index[content]] = True
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not the CATER scene file of these boxes ({error!r})") from error
    return contained, distances


def _read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path, _MAX_BYTES))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from error
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
