import numpy as np
import pandas as pd
import pytest

from qqstr_ros.evaluation.baselines import run_baseline
from qqstr_ros.evaluation.calibration import calibration_error
from qqstr_ros.evaluation.cater import cells_near
from qqstr_ros.evaluation.mot import score_identities
from qqstr_ros.evaluation.oracle import with_true_relations
from qqstr_ros.evaluation.permanence import compare, score_target, summarize, tracks_table
from qqstr_ros.evaluation.reappearances import reappearances
from qqstr_ros.evaluation.truth_topic import on_stamps
from qqstr_ros.scene.camera import transform
from qqstr_ros.scene.detections import Detections
from qqstr_ros.scene.tracks import PLACE, TRACK, State, Tracks
from qqstr_ros.sim.body import look_at
from qqstr_ros.sim.cater import CAMERA, EYE

STORY = ["visible"] * 6 + ["contained"] * 4 + ["carried"] * 4 + ["visible"] * 6


def table(states=STORY, ball=1, cup=2):
    rows = []
    for frame, state in enumerate(states, 1):
        rows.append((frame, ball, "ball", 100.0, 100.0, 20.0, 20.0, state, -1 if state == "visible" else cup))
        rows.append((frame, cup, "cup", 80.0, 60.0, 60.0, 70.0, "visible", -1))
    truth = pd.DataFrame(rows, columns=["frame", "id", "label", "x", "y", "w", "h", "state", "parent"])
    return truth.assign(px=0.0, py=0.0, pz=1.0, time=truth["frame"] / 10, confidence=0.9)


def test_perfect_tracks_score_full_marks_under_any_ids():
    scores = score_target(table(), table(ball=7, cup=3))
    assert [scores[name] for name in ("visible", "contained", "carried", "state", "parent")] == [100] * 5
    assert np.isnan(scores["occluded"])


def test_an_error_shows_in_the_state_where_it_is_made():
    tracks = table()
    tracks.loc[tracks["state"] == "carried", ["x", "px", "parent", "state"]] = 110.0, 0.04, -1, "occluded"
    scores = score_target(table(), tracks)
    assert (scores["contained"], scores["carried"]) == pytest.approx((100, 100 / 3))
    assert (scores["state"], scores["parent"], scores["error_cm"]) == pytest.approx((80, 50, 2))
    assert score_target(table(), tracks, pad=1)["carried"] == pytest.approx(100 * 11 / 31)


def test_a_change_of_id_scores_zero_from_then_on_unless_relinked():
    tracks = table()
    tracks.loc[(tracks["id"] == 1) & (tracks["frame"] > 14), "id"] = 9
    assert score_target(table(), tracks)["visible"] == 50
    assert score_target(table(), tracks, relink=True)["visible"] == 100
    assert summarize([score_target(table(), tracks)])["ids_per_object"] == 1.5
    assert score_identities(table(), tracks) == pytest.approx({"mota": 100 * 31 / 32, "idf1": 81.25, "switches": 1})


def test_frames_before_the_first_sight_and_out_of_view_are_not_scored():
    truth = table(["contained", "visible", "out_of_view", "occluded"])
    assert compare(truth, truth)["frame"].tolist() == [2, 4]


def test_no_tracks_at_all_score_zero():
    assert score_target(table(), table()[:0])["overall"] == 0


def test_the_region_counts_where_it_holds_the_true_centre():
    tracks = table().assign(region_x=105.0, region_y=105.0, region_w=10.0, region_h=10.0)
    tracks.loc[tracks["frame"].isin([7, 8]), "region_w"] = 4.0
    assert score_target(table(), tracks)["in_region"] == 75


def test_calibration_is_the_gap_between_confidence_and_being_right():
    tracks = table()
    tracks.loc[tracks["state"] == "carried", "parent"] = -1
    assert calibration_error(compare(table(), tracks)) == pytest.approx(40)


def test_a_track_on_a_distractor_is_neither_right_nor_wrong():
    truth = table(["visible"] * 5).assign(considered=[1, 0] * 5, **{"class": [1, 7] * 5})
    assert score_identities(truth, truth)["mota"] == score_identities(truth, truth[::2])["mota"] == 100


@pytest.mark.parametrize(("x", "y"), [(-2.6, -2.9), (0.2, 1.7), (2.9, -0.1)])
def test_the_grid_class_is_caters(x, y):
    center = CAMERA.project(transform(np.linalg.inv(look_at(EYE, (0, 0, 0))), np.array([x, y, 0.34])))
    assert cells_near(np.append(center - 9.5, (20, 20)))[0] == 6 * (np.floor(y) + 3) + np.floor(x) + 3


def test_a_return_is_compared_with_the_last_hidden_box():
    tracks = table()
    tracks.loc[tracks["state"] == "carried", "x"] = 110.0
    (row,) = reappearances(tracks).itertuples()
    assert (row.frame, row.was) == (15, "carried")
    assert (row.seconds, row.iou, row.offset) == pytest.approx((0.8, 100 / 3, 0.5))


def test_a_dropped_frame_does_not_shift_the_tracks_against_a_truth_topic():
    tracks = pd.DataFrame({"frame": [1, 2, 3], "id": 1, "time": [5.0, 5.2, 5.3]})
    assert on_stamps(tracks, np.array([5.0, 5.1, 5.2, 5.3]))["frame"].tolist() == [1, 3, 4]


def test_the_true_relation_is_chosen_among_an_objects_places():
    run = []
    for frame, state in enumerate(STORY, 1):
        rows, places = np.zeros(2, TRACK), np.zeros(2 * (state != "visible"), PLACE)
        rows["id"], rows["box"] = (1, 2), [(100, 100, 20, 20), (80, 60, 60, 70)]
        if len(places):
            rows["state"][0], rows["box"][0, 0] = State.OCCLUDED, 0
            places["id"], places["parent"], places["state"] = 1, 2, (State.OCCLUDED, State[state.upper()])
            places["box"] = [(0, 100, 20, 20), (100, 100, 20, 20)]
        run.append(Tracks(frame, frame / 10, rows, places, [""], [], Detections(np.empty((0, 4)))))
    assert score_target(table(), tracks_table(run))["hidden"] == 0
    assert score_target(table(), with_true_relations(run, table()))["hidden"] == 100


def covered_and_moved():
    """A cup comes down on a ball, and then slides 100 px."""
    ball = [100.0, 100.0, 20.0, 20.0]
    down = [Detections(np.array([ball, [90.0, y, 40.0, 45.0]]), labels=["ball", "cup"]) for y in range(30, 81, 5)]
    return down + [Detections(np.array([[x, 80.0, 40.0, 45.0]]), labels=["cup"]) for x in range(90, 191, 5)]


@pytest.mark.parametrize(("name", "x", "state"), [("hold", 100, "occluded"), ("paper", 200, "carried")])
def test_only_the_papers_baseline_moves_a_covered_ball_with_its_cup(name, x, state):
    last = run_baseline(name, covered_and_moved()).query("id == 1").iloc[-1]
    assert (last["x"], last["state"]) == (pytest.approx(x), state)


def test_the_kalman_baseline_coasts():
    frames = [Detections(np.array([[4.0 * n, 0, 20, 20]] if n < 30 else np.empty((0, 4)))) for n in range(41)]
    assert run_baseline("kalman", frames).iloc[-1]["x"] == pytest.approx(160, abs=1)
