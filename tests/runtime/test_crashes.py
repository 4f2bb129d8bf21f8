import multiprocessing
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from skillgrove.testing import ScriptedModel
from tests.kit import CURE, RULE, names
from tests.runtime import doomed

ROOT = str(Path(__file__).parents[2])
NODES = ["record", "recall", "review", "reconcile", "spec_gate", "safety_gate", "skill_store", "weigh", "spread"]
# SOAK=n adds n kills at seeded moments, most of them inside a node.
MOMENTS = [f"{random.Random(seed).uniform(0, 0.25):.4f}" for seed in range(int(os.environ.get("SOAK", "0")))]


def assert_finished_once(open_grove, home):
    reviewer = ScriptedModel(CURE)
    grove = open_grove(reviewer)
    assert grove.wait(timeout=20)
    assert [job.status for job in grove.jobs.list()] == ["done"]
    assert [entry.action for entry in grove.skills.audit()] == ["propose", "promote"]
    assert grove.metrics().usage["cure"].calls == 1
    assert names(grove.skills.search("parcel")) == ["track-parcels"]
    assert RULE in (home / "skills/track-parcels/SKILL.md").read_text()
    return reviewer


@pytest.fixture
def start(monkeypatch):
    """Forked from one warm interpreter, since the imports take longer than the tests."""
    monkeypatch.setenv("PYTHONPATH", ROOT)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([doomed.__name__, "skillgrove.workflows", "alembic.command"])

    def started(target, *args):
        process = context.Process(target=target, args=args)
        process.start()
        return process

    return started


def test_processes_that_share_a_home_lose_no_update(start, grove, home):
    words = ["tax", "currency", "discount", "shipping", "deposit", "interest"]
    for process in [start(doomed.teach, home, word) for word in words]:
        process.join(60)
        assert process.exitcode == 0
    [skill] = grove.skills.search("invoices")
    assert [word for word in words if word in skill.body] == words
    assert (home / "skills/invoices/SKILL.md").read_text() == skill.text


@pytest.mark.parametrize("when", NODES + MOMENTS)
def test_after_a_kill_the_job_finishes_once_and_pays_once(start, open_grove, home, when):
    process = start(doomed.main, home, when)
    process.join(60)
    assert process.exitcode == -9
    reviewer = assert_finished_once(open_grove, home)
    if when in NODES:
        assert len(reviewer.requests) == (when in ("record", "recall"))


@pytest.mark.parametrize(("when", "code"), [("exit", 0), ("term", -15)])
def test_a_script_that_ends_at_once_neither_hangs_nor_loses_its_job(open_grove, home, when, code):
    command = [sys.executable, doomed.__file__, home, when]
    ended = subprocess.run(command, env={**os.environ, "PYTHONPATH": ROOT}, capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (code, b"")
    assert_finished_once(open_grove, home)
