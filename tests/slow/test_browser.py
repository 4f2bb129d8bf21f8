"""The report, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.library import fill as fill_many
from tests.report_kit import HOSTILE, fill

pytestmark = pytest.mark.slow


@pytest.fixture
def browse():
    """Opens a file, and afterwards checks that it asked for nothing and logged no error."""
    program = shutil.which("chromium")
    assert program, "These tests need Chromium. `.ci/run` shows how to install it."
    with sync_playwright() as playwright:
        page, trouble = playwright.chromium.launch(executable_path=program).new_page(offline=True), []
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        yield lambda path: page.goto(path.absolute().as_uri()) and page
        assert trouble == []


def test_an_empty_library_says_how_to_begin(grove, browse):
    assert "No skills yet" in browse(grove.report()).inner_text("#library")


def test_what_people_and_models_wrote_stays_text_and_the_charts_draw(open_grove, tmp_path, browse):
    page = browse(fill(open_grove, tmp_path, HOSTILE).report())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for part in ("#waiting", "#evolved", "#built", "#library"):
        assert HOSTILE in page.text_content(part)
    assert (page.evaluate("window.hacked"), page.locator("script").count()) == (None, 1)
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 400)") == [True, True]


def test_ten_thousand_skills_can_be_filtered_and_opened(open_grove, home, browse):
    fill_many(home, 10_000, each=1, derived=False)
    page = browse(open_grove(workers=0).report())
    assert page.locator("#library > details").count() == 10_000
    page.fill("#filter", "SKILL-7777")
    (found := page.locator("#library > details:not([hidden])")).locator("summary").click()
    assert "History" in found.inner_text()
