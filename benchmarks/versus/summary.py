"""The kept results, as a table and as a plot of score against tokens."""

from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.versus.methods import FIXED, METHODS
from skillgrove.domain.evolve.cases import grouped

Row = dict[str, Any]


def table(rows: list[Row]) -> str:
    lines = ["| Task | Method | Test score | By seed | Tokens | When it had its text | Rollouts |", "|---" * 7 + "|"]
    rows = sorted(rows, key=lambda row: (row["task"], list(METHODS).index(row["method"]), row["seed"]))
    for runs in grouped(rows, lambda row: (row["task"], row["method"])):
        first, score = runs[0], f"{fmean(run['score'] for run in runs):.1%}"
        seeds = ", ".join(f"{run['score']:.1%}" for run in runs if run["seed"])
        names = ("tokens", "found_tokens", "rollouts")
        spent = [f"{fmean(run[name] for run in runs):,.0f}" if first.get(name) else "" for name in names]
        lines.append(f"| {' | '.join([first['task'], first['method'], score, seeds, *spent])} |")
    return "\n".join(lines)


def plot(rows: list[Row], path: Path) -> None:
    tasks = grouped(rows, lambda row: row["task"])
    figure, shown = Figure((2.6 * len(tasks) + 1.4, 2.8), layout="constrained"), {}
    for axes, runs in zip(
        figure.subplots(1, len(tasks), sharex=True, sharey=True, squeeze=False)[0], tasks, strict=True
    ):
        for number, method in enumerate(METHODS):
            own, style = [run for run in runs if run["method"] == method], {"color": f"C{number}"}
            if own and method in FIXED:
                shown[method] = axes.axhline(100 * own[0]["score"], linestyle=":", **style)
            elif own:
                shown[method] = axes.scatter(
                    [r["tokens"] / 1000 for r in own], [100 * r["score"] for r in own], **style
                )
        axes.set(title=runs[0]["task"], xlabel="tokens, in thousands", ylim=(-5, 103))
    figure.axes[0].set(ylabel="test score, %", xlim=(0, None))
    figure.legend(shown.values(), shown.keys(), loc="outside right center", frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "versus"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
