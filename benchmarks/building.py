"""Builds on a real model, beside one executor alone: `python -m benchmarks.building`. With `--overhead`, timings."""

import argparse
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.exceptions import ContextOverflowError

from benchmarks.goals import HELD_OUT, TUNING
from skillgrove import BuildOptions, Grove, Task, chat_model
from skillgrove.adapters.executor_tools import executor_tools
from skillgrove.adapters.sandbox.backends import Sandbox, choose_sandbox
from skillgrove.adapters.watch import Watch
from skillgrove.domain.build.task import paths_in
from skillgrove.prompts.loader import prompt
from skillgrove.testing import ScriptedModel, tool_call

TOKENS, STEPS = 12_000, 4


def built(model, goal, folder, verbose):
    with tempfile.TemporaryDirectory() as home, Grove(model, home=home, workers=0) as grove:
        report = grove.build(
            goal.text, workspace=folder, verify=goal.command(goal.check), tokens=TOKENS, steps=STEPS, progress=verbose
        )
    if verbose:
        print([(a.calls, a.summary) for step in report.subtasks for a in step.attempts])
    return report.status in ("packaged", "completed"), report.usage.tokens


def alone(model, goal, folder, _):
    """The same prompt, tools, sandbox, command and tokens. It is done when it stops, as any lone agent is."""

    def within_budget(prompt_tokens):
        if watch.usage.tokens + prompt_tokens > TOKENS:
            raise ContextOverflowError

    watch, tools = Watch(None, within_budget), executor_tools(folder, folder, lambda command: run(folder, command), str)
    nothing = dict.fromkeys(("paths", "files", "done", "answers", "instructions", "criteria", "failed"), ())
    told = {"task": Task(goal=goal.text), "subtask": goal.text, "commands": [goal.command(goal.check)]}
    system, request = prompt("executor", **nothing, **told, named=paths_in(goal.text))
    agent = create_agent(model, tools, system_prompt=system, middleware=[ModelCallLimitMiddleware(run_limit=40)])
    try:
        done = agent.invoke({"messages": [request]}, {"callbacks": [watch]})["messages"][-1].type == "ai"
    except ContextOverflowError:
        done = False
    return done, watch.usage.tokens


def run(folder, command):
    return Sandbox(choose_sandbox("auto"), folder, folder, BuildOptions()).run(command, 20)


def quality(options):
    totals = {arm: Counter() for arm in (built, alone) if arm.__name__ in options.arms}
    for seed in options.seeds:
        for goal in TUNING if options.tuning else HELD_OUT:
            for arm, total in totals.items():
                with tempfile.TemporaryDirectory() as name:
                    done, tokens = arm(chat_model(options.model, seed=seed), goal, Path(name), options.tuning)
                    passes, right = (run(Path(name), goal.command(test)).passed for test in (goal.check, goal.hidden))
                found = {"goals": 1, "complete": done, "truly right": done and passes and right, "tokens": tokens}
                total.update(found | {"complete, yet its command fails": done and not passes})
                print(seed, arm.__name__, goal.signature, found, flush=True)
        for arm, total in totals.items():
            print(f"to seed {seed}, {arm.__name__}: {dict(total)}", flush=True)


def overhead(files, subtasks=20):
    """The models are scripted, and the commands' own time is taken off."""

    def reply(messages):
        if messages[0].text.startswith("You are an engineer"):
            return (
                "Done."
                if len(messages) > 2
                else tool_call("write_file", path=messages[1].text.split('"')[-2], content="x")
            )
        return {
            "verdict": "approve",
            "instructions": "",
            "criteria": [],
            "met": True,
            "unmet": 0,
            "reason": "",
            "read": "",
        }

    with (
        tempfile.TemporaryDirectory() as root,
        Grove(ScriptedModel(reply), home=Path(root, "home"), workers=0) as grove,
    ):
        for number in range(files):
            (path := Path(root, "project", f"part{number % 100}", f"{number}.py")).parent.mkdir(
                parents=True, exist_ok=True
            )
            path.write_text(f"value = {number}\n" * 100)
        for arguments in (
            ["init", "-q"],
            ["add", "-A"],
            ["-c", "user.name=b", "-c", "user.email=b@example.com", "commit", "-qm", "x"],
        ):
            subprocess.run(["git", *arguments], cwd=Path(root, "project"), check=True)
        marks, began = [], time.perf_counter()
        report = grove.build(
            "Write files.",
            workspace=Path(root, "project"),
            subtasks=[{"text": f"Write new{number}.txt", "verify": "test -f new0.txt"} for number in range(subtasks)],
            progress=lambda line: marks.append(time.perf_counter()) if line.startswith("Subtask") else None,
        )
        whole = time.perf_counter() - began
    commands = [sum(ran.seconds for ran in step.attempts[0].commands) for step in report.subtasks]
    each = [end - start - spent for start, end, spent in zip(marks, marks[1:], commands, strict=False)]
    once = whole - (marks[-1] - marks[0]) * subtasks / (subtasks - 1)
    print(
        f"{files:,} files: {report.status}, {median(each) * 1000:.0f} ms a subtask "
        f"(slowest {max(each) * 1000:.0f}), {once:.1f} s once a task"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--tuning", action="store_true", help="the goals that shaped the prompts, with progress")
    parser.add_argument("--arms", nargs="+", default=["built", "alone"])
    parser.add_argument("--overhead", action="store_true")
    given = parser.parse_args()
    for size in (50, 5_000, 50_000) if given.overhead else ():
        overhead(size)
    if not given.overhead:
        quality(given)
