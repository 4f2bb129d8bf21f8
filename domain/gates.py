"""The gates. Each looks at a proposal and returns its objections."""

import difflib
import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from skillgrove.domain.errors import InputError
from skillgrove.domain.recipes.recipe import Recipe
from skillgrove.domain.revision import BY_A_PERSON, Finding, Proposal, Revision
from skillgrove.domain.safety import scan
from skillgrove.domain.skill import Skill

MAX_LEARNED_CHARS = 8_000  # so that a learned skill always fits a prompt whole

Gate = Callable[[Proposal], Finding | str | bool | None]
Approval = Literal["auto", "create", "always"] | Callable[[Proposal], bool]

log = logging.getLogger(__name__)


def spec_gate(proposal: Proposal, parent: Revision | None) -> list[Finding]:
    """A person may bend the specification; nothing else may. Faults that the parent had are not counted."""
    skill, problems = proposal.skill, _problems(proposal.skill)
    if proposal.source in BY_A_PERSON:
        return [Finding(gate="spec", reason=problem, status=None) for problem in problems]
    problems = [p for p in problems if not (parent and p in _problems(parent.skill))]
    if not skill.body:
        problems.append("it has no instructions")
    learned_whole = proposal.source == "learn" and (parent is None or parent.source == "learn")
    if learned_whole and len(skill.text) > max(MAX_LEARNED_CHARS, len(parent.text) if parent else 0):
        problems.append(f"it would be over {MAX_LEARNED_CHARS:,} characters; write fewer and shorter rules")
    return [Finding(gate="spec", reason=problem, mendable=True) for problem in problems]


def _problems(skill: Skill) -> list[str]:
    try:
        Recipe.of(skill)
    except InputError as error:
        return [*skill.spec_problems, str(error)]
    return skill.spec_problems


def safety_gate(proposal: Proposal, parent: Revision | None, scanned: list[str] | None = None) -> list[Finding]:
    """A finding in a person's skill waits for approval. Any other is final. `scanned`: what its scan found, if done."""
    problems = scan(proposal.skill) if scanned is None else scanned
    if proposal.source in BY_A_PERSON:
        return [Finding(gate="safety", reason=problem, status="pending_approval") for problem in problems]
    # What a person has already approved in the parent does not block every later change to it.
    if (
        problems
        and parent
        and scanned is None
        and not scan(Skill(proposal.name, "", _added_text(parent.text, proposal.text)))
    ):
        problems = [problem for problem in problems if problem not in scan(parent.skill)]
    return [Finding(gate="safety", reason=problem) for problem in problems]


def _added_text(old: str, new: str) -> str:
    kept = set(old.splitlines())
    return "\n".join(line for line in new.splitlines() if line not in kept)


def effectiveness_gate(proposal: Proposal, min_score: float) -> list[Finding]:
    """What a failed run suggests is only a guess. With no outcome known, the proposal passes."""
    if proposal.score is None or proposal.score >= min_score:
        return []
    reason = f"it comes from a run that scored {proposal.score:g}, under {min_score:g}"
    return [Finding(gate="effectiveness", reason=reason, status="pending_eval")]


def name_of(check: object) -> str:
    return getattr(check, "__name__", type(check).__name__)


def custom_gates(proposal: Proposal, gates: Sequence[Gate]) -> list[Finding]:
    """None or True passes; False or a reason rejects; a gate that raises rejects too."""
    findings = []
    for gate in gates:
        name = name_of(gate)
        try:
            answer = gate(proposal)
        except Exception as error:
            log.exception("The gate %s failed", name)
            answer = Finding(gate=name, reason=f"the gate raised {error!r}")
        if isinstance(answer, Finding):
            findings.append(answer)
        elif answer is not None and answer is not True:
            findings.append(Finding(gate=name, reason=str(answer or "refused"), mendable=bool(answer)))
    return findings


def human_gate(proposal: Proposal, vouched: Revision | None, approval: Approval) -> list[Finding]:
    """`vouched` is the latest revision that a person saw, so that many small edits cannot add up unseen."""
    reason = None
    if callable(approval):
        try:
            reason = "the approval callable asked for a person" if approval(proposal) else None
        except Exception as error:
            log.exception("The approval callable failed")
            reason = f"the approval callable raised {error!r}"
    elif approval == "always":
        reason = "every change needs approval"
    elif approval == "create" and proposal.action != "update":
        reason = "a new skill needs approval" if proposal.action == "create" else "retiring needs approval"
    elif approval == "create" and vouched and _mostly_replaced(vouched.skill.body, proposal.skill.body):
        reason = "it replaces most of the skill"
    return [Finding(gate="human", reason=reason, status="pending_approval")] if reason else []


def _mostly_replaced(old: str, new: str) -> bool:
    """Whether over half of the old text is gone, or it has become under a quarter of the new."""
    before, after = ([line for line in text.splitlines() if line.strip() and line[0] != "#"] for text in (old, new))
    blocks = difflib.SequenceMatcher(None, before, after).get_matching_blocks()
    kept = sum(len(line) for block in blocks for line in before[block.a : block.a + block.size])
    return kept * 2 < sum(map(len, before)) or kept * 4 < sum(map(len, after))


def hold(reason: str) -> Finding:
    """A wait for a person that neither shadow mode nor a timeout lifts."""
    return Finding(gate="hold", reason=reason, status="pending_approval")


def observed(findings: Iterable[Finding], shadow: bool) -> list[Finding]:
    return [finding.model_copy(update={"shadowed": shadow}) for finding in findings]
