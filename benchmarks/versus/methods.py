"""Each method turns the starting skill into another, and may add figures of its own."""

import random
from functools import partial
from typing import Any

from benchmarks.versus.arena import Arena
from skillgrove import Budget, Trace
from skillgrove.domain.transcript import transcript

PEER_ROLLOUTS, SMALL_VALIDATION, REWRITE_TRACES = 200, 10, 12
_TOLD_CHARS = 2_000

Outcome = tuple[str, dict[str, Any]]


def evolve(arena: Arena) -> Outcome:
    """With its defaults. What counts is the text that is active afterwards."""
    task, figures = arena.task, {}

    def progress(line: str) -> None:
        print(" ", line, flush=True)
        if line.startswith("Confirming"):
            figures["found_tokens"] = arena.meter.tokens

    running = {"agent": arena.agent, "score": task.score, "concurrency": 1, "budget": Budget(seconds=86_400)}
    report = arena.grove.evolve(task.name, cases=task.learn, **running, seed=arena.seed, progress=progress)
    figures = {"found_tokens": arena.meter.tokens, **figures, "verdict": report.verdict}
    return arena.grove.skills.get(task.name).body, {**figures, "rollouts": report.usage.rollouts}


def peer(arena: Arena, *, small: bool) -> Outcome:
    """GEPA reflects on whole runs, with their tool calls and results. It validates on half the cases, or on ten."""
    import gepa
    from gepa.adapters.langchain_adapter.langchain_adapter import LangChainAdapter, make_reflection_lm

    spent = []  # after each rollout

    def rollout(candidate, example):
        played = arena.play(candidate["skill"], example["case"])
        spent.append(arena.meter.tokens)
        return dict(zip(("messages", "score", "note"), played, strict=True))

    def scored(_, state):
        if "error" in state:  # GEPA would take an outage for a score
            raise state["error"]
        return state["score"], state["note"] or "Right."

    def record(example, state, _, feedback):
        run = transcript(Trace(messages=state["messages"]), _TOLD_CHARS)
        return {"Inputs": example["case"].turns[0], "Generated Outputs": run, "Feedback": feedback}

    cases = [{"case": case} for case in random.Random(arena.seed).sample(arena.task.learn, len(arena.task.learn))]
    cut = SMALL_VALIDATION if small else len(cases) // 2
    result = gepa.optimize(
        {"skill": arena.task.start},
        cases[cut:],
        cases[:cut],
        adapter=LangChainAdapter(rollout, scored, num_threads=1, reflective_record_fn=record, show_progress=False),
        reflection_lm=make_reflection_lm(arena.model),
        max_metric_calls=PEER_ROLLOUTS,
        cache_evaluation=True,
        seed=arena.seed,
    )
    validated = min(result.discovery_eval_counts[result.best_idx] + cut, len(spent))
    return result.best_candidate["skill"], {"found_tokens": spent[validated - 1]}


def rewrite(arena: Arena) -> Outcome:
    """One model call, on as many runs as `evolve` first looks at."""
    start, cases = arena.task.start, random.Random(arena.seed).sample(arena.task.learn, REWRITE_TRACES)
    runs = [
        f"{transcript(Trace(messages=messages), _TOLD_CHARS)}\nscorer: {note or 'Right.'}"
        for messages, _, note in (arena.play(start, case) for case in cases)
    ]
    ask = "Rewrite the agent's instructions so that it gets such requests right. Reply with the new instructions only."
    parts = [f"An agent has these instructions:\n{start}", *(f"One of its runs:\n{run}" for run in runs), ask]
    return arena.model.invoke("\n\n".join(parts)).text, {}


FIXED = {
    "no change": lambda arena: (arena.task.start, {}),
    "rules deleted": lambda arena: (arena.task.frame, {}),
    "written": lambda arena: (arena.task.written, {}),
}
METHODS = {
    "evolve": evolve,
    "gepa-small": partial(peer, small=True),
    "gepa-full": partial(peer, small=False),
    "rewrite": rewrite,
    **FIXED,
}
