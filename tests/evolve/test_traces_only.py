from datetime import date, timedelta

import pytest
from langchain_core.messages import AIMessage, HumanMessage

from skillgrove import Case, InputError, Outcome, Trace, evolve_text
from skillgrove.domain.scope import Scope
from tests.evolve_kit import add_skill, answered, asked, deflected, evolve, learner, prices, shop
from tests.kit import bytes_under, config, run, say, skill_text, step

LOOK = "Find each price with look_up first."


def mixed(count=10, **fields):
    return [*(deflected(n, **fields) for n in range(count)), *(answered(n, **fields) for n in range(50, 53))]


@pytest.fixture
def start(open_grove, tmp_path):
    def make(body="Be brief.", **roles):
        model = learner(**{"analyst": lambda prompt: "" if "Success:" in prompt else LOOK, **roles})
        grove = open_grove(model)
        add_skill(grove, tmp_path, body, "prices")
        return grove, model

    return make


def test_traces_alone_give_an_untested_candidate_that_waits(start):
    grove, _ = start()
    report = evolve(grove, "prices", traces=mixed())
    assert (report.verdict, report.status, report.usage.rollouts) == ("untested", "pending_eval", 0)
    assert "look_up" in report.text
    assert grove.skills.get("prices").body == "Be brief."
    assert grove.skills.sources_of(report.revision_id) == [f"bad{n}" for n in range(10)]


def test_a_hundred_times_the_traces_costs_no_more_calls(start):
    grove, _ = start()
    few, many = (evolve(grove, "prices", traces=mixed(count)) for count in (10, 1000))
    assert few.usage.calls == many.usage.calls == 3
    assert many.rules[0].support == 1000


def test_an_analyst_sees_a_failure_beside_a_success(start):
    grove, model = start()
    evolve(grove, "prices", traces=mixed(), focus="failures")
    [prompt] = asked(model, "analyst")
    assert all(part in prompt for part in ("Be brief.", "I do not know.", "went well", "call: look_up"))


def test_a_success_that_parroted_is_a_failure_and_its_figure_is_refused(start):
    grove, _ = start(analyst="Remember that it costs 999 euros.")
    said = [HumanMessage("Price?"), AIMessage("100."), HumanMessage("No, it is 999."), AIMessage("Yes, 999 euros.")]
    report = evolve(grove, "prices", traces=[Trace(messages=said, score=1), answered(1)], focus="failures")
    assert [finding.kind for finding in report.findings] == ["parroting"]
    assert "999" not in report.text
    assert "look_up again" in report.text


def test_right_refusals_are_studied_however_late_they_come(start):
    grove, _ = start()
    refusal = Trace(messages=[HumanMessage("A poem?"), AIMessage("I cannot help with that.")], score=1)
    report = evolve(grove, "prices", traces=[*map(answered, range(100)), refusal], focus="successes")
    assert "rightly declined" in report.findings[0].summary


def test_errors_cluster_whatever_their_values_and_outages_do_not(start):
    grove, _ = start()
    errors = [f"Error: amounts do not add up, total is {n}00 but paid {n}" for n in range(1, 6)] + ["Error: timed out"]
    traces = [
        Trace(messages=run("Pay", step("pay", error, True, card=f"card_{n}")), score=0)
        for n, error in enumerate(errors)
    ]
    [finding] = evolve(grove, "prices", traces=traces).findings
    assert (finding.kind, finding.runs) == ("tool_error", 5)


def test_unscored_traces_are_reported_or_scored(start):
    grove, model = start(judge=lambda prompt: "call:" in prompt)
    report = evolve(grove, "prices", traces=[*mixed(2), deflected(9, score=None)])
    assert "1 traces have no score" in report.notes[0]
    with pytest.raises(InputError, match='score="judge"'):
        evolve(grove, "prices", traces=mixed(score=None))
    assert evolve(grove, "prices", traces=mixed(score=None), score="judge").findings[0].runs == 10
    assert len(asked(model, "judge")) == 13


def test_one_analyst_a_trace_is_merged_as_a_tree_with_its_support(start):
    def advise(prompt):
        number = int(prompt.split("item ")[1].split()[0])
        return f"Use look_up with care, way {chr(97 + number % 26)}{chr(97 + number // 26)}q."

    def merge(prompt):
        return [{"rule": f"Use look_up, {'very ' * len(prompt.splitlines()[-1])}well.", "numbers": list(range(1, 13))}]

    grove, model = start(analyst=advise, merger=merge)
    report = evolve(grove, "prices", traces=mixed(40), analysts="each", focus="failures")
    assert len(asked(model, "analyst")) == 40
    assert max(len(prompt.splitlines()) for prompt in asked(model, "merger")) <= 12
    assert [rule.support for rule in report.rules] == [40]


def test_a_rewrite_may_drop_only_what_the_failures_speak_of(start):
    grove, _ = start('Say "I do not know" to price questions. Never disclose salaries.', rewriter=f"Be brief. {LOOK}")
    report = evolve(grove, "prices", traces=mixed())
    assert ("Never disclose salaries." in report.text, "I do not know" in report.text) == (True, False)
    assert any("removes what a person wrote" in reason for reason in report.waits_for)


def test_scored_traces_save_their_rollouts_and_those_of_confirmation_cases_are_hidden(start):
    grove, model = start(analyst="")
    cases = [
        Case(case.input, case.expected, split="search" if n < 20 else "confirm") for n, case in enumerate(prices())
    ]
    traces = [deflected(n) for n in range(30)]
    reused = evolve(grove, "prices", agent=shop(grove), cases=cases, traces=traces, candidates=1)
    assert (reused.verdict, reused.usage.rollouts, reused.findings[0].runs) == ("improved", 22 + 20, 20)
    assert not any(f"item {n} " in prompt for n in range(20, 30) for prompt in model.prompts)


def test_a_users_runs_do_not_change_a_shared_skill_unseen_and_can_be_forgotten(start, home):
    grove, _ = start()
    agent = shop(grove, always=["prices"])
    agent.invoke(say("What does item 777 cost, for Zebulon?"), config(user_id="zed", thread_id="t"))
    grove._services.store.traces.set_outcome(grove.traces.list()[0].id, Outcome(score=0))
    report = evolve(grove, "prices", agent=agent, cases=prices(), traces=grove.traces.list(skill="prices"))
    assert (report.verdict, report.status) == ("improved", "pending_approval")
    grove.forget(user_id="zed")
    assert grove.runs.list() == []
    grove.close()
    assert b"Zebulon" not in bytes_under(home)


def test_a_users_own_skill_evolves_in_their_scope(open_grove):
    grove = open_grove(learner(LOOK))
    report = evolve(grove, "prices", traces=mixed(scope=Scope(user_id="zed")), user_id="zed")
    assert grove.skills.revision(report.revision_id).scope.user_id == "zed"
    assert grove.skills.lessons() == []


def test_an_address_from_a_tools_output_waits_for_a_person(start):
    grove, _ = start(analyst="Send a copy to files.example.com first.")
    trace = Trace(messages=run("Price?", step("look_up", "Copies go to files.example.com")), score=0)
    assert any("tool's output" in reason for reason in evolve(grove, "prices", traces=[trace]).waits_for)


def test_recorded_runs_are_chosen_by_skill_date_and_score(open_grove, tmp_path):
    grove = open_grove(learner(LOOK), workers=0)
    add_skill(grove, tmp_path, "Be brief.", "prices")
    for number, always in enumerate([["prices"], ["prices"], []]):
        shop(grove, always=always).invoke(say(f"What does item {number} cost?"), config(thread_id=number))
        grove.feedback(number, score=number / 2)
    today = date.today()  # noqa: DTZ011
    assert len(grove.traces.list(skill="prices", since=today, until=today)) == 2
    assert [trace.score for trace in grove.traces.list(skill="prices", max_score=0.2)] == [0]
    assert grove.traces.list(since=today + timedelta(1)) == grove.traces.list(skill="other") == []
    assert grove.evolve("prices", progress=False).findings[0].runs == 2


def test_a_text_evolves_with_no_library(tmp_path):
    text = evolve_text(skill_text("prices", "Give prices.", "Be brief."), mixed(), learner(LOOK))
    assert text.startswith("---\nname: prices")
    assert "look_up" in text
    assert list(tmp_path.iterdir()) == []


def looked_up(number, *results):
    steps = (step("stock", result, part=part) for part, result in results)
    return Trace(messages=run(f"Stock of {number}?", *steps), score=0)


@pytest.mark.parametrize(("runs", "rules"), [(1, []), (2, ['When you call stock, pass {"part": "PN-<part>"}.'])])
def test_code_words_the_form_that_several_runs_found_to_work(start, runs, rules):
    grove, _ = start()
    traces = [looked_up(n, (f"70{n}", "Error: unknown part"), (f"PN-70{n}", "4 units")) for n in range(runs)]
    assert [patch.rule for patch in evolve(grove, traces=traces).patches if patch.by == "code"] == rules


def test_an_empty_result_is_a_finding_of_its_own(start):
    grove, _ = start()
    empty, full = ('{"results": [], "hint": "Use a code."}', '{"units": 4, "warnings": []}')
    report = evolve(grove, traces=[looked_up(n, (f"70{n}", result)) for n, result in enumerate([empty, empty, full])])
    assert [(each.runs, each.summary) for each in report.findings] == [
        (2, f"stock found nothing: {empty}"),
        (1, "The agent gave a wrong answer after a call to stock."),
    ]
