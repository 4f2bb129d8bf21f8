"""Serving beside deepagents and agentskills-retrieval: `python -m benchmarks.rivals [--sizes 10 1000]`.

Each has a process of its own, and the same folders, requests and instant model. agentskills needs Python 3.12.
"""

import argparse
import asyncio
import multiprocessing
import random
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median

from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_core.messages import SystemMessage
from langchain_core.messages.utils import count_tokens_approximately
from langgraph.checkpoint.memory import InMemorySaver

from benchmarks import corpus
from benchmarks.serving import look_up
from skillgrove import Grove, Skill
from skillgrove.testing import ScriptedModel

RUNS, SECONDS, TURNS = 200, 10, 2


def bare():
    async def start(_: Path):
        return []

    return start


def ours():
    import skillgrove.middleware  # noqa: F401  (imports are not timed)

    async def start(root: Path):
        return [Grove(home=root / "home").middleware()]

    return start


def deep_agents():
    from deepagents.backends import FilesystemBackend
    from deepagents.middleware import SkillsMiddleware

    async def start(root: Path):
        return [SkillsMiddleware(backend=FilesystemBackend(root_dir=root / "in", virtual_mode=True), sources=["/"])]

    return start


def agent_skills():
    """It has no middleware, so it gets the least that will do: its shorter catalogue, as the system prompt."""
    from agentskills_core import SkillRegistry
    from agentskills_fs import LocalFileSystemSkillProvider
    from agentskills_retrieval import LexicalSelector, build_selected_catalog

    async def start(root: Path):
        await (registry := SkillRegistry()).register_all(LocalFileSystemSkillProvider(root / "in"))
        selector = LexicalSelector(registry)

        @wrap_model_call
        async def catalogue(request, handler):
            text = await build_selected_catalog(registry, selector, request.messages[-1].text, format="markdown")
            return await handler(request.override(system_message=SystemMessage(text)))

        return [catalogue]

    return start


ARMS = {"bare": bare, "skillgrove": ours, "deepagents": deep_agents, "agentskills": agent_skills}


def _megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def _bytes_in(held: object) -> int:
    if isinstance(held, bytes):
        return len(held)
    return sum(map(_bytes_in, held.values() if isinstance(held, dict) else held if isinstance(held, tuple) else ()))


async def _measure(name: str, root: Path, wanted: list[tuple[str, str]]) -> str:
    """An agent that is not shown its skill must load it, and so sends the listing a second time."""
    start, model, times, tokens, fetching = ARMS[name](), ScriptedModel("Done."), [], [], []
    await create_agent(ScriptedModel("Done."), [look_up]).ainvoke({"messages": [("user", "Warm up")]})
    before, began = _megabytes("VmRSS"), time.perf_counter()
    middleware = await start(root)
    agent = create_agent(model, [look_up], middleware=middleware)
    for request, body in wanted:
        asked = time.perf_counter() if times else began
        await agent.ainvoke({"messages": [("user", request)]})
        times.append(time.perf_counter() - asked)
        sent, tools = model.requests.pop(), [tool for each in middleware for tool in getattr(each, "tools", ())[:1]]
        tokens.append(count_tokens_approximately(sent, tools=tools) - count_tokens_approximately([request]))
        fetching.append(tokens[-1] - len(body) / 4 if body in sent[-1].text else 2 * tokens[-1])
        if sum(times[1:]) > SECONDS:
            break
    grown = _megabytes("VmRSS") - before
    agent = create_agent(model, [look_up], middleware=middleware, checkpointer=(saver := InMemorySaver()))
    for request, _ in wanted[:TURNS]:
        await agent.ainvoke({"messages": [("user", request)]}, {"configurable": {"thread_id": "t"}})
    kept = _bytes_in((saver.storage, saver.writes, saver.blobs)) / TURNS
    cells = [f"{median(times[1:]) * 1000:,.1f} ms", f"{times[0] * 1000:,.0f} ms", f"{fmean(tokens):,.0f}"]
    return " | ".join([name, *cells, f"{fmean(fetching):,.0f}", f"{kept:,.0f}", f"{grown:,.0f} MB"])


def measure(name: str, root: Path, wanted: list[tuple[str, str]]) -> str:
    return asyncio.run(_measure(name, root, wanted))


def prepare(count: int, root: Path) -> list[tuple[str, str]]:
    """Each request, with the text of the skill that it is for."""
    skills: list[Skill] = corpus.write_folders(corpus.generated(), count, root / "in")
    with Grove(home=root / "home", workers=0) as grove:
        began = time.perf_counter()
        grove.skills.add(root / "in")
        print(
            f"{count:,} skills; adding them to skillgrove, once, took {time.perf_counter() - began:.1f} s", flush=True
        )
    return [(" ".join(s.description.split()[:14]), s.body) for s in random.Random(count).choices(skills, k=RUNS)]


def compare(count: int, root: Path, wanted: list[tuple[str, str]]) -> None:
    for name in (name for name in ARMS if name != "agentskills" or find_spec("agentskills_retrieval")):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            print(f"| {count:,} | {pool.submit(measure, name, root, wanted).result()} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 1_000, 10_000])
    print("| Skills | | A run | Start | First prompt | To get the skill | Checkpoint bytes a turn | Memory |")
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            compare(size, Path(folder), prepare(size, Path(folder)))
