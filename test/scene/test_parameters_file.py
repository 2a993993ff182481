import pytest

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.parameters import Parameters
from qqstr_ros.scene.parameters.file import load_parameters


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "robot.yaml").write_text(content)
        return load_parameters(tmp_path / "robot.yaml")

    return load


@pytest.mark.parametrize(
    "content",
    [
        "/**/srr:\n  ros__parameters:\n    beam: 4\n    use_sim_time: true\n",
        "/qqstr/srr: {ros__parameters: {beam: 4}}\nlifecycle_manager: {ros__parameters: {timeout: 1}}\n",
        "qqstr:\n  srr:\n    ros__parameters:\n      beam: 4\n",
        "/**:\n  ros__parameters:\n    beam: 4\n",
        "\ufeffsrr:\r\n  beam: '4'\r\nsra:\r\n",
    ],
)
def test_every_way_of_naming_a_node_gives_the_setting(load, content):
    assert load(content) == Parameters(srr={"beam": 4})


def test_an_empty_file_gives_the_defaults(load):
    assert load("# nothing\n") == Parameters()


def test_a_serial_number_stays_as_written(load):
    assert load("camera: {serial: 012345}").camera.serial == "012345"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("srr: {ros__parameters: {baem: 4}}", "srr.baem is not a setting; did you mean 'beam'"),
        ("/**: {ros__parameters: {baem: 4}}", "baem is not a setting; did you mean 'beam'"),
        ("sra: {beam: 4}", "beam is not a setting; it belongs under srr"),
        ("detecter: {threshold: 0.5}", "'detecter' is not a node; did you mean 'detector'"),
        ("srr: {ros_parameters: {beam: 4}}", "did you mean 'ros__parameters'"),
        ("srr: {beam: 0}", "srr.beam is '0': .*greater than or equal to 1"),
        ("srr: {beam: wide}", "srr.beam is 'wide'"),
        ("beam: 4", "'beam' is in no node's section"),
        ("srr:\n  beam: 4\n  beam: 5\n", "line 3: 'beam' is given twice"),
        ("srr:\n\tbeam: 4\n", "line 2"),
        ("&loop {a: *loop}", "in no node's section"),
    ],
)
def test_a_slip_is_refused_by_name(load, content, message):
    with pytest.raises(InputError, match=f"robot.yaml.*{message}"):
        load(content)
