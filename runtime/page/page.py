"""Gather what the page shows, and write it."""

import tempfile
import time
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from skillgrove.domain.build.report import BuildReport
from skillgrove.domain.errors import InputError
from skillgrove.domain.payback import Stats
from skillgrove.domain.scope import SHARED
from skillgrove.domain.views.dossier import changes
from skillgrove.domain.views.sections import Section, as_html, as_text
from skillgrove.domain.words import clip, printable, when
from skillgrove.dossiers import outlines, with_texts
from skillgrove.metrics import read_metrics
from skillgrove.nodes.services import Services
from skillgrove.runs import Runs
from skillgrove.stats import read_stats
from skillgrove.store.store import Store

TEXT_BYTES = 10_000_000  # of skills' texts and diffs, so that a browser opens the page at once
MOST_WAITING, MOST_PAYBACKS = 200, 20
_MARK = '<meta name="generator" content="skillgrove">'


class Entry(NamedTuple):
    """One line that opens."""

    title: str
    state: str
    about: str
    content: str


def write_page(services: Services, path: str | PathLike[str], runs: int) -> Path:
    """It holds every user's skills, so only its owner can read it."""
    target, store = Path(path).expanduser(), services.store
    stats, folder = read_stats(services, SHARED, None), files("skillgrove.page")
    template, script = ((folder / name).read_text("utf-8") for name in ("page.html", "filter.js"))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["printable"] = printable
    used = stats.model_copy(update={"skills": stats.skills[:MOST_PAYBACKS]})
    parts = environment.from_string(template).generate(
        written=when(time.time()),
        metrics=read_metrics(store),
        waiting=[*_waiting(store)],
        payback=Markup(used._repr_html_()) if stats.skills else "",
        evolved=[*_runs(services, ("evolve", "compare"), runs)],
        built=[*_runs(services, ("build",), runs)],
        skills=_skills(store, stats),
        script=Markup(script),
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
    )
    try:
        _refuse_another_file(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as scratch:
            (draft := Path(scratch, "page")).touch(0o600)
            with draft.open("w", encoding="utf-8", errors="backslashreplace") as page:
                page.writelines(parts)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}. Give the name of an HTML file.") from error
    return target


def _refuse_another_file(target: Path) -> None:
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is not a file. Give a name such as report.html.")
    if target.exists() and target.stat().st_size:
        with target.open("rb") as old:
            if _MARK.encode() not in old.read(1_000):
                raise InputError(f"{target} is there already, and is no report. Give another name.")


def _waiting(store: Store) -> Iterator[Entry]:
    for revision in store.revisions.waiting()[::-1][:MOST_WAITING]:
        facts = [f"From {revision.source}, {when(revision.created_at)}; scope: {revision.scope}.", *revision.reasons]
        lessons = [[each.text, " ".join(each.traces[:5])] for each in store.ledger.of_revision(revision.id)]
        sections = [
            Section("Why it waits", facts),
            Section("Evidence", columns=["lesson", "traces"], rows=lessons),
            changes(revision, store.revisions.changes(revision)),
            Section("To decide", [f"skillgrove {verb} {revision.id}" for verb in ("approve", "reject")]),
        ]
        about = "; ".join(revision.reasons)
        yield Entry(f"{revision.action} {revision.name}", revision.status, about, Markup(as_html(sections)))


def _runs(services: Services, kinds: tuple[str, ...], most: int) -> Iterator[Entry]:
    runs = Runs(services)
    found = sorted((run for kind in kinds for run in runs.list(kind, limit=most)), key=lambda run: -run.created_at)
    for run in found[:most]:
        report = runs.report(run.id) if run.outcome else None
        content = Markup(report._repr_html_()) if report else "It has no report until it ends."
        state = report.status if isinstance(report, BuildReport) else run.outcome or "unfinished"
        about = f"{run.kind}, {when(run.created_at)}, {run.id}"
        yield Entry(clip(run.subject, 120), state, about, content)


def _skills(store: Store, stats: Stats) -> Iterator[Entry]:
    room = TEXT_BYTES
    for outline in outlines(store, stats):
        if room > 0:
            room -= len(content := Markup(with_texts(store, outline)._repr_html_()))
        else:
            rest = f"skillgrove skills show, and skills diff, have the text of {outline.name}."
            content = Markup("<pre>{}\n\n{}</pre>").format(as_text(outline.sections()[1:]), rest)
        active = next((f"v{each.number}" for each in outline.history if each.status == "active"), "")
        uses = f", {outline.payback.uses:,} uses" if outline.payback else ""
        yield Entry(outline.title, f"{active}{uses}".lstrip(", "), outline.description, content)
