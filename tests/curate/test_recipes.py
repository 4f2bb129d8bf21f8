import asyncio
import json
import threading

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call, wrap_tool_call
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command

from skillgrove import Recipe
from skillgrove.testing import ScriptedModel, tool_call
from tests.curate_kit import (
    CALLS,
    READ_ONLY,
    TOOLS,
    find_member,
    get_book,
    get_loan,
    lending_agent,
    lent,
    librarian,
    question,
    teach_recipe,
    together,
)
from tests.kit import bytes_under, config, names, say

NAME = "find-member-get-book"
TITLES = "Title 14000; Title 14007; Title 14014"


@pytest.fixture
def taught(grove):
    teach_recipe(grove)
    CALLS.clear()
    return grove


def answer(agent, card=200, **values):
    return agent.invoke(question(card), config(**values))["messages"][-1].text


def test_five_runs_by_hand_give_a_recipe_that_takes_two_model_calls(taught):
    model = ScriptedModel(librarian)
    assert answer(lending_agent(taught, model)) == TITLES
    assert len(model.requests) == 2
    assert [message.type for message in model.requests[1]] == ["human", "ai", "tool"]
    assert CALLS == {"find_member": 1, "get_loan": 3, "get_book": 3}
    assert "reproduces 2 of the 2" in taught.skills.audit(NAME)[-1].reason


def test_a_recipe_holds_no_value_of_its_runs(taught):
    text = taught.skills.get(NAME).text
    assert not any(value in text for value in ("101", "Reader", "Title", "L10"))


def test_it_runs_under_ainvoke_too(taught):
    model = ScriptedModel(librarian)
    assert asyncio.run(lending_agent(taught, model).ainvoke(question(200)))["messages"][-1].text == TITLES
    assert len(model.requests) == 2


def test_it_runs_in_a_deep_agent(taught):
    from deepagents import create_deep_agent

    model = ScriptedModel(librarian)
    assert answer(create_deep_agent(model, TOOLS, middleware=[taught.middleware(read_only=READ_ONLY)])) == TITLES
    assert len(model.requests) == 2


def test_the_calls_of_a_wave_run_at_the_same_time(taught):
    all_three = threading.Barrier(3, timeout=10)

    @wrap_tool_call
    def meet(request, handler):
        if request.tool_call["name"] == "get_loan":
            all_three.wait()
        return handler(request)

    assert answer(lending_agent(taught, before=[meet])) == TITLES


def test_each_request_of_a_thread_is_a_prefix_of_the_next(taught):
    model = ScriptedModel(librarian)
    agent = lending_agent(taught, model, checkpointer=InMemorySaver())
    for card in (200, 201):
        answer(agent, card, thread_id="t")
    assert len(model.prompts) == 4
    assert all(later.startswith(earlier) for earlier, later in zip(model.prompts, model.prompts[1:], strict=False))


def test_two_recipes_asked_for_together_each_get_their_own_results(taught):
    both = together(*(tool_call("skill_run", name=NAME, inputs={"card": card}) for card in (201, "300")))
    model = ScriptedModel(both, "Done.")
    answer(lending_agent(taught, model))
    first, second = model.requests[1][-2:]
    assert ("Title 14070" in first.text, "Title 21000" in first.text, "Title 21000" in second.text) == (
        True,
        False,
        True,
    )


@pytest.mark.parametrize(
    "options", [{"read_only": READ_ONLY[:2]}, {"read_only": []}, {"tools": TOOLS[:2]}], ids=["one", "none", "absent"]
)
def test_an_agent_that_may_not_call_each_tool_freely_gets_no_recipe(taught, options):
    model = ScriptedModel(tool_call("skill_run", name=NAME, inputs={"card": "200"}), "Done.")
    answer(lending_agent(taught, model, **options))
    assert "skill_run" not in model.prompts[0]
    assert "Call find_member, then get_loan" in model.prompts[0]
    assert "by hand" in model.requests[1][-1].text
    assert not CALLS


@pytest.mark.parametrize("place", ["before", "after"])
def test_a_tool_that_other_middleware_takes_away_is_not_called(taught, place):
    @wrap_model_call
    def no_books(request, handler):
        return handler(request.override(tools=[each for each in request.tools if each.name != "get_book"]))

    model = ScriptedModel(tool_call("skill_run", name=NAME, inputs={"card": "200"}), "Done.")
    answer(lending_agent(taught, model, **{place: [no_books]}))
    assert "get_book" not in CALLS
    assert "by hand" in model.requests[-1][-1].text


@pytest.mark.parametrize("place", ["before", "after"])
def test_other_middleware_sees_each_call_and_can_refuse_it(taught, place):
    @wrap_tool_call
    def guard(request, handler):
        if request.tool_call["name"] == "get_loan":
            return ToolMessage("Not allowed.", tool_call_id=request.tool_call["id"], status="error")
        return handler(request)

    told = answer(lending_agent(taught, **{place: [guard]}))
    assert CALLS == {"find_member": 1}
    assert all(part in told for part in ("Reader 200", "Not allowed.", "Carry on by hand"))


@pytest.mark.parametrize(("decision", "books"), [("approve", 1), ("reject", 0)])
def test_a_call_that_needs_approval_waits_for_it(taught, decision, books):
    agent = lending_agent(taught, before=[HumanInTheLoopMiddleware({"get_book": True})], checkpointer=InMemorySaver())
    paused = agent.invoke(question(201), config(thread_id="t"))
    assert paused["__interrupt__"][0].value["action_requests"][0]["name"] == "get_book"
    assert "get_book" not in CALLS
    done = agent.invoke(Command(resume={"decisions": [{"type": decision}]}), config(thread_id="t"))
    assert (CALLS["get_book"], CALLS["get_loan"]) == (books, 1)
    assert ("Title 14070" in done["messages"][-1].text) == bool(books)


def test_when_a_step_raises_the_agent_gets_what_was_done_and_carries_on(taught):
    @tool("get_loan")
    def broken(loan_id: str) -> dict:
        """Get a loan."""
        raise KeyError(loan_id)

    start = tool_call("skill_run", name=NAME, inputs={"card": "201"})
    model = ScriptedModel(start, tool_call("get_book", isbn="5"), "Done.")
    assert answer(lending_agent(taught, model, [find_member, broken, get_book])) == "Done."
    assert all(part in model.requests[1][-1].text for part in ("Reader 201", "KeyError: 'L2010'", "by hand"))
    assert CALLS["get_book"] == 1


@pytest.mark.parametrize("loans", [None, [f"L{n}" for n in range(500)]], ids=["another shape", "too many"])
def test_a_result_that_does_not_fit_hands_over_to_the_agent(taught, loans):
    @tool("find_member")
    def changed(card: str) -> dict:
        """Find a member."""
        return {"loans": loans}

    assert "made no further call" in answer(lending_agent(taught, tools=[changed, get_loan, get_book]))
    assert not CALLS


def test_wrong_inputs_are_named(taught):
    model = ScriptedModel(tool_call("skill_run", name=NAME, inputs={"member": 1}), "Done.")
    answer(lending_agent(taught, model))
    assert '{"card": "string"}' in model.requests[1][-1].text


def test_a_recipe_is_offered_with_a_skill_that_the_agent_loads(taught):
    model = ScriptedModel(tool_call("skill_load", name=NAME), "Done.")
    lending_agent(taught, model).invoke(say("Hello"))
    assert "Call skill_run" not in model.prompts[0]
    assert "Call skill_run" in model.prompts[1]


def test_it_runs_in_a_graph_that_is_built_by_hand(taught):
    model, tools = ScriptedModel(librarian), [*TOOLS, taught.skill_run]
    served = taught.middleware(read_only=READ_ONLY).around(model.bind_tools(tools))
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [served.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "model").add_edge("tools", "model").add_conditional_edges("model", tools_condition)
    assert answer(graph.compile()) == TITLES
    assert len(model.requests) == 2


def test_one_users_recipe_is_their_own_and_goes_when_they_are_forgotten(grove, home):
    teach_recipe(grove, user_id="ana")
    assert (names(grove.skills.list()), names(grove.skills.scoped(user_id="ana").list())) == ([], [NAME])
    grove.forget(user_id="ana")
    assert grove.skills.list(everyone=True) == []
    assert NAME.encode() not in bytes_under(home)


def test_a_chain_that_several_users_runs_show_is_shared(grove):
    for card in range(101, 106):
        teach_recipe(grove, [card], user_id=f"user-{card}")
    assert [(skill.name, skill.scope_key) for skill in grove.skills.list(everyone=True)] == [(NAME, "")]


def test_a_recipe_that_was_retired_is_not_found_again(taught):
    taught.skills.retire(NAME)
    teach_recipe(taught, range(110, 122))
    assert taught.curate().changes == []


def test_a_recipe_waits_for_approval_like_any_other_change(open_grove):
    grove = open_grove(approval="always")
    teach_recipe(grove, range(101, 110))
    [waiting] = grove.skills.pending()
    grove.skills.approve(waiting.id)
    assert answer(lending_agent(grove)) == TITLES


def test_requests_in_other_words_widen_its_description(taught):
    agent = lending_agent(taught)
    for card in range(300, 306):
        agent.invoke(say(f"Anything overdue, borrowed or unreturned? It is card {card}"))
    taught.wait()
    taught.curate()
    model = ScriptedModel(librarian)
    lending_agent(taught, model).invoke(say("Anything overdue, borrowed or unreturned? It is card 400"))
    assert len(model.requests) == 2


def test_imported_runs_count_only_if_they_succeeded(grove, tmp_path):
    from langchain_core.messages import convert_to_openai_messages

    for score, cards, expected in ((0, range(10), []), (1, range(10, 20), ["find-member-get-loan"])):
        rows = [{"messages": convert_to_openai_messages(lent(card).messages), "score": score} for card in cards]
        (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, rows)))
        grove.traces.add(tmp_path / "runs.jsonl")
        assert grove.curate().changes == []
        assert [change.skill for change in grove.curate(read_only=READ_ONLY).changes] == expected
    assert Recipe.of(grove.skills.get("find-member-get-loan")).tools == {"find_member", "get_loan"}
