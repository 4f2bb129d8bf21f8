"""Run the best text so far, on just enough cases to see how it fails."""

import math

from skillgrove.domain.errors import BudgetSpentError
from skillgrove.domain.evolve.candidates import Candidate
from skillgrove.domain.evolve.cases import Case
from skillgrove.nodes.evolve.picture import Picture
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import Study, study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_ENOUGH_FAILURES = 6
_FIRST_LOOK, _LATER_LOOK = 12, 6
_MOST_AFTER_A_GAIN = 24


def observe(state: EvolveState, services: Services) -> EvolveState:
    """Until there is a gain, it looks as far as it must. After one, failures that are rare are not worth the search."""
    study, champion = study_of(state, services), Candidate.model_validate(state["champion"])
    round_ = state["round"] + 1
    if not (bench := study.bench) or state["stopped"]:
        return {"round": round_}
    arm, purse, gained = study.arm(champion), study.journal.purse, bool(state["finishers"])
    # Kept, so that a resumed run goes the same way.
    if (ran := study.journal.get(f"ran/{round_:03}")) is None:
        study.journal.keep(f"ran/{round_:03}", ran := bench.scored(arm, study.split.search))
    due, known = _likeliest_to_fail(state, study, set(ran))[: _MOST_AFTER_A_GAIN if gained else None], len(ran)
    count = max(min(_LATER_LOOK if round_ > 1 else _FIRST_LOOK - known, (purse.rollouts_left + known) // 3), 0)
    # A round that brought nothing looks at more cases than it did.
    enough = _ENOUGH_FAILURES * (1 + state["dry_rounds"])
    try:
        bench.run([arm], study.guards)
        while True:
            bench.run([arm], due[:count])
            seen = Picture(study, champion)
            failed = len(seen.open_keys - {case.key for case in due[count:]})
            more = max(min(math.ceil((enough - failed) * (count + 1) / (failed + 1)), 2 * count), _LATER_LOOK)
            if failed >= enough or count >= len(due) or 2 * more > purse.rollouts_left:
                break
            count += more
    except BudgetSpentError as spent:
        return {"round": round_, "stopped": f"the budget's {spent.limit} ran out"}
    bench.require_most(bench.pairs(arm, arm, due[:count]), due[:count])
    tell(f"Round {round_}: {len(seen.failed_keys)} of {sum(run.case is not None for run in seen.runs)} cases fail.")
    if not seen.failures:
        return {"round": round_, "stopped": "no case that was tried still fails"}
    few = failed < 2 or all(cluster.may_be_chance for cluster in seen.clusters if cluster.fault.kind != "success")
    return {"round": round_, "stopped": "few failures are left that a rule might mend" if gained and few else None}


def _likeliest_to_fail(state: EvolveState, study: Study, ran: set[str]) -> list[Case]:
    """Of the cases that it has not run: those that failed the last time they were run, then new ones, then the rest."""
    bench, holders = study.running, [Candidate.model_validate(each) for each in state["finishers"]]
    arms = [study.arm(each) for each in (*holders, study.original)][1:]

    def rank(case: Case) -> tuple[int, int]:
        scores = ((age, bench.score(arm, case)) for age, arm in enumerate(arms))
        return next(((0 if score < 1 else 2, -age) for age, score in scores if score is not None), (1, 0))

    return sorted((case for case in study.split.search if case.key not in ran), key=rank)
