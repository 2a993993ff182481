import json

import cv2
import pytest

from qqstr_ros import Parameters, Pipeline
from qqstr_ros.cli.main import main
from qqstr_ros.memory.entries import Entry
from qqstr_ros.memory.words import fit, terms_of
from qqstr_ros.scene.detections import Flag
from qqstr_ros.sources import open_source


@pytest.mark.parametrize(
    ("query", "entry", "fits"),
    [
        ("the dragon", {"label": "dragon"}, True),
        ("My RED mugs", {"label": "mug", "color": "red"}, True),
        ("blue mug", {"label": "mug", "color": "red"}, False),
        ("a ball", {"label": "red object", "form": "ball"}, True),
        ("boxes", {"label": "gray object", "form": "box"}, True),
        ("ball", {"label": "football"}, False),
        ("wine glasses", {"label": "wine_glass"}, True),
        ("vases", {"label": "vase"}, True),
        ("batteries", {"label": "battery"}, True),
        ("knives", {"label": "knife"}, True),
        ("the gray thing", {"label": "cup", "color": "grey"}, True),
        ("Tasse à CAFÉ", {"label": "cup", "name": "tasse à café"}, True),
        ("the cardboard box", {"color": "brown", "form": "box"}, True),
        ("the cardboard box", {"color": "blue", "form": "box"}, False),
        ("杯", {"label": "杯"}, True),
        ("?", {"label": "cup"}, False),
    ],
)
def test_words_fit_whatever_their_articles_plurals_and_case(query, entry, fits):
    assert bool(fit(terms_of(query), Entry(1, 1, **entry))) == fits


@pytest.fixture
def desk(shared):
    pytest.importorskip("transformers", reason="needs the neural extra")
    cv2.setNumThreads(1)
    return list(zip(range(8), open_source(shared / "data/desk_rgbd"), strict=False))


def test_what_was_seen_can_be_asked_for_in_words_that_were_never_set(desk, tmp_path, capsys):
    path = str(tmp_path / "memory.sqlite")
    with Pipeline(Parameters(detector={"detector": "depth", "memory": path}, pose={"hands": 0})) as pipeline:
        for _, frame in desk:
            pipeline.update(frame)
    assert main(["where", "the yellow dragon", "--memory", path, "--json"]) == 0
    x, y, w, h = json.loads(capsys.readouterr().out)[0]["box"]
    assert x < 520 < x + w and y < 335 < y + h
    assert main(["where", "a bicycle", "--memory", path]) == 1


def test_words_make_a_named_target(desk):
    pipeline = Pipeline(
        Parameters(detector={"detector": "depth", "find": "the yellow dragon, bicycle"}, pose={"hands": 0})
    )
    tracks = [pipeline.update(frame) for _, frame in desk[:3]][-1]
    ((x, y, w, h),) = tracks.boxes[(tracks.rows["flags"] & Flag.TARGET > 0) & (tracks.label == "the yellow dragon")]
    assert x < 520 < x + w and y < 335 < y + h
    assert pipeline.sought == ["bicycle"]
