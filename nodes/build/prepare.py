"""Begin a build: take a private copy, and see whether there is anything to do."""

from pathlib import Path

from skillgrove.adapters.run_context import run_context
from skillgrove.domain.build.order import Order
from skillgrove.domain.errors import InputError, SettingsError, UnusableReplyError
from skillgrove.domain.ids import derive_id
from skillgrove.nodes.build.audit import veto
from skillgrove.nodes.build.orders import read_orders, refuse_unworkable
from skillgrove.nodes.build.site import Site, on_site
from skillgrove.nodes.build.state import BuildState, Progress
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services


def prepare(state: BuildState, services: Services) -> BuildState:
    """Read the task, and copy the user's files into a private repository."""
    context, store = run_context(), services.store
    task_id, order = store.tasks.of_thread(context.thread_id) or (derive_id(context.task_id), _ordered(state, services))
    refuse_unworkable(services, order, services.live.get(task_id, {}))
    if not Path(order.workspace).is_dir():
        raise SettingsError(f"This machine has no {order.workspace}. Mount the workspace at that path on every worker.")
    store.runs.begin(task_id, "build", order.task.goal, order.scope, context.thread_id or task_id)
    store.runs.keep(task_id, "order", order.model_dump(mode="json"))
    site = Site({"task_id": task_id}, services)
    limits = f"{order.options.tokens:,} tokens, {order.options.seconds:,.12g} s"
    tell(f"Building for {site.place}. Sandbox: {site.sandbox.kind}. Limits: {limits}.")
    site.git.create()
    site.git.unlock()
    with site.folder.lock:
        base = site.git.commit(site.folder.snapshot(), None, "The workspace as it was")
        site.journal.keep("uncommitted", site.folder.uncommitted())
    site.copy.show(base, afresh=True)
    missing = [path for path in order.task.reference_files if site.read(path) is None]
    subtasks: list[Progress] = [
        {
            "text": s.text,
            "criteria": s.criteria,
            "verify": s.verify,
            "state": "done before" if s.done else "open",
            "attempts": [],
        }
        for s in order.task.subtasks
    ]
    notes = [f"The reference file {path} is no text file of the workspace, so no role saw it." for path in missing]
    nothing_yet: BuildState = {
        "carried": [],
        "objection": None,
        "replans": 0,
        "reviews": [],
        "question": None,
        "answers": [],
    }
    unpublished: BuildState = {"text": None, "proposal": None, "revision_id": None, "skill": "", "status": "running"}
    begun: BuildState = {"task_id": task_id, "base": base, "head": base, "subtasks": subtasks, "notes": notes}
    return {**begun, **nothing_yet, **unpublished, "final_check": [], "delivered": False, "reason": ""}


def _ordered(state: BuildState, services: Services) -> Order:
    given = {"verify": state.get("verify"), **(state.get("options") or {})}
    orders = read_orders(services, state["goal"], state.get("workspace"), run_context().scope, given)
    if len(orders) > 1 or orders[0].task.depends_on:
        raise InputError("The graph builds one task that depends on none. Queue others with `skillgrove tasks add`.")
    Path(orders[0].workspace).mkdir(exist_ok=True)
    return orders[0]


@on_site
def survey(site: Site) -> BuildState:
    """If every command passes already, and all that the task names is there, the auditor is asked if it is done."""
    base, commands, task = site.state["base"], site.all_commands, site.task
    results = site.check(base, commands) if any(site.copy.paths()) else []
    if results and all(ran.passed for ran in results) and not site.absent(base, task.words):
        criteria = [task.goal, *task.criteria, *(c for s in task.subtasks for c in (s.text, *s.criteria))]
        try:
            # Commands that passed before any work was done say nothing of it, so they soften no veto.
            unmet = veto(site, base, "", [], criteria, about=" ".join([task.words, *commands]))
        except UnusableReplyError:
            unmet = "no verdict"
        if not unmet:
            tell("The work is done already.")
            return {"outcome": "done", "subtasks": [{**s, "state": "done before"} for s in site.state["subtasks"]]}
    return {"outcome": "on" if site.position < len(site.state["subtasks"]) else "plan"}
