"""Cold against warm, on a real model: `python -m benchmarks.learning [--model NAME]`."""

import argparse
import tempfile
from statistics import mean

from benchmarks.suites import SUITES, split
from skillgrove import Grove, chat_model
from skillgrove.examples.learn_demo import Round, play, rounds
from skillgrove.examples.warehouse import assistant


def summary(played: list[Round]) -> str:
    return (
        f"right {sum(r.right for r in played)}/{len(played)}, failed calls {sum(r.failed_calls for r in played)}, "
        f"calls a task {mean(len(r.calls) for r in played):.2f}, tokens a task {mean(r.tokens for r in played):.0f}"
    )


def measure(suite: str, seed: int, options: argparse.Namespace) -> tuple[list[Round], list[Round]]:
    """Cold has an empty library. Warm is served what three tasks a tool taught, and learns no more."""
    families, model = SUITES[suite], chat_model(options.model, seed=seed)
    tools = [family.tool for family in families]
    practice, unseen = split(families, seed, learn=3, report=options.tasks)
    with tempfile.TemporaryDirectory() as home, Grove(model, home=home) as grove:
        served = assistant(model, [grove.middleware(learn=False)], tools)
        cold = [play(assistant(model, [], tools) if options.bare else served, task) for task in unseen]
        list(rounds(assistant(model, [grove.middleware()], tools), practice, grove))
        warm = [play(served, task, grove) for task in unseen]
        print(f"{suite}, seed {seed}: learning took {grove.metrics().tokens_today} tokens")
        for lesson in grove.skills.lessons():
            print(f"  {lesson.state}: {lesson.text}")
    print(f"  cold: {summary(cold)}\n  warm: {summary(warm)}, served {sum(bool(r.served) for r in warm)}")
    each = len(unseen) // len(families)
    for number, tool in enumerate(tools):
        part = slice(number * each, (number + 1) * each)
        print(f"    {tool.name}: cold {summary(cold[part])} | warm {summary(warm[part])}", flush=True)
    return cold, warm


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--tasks", type=int, default=20)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=["demo", "held-out"])
    parser.add_argument("--bare", action="store_true", help="the cold agent has no middleware, and so no skill_load")
    options = parser.parse_args()
    for suite in options.suites:
        results = [measure(suite, seed, options) for seed in options.seeds]
        for label, arm in zip(("cold", "warm"), zip(*results, strict=True), strict=True):
            print(f"{suite}, all seeds, {label}: {summary([played for seed in arm for played in seed])}", flush=True)


if __name__ == "__main__":
    main()
