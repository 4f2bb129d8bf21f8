"""The second gate, which can only veto, and the commit that follows both."""

from collections.abc import Sequence

from pydantic import BaseModel

from skillgrove.domain.build.lesson import lesson_run
from skillgrove.domain.build.report import Ran
from skillgrove.domain.errors import UnusableReplyError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.words import clip
from skillgrove.nodes.build.site import Site, on_site
from skillgrove.nodes.build.state import BuildState
from skillgrove.nodes.build.verify import failed, record
from skillgrove.nodes.progress import tell

_MOST_READS = 3


class Audit(BaseModel):
    met: bool
    unmet: int
    reason: str
    read: str


@on_site
def audit(site: Site) -> BuildState:
    """The auditor sees the real diff and the real output, and not the executor's account of them."""
    subtask, attempt = site.subtask, site.attempts(site.subtask)[-1]
    criteria = [*dict.fromkeys([subtask["text"], *subtask["criteria"], *site.task.criteria * site.is_last])]
    about = "" if attempt.diff else " ".join([subtask["text"], *site.commands])
    try:
        unmet = veto(site, attempt.tree, attempt.diff, attempt.commands, criteria, about=about)
    except UnusableReplyError:
        return failed(site, "unusable", "The auditor gave no verdict that could be read.")
    if unmet:
        return failed(site, "vetoed", unmet)
    tell("  auditor: no objection.")
    return {}


def veto(
    site: Site, tree: str, diff: str, results: Sequence[Ran], criteria: Sequence[str], *, about: str
) -> str | None:
    """The criterion that is not met, and why.

    Models lose their way among several criteria and a test's output. So a veto of work that commands have
    borne out stands only if it holds when its criterion is asked about alone.
    """
    output = clip("\n".join(map(str, results)), site.room // 6)
    answer = _ask(site, tree, about, diff=diff, output=output, criteria=criteria)
    if answer.met:
        return None
    criterion = criteria[answer.unmet - 1 if 0 < answer.unmet <= len(criteria) else 0]
    if results and _ask(site, tree, about, diff=diff, output="", criteria=[criterion]).met:
        return None
    return f"The auditor found this unmet: {criterion} {answer.reason}".strip()


def _ask(site: Site, tree: str, about: str, **values: object) -> Audit:
    wanted: list[str] = []
    while True:
        brief = site.brief(tree, about)
        brief["files"] += [(path, clip(str(site.read(path)), site.room // 6)) for path in wanted]
        turn = [site.position, len(site.subtask["attempts"])] if site.position < len(site.state["subtasks"]) else []
        answer = site.journal.ask("auditor", Audit, turn, **brief, **values)
        seen = answer.read in dict(brief["files"]) or f"--- /dev/null\n+++ b/{answer.read}\n" in str(values["diff"])
        if seen or len(wanted) == _MOST_READS or site.read(answer.read) is None:
            return answer
        wanted.append(answer.read)


@on_site
def accept(site: Site) -> BuildState:
    """One commit for the subtask. If it took several attempts, the learn graph is told of them."""
    attempt, store = record(site, verdict="passed"), site.services.store
    head = site.git.commit(attempt.tree, site.state["head"], site.subtask["text"])
    if trace := lesson_run(site.attempts(site.subtask)):
        trace.id, trace.scope, trace.guards = (
            derive_id(site.id, site.subtask["attempts"]),
            site.order.scope,
            site.services.guards,
        )
        with store.database.write():
            store.traces.save(trace.redacted(site.services.redact))
            store.jobs.enqueue(derive_id("learn", trace.id), "learn", trace.id)
        site.services.wake()
    return {
        "head": head,
        "subtasks": site.with_subtask(state="accepted"),
        "replans": 0,
        "outcome": "done" if site.is_last else "next",
    }
