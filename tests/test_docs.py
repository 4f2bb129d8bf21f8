import re
import shutil
from pathlib import Path

import pytest

from skillgrove import Grove, Settings
from tests import draw_graphs

ROOT = Path(__file__).parents[1]
PAGES = sorted(ROOT.glob("docs/*.md"))


def python_in(page):
    return "\n".join(re.findall(r"(?s)```python\n(.*?)```", page.read_text()))


@pytest.mark.parametrize("page", [page for page in PAGES if python_in(page)], ids=lambda page: page.name)
def test_a_pages_examples_run(page):
    if page.name == "build.md" and not shutil.which("bwrap"):
        pytest.skip("It needs bubblewrap.")
    names = {}
    exec(compile(python_in(page), page.name, "exec"), names)
    groves = [value for value in names.values() if isinstance(value, Grove)]
    assert groves
    for grove in groves:
        grove.close()


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / target if target else page).read_text(errors="replace")
        headings = [re.sub(r"[^\w-]", "", line.lower().replace(" ", "-")) for line in re.findall(r"(?m)^#+ (.*)", text)]
        assert not anchor or anchor in headings


def test_the_diagrams_are_those_of_the_graphs():
    assert draw_graphs.PAGE.read_text() == draw_graphs.page()


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in (ROOT / "README.md").read_text()] == []


def test_every_setting_is_an_argument_and_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    for name, field in Settings.model_fields.items():
        assert name in Grove.__init__.__annotations__
        assert re.search(rf"\| `{name}` \|.*{re.escape(field.description)}", page)
