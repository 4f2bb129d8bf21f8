"""Every feature at a usual size and at ten times that: `python -m benchmarks.everything [--sizes 1 10]`.

One unit is 200 skills, 1,000 traces, a thread of 50 turns on two topics,
 a history of 20 revisions and 60 cases.
Models are scripted and instant. A command's time includes starting Python.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.messages import convert_to_openai_messages

from benchmarks import corpus
from benchmarks.evolving import RULE, proposer
from benchmarks.families import FAMILIES, TOOLS, simulated
from benchmarks.serving import look_up
from skillgrove import Case, Grove
from skillgrove.testing import ScriptedModel

SKILLS, TRACES, TURNS, REVISIONS, CASES = 200, 1_000, 50, 20, 60

Timed = Iterator[tuple[str, Callable[[], object]]]


def write_traces(path: Path, count: int) -> None:
    """Runs of five look-ups, in which the curator finds a recipe."""
    family = FAMILIES["driver"]
    agent = create_agent(simulated(family), family.tools)
    runs = [agent.invoke({"messages": [("user", f"Get ticket T-{1000 + n}")]})["messages"] for n in range(20)]
    with path.open("w") as file:
        for number in range(count):
            messages = convert_to_openai_messages(runs[number % len(runs)])
            messages[0]["content"] += f", for request {number}"
            print(json.dumps({"messages": messages, "score": 1}), file=file)


def thread(grove: Grove | None, requests: list[str], *, sync: bool) -> None:
    model = ScriptedModel("Done.")
    agent, messages = create_agent(model, [look_up], middleware=[grove.middleware()] if grove else []), []
    with asyncio.Runner() as loop:
        for request in requests:
            given = {"messages": [*messages, ("user", request)]}
            messages = (agent.invoke(given) if sync else loop.run(agent.ainvoke(given)))["messages"]
            model.requests.clear()


def features(size: int, root: Path) -> Timed:
    skills = corpus.write_folders(corpus.generated(), SKILLS * size, root / "in")
    write_traces(traces := root / "traces.jsonl", TRACES * size)
    requests = [" ".join(skills[turn // 5 % (2 * size)].description.split()[:14]) for turn in range(TURNS * size)]
    name, cases = skills[0].name, [Case(f"request {number}", "right") for number in range(CASES * size)]

    def command(*words: object, home: str = "home") -> tuple[str, Callable[[], object]]:
        line = [Path(sys.executable).with_name("skillgrove"), "--home", root / home, *words]
        label = " ".join(word for word in words if isinstance(word, str) and word != name and word not in TOOLS)
        return f"`{label}`", partial(subprocess.run, line, check=True, capture_output=True)

    def run(text: str, _: Case) -> str:
        return "right" if RULE in text else "wrong"

    with Grove(proposer(), home=root / "home", workers=0) as grove:
        yield "skills.add", partial(grove.skills.add, root / "in")
        yield command("skills", "add", root / "in", home="other")
        yield "traces.add", partial(grove.traces.add, traces)
        yield command("traces", "import", traces, home="other")
        for sync in (True, False):
            for label, served in (("bare", None), ("served", grove)):
                yield f"a thread, {label}, {'sync' if sync else 'async'}", partial(thread, served, requests, sync=sync)
        for number in range(REVISIONS * size):
            (root / "in" / name / "SKILL.md").write_text(f"{skills[0].portable_text}- Rule {number}.\n")
            grove.skills.add(root / "in" / name)
        yield "history", partial(grove.skills.history, name)
        yield command("skills", "history", name)
        yield "stats, the first time", grove.skills.stats
        yield "stats", grove.skills.stats
        yield command("skills", "stats")
        yield "curate, the first time", partial(grove.curate, read_only=list(TOOLS))
        yield "curate", grove.curate
        yield command("curate")
        yield "evolve", partial(grove.evolve, "job", cases=cases, run=run, progress=False)
        yield "compare", partial(grove.compare, "", RULE, cases=cases[:500], run=run, progress=False)
        yield "report", partial(grove.report, root / "report.html")
        yield command("report", root / "report.html")
        yield "export", partial(grove.skills.export, root / "out")
        yield "backup", partial(grove.backup, root / "backup")
        yield "forget a trace", partial(grove.forget, grove.traces.list(limit=1)[0].id)
        yield from (command("skills", "list"), command("skills", "search", name), command("pending"), command("--help"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 10])
    taken = defaultdict(list)
    for units in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            for label, call in features(units, Path(folder)):
                began = time.perf_counter()
                call()
                taken[label].append(f"{time.perf_counter() - began:.3f}")
    print("\n".join(f"| {label} | {' | '.join(seconds)} |" for label, seconds in taken.items()))
