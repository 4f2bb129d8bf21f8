"""A job with hidden rules, and a learning model that is scripted by role."""

import re

from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool

from skillgrove import Case, Trace
from skillgrove.testing import ScriptedModel, tool_call
from tests.kit import step, write_skill

SIGN = "Sign every note with your name."
ROLES = {"You improve": "analyst", "Analysts have": "merger", "Rewrite the": "rewriter", "Shorten": "compactor"}


def role_of(messages):
    return next((role for start, role in ROLES.items() if messages[0].text.startswith(start)), "judge")


def learner(analyst=SIGN, rewriter="", compactor="", merger=(), judge=None):
    """Each role's reply is a value, or a function of the user's message."""
    roles = {"analyst": analyst, "rewriter": rewriter, "compactor": compactor, "merger": merger, "judge": judge}

    def reply(messages):
        given = roles[role_of(messages)]
        said = given(messages[1].text) if callable(given) else given
        key = {"analyst": "rule", "merger": "merged", "judge": "right"}.get(role_of(messages), "instructions")
        return said if isinstance(said, Exception) else {key: said, "reason": "It is as it is."}

    return ScriptedModel(reply)


def asked(model, role):
    return [request[1].text for request in model.requests if role_of(request) == role]


def notes(count=45, **fields):
    return [Case(f"Write note {number}", "signed", id=f"n{number}", **fields) for number in range(count)]


def signs(text, case):
    return "signed" if SIGN in text else "plain"


def add_skill(grove, tmp_path, body="Write short notes.", name="notes", files=()):
    grove.skills.add(write_skill(tmp_path / "own", name, "Write notes.", body, files))
    return grove.skills.get(name).text


def evolve(grove, name="notes", **given):
    running = {} if "agent" in given or "traces" in given else {"run": signs, "cases": notes()}
    return grove.evolve(name, **{**running, "progress": False, **given})


@tool
def look_up(item: str) -> str:
    """Find an item's price."""
    return f"It costs {price(item)} euros."


def price(item):
    return 100 + 7 * int(item)


def clerk(messages):
    """Uses its tool only if its skill names it."""
    if messages[-1].type == "tool":
        return messages[-1].text
    if "look_up" not in messages[0].text:
        return "I do not know."
    return tool_call("look_up", item=re.findall(r"item (\d+)", messages[0].text)[-1])


def shop(grove, model=None, tools=(look_up,), read_only=("look_up",), always=(), **options):
    middleware = [grove.middleware(read_only=read_only, always=always)]
    return create_agent(model or ScriptedModel(clerk), list(tools), middleware=middleware, **options)


def prices(count=30):
    return [Case(f"What does item {number} cost?", price(number)) for number in range(count)]


def deflected(number, **fields):
    messages = [HumanMessage(f"What does item {number} cost?"), AIMessage("I do not know.")]
    return Trace(messages=messages, **{"score": 0, "id": f"bad{number}", **fields})


def answered(number, **fields):
    result = f"It costs {price(number)} euros."
    messages = [
        HumanMessage(f"What does item {number} cost?"),
        *step("look_up", result, item=number),
        AIMessage(result),
    ]
    return Trace(messages=messages, **{"score": 1, "id": f"good{number}", **fields})
