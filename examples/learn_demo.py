"""Rounds of similar tasks, with learning between them."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from langchain_core.exceptions import ModelError
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.graph.state import CompiledStateGraph

from skillgrove import Grove, ModelCallError
from skillgrove.examples.warehouse import Task


@dataclass(frozen=True)
class Round:
    question: str
    available: list[str]
    served: list[str]
    calls: list[str]
    failed_calls: int
    answer: str
    right: bool
    tokens: int
    seconds: float


def play(agent: CompiledStateGraph[Any, Any, Any, Any], task: Task, grove: Grove | None = None) -> Round:
    available = [skill.name for skill in grove.skills.list()] if grove else []
    began = time.perf_counter()
    try:
        messages = agent.invoke({"messages": [("user", task.question)]})["messages"]
    except ModelError as error:
        raise ModelCallError(f"The agent's model failed: {error} Check its name, key and address.") from error
    answers = [message for message in messages if isinstance(message, AIMessage)]
    failed = {m.tool_call_id for m in messages if isinstance(m, ToolMessage) and m.status == "error"}
    return Round(
        question=task.question,
        seconds=time.perf_counter() - began,
        available=available,
        served=[skill.name for skill in grove.served(messages)] if grove else [],
        calls=[
            f"{call['name']}({', '.join(map(repr, call['args'].values()))}){' failed' * (call['id'] in failed)}"
            for answer in answers
            for call in answer.tool_calls
        ],
        failed_calls=len(failed),
        answer=answers[-1].text,
        right=task.is_answered_by(answers[-1].text),
        tokens=sum(answer.usage_metadata["total_tokens"] for answer in answers if answer.usage_metadata),
    )


def rounds(agent: CompiledStateGraph[Any, Any, Any, Any], tasks: Iterable[Task], grove: Grove) -> Iterator[Round]:
    """Each round waits for the background reviewer, so that the next can be served what it wrote."""
    for task in tasks:
        yield play(agent, task, grove)
        grove.wait()
