"""Race the candidates against the best text so far, on shared cases in growing blocks."""

from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean

from skillgrove.domain.errors import BudgetSpentError
from skillgrove.domain.evolve.candidates import Candidate, Hearing
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.evolve.race import FIRST_BLOCK, LAP, block_ends, ranked, survivors
from skillgrove.domain.words import counted
from skillgrove.nodes.evolve.bench import Arm, Bench
from skillgrove.nodes.evolve.draft import enter
from skillgrove.nodes.evolve.picture import Picture, picture_of
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_PATIENCE = 2


def race(state: EvolveState, services: Services) -> EvolveState:
    """Losers are dropped early. Whoever ends ahead holds the title in the next round."""
    study = study_of(state, services)
    picture, bench, round_ = picture_of(state, study), study.running, state["round"]
    field = {candidate.id: candidate for candidate in map(Candidate.model_validate, state["field"])}
    arms, holder = {name: study.arm(each) for name, each in field.items()}, study.arm(picture.champion)
    chars, hearing = {name: len(each.body) for name, each in field.items()}, Hearing.model_validate(state["hearing"])
    alive, stopped, leaders = list(field), None, list[str]()
    cases, ends = picture.course, [*block_ends(len(picture.course))]
    with suppress(BudgetSpentError):  # the race will say so
        if field and (lap := _clear_lap(picture, arms[alive[0]], hearing)):
            for name in alive[1:]:
                enter(study, field[name], round_, fate="not needed")
            alive, cases, ends = alive[:1], lap, [len(lap)]
    for end in ends if field else ():
        try:
            bench.run([arms[name] for name in alive], cases[:end])
        except BudgetSpentError as spent:
            stopped = f"the budget's {spent.limit} ran out"
            break
        shared = [case for case in cases[:end] if all(bench.score(arms[name], case) is not None for name in alive)]
        scores, held = {name: _scores(bench, arms[name], shared) for name in alive}, _scores(bench, holder, shared)
        safe = {name: scores[name] for name in alive if not _loses_a_critical_case(shared, scores[name], held)}
        alive = survivors(safe, held, chars, hopeless=all(case.key not in picture.failed_keys for case in cases[end:]))
        leaders = [name for name in ranked(safe, held, chars) if name in alive and sum(safe[name]) > sum(held) + 1e-9]
        for name in scores:
            results = {"scores": dict(zip((case.label for case in shared), scores[name], strict=True))}
            fate = "" if name in alive else "dropped" if name in safe else "lost a critical case"
            enter(
                study,
                field[name],
                round_,
                **results,
                holder=fmean(held or [0]),
                fate=fate,
                tokens=bench.journal.purse.tokens,
            )
        best = f"{max(map(fmean, scores.values())):.0%} against {fmean(held):.0%}" if shared else "unknown"
        tell(f"  After {counted(len(shared), 'case')}, {len(alive)} of {len(field)} left; the best scores {best}.")
        if not alive:
            break
    for name in alive:
        enter(
            study, field[name], round_, fate="won" if leaders[:1] == [name] else "cut short" if stopped else "finished"
        )
    for name in leaders:
        study.journal.keep(f"raced/{name}", bench.scored(arms[name], study.split.search))
    dry = 0 if leaders else state["dry_rounds"] + 1
    # A second try is worth its cost while there is no gain at all, or while much is left to gain.
    patience = 1 if state["finishers"] and len(picture.open_keys) < LAP else _PATIENCE
    if not stopped and (dry >= patience or round_ >= study.options.rounds):
        stopped = "the last round has been run" if leaders else "no further candidate did better"
    ahead = [field[name].model_dump(mode="json") for name in leaders]
    champion = ahead[0] if ahead else state["champion"]
    return {
        "champion": champion,
        "finishers": ahead + state["finishers"],
        "dry_rounds": dry,
        "stopped": stopped,
        "field": [],
    }


def _clear_lap(picture: Picture, favourite: Arm, hearing: Hearing) -> list[Case]:
    """The favourite goes first, alone. It wins if it mends what its edits mended apart, and breaks next to nothing."""
    bench, holder = picture.study.running, picture.study.arm(picture.champion)
    promised = [case for case in picture.course if case.key in hearing.mended]
    if not promised:
        return []
    slices = len({case.slice for case in picture.passed})
    lap = [*dict.fromkeys([*picture.study.guards, *promised[:LAP], *picture.passed[: max(FIRST_BLOCK, 2 * slices)]])]
    bench.run([favourite], lap)
    pairs = bench.pairs(holder, favourite, lap)
    slips = [p for p in pairs if p.after < p.before or (p.case in promised and p.after <= p.before)]
    clear = len(slips) <= len(pairs) // LAP and not any(pair.case.critical for pair in slips)
    return lap if clear and sum(pair.after - pair.before for pair in pairs) > 0 else []


def _scores(bench: Bench, arm: Arm, cases: Sequence[Case]) -> list[float]:
    return [bench.score(arm, case) or 0 for case in cases]


def _loses_a_critical_case(cases: Sequence[Case], scores: Sequence[float], held: Sequence[float]) -> bool:
    return any(case.critical and new < old for case, new, old in zip(cases, scores, held, strict=True))
