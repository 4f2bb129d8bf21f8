"""`python -m benchmarks.versus [--tasks ...] [--methods ...] [--seeds ...]` runs what has no result yet.

Results are kept in results.jsonl. After a change to evolve, pass `--again evolve`.
"""

import argparse
import json
from itertools import product
from pathlib import Path

from benchmarks.corpus import read_rows
from benchmarks.versus.arena import Arena
from benchmarks.versus.methods import FIXED, METHODS
from benchmarks.versus.tasks import TASKS

TEST_SEED = 0


def measure(name: str, method: str, seed: int, options: argparse.Namespace) -> dict[str, object]:
    """Every text takes the test with one seed of the model, so that a text has one score."""
    task = TASKS[name](options.data)
    with Arena(task, options.model, seed) as arena:
        body, figures = METHODS[method](arena)
        spent = {"tokens": arena.meter.tokens, "rollouts": arena.rollouts, **figures}
    print(f"{name}, {method}, seed {seed}: {spent}\n{body}", flush=True)
    with Arena(task, options.model, TEST_SEED) as arena:
        return {"score": round(arena.mean(body, task.test), 4), **spent, "bytes": len(body.encode())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--tasks", nargs="*", choices=TASKS, default=["policy", "conventions"])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=[m for m in METHODS if m != "gepa-small"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--again", nargs="+", choices=METHODS, default=[])
    parser.add_argument("--data", type=Path, help="for the task `intents`")
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("results.jsonl"))
    parser.add_argument("--plot", type=Path, help="an SVG file to draw the results into")
    options = parser.parse_args()
    options.results.touch()
    for seed, name, method in product(options.seeds, options.tasks, options.methods):
        key = {"model": options.model, "task": name, "method": method, "seed": 0 if method in FIXED else seed}
        if method in options.again or not any(key.items() <= row.items() for row in read_rows(options.results)):
            found = key | measure(name, method, key["seed"], options)
            rows = [*(row for row in read_rows(options.results) if not key.items() <= row.items()), found]
            options.results.write_text("".join(f"{json.dumps(row)}\n" for row in rows), "utf-8")
            print(found, flush=True)
    from benchmarks.versus.summary import plot, table

    print(table(rows := [row for row in read_rows(options.results) if row["model"] == options.model]))
    if options.plot:
        plot(rows, options.plot)


main()
