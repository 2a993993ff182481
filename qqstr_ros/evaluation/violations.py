"""Scores alarms against scenes whose answer is known. A scene counts as judged implausible if it has any alarm."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.events import Expectation, Kind

ANSWER_SUFFIX = ".answer.json"
PROMPT = 0.5  # seconds


class Answer(BaseModel):
    """Lies beside a sequence folder as NAME.answer.json."""

    kind: Expectation
    onset: float | None  # seconds at which the violation comes into view; null if the scene is plausible
    duration: float  # seconds


class Alarm(NamedTuple):
    time: float
    expectation: str
    confidence: float


@dataclass(frozen=True)
class Outcome:
    answer: Answer
    alarms: Sequence[Alarm]


def read_answer(answer: Path) -> Answer:
    try:
        return Answer.model_validate_json(answer.read_text(encoding="utf-8-sig"))
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{answer}: {'.'.join(map(str, fault['loc'])) or 'content'}: {fault['msg']}") from error


def read_outcome(answer: Path, events: Path) -> Outcome:
    """From an answer file and a run's events.jsonl."""
    expected = read_answer(answer)
    try:
        rows = [json.loads(line) for line in events.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
        alarms = [Alarm(*(row[name] for name in Alarm._fields)) for row in rows if row["kind"] == Kind.VIOLATION]
    except (ValueError, KeyError) as error:
        raise InputError(f"{events}: not the events of a run ({error})") from error
    return Outcome(expected, alarms)


def score(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """A row for each kind of scene, and one for `all`.

    Of the first alarms in implausible scenes, `named` is the share that name the scene's kind, `delay` the median
    time since the onset, and `prompt` the share within half a second of it. `confidence` is the mean over the first
    alarms of all scenes: when it is calibrated, it equals `precision`.
    """
    groups = {kind.value: [o for o in outcomes if o.answer.kind == kind] for kind in Expectation} | {"all": [*outcomes]}
    table = pd.DataFrame.from_dict({kind: _figures(group) for kind, group in groups.items() if group}, orient="index")
    return table.rename_axis("kind")


def _figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    plausible = [o for o in outcomes if o.answer.onset is None]
    caught = [(o.alarms[0], o.answer.kind, o.answer.onset) for o in outcomes if o.alarms and o.answer.onset is not None]
    raised, implausible = sum(bool(o.alarms) for o in outcomes), len(outcomes) - len(plausible)
    delays = [alarm.time - onset for alarm, _, onset in caught]
    minutes = sum(o.answer.duration for o in plausible) / 60
    return {
        "scenes": len(outcomes),
        "precision": _share(len(caught), raised),
        "recall": _share(len(caught), implausible),
        "f1": _share(2 * len(caught), raised + implausible),
        "named": _share(sum(alarm.expectation == kind for alarm, kind, _ in caught), len(caught)),
        "delay": float(np.median(delays)) if delays else np.nan,
        "prompt": _share(sum(delay <= PROMPT + 1e-6 for delay in delays), len(caught)),
        "confidence": _share(sum(o.alarms[0].confidence for o in outcomes if o.alarms), raised),
        "false_alarms_a_minute": _share(sum(len(o.alarms) for o in plausible), minutes),
    }


def _share(part: float, whole: float) -> float:
    return part / whole if whole else np.nan
