"""What recipes save: `python -m benchmarks.recipes [--model NAME]`, or `--traces FILE --read-only TOOL ...`."""

import argparse
import gzip
import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware

from benchmarks.families import FAMILIES, SYSTEM, TOOLS, Metered, simulated
from skillgrove import Grove, Recipe, Trace, chat_model, read_traces
from skillgrove.domain.recipes.stretch import Stretch, stretches
from skillgrove.testing import lesson

# A reviewer that always has something to say costs more than one that rightly finds nothing.
TALKATIVE = lesson("Give the figures as the tools return them.", name="figures", description="Use when reporting.")


def play(name: str, seed: int, options: argparse.Namespace, *, learning: bool) -> tuple[float, float, int, int]:
    """The share answered rightly, tokens a task with learning included, the tokens of learning, and recipe runs."""
    family, chance = FAMILIES[name], random.Random(seed)
    settings = {"stepwise": True} if (options.model or "").startswith("local") else {}
    model = chat_model(options.model, seed=seed, **settings) if options.model else simulated(family)
    tools = family.tools if options.own_tools else list(TOOLS.values())
    right = tokens = recipes = 0
    tasks = options.tasks if learning else options.bare_tasks or options.tasks
    with (
        tempfile.TemporaryDirectory() as home,
        Grove(model if options.model else Metered(TALKATIVE), home=home) as grove,
    ):
        middleware = [grove.middleware(read_only=list(TOOLS))] if learning else []
        agent = create_agent(
            model, tools, system_prompt=SYSTEM, middleware=[*middleware, ModelCallLimitMiddleware(run_limit=10)]
        )
        for key in chance.sample(range(1_000, 10_000), options.tasks)[:tasks]:
            subject = family.subject.format(key)
            messages = agent.invoke({"messages": [("user", chance.choice(family.questions).format(subject))]})[
                "messages"
            ]
            grove.wait()
            calls = [call["name"] for message in messages for call in getattr(message, "tool_calls", ())]
            right += set(map(str, family.solve(subject)[1])) <= set(re.findall(r"\d+", messages[-1].text))
            tokens += Trace(messages=messages).tokens or 0
            recipes += "skill_run" in calls
            if options.verbose:
                print("   ", *calls, repr(messages[-1].text), right, tokens, flush=True)
        spent = grove.metrics().tokens_today
        if learning and options.verbose:
            print(grove.skills.stats(), *(skill.text for skill in grove.skills.list()), sep="\n")
    return right / tasks, (tokens + spent) / tasks, spent, recipes


def rounds_saved(run: Stretch, recipe: Recipe) -> int:
    """Model calls that did nothing but ask for the recipe's calls, less the one that would ask for it."""
    if not run.follows(recipe):
        return 0
    others = {each.round for each in run.calls.values() if each.call.tool not in recipe.tools}
    return max(len({each.round for each in run.calls.values()} - others) - 1, 0)


def replay(path: Path, read_only: list[str]) -> None:
    """The tasks are halved by their ids. Recipes come from one half, and are replayed against the other."""
    with gzip.open(path) as lines:
        odd = [json.loads(line)["task_id"] % 2 for line in lines]
    traces = list(zip(read_traces(path), odd, strict=True))
    for half in (0, 1):
        other = [trace for trace, parity in traces if parity != half]
        with tempfile.TemporaryDirectory() as home, Grove(home=home) as grove:
            with gzip.open(path) as lines:
                chosen = [line for line, parity in zip(lines, odd, strict=True) if parity == half]
            Path(home, "half.jsonl").write_bytes(b"".join(chosen))
            grove.traces.add(Path(home, "half.jsonl"))
            print(grove.curate(read_only=read_only))
            for skill in grove.skills.list():
                recipe = Recipe.of(skill)
                runs = [run for trace in other for run in stretches(trace, read_only)]
                saved, calls = Counter(), sum(message.type == "ai" for trace in other for message in trace.messages)
                for run in runs:
                    saved[run.replay(recipe)] += rounds_saved(run, recipe)
                extra = sum(len(run.calls_of(recipe)[0] - run.calls.keys()) for run in runs if run.follows(recipe))
                print(
                    f"{skill.body.splitlines()[-1]}\n  other half: {Counter(run.replay(recipe) for run in runs)}; "
                    f"saves {saved.total()} of {calls} model calls ({saved.total() / calls:.1%}), "
                    f"{saved['same']} of them in runs with the very same calls; {extra} further tool calls"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="by default, a simulated agent")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--tasks", type=int, default=100)
    parser.add_argument(
        "--own-tools", action="store_true", help="the agent has only its family's tools, and not all 16"
    )
    parser.add_argument(
        "--bare-tasks", type=int, help="the bare agent, which learns nothing, does only the first so many"
    )
    parser.add_argument("--verbose", action="store_true")
    parser.add_argument("--traces", type=Path, help="tau-bench's runs, as gzipped JSON Lines")
    parser.add_argument("--read-only", nargs="+", default=[])
    options = parser.parse_args()
    if options.traces:
        return replay(options.traces, options.read_only)
    for name in options.families:
        for seed in options.seeds:
            (right, ours, spent, recipes), (bare_right, bare, _, _) = (
                play(name, seed, options, learning=learning) for learning in (True, False)
            )
            print(
                f"{name}, seed {seed}: right {bare_right:.0%} -> {right:.0%}; tokens a task {bare:,.0f} -> {ours:,.0f} "
                f"({ours / bare:.2f}x), with {spent:,} of learning in all; {recipes} tasks by recipe",
                flush=True,
            )
    return None


if __name__ == "__main__":
    main()
