import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from langgraph.types import Command
from typer.testing import CliRunner

from skillgrove import ConflictError, HarnessError, InputError
from skillgrove.cli.main import app
from tests.evolve_kit import SIGN, add_skill, evolve, learner, signs
from tests.kit import config, skill_text

ROOT = Path(__file__).parents[2]
REQUEST = {"skill": "notes", "cases": "cases.csv", "run": "tests.evolve.job:run"}


@pytest.fixture(autouse=True)
def cases(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "cases.csv").write_text("input,expected\n" + "".join(f"note {n},signed\n" for n in range(30)))


@pytest.mark.sqlite
def test_a_killed_run_goes_on_and_repeats_no_finished_call(tmp_path):
    def attempt(folder, last_call):
        (tmp_path / folder).mkdir(exist_ok=True)
        command = [sys.executable, "-m", "tests.evolve.job", str(last_call)]
        env = {**os.environ, "PYTHONPATH": str(ROOT)}
        return subprocess.run(command, cwd=tmp_path / folder, env=env, capture_output=True, text=True, check=False)

    whole = attempt("whole", 0).stdout
    assert [attempt("killed", last_call).returncode for last_call in (14, 8, 30)] == [-9] * 3
    assert attempt("killed", 0).stdout == whole
    assert whole.startswith("improved")
    assert (tmp_path / "killed/calls.log").read_text() == (tmp_path / "whole/calls.log").read_text()


def test_a_run_that_an_outage_stopped_goes_on(open_grove):
    grove, ran, down = open_grove(learner()), [], [True]

    def run(text, case):
        if down and len(ran) >= 20:
            raise ConnectionError("down")
        ran.append((text, case))
        return signs(text, case)

    with pytest.raises(HarnessError):
        evolve(grove, run=run, concurrency=1)
    down.clear()
    assert evolve(grove, run=run).verdict == "improved"
    assert len(ran) == len(set(ran)) + 2  # two failures are run again on purpose


def test_the_same_run_cannot_be_started_twice_at_once(open_grove):
    grove, refused = open_grove(learner()), []

    def run(text, case):
        if not refused:
            with pytest.raises(ConflictError) as raised:
                evolve(grove, run=run)
            refused.append(raised)
        return signs(text, case)

    assert evolve(grove, run=run, concurrency=1).verdict == "improved"


def test_the_graph_streams_pauses_and_resumes_in_another_process_state(open_grove, tmp_path):
    first, thread = open_grove(learner(), approval="always"), config(thread_id="t")
    add_skill(first, tmp_path)
    steps = [next(iter(step)) for step in first.graphs.evolve.stream(REQUEST, thread, interrupt_before=["race"])]
    assert steps[:6] == ["plan", "score_traces", "observe", "diagnose", "analyst", "analyst"]
    second = open_grove(learner(ConnectionError("no further call is needed")), approval="always")
    paused = second.graphs.evolve.invoke(None, thread)
    assert (paused["verdict"], SIGN in paused["__interrupt__"][0].value["diff"]) == ("improved", True)
    done = second.graphs.evolve.invoke(Command(resume={"approve": True, "by": "ann"}), thread)
    assert done["status"] == second.runs.report(done["run_id"]).status == "active"
    assert second.graphs.evolve.invoke(REQUEST, thread)["verdict"] == "no_gain"


def test_a_paused_graph_refuses_cases_that_have_changed(open_grove, tmp_path):
    open_grove(learner()).graphs.evolve.invoke(REQUEST, config(thread_id="t"), interrupt_before=["race"])
    (tmp_path / "cases.csv").write_text("input,expected\n" + "".join(f"memo {n},signed\n" for n in range(30)))
    with pytest.raises(ConflictError, match="have changed"):
        open_grove(learner()).graphs.evolve.invoke(None, config(thread_id="t"))
    with pytest.raises(InputError, match="module:attr"):
        open_grove().graphs.evolve.invoke({**REQUEST, "run": signs}, config(thread_id="u"))


def test_the_commands_exit_by_their_verdict(tmp_path, monkeypatch):
    monkeypatch.setattr("skillgrove.adapters.models.chat_model", lambda *_, **__: learner())
    (tmp_path / "old.md").write_text(skill_text("notes", "Write notes.", "Be brief."))

    def command(line):
        return CliRunner().invoke(app, f"--home home {line}".split(), catch_exceptions=False)

    running = "--cases cases.csv --run tests.evolve.job:run"
    evolved = command(f"evolve notes {running} --model any --save report.json --json")
    assert (evolved.exit_code, json.loads(evolved.stdout)["status"]) == (0, "active")
    assert json.loads((tmp_path / "report.json").read_text())["verdict"] == "improved"
    assert [command(f"compare {pair} {running}").exit_code for pair in ("old.md notes", "notes old.md")] == [0, 3]
    assert command(f"compare old.md notes {running} --seconds 0").exit_code == 4
    assert "notes: improved" in command(f"runs show {json.loads(evolved.stdout)['run_id']}").stdout
    assert len(command("runs list").stdout.splitlines()) == 4
