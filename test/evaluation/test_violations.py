import pytest

from qqstr_ros.evaluation.violations import Alarm, Answer, Outcome, read_outcome, score
from qqstr_ros.scene.errors import InputError


def outcome(onset, *alarms, kind="collision"):
    return Outcome(Answer(kind=kind, onset=onset, duration=30), [Alarm(*alarm, 0.9) for alarm in alarms])


def test_figures_by_kind_and_overall():
    table = score(
        [
            outcome(1.0, (1.2, "collision")),
            outcome(1.0, (1.8, "continuity")),
            outcome(1.0),
            outcome(None, (2.0, "collision"), (9.0, "collision")),
            outcome(None),
            outcome(2.0, (2.1, "continuity"), kind="continuity"),
        ]
    )
    expected = {"precision": 2 / 3, "recall": 2 / 3, "f1": 2 / 3, "named": 0.5, "delay": 0.5, "prompt": 0.5}
    assert table.loc["collision", list(expected)].to_dict() == pytest.approx(expected)
    assert table.loc["collision", "false_alarms_a_minute"] == 2
    assert table.index.tolist() == ["collision", "continuity", "all"]
    assert table.loc["all", "f1"] == 0.75


def test_only_the_violations_of_a_run_are_read(tmp_path):
    answer, events = tmp_path / "a.answer.json", tmp_path / "events.jsonl"
    answer.write_text('{"kind": "collision", "onset": 1.0, "duration": 3}', encoding="utf-8-sig")
    events.write_text(
        '{"kind": "entered", "time": 0}\n\n'
        '{"kind": "violation", "time": 1.25, "expectation": "collision", "confidence": 0.75}\n'
    )
    assert read_outcome(answer, events).alarms == [Alarm(1.25, "collision", 0.75)]


def test_a_misspelt_kind_is_refused_by_name(tmp_path):
    answer = tmp_path / "a.answer.json"
    answer.write_text('{"kind": "colision", "onset": null, "duration": 3}')
    with pytest.raises(InputError, match=r"a\.answer\.json: kind: .*'collision'"):
        read_outcome(answer, tmp_path / "events.jsonl")
