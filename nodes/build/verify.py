"""The first gate, which is code: the checks are untouched, and the commands pass."""

import os
import time
from pathlib import Path
from typing import Any

from skillgrove.domain.build.protection import Change, weakened
from skillgrove.domain.build.report import Attempt
from skillgrove.domain.words import clip, counted, single_spaced
from skillgrove.nodes.build.site import Site, on_site
from skillgrove.nodes.build.state import BuildState
from skillgrove.nodes.progress import tell

_MOST_REPEATS = 3


@on_site
def verify(site: Site) -> BuildState:
    """A failure here costs no model call."""
    attempt, commands = site.attempts(site.subtask)[-1], site.commands
    changes = site.git.changes(site.state["head"], attempt.tree)
    if forbidden := weakened(site.task, site.all_commands, changes, site.git.blob):
        return failed(site, "checks changed", _hands_off(forbidden))
    if link := next((change.path for change in changes if _leads_out(site, change)), None):
        return failed(site, "unusable", f"{link} is a link that leads out of the workspace. Do without it.")
    if not changes and not commands:
        return failed(site, "no change", "No file was changed, and no command can show that none had to be.")
    if not changes and (absent := site.absent(attempt.tree, attempt.subtask)):
        return failed(site, "no change", f"No file was changed, and there is no {', '.join(absent)} yet.")
    results = site.check(attempt.tree, commands)
    if results and not results[-1].passed:
        return failed(site, "commands failed", str(results[-1]), commands=results)
    # The code under test can rewrite its own checks while they run.
    altered = [Change(path, "?", "?", "") for path in site.copy.altered()] if commands else []
    if forbidden := weakened(site.task, site.all_commands, altered, lambda _: b""):
        return failed(site, "checks changed", _hands_off(forbidden), commands=results)
    record(site, commands=results)
    tell(f"  commands: {len(results)} pass." if results else "  commands: there are none.")
    return {}


def _hands_off(paths: list[str]) -> str:
    return f"These files define the checks, and must be left as they are: {clip(', '.join(paths), 1000)}."


def _leads_out(site: Site, change: Change) -> bool:
    if change.mode != "120000":
        return False
    folder = site.copy.show(site.attempts(site.subtask)[-1].tree)
    return (folder / change.path).readlink().is_absolute() or not Path(
        os.path.realpath(folder / change.path)
    ).is_relative_to(folder.resolve())


def record(site: Site, **results: Any) -> Attempt:
    """Add to the latest attempt's record."""
    attempt = site.attempts(site.subtask)[-1].model_copy(update={**results, "ended": time.time()})
    site.journal.keep(site.subtask["attempts"][-1], attempt.model_dump())
    return attempt


def failed(site: Site, verdict: str, feedback: str, **results: Any) -> BuildState:
    """The same subtask is tried again, unless its attempts are used up or have stopped changing anything."""
    if ignored := site.attempts(site.subtask)[-1].ignored:
        feedback += f"\nThese were not kept, since git ignores them: {', '.join(ignored)}."
    attempt, number = record(site, verdict=verdict, feedback=feedback, **results), site.position + 1
    tell(f"  {verdict}: {clip(single_spaced(feedback), 200)}")
    if attempt.number >= site.task.max_attempts:
        cure = " If those files are what is to change, name them in `editable`." * (verdict == "checks changed")
        return {"outcome": "stop", "reason": f"Subtask {number} failed all of its {attempt.number} attempts.{cure}"}
    if site.repeats >= _MOST_REPEATS:
        return {
            "outcome": "stop",
            "reason": f"Subtask {number} makes no progress: {site.repeats} attempts left the same files.",
        }
    return {"outcome": "retry"}


@on_site
def final_check(site: Site) -> BuildState:
    """Every command once more, on a fresh checkout of what is to be delivered."""
    results = site.check(site.state["head"], site.all_commands, afresh=True)
    checked: BuildState = {"final_check": [ran.model_dump() for ran in results]}
    if results and not results[-1].passed:
        return {**checked, "outcome": "stop", "reason": f"The final check failed: {clip(results[-1].command, 200)}"}
    tell(f"Final check: {counted(len(results), 'command')} passed.")
    return checked
