import argparse

import pytest

from qqstr_ros.cli.options import add_input_arguments, parameters_from
from qqstr_ros.scene.errors import InputError


def parameters(*words):
    parser = argparse.ArgumentParser()
    add_input_arguments(parser)
    return parameters_from(parser.parse_args(["in", "-o", "out", *map(str, words)]))


def test_options_override_the_file_and_leave_the_rest_of_it(tmp_path):
    (tmp_path / "a.yaml").write_text("camera: {fps: 10, fixed_frame: odom}\ndetector: {detector: depth}")
    found = parameters("--config", tmp_path / "a.yaml", "--fps", "12,5", "--size", "320X240")
    assert (found.camera.fps, found.camera.size) == (12.5, (320, 240))
    assert (found.camera.fixed_frame, found.detector.detector) == ("odom", "depth")


def test_targets_add_up():
    assert parameters("--target", "1,2,3,4", "--target", "[5, 6, 7, 8.5]").detector.targets == (
        1,
        2,
        3,
        4,
        5,
        6,
        7,
        8.5,
    )


def test_weights_go_to_every_stage_that_has_some(tmp_path):
    with pytest.raises(InputError, match="not a folder of weights"):
        parameters("--weights", tmp_path)
    (tmp_path / "part.onnx").touch()
    found = parameters("--weights", tmp_path)
    assert found.srr.weights == found.sra.weights == str(tmp_path)
