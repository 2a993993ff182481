"""LA-CATER's annotation files, as truth and as perfect perception."""

import json
import re
from pathlib import Path

import numpy as np

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import MAX_BOXES_A_FRAME
from qqstr_ros.scene.text import read_text

SNITCH = "small_gold_spl_metal_Spl_0"
_MAX_BYTES = 64 << 20


def read_annotations(path: Path) -> dict[str, np.ndarray]:
    """`<video>_bb.json`: each object's name, with its amodal x, y, w, h in every frame."""
    try:
        content = json.loads(read_text(path, _MAX_BYTES))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from error
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
    try:
        boxes = np.array(list(content.values()), dtype=float)
    except (AttributeError, TypeError, ValueError):
        boxes = np.empty(0)
    if boxes.ndim != 3 or boxes.shape[2] != 4 or len(boxes) > MAX_BOXES_A_FRAME:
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
