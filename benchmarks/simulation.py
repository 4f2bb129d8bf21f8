"""Evolve beside GEPA, in simulation: `python -m benchmarks.simulation [peer] [noise] [parts] [--seeds N]`."""

import argparse
import re
import tempfile
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median, quantiles, stdev
from typing import NamedTuple
from unittest.mock import patch

import gepa

from benchmarks import corpus
from benchmarks.world import Shape, World
from skillgrove import Grove, Skill
from skillgrove.domain.evolve.faults import MOST_FAILURE_CLUSTERS, Cluster, clusters
from skillgrove.nodes.evolve.bench import Bench
from skillgrove.testing import ScriptedModel

BASE = Shape()
SHAPES = [
    BASE,
    *(replace(BASE, rules=rules) for rules in (3, 24)),
    *(replace(BASE, noise=noise) for noise in (0, 0.3)),
    *(replace(BASE, cases=cases) for cases in (60, 600)),
]
PEER_ROLLOUTS, SMALL_VALIDATION = 2_000, 15


class Point(NamedTuple):
    """What a method would hand over, and what it has spent. A step is all that could run at the same time."""

    score: float
    rollouts: int
    steps: int


def ours(shape: Shape, seed: int) -> tuple[Point, str]:
    """The whole of `evolve`, on a skill that a person wrote. The score is that of the text that is active after it."""
    world, steps, play = World(shape, seed), set(), Bench.play

    def reply(messages):
        prompt = messages[-1].text
        steps.add((world.rollouts, messages[0].text, "was refused" in prompt))
        if fault := re.findall(r"(?m)^(?:Fault|Success): (.*)", prompt):
            return {"rule": world.propose(fault[-1], " ".join(re.findall("did not help.*", prompt)))}
        old, _, new = prompt.removeprefix("<instructions>").partition("</instructions>")
        return {"instructions": old.strip() + new.partition("New rules:")[2], "merged": []}

    def counted(bench, plays):
        before = world.rollouts
        play(bench, plays)
        steps.update([before] if world.rollouts > before else [])

    def run(text, case):
        score, feedback = world.play(text, case)
        return f"{score} {feedback}"

    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        grove = stack.enter_context(Grove(ScriptedModel(reply), home=home, workers=0))
        stack.enter_context(patch.object(Bench, "play", counted))
        corpus.write_folder(Skill.compose("job", "Do the job.", world.start), Path(home, "own"))
        grove.skills.add(Path(home, "own"))
        running = {"run": run, "score": lambda _, output: (float(output[:3]), output[4:]), "concurrency": 1}
        report = grove.evolve("job", cases=world.cases, **running, seed=seed, progress=False)
        return Point(world.true_score(grove.skills.get("job").body), world.rollouts, len(steps)), report.verdict


class _Adapter:
    """GEPA's side of the world. After each step it notes the text that GEPA would name as its best."""

    def __init__(self, world: World, goal: float) -> None:
        self.world, self.goal, self.steps = world, goal, 0

    def evaluate(self, batch, candidate, capture_traces=False):
        self.steps += 1
        results = [self.world.play(candidate["skill"], case) for case in batch]
        return gepa.EvaluationBatch(results, [score for score, _ in results], results if capture_traces else None)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {"skill": [{"Feedback": feedback} for score, feedback in eval_batch.trajectories if score < 1]}

    def propose_new_texts(self, candidate, reflective_dataset, components_to_update):
        self.steps += 1
        faults = dict.fromkeys(record["Feedback"] for record in reflective_dataset["skill"])
        return {"skill": candidate["skill"] + "".join(f"\n- {self.world.propose(fault)}" for fault in faults)}

    def __call__(self, state) -> bool:
        """Whether to stop."""
        scores = state.program_full_scores_val_set
        best = state.program_candidates[scores.index(max(scores))]["skill"]
        self.reached = Point(self.world.true_score(best), self.world.rollouts, self.steps)
        return self.reached.score >= self.goal or self.world.rollouts >= PEER_ROLLOUTS

    def log(self, _: str) -> None:
        pass


def peer(shape: Shape, seed: int, validation: int, goal: float) -> Point:
    """It is stopped the moment that its best text truly reaches the goal, which it could not know by itself."""
    world = World(shape, seed)
    adapter, cases = _Adapter(world, goal), world.cases
    options = {"adapter": adapter, "stop_callbacks": adapter, "logger": adapter, "track_best_outputs": False}
    gepa.optimize(
        {"skill": world.start}, cases[validation:], cases[:validation], cache_evaluation=True, seed=seed, **options
    )
    return adapter.reached


def spread(values) -> str:
    low, middle, high = quantiles(values, n=4)
    return f"{middle:,.0f} ({low:,.0f} to {high:,.0f})"


def summary(points: list[Point]) -> str:
    score, steps = fmean(point.score for point in points), median(point.steps for point in points)
    error = stdev(point.score for point in points) / len(points) ** 0.5
    return f"{score:.1%} ± {error:.1%}, rollouts {spread(point.rollouts for point in points)}, steps {steps:g}"


def beside_the_peer(seeds: range, shapes: list[Shape]) -> None:
    """Medians, with quartiles. A GEPA run that never gets there counts with its limit."""
    for shape in shapes:
        own = [ours(shape, seed)[0] for seed in seeds]
        start = fmean((world := World(shape, seed)).true_score(world.start) for seed in seeds)
        print(f"{shape}: from {start:.0%} to {summary(own)}")
        for validation in (shape.cases // 2, SMALL_VALIDATION):
            ends = [peer(shape, seed, validation, point.score) for seed, point in zip(seeds, own, strict=True)]
            rollouts, steps = (median(p[n] for p in own) / max(median(p[n] for p in ends), 1) for n in (1, 2))
            short = sum(end.score < point.score for end, point in zip(ends, own, strict=True))
            shares = f"ours take {rollouts:.2f}x and {steps:.2f}x"
            print(f"  GEPA, {validation} to validate: {summary(ends)}; {short} fell short; {shares}", flush=True)


def _apart(runs, *args, **options):
    """A cluster for each failure."""
    found = [
        Cluster(c.fault._replace(subject=run.trace.id), [run])
        for c in clusters(runs, *args, **options)
        for run in c.members
    ]
    return found[: options.get("most", MOST_FAILURE_CLUSTERS)]


WITHOUT = {
    "nothing": {},
    "clustering": {"picture.clusters": _apart},
    "auditions": {"audition._hear": lambda *_: None},
    "racing": {"race._clear_lap": lambda *_: [], "race.block_ends": lambda cases: [cases]},
    "deletions": {"audition.suspects": lambda *_: []},
    "the ledger": {"analyse._tried": lambda *_: [], "audition._untried": lambda _, __, acts: acts},
    "the control runs": {"audition.needed_among": lambda _, acts: acts},
    "the early stop": {"confirm.early_looks": lambda _: []},
}


def without_each_part(seeds: range, shape: Shape) -> None:
    for part, stand_ins in WITHOUT.items():
        with ExitStack() as stack:
            for name, stand_in in stand_ins.items():
                stack.enter_context(patch(f"skillgrove.nodes.evolve.{name}", stand_in))
            print(f"without {part}: {summary([ours(shape, seed)[0] for seed in seeds])}", flush=True)


def on_pure_noise(seeds: range) -> None:
    """No text is better than another, so every promotion is false."""
    runs = [ours(Shape(rules=0, flaws=0, noise=1), seed) for seed in seeds]
    print(
        f"pure noise: {dict(Counter(verdict for _, verdict in runs))}, rollouts {spread(p.rollouts for p, _ in runs)}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["peer", "noise", "parts"])
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first", type=int, default=1_000, help="the method was tuned on seeds under 1,000")
    parser.add_argument("--shapes", type=int, nargs="+", help="places in SHAPES")
    given = parser.parse_args()
    chosen = range(given.first, given.first + given.seeds)
    if "peer" in given.parts:
        beside_the_peer(chosen, [SHAPES[n] for n in given.shapes] if given.shapes else SHAPES)
    if "noise" in given.parts:
        on_pure_noise(chosen)
    if "parts" in given.parts:
        without_each_part(chosen, SHAPES[(given.shapes or [0])[0]])
