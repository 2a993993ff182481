"""All objects, on real pictures. These fail if the segmenter or the depth detector starts to invent or to split."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from perception.drawn import RED, best_overlap, frames_of, perceive, picture

from qqstr_ros import Detections, InputError, Parameters, Pipeline
from qqstr_ros.evaluation.permanence import compare, tracks_table
from qqstr_ros.perception.segmenter.outlines import opened
from qqstr_ros.perception.stage import Perception
from qqstr_ros.scene.detection_rows import overlaps
from qqstr_ros.scene.patches import INNER, MARGIN, Owner
from qqstr_ros.sim.scenes import make_scene
from qqstr_ros.sources import open_source

pytest.importorskip("transformers", reason="needs the neural extra")
CUBE, DRAGON = (195, 245, 142, 120), (455, 285, 120, 95)
BALL = (363, 427, 73, 73)


@pytest.fixture(scope="module")
def desk(shared):
    return list(islice(open_source(shared / "data/desk_rgbd"), 30))


@pytest.fixture(scope="module")
def cups(shared):
    return next(iter(open_source(shared / "data/shell_game/cups.mp4")))


@pytest.mark.parametrize(("detector", "most"), [("auto", 12), ("depth", 21)])
def test_a_real_desk_has_its_two_things_whole_and_few_ids(desk, detector, most):
    history = list(map(Pipeline(Parameters(detector={"detector": detector}, pose={"hands": 0})).update, desk))
    assert min(best_overlap(history[0], box) for box in (CUBE, DRAGON)) > 0.6
    assert len({number for tracks in history for number in tracks.id.tolist()}) <= most


def test_the_int8_encoder_gives_the_masks_of_float32(cups, monkeypatch):
    from qqstr_ros.perception.segmenter.sam import INSIDE, Sam

    def masks():
        sam = Sam(Parameters().detector.segmenter, 384, "cpu")
        points = np.random.default_rng(0).random((24, 1, 2))
        return sam.prompt(sam.encode(cups.color), points, np.full((24, 1), INSIDE))

    quick = masks()
    monkeypatch.setattr("qqstr_ros.perception.segmenter.encoder.exported", lambda module, *_, **__: module)
    exact = masks()
    a, b = (each.logits[exact.quality > 0.5] > 0 for each in (quick, exact))
    assert not np.array_equal(quick.logits, exact.logits)
    assert np.mean((a & b).sum(axis=(1, 2)) / (a | b).sum(axis=(1, 2))) > 0.93


def test_an_object_that_leaps_beyond_its_carried_mask_keeps_its_instance(cups):
    x, y, w, h = BALL
    ball, table = cups.color[y : y + h, x : x + w].copy(), cups.color[y + h : y + 2 * h, x : x + w]
    moved = cups.color.copy()
    moved[y : y + h, x : x + w], moved[y + 90 : y + 90 + h, x : x + w] = table, ball
    history = perceive([replace(cups, number=1, time=0.0), replace(cups, number=2, time=0.11, color=moved)])
    boxes = np.array([BALL, (x, y + 90, w, h)], float)
    shared = [overlaps(found.boxes, box[None])[:, 0] for found, box in zip(history, boxes, strict=True)]
    assert min(map(max, shared)) > 0.6
    assert history[0].instances[shared[0].argmax()] == history[1].instances[shared[1].argmax()]


def test_a_live_segmenter_shows_no_space_as_empty_before_its_first_answer(desk):
    perception = Perception(live=True)
    assert not perception.update(desk[0]).shows_empty_space
    perception._vision._detectors._segmenter._answer.result()
    found = perception.update(replace(desk[0], number=2, time=0.03))
    assert len(found) and found.shows_empty_space


def test_objects_are_found_in_colour_alone(cups):
    (found,) = perceive([cups])
    assert best_overlap(found, BALL) > 0.7
    assert 4 <= len(found) <= 12


def test_a_detectors_box_gets_the_outline_of_what_is_in_it(cups):
    (found,) = perceive([replace(cups, detections=Detections(np.array([BALL], float)))], outlines=True)
    own = found.patches["owner"][0, MARGIN : MARGIN + INNER, MARGIN : MARGIN + INNER] == Owner.SELF
    assert found.boxes.tolist() == [list(BALL)]
    assert own.mean() == pytest.approx(np.pi / 4, abs=0.12)
    assert not own[[0, 0, -1, -1], [0, -1, 0, -1]].any()


def test_a_target_in_colour_alone_names_the_extra_that_it_needs(monkeypatch):
    for module in ("hub", "detectors.choice"):
        monkeypatch.setattr(f"qqstr_ros.perception.{module}.is_installed", lambda: False)
    with pytest.raises(InputError, match=r"a target in colour alone needs the 'neural' extra"):
        perceive(frames_of([picture(((20, 20, 30, 30), RED))]), targets=(20, 20, 30, 30))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 6])  # cups that hardly show in the hands; arms that cross
def test_like_cups_keep_their_identities_while_two_hands_shuffle_them(seed):
    scene = make_scene("shell_game", seed, size=(320, 240), fps=15)
    history = list(map(Pipeline(Parameters(pose={"hands": 0})).update, scene.frames(masks=False)))
    rows = compare(scene.truth, tracks_table(history))
    assert rows[rows["state"] != "visible"]["in_box"].mean() > 0.7


def test_opening_a_mask_removes_hairs_and_shifts_nothing():
    mask = np.zeros((8, 8), bool)
    mask[2:4, 2:6] = True
    hairy = mask.copy()
    hairy[4:, 3] = True
    assert np.array_equal(opened(hairy), mask)
