import json

import pandas as pd
import pytest

from qqstr_ros.cli.main import main
from qqstr_ros.sim.export import export
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sources.lacater import SNITCH


def perfect_run(scene, folder):
    folder.mkdir(parents=True)
    truth = scene.truth
    tracks = truth.assign(time=(truth["frame"] - 1) / scene.fps, confidence=1.0)
    tracks.to_csv(folder / "tracks.csv", index=False)
    (folder / "events.jsonl").touch()
    return folder


def evaluate(tmp_path, *words, table="permanence"):
    assert main(["eval", *map(str, words), "-o", str(tmp_path / "scores")]) == 0
    return pd.read_csv(tmp_path / "scores" / f"{table}.csv", index_col=0)


def test_a_folder_of_runs_is_scored_against_a_folder_of_truths(tmp_path, capsys):
    for seed in (1, 2):
        scene = make_scene("cater", seed)
        export(scene, scene.frames("exact"), tmp_path / "scenes", bag=False)
        perfect_run(scene, tmp_path / "runs" / scene.name)
    scores = evaluate(tmp_path, tmp_path / "runs", "--truth", tmp_path / "scenes", "--cater")
    assert scores.index.tolist() == ["cater_1", "cater_2", "(mean)", "(all objects)"]
    assert scores.loc["(mean)", ["overall", "hidden", "state", "top_1", "top_5"]].tolist() == [100] * 5
    assert (tmp_path / "scores" / "scores.png").read_bytes().startswith(b"\x89PNG")
    assert "idf1" in capsys.readouterr().out


def test_a_run_is_scored_against_a_truth_topic(tmp_path, capsys):
    scene = make_scene("rolling_ball", 0, size=(320, 240), fps=10)
    bag = export(scene, scene.frames(), tmp_path, bag=True)
    assert main(["track", str(bag), "-o", str(tmp_path / "runs")]) == 0
    run = tmp_path / "runs" / scene.name
    by_topic, by_table = (evaluate(tmp_path, run, "--truth", truth) for truth in (bag, f"{bag}.truth.csv"))
    pd.testing.assert_frame_equal(by_topic, by_table, atol=0.01)
    assert by_topic.loc[scene.name, "visible"] > 50
    assert main(["eval", str(run), "--truth", str(bag), "--topic", "/trutth"]) == 2
    assert "/truth" in capsys.readouterr().err


def test_lacaters_files_give_the_snitch_its_states(tmp_path):
    scene = make_scene("cater", 2)
    labels, lists = tmp_path / "labels", tmp_path / "containment_and_occlusions"
    labels.mkdir(), lists.mkdir()
    boxes = {f"large_red_cone_metal_Cone_{i}": scene.sights["amodal"][:, i].tolist() for i in (2, 3)}
    (labels / "clip_bb.json").write_text(json.dumps(boxes | {SNITCH: scene.sights["amodal"][:, 1].tolist()}))
    snitch = scene.truth.query("id == 1")
    for name, states in (
        ("visibility_rate_gt_0", ["visible"]),
        ("containment_annotations", ["contained", "carried"]),
        ("containment_with_move_annotations", ["carried"]),
    ):
        frames = snitch.loc[snitch["state"].isin(states), "frame"] - 1
        (lists / f"{name}.txt").write_text(f"clip\t{','.join(map(str, frames))}\n")
    scores = evaluate(tmp_path, perfect_run(scene, tmp_path / "clip_bb"), "--truth", labels)
    assert scores.loc["clip_bb", ["carried", "state", "top_1"]].tolist() == [100] * 3


def test_an_answer_beside_the_truth_adds_the_violations_table(tmp_path):
    assert main(["sim", "continuity", "--seed", "1", "--boxes", "exact", "-o", str(tmp_path / "scenes")]) == 0
    scene = make_scene("continuity", 1)
    run = perfect_run(scene, tmp_path / scene.name)
    assert evaluate(tmp_path, run, "--truth", tmp_path / "scenes", table="violations").loc["all", "recall"] == 0


def test_without_truth_the_reappearances_are_scored(tmp_path):
    run = perfect_run(make_scene("passing_box", 0, size=(160, 120), fps=10), tmp_path / "run")
    assert evaluate(tmp_path, run, table="foresight").loc["(all)", "iou"] == 100


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["nowhere"], "no such"), (["empty"], "no tracks.csv"), (["run", "--truth", "empty"], "run.truth.csv")],
)
def test_what_is_not_there_is_named(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    perfect_run(make_scene("rolling_ball", 0), tmp_path / "run")
    (tmp_path / "empty").mkdir()
    assert main(["eval", *words]) == 2
    assert cause in capsys.readouterr().err
