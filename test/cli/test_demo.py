import json

from qqstr_ros.cli.main import main


def test_the_demo_follows_the_ball_and_catches_the_trick(tmp_path, capsys):
    assert main(["demo", "-o", str(tmp_path)]) == 0
    folder = tmp_path / "demo"
    assert {"tracks.csv", "video.mp4", "report.html"} < {path.name for path in folder.iterdir()}
    events = [json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()]
    (alarm,) = (event for event in events if event["kind"] == "violation")
    assert alarm["expectation"] == "object_permanence"
    assert {"hidden", "reappeared"} <= {event["kind"] for event in events if event["id"] == alarm["id"]}
    story = capsys.readouterr().out
    assert "came out of" in story
    assert alarm["explanation"] in story
