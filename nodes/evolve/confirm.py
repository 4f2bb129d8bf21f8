"""The strict test, which `evolve` ends with and `compare` consists of."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from skillgrove.domain.errors import BudgetSpentError
from skillgrove.domain.evolve.candidates import Candidate
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.evolve.evidence import (
    ALPHA,
    beyond_doubt,
    by_slice,
    damage,
    early_looks,
    judge_pairs,
    measure,
    regressions,
)
from skillgrove.nodes.evolve.bench import Arm, Bench
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_LOPSIDED = 3


def paired_test(
    bench: Bench,
    old: Arm,
    new: Arm,
    cases: Sequence[Case],
    guards: Sequence[Case] = (),
    looks: Sequence[tuple[int, float]] = (),
) -> dict[str, Any]:
    """The report's fields on the test. `guards` can only count against the new text, and `looks` may end it early."""
    every, doubt = [*guards, *cases], None
    try:
        for end, alpha in looks:
            bench.run([old, new], [*guards, *cases[:end]], in_pairs=True)
            if beyond_doubt(bench.pairs(old, new, cases[:end]), cases, alpha):
                bench.journal.note("early", f"The gain was beyond doubt after {end} of the {len(cases)} cases.")
                every, cases = [*guards, *cases[:end]], cases[:end]
                break
        bench.run([old, new], every, in_pairs=True)
        bench.require_most(bench.pairs(old, new, every), every)
    except BudgetSpentError as spent:
        doubt = f"the budget's {spent.limit} ran out before all {len(cases)} cases were run"
    pairs, guarded = bench.pairs(old, new, cases), bench.pairs(old, new, guards)
    lost = [{case for case in every if arm.key(case) in bench.lost} for arm in (old, new)]
    if left_out := lost[0] | lost[1]:
        cause = [*bench.lost.values()][-1]
        bench.journal.note("lost", f"{len(left_out)} cases could not be run, and are left out of both arms: {cause}")
    if critical := next((case for case in left_out if case.critical), None):
        doubt = f"the critical case {critical.label!r} could not be run"
    elif len(lost[1]) - len(lost[0]) >= _LOPSIDED:
        doubt = f"{len(lost[1] - lost[0])} cases could be run under the old text only"
    if not pairs:
        return {"verdict": "inconclusive", "reason": doubt}
    verdict, reason = judge_pairs(pairs, guarded, ALPHA - sum(alpha for _, alpha in looks))
    if doubt and (verdict != "no_gain" or len(pairs) + len(left_out) < len(cases)):
        verdict, reason = "inconclusive", doubt
    figures = {"gain": measure(pairs), "slices": by_slice(pairs), "regressions": regressions([*guarded, *pairs])}
    return {"verdict": verdict, "reason": reason, **figures}


def confirm(state: EvolveState, services: Services) -> EvolveState:
    """Once, with fresh paired runs, on cases that nothing else has seen."""
    study, final = study_of(state, services), Candidate.model_validate(state["champion"])
    bench, journal = study.running, study.journal
    journal.purse.reserve(0)
    tell(f"Confirming on {len(study.split.confirm)} cases that steered nothing.")
    old, new = study.arm(study.original, "confirm"), study.arm(final, "confirm")
    # A slice can be too small for either part of the cases to show its damage alone.
    searched = bench.pairs(study.arm(study.original), study.arm(final), study.split.search)
    found = paired_test(bench, old, new, study.split.confirm, study.guards, early_looks(study.split.confirm))
    pooled = [*bench.pairs(old, new, study.split.confirm), *(pair for pair in searched if not pair.case.critical)]
    if found["verdict"] != "no_gain" and (harm := damage(pooled)):
        found |= {"verdict": "no_gain", "reason": "; ".join(harm)}
    journal.keep("test", to_jsonable_python(found))
    return {"verdict": found["verdict"], "reason": found["reason"]}


def has_a_finalist(state: EvolveState, services: Services) -> bool:
    study = study_of(state, services)
    return bool(study.bench) and Candidate.model_validate(state["champion"]).body != study.original.body
