"""Puts a scene on disk, whole or not at all."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from qqstr_ros.evaluation.violations import ANSWER_SUFFIX, Answer
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.sim.bag import write_bag
from qqstr_ros.sim.folder import write_folder, write_truth
from qqstr_ros.sim.scene import Scene


def export(scene: Scene, frames: Iterable[Frame], output: Path, bag: bool, answer: Answer | None = None) -> Path:
    """Write output/<name>/ with <name>.truth.csv beside it, and the answer if it has one. Returns the folder."""
    for suffix in ("", ".truth.csv", ANSWER_SUFFIX):
        if (taken := output / f"{scene.name}{suffix}").exists():
            raise InputError(f"{taken}: already there; remove it or choose another output folder")
    if output.is_file():
        raise InputError(f"{output}: cannot be the output folder: it is a file")
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=output) as name:
        hidden = Path(name)
        (write_bag if bag else write_folder)(scene, frames, hidden / scene.name)
        write_truth(scene, hidden / f"{scene.name}.truth.csv")
        if answer:
            (hidden / f"{scene.name}{ANSWER_SUFFIX}").write_text(answer.model_dump_json() + "\n")
        for path in sorted(hidden.iterdir(), key=Path.is_dir):
            path.replace(output / path.name)
    return output / scene.name
