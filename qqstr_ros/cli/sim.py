"""`qqstr sim`: simulated scenes with their truth."""

import argparse
from functools import partial
from pathlib import Path

from qqstr_ros.cli.console import progress, say
from qqstr_ros.cli.jobs import add_jobs_arguments, spread
from qqstr_ros.cli.options import parse_fps, parse_size
from qqstr_ros.scene.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "family",
        nargs="?",
        default="shell_game",
        metavar="FAMILY",
        help="shell_game (the default), nesting, tabletop (every story in turn), cater, or another from --list",
    )
    parser.add_argument("--list", action="store_true", help="name every family, and make nothing")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("out/sim"), metavar="DIR", help="where scenes go (default: out/sim)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the first scene")
    parser.add_argument("--count", type=int, default=1, metavar="N", help="scenes to make, from consecutive seeds")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--boxes", choices=("exact", "mild", "harsh"), help="no pictures: the boxes of such a detector")
    form.add_argument("--bag", action="store_true", help="a ROS 2 bag with realsense-ros topics and /truth")
    parser.add_argument("--noise", action="store_true", help="add a D435's noise to depth and colour")
    parser.add_argument("--no-masks", action="store_true", help="colour and depth only")
    table = parser.add_argument_group("scenes on the table")
    table.add_argument("--size", type=parse_size, metavar="WxH", help="of the pictures (default: by seed)")
    table.add_argument("--fps", type=parse_fps, metavar="N", help="frames a second (default: by seed)")
    table.add_argument("--roaming", action="store_true", help="the camera sways and looks away, and its poses drift")
    table.add_argument("--seconds", type=float, metavar="S", help="of work, or away from the drawer (default: 600)")
    table.add_argument("--hard", action="store_true", help="print, clutter, a robot's arm and a real camera's faults")
    add_jobs_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qqstr_ros.sim.scenes import FAMILIES

    if arguments.count < 1:
        raise InputError(f"--count must be 1 or more, not {arguments.count}")
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    for line in FAMILIES if arguments.list else spread(partial(_make, arguments), seeds, arguments, "scenes"):
        say(line)
    return 0


def _make(arguments: argparse.Namespace, seed: int) -> str:
    from qqstr_ros.sim.export import export
    from qqstr_ros.sim.scenes import answer_of, make_scene

    scene = make_scene(
        arguments.family, seed, arguments.size, arguments.fps, arguments.roaming, arguments.seconds, arguments.hard
    )
    frames = scene.frames(arguments.boxes, masks=not arguments.no_masks, noise=arguments.noise)
    shown = progress(frames, scene.length, scene.name, "frames") if arguments.count == 1 else frames
    folder = export(scene, shown, arguments.output, arguments.bag, answer_of(arguments.family, seed))
    return f"{folder}: {scene.length:,} frames of {scene.camera.width}x{scene.camera.height} at {scene.fps:g} Hz"
