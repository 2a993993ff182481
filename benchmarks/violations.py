"""The figures of docs/expectations.md. Run: python -m benchmarks.violations [PART...] [--cache DIR]"""

import argparse
import json
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, fields, replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from qqstr_ros import Camera, Detections, Frame, Parameters, Tracker
from qqstr_ros.evaluation.violations import Alarm, Answer, Outcome, score
from qqstr_ros.perception.stage import Perception
from qqstr_ros.pipeline import Pipeline
from qqstr_ros.scene.events import Expectation, Kind
from qqstr_ros.scene.parameters.perception import DetectorParameters
from qqstr_ros.sim.physics.families import make_trial
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sources import open_source
from qqstr_ros.voe.monitor import Monitor

SEED = 10000  # the first that nothing is trained or tuned on
WORK_SEED = 10200
DATA = Path(__file__).parents[2] / "shared" / "data"
FOOTAGE = (
    ("shell_game/detections", "auto"),
    ("shell_game/cups.mp4", "motion"),
    ("blocks.mp4", "motion"),
    ("desk_rgbd", "depth"),
    ("mot/MOT17-02", "auto"),
    ("mot/MOT17-05", "auto"),
)

Stream = list[tuple[float, Detections]]


def save(stream: Stream, path: Path) -> None:
    """Each field's arrays end to end, with their shapes."""
    arrays, shapes = {"time": np.array([stamp for stamp, _ in stream])}, {}
    for name in (field.name for field in fields(Detections)):
        values = [getattr(found, name) for _, found in stream]
        values = [None if v is None else np.asarray(astuple(v) if name == "camera" else v) for v in values]
        shapes[name] = [None if value is None else value.shape for value in values]
        arrays[name] = np.concatenate([value.ravel() for value in values if value is not None] or [[]])
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path.with_suffix(".partial.npz"), shapes=json.dumps(shapes), **arrays)
    path.with_suffix(".partial.npz").replace(path)


def load(path: Path) -> Stream:
    with np.load(path) as stored:
        stream = [(stamp, Detections(np.empty((0, 4)))) for stamp in stored["time"].tolist()]
        for name, shapes in json.loads(str(stored["shapes"])).items():
            pieces = np.split(stored[name], np.cumsum([0 if shape is None else np.prod(shape) for shape in shapes]))
            for (_, found), shape, piece in zip(stream, shapes, pieces, strict=False):
                setattr(found, name, None if shape is None else _restored(name, piece.reshape(shape)))
    return stream


def _restored(name: str, value: np.ndarray) -> object:
    if name == "camera":
        return Camera(int(value[0]), int(value[1]), *value[2:].tolist())
    return value.tolist() if name in ("labels", "noise") else value


def perceive(frames: Callable[[], Iterable[Frame]], name: str, cache: Path | None) -> Stream:
    if cache and (cache / f"{name}.npz").exists():
        return load(cache / f"{name}.npz")
    perception = Perception(DetectorParameters(detector="depth" if name.endswith("depth") else "masks"))
    stream = [(frame.time, perception.update(frame)) for frame in frames()]
    if cache:
        save(stream, cache / f"{name}.npz")
    return stream


def watch(stream: Stream) -> tuple[list[Alarm], float]:
    """The alarms, and the monitor's CPU seconds."""
    tracker, monitor, alarms, spent = Tracker((320, 240)), Monitor(), [], 0.0
    monitor.warm_up()
    for stamp, found in stream:
        tracks = tracker.update(found, stamp)
        start = time.process_time()
        verdict = monitor.update(tracks)
        spent += time.process_time() - start
        alarms += [Alarm(v.time, str(v.expectation), v.confidence) for v in verdict.violations]
    return alarms, spent


def _trial(kind: Expectation, seed: int, noise: bool, cache: Path | None) -> tuple[Outcome, float, int]:
    trial = make_trial(kind, seed)
    stream = perceive(partial(trial.scene.frames, noise=noise), f"{kind}-{seed}-{'noisy' if noise else 'exact'}", cache)
    alarms, spent = watch(stream)
    return (
        Outcome(Answer(kind=kind, onset=trial.onset, duration=len(stream) / trial.scene.fps), alarms),
        spent,
        len(stream),
    )


def pairs(options: argparse.Namespace) -> Iterator[str]:
    """Scenes of each kind, half of them plausible, with masks."""
    for noise in (False, True):
        trials = [(kind, SEED + index) for kind in Expectation for index in range(options.scenes)]
        results = Parallel(options.jobs)(delayed(_trial)(*trial, noise, options.cache) for trial in trials)
        outcomes, spent, frames = zip(*results, strict=True)
        yield f"\n{'D435 noise' if noise else 'exact depth'}: monitor {1e3 * sum(spent) / sum(frames):.2f} ms a frame"
        yield score(outcomes).round(3).to_string()


def footage(_: argparse.Namespace) -> Iterator[str]:
    """Public recordings, through the whole pipeline."""
    if not DATA.exists():
        yield f"skipped: there is no {DATA}"
        return
    for detector, speed in product(("auto", "motion"), (1, 0.5, 2)):
        counts = {path.stem: len(_alarms(path, detector, speed)) for path in sorted(DATA.glob("mcs/*.mp4"))}
        yield f"Machine Common Sense, {detector}, at {speed} times the speed: {counts}"
    for name, detector in FOOTAGE:
        yield f"{name}: {_alarms(DATA / name, detector) or 'no violation'}"


def _alarms(path: Path, detector: str, speed: float = 1.0) -> list[str]:
    pipeline = Pipeline(Parameters.model_validate({"detector": {"detector": detector}}))
    events = (
        it for frame in open_source(path) for it in pipeline.update(replace(frame, time=frame.time / speed)).events
    )
    return [event.explanation for event in events if event.kind == Kind.VIOLATION]


def quiet(options: argparse.Namespace) -> Iterator[str]:
    """Plausible simulated scenes that have nothing to do with the five kinds."""
    streams = [
        [(f.time, f.detections) for f in make_scene("cater", SEED + index).frames("mild")] for index in range(20)
    ]
    alarms, spent = zip(*(watch(stream) for stream in streams), strict=True)  # type: ignore[arg-type]
    micros = 1e6 * sum(spent) / sum(map(len, streams))
    yield f"20 CATER scenes, noisy boxes: {sum(map(len, alarms))} violations, monitor {micros:.1f} us a frame"
    for masks in (True, False):
        found = []
        for seed in range(WORK_SEED, WORK_SEED + options.minutes):
            scene = make_scene("work", seed, (320, 240), 15, seconds=60)
            frames = partial(scene.frames, masks=masks, noise=True)
            found += watch(perceive(frames, f"work-{seed}-{'masks' if masks else 'depth'}", options.cache))[0]
        detector = "masks" if masks else "depth detector"
        yield f"{options.minutes} minutes of work by a hand, {detector}: {found or 'no violation'}"


def hard(options: argparse.Namespace) -> Iterator[str]:
    """The same pairs with no masks, so that the depth detector finds the objects in noisy depth."""
    outcomes = []
    for kind, index in product(Expectation, range(options.scenes // 2)):
        trial = make_trial(kind, SEED + index)
        stream = perceive(partial(trial.scene.frames, masks=False, noise=True), f"{kind}-{index}-depth", options.cache)
        answer = Answer(kind=kind, onset=trial.onset, duration=len(stream) / trial.scene.fps)
        outcomes.append(Outcome(answer, watch(stream)[0]))
    yield f"\ndepth detector, D435 noise\n{score(outcomes).round(3).to_string()}"


def roles(_: argparse.Namespace) -> Iterator[str]:
    """F1 of each role over sightings, beside the simple rule's. Needs the train extra."""
    from qqstr_ros.scene.network import load_network
    from qqstr_ros.training.roles import examples
    from qqstr_ros.voe.roles import ROLES

    features, truth, ruled = (np.array(column) for column in zip(*examples(range(SEED, SEED + 15)), strict=True))
    learned = np.array(ROLES)[load_network("roles")(features.astype(np.float32)).argmax(axis=1)]
    table = {
        name: {
            r.name.lower(): 2 * np.sum((said == r) & (truth == r)) / (np.sum(said == r) + np.sum(truth == r))
            for r in ROLES
        }
        for name, said in (("learned", learned), ("rule", ruled))
    }
    yield f"\nroles, F1 over {len(truth)} sightings\n{pd.DataFrame(table).T.round(3)}"


PARTS = {part.__name__: part for part in (pairs, hard, footage, quiet, roles)}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--scenes", type=int, default=100, help="of each kind")
    parser.add_argument("--minutes", type=int, default=10, help="of work by a hand")
    parser.add_argument("--cache", type=Path, help="keeps the detections (4 GB), so that a rerun renders nothing")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args(arguments)
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part called {', '.join(unknown)}")
    for name in options.parts or PARTS:
        for line in PARTS[name](options):
            print(line, flush=True)


if __name__ == "__main__":
    main()
