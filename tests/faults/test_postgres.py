import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from skillgrove import ConflictError, InputError, SettingsError, StoreError
from skillgrove.testing import ScriptedModel
from tests.evolve_kit import add_skill, evolve, learner
from tests.faults.workloads import assert_sound, contents
from tests.kit import (
    CURE,
    RULE,
    bytes_under,
    config,
    make_agent,
    prompt_for,
    publish,
    recovered,
    say,
    skill_text,
    write_skill,
)
from tests.servers import until

SERVERS = pytest.mark.servers
TEA, COOL = "How do I brew green tea?", "Let the water cool"


@pytest.fixture
def url(postgres):
    return postgres.empty_database()


@pytest.fixture
def lived_in(open_grove, tmp_path):
    """A SQLite home with a bundled file, an evolve run, a queued job, and a graph that waits for approval."""
    grove = open_grove(learner(), workers=0)
    add_skill(grove, tmp_path, files={"logo.bin": bytes(range(256))})
    evolve(grove)
    make_agent(grove).invoke(say("Track parcel 1"))
    assert "__interrupt__" in publish(open_grove(approval="always", workers=0), skill_text(), "waiting")
    grove.skills.stats()
    return grove


def assert_a_working_copy(copy, original):
    assert contents(copy, but=["library"]) == contents(original, but=["library"])
    copy.skills.approve(copy.skills.pending()[0].id)
    assert copy.graphs.publish.get_state(config(thread_id="waiting")).values["status"] == "active"
    assert copy.wait()
    assert_sound(copy, {"notes": 2, "brew-tea": 1, "track-parcels": 1})
    assert len(original.skills.pending()) == 1


def test_a_backup_opens_as_a_home_and_goes_on_where_the_original_was(lived_in, open_grove, tmp_path):
    lived_in.backup(tmp_path / "backup")
    assert_a_working_copy(open_grove(ScriptedModel(CURE), home=tmp_path / "backup", workers=0), lived_in)
    with pytest.raises(InputError, match="not empty"):
        lived_in.backup(tmp_path / "backup")


def test_a_backup_made_while_skills_are_written_is_consistent(set_up, open_grove, tmp_path):
    grove, stop = open_grove(**set_up()), threading.Event()

    def keep_publishing():
        for number in range(200):
            publish(grove, skill_text(body=f"- Steep for {number} minutes."), number)
            if stop.is_set():
                return

    (writer := threading.Thread(target=keep_publishing)).start()
    until(grove.skills.list)
    grove.backup(tmp_path / "backup")
    stop.set()
    writer.join()
    copy = open_grove(home=tmp_path / "backup")
    assert_sound(copy, {"brew-tea": len(copy.skills.history("brew-tea"))})


@SERVERS
def test_one_command_copies_a_home_into_postgres_and_one_brings_it_back(lived_in, open_grove, url, home, tmp_path):
    command = [Path(sys.executable).with_name("skillgrove"), "--home", home, "copy", url, "--json"]
    assert json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["revisions"] == 3
    copy = open_grove(ScriptedModel(CURE), home=tmp_path / "replica", database=url, workers=0)
    copy.backup(tmp_path / "backup")
    assert_a_working_copy(copy, lived_in)
    assert_a_working_copy(open_grove(ScriptedModel(CURE), home=tmp_path / "backup", workers=0), lived_in)
    with pytest.raises(ConflictError, match="holds a library already"):
        lived_in.copy_to(url)
    with pytest.raises(InputError, match="names that database already"):
        open_grove(database=url).copy_to(url)


@SERVERS
def test_replicas_with_homes_of_their_own_serve_each_change_at_their_next_request(open_grove, url, tmp_path):
    one, other = (open_grove(home=tmp_path / name, database=url, approval="always") for name in ("one", "other"))
    assert COOL not in prompt_for(other, TEA)
    publish(one, skill_text())
    other.skills.approve(other.skills.pending()[0].id)
    assert one.graphs.publish.get_state(config(thread_id="t")).values["status"] == "active"
    assert all(COOL in prompt_for(grove, TEA) for grove in (one, other))
    one.skills.retire("brew-tea")
    assert COOL not in prompt_for(other, TEA)


@SERVERS
def test_what_one_replica_forgets_leaves_the_others_files_too(open_grove, url, tmp_path):
    one, other = (open_grove(ScriptedModel(CURE), home=tmp_path / name, database=url) for name in ("one", "other"))
    trace_id = one.learn(recovered()).trace_id
    other.skills.refresh()
    assert RULE.encode() in bytes_under(tmp_path / "other")
    one.forget(trace_id)
    assert other.skills.pending() == []
    assert b"parcel" not in bytes_under(tmp_path / "other")


def test_a_request_never_builds_a_large_index_itself(open_grove, tmp_path, home, monkeypatch):
    from shutil import rmtree

    from skillgrove.store import index

    monkeypatch.setattr(index, "_MOST_INLINE", 3)
    for number in range(9):
        write_skill(tmp_path / "own", f"job-{number}", f"Do job {number}.", "- Do it.")
    open_grove(workers=0).skills.add(write_skill(tmp_path / "own").parent)
    rmtree(home / "index")
    write, writers = index.SearchIndex._write, []
    monkeypatch.setattr(index.SearchIndex, "_write", lambda *a: (writers.append(threading.current_thread()), write(*a)))
    grove = open_grove(workers=0)
    until(lambda: COOL in prompt_for(grove, TEA))
    assert [thread.name for thread in writers] == ["skillgrove-index"]


@SERVERS
def test_it_keeps_to_its_own_schema_and_refuses_a_newer_format_untouched(open_grove, url):
    import psycopg

    with psycopg.connect(url, autocommit=True) as theirs:
        theirs.execute("CREATE TABLE jobs (title text); CREATE TABLE alembic_version (version_num text)")
        publish(open_grove(database=url, workers=0), skill_text())
        assert theirs.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").fetchone() == (2,)
        theirs.execute("UPDATE skillgrove.alembic_version SET version_num = '9999'")
        before = theirs.execute("SELECT txid_current()").fetchone()[0]
        with pytest.raises(StoreError, match="newer skillgrove"):
            open_grove(database=url).skills.list()
        assert theirs.execute("SELECT txid_current()").fetchone()[0] == before + 1


@SERVERS
def test_a_process_that_is_frozen_inside_a_transaction_loses_its_lock(open_grove, url, tmp_path):
    frozen, other = (open_grove(home=tmp_path / name, database=url, lease_seconds=1) for name in ("one", "other"))
    store = frozen._services.store

    def sleep_in_a_write():
        with store.database.write():
            store.jobs.enqueue("late", "learn", "x")
            assert publish(other, skill_text())["status"] == "active"

    with pytest.raises(StoreError):
        sleep_in_a_write()
    assert other.jobs.list() == []


@SERVERS
def test_a_nul_in_a_users_text_loses_no_run(open_grove, url):
    grove = open_grove(ScriptedModel(CURE), database=url, workers=0)
    make_agent(grove).invoke(say("Track parcel 1\0"), config(thread_id="a\0b"))
    grove.feedback("a\0b", score=1, note="fine\0")
    assert grove.wait()
    assert (grove.traces.list()[0].score, len(grove.skills.list())) == (1, 1)


@SERVERS
@pytest.mark.parametrize("password", ["hunter2secret", "hunter2@secret", "hunter2/secret", "hunter2%zzsecret"])
def test_no_error_or_setting_shows_the_password(open_grove, postgres, password):
    def use():
        grove = open_grove(database=f"postgresql://nobody:{password}@127.0.0.1:{postgres.port}/absent", workers=0)
        assert "secret" not in repr(grove.settings) + grove.location
        grove.skills.list()

    with pytest.raises((SettingsError, StoreError)) as raised:
        use()
    assert "secret" not in str(raised.value)
