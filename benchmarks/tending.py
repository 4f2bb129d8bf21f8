"""Trials and the cost of learning at rest, in simulation: `python -m benchmarks.tending trials whole rest`."""

import argparse
import random
import tempfile
from collections import Counter
from statistics import median

from langchain.agents import create_agent

from benchmarks.families import FAMILIES, SYSTEM, TOOLS, Metered, simulated
from benchmarks.recipes import TALKATIVE
from skillgrove import Grove, Settings, Trace, Trial
from skillgrove.domain.trial import Weighed, evidence
from skillgrove.testing import ScriptedModel

SEEDS, WHOLE_SEEDS, TASKS = 200, 20, 500
CASES = {
    "20 points worse": (0.7, 0.5),
    "20 worse, from 90%": (0.9, 0.7),
    "neutral": (0.7, 0.7),
    "neutral, at 50%": (0.5, 0.5),
    "10 points better": (0.7, 0.8),
    "20 points better": (0.7, 0.9),
}
SKILL = "---\nname: brew-tea\ndescription: Brew a pot of green tea.\n---\n\n- Let the water cool.\n"


def report(label: str, ends: list[tuple[str, int]]) -> None:
    print(f"{label}: {dict(Counter(state for state, _ in ends))}; median {median(runs for _, runs in ends):g} runs")


def trials() -> None:
    """The product's own draw and test, looked at after every outcome."""
    settings = Settings()
    for label, rates in CASES.items():
        ends = []
        for seed in range(SEEDS):
            chance, limits = random.Random(seed), {"share": settings.trial_share, "most_runs": settings.trial_runs}
            trial = Trial(
                revision_id=label, control_id=None, candidate=False, state="running", started_at=seed, **limits
            )
            arms = [trial.serves(str(thread)) for thread in range(trial.most_runs)]
            looks = evidence([(arm, float(chance.random() < rates[arm])) for arm in arms], trial.share)
            verdicts = ((Weighed([], [], *look).verdict, runs) for runs, look in enumerate(looks, 1))
            ends.append(next((end for end in verdicts if end[0]), ("undecided", trial.most_runs)))
        report(label, ends)


def whole() -> None:
    """The harmful case again, through an agent, the middleware and `feedback`."""
    ends = []
    for seed in range(WHOLE_SEEDS):
        with tempfile.TemporaryDirectory() as home, Grove(home=home, workers=0) as grove:
            grove.graphs.publish.invoke({"text": SKILL}, {"configurable": {"thread_id": "t"}})
            agent, chance, runs = (
                create_agent(ScriptedModel(), [], middleware=[grove.middleware()]),
                random.Random(seed),
                0,
            )
            while grove.skills.list() and runs <= grove.settings.trial_runs:
                config = {"configurable": {"thread_id": (runs := runs + 1)}}
                served = grove.served(agent.invoke({"messages": [("user", "Brew a pot of green tea")]}, config))
                grove.feedback(runs, score=chance.random() < CASES["20 points worse"][bool(served)])
            ends.append((grove.skills.stats().skills[0].trial.state, runs))
    report("20 points worse, whole", ends)


def rest() -> None:
    """No tool is read-only, so there are no recipes. Every run is scored, one in ten as a failure."""
    for name in ("driver", "two rounds"):
        for users in (1, 100):
            family, chance, own = FAMILIES[name], random.Random(users), 0
            with tempfile.TemporaryDirectory() as home, Grove(Metered(TALKATIVE), home=home) as grove:
                tools = [TOOLS[tool.name] for tool in family.tools]
                agent = create_agent(simulated(family), tools, system_prompt=SYSTEM, middleware=[grove.middleware()])
                for thread, key in enumerate(chance.sample(range(1_000, 10_000), TASKS)):
                    asked = chance.choice(family.questions).format(family.subject.format(key))
                    config = {"configurable": {"thread_id": thread, "user_id": chance.randrange(users)}}
                    own += Trace(messages=agent.invoke({"messages": [("user", asked)]}, config)["messages"]).tokens
                    grove.feedback(thread, score=chance.random() > 0.1)
                    grove.wait()
                metrics = grove.metrics()
                calls = sum(usage.calls for usage in metrics.usage.values())
                spent = metrics.tokens_today
                print(f"{name}, {users} users: {calls} calls, {spent:,} of {own:,} tokens ({spent / own:.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["trials", "whole", "rest"])
    for part in parser.parse_args().parts:
        globals()[part]()
