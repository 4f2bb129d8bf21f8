"""Run `evolve` and `compare` for a caller: take up an unfinished run, show progress, and return the report."""

import contextvars
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from skillgrove.domain.budget import Budget
from skillgrove.domain.errors import ConflictError, InputError
from skillgrove.domain.evolve.report import EvolveReport
from skillgrove.domain.ids import derive_id
from skillgrove.domain.matching import HITS_NEEDED, choose
from skillgrove.domain.records import Job
from skillgrove.domain.scope import Scope
from skillgrove.domain.skill import Skill
from skillgrove.nodes.evolve.assignment import Assignment
from skillgrove.nodes.evolve.bench import Arm
from skillgrove.nodes.evolve.confirm import paired_test
from skillgrove.nodes.evolve.study import Study
from skillgrove.nodes.services import Services
from skillgrove.runs import Progress, evolve_report, teller

if TYPE_CHECKING:
    from skillgrove.workflows import Workflows

_UNNAMED = "skill"
_MATCH_SAMPLE = _UNASKED_TRACES = 200
_LEAST_TOKENS, _UNASKED_TOKENS = 2_000, 100_000


def evolve(
    services: Services, graphs: "Workflows", name: str, scope: Scope, given: Mapping[str, Any], progress: Progress
) -> EvolveReport:
    study, tell = Study(name, Assignment.read(services, scope, given)), teller(progress)
    with _claimed(services, study.fingerprint) as run_id:
        study.open(run_id, run_id)
        graph, config = graphs.evolve, graphs.config(run_id) | {"max_concurrency": study.options.concurrency}

        def run() -> None:
            if resumed := graph.get_state(config).created_at:
                tell(f"Taking up the unfinished run {run_id}. Budget: {study.work.budget}.")
            for event in graph.stream(
                None if resumed else {"skill": study.name}, config, stream_mode="custom", durability="sync"
            ):
                tell(event["progress"])

        try:
            contextvars.Context().run(run)
        finally:
            services.live.pop(run_id, None)
        report = evolve_report(services, run_id)
        if report.status == "active" and (note := _unmatched(study)):
            report.notes.append(note)
        return _ended(services, report)


def evolve_unasked(services: Services, graphs: "Workflows", job: Job) -> dict[str, Any]:
    """For the curator: from the runs that the revision had by then, within what is left of today's tokens."""
    store, revision = services.store, services.store.revisions.find(job.subject_id)
    if not revision or revision.status != "active":
        return {}
    times = (None, job.created_at)
    if not (traces := store.traces.list(None, None, _UNASKED_TRACES, served=[revision.id], times=times, scores=(0, 1))):
        return {}
    left = max(services.settings.daily_tokens - store.spend.today(), _LEAST_TOKENS)
    given = {"traces": traces, "budget": Budget(tokens=min(left, _UNASKED_TOKENS)), "unasked": True}
    return {"verdict": evolve(services, graphs, revision.name, revision.scope, given, False).verdict}


def _unmatched(study: Study) -> str | None:
    """Rollouts always have the skill in their prompt. A real run has it only if it is matched, or is in `always`."""
    request, store = study.running.player.request if study.bench else None, study.services.store
    if not request or study.name in request.always:
        return None
    cases, version = study.work.cases[:_MATCH_SAMPLE], store.revisions.version()
    hits = (
        store.index.search(case.turns[0], study.work.scope, HITS_NEEDED, version, wait=True, meaning=True)
        for case in cases
    )
    missed = sum(study.name not in choose(found)[0] for found in hits)
    cure = f"To serve it as it was scored, use grove.middleware(always=[{study.name!r}])."
    return (
        f"A search would not put the skill into the prompt for {missed} of {len(cases)} cases. {cure}"
        if missed
        else None
    )


def compare(
    services: Services, texts: Sequence[object], scope: Scope, given: Mapping[str, Any], progress: Progress
) -> EvolveReport:
    before, after = (_text(each) for each in texts)
    name = next(filter(None, map(_name_in, (after, before))), _UNNAMED)
    work = Assignment.read(services, scope, given)
    if not work.player:
        raise InputError("A comparison needs `cases`, and an `agent` or a function as `run`.")
    if work.budget.rollouts < (needed := 2 * len({case.key for case in work.cases})):
        raise InputError(
            f"{work.budget.rollouts:,} rollouts cannot run each case twice. The least that would do is {needed:,}."
        )
    stored = services.store.revisions.current(scope, name)
    files = services.store.revisions.files(stored.id) if stored else {}
    old, new = (
        Arm(Skill.lenient(text, name).with_files(files) if text.strip() else None, draw)
        for text, draw in ((before, "a"), (after, "b"))
    )
    with _claimed(services, derive_id("compare", before, after, work.fingerprint)) as run_id:
        services.store.runs.begin(run_id, "compare", name, scope, run_id)
        journal = work.journal(run_id)
        bench = work.bench(name, journal)
        assert bench
        teller(progress)(f"Comparing two texts on {len(work.cases):,} cases. Budget: {work.budget}.")
        bench.on_progress = teller(progress)
        found = paired_test(bench, old, new, sorted(dict.fromkeys(work.cases), key=lambda case: not case.critical))
        costs = {"usage": journal.spent(), "budget": work.budget, "notes": journal.under("note")}
        report = EvolveReport.model_validate(
            {"run_id": run_id, "name": name, "before": before, "after": after, **found, **costs}
        )
        return _ended(services, report)


def _ended(services: Services, report: EvolveReport) -> EvolveReport:
    with services.store.database.write():
        services.store.runs.report(report.run_id, report.model_dump(mode="json"), report.verdict)
        services.store.runs.end(report.run_id)
    return report


def _text(given: object) -> str:
    text = "" if given is None else getattr(given, "text", given)
    if not isinstance(text, str):
        raise InputError(f"A text to compare is a {type(given).__name__}. Pass a SKILL.md's text, or a Skill.")
    return text


def _name_in(text: str) -> str | None:
    try:
        return Skill.parse(text).name
    except InputError:
        return None


@contextmanager
def _claimed(services: Services, fingerprint: str) -> Iterator[str]:
    """The id of the unfinished run with this fingerprint, or a new one. No other caller gets it meanwhile."""
    runs, folder = services.store.runs, services.store.home / "runs"
    folder.mkdir(exist_ok=True)
    lock = FileLock(folder / f"{fingerprint}.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise ConflictError("The same run is under way in another thread or process. Wait for it to end.") from None
    try:
        ids = (derive_id(fingerprint, number) for number in count())
        yield next(run_id for run_id in ids if not ((run := runs.find(run_id)) and run.ended_at))
    finally:
        lock.release()
