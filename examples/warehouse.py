"""A warehouse assistant whose tools have conventions that only their errors reveal."""

import random
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelCallLimitMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool, ToolException, tool
from langgraph.graph.state import CompiledStateGraph


class Task(NamedTuple):
    question: str
    answer: int

    def is_answered_by(self, text: str) -> bool:
        return str(self.answer) in re.findall(r"\d+", text)


def figure(key: object) -> int:
    """The made-up record for a key: a number that cannot be guessed, and is the same on every run."""
    return 11 + zlib.crc32(str(key).lower().encode()) % 88


@tool
def stock_level(part: str) -> dict[str, int]:
    """Look up how many units of a part are in stock."""
    if not (known := re.fullmatch(r"PN-(\d+)", part)):
        raise ToolException(f"Unknown part '{part}'. A part id is 'PN-' followed by the number.")
    return {"units": figure(known[1])}


@tool
def shift_staff(site: str) -> dict[str, int]:
    """Count the people on shift at a warehouse site."""
    if not (known := re.fullmatch(r"wh/([A-Za-z]+)", site)):
        raise ToolException(f"Unknown site '{site}'. Sites are written wh/<city>.")
    return {"people": figure(known[1])}


TOOLS = [stock_level, shift_staff]

STOCK_QUESTIONS = [
    "How many units of part {} are in stock?",
    "Check the stock of part number {}.",
    "Do we have part {} in stock? How many?",
    "What is the stock level for part {}?",
]
STAFF_QUESTIONS = [
    "How many people are on shift in {}?",
    "Count the staff on shift at {}.",
    "How many are on shift at the {} site?",
    "What is the headcount on shift in {} right now?",
]
_CITIES = "Leeds Porto Lyon Turin Ghent Malmo Bremen Krakow Bergen Seville Graz Cork Basel Tartu Split Utrecht"


def tasks(seed: int) -> Iterator[Task]:
    """Questions without end: two about stock, then two about staff, and so on."""
    chance = random.Random(seed)
    while True:
        for part in chance.sample(range(100, 10_000), 2):
            yield Task(chance.choice(STOCK_QUESTIONS).format(part), figure(part))
        for city in chance.sample(_CITIES.split(), 2):
            yield Task(chance.choice(STAFF_QUESTIONS).format(city), figure(city))


def assistant(
    model: BaseChatModel, middleware: Sequence[AgentMiddleware[Any, Any, Any]] = (), tools: Sequence[BaseTool] = TOOLS
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """An agent that is handed its tools' errors, and gets four model calls a question."""
    return create_agent(
        model,
        [each.model_copy(update={"handle_tool_error": True}) for each in tools],
        system_prompt="You are a helpful assistant. Use the tools to answer.",
        middleware=[*middleware, ModelCallLimitMiddleware(run_limit=4)],
    )
