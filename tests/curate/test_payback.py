import time

import pytest

from skillgrove.testing import ScriptedModel, lesson, tool_call
from tests.curate_kit import TEA, echo_agent, learned, lending_agent, live, prompt_on, question, teach_recipe
from tests.kit import CURE, busy, config, make_agent, say, track_parcel


def parcels(grove, codes, **values):
    agent = make_agent(grove)
    for code in codes:
        agent.invoke(say(f"Track parcel {code}"), config(thread_id=code, **values))
    grove.wait()


def test_savings_are_the_difference_that_the_traces_show(grove):
    teach_recipe(grove)
    before = [trace.tokens for trace in grove.traces.list()]
    for card in range(200, 208):
        lending_agent(grove).invoke(question(card))
    after = [trace.tokens for trace in grove.traces.list(limit=8)]
    [payback] = grove.skills.stats().skills
    assert (payback.uses, payback.without_it.runs, payback.basis) == (8, 5, "observed")
    assert payback.tokens_saved == round(8 * sum(before) / 5 - sum(after))


def test_learning_is_charged_to_the_skill_and_a_fruitless_review_to_the_total(open_grove):
    grove = open_grove(ScriptedModel(CURE, lesson()), workers=0)
    parcels(grove, range(4))
    spent = grove.metrics().tokens_today
    grove.learn(busy())
    stats = grove.skills.stats()
    assert (stats.skills[0].tokens_learning, stats.skills[0].paid_back) == (spent, None)
    assert stats.total.tokens_learning == grove.metrics().tokens_today > spent
    parcels(grove, range(10, 12))
    assert grove.skills.stats().skills[0].paid_back is False
    parcels(grove, range(20, 60))
    assert grove.skills.stats().skills[0].paid_back is True


def test_a_trial_shows_tokens_that_a_skill_only_adds_and_the_curator_flags_it(open_grove):
    grove = open_grove(trial_runs=60)
    learned(grove)
    live(grove, lambda _: 1, 62)
    [payback] = grove.skills.stats().skills
    assert (payback.basis, payback.paid_back, payback.with_it.success, payback.without_it.success) == (
        "trial",
        False,
        1,
        1,
    )
    assert payback.tokens_saved < 0
    assert "more tokens" in grove.curate().flags[0]


def test_unrelated_earlier_runs_are_not_what_a_skill_is_compared_with(grove):
    agent = echo_agent(grove)
    for thread, text in enumerate([TEA] * 3 + ["Write a long poem about the sea."] * 5):
        prompt_on(agent, thread, text)
    learned(grove)
    live(grove, None, 2)
    assert grove.skills.stats().skills[0].without_it.runs == 3


def test_figures_outlive_their_traces_but_not_a_forgotten_user(open_grove, monkeypatch):
    grove = open_grove(workers=0)
    learned(grove)
    for user in ("ana", "ben"):
        prompt_on(echo_agent(grove), user, user_id=user)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 40 * 86_400)
    grove.skills.refresh()
    assert (grove.traces.list(), grove.skills.stats().total.uses) == ([], 2)
    grove.forget(user_id="ana")
    assert grove.skills.stats().total.uses == 1


def four_calls(messages):
    done = sum(message.type == "tool" for message in messages)
    return tool_call("track_parcel", code=f"PX-{done}") if done < 4 else "Done."


@pytest.mark.parametrize("users", [False, True])
def test_like_runs_are_reviewed_together_and_ever_more_seldom(open_grove, users):
    reviewer = ScriptedModel(lesson())
    grove = open_grove(reviewer, workers=0)
    agent = make_agent(grove, ScriptedModel(four_calls))
    for number in range(30):
        agent.invoke(say(f"Check round {number}"), config(thread_id=number, user_id=number if users else None))
        grove.wait()
        grove.feedback(number, score=1)
        grove.wait()
    assert len(reviewer.requests) == 5
    assert "17 called track_parcel, and scored 1" in reviewer.prompts[-1]

    messages = agent.invoke(say("Check round 31"))["messages"]
    grove.wait()
    assert len(reviewer.requests) == 5
    grove.learn(messages)
    agent.invoke(say("Reconcile the customs declarations for hazardous freight"))
    grove.wait()
    grove.feedback(29, score=0, note="It took the wrong depot.")
    grove.wait()
    assert len(reviewer.requests) == 8


def test_a_run_that_followed_its_skill_is_not_even_queued(open_grove):
    reviewer = ScriptedModel(CURE)
    grove = open_grove(reviewer, trial_share=0)
    parcels(grove, [1])
    parcels(grove, range(2, 8))
    for thread in range(2, 8):
        grove.feedback(thread, score=1)
    assert (len(grove.jobs.list()), len(reviewer.requests)) == (1, 1)


def test_an_error_that_teaches_nothing_is_not_asked_about_for_ever(open_grove):
    reviewer = ScriptedModel(lesson())
    parcels(open_grove(reviewer), range(20))
    assert len(reviewer.requests) == 4


def test_a_policy_of_ones_own_is_followed_to_the_letter(open_grove):
    reviewer = ScriptedModel(lesson())
    grove = open_grove(reviewer, policy=lambda run: True)
    for number in range(6):
        make_agent(grove, ScriptedModel("Done."), [track_parcel]).invoke(say(f"Hello {number}"))
    grove.wait()
    assert len(reviewer.requests) == 6
