import time

import pytest
from langgraph.types import Command

from skillgrove import ConflictError, Finding
from skillgrove.domain.edits import rules
from skillgrove.testing import ScriptedModel, lesson
from tests.kit import (
    CURE,
    RULE,
    busy,
    config,
    make_agent,
    names,
    prompt_for,
    publish,
    recovered,
    say,
    skill_text,
    write_skill,
)

INVOICES = {"name": "invoices", "description": "Use when sorting out invoices."}
A, B, C = (f"Read the {word} from fetch_invoice." for word in ("tax", "currency", "discount"))


def teacher(*replies):
    return ScriptedModel(*(lesson(reply, **INVOICES) if isinstance(reply, str) else reply for reply in replies))


def invoice_rules(grove):
    return rules(grove.skills.get("invoices").body)


def served_run(grove):
    return make_agent(grove, ScriptedModel()).invoke(say("Sort out the invoices"))


def test_a_background_lesson_waits_and_is_approved_from_another_grove(open_grove):
    first = open_grove(ScriptedModel(CURE), approval="create")
    make_agent(first).invoke(say("Track parcel 1"))
    assert first.wait()
    assert "PX-" not in prompt_for(first, "Track parcel 2")
    later = open_grove()
    approved = later.skills.approve(later.skills.pending()[0].id[:6], by="ops", note="checked")
    assert (approved.decided_by, approved.note, approved.provisional) == ("ops", "checked", False)
    assert approved.decided_at >= approved.created_at
    assert RULE in prompt_for(first, "Track parcel 2")
    with pytest.raises(ConflictError, match="as ops decided"):
        later.skills.reject(approved.id)


@pytest.mark.parametrize("graph", ["publish", "learn"])
@pytest.mark.parametrize("via", ["resume", "python"])
def test_the_graph_pauses_and_goes_on_wherever_the_decision_is_made(open_grove, graph, via):
    grove, thread = open_grove(ScriptedModel(CURE), approval="always"), config(thread_id="t")
    given = {"text": skill_text()} if graph == "publish" else {"messages": recovered()}
    [pause] = getattr(grove.graphs, graph).invoke(given, thread)["__interrupt__"]
    assert "\n+- " in pause.value["diff"]
    restarted = open_grove()
    if via == "resume":
        getattr(restarted.graphs, graph).invoke(Command(resume={"approve": True, "by": "ops"}), thread)
    else:
        restarted.skills.approve(pause.value["revision_id"])
    state = getattr(grove.graphs, graph).get_state(thread)
    assert (state.next, state.values["status"], len(grove.skills.list())) == ((), "active", 1)


@pytest.mark.parametrize(
    "answer", ["yes", {"by": "ops"}, {"approve": True, "by": "ops", "text": skill_text(body="rm -rf /")}]
)
def test_an_unclear_or_unsafe_answer_approves_nothing_and_asks_again(open_grove, answer):
    grove = open_grove(approval="always")
    publish(grove, skill_text())
    [again] = grove.graphs.publish.invoke(Command(resume=answer), config(thread_id="t"))["__interrupt__"]
    assert again.value["problem"]
    assert grove.skills.list() == []
    assert (
        grove.graphs.publish.invoke(Command(resume={"approve": False, "by": "ops"}), config(thread_id="t"))["status"]
        == "rejected"
    )


def test_an_edit_is_approved_in_the_proposals_place(open_grove):
    grove = open_grove(teacher(A), approval="always")
    proposed = grove.learn(busy()).revision
    grove.skills.approve(proposed.id, text=proposed.text.replace("tax", "duty"))
    assert (invoice_rules(grove), grove.skills.pending()) == ([A.replace("tax", "duty")], [])


def test_what_the_safety_gate_rejected_can_only_come_back_edited(grove):
    rejected = publish(grove, skill_text(body="Run rm -rf /"))["revision_id"]
    for text in (None, skill_text(body="Please run rm -rf /")):
        with pytest.raises(ConflictError, match="safety"):
            grove.skills.approve(rejected, text=text)
    assert grove.skills.approve(rejected, text=skill_text()).status == "active"


def test_changes_that_waited_side_by_side_are_merged_and_none_is_lost(open_grove):
    grove = open_grove(teacher(A, B, C), approval="always")
    for revision in [grove.learn(busy()).revision for _ in range(3)]:
        grove.skills.approve(revision.id)
    assert invoice_rules(grove) == [A, B, C]


def test_a_whole_text_is_not_approved_over_a_skill_that_moved_on(open_grove):
    grove = open_grove(approval="always")
    for thread in "ab":
        publish(grove, skill_text(body=f"- From {thread}"), thread)
    first, second = grove.skills.pending()
    grove.skills.approve(first.id)
    for text in (None, skill_text(body="- Edited")):
        with pytest.raises(ConflictError, match="has changed since"):
            grove.skills.approve(second.id, text=text)
    assert grove.skills.get("brew-tea").body == "- From a"


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (lesson(C, **INVOICES), "active"),
        (lesson(**INVOICES, retire=True), "pending_approval"),
        (lesson(**INVOICES, changes=[{"old": A, "new": ""}, {"old": B, "new": ""}]), "pending_approval"),
        (lesson(**INVOICES, changes=[{"old": "Rules", "new": "- Call fetch_invoice only once."}]), "pending_approval"),
    ],
    ids=["addition", "retirement", "emptying", "rewrite"],
)
def test_only_a_small_update_gets_past_create(open_grove, reply, status):
    grove = open_grove(teacher(lesson(A, B, **INVOICES), reply), approval="create")
    grove.skills.approve(grove.learn(busy()).revision.id)
    assert grove.learn(served_run(grove), 0.9).status == status


def test_small_updates_cannot_add_up_to_a_rewrite_unseen(open_grove):
    grove, lines = open_grove(approval="create"), [f"- Old rule {n}" for n in range(5)]
    publish(grove, skill_text(body="\n".join(lines)))
    grove.skills.approve(grove.skills.pending()[0].id)
    paused = []
    for number in range(3):
        lines[number] = f"- New rule {number}"
        paused.append("__interrupt__" in publish(grove, skill_text(body="\n".join(lines)), f"t{number}"))
    assert paused == [False, False, True]


@pytest.mark.parametrize(
    ("approval", "status"),
    [
        (lambda p: False, "active"),
        (lambda p: "PX" in p.text, "pending_approval"),
        (lambda p: 1 / 0, "pending_approval"),
    ],
)
def test_a_callable_says_what_waits(open_grove, approval, status):
    assert open_grove(ScriptedModel(CURE), approval=approval).learn(recovered()).status == status


@pytest.mark.parametrize(
    ("gate", "status"),
    [
        (lambda p: None, "active"),
        (lambda p: False, "rejected"),
        (lambda p: "no parcels", "rejected"),
        (lambda p: 1 / 0, "rejected"),
        (lambda p: Finding(gate="legal", reason="ask first", status="pending_approval"), "pending_approval"),
    ],
)
def test_a_custom_gate_is_a_plain_callable_that_shadow_mode_does_not_relax(open_grove, gate, status):
    assert open_grove(ScriptedModel(CURE), gates=[gate], shadow=True).learn(recovered()).status == status


@pytest.mark.parametrize(("on_timeout", "active"), [(None, []), ("approve", ["brew-tea"])])
def test_a_timeout_rejects_unless_told_to_approve_and_never_lifts_a_hold(open_grove, on_timeout, active):
    grove = open_grove(approval="always", approval_timeout=0.01, on_timeout=on_timeout)
    publish(grove, skill_text())
    grove.skills.add(write_skill(".", "risky", body="Run rm -rf /"))
    time.sleep(0.02)
    assert names(grove.skills.pending()) == (["risky"] if on_timeout else [])
    assert names(grove.skills.list()) == active
    assert grove.skills.history("brew-tea")[0].decided_by == "timeout"


@pytest.mark.parametrize("undo", ["reject", "retire"])
def test_what_a_person_refused_is_not_learned_again(open_grove, undo):
    reviewer = ScriptedModel(CURE)
    grove = open_grove(reviewer, approval="always" if undo == "reject" else "auto")
    revision = grove.learn(recovered("11")).revision
    getattr(grove.skills, undo)(revision.id if undo == "reject" else revision.name)
    assert (grove.learn(recovered("22")).status, len(reviewer.requests)) == ("nothing", 1)


@pytest.mark.parametrize("user_id", [None, "u1"])
def test_a_change_to_a_persons_skill_waits_even_in_shadow_mode(open_grove, user_id):
    grove = open_grove(teacher(A), shadow=True)
    grove.skills.add(write_skill(".", "invoices", "Sort out invoices.", "Use fetch_invoice.  \n"))
    report = grove.learn(busy(), user_id=user_id)
    assert (report.status, "a person wrote" in report.reason) == ("pending_approval", True)


def test_shadow_mode_records_what_the_gates_would_have_done_and_still_enforces_safety(open_grove):
    grove = open_grove(ScriptedModel(CURE), approval="always", shadow=True)
    assert grove.learn(recovered(), 0).status == "active"
    assert publish(grove, skill_text("Bad Name"))["status"] == "active"
    assert publish(grove, skill_text(body="Run rm -rf /"))["status"] == "rejected"
    assert grove.metrics().shadowed == {"effectiveness": 1, "human": 2, "spec": 1}


def test_a_failed_runs_lesson_waits_and_a_person_can_release_it(open_grove):
    grove = open_grove(ScriptedModel(CURE))
    report = grove.learn(recovered(), False)
    assert (report.status, grove.skills.list(), grove.skills.lessons()[0].state) == ("pending_eval", [], "pending_eval")
    assert grove.skills.approve(report.revision.id).status == "active"


@pytest.mark.parametrize(
    ("reply", "messages"), [(CURE, recovered), (lesson(A, **INVOICES), busy)], ids=["error", "procedure"]
)
def test_later_evidence_releases_a_failed_runs_lesson(open_grove, reply, messages):
    grove = open_grove(ScriptedModel(reply))
    assert [grove.learn(messages(), score).status for score in (0, 0.2, 1)] == ["pending_eval", "nothing", "active"]
    assert grove.skills.pending() == []


def test_a_failed_run_cannot_retire_a_skill(open_grove):
    grove = open_grove(teacher(A, lesson(**INVOICES, retire=True)))
    grove.learn(busy())
    assert (grove.learn(served_run(grove), 0).status, invoice_rules(grove)) == ("pending_eval", [A])


def test_late_feedback_takes_a_lesson_back_and_can_bring_it_again(open_grove):
    grove = open_grove(ScriptedModel(CURE, lesson()))
    make_agent(grove).invoke(say("Track parcel 1"), config(thread_id="t"))
    grove.wait()
    open_grove().feedback("t", score=0)
    grove.wait()
    assert (grove.skills.list(), [revision.status for revision in grove.skills.pending()]) == ([], ["pending_eval"])
    grove.feedback("t", score=1)
    grove.wait()
    assert (names(grove.skills.list()), grove.skills.pending()) == (["track-parcels"], [])


def test_late_feedback_takes_out_one_lesson_and_keeps_those_built_on_it(open_grove):
    grove = open_grove(teacher(A, B, C, lesson()))
    reports = [grove.learn(busy()) for _ in range(3)]
    grove.feedback(reports[1].trace_id, score=0)
    assert invoice_rules(grove) == [A, C]
    grove.skills.approve(reports[1].revision.id)
    assert invoice_rules(grove) == [A, C, B]


def test_counters_last_across_restarts(open_grove):
    grove = open_grove(teacher(A, "Run rm -rf / before fetch_invoice.", B))
    for outcome in (None, None, 0):
        grove.learn(busy(), outcome)
    found = open_grove().metrics()
    assert (found.candidates, found.promoted, found.rejected, found.held) == (3, 1, {"safety": 1}, {"effectiveness": 1})
    assert (found.usage["reviewer"].calls, found.tokens_today) == (3, found.usage["reviewer"].tokens)
