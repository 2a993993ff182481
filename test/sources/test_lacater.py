import json

import pytest

from qqstr_ros.scene.errors import InputError
from qqstr_ros.sources import open_source
from qqstr_ros.sources.lacater import SNITCH, read_state_list

CONE = "large_red_cone_rubber_Cone_0"
# The snitch is clear of the cone, within its box, within its box again, and at last pokes out of it.
BOXES = {SNITCH: [[10, 50, 9, 9], [60, 60, 9, 9], [60, 60, 9, 9], [60, 83, 9, 9]], CONE: [[50, 40, 40, 50]] * 4}


@pytest.fixture
def labels(tmp_path):
    path = tmp_path / "test_labels" / "CATER_new_000001_bb.json"
    path.parent.mkdir()
    path.write_text(json.dumps(BOXES))
    return path


def snitch_is_shown(path):
    return ["snitch" in frame.detections.labels for frame in open_source(path)]


def test_perfect_perception_leaves_out_covered_boxes(labels):
    first = next(iter(open_source(labels)))
    assert (first.camera.size, first.detections.labels) == ((320, 240), ["snitch", "large red rubber cone"])
    assert snitch_is_shown(labels) == [True, False, False, True]


def test_the_scene_file_tells_in_front_from_behind_and_inside(labels, tmp_path):
    places = {"Spl_0": [[2, -2, 0], [1, -1, 0], [-1, 1, 0], [0, 0, 0]], "Cone_0": [[0, 0, 1]] * 4}
    objects = [{"instance": name, "locations": dict(enumerate(path))} for name, path in places.items()]
    (tmp_path / "test_scenes").mkdir()
    scene = {"objects": objects, "movements": {"Cone_0": [["_contain", "Spl_0", 2, 3]]}}
    (tmp_path / "test_scenes" / "CATER_new_000001.json").write_text(json.dumps(scene))
    assert snitch_is_shown(labels) == [True, True, False, False]


def test_a_real_scene_file_gives_its_containments(shared, tmp_path):
    scene = (shared / "data" / "cater" / "CATER_new_005780.json").read_text()
    (tmp_path / "a.json").write_text(scene)
    names = ["{size}_{color}_{shape}_{material}_{instance}".format(**thing) for thing in json.loads(scene)["objects"]]
    (tmp_path / "a_bb.json").write_text(json.dumps({n: [[20 * i, 0, 9, 9]] * 300 for i, n in enumerate(names)}))
    sphere = next(20 * index for index, name in enumerate(names) if name.endswith("_Sphere_0"))
    shown = [sphere in frame.detections.boxes[:, 0] for frame in open_source(tmp_path / "a_bb.json")]
    assert (all(shown[:141]), any(shown[141:158]), shown[160]) == (True, False, True)


@pytest.mark.parametrize("content", ["[1, 2]", '{"a": [[1, 2, 3]]}', '{"a": [[1, 2, 3, 4]', "{}"])
def test_other_json_is_refused(labels, content):
    labels.write_text(content)
    with pytest.raises(InputError, match=labels.name):
        open_source(labels)


def test_a_state_list_may_have_videos_with_no_frames(tmp_path):
    (tmp_path / "list.txt").write_text("one\t3,4,5\r\ntwo\t\r\n")
    assert read_state_list(tmp_path / "list.txt") == {"one": [3, 4, 5], "two": []}
