import json
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from langchain_core.messages import convert_to_openai_messages

from skillgrove import Trace
from skillgrove.cli.main import main
from skillgrove.testing import ScriptedModel
from tests.curate_kit import learned, live
from tests.kit import CURE, KEY, RULE, bytes_under, make_agent, recovered, run, say, skill_text, write_skill
from tests.model_server import completion, model_server, warehouse_model


@pytest.fixture
def cli(home, capsys, monkeypatch):
    def run(*args, code=0, home=home):
        monkeypatch.setattr(sys, "argv", ["skillgrove", "--home", str(home), *map(str, args)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        assert ended.value.code == code, out + err
        return json.loads(out) if "--json" in args else out + err

    return run


def test_skills_are_added_found_shown_and_exported(cli):
    write_skill("in", body="- Keep [bold]this[/bold] :smile:")
    write_skill("in", "broken", files={"SKILL.md": "nothing"})
    assert "skipped in/broken/SKILL.md: it has no description" in cli("skills", "add", "in")
    assert cli("skills", "list") == "brew-tea\tBrew a pot of green tea.\n"
    assert cli("skills", "search", "green", "tea", "--json")[0]["name"] == "brew-tea"
    assert "[bold]this[/bold] :smile:" in cli("skills", "show", "brew-tea")
    assert cli("skills", "export", "out", "--json") == ["out/brew-tea"]


def test_history_diff_rollback_and_retire(cli):
    for body in ("- One", "- Two"):
        cli("skills", "add", write_skill(".", body=body))
    assert "-- One\n+- Two" in cli("skills", "diff", "brew-tea")
    assert cli("skills", "rollback", "brew-tea", "--by", "ops") == "brew-tea v1 is active.\n"
    assert [r["status"] for r in cli("skills", "history", "brew-tea", "--json")] == ["active", "archived"]
    cli("skills", "retire", "brew-tea", "--note", "unused")
    assert cli("audit", "--limit", 1).endswith("unused\n")
    assert cli("metrics", "--json")["rollbacks"] == 1


def test_a_lesson_is_reviewed_approved_traced_and_forgotten(cli, open_grove):
    report = open_grove(ScriptedModel(CURE), approval="always").learn(recovered(), user_id="u1")
    shown = cli("pending")
    assert all(part in shown for part in (f"+- {RULE}", "user u1", report.trace_id, "every change needs approval"))
    Path("edit.md").write_text(report.revision.text + "- And smile.\n")
    assert cli("approve", report.revision.id[:6], "--text", "edit.md") == "track-parcels v1 is active.\n"
    assert report.trace_id in cli("skills", "why", "track-parcels", "--user", "u1")
    assert "PX-4821" in cli("traces", "show", cli("traces", "list", "--json")[0]["id"])
    assert "Erased 1 traces" in cli("traces", "forget", "--user", "u1")


def test_pending_spells_out_hidden_characters_and_reject_ends_the_wait(cli):
    cli("skills", "add", write_skill(".", body="plain\u202e\x1b[2J"))
    assert "plain\\u202e\\x1b[2J" in cli("pending")
    cli("reject", cli("pending", "--json")[0]["id"])
    assert cli("pending") == "0 waiting.\n"


def test_a_worker_runs_what_an_agent_queued(cli, grove):
    make_agent(grove).invoke(say("Track parcel 1"))
    job = cli("jobs", "list", "--json")[0]["id"]
    cli("jobs", "cancel", job)
    cli("jobs", "retry", job)
    with model_server(completion(json.dumps(CURE))) as (environment, _), patch.dict(os.environ, environment):
        cli("worker", "--drain", "--model", "openai:any")
    assert "track-parcels" in cli("skills", "list")


def test_traces_are_imported_once_redacted_and_learned_from(cli, home):
    good = {"messages": convert_to_openai_messages(recovered(request=f"{KEY} {{}}")), "score": 1}
    Path("runs.jsonl").write_text(f"{json.dumps(good)}\nbroken\n")
    for _ in range(2):
        assert cli("traces", "import", "runs.jsonl").splitlines()[0].startswith("runs.jsonl:2: it is not JSON")
    assert (len(cli("traces", "list", "--json")), KEY.encode() in bytes_under(home)) == (1, False)
    with model_server(completion(json.dumps(CURE))) as (environment, _), patch.dict(os.environ, environment):
        assert "active track-parcels v1" in cli("learn", "runs.jsonl", "--model", "openai:any")


def test_the_curator_merges_twins_and_stats_and_a_backup_show_what_is_left(cli, grove):
    learned(grove)
    learned(grove, "- Warm the cups.", name="green-tea")
    assert "has all its rules" in cli("curate")
    live(grove, None, 3)
    grove.wait()
    [skill] = cli("skills", "stats", "--json")["skills"]
    assert (skill["uses"], "observ" in cli("skills", "stats")) == (3, True)
    assert "3 traces" in cli("backup", "copy")
    assert "not empty" in cli("backup", "copy", code=1)
    with patch.dict(os.environ, SKILLGROVE_DATABASE=""):
        assert "Warm the cups" in cli("skills", "show", skill["name"], home="copy")


def test_an_untested_candidate_is_put_on_trial(cli, open_grove):
    failed = Trace(messages=run("Brew tea"), score=0, note="It does not sign off.")
    grove = open_grove(ScriptedModel({"rule": "End every reply with a greeting.", "instructions": ""}))
    waiting = grove.evolve("brew-tea", traces=[failed], progress=False).revision_id
    assert "50% of the matching threads" in cli("skills", "trial", waiting)


def test_doctor_finds_a_model_that_ignores_tools(cli):
    with model_server(completion('{"word": "acorn"}')) as (environment, _), patch.dict(os.environ, environment):
        checks = {check["name"]: check["status"] for check in cli("doctor", "--model", "openai:any", "--json", code=1)}
    assert (checks["store"], checks["structured output"], checks["tool calls"]) == ("ok", "ok", "failed")


def test_the_demo_starts_cold_then_warm_and_cleans_only_its_own_home(cli, home):
    with model_server(warehouse_model) as (environment, _), patch.dict(os.environ, environment):
        first = cli("demo", "learn", "--rounds", 2, "--model", "openai:any", "--json")["rounds"]
        assert [(r["served"], r["failed_calls"], r["right"]) for r in first] == [
            ([], 1, True),
            (["stock-levels"], 0, True),
        ]
        assert "served: stock-levels" in cli("demo", "learn", "--rounds", 1, "--model", "openai:any")
        assert "served: none" in cli("demo", "learn", "--rounds", 1, "--model", "openai:any", "--clean")
    assert "not made by a demo" in cli("demo", "learn", "--clean", home=write_skill("mine"), code=1)
    assert Path("mine/brew-tea/SKILL.md").read_text() == skill_text()


@pytest.mark.parametrize(
    "args",
    [
        ("skills", "show", "x"),
        ("skills", "add", "missing"),
        ("skills", "rollback", "x"),
        ("approve", "abcdef"),
        ("approve", "abcdef", "--text", "missing.md"),
        ("traces", "show", "x"),
        ("jobs", "retry", "x"),
        ("worker",),
        ("skills", "trial", "abcdef"),
        ("skills", "stats", "x"),
        ("copy", "folder"),
    ],
)
def test_a_mistake_gets_one_line(cli, args):
    [line] = cli(*args, code=1).splitlines()
    assert line.startswith("skillgrove: ")


def test_managing_skills_loads_no_graph_library():
    code = "import sys, skillgrove; skillgrove.Grove(workers=0).skills.list(); print('langgraph' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_help_loads_none_of_the_heavy_libraries():
    code = "import sys, skillgrove.cli.main; print([*{'langchain_core', 'sqlalchemy', 'pydantic'} & {*sys.modules}])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
