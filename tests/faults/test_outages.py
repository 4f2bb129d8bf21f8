import gc
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

from skillgrove import Grove, StoreError
from skillgrove.store import folder
from skillgrove.testing import ScriptedModel
from tests.faults.workloads import assert_sound
from tests.kit import CURE, courier, make_agent, prompt_for, say, write_skill
from tests.servers import Postgres, until

TEA, COOL, ANSWER = "How do I brew green tea?", "Let the water cool", "It is at the depot."


@pytest.fixture
def settings(set_up):
    return {**set_up(), "temporal": ""}


def confined(fault, settings, *mounts):
    if not shutil.which("bwrap"):
        pytest.skip("It needs bubblewrap.")
    script, environment = Path(__file__).with_name("confined.py"), {"SKILLGROVE_DATABASE": settings.get("database", "")}
    done = subprocess.run(
        ["bwrap", "--dev-bind", "/", "/", *mounts, sys.executable, script, fault, settings["home"]],
        env={**os.environ, **environment, "PYTHONPATH": str(Path(__file__).parents[2])},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_on_a_full_disk_agents_answer_and_their_runs_are_kept_for_later(settings, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    result = confined("full", {**settings, "home": disk / "home"}, "--size", "30000000", "--tmpfs", disk)
    assert (result["answers"], result["served"], result["traces"], result["skills"]) == ([ANSWER], True, 30, 2)
    assert len(result["logged"]) <= 1
    assert all("full" in line or "No space" in line for line in result["logged"])


def test_a_read_only_home_is_still_served(settings, tmp_path):
    with Grove(**settings) as grove:
        grove.skills.add(write_skill(tmp_path / "own"))
    result = confined("read-only", settings, "--ro-bind", settings["home"], settings["home"])
    assert (result["answers"], result["served"]) == ([ANSWER], True)
    if "database" in settings:
        assert (result["traces"], result["logged"]) == (30, [])
    else:
        [line] = result["logged"]
        assert "readonly" in line


def test_closing_takes_no_folder_from_under_a_writer_and_leaves_none_behind(home, tmp_path, monkeypatch, caplog):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    monkeypatch.setattr("skillgrove.store.store.os", SimpleNamespace(access=lambda *_: False, W_OK=os.W_OK))
    groves, write = [Grove(home=home, workers=0)], folder.write_skill
    monkeypatch.setattr(folder, "write_skill", lambda *given: (groves[0].close(), write(*given)))
    groves[0].skills.add(write_skill(tmp_path / "own"))
    assert caplog.messages == []
    assert [*temporary.glob("*/skills/brew-tea/SKILL.md")]
    groves.clear()
    gc.collect()
    assert [*temporary.iterdir()] == []


def cut_short(root):
    for path in root.rglob("*"):
        if path.is_file():
            path.write_bytes(b"\xff rubbish")


def overwritten(root):
    for path in root.rglob("*"):
        if path.is_file():
            with path.open("r+b") as file:
                file.write(b"\xff" * path.stat().st_size)


@pytest.mark.parametrize("harm", [shutil.rmtree, cut_short, overwritten])
@pytest.mark.parametrize("part", ["index", "skills"])
def test_harm_to_what_is_derived_reaches_no_agent(settings, tmp_path, caplog, part, harm):
    write_skill(tmp_path / "own")
    for number in range(12):
        write_skill(
            tmp_path / "own", f"job-{number}", f"Do job {number}.", " ".join(f"w{number}x{n}" for n in range(900))
        )
    with Grove(**settings) as grove:
        grove.skills.add(tmp_path / "own")
        assert COOL in prompt_for(grove, TEA)
        harm(settings["home"] / part)
        assert all(COOL in prompt_for(grove, TEA) for _ in range(3))
        for _ in range(2):
            grove.skills.refresh()
        assert len(caplog.messages) == len(set(caplog.messages))
        assert COOL in prompt_for(grove, TEA)
        if part == "index" or harm is shutil.rmtree:
            assert len(caplog.messages) <= 1
            assert_sound(grove, dict.fromkeys([skill.name for skill in grove.skills.list()], 1))


def test_a_segment_that_another_process_is_writing_is_no_damage(grove, home, tmp_path, caplog):
    grove.skills.add(write_skill(tmp_path / "own"))
    growing = home / "index" / f"{'a' * 32}.idx"
    growing.write_bytes(bytes(100_000))
    with Grove(home=home, workers=0) as other:
        assert COOL in prompt_for(other, TEA)
        growing.write_bytes(bytes(200_000))
        assert COOL in prompt_for(other, TEA)
    assert caplog.messages == []


def test_a_damaged_index_is_not_cleared_under_another_process_that_writes(grove, home, tmp_path):
    grove.skills.add(write_skill(tmp_path / "own"))
    assert COOL in prompt_for(grove, TEA)
    overwritten(home / "index")
    with FileLock(home / "index.lock"):
        (theirs := home / "index" / f"{'a' * 32}.idx").touch()
        prompt_for(grove, TEA)
        assert theirs.exists()
    assert COOL in prompt_for(grove, TEA)


@pytest.mark.servers
def test_through_a_restart_of_postgres_agents_answer_and_no_run_or_job_is_lost(home, tmp_path, caplog):
    asked, go_on = threading.Event(), threading.Event()
    reviewer = ScriptedModel(lambda _: (asked.set(), go_on.wait(60), CURE)[-1])
    with Postgres() as server:
        settings = {"home": home, "database": server.empty_database(), "lease_seconds": 1, "retry_seconds": 0.1}
        settings["sources"] = [write_skill(tmp_path / "own")]
        with Grove(reviewer, **settings) as grove:
            agent = make_agent(grove, model := ScriptedModel(lambda m: "Done." if "tea?" in m[0].text else courier(m)))
            for text in (TEA, "Track parcel 1"):
                agent.invoke(say(text))
            assert asked.wait(30)

            server.stop()
            go_on.set()
            assert {agent.invoke(say(f"Track parcel {n}"))["messages"][-1].text for n in range(10)} == {ANSWER}
            agent.invoke(say(TEA))
            assert COOL in model.prompts[-1]
            with pytest.raises(StoreError, match="Check that the server is up"):
                grove.skills.list()
            with Grove(**settings) as newcomer:
                assert make_agent(newcomer).invoke(say("Track parcel 5"))["messages"][-1].text == ANSWER
            time.sleep(2.5)  # a round of each background thread

            server.start()
            until(lambda: _reachable(grove))
            assert grove.wait(60)
            assert len(grove.traces.list()) == 13
            assert_sound(grove, {"brew-tea": 1, "track-parcels": 1})
    assert len(caplog.messages) == 1


def _reachable(grove):
    try:
        return grove.skills.list()
    except StoreError:
        return False
