import csv
import json
import resource
import signal
import time

import av
import pytest
from outputs.made import CAMERA, FPS, game, tracks_of

from qqstr_ros.outputs.run import RunWriter
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.frame import Frame
from qqstr_ros.sources.truth import read_truth

FRAME = Frame(1, 0.0, CAMERA)


def write(folder, results, **options):
    with RunWriter(folder, FPS, **options) as writer:
        for frame, tracks in results:
            writer.add(frame, tracks)
    return writer


def table(folder):
    with (folder / "tracks.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_table_has_a_row_for_each_object_in_each_frame(tmp_path):
    write(tmp_path, game())
    lines = (tmp_path / "tracks.csv").read_text().splitlines()
    assert lines[0].startswith("frame,time,id,label,x,y,w,h,state,parent,confidence,px,py,pz,role,region_x")
    assert len(lines) == 81
    assert lines[1].startswith("1,0.0,1,ball,100.0,300.0,40.0,40.0,visible,,1.0,,,,unknown,")
    assert lines[49].startswith("25,2.4,1,ball,250.0,300.0,40.0,40.0,carried,2,1.0,")


def test_a_violation_is_in_the_events_and_the_summary(tmp_path):
    with RunWriter(tmp_path) as writer:
        for frame, tracks in game():
            writer.add(frame, tracks)
        writer.tally.dropped["empty box"] += 2
    hidden, alarm = map(json.loads, (tmp_path / "events.jsonl").read_text().splitlines())
    assert list(hidden) == ["frame", "time", "kind", "id", "parent", "confidence", "explanation"]
    assert (alarm["kind"], alarm["expectation"]) == ("violation", "object_permanence")
    assert (alarm["box"], alarm["position"]) == ([400, 300, 40, 40], None)
    assert json.loads((tmp_path / "summary.json").read_text()) == {
        "frames": 40,
        "objects": 2,
        "violations": 1,
        "plausible": False,
        "surprise": 0.97,
        "dropped": {"empty box": 2},
    }


def test_mot_has_only_the_visible_rows(tmp_path):
    write(tmp_path, game(), mot=True)
    lines = (tmp_path / "mot.txt").read_text().splitlines()
    assert (len(lines), lines[0]) == (50, "1,1,100.0,300.0,40.0,40.0,1.0,-1,-1,-1")


def test_the_video_has_every_frame_and_shows_the_violation(tmp_path):
    write(tmp_path, game(), video=True)
    with av.open(str(tmp_path / "video.mp4")) as video:
        corners = [(frame.time, frame.to_ndarray(format="rgb24")[3, -3]) for frame in video.decode(video=0)]
    assert [time for time, _ in corners] == pytest.approx([index / FPS for index in range(40)])
    assert [bool(red > 180) for _, (red, _, _) in corners] == [False] * 35 + [True] * 5


def test_labels_stay_text_in_a_spreadsheet_and_read_back_as_they_were(tmp_path):
    labels = ["=1+1", "+x", "-x", "@x", 'a,"b"', "杯子", ""]
    objects = [{"id": index + 1, "label": index} for index in range(len(labels))]
    write(tmp_path, [(FRAME, tracks_of(1, *objects, vocabulary=labels))])
    assert [row["label"] for row in table(tmp_path)] == ["'=1+1", "'+x", "'-x", "'@x", *labels[4:]]
    assert read_truth(tmp_path / "tracks.csv")["label"].tolist() == labels


def test_a_vocabulary_that_starts_again_does_not_rename_earlier_rows(tmp_path):
    write(tmp_path, [(FRAME, tracks_of(1, {"id": 1}, vocabulary=[name])) for name in ("ball", "cup")])
    assert [row["label"] for row in table(tmp_path)] == ["ball", "cup"]


def test_a_long_run_with_empty_frames_keeps_every_row_in_order(tmp_path):
    numbers = range(1, 20001)
    write(tmp_path, ((FRAME, tracks_of(n, *[{"id": n}] * (n % 2))) for n in numbers))
    assert [(int(row["frame"]), int(row["id"])) for row in table(tmp_path)] == [(n, n) for n in numbers[::2]]


def test_a_new_run_replaces_the_old_ones_files_and_no_others(tmp_path):
    write(tmp_path, game(), mot=True)
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, [(FRAME, tracks_of(1))])
    assert sorted(contents(tmp_path)) == [".qqstr", "events.jsonl", "notes.txt", "summary.json", "tracks.csv"]
    assert table(tmp_path) == []


@pytest.mark.parametrize("name", ["video.mp4", "report.html", "mot.txt"])
def test_a_users_file_of_a_results_name_is_neither_removed_nor_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    write(tmp_path, game())
    write(tmp_path, game())
    with pytest.raises(InputError, match=f"{name}: is not as an earlier run wrote it"):
        write(tmp_path, interrupted(), video=True, report=True, mot=True)
    assert (tmp_path / name).read_text() == "mine"


def test_a_result_that_the_user_has_changed_is_theirs(tmp_path):
    write(tmp_path, game(), mot=True)
    (tmp_path / "mot.txt").write_text("corrected")
    write(tmp_path, game())
    assert (tmp_path / "mot.txt").read_text() == "corrected"


def test_an_earlier_result_that_is_now_the_input_stays(tmp_path):
    write(tmp_path, game(), mot=True)
    write(tmp_path, game(), inputs=[tmp_path / "mot.txt"])
    with pytest.raises(InputError, match="is an input"):
        write(tmp_path, game("marble"), mot=True, inputs=[tmp_path / "mot.txt"])
    assert (tmp_path / "mot.txt").exists()


def test_a_folder_from_before_the_ledger_is_replaced_but_for_what_came_later(tmp_path):
    write(tmp_path, game(), mot=True)
    (tmp_path / ".qqstr").unlink()
    time.sleep(0.02)
    (tmp_path / "video.mp4").write_text("mine")
    write(tmp_path, game("marble"))
    assert table(tmp_path)[0]["label"] == "marble"
    assert ((tmp_path / "mot.txt").exists(), (tmp_path / "video.mp4").read_text()) == (False, "mine")


def test_a_second_run_into_a_folder_is_refused_and_the_first_finishes(tmp_path):
    with RunWriter(tmp_path) as writer:
        with pytest.raises(InputError, match="another run is writing"):
            write(tmp_path, game())
        writer.add(FRAME, tracks_of(1, {"id": 1}))
    assert len(table(tmp_path)) == 1


def interrupted():
    yield from game()
    raise KeyboardInterrupt


def test_an_interrupted_run_leaves_nothing_and_damages_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "new", interrupted(), video=True)
    assert not (tmp_path / "new").exists()
    write(tmp_path, game("marble"))
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, interrupted())
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("room", "video"), [(1000, False), (8000, True)])
def test_a_full_disk_damages_no_earlier_result(tmp_path, room, video):
    write(tmp_path, game("marble"), video=video)
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            write(tmp_path, game(), video=video)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert contents(tmp_path) == before


def test_a_file_in_the_folders_place_is_refused(tmp_path):
    (tmp_path / "out").write_text("")
    with pytest.raises(InputError, match="cannot be the output folder"):
        write(tmp_path / "out" / "run", [])


def test_a_run_in_which_nothing_could_be_checked_is_not_called_plausible(tmp_path):
    write(tmp_path, list(game())[:20], report=True)
    assert json.loads((tmp_path / "summary.json").read_text())["plausible"] is None
    assert "Not checked" in (tmp_path / "report.html").read_text()
