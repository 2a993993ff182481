"""In a real browser."""

import shutil

import pytest
from outputs.made import FPS, game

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
