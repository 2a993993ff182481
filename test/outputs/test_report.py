"""In a real browser."""

import shutil
from dataclasses import replace

import pytest
from outputs.made import FPS, game

from qqstr_ros.outputs import run
from qqstr_ros.outputs.run import RunWriter

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

LABEL = "</script><b id=x>é&amp;"


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome", "chromium-browser"))), None)
    if program is None:
        pytest.skip("needs Chromium on the path")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    with RunWriter(folder, FPS, report=True) as writer:
        for frame, tracks in game(LABEL):
            writer.add(frame, tracks)
    assert not (folder / "video.mp4").exists()
    return folder / "report.html"


@pytest.fixture(scope="module")
def page(browser, report):
    """Fails if the page logs an error or asks for anything but itself."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith((report.as_uri(), "data:")) or faults.append(request.url))
    page.goto(report.as_uri())
    expect(page.locator("video")).to_have_js_property("duration", 4)
    yield page
    assert not faults


def click_timeline(page, share):
    bar = page.locator(".bar").last
    bar.click(position={"x": bar.bounding_box()["width"] * share, "y": 5})


def test_the_timeline_shows_each_objects_states(page):
    spans = page.locator(".lane", has_text=LABEL).locator(".bar > *")
    states = [span.get_attribute("class") for span in spans.all()]
    assert states == ["visible", "contained", "carried", "contained", "violation"]


def test_a_click_on_the_timeline_seeks_the_video_and_the_relations(page):
    click_timeline(page, 0.61)
    assert page.evaluate("document.querySelector('video').currentTime") == pytest.approx(2.45, abs=0.01)
    expect(page.locator("#graph [data-id='1'][data-parent='2']")).to_contain_text("carried")
    click_timeline(page, 0.1)
    expect(page.locator("#calm")).to_be_visible()


def test_a_violation_leads_to_its_frame(page):
    page.locator("#violations button").click()
    expect(page.locator("#clock")).to_have_text("frame 36, 3.50 s")
    expect(page.locator(".verdict")).to_have_text("Implausible")
    expect(page.locator("#scores")).to_contain_text("0.97")


def test_playing_moves_the_timeline(page):
    click_timeline(page, 0.9)
    page.evaluate("document.querySelector('video').play()")
    expect(page.locator("#clock")).to_contain_text("frame 40")


def test_labels_stay_text(page):
    assert page.locator("#x").count() == 0
    expect(page.locator("#violations")).to_contain_text(f"{LABEL} 1 should be under cup 2")
    expect(page.locator("#story")).to_contain_text(f"{LABEL} 1 went into cup 2")


def test_a_lane_names_its_containers_and_a_click_tells_its_story(page):
    expect(page.locator(".lane small")).to_have_text("in cup 2")
    page.locator("#lanes button", has_text=LABEL).click()
    page.locator("#own div button", has_text="went into").click()
    expect(page.locator("#own p")).to_have_text("Now: in cup 2 (confidence 1.00)")
    expect(page.locator("#graph .chosen")).to_have_attribute("data-id", "1")
    mark, video = page.locator("#mark").bounding_box(), page.locator("video").bounding_box()
    assert (mark["x"] - video["x"]) / video["width"] == pytest.approx(100 / 640, abs=0.01)
    assert page.url.endswith("#t=1&id=1")


def test_the_filter_puts_an_id_first_and_says_when_nothing_matches(page):
    page.locator("#filter").fill("2")
    expect(page.locator("#lanes button").first).to_have_text("cup 2")
    page.locator("#filter").fill("dragon")
    expect(page.locator("#more")).to_contain_text("No object matches")
    page.locator("#filter").fill("")


def test_a_link_opens_its_moment_on_a_phone_and_the_keys_step_from_it(browser, report):
    page = browser.new_page(viewport={"width": 390, "height": 700})
    page.goto(f"{report.as_uri()}#t=2.5&id=1")
    page.locator("#frame").press("ArrowRight")
    expect(page.locator("#clock")).to_have_text("frame 27, 2.60 s")
    expect(page.locator("#violations button")).to_be_in_viewport()
    assert page.locator("#graph .chosen text").first.bounding_box()["height"] > 12
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.fixture
def uneven(tmp_path, monkeypatch):
    """A long run's report. Its frames pause for 2 s, the cup is a bottle at first, and the ball's confidence falls."""
    monkeypatch.setattr(run, "LARGEST_EMBEDDED", 0)
    with RunWriter(tmp_path, FPS, report=True) as writer:
        for frame, tracks in list(game())[:30]:
            tracks.stamp += 2 * (frame.number > 20)
            tracks.rows["confidence"][0] = 1 - frame.number / 100
            tracks.vocabulary = ("ball", "cup", "bottle")
            tracks.events = [replace(it, explanation="ball 1 went into bottle 2 at 0.7 s") for it in tracks.events]
            writer.add(frame, tracks)
    return tmp_path / "report.html"


def test_the_player_keeps_the_times_of_uneven_frames_and_an_id_has_one_name(browser, uneven):
    page = browser.new_page()
    page.goto(uneven.as_uri())
    expect(page.locator("video")).to_have_js_property("duration", 5)
    page.evaluate("document.querySelector('video').currentTime = 4.25")
    expect(page.locator("#clock")).to_have_text("frame 23, 4.20 s")
    expect(page.locator("#graph [data-id='1']")).to_contain_text("0.77")
    page.locator("#story button", has_text="went into cup 2").click()
    expect(page.locator("#clock")).to_have_text("frame 8, 0.70 s")
    expect(page.locator("#unchecked")).to_be_visible()
    expect(page.locator("#scores div", has_text="Reappearances")).to_contain_text("0 times")


def test_a_large_video_lies_beside_the_page_which_says_when_it_is_gone(browser, uneven):
    assert uneven.stat().st_size < 30_000
    uneven.with_suffix(".mp4").unlink()
    page = browser.new_page()
    page.goto(f"{uneven.as_uri()}#t=4.2")
    expect(page.locator("#broken")).to_contain_text("report.mp4 must lie beside")
    expect(page.locator("#broken")).to_be_visible()
    expect(page.locator("#clock")).to_have_text("frame 23, 4.20 s")
