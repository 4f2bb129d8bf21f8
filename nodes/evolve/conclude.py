"""End a run: write its report, put its rules into the ledger, and hand its text to the gates."""

from collections.abc import Sequence
from typing import Any

from skillgrove.domain.edits import Edit
from skillgrove.domain.evolve.candidates import Candidate, Patch, Rule
from skillgrove.domain.evolve.faults import Observed
from skillgrove.domain.evolve.passages import missing, passages
from skillgrove.domain.evolve.report import EvolveReport
from skillgrove.domain.evolve.screen import hearsay
from skillgrove.domain.gates import hold, observed
from skillgrove.domain.ids import derive_id
from skillgrove.domain.lesson import Lesson
from skillgrove.domain.revision import Finding, Proposal
from skillgrove.domain.trace import Trace
from skillgrove.domain.words import clip
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import Study, study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services
from skillgrove.store.revisions import skill_id

_MOST_EVIDENCE = 50


def conclude(state: EvolveState, services: Services) -> EvolveState:
    """Only a confirmed gain goes live. What is unproven waits for evidence, and what is no better goes nowhere."""
    study, final = study_of(state, services), Candidate.model_validate(state["champion"])
    journal, changed = study.journal, final.body != study.original.body
    patches = [Patch.model_validate(patch) for patch in journal.under("patch")]
    rules = {rule["text"]: rule for each_round in journal.under("rules") for rule in each_round}
    found = journal.get("test") if changed and study.bench else _without_a_test(state, study, changed)
    if changed and study.bench:
        journal.note("stopped", f"The search ended because {state['stopped']}.")
    report = EvolveReport.model_validate(
        {
            **found,
            "run_id": journal.run_id,
            "name": study.name,
            "before": study.skill.text if study.parent else "",
            "after": study.text_of(final).text if changed or study.parent else "",
            "findings": journal.under("finding"),
            "patches": patches,
            "rules": list(rules.values()),
            "candidates": journal.under("entrant"),
            "notes": journal.under("note"),
            "usage": journal.spent(),
            "budget": study.work.budget,
        }
    )
    proposal = _proposal(study, final, report) if changed and report.verdict != "no_gain" else None
    report.revision_id = proposal.id if proposal else None
    with services.store.database.write():
        lessons = _remember(study, report.rules, final if proposal else None)
        services.store.runs.report(journal.run_id, report.model_dump(mode="json"), report.verdict)
        services.store.spend.attribute(
            journal.run_id, skill_id(study.work.scope, study.name), daily=study.options.unasked
        )
        if state["request"]:  # a caller in Python ends the run itself, once the gates have been passed
            services.store.runs.end(journal.run_id)
    services.live.pop(journal.run_id, None)
    tell(f"{report.verdict}: {report.reason}.")
    ending: EvolveState = {"verdict": report.verdict, "reason": report.reason, "seen_version": None, "field": []}
    return {**ending, "proposal": proposal.model_dump(mode="json") if proposal else None, "lessons": lessons}


def _without_a_test(state: EvolveState, study: Study, changed: bool) -> dict[str, Any]:
    if changed:
        return {"verdict": "untested", "reason": "there was no agent to run it on"}
    stopped = state["stopped"] or "no candidate did better"
    starved = "budget" in stopped or study.journal.get("note/analysts")
    fates = {entrant["fate"] for entrant in study.journal.under("entrant")}
    if starved and fates.isdisjoint(("won", "finished", "dropped")):
        return {"verdict": "inconclusive", "reason": "the budget ran out before any candidate had raced; raise it"}
    if state["finishers"]:
        return {"verdict": "no_gain", "reason": "no candidate's gain held when it was run again"}
    return {"verdict": "no_gain", "reason": stopped}


def _proposal(study: Study, final: Candidate, report: EvolveReport) -> Proposal:
    proposal, settings = study.proposal(final), study.services.settings
    if final.frame == study.original.frame and not final.cut:
        proposal.edits = [Edit(op="add_rule", text=rule) for rule in final.rules]
    if report.verdict != "improved":
        unproven = Finding(gate="effectiveness", reason=f"{report.verdict}: {report.reason}", status="pending_eval")
        proposal.findings += observed([unproven], settings.shadow)
    reasons = [
        f"it removes what a person wrote, with no gain measured for that: {clip(text, 200)!r}"
        for text in study.lost_by(final)
        if text not in (study.journal.get("proven") or [])
    ][:5]
    current = study.services.store.revisions.current(study.work.scope, study.name)
    if (current and current.id) != proposal.parent_id:
        reasons.append("the skill was changed while this ran")
    head = study.services.store.revisions.head(study.work.scope, study.name)
    if study.options.unasked and head and head.by_person:
        reasons.append("it changes a skill that a person wrote")
    added = missing([passage.text for passage in passages(final.body)], study.original.body)
    sources = _sources(study, report.patches, final)
    reasons += filter(None, (hearsay(text, sources) for text in added))
    if any(trace.scope.key not in study.work.scope.visible for trace in study.traces):
        reasons.append("it was drawn from the runs of particular users or apps, and would be served to others")
    unguarded = study.services.unguarded(study.traces) if study.options.unasked else []
    return proposal.finding([*map(hold, dict.fromkeys(reasons)), *unguarded])


def _sources(study: Study, patches: Sequence[Patch], final: Candidate) -> list[Observed]:
    """The runs whose words can have reached the text: those that were shown, and those that gave a diagnosis."""
    used = [p for p in patches if final.frame != study.original.frame or p.rule in final.rules] or patches
    ids = {trace_id for patch in used for trace_id in (*patch.shown, *patch.traces[:1])}
    return study.runs_by_id(ids)


def _remember(study: Study, rules: Sequence[Rule], shipped: Candidate | None) -> list[str]:
    """Every rule goes into the ledger, so that a later run need not try it again. Returns those that ship."""
    ledger, scope = study.services.store.ledger, study.work.scope
    scopes, ships = {trace.id: trace.scope for trace in study.traces}, []
    for rule in rules:
        key = study.lesson_key(rule.clusters[0])
        lesson = Lesson(id=derive_id(scope.key, rule.text), scope=scope, text=rule.text, basis="run", key=key)
        taken = shipped and not missing([rule.text], shipped.body)
        # What was drawn from a user's runs, and is not up for approval, must not show in a wider ledger.
        if taken or all(scopes.get(trace_id, scope).key in scope.visible for trace_id in rule.traces):
            ledger.record(lesson)
            for trace_id in rule.traces[:_MOST_EVIDENCE]:
                ledger.support([lesson.id], Trace(messages=[], id=trace_id, scope=scopes.get(trace_id, scope)))
            ships += [lesson.id] if taken else []
    return ships
