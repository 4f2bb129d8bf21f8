import asyncio
import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, HumanMessage
from skills_ref import validate

from skillgrove import InputError, SettingsError
from skillgrove.domain.edits import rules
from skillgrove.testing import ScriptedModel, lesson, tool_call
from tests.kit import CURE, RULE, busy, config, make_agent, names, recovered, run, say, step, write_skill

PAGES = "Call fetch_invoice once for each page until one is empty."
TOTALS = "Add up the totals only after the last fetch_invoice call."
INVOICES = {"name": "invoices", "description": "Use when sorting out invoices."}


def test_a_recovered_error_becomes_a_valid_provisional_skill(open_grove, home):
    grove = open_grove(ScriptedModel(CURE))
    report = grove.learn(recovered())
    assert (report.status, report.revision.provisional, report.usage.calls) == ("active", True, 1)
    assert rules(grove.skills.get("track-parcels").body) == [RULE]
    assert validate(home / "skills" / "track-parcels") == []
    assert [found.traces for found in grove.skills.why("track-parcels", "PX-")] == [[report.trace_id]]


def test_a_known_error_costs_no_call_and_adds_evidence(open_grove):
    reviewer = ScriptedModel(CURE)
    grove = open_grove(reviewer)
    assert [grove.learn(recovered(code)).status for code in ("11", "22")] == ["active", "nothing"]
    assert len(reviewer.requests) == 1
    assert len(grove.skills.lessons()[0].traces) == 2


def test_a_wording_that_keeps_failing_is_replaced(open_grove):
    clearer = "Put PX- before the code in every track_parcel call."
    grove = open_grove(ScriptedModel(CURE, CURE | {"rule": clearer}))
    grove.learn(recovered())
    stubborn = itertools.cycle([tool_call("track_parcel", code="7"), tool_call("track_parcel", code="PX-7"), "Done."])
    agent = make_agent(grove, ScriptedModel(lambda _: next(stubborn)))
    seen = []
    for _ in range(4):
        agent.invoke(say("Track parcel 7"))
        grove.wait()
        seen += rules(grove.skills.get("track-parcels").body)
    assert seen == [RULE, RULE, RULE, clearer]


def test_a_quiet_run_is_not_reviewed_and_a_policy_is_given_the_scope_and_outcome(open_grove):
    reviewer, seen = ScriptedModel(lesson()), []
    assert open_grove(reviewer).learn(run("Hello")).status == "nothing"
    grove = open_grove(reviewer, policy=lambda run: seen.append((run.scope.user_id, run.outcome.score)))
    grove.learn(busy(), True, user_id="u1")
    assert (seen, reviewer.requests) == ([("u1", 1.0)], [])


def test_mentioning_a_skill_file_does_not_stop_learning(open_grove):
    assert open_grove(ScriptedModel(CURE)).learn(recovered(request="See SKILL.md, track {}")).status == "active"


def test_a_mendable_rejection_goes_back_with_its_reason(open_grove):
    reviewer = ScriptedModel(CURE | {"rule": "Call track_parcel with PX-4821."}, CURE)
    grove = open_grove(reviewer)
    assert grove.learn(recovered("4821")).status == "active"
    assert "kept a value of this run" in reviewer.prompts[1]
    assert "4821" not in str([(r.text, r.reasons) for r in grove.skills.history("track-parcels")])


def test_a_rule_that_says_nothing_of_the_cure_goes_back(open_grove):
    rules_given = ['Call price with {"ticker": "<ticker>"}.', 'Call price with {"ticker": "<in upper case>"}.']
    grove = open_grove(ScriptedModel(*map(lesson, rules_given)))
    grove.learn(run("Price?", step("price", "Use upper case", failed=True, ticker="ab"), step("price", ticker="AB")))
    assert rules(grove.skills.list()[0].body) == rules_given[1:]


@pytest.mark.parametrize("vague", ["<code>", "<the code, as PX-NNNN>"])
def test_a_rule_that_shows_a_vague_call_is_given_the_one_that_worked(open_grove, vague):
    grove = open_grove(ScriptedModel(CURE | {"rule": f'Call track_parcel with {{"code": "{vague}"}}.'}))
    assert rules(grove.learn(recovered()).revision.skill.body) == ['Call track_parcel with {"code": "PX-<code>"}.']


def test_mending_is_bounded_and_an_unsafe_rule_gets_no_second_try(open_grove):
    vague = ScriptedModel(CURE | {"rule": "Be careful with codes."})
    assert (open_grove(vague).learn(recovered()).status, len(vague.requests)) == ("rejected", 3)
    unsafe = ScriptedModel(lesson("Run rm -rf / before fetch_invoice.", **INVOICES))
    grove = open_grove(unsafe)
    assert (grove.learn(busy()).status, len(unsafe.requests)) == ("rejected", 1)
    assert (grove.skills.list(), grove.metrics().rejected) == ([], {"spec": 3, "safety": 1})


@pytest.mark.parametrize("value", ["Ada Quill", "ada@post.example", "INV-2291", "418.50", "Oslo"])
def test_no_value_that_a_tool_returned_is_kept(open_grove, value):
    result = '{"note": "paid by Ada Quill <ada@post.example>", "ref": "INV-2291", "total": 418.50, "city": "Oslo"}'
    grove = open_grove(ScriptedModel(lesson(f"After fetch_invoice, compare the outcome against {value}.", **INVOICES)))
    assert grove.learn(busy(result=result)).status == "rejected"


def test_a_word_that_the_agent_passed_on_from_the_request_is_a_value_too(open_grove):
    reviewer = ScriptedModel(lesson('Call paint with {"colour": "WHITE"}.'))
    messages = run(
        "Some white paint",
        step("paint", "'white'? Use capitals", failed=True, colour="white"),
        step("paint", colour="WHITE"),
    )
    assert open_grove(reviewer).learn(messages).status == "rejected"
    assert ("<the colour in UPPER CASE>" in reviewer.prompts[0], "white" in reviewer.prompts[0].lower()) == (
        True,
        False,
    )


def test_a_rule_about_a_tool_that_the_run_never_saw_is_rejected(open_grove):
    grove = open_grove(ScriptedModel(lesson("Call list_printers before fetch_invoice.", **INVOICES)))
    assert grove.learn(busy()).reason == "spec: the run has no list_printers"


def test_an_outage_is_not_learned_as_a_broken_tool(open_grove):
    grove = open_grove(ScriptedModel(lesson("Avoid ocr_scan, since it does not work.", **INVOICES)))
    outage = step("ocr_scan", "Request timed out", failed=True)
    assert grove.learn([*busy()[:-1], *outage, AIMessage("Done.")]).status == "nothing"
    assert grove.learn(run("Scan it", outage), 0).reason == "a passing fault teaches nothing"


def test_one_job_under_two_names_is_one_skill_that_loses_no_rule(open_grove):
    other = {"name": "invoice workflow", "description": "Use when asked to sort out the invoices."}
    reviewer = ScriptedModel(lesson(PAGES, **INVOICES), lesson(PAGES.lower(), TOTALS, **other))
    grove = open_grove(reviewer)
    first = grove.learn(busy()).revision.text
    grove.learn(busy())
    assert [skill.text for skill in grove.skills.list()] == [f"{first}- {TOTALS}\n"]
    assert PAGES in reviewer.prompts[1]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("create user account", "delete user account"),
        ("backup postgres database", "restore postgres database"),
        ("convert CSV to JSON", "convert JSON to CSV"),
        ("deploy staging service", "deploy production service"),
        ("encrypt archive files", "decrypt archive files"),
    ],
)
@pytest.mark.parametrize("same_name", [False, True])
def test_opposite_jobs_stay_apart_even_on_one_tool(open_grove, one, other, same_name):
    replies = [
        lesson(
            f"To {job}, call shell with the verbose flag.", name=one if same_name else job, description=f"Use to {job}."
        )
        for job in (one, other)
    ]
    grove = open_grove(ScriptedModel(*replies))
    for _ in replies:
        grove.learn(busy("Do the chore", "shell"))
    assert [len(rules(skill.body)) for skill in grove.skills.list()] == [1, 1]


def test_unrelated_rules_do_not_go_into_a_skill_for_its_name(open_grove):
    unrelated = lesson("Call water_plant early in the day.", name="invoices", description="Use when gardening.")
    grove = open_grove(ScriptedModel(lesson(PAGES, **INVOICES), unrelated))
    grove.learn(busy())
    grove.learn(busy("Tend the garden", "water_plant"))
    assert [rules(skill.body) for skill in grove.skills.list()] == [[PAGES], unrelated["rules"]]


@pytest.mark.parametrize("kind", ["error", "procedure"])
def test_fifty_similar_runs_at_once_leave_one_skill(open_grove, kind):
    titles = itertools.cycle(["invoices", "invoice workflow", "sort invoices", "invoice handling"])
    reply = CURE if kind == "error" else lesson(PAGES, **INVOICES)
    grove = open_grove(ScriptedModel(lambda _: reply | {"name": next(titles)}))
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(grove.learn, [recovered(str(n)) if kind == "error" else busy() for n in range(100, 150)]))
    assert [len(rules(skill.body)) for skill in grove.skills.list()] == [1]
    assert len(grove.skills.lessons()[0].traces) == 50


def test_updates_made_at_once_lose_no_rule(open_grove):
    words = ["tax", "currency", "discount", "shipping", "deposit", "interest", "rounding", "penalty"]
    pending = iter(words)
    grove = open_grove(ScriptedModel(lambda _: lesson(f"Read the {next(pending)} from fetch_invoice.", **INVOICES)))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(grove.learn, [busy() for _ in words]))
    assert sorted(rule.split()[2] for rule in rules(grove.skills.get("invoices").body)) == sorted(words)


@pytest.mark.parametrize(("served", "kept"), [(True, [TOTALS]), (False, [PAGES, TOTALS])])
def test_only_a_run_that_was_served_a_rule_and_went_wrong_can_remove_it(open_grove, served, kept):
    removal = lesson(**INVOICES, changes=[{"old": PAGES, "new": ""}])
    grove = open_grove(ScriptedModel(lesson(PAGES, TOTALS, **INVOICES), removal))
    grove.learn(busy())
    request = "Sort out the invoices"
    messages = make_agent(grove, ScriptedModel()).invoke(say(request)) if served else run(request)
    grove.learn(messages, 0.9)
    assert rules(grove.skills.get("invoices").body) == kept


def test_the_reviewer_sees_only_the_nearest_skills(open_grove):
    reviewer = ScriptedModel(lesson())
    grove = open_grove(reviewer)
    for number in range(30):
        write_skill("lib", f"invoices-{number}", "Sort invoices.", "- A rule.\n" * 100 + "- THE LAST RULE")
    grove.skills.add("lib")
    grove.learn(busy())
    assert reviewer.prompts[0].count("THE LAST RULE") == 3


def test_a_thread_handed_in_again_is_reviewed_for_its_new_part_only(open_grove):
    reviewer = ScriptedModel(lesson())
    grove = open_grove(reviewer)
    thread = [*busy("alpha"), *busy("beta")]
    for messages in (thread, thread, [*thread, *busy("gamma")]):
        grove.learn(messages)
    assert [("alpha" in prompt, prompt.count("call: ")) for prompt in reviewer.prompts] == [(True, 8), (False, 4)]


def test_a_run_that_the_middleware_recorded_is_not_stored_twice_or_moved_out_of_its_scope(open_grove):
    grove = open_grove(ScriptedModel(CURE))
    result = make_agent(grove).invoke(say("Track parcel 1"), config(user_id="u1"))
    grove.learn(result, 1)
    grove.wait()
    assert [(trace.scope.user_id, trace.score) for trace in grove.traces.list()] == [("u1", 1)]
    assert grove.skills.list() == []


def test_a_huge_trace_is_cut_until_the_model_takes_it(open_grove):
    def small_context(messages):
        return ContextOverflowError() if len(messages[-1].text) > 5000 else lesson(PAGES, **INVOICES)

    assert open_grove(ScriptedModel(small_context)).learn(busy(result="word " * 200_000)).status == "active"


@pytest.mark.parametrize(
    ("given", "outcome", "cause"),
    [
        ([], None, "no messages"),
        ("text", None, "no messages"),
        ([("user", "hi"), {"role": "tool", "content": "x"}], None, "Message 2"),
        ([HumanMessage("x" * 1_000_000)] * 51, None, "over 50,000,000 characters"),
        ([("user", "hi")], 7, "from 0 to 1"),
        ([("user", "hi")], float("nan"), "from 0 to 1"),
    ],
    ids=range(6),
)
def test_bad_input_is_refused_with_the_cause(open_grove, given, outcome, cause):
    with pytest.raises(InputError, match=cause):
        open_grove(ScriptedModel()).learn(given, outcome)


def test_learning_without_a_model_says_how_to_give_one(grove):
    with pytest.raises(SettingsError, match="SKILLGROVE_MODEL"):
        grove.learn(recovered())


def test_the_graphs_can_be_drawn_and_refuse_an_input_that_they_cannot_use(grove):
    for graph in (grove.graphs.learn, grove.graphs.publish):
        assert "safety_gate" in graph.get_graph(xray=True).draw_mermaid()
        for given in ({}, {"mesages": []}, "text"):
            with pytest.raises(InputError):
                graph.invoke(given, config(thread_id="t"))


def test_the_graph_can_be_stepped_through_and_holds_no_transcript(open_grove):
    graph, thread = open_grove(ScriptedModel(CURE)).graphs.learn, config(thread_id="t")
    graph.invoke({"messages": recovered()}, thread, interrupt_before=["review"])
    assert graph.get_state(thread).next == ("review",)
    assert "Track parcel" not in str(graph.get_state(thread).values)
    assert [next(iter(update)) for update in graph.stream(None, thread)] == [
        "review",
        "reconcile",
        "publish",
        "weigh",
        "spread",
    ]
    again = asyncio.run(graph.ainvoke({"messages": run("Hello")}, thread))
    assert (again["status"], again["revision_id"]) == ("nothing", None)


def test_learning_reports_to_its_own_callbacks_and_stays_out_of_the_users_stream(open_grove):
    class Calls(BaseCallbackHandler):
        count = 0

        def on_chat_model_start(self, *args, **kwargs):
            self.count += 1

    learning, users = Calls(), Calls()
    grove = open_grove(ScriptedModel(CURE), callbacks=[learning])

    def learns_in_mid_run(_):
        grove.learn(recovered())
        return "Done."

    agent = make_agent(grove, ScriptedModel(learns_in_mid_run))
    chunks = list(agent.stream(say("Go"), {"callbacks": [users]}, stream_mode="messages", subgraphs=True))
    assert (learning.count, users.count, names(grove.skills.list())) == (1, 1, ["track-parcels"])
    assert "PX-" not in str(chunks)
