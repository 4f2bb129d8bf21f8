"""Write a build's report: when it ends, and when it waits for a person."""

from langgraph.types import interrupt

from skillgrove.domain.build.report import BuildReport, BuildStatus
from skillgrove.domain.words import clip, counted
from skillgrove.nodes.build.site import Site, on_site
from skillgrove.nodes.build.state import BuildState
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_MOST_DIFF_CHARS = 1_000_000


@on_site
def pause(site: Site) -> BuildState:
    """Put the question on record."""
    return _save(site, "needs_human", str(site.state["question"]))


def ask_a_person(state: BuildState, services: Services) -> BuildState:
    """Pause. Resume with the answer, in words."""
    given = interrupt({"task_id": state["task_id"], "question": state["question"], "answer_like": "Use the first way."})
    answer = services.redact.text(str(given.get("answer", given) if isinstance(given, dict) else given))
    has_a_plan = any(subtask["state"] == "open" for subtask in state["subtasks"]) and not state["objection"]
    answers = [*state["answers"], [clip(str(state["question"]), 500), answer]]
    return {
        "answers": answers,
        "question": None,
        "replans": 0,
        "status": "running",
        "outcome": "on" if has_a_plan else "plan",
    }


@on_site
def report(site: Site) -> BuildState:
    """Archive the task, with its history and its commands' output."""
    state, changed = site.state, site.git.changes(site.state["base"], site.state["head"])
    passed = len(state["final_check"]) == len(site.all_commands) and all(
        ran["code"] == 0 for ran in state["final_check"]
    )
    if not passed or site.position < len(state["subtasks"]) or (state["outcome"] == "stop" and not state["delivered"]):
        ending = _save(site, "failed", state["reason"])
    else:
        how = (
            f"{counted(len(site.all_commands), 'command')} passed"
            if site.all_commands
            else "No command verified it: it rests on the auditor alone"
        )
        ending = _save(
            site,
            "completed",
            f"{how}. " + (f"{counted(len(changed), 'file')} changed." if changed else "Nothing had to be changed."),
        )
    site.copy.discard()
    site.services.store.runs.end(site.id)
    site.services.live.pop(site.id, None)
    return ending


def wrap_up(state: BuildState, services: Services) -> BuildState:
    """The work is complete whatever the gates made of its skill."""
    return {"status": "packaged" if state["status"] == "active" else "completed"}


def _save(site: Site, status: BuildStatus, reason: str) -> BuildState:
    state, git, patch = site.state, site.git, site.copy.root / "result.patch"
    files = [change.path for change in git.changes(state["base"], state["head"])]
    if left := bool(files) and not state["delivered"]:
        patch.write_bytes(git.patch(state["base"], state["head"], "--binary"))
    unchecked = [n for n, s in enumerate(state["subtasks"], 1) if s["state"] == "accepted" and not s["verify"]]
    notes = (
        [f"No command of its own verified subtask {', '.join(map(str, unchecked))}."]
        if unchecked and not site.task.verify
        else []
    )
    made = BuildReport.model_validate(
        {
            **{key: state[key] for key in ("task_id", "reviews", "final_check", "delivered", "question")},
            "goal": site.task.goal,
            "status": status,
            "reason": reason,
            "workspace": str(site.place),
            "subtasks": [{**subtask, "attempts": site.attempts(subtask)} for subtask in state["subtasks"]],
            "files": files,
            "diff": site.services.redact.tokens(clip(git.diff(state["base"], state["head"]), _MOST_DIFF_CHARS)),
            "patch": str(patch) if left else None,
            "skill": state["skill"] or None,
            "revision_id": (state["proposal"] or {}).get("id"),
            "notes": [*state["notes"], *notes],
            "usage": site.journal.spent(),
        }
    )
    site.services.store.runs.report(site.id, made.model_dump(mode="json"), status)
    tell(f"{status}: {reason}")
    return {"status": status, "reason": reason}
