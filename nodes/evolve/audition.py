"""Try each edit by itself on a few of the failures that it is meant for. One bad rule can spoil a whole candidate."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from skillgrove.domain.errors import BudgetSpentError
from skillgrove.domain.evolve.candidates import Candidate, Rule, suspects
from skillgrove.domain.evolve.cases import Case, grouped
from skillgrove.domain.evolve.faults import said_by_the_agent
from skillgrove.domain.evolve.race import FIRST_BLOCK
from skillgrove.nodes.evolve.draft import enter, objection_to
from skillgrove.nodes.evolve.picture import Picture, picture_of
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_CASES, _WORDINGS, _DELETIONS = 3, 3, 2


class _Act(NamedTuple):
    """`aim` is the cluster that a rule is for, and empty for a deletion."""

    text: str
    aim: str
    candidate: Candidate
    cases: Sequence[Case]


def audition(state: EvolveState, services: Services) -> EvolveState:
    """First each cluster's first wording and the likeliest deletions; then more, where those fell short."""
    study = study_of(state, services)
    picture, round_ = picture_of(state, study), state["round"]
    failing, working = ([*map(said_by_the_agent, runs[:200])] for runs in (picture.failures, picture.successes))
    doubted = suspects(picture.champion, failing, working) if study.bench else []
    if not study.bench or len(picture.champion.body) > study.room:
        return {"helpful": None, "harmful": [], "doubted": doubted}
    rules = [rule for rule in map(Rule.model_validate, study.journal.get(f"rules/{round_:03}")) if not rule.keeps]
    wordings = grouped((act for rule in rules if (act := _adding(picture, rule))), lambda act: act.aim)
    cases = [case for case in picture.course if case.key in picture.failed_keys][:_CASES]
    # A round that brought nothing has tried the first of them.
    untried = doubted[2 * _DELETIONS * state["dry_rounds"] :]
    cuts = [
        _Act(text, "", picture.champion.changed("deletion", cut=[text]), cases) for text in untried[: 2 * _DELETIONS]
    ]
    mended: dict[str, int] = {}
    try:
        mended |= _hear(picture, round_, [*(acts[0] for acts in wordings), *cuts[:_DELETIONS]])
        more = [
            act for acts in wordings if mended.get(acts[0].text, 0) < len(acts[0].cases) for act in acts[1:_WORDINGS]
        ]
        if all(count < _CASES for count in mended.values()):
            more += cuts[_DELETIONS:]
        mended |= _hear(picture, round_, more)
    except BudgetSpentError:
        return {"helpful": None, "harmful": [], "doubted": doubted}  # the race will say so
    best = [max(acts, key=lambda act: mended.get(act.text, 0)).text for acts in wordings]
    helpful = {text: mended[text] for text in best if mended.get(text)}
    harmful = sorted((act.text for act in cuts if mended.get(act.text, 0) > 0), key=lambda text: -mended[text])
    tell(f"  Of {len(mended)} edits tried alone, {len(helpful)} rules and {len(harmful)} deletions help.")
    return {"helpful": helpful if mended else None, "harmful": harmful, "doubted": doubted}


def _adding(picture: Picture, rule: Rule) -> _Act | None:
    """A rule that only given traces support is tried on whatever fails."""
    own = set(rule.traces)
    failures = [run for run in picture.failures if run.case]
    cases = [run.case for run in failures if run.case and run.trace.id in own] or [r.case for r in failures if r.case]
    candidate = picture.champion.changed("rules", add=[rule.text])
    return _Act(rule.text, rule.clusters[0], candidate, cases[:_CASES]) if cases else None


def _hear(picture: Picture, round_: int, acts: Sequence[_Act]) -> dict[str, int]:
    """By edit, the number of its cases that it did better on. At most half of what is left to spend goes here."""
    study, bench = picture.study, picture.study.running
    affordable = max(study.journal.purse.rollouts_left - 2 * FIRST_BLOCK, 0) // (2 * _CASES)
    acts = [act for act in acts if act.cases and not objection_to(picture, act.candidate)][:affordable]
    bench.play([(study.arm(act.candidate), case) for act in acts for case in act.cases])
    mended = {}
    for act in acts:
        if pairs := bench.pairs(study.arm(picture.champion), study.arm(act.candidate), act.cases):
            better = fmean(pair.after - pair.before for pair in pairs) > 0
            mended[act.text] = better * sum(pair.after > pair.before for pair in pairs)
            results = {"scores": {p.case.label: p.after for p in pairs}, "holder": fmean(p.before for p in pairs)}
            fate = "helped, tried alone" if better else "no help, tried alone"
            enter(study, act.candidate, round_, **results, fate=fate, tokens=study.journal.purse.tokens)
    return mended
