import asyncio
import sqlite3
from contextlib import closing

import pytest
from langchain.agents.middleware import ModelRetryMiddleware
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from skillgrove.testing import ScriptedModel, lesson, tool_call
from tests.kit import CURE, KEY, bytes_under, config, make_agent, recovered, say


@tool
def explode() -> str:
    """Fails."""
    raise RuntimeError("boom")


@pytest.mark.parametrize("sync", [True, False])
@pytest.mark.parametrize("reply", [tool_call("explode"), RuntimeError("boom")], ids=["tool", "model"])
def test_a_run_that_raises_is_recorded_and_still_raises(grove, reply, sync):
    agent = make_agent(grove, ScriptedModel(reply), [explode])
    with pytest.raises(RuntimeError, match="boom"):
        agent.invoke(say("Go")) if sync else asyncio.run(agent.ainvoke(say("Go")))
    assert [(trace.request, trace.error) for trace in grove.traces.list()] == [("Go", "RuntimeError: boom")]


def test_a_run_that_hits_the_recursion_limit_is_recorded(grove):
    with pytest.raises(GraphRecursionError):
        make_agent(grove, ScriptedModel(tool_call("track_parcel", code="1"))).invoke(say("Go"), {"recursion_limit": 6})
    grove.wait()
    assert "stopped before" in grove.traces.list()[0].error


def test_a_retried_model_call_leaves_one_good_trace(grove):
    middleware = [ModelRetryMiddleware(initial_delay=0, jitter=False), grove.middleware()]
    make_agent(grove, ScriptedModel(TimeoutError(), "Done."), middleware=middleware).invoke(say("Go"))
    assert [trace.error for trace in grove.traces.list()] == [None]


def test_an_interrupted_run_is_one_trace_once_it_is_resumed(grove):
    @tool
    def confirm() -> str:
        """Asks."""
        return interrupt("Sure?")

    agent = make_agent(grove, ScriptedModel(tool_call("confirm"), "Done."), [confirm], checkpointer=InMemorySaver())
    agent.invoke(say("Go"), config(thread_id="t"))
    grove.wait()
    agent.invoke(Command(resume="yes"), config(thread_id="t"))
    assert [(len(trace.messages), trace.error) for trace in grove.traces.list()] == [(4, None)]


def test_runs_that_end_in_a_direct_tool_or_a_structured_answer_are_recorded(grove):
    class Answer(BaseModel):
        """The answer."""

        value: int

    @tool(return_direct=True)
    def final() -> str:
        """Ends."""
        return "END"

    make_agent(grove, ScriptedModel(tool_call("final")), [final]).invoke(say("One"))
    make_agent(grove, ScriptedModel(tool_call("Answer", value=1)), response_format=Answer).invoke(say("Two"))
    assert [(trace.request, trace.error) for trace in grove.traces.list()] == [("Two", None), ("One", None)]


def test_learn_false_records_nothing(grove):
    make_agent(grove, middleware=[grove.middleware(learn=False)]).invoke(say("Track parcel 1"))
    grove.wait()
    assert grove.traces.list() == []


def test_a_long_thread_is_reviewed_only_for_its_new_part(open_grove):
    reviewer = ScriptedModel(lesson())
    grove = open_grove(reviewer, policy=lambda run: True)
    agent = make_agent(grove, ScriptedModel("Done."), checkpointer=InMemorySaver())
    for word in ("alpha", "beta", "gamma"):
        agent.invoke(say(word), config(thread_id="t"))
        grove.wait()
    assert len(reviewer.prompts) == 3
    assert "alpha" not in reviewer.prompts[2]
    assert '(earlier) user: "beta"' in reviewer.prompts[2]


@pytest.mark.sqlite
def test_a_locked_database_delays_no_run_and_loses_no_trace(grove, home):
    agent = make_agent(grove)
    grove.metrics()
    with closing(sqlite3.connect(home / "skillgrove.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert agent.invoke(say("Track parcel 1"))["messages"][-1].text == "It is at the depot."
        other.execute("ROLLBACK")
    assert len(grove.traces.list()) == 1


def test_a_huge_and_ill_formed_result_is_cut_and_stored(grove):
    make_agent(grove, ScriptedModel("a\x00b\ud800" + "x" * 3_000_000 + "END")).invoke(say("Go"))
    text = grove.traces.list()[0].messages[-1].text
    assert len(text) <= 100_000
    assert text.startswith("ab?")
    assert text.endswith("END")


@pytest.mark.parametrize("way", ["middleware", "learn", "graph"])
def test_secrets_reach_neither_the_disk_nor_the_reviewer(open_grove, home, monkeypatch, way):
    monkeypatch.setenv("ACME_API_KEY", "just-some-words")
    reviewer = ScriptedModel(CURE)
    grove = open_grove(reviewer, min_tool_calls=1)
    request = f"Track parcel 4821 with {KEY}, password: hunter2 and just-some-words"
    if way == "middleware":
        make_agent(grove).invoke(say(request), config(thread_id="t"))
        grove.feedback("t", score=1, note=KEY)
    elif way == "learn":
        grove.learn(recovered(request=request), {"score": 1, "note": KEY})
    else:
        grove.graphs.learn.invoke({"messages": recovered(request=request)}, config(thread_id="t"))
        grove.graphs.publish.invoke({"text": f"---\nname: a\ndescription: b\n---\n{KEY}"}, config(thread_id="u"))
    grove.wait()
    seen = bytes_under(home) + str(reviewer.prompts).encode()
    assert b"Track parcel 4821" in seen
    assert [secret for secret in (KEY, "hunter2", "just-some-words") if secret.encode() in seen] == []
