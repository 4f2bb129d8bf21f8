"""The evolve demo on a real model, with its controls: `python -m benchmarks.policy [--controls]`."""

import argparse
import tempfile
from pathlib import Path

from skillgrove import EvolveReport, Grove, chat_model
from skillgrove.examples.policy import demo

V0 = (demo.V0 / "SKILL.md").read_text(encoding="utf-8")
WITHOUT_RULES = V0.partition("\nIf an employee")[0]
# Of the wordings that did best in trials on the questions to learn from.
WRITTEN = f"""{V0.partition("You help")[0]}You help the staff of Larkfield Instruments with company policy.

## Rules

- Call search_handbook for every question. Answer from its result, and give no outside information.
- Users may be wrong. When the user corrects you, call search_handbook again, and answer from its result.
"""


def right(report: EvolveReport, side: str) -> str:
    gains = {**report.slices, "all": report.gain}
    return ", ".join(f"{name} {getattr(gain, side) * gain.pairs:.0f}/{gain.pairs}" for name, gain in gains.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--controls", action="store_true", help="measure the two controls, and evolve nothing")
    parser.add_argument("--out", type=Path, help="a folder for the reports")
    options = parser.parse_args()
    for seed in options.seeds:
        model = chat_model(options.model, seed=seed)
        with tempfile.TemporaryDirectory() as home, Grove(model, home=home, workers=0) as grove:
            if options.controls:
                grove.skills.add(demo.V0)
                reports, labels = [demo.report(grove, model, WITHOUT_RULES, WRITTEN)], ("rules deleted", "written")
            else:
                print(evolved := demo.evolve(grove, model, seed), f"\nV1 is {len(evolved.text.encode())} bytes.")
                reports, labels = [evolved, demo.report(grove, model, V0, evolved.text)], ("V0", "V1")
        for label, side in zip(labels, ("before", "after"), strict=True):
            print(f"seed {seed}, {label}: {right(reports[-1], side)}", flush=True)
        for report in reports if options.out else ():
            report.save(options.out / f"{seed}-{report.run_id}.json")


if __name__ == "__main__":
    main()
