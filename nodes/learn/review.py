"""Have the model word what the run teaches."""

from langchain_core.exceptions import ContextOverflowError

from skillgrove.domain.diagnosis import diagnosis
from skillgrove.domain.draft import Draft, Drafting
from skillgrove.domain.errors import ModelCallError
from skillgrove.domain.lesson import Lesson
from skillgrove.domain.review import Cure, NewRules, Review
from skillgrove.domain.signals import Signals
from skillgrove.domain.transcript import transcript
from skillgrove.domain.words import clip, words
from skillgrove.nodes.consulting import ask
from skillgrove.nodes.learn.record import signals
from skillgrove.nodes.learn.state import LearnState
from skillgrove.nodes.learn.thrift import passed_over
from skillgrove.nodes.services import Services
from skillgrove.store.stored import StoredSkill

_MOST_LESSONS = 6
_RECENT_LESSONS = 200


def review(state: LearnState, services: Services) -> LearnState:
    """One short call for each overcome error, which sees nothing else of the run; and one for the run, if need be."""
    run, store = signals(state, services), services.store
    skills = store.revisions.all_servable(state["related"])
    drafting = Drafting(run, known=" ".join(skill.text for skill in skills))
    if state.get("draft") and not state["reviews"]:
        drafting.draft = Draft.model_validate(state["draft"])
    for recovery in run.recoveries:
        if recovery.key in state["errors"]:
            tried = [lesson for lesson in store.ledger.keyed(run.scope, [recovery.key]) if lesson.state == "live"]
            cure = ask(
                services,
                "cure",
                Cure,
                run.trace.id,
                state["reviews"],
                tool=recovery.tool,
                purpose=clip(run.trace.tools.get(recovery.tool, ""), 300),
                diagnosis=diagnosis(recovery),
                tried=tried,
                objections=state["objections"],
            )
            drafting.add_cure(cure, recovery, replaces=tried[-1].text if tried else "")
    if state["whole_run"]:
        noted = [*drafting.draft.lessons, *_near_lessons(services, run)]
        drafting.add_review(_review_run(state, services, run, skills, noted))
    return {"draft": drafting.draft.model_dump(mode="json"), "reviews": state["reviews"] + 1}


def _near_lessons(services: Services, run: Signals) -> list[Lesson]:
    """What waits, or was refused, on this subject. What is live shows in the skills."""
    subject = words(f"{run.trace.request} {' '.join(run.tools)}")
    # A rule that waits because of where it came from is not shown: the reviewer could pass it off as this run's.
    near = [
        lesson
        for lesson in services.store.ledger.visible(run.scope, _RECENT_LESSONS)
        if lesson.state not in ("live", "dropped")
        and lesson.basis in ("recovery", "run")
        and subject & words(lesson.text)
    ]
    return sorted(near, key=lambda lesson: -len(subject & words(lesson.text)))[:_MOST_LESSONS]


def _review_run(
    state: LearnState, services: Services, run: Signals, skills: list[StoredSkill], lessons: list[Lesson]
) -> NewRules:
    trace = run.trace
    served = {skill.name for skill in services.store.revisions.all_servable(trace.served)}
    # Only a run that was given a skill, and still went wrong, is evidence against it.
    may_change = run.troubled and any(skill.name in served for skill in skills)
    room = min(
        services.settings.review_chars, (services.require_model().profile or {}).get("max_input_tokens", 10**9) * 3 // 2
    )
    used = max([len(transcript(trace, room)), *(min(len(skill.body), room) for skill in skills)])
    for limit in (room, used // 2, used // 4, used // 8):
        shown = [
            {
                "name": s.name,
                "description": clip(s.description, 300),
                "body": clip(s.body, limit // len(skills)),
                "served": s.name in served,
            }
            for s in skills
        ]
        try:
            return ask(
                services,
                "reviewer",
                Review if may_change else NewRules,
                trace.id,
                state["reviews"],
                transcript=transcript(trace, limit),
                skills=shown,
                may_change=may_change,
                lessons=lessons,
                others=passed_over(services, run),
                tools={name: clip(text, limit // 80) for name, text in list(trace.tools.items())[:20]},
                outcome=run.outcome and {"score": run.outcome.score, "note": clip(run.outcome.note, limit // 10)},
                error=trace.error and clip(trace.error, 500),
                objections=state["objections"],
            )
        except ContextOverflowError:
            continue
    raise ModelCallError(
        "The run does not fit the model's context, even cut short. Use a larger model.", retryable=False
    )
