"""Try each edit by itself on a few of the failures that it is meant for. One bad rule can spoil a whole candidate."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from skillgrove.domain.errors import BudgetSpentError
from skillgrove.domain.evolve.candidates import Hearing, Rule, instructions, suspects
from skillgrove.domain.evolve.cases import grouped
from skillgrove.domain.evolve.evidence import LEAST_PAIRS
from skillgrove.domain.evolve.faults import said_by_the_agent, said_of
from skillgrove.domain.evolve.race import FIRST_BLOCK
from skillgrove.domain.words import counted, words
from skillgrove.nodes.evolve.acts import CASES, Act, needed_among
from skillgrove.nodes.evolve.draft import enter, objection_to
from skillgrove.nodes.evolve.picture import Picture, picture_of
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_WORDINGS, _DELETIONS, _TOGETHER = 3, 2, 3


def audition(state: EvolveState, services: Services) -> EvolveState:
    """First each cluster's first wording and the likeliest deletions; then more, where those fell short."""
    study = study_of(state, services)
    picture, journal, round_ = picture_of(state, study), study.journal, state["round"]
    failing, working = [*map(said_of, picture.failures[:200])], [*map(said_by_the_agent, picture.successes[:200])]
    unheard = Hearing(doubted=suspects(picture.champion, failing, working) if study.bench else [])
    if not study.bench or len(picture.champion.body) > study.room:
        return {"hearing": unheard.model_dump()}
    rules = [rule for rule in map(Rule.model_validate, journal.get(f"rules/{round_:03}")) if not rule.keeps]
    wordings = grouped((act for rule in rules if (act := _adding(picture, rule))), lambda act: act.aim)
    cuts = _untried(picture, round_, _deletions(picture, unheard.doubted[:50]))
    wordings = [fresh for acts in wordings if (fresh := _untried(picture, round_, acts)[:_WORDINGS])]
    try:
        _hear(picture, round_, first := [*(acts[0] for acts in wordings), *cuts[:_DELETIONS]])
        solved = {case for act in first if act.whole and not act.costly for case in act.cases}
        more = [act for acts in wordings if not solved.issuperset(acts[0].cases) for act in acts[1:]]
        _hear(picture, round_, more + ([] if solved else cuts[_DELETIONS : 2 * _DELETIONS]))
        best = [max(acts, key=lambda act: act.count) for acts in wordings]
        helped = sorted((act for act in [*cuts, *best] if act.count), key=lambda act: (act.costly, -act.count))
        needed = needed_among(picture, helped)
    except BudgetSpentError:
        return {"hearing": unheard.model_dump()}  # the race will say so
    heard = [act for act in [*first, *more, *cuts] if act.mended is not None]
    # A fault that came right by itself counts twice towards giving it up.
    unhelped = {act.aim for act in heard} - {act.aim for act in needed}
    journal.keep(f"unhelped/{round_:03}", [*unhelped, *unhelped & {act.aim for act in helped}])
    journal.keep(f"in vain/{round_:03}", [[act.texts, act.aim] for act in heard if not act.count])
    journal.keep(f"cuts/{round_:03}", [[text, act.aim] for act in helped if act in cuts for text in act.texts])
    hearing = Hearing(
        doubted=unheard.doubted,
        held=bool(heard),
        helpful=_texts(act for act in helped if act not in cuts),
        harmful=_texts(act for act in helped if act in cuts),
        needed=_texts(needed),
        mended=[case.key for act in needed for case in act.mended or ()],
    )
    tell(
        f"  Tried alone, {counted(len(hearing.helpful), 'rule')} and {counted(len(hearing.harmful), 'deletion')} help."
    )
    return {"hearing": hearing.model_dump()}


def _texts(acts: Iterable[Act]) -> list[str]:
    return [*dict.fromkeys(text for act in acts for text in act.texts)]


def _adding(picture: Picture, rule: Rule) -> Act | None:
    """A rule that only given traces support is tried on whatever fails."""
    own = set(rule.traces)
    failures = [run for run in picture.failures if run.case]
    cases = [run.case for run in failures if run.case and run.trace.id in own] or [r.case for r in failures if r.case]
    candidate = picture.champion.changed("rules", add=[rule.text])
    return Act([rule.text], rule.clusters[0], candidate, cases[:CASES]) if cases else None


def _deletions(picture: Picture, doubted: Sequence[str]) -> list[Act]:
    """Each passage alone. Second come the likeliest instructions together, since two can each hide the other's harm.

    A person's statement of fact is not tried against a rare fault: any change of wording mends a few cases by luck.
    """
    told, cuts = instructions(picture.champion), [[text] for text in doubted]
    if len(together := [text for text in doubted if text in told][:_TOGETHER]) > 1:
        cuts.insert(1, together)
    return [act for texts in cuts if (act := _cutting(picture, texts)) and (texts[0] in told or not act.costly)]


def _cutting(picture: Picture, texts: list[str]) -> Act | None:
    """A deletion is tried on the failures that repeat most of its words, and among equals on the largest cluster's."""
    own = words(" ".join(texts))
    runs = [(c.id, r.case, r) for c in picture.clusters if c.fault.kind != "success" for r in c.members[:50] if r.case]
    runs.sort(key=lambda each: -len(own & words(said_of(each[2]))))
    cases = [*dict.fromkeys(case for _, case, _ in runs)][:CASES]
    if not runs:
        return None
    candidate, size = picture.champion.changed("deletion", cut=texts), sum(aim == runs[0][0] for aim, _, _ in runs)
    is_rare = size < LEAST_PAIRS or 3 * size < min(len(picture.runs), 50)
    return Act(
        texts, runs[0][0], candidate, cases, is_rare and not set(texts).isdisjoint(picture.study.lost_by(candidate))
    )


def _untried(picture: Picture, round_: int, acts: Sequence[Act]) -> list[Act]:
    """Without those that were tried on the same fault in an earlier round, in vain."""
    earlier = [each for before in range(round_) for each in picture.study.journal.get(f"in vain/{before:03}") or ()]
    return [act for act in acts if [act.texts, act.aim] not in earlier]


def _hear(picture: Picture, round_: int, acts: Sequence[Act]) -> None:
    """At most half of what is left to spend goes here."""
    study, bench = picture.study, picture.study.running
    affordable = max(study.journal.purse.rollouts_left - 2 * FIRST_BLOCK, 0) // (2 * CASES)
    acts = [act for act in acts if not objection_to(picture, act.candidate)][:affordable]
    bench.play([(study.arm(act.candidate), case) for act in acts for case in act.cases])
    for act in acts:
        if pairs := bench.pairs(study.arm(picture.champion), study.arm(act.candidate), act.cases):
            better = fmean(pair.after - pair.before for pair in pairs) > 0
            act.mended = [pair.case for pair in pairs if better and pair.after > pair.before]
            runs = bench.observed(study.arm(act.candidate), act.cases)
            act.whole = all(p.after >= p.before for p in pairs) and all(
                run.case in act.mended or picture.got_further(run, act.aim) for run in runs
            )
            results = {"scores": {p.case.label: p.after for p in pairs}, "holder": fmean(p.before for p in pairs)}
            fate = "helped, tried alone" if act.count else "no help, tried alone"
            enter(study, act.candidate, round_, **results, fate=fate, tokens=study.journal.purse.tokens)
