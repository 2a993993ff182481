"""The graph's services, and its memory."""

import numpy as np
import pytest

pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")

from geometry_msgs.msg import PointStamped
from nodes.stories import Stages, cup_frame, nested_tracks, tracks_message
from qqstr_ros.msg import Description, Event, Track
from qqstr_ros.srv import ContentsOf, EmbedWords, HistoryOf, SetTarget, Tell, WhereIs
from std_msgs.msg import Header

from qqstr_ros.memory.keeper import Keeper
from qqstr_ros.memory.store import IN_RAM, Store
from qqstr_ros.nodes import topics
from qqstr_ros.nodes.answers import whereabouts
from qqstr_ros.scene.detections import Flag
from qqstr_ros.scene.tracks import State

TELL = Tell.Request


def memory_of(tracks=None):
    keeper = Keeper(Store(IN_RAM))
    keeper.update(tracks or nested_tracks(), "odom")
    return keeper.memory


def test_where_is_gives_the_pose_the_containers_and_the_other_places():
    (ball,) = whereabouts(memory_of().where("1"), tracks_message(nested_tracks()))
    assert ball.sentence == "ball 1 is in cup 3, in box 5; last seen 8 s ago (0.93)"
    assert [each.id for each in ball.containers] == [3, 5]
    assert (ball.open_first, ball.open_first_pose.pose.position.y) == (5, -0.01)
    assert [(each.parent, each.probability) for each in ball.other_places] == [(5, 0.07)]
    assert (ball.pose.header.frame_id, ball.pose.header.stamp.sec, ball.last_seen.sec) == ("odom", 1020, 1012)
    assert ball.pose.pose.pose.position.y == 0.04
    assert ball.pose.pose.covariance[[0, 7, 14]] == pytest.approx(0.01**2)


@pytest.mark.parametrize(("query", "ids"), [("ball", [2, 1]), (" Ball  1 ", [1]), ("", [2, 5, 3, 1]), ("4", [])])
def test_every_match_is_given_the_surest_first(query, ids):
    assert [entry.id for entry in memory_of().find(query)] == ids


def test_one_word_of_a_label_is_enough():
    tracks = nested_tracks()
    tracks.vocabulary = ["sports ball", "1", "football"]
    assert [[entry.id for entry in memory_of(tracks).find(query)] for query in ("ball", "1")] == [[2, 1], [1]]


def test_contents_are_what_is_inside_however_deep():
    memory = memory_of()
    assert memory.contents(memory.find("box"))[1] == ["box 5 holds ball 1, cup 3"]
    assert memory.contents(memory.find("2"))[1] == ["ball 2 holds nothing that is known"]
    assert memory.no_match("bal") == "no match for 'bal'; known are ball 1, ball 2, cup 3, box 5"


def test_what_stands_in_front_holds_nothing_and_a_hand_does():
    tracks = nested_tracks()
    tracks.rows["state"][2], tracks.rows["parent"][1], tracks.rows["flags"][3] = State.OCCLUDED, 5, Flag.HAND
    assert [each.sentence for each in memory_of(tracks).where("balls")] == [
        "ball 2 is in view, held by box 5 (1.00)",
        "ball 1 is in cup 3, behind box 5; last seen 8 s ago (0.93)",
    ]


def test_nothing_is_in_view_once_the_pictures_have_stopped():
    memory = memory_of()
    memory.run.wall -= 12
    (stale,) = memory.where("2")
    assert stale.sentence == "ball 2 is out of view; last seen 12 s ago (0.99); no picture has come for 12 s"


def hide_ball(stages, until=2.4, **parts):
    return [stages.update(cup_frame(time, **parts)) for time in np.arange(0, until, 0.1)][-1]


def sentence(probe, query):
    return probe.call(WhereIs, "where_is", query=query).message


def test_the_robot_tells_what_it_holds_and_where_it_put_it(probe):
    stages = Stages(probe, ("sra", "srr", "pose", "detector"), grippers=["tool0"])
    assert "no frame has arrived" in sentence(probe, "ball")
    events, clock = probe.collect(topics.EVENTS), iter(np.arange(2.4, 99, 0.1))
    hide_ball(stages, grippers=np.array([[3.0, 0, 1]]))

    def tell(x, **fields):
        answer = probe.call(Tell, "tell", **fields)
        probe.spin(0.1)
        for _ in range(8):
            tracks = stages.update(cup_frame(next(clock), grippers=np.array([[x, 0, 1]])))
        return answer, {track.id: track for track in tracks}

    answer, tracks = tell(4.0, kind=TELL.GRASPED, object="the ball")
    assert answer.success and tracks[answer.id].position.x == pytest.approx(4.0)
    assert "held by" in sentence(probe, "ball")
    tell(4.0, kind=TELL.NAMED, object="cup", name="tote")
    _, tracks = tell(5.0, kind=TELL.INSIDE, object="ball", container="Totes")
    tote = tracks[tracks[answer.id].parent]
    assert tote.label == "tote" and tracks[answer.id].state in (Track.CONTAINED, Track.CARRIED)
    assert sentence(probe, "ball").startswith(f"ball {answer.id} is in tote {tote.id}; put there by tool0 ")
    assert [each.kind for each in events if each.kind in (Event.TAKEN, Event.PUT_DOWN)] == ["taken", "put_down"]
    assert "was grasped by tool0" in probe.call(HistoryOf, "history_of", query="ball").message
    assert [each.track.id for each in probe.call(ContentsOf, "contents_of", query="tote").contents] == [answer.id]
    for fields, reason in [
        ({"kind": TELL.INSIDE, "object": "tote", "container": "ball"}, "cannot be in"),
        ({"kind": TELL.GRASPED, "object": "ball", "gripper": "left"}, "gripper_frames (tool0)"),
        ({"kind": TELL.FORGET}, "name the object"),
        ({"kind": 0}, "no kind"),
    ]:
        assert reason in (refusal := probe.call(Tell, "tell", **fields)).message and not refusal.success
    assert answer.id not in tell(5.0, kind=TELL.FORGET, object="ball")[1] and "no match" in sentence(probe, "ball")
    assert min(tell(5.0, kind=TELL.WIPE)[1]) > max(tracks) and "no match" in sentence(probe, "tote")


def test_a_live_camera_has_a_memory_that_a_reset_and_a_new_odometry_leave_whole(probe, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    stages, moved = Stages(probe, live=True, words_model=""), np.eye(4)
    before = {track.label: track.id for track in hide_ball(stages, pose=np.eye(4))}
    for transition in ("deactivate", "cleanup", "configure", "activate"):
        assert all(probe.change(name, transition) for name in stages.nodes)
    stages.await_links()
    moved[:3, 3] = 3, -2, 0
    for time in np.arange(2.4, 4.5, 0.1):
        frame = cup_frame(time, pose=moved)
        frame.time -= 2.4
        tracks = stages.update(frame)
    assert {track.label: track.id for track in tracks} == before
    assert sentence(probe, "ball").startswith(f"ball {before['ball']} is in cup {before['cup']}; last seen")
    assert [path.name for path in tmp_path.glob("qqstr_ros/*.sqlite")] == [f"{probe.namespace[1:]}.sqlite"]


def test_words_are_embedded_by_the_detector_node(probe):
    def embed(request, response):
        response.model, response.embedding = "model", [1.0 if "mustard" in request.words else -1.0]
        return response

    sra = probe.start("sra")
    sra._keep(Store(IN_RAM), lasting=True)
    sra.keeper.update(nested_tracks())
    probe.node.create_service(EmbedWords, "embed_words", embed)
    probe.publisher(topics.DESCRIPTIONS).publish(Description(id=3, model="model", embedding=[2.0]))
    probe.until(lambda: sentence(probe, "the mustard").startswith("cup 3 is in box 5"), "an answer by embedding")
    assert "no match" in sentence(probe, "ketchup")


def test_a_clicked_point_asks_for_a_target(probe):
    asked = []
    probe.node.create_service(SetTarget, "set_target", lambda request, response: asked.append(request) or response)
    probe.start("visualizer")
    markers = probe.collect(topics.MARKERS)
    tracks, clicks = probe.publisher(topics.TRACKS), probe.publisher(topics.CLICKS)
    probe.until(lambda: tracks.publish(tracks_message(nested_tracks())) or markers, "markers")
    click = PointStamped(header=Header(frame_id="odom"))
    click.point.x, click.point.y, click.point.z = -0.41, 0.04, 0.99
    probe.until(lambda: clicks.publish(click) or asked, "set_target")
    assert (asked[0].x, asked[0].y, asked[0].w) == (100, 250, 20)


def test_hidden_objects_are_in_the_planning_scene_until_they_go(probe):
    moveit = pytest.importorskip("moveit_msgs.msg", reason="needs moveit_msgs")
    probe.start("visualizer", collision_objects=True)
    scenes, tracks = probe.collect(topics.planning_scene()), probe.publisher(topics.TRACKS)
    for count in (4, 3):
        tracks.publish(tracks_message(nested_tracks(count)))
        probe.until(lambda count=count: len(scenes) == 5 - count, "a planning scene")
    (ball, *others), (gone,) = (scene.world.collision_objects for scene in scenes)
    assert (len(others), ball.header.frame_id, list(ball.primitives[0].dimensions)) == (3, "odom", [0.04] * 3)
    assert gone.id.endswith("object_5") and gone.operation == moveit.CollisionObject.REMOVE
