import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.timeout(600)
def test_the_launch_file_tracks_the_simulated_shell_game(ros):
    pytest.importorskip("launch_testing", reason="launch and launch_testing come only with a ROS 2 install")
    test = Path(__file__).with_name("launched_tracker.py")
    result = subprocess.run([sys.executable, "-m", "launch_testing.launch_test", test], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Traceback" not in result.stdout + result.stderr
