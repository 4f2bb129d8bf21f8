import time
from contextlib import contextmanager

import pytest
from langchain_core.tools import tool

from skillgrove import InputError
from skillgrove.domain.edits import rules
from skillgrove.testing import ScriptedModel, lesson
from tests.curate_kit import echo_agent, learned, live, prompt_on
from tests.kit import CURE, config, make_agent, names, prompt_for, recovered, say, write_skill

TWIN = {"name": "green-tea", "description": "Brew a pot of green tea, or sencha."}


@pytest.fixture
def days_pass(monkeypatch):
    def skip(days):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + days * 86_400)

    return skip


@contextmanager
def long_ago():
    clock = time.time
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: clock() - 91 * 86_400)
        yield


def kinds(report):
    return [(change.kind, change.skill, change.status) for change in report.changes]


def chatter(grove, runs=20):
    agent = echo_agent(grove)
    for thread in range(runs):
        prompt_on(agent, f"chat-{thread}", "Good morning")


def test_an_empty_library_gives_the_curator_nothing_to_do(grove):
    assert "nothing to do" in str(grove.curate())
    assert grove.graphs.curate.invoke({}, config(thread_id="c"))["changes"] == []
    with pytest.raises(InputError, match="takes"):
        grove.graphs.curate.invoke({"skill": "x"}, config(thread_id="c"))


def test_twins_become_one_skill_with_every_rule_and_that_can_be_undone(grove):
    learned(grove, "- Let the water cool first.\n- Steep for 2 minutes.")
    learned(grove, "- Let the water cool first.\n- Warm the cups.\n- Never steep for 5 minutes.", **TWIN)
    assert kinds(grove.curate()) == [("merge", "brew-tea", "active"), ("absorb", "green-tea", "archived")]
    [kept] = grove.skills.list()
    assert len(rules(kept.body)) == 4
    assert "Warm the cups" in prompt_for(grove, "A pot of sencha, please")

    grove.skills.rollback("brew-tea")
    grove.skills.restore("green-tea")
    assert grove.curate().changes == []
    assert names(grove.skills.list()) == ["brew-tea", "green-tea"]


def test_three_of_a_kind_end_as_one(grove):
    for name in ("brew-tea", "green-tea", "tea-pot"):
        learned(grove, f"- Mind the {name} step.", name=name)
    grove.curate()
    [kept] = grove.skills.list()
    assert len(rules(kept.body)) == 3


def test_a_merge_into_a_persons_skill_waits_and_the_twin_stays_until_then(grove, tmp_path):
    grove.skills.add(write_skill(tmp_path / "own"))
    learned(grove, "- Warm the cups.", **TWIN)
    assert kinds(grove.curate()) == [("merge", "brew-tea", "pending_approval")]
    assert (len(grove.skills.list()), grove.curate().changes) == (2, [])
    grove.skills.approve(grove.skills.pending()[0].id)
    assert kinds(grove.curate()) == [("absorb", "green-tea", "archived")]


@pytest.mark.parametrize(
    "other",
    [
        {"name": "file-taxes", "description": "File a tax return.", "body": "- Keep receipts."},
        {**TWIN, "body": "1. Warm the cups.\n2. Pour."},
    ],
    ids=["another job", "steps in order"],
)
def test_what_would_lose_its_sense_is_not_merged(grove, other):
    learned(grove, "First of all, read the label.\n\n- Let the water cool first.")
    learned(grove, **other)
    assert grove.curate().changes == []


def test_the_users_gates_judge_the_curators_changes(open_grove):
    grove = open_grove(gates=[lambda proposal: "no" if proposal.source == "curate" else None])
    learned(grove)
    learned(grove, "- Warm the cups.", **TWIN)
    assert kinds(grove.curate()) == [("merge", "brew-tea", "rejected")]
    assert len(grove.skills.list()) == 2


def test_a_curator_that_lacks_the_applications_gates_changes_nothing_by_itself(open_grove):
    learned(plain := open_grove())
    learned(plain, "- Warm the cups.", **TWIN)
    chatter(open_grove(gates=[lambda proposal: None]), 1)
    assert kinds(plain.curate()) == [("merge", "brew-tea", "pending_approval")]


def test_only_a_learned_skill_that_runs_have_long_passed_by_is_archived(open_grove, tmp_path):
    grove = open_grove(ScriptedModel(CURE), workers=0)
    with long_ago():
        grove.skills.add(write_skill(tmp_path / "own", "fold-maps", "Fold a paper map."))
        grove.learn(recovered())
        learned(grove)
    assert grove.curate().changes == []
    chatter(grove)
    prompt_for(grove, "How do I brew a pot of green tea?")
    assert kinds(grove.curate()) == [("archive", "track-parcels", "archived")]
    assert names(grove.skills.list()) == ["brew-tea", "fold-maps"]

    grove.skills.restore("track-parcels")
    assert grove.curate().changes == []


def test_an_archived_lesson_is_learned_again_when_its_error_returns(open_grove):
    grove = open_grove(ScriptedModel(CURE), workers=0)
    with long_ago():
        grove.learn(recovered())
    chatter(grove)
    grove.curate()
    assert grove.skills.list() == []
    assert grove.learn(recovered("77")).status == "active"


@tool("track_parcel")
def renamed_argument(tracking_number: int) -> str:
    """Find where a parcel is."""
    return "depot"


@pytest.mark.parametrize(
    ("tools", "flag"), [([], "no longer offered"), ([renamed_argument], "now takes (tracking_number: integer)")]
)
def test_a_skill_is_flagged_while_its_tool_is_gone_or_changed(open_grove, tools, flag):
    grove = open_grove(ScriptedModel(CURE))
    make_agent(grove).invoke(say("Track parcel 1"))
    grove.wait()
    chatter(grove, 1)
    assert grove.curate().flags == []

    make_agent(grove, ScriptedModel("No."), tools).invoke(say("Track parcel 2"))
    for _ in range(2):
        assert flag in grove.curate().flags[0]
    assert flag in str(grove.skills.stats())
    assert [entry.action for entry in grove.skills.audit()].count("flag") == 1

    make_agent(grove).invoke(say("Track parcel 3"))
    assert (grove.curate().flags, grove.skills.stats().skills[0].flags) == ([], [])


@pytest.mark.parametrize("shadow", [False, True])
def test_evolve_is_started_once_for_a_skill_that_keeps_failing(open_grove, tmp_path, shadow):
    analyst = ScriptedModel(lesson("Ask which leaves they have before you answer.", body="- Ask about the leaves."))
    grove = open_grove(analyst, workers=0, policy=lambda run: False, shadow=shadow)
    grove.skills.add(write_skill(tmp_path / "own"))
    live(grove, lambda _: 0, 9)
    assert grove.curate().evolving == []
    live(grove, lambda _: 0, 3, start=9)
    assert grove.curate().evolving == ["brew-tea: 12 of its last 12 scored runs failed"]
    assert (grove.wait(), grove.curate().evolving) == (True, [])

    [waiting] = grove.skills.pending()
    assert "hold: it changes a skill that a person wrote" in waiting.reasons
    assert [run.outcome for run in grove.runs.list()] == ["untested"]
    assert grove.skills.stats().skills[0].tokens_learning == grove.metrics().tokens_today > 0


def test_the_timer_queues_one_round_however_many_processes_look(open_grove, days_pass):
    groves = [open_grove(workers=0), open_grove(workers=0)]
    learned(groves[0])
    learned(groves[0], "- Warm the cups.", **TWIN)
    groves[0]._upkeep.start_the_curator()
    assert groves[0].jobs.list() == []
    days_pass(0.05)
    for grove in groves * 2:
        grove._upkeep.start_the_curator()
    assert groves[1].wait()
    groves[0]._upkeep.start_the_curator()
    assert [(job.kind, job.status) for job in groves[0].jobs.list()] == [("curate", "done")]
    assert len(groves[0].skills.list()) == 1


def test_the_worker_curates_by_itself(open_grove):
    grove = open_grove(curate_seconds=0.1)
    learned(grove)
    learned(grove, "- Warm the cups.", **TWIN)
    deadline = time.monotonic() + 30
    while len(grove.skills.list()) > 1 and time.monotonic() < deadline:
        time.sleep(0.1)
    assert len(grove.skills.list()) == 1
