"""Choose the one text to confirm, and put back what a person wrote unless its removal is itself a gain."""

from collections.abc import Sequence
from itertools import pairwise

from skillgrove.domain.errors import BudgetSpentError
from skillgrove.domain.evolve.candidates import Candidate
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.evolve.evidence import ALPHA, Pair, damage, differences, p_value, regressions
from skillgrove.domain.words import counted
from skillgrove.nodes.evolve.draft import enter
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import Study, study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_LOOKS = (6, 10, 16, 24, 40)  # after so many cases
_RAREST = 12  # a passage that spoils under one case in so many cannot be shown to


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
    final, due, proven = winner, [lost] if (lost := study.lost_by(winner)) else [], list[str]()
    try:
        while due:
            trial = final.restoring(group := due.pop(0))
            fits = len(trial.body) <= study.room
            # Against the original, the confirmation makes this very comparison.
            if fits and trial.body != study.original.body and not _do_harm(study, group, winner):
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


def _do_harm(study: Study, passages: Sequence[str], winner: Candidate) -> bool:
    """They are put into the winner by themselves, so that they answer for no other passage that was put back.

    Cases are added for as long as the test leans that way, first from the slices in which they did harm.
    What the winner scored on its way to winning is partly luck, and is run afresh. Its later runs stand.
    """
    trial, suffering = winner.restoring(passages), _known_to_suffer(study, passages)
    bench, raced, pairs = study.running, set(study.journal.get(f"raced/{winner.id}")), list[Pair]()
    known, restored, afresh = study.arm(winner), study.arm(trial, "safeguard"), study.arm(winner, "safeguard")
    stands, due = set(bench.scored(known, study.split.search)) - raced, [*study.split.search]
    for before, end in pairwise((0, *_LOOKS)):
        harmed = {pair.case.slice for pair in pairs if pair.after > pair.before}
        due.sort(key=lambda case: (case not in suffering, case.slice not in harmed, case.key not in stands))
        plays, due = (
            [(known if case.key in stands else afresh, case) for case in due[: end - before]],
            due[end - before :],
        )
        bench.play([*((restored, case) for _, case in plays), *plays])
        pairs += [pair for arm, case in plays for pair in bench.pairs(restored, arm, [case])]
        if p_value(gains := differences(pairs)) <= ALPHA:
            return True
        if sum((gain > 0) - (gain < 0) for gain in gains) * _RAREST < end:
            break
    return False
