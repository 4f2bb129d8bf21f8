"""The analysts, and the merging of what they propose."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain

from langchain_core.exceptions import ContextOverflowError
from langchain_core.utils.iter import batch_iterate
from pydantic import BaseModel

from skillgrove.domain.edits import one_line
from skillgrove.domain.errors import BudgetSpentError, ModelCallError, UnusableReplyError
from skillgrove.domain.evolve.candidates import Patch, Rule, consolidated, rules_of
from skillgrove.domain.evolve.faults import Cluster, Observed
from skillgrove.domain.evolve.passages import missing
from skillgrove.domain.evolve.screen import is_about_one_run
from skillgrove.domain.likeness import same_rule
from skillgrove.domain.transcript import transcript
from skillgrove.domain.words import clip, counted, single_spaced
from skillgrove.nodes.evolve.picture import Picture, picture_of
from skillgrove.nodes.evolve.state import Brief, EvolveState
from skillgrove.nodes.evolve.study import Study, study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_MOST_TRIED, _MOST_TOOLS, _RULE_CHARS = 3, 40, 600
_BRANCHES, _MANY_RULES = 12, 20


class Advice(BaseModel):
    rule: str


class _Group(BaseModel):
    rule: str
    numbers: list[int]


class Merged(BaseModel):
    merged: list[_Group]


def analyst(brief: Brief, services: Services) -> None:
    """Word one rule for one cluster. A rule that code refuses is sent back once."""
    study = study_of(brief, services)
    picture, journal, key = picture_of(brief, study), study.journal, f"patch/{brief['round']:03}/{brief['number']:06}"
    cluster = next((cluster for cluster in picture.clusters if cluster.id == brief["cluster"]), None)
    if cluster is None or journal.get(key):
        return
    shown = [picture.by_id[trace_id] for trace_id in brief["shown"]]
    rule, refused = "", None
    try:
        for _ in range(2):
            rule = _advice(picture, cluster, shown, brief, refused)
            refused = _objection(rule, picture, shown or cluster.members[:1])
            if not refused and is_about_one_run(rule, shown, cluster.members):
                refused = "it speaks of one run's request; write a method that fits every case"
            if not (rule and refused):
                break
    except BudgetSpentError as spent:
        journal.note("analysts", f"Some analysts were not asked: the budget's {spent.limit} ran out.")
        return
    except UnusableReplyError as error:
        journal.keep(f"unusable/{key}", str(error))
        return
    traces = brief["shown"][:1] if study.options.analysts == "each" else [run.trace.id for run in cluster.members]
    fields = {"cluster": cluster.id, "kind": cluster.fault.kind, "round": brief["round"], "shown": brief["shown"]}
    refused = refused if rule else "the analyst had nothing to propose"
    journal.keep(key, Patch.model_validate({**fields, "rule": rule, "traces": traces, "refused": refused}).model_dump())


def _advice(picture: Picture, cluster: Cluster, shown: list[Observed], brief: Brief, objection: str | None) -> str:
    study, succeeded = picture.study, cluster.fault.kind == "success"
    used = {call["name"] for run in cluster.members[:50] for call in run.answer.tool_calls}
    tools = sorted(picture.tools, key=lambda name: name not in used)[:_MOST_TOOLS]
    tried = _tried(study, cluster, brief["round"]) if shown else []  # a small model copies them
    values = {"tools": " ".join(picture.tools[name] for name in tools), "tried": tried}
    labels = ["A run that went well"] if succeeded else ["A run with the fault", "A run that went well"]
    room = study.services.settings.review_chars // 2
    while True:
        runs = [
            (label, _told(run, room // 2 // n)) for n, (label, run) in enumerate(zip(labels, shown, strict=False), 1)
        ]
        try:
            advice = study.journal.ask(
                "analyst",
                Advice,
                brief["round"],
                skill=clip(picture.champion.body, room // 2) if shown else "",
                runs=runs,
                success=succeeded,
                summary=cluster.fault.summary,
                objection=objection,
                **values,
            )
            return one_line(advice.rule)
        except ContextOverflowError as error:
            if (room := room // 2) < 1_000:
                raise ModelCallError(f"The model's context is too short to study a run: {error}") from error


def _told(run: Observed, chars: int) -> str:
    """Never with the expected answer, which could only be copied."""
    note = "" if run.trace.note.startswith("Expected:") else clip(single_spaced(run.trace.note), 400)
    return transcript(run.trace, chars) + (f"\nscorer: {note}" if note else "")


def _tried(study: Study, cluster: Cluster, round_: int) -> list[str]:
    """What has not cured this fault: in earlier runs, and in earlier rounds."""
    ledger = study.services.store.ledger.keyed(study.work.scope, [study.lesson_key(cluster.id)])
    patches = [p for p in study.journal.under("patch") if p["cluster"] == cluster.id and p["round"] < round_]
    texts = [*(lesson.text for lesson in ledger), *(patch["rule"] for patch in patches if not patch["refused"])]
    return [] if cluster.fault.kind == "success" else [*dict.fromkeys(texts)][-_MOST_TRIED:]


def _objection(rule: str, picture: Picture, shown: list[Observed]) -> str | None:
    if len(rule) > _RULE_CHARS:
        return "it is too long; write one or two sentences"
    if not missing([rule], picture.champion.body):
        return "the instructions say that already"
    if any(same_rule(rule, text) for text in picture.study.refused):
        return "a person has refused it"
    return picture.screen(shown).objection(rule)


def consolidate(state: EvolveState, services: Services) -> EvolveState:
    """Count the runs behind each rule. Many rules are merged by a model, a dozen at a time, as a tree."""
    study = study_of(state, services)
    journal, picture, round_ = study.journal, picture_of(state, study), state["round"]
    patches = [Patch.model_validate(patch) for patch in journal.under("patch")]
    unusable = journal.under(f"unusable/patch/{round_:03}")
    if unusable and not patches:
        raise ModelCallError(unusable[0])
    if unusable:
        journal.note(f"unusable{round_}", f"In round {round_}, {len(unusable)} analysts gave no usable reply.")
    # A rule of an earlier round may work now that the text around it has changed.
    current = {cluster.id for cluster in picture.clusters}
    rules = rules_of(p for p in sorted(patches, key=lambda p: -p.round) if p.cluster in current)
    with ThreadPoolExecutor(study.options.concurrency) as pool:
        while len(rules) > _MANY_RULES or (study.options.analysts == "each" and len(rules) > len(current)):
            batches = batch_iterate(_BRANCHES, sorted(rules, key=lambda rule: rule.clusters[0]))
            count, rules = len(rules), consolidated(chain.from_iterable(pool.map(partial(_merged, picture), batches)))
            if len(rules) > count * 0.9:
                break
    rules = [rule for rule in rules if missing([rule.text], picture.champion.body)]
    journal.keep(f"rules/{round_:03}", [rule.model_dump() for rule in rules])
    tell(f"  {counted(len(rules), 'rule')} from {counted(sum(patch.round == round_ for patch in patches), 'patch')}.")
    return {"rules": [rule.text for rule in rules], "briefs": []}


def _merged(picture: Picture, rules: Sequence[Rule]) -> list[Rule]:
    """A rule that the model leaves out, or merges badly, stays as it was."""
    left, merged = dict(enumerate(rules, 1)), []
    with suppress(BudgetSpentError, UnusableReplyError):
        for group in picture.study.journal.ask("merger", Merged, 0, rules=rules).merged if len(rules) > 1 else []:
            numbers, text = [n for n in dict.fromkeys(group.numbers) if n in left], one_line(group.rule)
            if len(numbers) > 1 and not _objection(text, picture, []):
                merged.append(Rule.merging(text, [left.pop(number) for number in numbers]))
    return [*merged, *left.values()]
