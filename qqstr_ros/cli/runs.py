"""Takes inputs to output folders. `track`, `replay` and `demo` differ only in what follows the objects."""

import argparse
import logging
import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from pathlib import Path

from qqstr_ros.cli.console import FAILURES, complain, progress, say
from qqstr_ros.cli.jobs import is_parallel, spread
from qqstr_ros.cli.options import parameters_from
from qqstr_ros.outputs.run import RunWriter, Tally
from qqstr_ros.outputs.story import Story
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.source import Source, name_of
from qqstr_ros.scene.tracks import Tracks
from qqstr_ros.sources import open_source

logger = logging.getLogger(__name__)

# Yields each frame with its tracks, in order, and adds to the tally.
Follow = Callable[[Source, Parameters, Tally], Generator[tuple[Frame, Tracks], None, None]]


@dataclass(frozen=True, slots=True)
class Job:
    """How to treat each input."""

    follow: Follow
    parameters: Parameters
    hindsight: bool
    video: bool
    report: bool
    mot: bool
    show_progress: bool = True
    inputs: tuple[Path, ...] = ()  # all that the command reads

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace, follow: Follow) -> "Job":
        outputs = (arguments.hindsight, arguments.video, arguments.report, arguments.mot)
        return cls(follow, parameters_from(arguments), *outputs)


def run_inputs(arguments: argparse.Namespace, follow: Follow) -> int:
    """One bad input does not stop the others. Returns the exit status."""
    plan = _plan(arguments.inputs, arguments.output)
    if arguments.memory and is_parallel(plan, arguments):
        raise InputError("--memory takes the inputs one after the other; leave out --jobs and --backend")
    job = replace(Job.from_arguments(arguments, follow), show_progress=not is_parallel(plan, arguments))
    job = replace(job, inputs=tuple(path.absolute() for path in arguments.inputs))
    if arguments.backend != "loky":  # a cluster's workers have another working folder
        plan = [(path.absolute(), folder.absolute()) for path, folder in plan]
    status = 0
    for result in spread(partial(_run_input, job), plan, arguments):
        if isinstance(result, BaseException):
            status = max(status, complain(result))
        else:
            for line in result:
                say(line)
    return status


def run_source(source: Source, folder: Path, job: Job) -> list[str]:
    """Write the source's results to the folder, and return the lines that tell what happened."""
    story = Story()
    writer = RunWriter(folder, source.fps, video=job.video, report=job.report, mot=job.mot, inputs=job.inputs)
    with writer, closing(job.follow(source, job.parameters, writer.tally)) as followed:
        results = progress(followed, source.length, folder.name, "frames") if job.show_progress else followed
        for frame, tracks in _with_hindsight(results, source, job, writer.tally) if job.hindsight else results:
            writer.add(frame, tracks)
            story.add(tracks)
        writer.tally.dropped.update(source.dropped)
    summary = writer.summary
    if dropped := summary["dropped"]:
        logger.warning("%s: dropped %s", source.name, ", ".join(f"{count:,} ({why})" for why, count in dropped.items()))
    counts = ", ".join(_counted(summary[name], name) for name in ("frames", "objects", "violations"))
    return [f"{folder}{os.sep}: {counts}", *(f"  {line}" for line in story.lines())]


def _plan(inputs: list[Path], output: Path) -> list[tuple[Path, Path]]:
    """Each input with its folder. What can be refused at once is, before hours are spent on the others."""
    names: dict[str, Path] = {}
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        name = name_of(path)
        if name in names:
            raise InputError(f"{names[name]} and {path} would both be written to {output / name}; run them apart")
        names[name] = path
    return [(path, output / name) for name, path in names.items()]


def _run_input(job: Job, paths: tuple[Path, Path]) -> list[str] | BaseException:
    path, folder = paths
    try:
        with open_source(path, job.parameters.camera) as source:
            return run_source(source, folder, job)
    except FAILURES as error:
        if isinstance(error, OSError) and not error.filename:
            error.filename = folder
        named = not isinstance(error, InputError) or path.name in str(error)
        return error if named else InputError(f"{path}: {error}")


def _with_hindsight(
    results: Iterable[tuple[Frame, Tracks]], source: Source, job: Job, tally: Tally
) -> Iterable[tuple[Frame, Tracks]]:
    """Only the tracks are kept meanwhile. Pictures are read again if they are to be drawn on."""
    from qqstr_ros.sra.hindsight import rewrite

    first: list[Frame] = []

    def online() -> Iterable[Tracks]:
        for frame, tracks in results:
            seen, first[:] = tracks.evidence, first or [frame]
            tally.checked |= seen.shows_empty_space
            yield replace(tracks, evidence=Detections(seen.boxes, camera=seen.camera, pose=seen.fixed_pose))

    pictures = None
    for tracks in rewrite(online()):
        pictures = pictures or (iter(source) if job.video or job.report else repeat(first[0]))
        yield next(pictures), tracks


def _counted(count: int, plural: str) -> str:
    return f"{count:,} {plural[:-1] if count == 1 else plural}"
