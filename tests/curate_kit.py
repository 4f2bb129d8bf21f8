"""A lending library whose questions take a chain of look-ups, and ways to put runs and skills in place."""

import json
import re
from collections import Counter

from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langchain_core.tools import tool

from skillgrove import Trace
from skillgrove.testing import ScriptedModel, tool_call
from tests.kit import config, run, say, skill_text, step

READ_ONLY = ["find_member", "get_loan", "get_book"]
CALLS = Counter()


@tool
def find_member(card: str) -> dict:
    """Find a member by their card."""
    CALLS["find_member"] += 1
    return {"name": f"Reader {card}", "loans": [f"L{card}{place}" for place in range(1 + int(card) % 3)]}


@tool
def get_loan(loan_id: str) -> dict:
    """Get a loan."""
    CALLS["get_loan"] += 1
    return {"book": {"isbn": int(loan_id[1:]) * 7}, "days_left": 3}


@tool
def get_book(isbn: str) -> dict:
    """Get a book."""
    CALLS["get_book"] += 1
    return {"title": f"Title {isbn}"}


TOOLS = [find_member, get_loan, get_book]


def together(*calls):
    return AIMessage("", tool_calls=[call.tool_calls[0] for call in calls])


def librarian(messages):
    """Takes up a recipe if it is offered one, and otherwise looks everything up by hand."""
    start = max(i for i, m in enumerate(messages) if m.type == "human")
    card, last = re.findall(r"card (\d+)", messages[start].text)[-1], messages[-1]
    if last.type == "human":
        if offered := re.search(r'skill_run with \{"name": "([\w-]+)"', " ".join(m.text for m in messages)):
            return tool_call("skill_run", name=offered[1], inputs={"card": card})
        return tool_call("find_member", card=card)
    results = [m for m in messages[start:] if m.name == last.name]
    if last.name == "find_member":
        return together(*(tool_call("get_loan", loan_id=loan) for loan in json.loads(last.text)["loans"]))
    if last.name == "get_loan":
        return together(*(tool_call("get_book", isbn=str(json.loads(m.text)["book"]["isbn"])) for m in results))
    return "; ".join(re.findall(r"Title \d+", " ".join(m.text for m in results))) or last.text


def question(card):
    return say(f"Which books are on loan to card {card}?")


def lending_agent(grove, model=None, tools=TOOLS, before=(), after=(), read_only=READ_ONLY, **options):
    middleware = [*before, grove.middleware(read_only=read_only), *after]
    return create_agent(model or ScriptedModel(librarian), list(tools), middleware=middleware, **options)


def teach_recipe(grove, cards=range(101, 106), **values):
    agent = lending_agent(grove)
    for card in cards:
        agent.invoke(question(card), config(**values))
    grove.wait()


def lent(card, loans=None, extra=(), **fields):
    """A recorded run that looked up a member and then these loans, by default all."""
    own = [f"L{card}{place}" for place in range(2 + card % 2)]
    member = step("find_member", json.dumps({"loans": own}), card=str(card))
    rest = [step("get_loan", json.dumps({"due": card}), loan_id=loan) for loan in (own if loans is None else loans)]
    return Trace(messages=run(f"What is due on card {card}?", member, *extra, *rest), **fields)


TEA = "How do I brew a pot of green tea?"


def learned(grove, body="- Let the water cool first.", thread="t", **fields):
    """A provisional revision, which no person wrote. Returns its id."""
    given = {"text": skill_text(body=body, **fields)}
    return grove.graphs.publish.invoke(given, config(thread_id=f"{thread}{body}{fields}"))["revision_id"]


def echo_agent(grove, **options):
    """Its answer is its whole prompt."""
    model = ScriptedModel(lambda messages: "\n".join(m.text for m in messages if m.type != "ai"))
    return create_agent(model, [], middleware=[grove.middleware(**options.pop("serving", {}))], **options)


def prompt_on(agent, thread, text=TEA, **values):
    return agent.invoke(say(text), config(thread_id=thread, **values))["messages"][-1].text


def live(grove, score, threads, start=0, agent=None):
    """Runs so many threads, and reports `score` of each prompt. Returns the prompts."""
    agent, prompts = agent or echo_agent(grove), []
    for thread in range(start, start + threads):
        prompts.append(prompt_on(agent, f"thread-{thread}"))
        if score:
            grove.feedback(f"thread-{thread}", score=score(prompts[-1]))
    return prompts
