import os
import subprocess
import sys

import pytest

from qqstr_ros.scene.compiled import sources_of

PROGRAM = """
import numpy as np
from qqstr_ros.perception.regions import measure
print(measure(np.ones((2, 3), np.int32), 2)[1][1])
"""


def start(cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    done = subprocess.run([sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout == "6\n"
    return done.stderr.splitlines()


@pytest.mark.parametrize(("pattern", "kept"), [("*.nbi", 0), ("*.nbc", 100)])
def test_a_cut_cache_is_made_anew_with_one_line(tmp_path, pattern, kept):
    start(tmp_path)
    for file in tmp_path.rglob(pattern):
        file.write_bytes(file.read_bytes()[:kept])
    assert start(tmp_path) == ["the cache of compiled kernels is damaged; compiling them anew"]
    assert start(tmp_path) == []


def test_a_cache_that_cannot_be_written_costs_one_line(tmp_path):
    (tmp_path / "home").touch()
    (line,) = start(tmp_path / "home" / "cache")
    assert "cannot be written" in line


def test_the_key_covers_what_a_kernel_takes_from_other_folders():
    assert {"qqstr_ros.srr.graphs", "qqstr_ros.scene.tracks"} <= set(sources_of("qqstr_ros.sra.step"))
    assert {"qqstr_ros.srr.export", "qqstr_ros.scene.detections"} <= set(sources_of("qqstr_ros.srr.step"))
