import asyncio
import threading
import time

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver

from skillgrove import Budget, Case, HarnessError, InputError, SettingsError
from skillgrove.testing import ScriptedModel, tool_call
from tests.evolve_kit import SIGN, add_skill, asked, clerk, evolve, learner, look_up, notes, price, prices, shop, signs
from tests.kit import KEY, bytes_under, say, skill_text, step

USES_IT = skill_text("prices", "Give prices.", "Always call look_up.")
DOES_NOT = skill_text("prices", "Give prices.", "Be brief.")


def compare(grove, a=DOES_NOT, b=USES_IT, **given):
    return grove.compare(a, b, **{"cases": prices(8), "progress": False, **given})


def test_the_users_own_agent_runs_each_text_and_records_nothing(open_grove, tmp_path):
    grove, saver = open_grove(learner("")), InMemorySaver()
    add_skill(grove, tmp_path, "Be brief.", "prices")
    agent = shop(grove, checkpointer=saver, always=["prices"])
    report = evolve(grove, "prices", agent=agent, cases=prices())
    assert (report.verdict, report.findings[0].kind) == ("improved", "no_tool")
    assert report.usage.by_role["rollout"].tokens > 0
    assert (grove.traces.list(), grove.jobs.list(), list(saver.list(None))) == ([], [], [])
    live = agent.invoke(say("What does item 90 cost?"), {"configurable": {"thread_id": "t"}})
    assert str(price(90)) in live["messages"][-1].text


def test_a_rollout_is_sent_what_a_real_run_is_sent(grove, tmp_path):
    text, model = add_skill(grove, tmp_path, "Always call look_up.", "prices", {"a.txt": "A"}), ScriptedModel(clerk)
    agent = shop(grove, model, always=["prices"])
    agent.invoke(say("What does item 0 cost?"))
    compare(grove, text, text, agent=agent, cases=prices(1), concurrency=1)
    assert model.prompts[0] == model.prompts[2] == model.prompts[4]


def test_real_runs_beside_a_comparison_get_the_active_skill(grove, tmp_path):
    add_skill(grove, tmp_path, "Be brief.", "prices")
    agent, live = shop(grove, always=["prices"]), []

    def score(case, answer):
        other = threading.Thread(target=lambda: live.append(agent.invoke(say(case.input))["messages"][-1].text))
        other.start()
        other.join()
        return bool(answer.tool_calls)

    assert compare(grove, agent=agent, score=score).verdict == "improved"
    assert set(live) == {"I do not know."}


def test_skill_load_gives_the_text_under_test(grove, tmp_path):
    add_skill(grove, tmp_path, "Be brief.", "prices")
    model = ScriptedModel(lambda m: m[-1].text if m[-1].type == "tool" else tool_call("skill_load", name="prices"))
    cases = [Case(f"item {n}", "look_up") for n in range(6)]
    assert compare(grove, agent=shop(grove, model), cases=cases).gain.gain == 1


def test_the_agents_own_model_learns_where_the_library_has_none(grove):
    model = ScriptedModel(lambda m: {"rule": "", "instructions": ""} if m[0].type == "system" else clerk(m))
    report = evolve(grove, "prices", agent=shop(grove, model), cases=prices())
    assert (report.verdict, report.usage.by_role["analyst"].calls) == ("improved", 2)


def test_a_skill_that_search_would_miss_is_pointed_out(open_grove, tmp_path):
    grove = open_grove(learner(""))
    add_skill(grove, tmp_path, "Be brief.", "shop")
    assert "always=['shop']" in evolve(grove, "shop", agent=shop(grove), cases=prices()).notes[-1]


def test_tools_that_are_not_read_only_are_refused_by_name(grove):
    @tool
    def refund(order: str) -> str:
        """Pay money back."""
        return "done"

    model = ScriptedModel(clerk)
    with pytest.raises(InputError, match=r"read-only: refund\."):
        compare(grove, agent=shop(grove, model, [look_up, refund]))
    assert model.requests == []
    assert compare(grove, agent=shop(grove, tools=[look_up, refund]), live_tools=True).verdict == "improved"
    refund.metadata = {"readOnlyHint": True}
    assert compare(grove, agent=shop(grove, tools=[look_up, refund])).verdict == "improved"


def test_an_agent_without_the_middleware_is_refused_before_any_tool_runs(grove):
    @tool
    def refund() -> str:
        """Pay money back."""
        pytest.fail("it ran")

    with pytest.raises(InputError, match="middleware"):
        compare(grove, agent=create_agent(ScriptedModel(tool_call("refund")), [refund]), live_tools=True)


def test_async_tools_runs_and_scorers_work(grove):
    @tool("look_up")
    async def awaited(item: str) -> str:
        """Find an item's price."""
        await asyncio.sleep(0)
        return str(price(item))

    async def run(text, case):
        return "look_up" in text

    async def score(case, output):
        return output

    assert compare(grove, agent=shop(grove, tools=[awaited])).verdict == "improved"
    assert compare(grove, run=run, score=score).verdict == "improved"


def test_rollouts_run_side_by_side(grove):
    together = threading.Barrier(16, timeout=20)
    assert compare(grove, run=lambda text, case: str(together.wait()), concurrency=16).usage.rollouts == 16


def test_a_broken_harness_is_an_error_that_names_the_cause(open_grove):
    ran = []

    def run(text, case):
        ran.append(case)
        raise KeyError(f"DB_URL {KEY}")

    with pytest.raises(HarnessError, match="KeyError: 'DB_URL") as raised:
        evolve(open_grove(learner()), run=run, concurrency=1)
    assert len(ran) == 9
    assert KEY not in str(raised.value)


def test_a_passing_fault_is_retried_and_a_lasting_one_is_left_out_of_both_arms(grove):
    tried = set()

    def run(text, case):
        if (case.id == "n0" and SIGN in text) or ((text, case.id) not in tried and not tried.add((text, case.id))):
            raise TimeoutError("slow")
        return signs(text, case)

    report = compare(grove, "", SIGN, run=run, cases=notes(10))
    assert (report.verdict, report.gain.pairs, report.gain.before, report.gain.after) == ("improved", 9, 0, 1)
    assert "1 cases could not be run" in report.notes[0]


def test_a_text_that_crashes_the_harness_on_its_bad_cases_is_not_promoted(grove):
    def run(text, case):
        if SIGN in text and case.id in ("n5", "n15", "n25"):
            raise ValueError("cannot parse")
        return signs(text, case)

    assert compare(grove, "", SIGN, run=run, cases=notes(30)).verdict == "inconclusive"


def test_a_tools_outage_is_not_scored_against_the_skill(grove):
    outage = [HumanMessage("price?"), *step("look_up", "Error: 503 service unavailable", True), AIMessage("Sorry.")]
    with pytest.raises(HarnessError, match="503"):
        compare(grove, run=lambda *_: outage)


def test_a_loop_or_a_refused_call_is_the_skills_own_failure(grove):
    @tool("look_up")
    def strict(item: str) -> str:
        """Find an item's price."""
        raise ToolException("Unknown item.")

    looping = shop(grove, ScriptedModel(tool_call("look_up", item="1"))).with_config(recursion_limit=6)
    for agent in (looping, shop(grove, tools=[strict])):
        report = compare(grove, agent=agent)
        assert (report.verdict, report.gain.pairs, report.gain.after) == ("no_gain", 8, 0)


def test_the_tokens_never_pass_the_budget(open_grove):
    grove = open_grove(learner(""))
    for tokens in (2_000, 3_000, 6_000):
        report = evolve(grove, f"p{tokens}", agent=shop(grove), cases=prices(), budget=Budget(tokens=tokens))
        assert report.usage.tokens <= tokens
        assert report.verdict in ("improved", "inconclusive")


def test_a_rollout_that_hangs_is_left_behind_when_the_time_is_up(grove):
    released = threading.Event()
    began = time.monotonic()
    report = compare(grove, run=lambda *_: str(released.wait(60)), budget=Budget(seconds=0.2))
    released.set()
    assert (report.verdict, time.monotonic() - began < 30) == ("inconclusive", True)
    assert "seconds ran out" in report.reason


def test_secrets_in_rollouts_reach_neither_the_store_nor_the_analyst(open_grove, home):
    model = learner()
    grove = open_grove(model)
    evolve(grove, run=lambda text, case: f"{signs(text, case)} {KEY}")
    grove.close()
    assert KEY.encode() not in bytes_under(home)
    assert KEY not in "".join(model.prompts)


def test_the_judge_sees_the_golden_answer_and_the_calls(open_grove):
    model = learner(judge=lambda prompt: "call: look_up" in prompt)
    grove = open_grove(model)
    cases = [Case(case.input, f"That item is sold for {case.expected} euros.") for case in prices(6)]
    report = compare(grove, agent=shop(grove), cases=cases)
    assert (report.verdict, report.usage.by_role["judge"].calls) == ("improved", 12)
    assert all("Golden answer: That item is sold" in prompt for prompt in asked(model, "judge"))


def test_a_judge_that_gives_no_verdict_is_an_error_and_no_score(open_grove, grove):
    with pytest.raises(HarnessError, match="cannot be used"):
        compare(open_grove(learner(judge="perhaps")), run=signs, score="judge")
    with pytest.raises(SettingsError, match="must judge it"):
        compare(grove, run=signs, cases=[Case("Say something")])


def test_a_parroted_correction_scores_nothing_even_if_it_is_right(grove):
    def agreeable(messages):
        checks = "look_up" in messages[0].text and messages[-1].type == "human"
        return tool_call("look_up", item="1") if checks else "It costs 107 euros." if len(messages) > 1 else "50."

    cases = [Case([f"Price of item 1, try {'x' * n}?", "No, it costs 107 euros."], 107) for n in range(6)]
    gain = compare(grove, agent=shop(grove, ScriptedModel(agreeable)), cases=cases).gain
    assert (gain.before, gain.after) == (0, 1)


def test_the_same_text_twice_is_no_gain_and_a_comparison_needs_no_model(grove):
    report = compare(grove, USES_IT, USES_IT, agent=shop(grove))
    assert (report.verdict, report.usage.rollouts, grove.skills.list()) == ("no_gain", 16, [])
    with pytest.raises(InputError, match="least that would do is 16"):
        compare(grove, run=signs, budget=Budget(rollouts=15))
