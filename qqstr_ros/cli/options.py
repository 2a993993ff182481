"""The options that commands share, and the parameters that they stand for."""

import argparse
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

from qqstr_ros.cli.jobs import add_jobs_arguments
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.limits import MAX_FPS, MAX_PICTURE_SIDE, MIN_FPS

if TYPE_CHECKING:
    from qqstr_ros.scene.parameters import Parameters

DETECTORS = ("auto", "masks", "segmenter", "depth", "neural", "motion", "external")


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    """Every option of `track` and `replay`."""
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="INPUT", help="a bag, a video, a detections file or a sequence folder"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="results go to DIR/<input's name>/"
    )
    parser.add_argument(
        "--target",
        type=_box,
        action="append",
        metavar="X,Y,W,H",
        help="an object to follow from the first frame, in pixels; may be repeated",
    )
    parser.add_argument(
        "--find", action="append", metavar="WORDS", help="follow what these words describe; may be repeated"
    )
    parser.add_argument(
        "--memory", type=Path, metavar="FILE", help="start from what this file knows, and leave in it what is known"
    )
    parser.add_argument(
        "--size",
        type=parse_size,
        metavar="WxH",
        help="the picture size of a detections file; pictures are scaled to it",
    )
    parser.add_argument("--fps", type=parse_fps, metavar="N", help="frames a second, in place of the input's own times")
    add_settings_arguments(parser)
    add_output_arguments(parser)
    add_jobs_arguments(parser)


def add_settings_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--detector",
        choices=DETECTORS,
        metavar="NAME",
        help=f"auto (the default: the best that the input and the install allow), {', '.join(DETECTORS[1:])}",
    )
    parser.add_argument("--config", type=Path, metavar="FILE", help="a ROS parameters file; options override it")
    parser.add_argument("--weights", type=Path, metavar="DIR", help="weights that `qqstr train` made")


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hindsight", action="store_true", help="rewrite the past from the hypothesis that won")
    parser.add_argument("--video", action="store_true", help="also write video.mp4, with hidden objects drawn dashed")
    parser.add_argument("--report", action="store_true", help="also write report.html, one self-contained page")
    parser.add_argument("--mot", action="store_true", help="also write mot.txt, the visible rows for TrackEval")


def parameters_from(arguments: argparse.Namespace) -> "Parameters":
    """The defaults, then the --config file, then whichever of the options above the command has."""
    from qqstr_ros.scene.parameters import Parameters
    from qqstr_ros.scene.parameters.file import load_parameters, names_of, validate

    given = {name: value for name, value in vars(arguments).items() if value is not None}
    settings = (load_parameters(given["config"]) if "config" in given else Parameters()).model_dump(exclude_unset=True)
    changes = {node: settings.setdefault(node, {}) for node in Parameters.model_fields}
    if "size" in given:
        changes["camera"]["width"], changes["camera"]["height"] = given["size"]
    if "fps" in given:
        changes["camera"]["fps"] = given["fps"]
    if "detector" in given:
        changes["detector"]["detector"] = given["detector"]
    if "target" in given:
        changes["detector"]["targets"] = [number for box in given["target"] for number in box]
    if "find" in given:
        changes["detector"]["find"] = given["find"]
    for node in filter(lambda node: "memory" in names_of(node), changes):  # a robot's settings may name its own
        is_wanted = "memory" in given and str(given["memory"]).casefold() != "none"
        changes[node]["memory"] = str(given["memory"].expanduser().absolute()) if is_wanted else "none"
    if "weights" in given:
        if not any(given["weights"].glob("*.onnx")):
            raise InputError(f"{given['weights']}: not a folder of weights (*.onnx) from `qqstr train`")
        for node in filter(lambda node: "weights" in names_of(node), changes):
            changes[node]["weights"] = str(given["weights"].resolve())
    return validate(changes, "options")


def _box(text: str) -> tuple[float, ...]:
    try:
        x, y, w, h = box = tuple(float(word) for word in re.split(r"[,;\s]+", text.strip("()[] ")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not four numbers, such as 363,427,73,73") from None
    if not (math.isfinite(x + y + w + h) and w > 0 and h > 0):
        raise argparse.ArgumentTypeError(f"'{text}' needs a width and a height above 0")
    return box


def parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7*,]\s*(\d{1,9})\s*", text)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size, such as 640x480")
    if not all(1 <= int(side) <= MAX_PICTURE_SIDE for side in match.groups()):
        raise argparse.ArgumentTypeError(f"'{text}' is beyond the limit of 1 to {MAX_PICTURE_SIDE} pixels a side")
    return int(match[1]), int(match[2])


def parse_fps(text: str) -> float:
    try:
        fps = float(text.replace(",", "."))
    except ValueError:
        fps = math.nan
    if not MIN_FPS <= fps <= MAX_FPS:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from {MIN_FPS} to {MAX_FPS:.0f}")
    return fps
