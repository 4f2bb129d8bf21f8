"""Simulations of evolve, with scripted models. They measure the method and its overhead, and not a model.

python -m benchmarks.evolving [verdicts] [wall] [import] [--traces PATH]
"""

import argparse
import gzip
import json
import random
import resource
import string
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from skillgrove import Case, Grove, read_traces
from skillgrove.testing import ScriptedModel

RULE = "Check the request twice before you answer."


def proposer(seed=0):
    """Words a new rule each time, so that every round has new candidates to be lucky with."""
    chance = random.Random(seed)

    def reply(_):
        tag = "".join(chance.choices(string.ascii_lowercase, k=6))
        return {"rule": f"{RULE} Be {tag}.", "instructions": f"{RULE} Stay {tag}.", "merged": []}

    return ScriptedModel(reply)


def simulated(odds, seeds):
    """Each rollout is right by an independent draw. 120 cases leave 40 pairs to confirm."""
    cases, found = [Case(f"request {number}") for number in range(120)], Counter()
    with tempfile.TemporaryDirectory() as home, Grove(proposer(seeds[0]), home=home, workers=0) as grove:
        for seed in seeds:
            chance = random.Random(f"{odds} {seed}")
            running = {
                "run": lambda text, _, c=chance: c.random() < odds[RULE in text],
                "score": lambda _, right: right,
            }
            report = grove.evolve(f"skill-{seed}", cases=cases, **running, seed=seed, concurrency=1, progress=False)
            found.update({report.verdict: 1, "rollouts": report.usage.rollouts})
    return found


def verdicts(seeds):
    batches = [range(start, min(start + 20, seeds)) for start in range(0, seeds, 20)]
    with ProcessPoolExecutor() as pool:
        for odds in ((0.7, 0.95), (0.5, 0.5)):
            found = sum(pool.map(partial(simulated, odds), batches), Counter())
            rollouts = found.pop("rollouts") / seeds
            print(
                f"{odds[0]:.0%} to {odds[1]:.0%}: {dict(found)} of {seeds}, {rollouts:.0f} rollouts a run", flush=True
            )


def wall():
    """The critical path is the longest chain of calls of which each began only after the one before had ended."""
    spans, lock = [], threading.Lock()

    def timed(result):
        began = time.perf_counter()
        time.sleep(1)
        with lock:
            spans.append((began, time.perf_counter()))
        return result

    model = ScriptedModel(lambda _: timed({"rule": RULE, "instructions": f"Be brief. {RULE}"}))
    with tempfile.TemporaryDirectory() as home, Grove(model, home=home, workers=0) as grove:
        for name, count in (("first call, with imports", 60), ("60 cases", 60), ("600 cases", 600)):
            spans.clear()
            cases, began = [Case(f"request {number}", "right") for number in range(count)], time.perf_counter()
            grove.evolve(
                name,
                cases=cases,
                run=lambda text, _: timed("right" if RULE in text else "wrong"),
                concurrency=32,
                progress=False,
            )
            seconds, path, free = time.perf_counter() - began, 0, 0.0
            for start, end in sorted(spans, key=lambda span: span[1]):
                path, free = (path + 1, end) if start >= free else (path, free)
            print(f"{name}: {len(spans)} calls, {seconds:.1f} s, critical path {path} s, {seconds / path:.2f}x")


def importing():
    """Peak memory is the process's, so run this by itself."""
    with tempfile.TemporaryDirectory() as folder, Grove(home=Path(folder, "home"), workers=0) as grove:
        for count in (1_000, 10_000, 100_000):
            with gzip.open(path := Path(folder, f"{count}.jsonl.gz"), "wt") as file:
                for number in range(count):
                    call = {"id": "1", "function": {"name": "find_order", "arguments": json.dumps({"id": number})}}
                    messages = [
                        {"role": "user", "content": f"Where is order {number}?"},
                        {"role": "assistant", "tool_calls": [call]},
                        {"role": "tool", "tool_call_id": "1", "content": "It is on its way. " * 100},
                        {"role": "assistant", "content": "It is on its way."},
                    ]
                    print(json.dumps({"messages": messages, "score": number % 2}), file=file)
            began, imported = time.perf_counter(), grove.traces.add(path)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"{imported.traces:,} traces: {time.perf_counter() - began:.1f} s, peak {peak:.0f} MB")


def from_traces(path, skill):
    """Calls and prompt sizes do not depend on the model, but for a refused rule, which is asked for once more."""
    for times in (1, 10):
        traces = [t.model_copy(update={"id": f"{t.id}-{n}"}) for n in range(times) for t in read_traces(path)]
        with tempfile.TemporaryDirectory() as home, Grove(model := proposer(), home=home, workers=0) as grove:
            name, began = grove.skills.add(skill)[0].name if skill else "skill", time.perf_counter()
            report = grove.evolve(name, traces=traces, progress=False)
            chars, seconds = sum(map(len, model.prompts)), time.perf_counter() - began
        print(f"{len(traces)} traces: {report.usage.calls} calls, {chars:,} prompt characters, {seconds:.1f} s")
        for finding in report.findings if times == 1 else ():
            print(f"  {finding.runs:3} {finding.kind}: {finding.summary[:150]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[])
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--traces", type=Path, help="Scored traces to evolve from.")
    parser.add_argument("--skill", type=Path, help="The skill that they ran under.")
    given = parser.parse_args()
    for part in given.parts or ([] if given.traces else ["wall"]):
        {"verdicts": lambda: verdicts(given.seeds), "wall": wall, "import": importing}[part]()
    if given.traces:
        from_traces(given.traces, given.skill)
