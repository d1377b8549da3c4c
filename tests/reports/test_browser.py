"""The page as Chromium lays it out."""

import base64
import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

from lm_eval_tasks.reports.model import efforts
from perf._runs import Model, write_runs
from tests.reports.pages import page_of
from tests.runs.saving import printed
from tests.runs.sweeping import by_skill, checkpoint_server, in_process, write_questions

FRESH = ["zebralogic_generated", "mathgap_mixed", "folio_generated", "proofwriter_generated"]
FRESH.append("ar_lsat_generated")
CLIPPED = "table => table.scrollWidth - table.parentElement.clientWidth"


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


def ticks(source):
    """How many labels each axis of a figure has, but for an axis of names."""
    svg = ElementTree.fromstring(base64.b64decode(source.partition(",")[2]))
    for axis in "xy":
        groups = (g for g in svg.iter() if g.get("id", "").startswith(f"{axis}tick"))
        labels = ["".join(g.itertext()).strip() for g in groups]
        if all(re.fullmatch(r"[−\d.,]*", label) for label in labels):
            yield sum(map(bool, labels))


def check(browser, path, *, changes):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    for image in page.locator("img").all():
        assert min(ticks(image.get_attribute("src"))) >= 3, image.get_attribute("alt")
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 900})
        page.reload()
        assert width < 1280 or page.locator("table").first.evaluate(CLIPPED) <= 0
        if changes:
            closed = page.locator(".changes:not([open]) > summary")
            if closed.count():
                closed.first.click()
            change = page.locator(".change").first
            change.locator("summary").first.click()
            assert "regressed" in change.locator("summary").first.inner_text()
            sides = [side.locator("pre").first for side in change.locator(".sides > div").all()]
            assert [side.is_visible() for side in sides] == [True, True]
            left, right = (side.bounding_box() for side in sides)
            assert (left["x"] < right["x"]) == (width == 1280)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.screenshot(path=path.with_name(f"{width}.png"), full_page=True)
    assert {url for url in requests if not url.startswith("data:")} == {path.as_uri()}
    return page


@pytest.mark.parametrize(("runs", "tasks"), [(1, 1), (2, 5), (10, 2), (20, 1)])
def test_the_page_can_be_read(browser, runs, tasks, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(efforts, "MAX_PROBLEMS", 20)
    models = [Model(f"run/a-long-name-for-a-model-checkpoint-{n}00", -n / 3) for n in range(runs)]
    write_runs(tmp_path, models, FRESH[:tasks], 30, levels=[5, 6, 7])
    page_of(tmp_path, capsys)
    check(browser, tmp_path / "report.html", changes=runs > 1)


def test_a_race_of_ten_shows_all_ten(browser, tmp_path, capfd):
    write_questions(tmp_path / "stories.jsonl", {1: 150})
    field = [f"run/step-{skill}" for skill in (5, 10, 15, 20, 25, 30, 35, 88, 89, 90)]
    options = ["--race", "--tasks=folio_generated_direct", "--output", tmp_path / "out"]
    options += ["--metadata", f"logic.problems={tmp_path / 'stories.jsonl'}"]
    with in_process(), checkpoint_server(by_skill) as server:
        printed(capfd, "sweep", *field, *options, *server.options)
    page_of(tmp_path / "out", capfd)
    page = check(browser, tmp_path / "out/report.html", changes=False)
    assert page.locator("h1").inner_text().startswith("A race of 10, with the last 3 runs ranked")
    assert page.locator("img").first.get_attribute("alt") == "The race against training step"
    assert page.locator(".part").first.locator("th[scope=row]").count() == 10
