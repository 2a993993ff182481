import numpy as np
import pandas as pd
import pytest

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.tracks import NO_PARENT
from qqstr_ros.sources.truth import read_truth

HEADER = "frame,id,label,x,y,w,h,state,parent,px,py,pz\n"
ROWS = [
    "1,1,ball,1.5,2,3,4,contained,2,0.125,-1.25,2.375\n",
    "1,2,cup,5,6,7,8,visible,,,,\n",
    "2,1,ball,,,,,out_of_view,,,,\n",
]
CLEAN = HEADER + "".join(ROWS)


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "a.truth.csv").write_text(content)
        return read_truth(tmp_path / "a.truth.csv")

    return read


def test_empty_cells_are_no_parent_and_no_position(read):
    truth = read(CLEAN)
    assert ",".join(truth.columns) == HEADER.strip()
    assert truth["parent"].tolist() == [2, NO_PARENT, NO_PARENT]
    assert np.array_equal(truth["pz"], [2.375, np.nan, np.nan], equal_nan=True)


@pytest.mark.parametrize(
    "content",
    [
        "Truth\n" + CLEAN.replace(",", ";").replace(".", ","),
        HEADER.title() + "".join(reversed(ROWS)),
        CLEAN.replace("out_of_view", "Out of view").replace("contained,2", "CONTAINED,2.0"),
    ],
)
def test_a_saved_table_equals_the_clean_one(read, content):
    pd.testing.assert_frame_equal(read(content), read(CLEAN))


def test_motchallenges_truth_keeps_its_further_columns(read):
    row = read("1,4,912,484,97,109,0,7,0.25\n").iloc[0]
    assert row[["id", "x", "state", "considered", "class", "visibility"]].tolist() == [4, 912, "visible", 0, 7, 0.25]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("visible", "visble"), "line 3, column state: 'visble' is not a state; did you mean 'visible'"),
        (CLEAN + ROWS[0], "line 5: id 1 is in frame 1 twice"),
        (CLEAN.replace("5,6,7", "5,,7"), "line 3: the box is incomplete"),
        (HEADER, "no rows"),
    ],
)
def test_a_broken_table_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_run_that_saw_nothing_has_the_columns_and_no_rows(tmp_path):
    (tmp_path / "tracks.csv").write_text(HEADER)
    tracks = read_truth(tmp_path / "tracks.csv", allow_empty=True)
    assert (len(tracks), ",".join(tracks.columns)) == (0, HEADER.strip())
