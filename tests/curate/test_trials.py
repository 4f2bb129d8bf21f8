import random
from statistics import median

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from skillgrove import ConflictError
from skillgrove.domain.trial import weigh
from skillgrove.testing import ScriptedModel, lesson, tool_call
from tests.curate_kit import TEA, echo_agent, learned, live, prompt_on
from tests.kit import CURE, config, make_agent, names, recovered, run, say, write_skill

COOL, BOIL = "Let the water cool", "Boil it hard"


def neutral(_):
    return 0.5


def share(prompts, text=COOL):
    return sum(text in prompt for prompt in prompts) / len(prompts)


def trial_of(grove, name="brew-tea"):
    return grove.skills.stats(name).skills[0].trial


def decided_after(seed, served, withheld, most=500):
    chance, threads = random.Random(seed), []
    for count in range(1, most + 1):
        arm = chance.random() < 0.5
        threads.append((arm, float(chance.random() < (served if arm else withheld))))
        if count % 25 == 0 and (verdict := weigh(threads, 0.5).verdict):
            return verdict, count
    return None, most


def test_the_test_finds_harm_soon_and_seldom_finds_what_is_not_there():
    harmful = [decided_after(seed, 0.5, 0.7) for seed in range(30)]
    assert median(count for _, count in harmful) <= 250
    assert "proven" not in dict(harmful)
    assert sum(decided_after(seed, 0.6, 0.6)[0] is not None for seed in range(30)) <= 3


def test_with_no_outcomes_nothing_is_withheld_and_the_figures_are_observations(grove):
    learned(grove)
    assert share(live(grove, None, 20)) == 1
    grove.curate()
    assert share(live(grove, None, 20, start=20)) == 1
    stats = grove.skills.stats()
    assert (stats.skills[0].trial, stats.skills[0].basis) == (None, "observed")
    assert "shows no cause" in str(stats)


def test_a_harmful_new_skill_is_retired_with_its_evidence(grove):
    learned(grove)
    live(grove, lambda prompt: float(COOL not in prompt), 60)
    assert grove.skills.list() == []
    last = grove.skills.audit("brew-tea")[-1]
    assert (last.action, last.actor) == ("retire", "trial")
    assert all(part in last.reason for part in ("0% in", "100% in", "against"))
    grove.skills.restore("brew-tea")
    assert share(live(grove, neutral, 12, start=100)) == 1


def test_a_harmful_revision_gives_way_to_the_one_before(grove):
    learned(grove)
    learned(grove, f"- {BOIL}.")
    prompts = live(grove, lambda prompt: float(COOL in prompt), 60)
    assert all((COOL in prompt) != (BOIL in prompt) for prompt in prompts[:12])
    assert COOL in grove.skills.get("brew-tea").body


def test_a_helpful_revision_is_proven_and_then_reaches_old_threads_too(grove):
    revision = learned(grove)
    agent = echo_agent(grove, checkpointer=InMemorySaver())
    prompts = live(grove, lambda prompt: float(COOL in prompt), 60, agent=agent)
    assert (trial_of(grove).state, grove.skills.revision(revision).provisional) == ("proven", False)
    left_out = next(number for number, prompt in enumerate(prompts) if COOL not in prompt)
    assert COOL in prompt_on(agent, f"thread-{left_out}")


def test_a_thread_keeps_its_draw_at_every_turn_and_in_every_process(open_grove):
    grove, other = open_grove(), open_grove()
    learned(grove)
    live(grove, neutral, 1, start=999)
    agent = echo_agent(grove, checkpointer=InMemorySaver())
    first = [COOL in prompt for prompt in live(grove, None, 60, agent=agent)]
    assert 12 < sum(first) < 48
    assert [COOL in prompt for prompt in live(grove, None, 60, agent=agent)] == first
    assert [COOL in prompt for prompt in live(other, None, 60)] == first


def test_without_a_thread_id_the_messages_carry_the_draw(grove):
    learned(grove)
    live(grove, neutral, 1)
    agent, seen = echo_agent(grove), set()
    for _ in range(25):
        messages = agent.invoke(say(TEA))["messages"]
        again = agent.invoke({"messages": [*messages, ("user", TEA)]})["messages"]
        seen.add((COOL in messages[-1].text, COOL in again[-1].text))
    assert seen == {(True, True), (False, False)}


def test_a_withheld_skill_cannot_be_loaded_either(grove):
    learned(grove)
    live(grove, neutral, 1)
    seen = set()
    for thread in range(25):
        model = ScriptedModel(tool_call("skill_load", name="brew-tea"), "Done.")
        make_agent(grove, model).invoke(say(TEA), config(thread_id=thread))
        seen.add((COOL in model.prompts[0], COOL in model.requests[1][-1].text))
    assert seen == {(True, True), (False, False)}


def test_a_trial_ends_after_its_runs(open_grove):
    grove = open_grove(trial_runs=20)
    learned(grove)
    assert share(live(grove, neutral, 21)) < 1
    assert trial_of(grove).state == "undecided"
    assert share(live(grove, neutral, 15, start=50)) == 1


def test_outcomes_that_come_after_its_end_still_decide(open_grove):
    grove = open_grove(trial_runs=60)
    learned(grove)
    live(grove, neutral, 1, start=999)
    prompts = live(grove, None, 60)
    assert trial_of(grove).state == "undecided"
    for thread, prompt in enumerate(prompts):
        grove.feedback(f"thread-{thread}", score=float(COOL not in prompt))
    assert grove.skills.list() == []


@pytest.mark.parametrize("how", ["wrote", "approved", "approves in the trial", "pins in the trial", "no trials"])
def test_nothing_is_withheld_that_a_person(open_grove, tmp_path, how):
    grove = open_grove(**{"approved": {"approval": "always"}, "no trials": {"trial_share": 0}}.get(how, {}))
    if how == "wrote":
        grove.skills.add(write_skill(tmp_path / "own"))
    else:
        revision = learned(grove)
        live(grove, neutral, 2, start=999)
        if how.startswith("approve"):
            grove.skills.approve(revision)
        elif how.startswith("pins"):
            grove.skills.pin("brew-tea")
    assert share(live(grove, neutral, 15)) == 1


def test_another_process_starts_no_trial_for_an_application_that_holds_none(open_grove):
    application = open_grove(trial_share=0)
    learned(application)
    live(application, neutral, 2)
    live(application, None, 2, start=2)
    assert (open_grove().curate().trials, trial_of(open_grove())) == ([], None)


def test_what_a_user_asked_for_is_not_kept_from_them(open_grove):
    grove = open_grove(ScriptedModel(lesson(f"{COOL} for green tea.", name="brew tea", description=TEA)))
    grove.learn(run("From now on, always let the water cool for green tea."), user_id="ana")
    agent = echo_agent(grove)
    for thread in range(12):
        assert COOL in prompt_on(agent, thread, user_id="ana")
        grove.feedback(thread, score=1)


def test_runs_that_are_not_recorded_take_no_part(grove):
    learned(grove)
    live(grove, neutral, 1)
    assert share(live(grove, None, 15, agent=echo_agent(grove, serving={"learn": False}))) == 1


def test_a_revision_built_on_one_in_trial_answers_for_both(grove):
    learned(grove)
    live(grove, neutral, 3, start=999)
    learned(grove, f"- {COOL} first.\n- {BOIL}.")
    live(grove, lambda prompt: float(COOL not in prompt), 60)
    assert grove.skills.list() == []


def waiting_candidate(open_grove, **options):
    grove = open_grove(ScriptedModel(CURE), workers=0, trial_runs=60, **options)
    return grove, grove.learn(recovered(), outcome=0).revision


def track(grove, score, threads):
    agent, served = echo_agent(grove), []
    for thread in range(threads):
        served.append("PX-" in prompt_on(agent, f"parcel-{thread}", "Track parcel 17"))
        grove.feedback(f"parcel-{thread}", score=score(served[-1]))
    return served


def test_a_candidate_enters_a_trial_only_when_allowed_and_can_be_proven(open_grove):
    grove, candidate = waiting_candidate(open_grove)
    track(grove, float, 2)
    grove.curate()
    assert grove.skills.list() == []
    grove.skills.trial(candidate.id, by="ana")
    assert not all(track(grove, float, 60))
    assert (trial_of(grove, candidate.name).state, names(grove.skills.list())) == ("proven", [candidate.name])


def test_a_candidate_that_is_not_proven_goes_back_to_wait(open_grove):
    grove, candidate = waiting_candidate(open_grove, trial_pending=True)
    assert grove.curate().trials == []
    track(grove, neutral, 1)
    assert len(grove.curate().trials) == 1
    assert any(track(grove, neutral, 62))
    assert (grove.skills.list(), grove.skills.revision(candidate.id).status) == ([], "pending_eval")
    assert grove.curate().trials == []
    with pytest.raises(ConflictError, match="has had its trial"):
        grove.skills.trial(candidate.id)
