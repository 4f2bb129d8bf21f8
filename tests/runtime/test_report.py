import re
from pathlib import Path

import pytest

from skillgrove import InputError, Skill
from skillgrove.page import page
from tests.kit import RULE, skill_text, write_skill
from tests.report_kit import HOSTILE, fill


def test_the_page_and_the_notebook_show_a_skills_history_diffs_evidence_and_payback(open_grove, tmp_path):
    grove = fill(open_grove, tmp_path)
    html = grove.report().read_text()
    tea, parcels = (grove.skills.get(name)._repr_html_() for name in ("brew-tea", "track-parcels"))
    assert all(part in tea for part in ("v2", "archived", "+- Warm the pot.", "paid back"))
    assert grove.skills.why("track-parcels")[0].traces[0] in parcels
    run = grove.runs.report(grove.runs.list("evolve")[0].id)._repr_html_()
    assert "data:image/svg+xml" in run
    assert all(part in html for part in (tea, run, f"skillgrove approve {grove.skills.pending()[0].id}"))
    assert RULE in str(grove.skills.report("track-parcels"))
    assert not re.search(r'(?:src|href)="(?!data:|#)', html)


def test_a_skill_that_is_not_stored_shows_as_text():
    shown = Skill.parse(skill_text(body=f"{HOSTILE}\u202e"))._repr_html_()
    assert ("<script" in shown, "&lt;script" in shown, "\\u202e" in shown) == (False, True, True)


def test_past_the_room_for_texts_a_skill_keeps_its_history(grove, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "TEXT_BYTES", 1)
    for name in ("first", "second"):
        grove.skills.add(write_skill(tmp_path, name, body=f"- The {name} rule."))
    html = grove.report().read_text()
    assert ("The second rule" in html, "The first rule" in html) == (True, False)
    assert grove.skills.history("first")[0].id in html


def test_it_is_private_and_replaces_only_an_earlier_report(grove):
    assert [grove.report("out/page.html").stat().st_mode & 0o77 for _ in range(2)] == [0, 0]
    Path("index.html").write_text("mine")
    for path in ("index.html", "out", "index.html/page.html"):
        with pytest.raises(InputError, match="Give"):
            grove.report(path)
    assert Path("index.html").read_text() == "mine"
