"""The reports' charts. Each is an image in a `data:` address, so that nothing in it can act on a page."""

import io
import threading
import warnings
from base64 import b64encode
from collections.abc import Callable
from functools import wraps
from itertools import accumulate
from typing import TYPE_CHECKING, TypeVar

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from skillgrove.domain.words import clip, printable, single_spaced

if TYPE_CHECKING:
    from skillgrove.domain.build.report import BuildReport
    from skillgrove.domain.evolve.report import EvolveReport

GOOD, BAD, PLAIN, FAINT = "#1a7f37", "#cf222e", "#0969da", "#afb8c1"
_MOST_BARS = 20
_drawing = threading.Lock()  # matplotlib's settings are the process's

Shown = TypeVar("Shown")


def _chart(draw: Callable[[Shown, Figure], None]) -> Callable[[Shown], str]:
    @wraps(draw)
    def image(shown: Shown) -> str:
        style = rc_context({"svg.fonttype": "none", "svg.hashsalt": "", "text.parse_math": False, "font.size": 9})
        with _drawing, style, warnings.catch_warnings(action="ignore"):  # the browser has the glyphs that it lacks
            draw(shown, figure := Figure((10, 2.8), layout="constrained"))
            for axes in figure.axes:
                axes.spines[["top", "right"]].set_visible(False)
            figure.savefig(drawn := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
        return f"data:image/svg+xml;base64,{b64encode(drawn.getvalue()).decode()}"

    return image


def _label(text: str, limit: int) -> str:
    line = printable(single_spaced(clip(text, 10 * limit)))
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


@_chart
def evolving(report: "EvolveReport", figure: Figure) -> None:
    raced = any(entrant.scores for entrant in report.candidates)
    panels = [_cost, _race] * raced + [_slices] * bool(report.gain)
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        panel(report, axes)
    figure.set_figwidth(max(3.4 * len(panels), 5))


def _percent(axes: Axes, title: str, across: str) -> None:
    axes.set(title=title, xlabel=across, ylim=(-0.05, 1.05))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _cost(report: "EvolveReport", axes: Axes) -> None:
    scored = [(entrant, entrant.score) for entrant in report.candidates if entrant.score is not None]
    for won, colour, label in ((False, FAINT, "tried"), (True, PLAIN, "won its round")):
        if points := [(entrant.tokens, score) for entrant, score in scored if (entrant.fate == "won") == won]:
            axes.scatter([x for x, _ in points], [y for _, y in points], color=colour, label=label, s=18)
    if gain := report.gain:
        axes.scatter([0, report.usage.tokens], [gain.before, gain.after], color=GOOD, marker="D", label="unseen cases")
    _percent(axes, "Score against tokens", "tokens spent")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.legend(fontsize=8, loc="best")


def _race(report: "EvolveReport", axes: Axes) -> None:
    for entrant in (each for each in report.candidates if each.scores and "alone" not in each.fate):
        means = [total / count for count, total in enumerate(accumulate(entrant.scores.values()), 1)]
        won = entrant.fate == "won"
        axes.plot(range(1, len(means) + 1), means, color=PLAIN if won else FAINT, zorder=2 + won)
        if won:
            axes.annotate(f" {entrant.round}", (len(means), means[-1]), color=PLAIN, va="center")
    _percent(axes, "The races, with each round's winner", "cases run")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _slices(report: "EvolveReport", axes: Axes) -> None:
    """Those that fared worst, if there are too many."""
    gains = sorted(report.slices.items(), key=lambda each: each[1].gain)[: _MOST_BARS // 2]
    gains += [("all", report.gain)] if report.gain else []
    for place, (_, gain) in enumerate(gains):
        axes.barh(
            [place - 0.2, place + 0.2], [gain.before, gain.after], 0.4, color=[FAINT, BAD if gain.gain < 0 else GOOD]
        )
    axes.set_yticks(range(len(gains)), [f"{_label(name, 18)} ({gain.pairs})" for name, gain in gains])
    axes.set(
        title="Before (grey) and after", xlabel="score on unseen cases", xlim=(0, 1), ylim=(len(gains) - 0.4, -0.6)
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1))


@_chart
def building(report: "BuildReport", figure: Figure) -> None:
    steps = [(number, step) for number, step in enumerate(report.subtasks, 1) if step.attempts][-3 * _MOST_BARS :]
    began, axes = min(attempt.began for _, step in steps for attempt in step.attempts), figure.subplots()
    for place, (_, step) in enumerate(steps):
        spans = [(attempt.began - began, attempt.ended - attempt.began) for attempt in step.attempts]
        colours = [
            GOOD if attempt.verdict == "passed" else BAD if attempt.verdict else FAINT for attempt in step.attempts
        ]
        axes.broken_barh(spans, (place - 0.3, 0.6), facecolors=colours, edgecolor="white")
    axes.set_yticks(range(len(steps)), [f"{number}. {_label(step.text, 44)}" for number, step in steps])
    axes.set(xlabel="seconds", ylim=(len(steps) - 0.4, -0.6))
    keys = [Patch(color=GOOD, label="attempt passed"), Patch(color=BAD, label="attempt failed")]
    figure.legend(handles=keys, loc="outside right upper", frameon=False)
    figure.set_figheight(0.9 + 0.3 * len(steps))
