import numpy as np
import pandas as pd
import pytest

from qqstr_ros.cli.main import main
from qqstr_ros.evaluation.truth_topic import read_truth_topic
from qqstr_ros.sim.export import export
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sources import open_source
from qqstr_ros.sources.truth import read_truth

NUMBERS = ["frame", "id", "x", "y", "w", "h", "parent", "px", "py", "pz"]


@pytest.fixture(scope="module")
def scene():
    return make_scene("passing_box", 0, size=(96, 72), fps=4, roaming=True)


@pytest.mark.parametrize("bag", [False, True])
def test_a_folder_or_bag_reads_back_as_the_frames_that_were_written(scene, tmp_path, bag):
    frames = list(scene.frames(noise=True))
    with open_source(export(scene, frames, tmp_path, bag)) as source:
        assert source.fps == pytest.approx(scene.fps)
        for written, read in zip(frames, source, strict=True):
            assert read.camera == written.camera
            assert read.pose == pytest.approx(written.pose, abs=1e-6)
            for part in ("color", "depth", "mask"):
                assert np.array_equal(getattr(read, part), getattr(written, part))


def test_the_truth_table_and_the_truth_topic_hold_the_truth(scene, tmp_path):
    bag = export(scene, scene.frames(), tmp_path, bag=True)
    for truth in (read_truth(tmp_path / f"{scene.name}.truth.csv"), read_truth_topic(bag, "/truth")[0]):
        pd.testing.assert_frame_equal(truth[NUMBERS], scene.truth[NUMBERS], check_dtype=False, atol=1e-5)
        assert truth["state"].tolist() == scene.truth["state"].tolist()


def test_an_interrupted_export_leaves_nothing(scene, tmp_path):
    def frames():
        yield next(scene.frames())
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(scene, frames(), tmp_path, bag=False)
    assert not list(tmp_path.iterdir())


def test_the_command_makes_scenes_from_consecutive_seeds_and_overwrites_none(tmp_path, capsys):
    words = ["sim", "cater", "--boxes", "mild", "--seed", "7", "--count", "2", "-o", str(tmp_path)]
    assert main(words) == 0
    assert {path.name for path in tmp_path.iterdir()} == {
        f"cater_{n}{end}" for n in (7, 8) for end in ("", ".truth.csv")
    }
    with open_source(tmp_path / "cater_8") as source:
        for read, made in zip(source, make_scene("cater", 8).detections("mild"), strict=True):
            assert read.detections.boxes == pytest.approx(made.boxes)
    assert main(words) == 2
    assert "already there" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words",
    [
        ["--seed", "-1"],
        ["--count", "0"],
        ["--seconds", "nan"],
        ["--size", "4x4"],
        ["--fps", "999"],
        ["cater", "--roaming"],
    ],
)
def test_bad_options_get_one_line(words, tmp_path, capsys):
    assert main(["sim", *words, "-o", str(tmp_path)]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
