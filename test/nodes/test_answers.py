import pytest

pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")

from nodes.stories import nested_tracks, tracks_message

from qqstr_ros.nodes.answers import answer_contents_of, answer_where_is
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.tracks import State

TRACKS = tracks_message(nested_tracks())


def test_where_is_gives_the_pose_the_containers_and_the_other_places():
    (ball,) = answer_where_is(TRACKS, "1").matches
    assert ball.sentence == "ball 1 is in cup 3, in box 5, since 12.4 s (0.93)"
    assert [each.id for each in ball.containers] == [3, 5]
    assert [(each.parent, each.probability) for each in ball.other_places] == [(5, 0.07)]
    assert (ball.pose.header.frame_id, ball.pose.header.stamp.sec, ball.last_seen.sec) == ("odom", 1020, 1012)
    assert ball.pose.pose.pose.position.y == 0.04
    assert ball.pose.pose.covariance[[0, 7, 14]] == pytest.approx(0.01**2)


@pytest.mark.parametrize(("query", "ids"), [("ball", [2, 1]), (" Ball  1 ", [1]), ("", [2, 5, 3, 1]), ("4", [])])
def test_where_is_returns_every_match_the_surest_first(query, ids):
    assert [match.track.id for match in answer_where_is(TRACKS, query).matches] == ids


def test_one_word_of_a_label_is_enough():
    tracks = nested_tracks()
    tracks.vocabulary = ["sports ball", "1", "football"]
    assert [match.track.id for match in answer_where_is(tracks_message(tracks), "ball").matches] == [2, 1]
    assert [match.track.id for match in answer_where_is(tracks_message(tracks), "1").matches] == [1]


def test_no_match_lists_what_is_known():
    assert answer_where_is(TRACKS, "bal").message == "no object matches 'bal'; known are ball 1, ball 2, cup 3, box 5"
    assert "no frame has arrived" in answer_where_is(None, "ball").message


def test_contents_are_what_is_inside_however_deep():
    assert answer_contents_of(TRACKS, "box").message == "box 5 holds ball 1, cup 3"
    assert [each.track.id for each in answer_contents_of(TRACKS, "3").contents] == [1]
    assert answer_contents_of(TRACKS, "2").message == "ball 2 holds nothing that is known"


def test_what_stands_in_front_holds_nothing_and_a_hand_does():
    tracks = nested_tracks()
    tracks.rows["state"][2] = State.OCCLUDED
    message = tracks_message(tracks)
    assert answer_where_is(message, "1").message == "ball 1 is in cup 3, behind box 5, since 12.4 s (0.93)"
    assert not answer_contents_of(message, "box").contents
    tracks.rows["parent"][1], tracks.rows["flags"][3] = 5, Flag.HAND
    assert answer_where_is(tracks_message(tracks), "2").message == "ball 2 is in view, held by box 5 (1.00)"


def test_nothing_is_in_view_once_the_pictures_have_stopped():
    (fresh,), (stale,) = (answer_where_is(TRACKS, "2", silence).matches for silence in (0.0, 12.0))
    assert (fresh.age, stale.age) == (0, 12)
    assert stale.sentence.startswith("ball 2 is out of view") and stale.sentence.endswith(
        "no picture has come for 12 s"
    )
    assert stale.track.confidence < fresh.track.confidence
    assert answer_where_is(TRACKS, "1", 12.0).matches[0].age == 20
