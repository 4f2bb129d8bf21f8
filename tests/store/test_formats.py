"""A home of each format that there has been opens whole. These fixtures are never written again."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from skillgrove.store.database import FORMAT
from skillgrove.testing import ScriptedModel
from tests.curate_kit import lending_agent, librarian, question
from tests.kit import CURE, config
from tests.store.write_format import FILES, FORMATS, as_users_see_it


def test_todays_format_has_its_fixture():
    assert (FORMATS / FORMAT).is_dir()


@pytest.mark.parametrize("fixture", sorted(FORMATS.iterdir()), ids=lambda folder: folder.name)
def test_a_home_of_this_format_opens_whole_and_goes_on(fixture, open_grove, home, monkeypatch):
    home.mkdir()
    for name in FILES:
        with closing(sqlite3.connect(home / f"{name}.db")) as database:
            database.executescript((fixture / f"{name}.sql").read_text())
            if name == "skillgrove":
                [(written_at,)] = database.execute("SELECT max(at) FROM audit")
    clock, since = time.time, time.time() - written_at - 60
    monkeypatch.setattr(time, "time", lambda: clock() - since)  # or its traces would have expired

    grove = open_grove(ScriptedModel(CURE), database=f"sqlite:///{home}/skillgrove.db", workers=0)
    assert as_users_see_it(grove) == json.loads((fixture / "seen.json").read_text())
    assert [check.status for check in grove.doctor()[:2]] == ["ok", "ok"]

    grove.skills.approve(grove.skills.pending()[0].id)
    assert grove.graphs.publish.get_state(config(thread_id="waiting")).values["status"] == "active"
    assert grove.wait()
    assert grove.skills.get("track-parcels")
    lending_agent(grove, model := ScriptedModel(librarian)).invoke(question(200))
    assert len(model.requests) == 2
