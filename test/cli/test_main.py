import subprocess
import sys
from pathlib import Path

import pytest

from qqstr_ros.cli.main import COMMANDS, main

_IMPORTS_OF_HELP = """
import contextlib, sys
from qqstr_ros.cli.main import main
for words in sys.argv[1:]:
    with contextlib.suppress(SystemExit):
        main([*words.split(), "--help"])
print(sorted({"numpy", "pydantic", "polars", "cv2", "numba", "torch", "rclpy"} & set(sys.modules)))
"""


def test_help_loads_no_heavy_library():
    words = [sys.executable, "-c", _IMPORTS_OF_HELP, "", "track", "demo"]
    result = subprocess.run(words, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)
    assert all(command in result.stdout for command in COMMANDS)
    assert result.stdout.splitlines()[-1] == "[]"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--target=1,2,3", "not four numbers"),
        ("--target=1,2,0,4", "above 0"),
        ("--size=640", "not a size"),
        ("--size=99999x99999", "beyond the limit"),
        ("--fps=0", "not a number from"),
        ("--jobs=0", "neither a number above 0"),
        ("--detector=yolo", "masks"),
    ],
)
def test_a_bad_option_gets_one_line_and_status_2(option, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["track", "in.csv", "-o", "out", option])
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_missing_input_gets_one_line_that_cannot_steer_the_terminal(capsys):
    assert main(["track", "no\x1b[2J\nsuch.csv", "-o", "out"]) == 2
    assert capsys.readouterr().err == "qqstr: no [2J such.csv: no such file or folder\n"
