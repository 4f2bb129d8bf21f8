"""Make candidates of the rules: by edits, by deletions and by one rewrite, each under the cap."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from langchain_core.exceptions import ContextOverflowError
from pydantic import BaseModel

from skillgrove.domain import front_matter
from skillgrove.domain.errors import BudgetSpentError, UnusableReplyError
from skillgrove.domain.evolve.candidates import Candidate, Hearing, Rule, variations, wordings
from skillgrove.domain.evolve.faults import said_by_the_agent
from skillgrove.domain.evolve.passages import missing, passages
from skillgrove.domain.evolve.race import FIRST_BLOCK
from skillgrove.domain.evolve.report import Entrant
from skillgrove.domain.revision import deciding
from skillgrove.domain.words import counted, words
from skillgrove.nodes.evolve.picture import Picture, picture_of
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import Study, study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.publish import checks
from skillgrove.nodes.services import Services

_MOST_CONSIDERED = 200


class Instructions(BaseModel):
    instructions: str


def draft(state: EvolveState, services: Services) -> EvolveState:
    """Write the round's candidates. With nothing to run them on, only the two that the traces support."""
    study = study_of(state, services)
    picture, round_ = picture_of(state, study), state["round"]
    rules = [Rule.model_validate(rule) for rule in study.journal.get(f"rules/{round_:03}")]
    hearing = Hearing.model_validate(state["hearing"])
    if state["finishers"] and hearing.held and not hearing.needed:
        return {"field": []}
    best = hearing.helpful or next(iter(wordings(rules)), [])
    parent = _compacted(picture, picture.champion, best)
    if study.bench:
        edited = variations(parent, rules, hearing)
        count = min(study.options.candidates, max(study.journal.purse.rollouts_left // (3 * FIRST_BLOCK), 1))
    else:
        edited, count = iter([parent.changed("rules", add=best)] if best else []), 2
    rewritten = _rewritten(picture, parent, best) if best and round_ == 1 else iter(())
    drafts = islice(chain(islice(edited, min(3, max(count - 1, 1))), rewritten, edited), _MOST_CONSIDERED)
    tried = {
        entrant["id"]
        for entrant in study.journal.under("entrant")
        if entrant["round"] < round_ and "alone" not in entrant["fate"]
    }
    field: list[Candidate] = []
    for candidate in (candidate.within(study.room) for candidate in drafts):
        if candidate.body and candidate.id not in {*tried, picture.champion.id, study.original.id}:
            tried.add(candidate.id)
            objection = objection_to(picture, candidate)
            enter(study, candidate, round_, fate=f"refused: {objection}" if objection else "")
            field += [] if objection else [candidate]
            if len(field) == count:
                break
    tell(f"  {counted(len(field), 'candidate')}.")
    return {"field": [candidate.model_dump(mode="json") for candidate in field]}


def enter(study: Study, candidate: Candidate, round_: int, **results: object) -> None:
    """Put a candidate on record, or add to its record."""
    key = f"entrant/{round_:03}/{candidate.id}"
    old, new = ([passage.text for passage in passages(text.body)] for text in (study.original, candidate))
    fields = study.journal.get(key) or {
        "id": candidate.id,
        "origin": candidate.origin,
        "round": round_,
        "text": study.text_of(candidate).text,
        "added": missing(new, study.original.body),
        "removed": missing(old, candidate.body),
    }
    study.journal.keep(key, Entrant.model_validate({**fields, **results}).model_dump())


def objection_to(picture: Picture, candidate: Candidate) -> str | None:
    """What could never ship is not worth a rollout."""
    study = picture.study
    if not candidate.body:
        return "it has no instructions"
    if len(candidate.body) > study.room:
        return f"it is over the cap of {study.options.max_chars:,} characters"
    if candidate.frame != picture.champion.frame:
        shown = [
            picture.by_id[i] for patch in study.journal.under("patch") for i in patch["shown"] if i in picture.by_id
        ]
        if objection := picture.screen(shown).objection(candidate.body):
            return objection
    proposal = study.proposal(candidate)
    worst = deciding(checks.spec(proposal, study.services) + checks.safety(proposal, study.services))
    return worst.reason if worst and worst.status == "rejected" else None


def _rewritten(picture: Picture, parent: Candidate, rules: Sequence[str]) -> Iterator[Candidate]:
    findings = [
        {"summary": c.fault.summary, "runs": len(c.members)} for c in picture.clusters if c.fault.kind != "success"
    ]
    if parent.body and (body := _ask(picture.study, "rewriter", skill=parent.body, findings=findings, rules=rules)):
        yield _compacted(picture, Candidate(origin="rewrite", frame=body), [])


def _compacted(picture: Picture, candidate: Candidate, rules: Sequence[str]) -> Candidate:
    """With room for its best rule. A model shortens it, and should that fail, its last passages go."""
    study = picture.study
    room = study.room - min(sum(len(rule) + 16 for rule in rules[:1]), study.room // 2)
    if len(candidate.body) <= room:
        return candidate
    body = _ask(study, "compactor", skill=candidate.body, room=room)
    shorter = Candidate(origin="rewrite", frame=body) if body and not picture.screen([]).objection(body) else candidate
    ends = [passage.end for passage in passages(shorter.body) if passage.end <= room]
    return (
        shorter
        if len(shorter.body) <= room
        else Candidate(origin="rewrite", frame=shorter.body[: max(ends, default=0)])
    )


def _ask(study: Study, role: str, **values: object) -> str:
    """A body. The round goes on without one that cannot be had."""
    with suppress(BudgetSpentError, UnusableReplyError, ContextOverflowError):
        text = study.journal.ask(role, Instructions, 0, **{"room": study.room, **values}).instructions.strip()
        text = text.removeprefix("<instructions>").removesuffix("</instructions>").strip()
        return front_matter.split(text)[1].strip() if text.startswith("---") else text
    return ""


def best_supported(state: EvolveState, services: Services) -> EvolveState:
    """With no agent: the rewrite, if it takes in as many runs' rules as the plain additions do."""
    study = study_of(state, services)
    picture, field = picture_of(state, study), [Candidate.model_validate(each) for each in state["field"]]
    rules = [Rule.model_validate(rule) for rule in study.journal.get(f"rules/{state['round']:03}")]
    # Nothing was measured, so a person's passage may go only if the failures or their cures speak of it.
    said = Counter(word for run in picture.failures[:200] for word in words(said_by_the_agent(run)))
    at_issue = words(" ".join(state["rules"])) | {w for w in said if said[w] * 4 > len(picture.failures[:200])}

    def kept_safe(candidate: Candidate) -> Candidate:
        safe = candidate.restoring([text for text in study.lost_by(candidate) if len(words(text) & at_issue) < 2])
        return safe if len(safe.body) <= study.room else candidate

    def support(candidate: Candidate) -> tuple[int, bool]:
        has = words(candidate.body)
        taken = [rule for rule in rules if len(words(rule.text) & has) >= 0.6 * len(words(rule.text))]
        return len({trace for rule in taken for trace in rule.traces}), candidate.origin == "rewrite"

    if not field:
        return {"stopped": "the traces suggest no change"}
    chosen = max(field, key=support)
    for candidate in field:
        fate = f"{'chosen' if candidate is chosen else 'not chosen'}: {support(candidate)[0]:,} runs support it"
        enter(study, candidate, state["round"], fate=fate)
    return {"champion": kept_safe(chosen).model_dump(mode="json"), "stopped": None}


def can_run(state: EvolveState, services: Services) -> bool:
    return study_of(state, services).bench is not None
