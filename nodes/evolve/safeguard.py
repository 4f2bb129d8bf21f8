"""Choose the one text to confirm, and put back what a person wrote unless its removal is itself a gain."""

from collections.abc import Sequence

from skillgrove.domain.errors import BudgetSpentError
from skillgrove.domain.evolve.candidates import Candidate
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.evolve.evidence import ALPHA, damage, differences, p_value, regressions
from skillgrove.domain.words import counted
from skillgrove.nodes.evolve.draft import enter
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import Study, study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_BLOCK, _SCOUTED = 6, (8, 16, 32)


def safeguard(state: EvolveState, services: Services) -> EvolveState:
    """A rule that no case exercises costs nothing to keep, and so it stays."""
    study = study_of(state, services)
    if not study.bench or not state["finishers"]:
        return {}
    bench, original, search = study.bench, study.arm(study.original), study.split.search
    finishers = [Candidate.model_validate(each) for each in state["finishers"]]
    records = [bench.pairs(original, study.arm(each), search) for each in finishers]
    # Those of earlier rounds have run fewer cases, so it takes more than a lack of proven damage to prefer one.
    harmless = [each for each, pairs in zip(finishers, records, strict=True) if not regressions(pairs)]
    winner = harmless[0] if harmless and damage(records[0]) else finishers[0]
    study.journal.purse.reserve(study.confirming)
    pairs = bench.pairs(original, study.arm(winner), search)
    gained = [pair.case for pair in pairs if pair.after > pair.before]
    known = {pair.case.key for pair in pairs}
    cases = gained + [case for case in search if case.key not in known and bench.score(study.arm(winner), case) != 0]
    final, due, proven = winner, [lost] if (lost := study.lost_by(winner)) else [], list[str]()
    try:
        while due:
            trial = final.restoring(group := due.pop(0))
            fits = len(trial.body) <= study.room
            if fits and not _does_worse(study, trial, winner, _known_to_suffer(study, group), cases):
                final = trial
            elif len(group) > 1 and (fits or len(final.body) + min(map(len, group)) < study.room):
                due[:0] = [group[: len(group) // 2], group[len(group) // 2 :]]
            elif fits:
                proven += group
    except BudgetSpentError:
        study.journal.note("safeguard", "The budget had no room to test each deletion by itself.")
    study.journal.keep("proven", proven)
    if final != winner:
        enter(study, final, state["round"], fate="the winner, with a person's rules put back")
    if lost:
        tell(f"Of {counted(len(lost), 'passage')} that a person wrote, {len(proven)} proved a gain to remove.")
    return {"champion": final.model_dump(mode="json")}


def _known_to_suffer(study: Study, passages: Sequence[str]) -> list[Case]:
    """The cases that failed in the way that removing these passages mended."""
    aims = {aim for cuts in study.journal.under("cuts") for text, aim in cuts if text in passages}
    ids = {trace for finding in study.journal.under("finding") if finding["id"] in aims for trace in finding["traces"]}
    failed = {run.trace.request for run in study.running.find(ids)}
    return [case for case in study.split.search if case.turns[0] in failed]


def _does_worse(study: Study, trial: Candidate, winner: Candidate, suffering: list[Case], others: list[Case]) -> bool:
    """Both are run afresh, since the winner's scores are partly the luck that made it win.

    Only the cases that a passage spoils can tell. So while the test leans that way, more of them are looked for.
    """
    if trial.body == study.original.body:  # this is the very comparison that the confirmation makes
        return True
    bench, arms = study.running, (study.arm(trial, "safeguard"), study.arm(winner, "safeguard"))
    telling = suffering[:_BLOCK] or others[:_BLOCK]
    rest, scout = [case for case in dict.fromkeys([*suffering, *others]) if case not in telling], study.arm(trial)
    for end in (0, *_SCOUTED):
        bench.run([scout], rest[:end])
        found = [case for case in rest[:end] if (bench.score(scout, case) or 0) < 1 and case not in telling]
        telling += found[:_BLOCK]
        bench.run(arms, telling)
        gains = differences(bench.pairs(*arms, telling))
        if p_value(gains) <= ALPHA or sum(gains) <= 0:
            break
    return p_value(gains) <= ALPHA
