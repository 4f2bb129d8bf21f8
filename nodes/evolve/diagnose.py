"""Say how the best text so far fails, and brief the analysts."""

import random
from typing import Any

from langgraph.types import Send

from skillgrove.domain.errors import InputError
from skillgrove.domain.evolve.candidates import Patch
from skillgrove.domain.evolve.cures import stock_rule
from skillgrove.domain.evolve.faults import Cluster, contrast
from skillgrove.domain.evolve.report import Pattern
from skillgrove.domain.safety import scan_text
from skillgrove.domain.words import counted
from skillgrove.nodes.evolve.picture import Picture, picture_of
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_CONTRASTS, _COMMON = 200, 3


def diagnose(state: EvolveState, services: Services) -> EvolveState:
    """Read each failure's cause off its trace, and cluster the runs. No model is asked."""
    study = study_of(state, services)
    picture, journal = picture_of(state, study), study.journal
    if not picture.clusters and not study.bench and not (picture.failures or picture.successes):
        raise InputError('None of the traces has a score, or shows a fault. Add scores, or pass score="judge".')
    briefs = [
        brief
        for cluster in _worth_an_analyst(picture, state["round"])
        for brief in _briefs(cluster, picture, state["round"])
    ]
    for number, cluster in enumerate(picture.clusters):
        kind, _, summary = cluster.fault
        traces = [run.trace.id for run in cluster.members]
        pattern = Pattern(id=cluster.id, kind=kind, summary=summary, round=state["round"], traces=traces)
        journal.keep(f"finding/{state['round']:03}/{number:03}", pattern.model_dump())
        if rule := stock_rule(cluster, picture.usual_tool):
            patch = Patch(
                cluster=cluster.id, kind=kind, rule=rule, traces=traces, shown=[], round=state["round"], by="code"
            )
            patch.refused = "a person has refused it" if rule in study.refused else next(scan_text(rule), None)
            journal.keep(f"patch/{state['round']:03}/-{number:03}", patch.model_dump())
        tell(f"  {counted(len(traces), 'run')}: {summary}")
    # So that forgetting a stored trace takes this run's records with it.
    quoted = {run.trace.id for run in picture.failures} | {shown for brief in briefs for shown in brief["shown"]}
    services.store.threads.note_traces(study.thread_id, quoted)
    return {"findings": [cluster.fault.summary for cluster in picture.clusters], "briefs": briefs}


def _worth_an_analyst(picture: Picture, round_: int) -> list[Cluster]:
    """With a later round to come, a stray failure waits behind a common one, whose cure often mends it too."""
    if not picture.study.bench or picture.study.options.analysts == "each":
        return picture.clusters
    patches = picture.study.journal.under("patch")
    worded = {patch["cluster"] for patch in patches if patch["kind"] == "success" and patch["round"] < round_}
    common = any(len(cluster.members) >= _COMMON for cluster in picture.clusters if cluster.fault.kind != "success")
    return [c for c in picture.clusters if c.id not in worded and not (common and c.may_be_chance)]


def _briefs(cluster: Cluster, picture: Picture, round_: int) -> list[dict[str, Any]]:
    """Strong models do best with whole runs and small ones with the bare diagnosis, so a race gets both."""
    study, succeeded = picture.study, cluster.fault.kind == "success"
    chance = random.Random(f"{study.options.seed} {round_} {cluster.id}")
    each = study.options.analysts == "each"
    examples = cluster.members if each else [chance.choice(cluster.members)]
    others = picture.successes[:_CONTRASTS]
    views = [[run, *filter(None, [None if succeeded else contrast(run, others)])] for run in examples]
    if study.bench and not each:
        views = [[]] if succeeded else [[], *views]
    return [{"cluster": cluster.id, "shown": [run.trace.id for run in view]} for view in views]


def goes_on(state: EvolveState) -> bool:
    return not state["stopped"]


def fleet(state: EvolveState) -> list[Send] | str:
    """Every analyst sees the same, frozen skill."""
    shared = {key: state[key] for key in ("run_id", "request", "round", "champion")}
    sent = [Send("analyst", {**shared, **brief, "number": number}) for number, brief in enumerate(state["briefs"])]
    return sent or "consolidate"
