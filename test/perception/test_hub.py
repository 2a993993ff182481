import os
import socket
import subprocess
import sys

import pytest

pytest.importorskip("transformers", reason="needs the neural extra")


def test_with_no_hub_and_no_cache_the_model_and_the_remedy_are_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as mute:  # it accepts, and never answers
        settings = {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{mute.getsockname()[1]}"}
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | settings
        program = "from qqstr_ros.perception.hub import fetch; fetch('facebook/dinov2-small')"
        result = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert "fetch it ahead with: hf download facebook/dinov2-small" in result.stderr
