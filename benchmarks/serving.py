"""What serving costs a run, beside a bare agent: `python -m benchmarks.serving [--skills FILE]`.

The model is scripted and instant, so all of the time is the framework's.
"""

import argparse
import asyncio
import random
import re
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

from langchain.agents import create_agent
from langchain_core.messages import BaseMessage
from langchain_core.tools import tool
from langgraph.checkpoint.sqlite import SqliteSaver

from benchmarks import corpus
from skillgrove import Grove
from skillgrove.testing import ScriptedModel, tool_call

RUNS, TURNS = 400, 10


@tool
def look_up(query: str) -> str:
    """Look something up."""
    return "Found it."


def one_tool(messages: list[BaseMessage]) -> Any:
    return "Done." if messages[-1].type == "tool" else tool_call("look_up", query="it")


def milliseconds(call: Callable[..., object], *args: object) -> float:
    began = time.perf_counter()
    call(*args)
    return (time.perf_counter() - began) * 1000


def time_runs(arms: dict[str, list[Any]], requests: list[str], reply: Any, sync: bool) -> dict[str, float]:
    """The arms take turns, request by request, so that the machine's moods fall on all alike."""
    agents = {name: create_agent(ScriptedModel(reply), [look_up], middleware=arm) for name, arm in arms.items()}
    times: dict[str, list[float]] = {name: [] for name in arms}
    with asyncio.Runner() as loop:
        for request in requests:
            for name, agent in agents.items():
                call = agent.invoke if sync else lambda given, agent=agent: loop.run(agent.ainvoke(given))
                times[name].append(milliseconds(call, {"messages": [("user", request)]}))
    return {name: median(taken) for name, taken in times.items()}


def prompts(middleware: list[Any], requests: list[str]) -> list[str]:
    model = ScriptedModel("Done.")
    agent = create_agent(model, [look_up], middleware=middleware)
    for request in requests:
        agent.invoke({"messages": [("user", request)]})
    return [prompt.replace(request, "") for prompt, request in zip(model.prompts, requests, strict=True)]


def checkpoint_bytes(middleware: list[Any], requests: list[str]) -> float:
    """All that a SQLite checkpointer writes for one thread, a turn."""
    with closing(sqlite3.connect(":memory:", check_same_thread=False)) as database:
        agent = create_agent(
            ScriptedModel("Done."), [look_up], middleware=middleware, checkpointer=SqliteSaver(database)
        )
        for request in requests:
            agent.invoke({"messages": [("user", request)]}, {"configurable": {"thread_id": "t"}})
        sums = ("sum(length(checkpoint) + length(metadata)) FROM checkpoints", "sum(length(value)) FROM writes")
        return sum(database.execute(f"SELECT {total}").fetchone()[0] for total in sums) / len(requests)


def measure(count: int, options: argparse.Namespace, root: Path) -> None:
    skills = corpus.write_folders(
        corpus.real(options.skills) if options.skills else corpus.generated(), count, root / "in"
    )
    chance = random.Random(count)
    if options.queries:
        requests = [row["query"] for row in chance.sample(corpus.read_rows(options.queries), RUNS)]
    else:
        requests = [" ".join(chance.choice(skills).description.split()[:14]) for _ in range(RUNS)]
    with Grove(home=root / "home") as grove:
        print(f"\n{count} skills; adding them took {milliseconds(grove.skills.add, root / 'in') / 1000:.1f} s")
    with Grove(home=root / "home") as grove:
        arms = {"bare": [], "skillgrove": [grove.middleware(read_only=["look_up"])]}
        for shape, reply in (("answer only", "Done."), ("one tool call", one_tool)):
            for sync in (True, False):
                taken = time_runs(
                    {**arms, "skillgrove": [grove.middleware(read_only=["look_up"])]}, requests, reply, sync
                )
                cells = (f"{name} {ms:.2f} ms ({ms / taken['bare']:.2f}x)" for name, ms in taken.items())
                print(f"  {shape}, {'invoke' if sync else 'ainvoke'}: {', '.join(cells)}", flush=True)
        ours = prompts(arms["skillgrove"], requests)
        listings = [found[0] for prompt in ours if (found := re.search("(?s)<skills>.*</skills>", prompt))] or [""]
        print(
            f"  tokens added (4 bytes each): longest listing {max(map(len, map(str.encode, listings))) // 4}, "
            f"median prompt {median(len(x.encode()) for x in ours) // 4:.0f}"
        )
        sizes = {name: checkpoint_bytes(arm, requests[:TURNS]) for name, arm in arms.items()}
        extra = (f"{name} +{size - sizes['bare']:,.0f}" for name, size in sizes.items() if name != "bare")
        print(f"  checkpoint bytes a turn, over {TURNS} turns: bare {sizes['bare']:,.0f}, {', '.join(extra)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skills", type=Path, help="JSON Lines with a `text` in each row")
    parser.add_argument("--queries", type=Path, help="JSON Lines with a `query` in each row")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 1000, 10_000])
    options = parser.parse_args()
    for count in options.sizes:
        with tempfile.TemporaryDirectory() as root:
            measure(count, options, Path(root))


if __name__ == "__main__":
    main()
