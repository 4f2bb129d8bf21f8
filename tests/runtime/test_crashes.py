import os
import subprocess
import sys
from pathlib import Path

import pytest

from skillgrove.testing import ScriptedModel
from tests.kit import CURE, RULE, names
from tests.runtime import doomed

ROOT = str(Path(__file__).parents[2])
NODES = ["record", "recall", "review", "reconcile", "spec_gate", "safety_gate", "skill_store", "weigh", "spread"]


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


@pytest.mark.parametrize("when", NODES)
def test_after_a_kill_the_job_finishes_once_and_pays_once(spawn, open_grove, home, when):
    process = spawn(doomed.main, home, when)
    process.join(60)
    assert process.exitcode == -9
    reviewer = assert_finished_once(open_grove, home)
    assert len(reviewer.requests) == (when in ("record", "recall"))


@pytest.mark.parametrize(("when", "code"), [("exit", 0), ("term", -15)])
def test_a_script_that_ends_at_once_neither_hangs_nor_loses_its_job(open_grove, home, when, code):
    command = [sys.executable, doomed.__file__, home, when]
    ended = subprocess.run(command, env={**os.environ, "PYTHONPATH": ROOT}, capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (code, b"")
    assert_finished_once(open_grove, home)
