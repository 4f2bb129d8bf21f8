import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgrove import InputError, Recipe, Skill, Trace
from skillgrove.domain.recipes.calls import follow
from skillgrove.domain.recipes.mining import mine
from skillgrove.domain.recipes.recipe import RECIPE_KEY, Fixed
from skillgrove.domain.recipes.stretch import stretches
from skillgrove.domain.recipes.wording import as_skill, by_hand
from tests.curate_kit import READ_ONLY, lent
from tests.kit import run, step

CARDS = range(100, 110)


def found_in(traces, read_only=(*READ_ONLY, "a", "b", "c")):
    return [each.recipe for each in mine([s for trace in traces for s in stretches(trace, read_only)])]


def chain(request, *calls):
    return Trace(messages=run(request, *(step(name, json.dumps(result), **args) for name, args, result in calls)))


def test_a_call_for_each_item_of_a_list_is_found():
    [recipe] = found_in(map(lent, CARDS))
    assert by_hand(recipe) == "Call find_member, then get_loan with each of the loans."
    assert recipe.inputs == {"card": "string"}


@pytest.mark.parametrize(
    "traces",
    [
        [lent(card) for card in range(4)],
        [lent(7)] * 20,
        [lent(card, loans=[f"X{card * 13}"]) for card in CARDS],
        [lent(card, extra=[step("renew_card", card=card)]) for card in CARDS],
        [lent(card, loans=[f"X{card * 13}"] if card % 2 else None) for card in range(100, 140)],
    ],
    ids=["too few", "one run again and again", "values from nowhere", "a write between", "half contradict it"],
)
def test_no_recipe_is_admitted_from(traces):
    assert found_in(traces) == []


def test_a_tool_that_is_not_read_only_is_left_out():
    assert found_in(map(lent, CARDS), ["find_member"]) == []


def test_a_choice_that_takes_judgement_is_no_step():
    def picked(n):
        hits = [f"H{n}{place}" for place in range(6)]
        return chain(f"find {n}", ("a", {"q": n}, {"hits": hits}), ("b", {"id": hits[1 + n % 5]}, {}))

    assert found_in(map(picked, CARDS)) == []


def test_always_taking_the_first_hit_is_not_taken_for_each():
    def first(n):
        return chain(f"find {n}", ("a", {"q": n}, [{"id": n * 3}, {"id": n * 5}]), ("b", {"id": n * 3}, {}))

    [recipe] = found_in(map(first, CARDS))
    assert (recipe.steps[1].each, recipe.steps[1].args["id"].result) == (None, "a/0/id")


def test_steps_that_do_not_need_each_other_share_a_wave():
    def fork(n):
        result = {"left": f"l{n}", "right": f"r{n}"}
        return chain(f"go {n}", ("a", {"q": n}, result), ("b", {"x": f"l{n}"}, {}), ("c", {"x": f"r{n}", "q": n}, {}))

    [recipe] = found_in(map(fork, CARDS))
    assert [sorted(s.tool for s in wave) for wave in recipe.waves] == [["a"], ["b", "c"]]
    assert recipe.inputs == {"q": "integer"}


def test_two_jobs_that_begin_alike_get_a_recipe_each():
    def job(n, tool):
        return chain(f"go {n}", ("a", {"q": n}, {"ref": f"r{n}"}), (tool, {"x": f"r{n}"}, {}))

    recipes = found_in([job(n, "b" if n % 2 else "c") for n in range(100, 140)])
    assert sorted(sorted(recipe.tools) for recipe in recipes) == [["a", "b"], ["a", "c"]]


def test_a_steady_setting_is_kept_and_a_steady_id_is_not():
    def job(n):
        first = ("a", {"q": n, "account": "AC-99417", "detail": "full"}, {"ref": f"r{n}"})
        return chain(f"go {n}", first, ("b", {"x": f"r{n}", "account": "AC-99417", "limit": 20}, {}))

    [recipe] = found_in(map(job, CARDS))
    assert "99417" not in recipe.text
    assert set(recipe.inputs) == {"q", "account"}
    assert (recipe.steps[0].args["detail"], recipe.steps[1].args["limit"]) == (Fixed(value="full"), Fixed(value=20))


def test_keys_that_are_ids_and_lists_passed_whole_are_followed():
    def job(n):
        cards = {f"card_{n}{k}": {"ref": f"r{n}{k}"} for k in range(2)}
        return chain(f"go {n}", ("a", {"q": n}, {"cards": cards}), ("b", {"refs": [f"r{n}0", f"r{n}1"]}, {}))

    [recipe] = found_in(map(job, CARDS))
    assert recipe.steps[1].args["refs"].result == "a/cards/*/ref"


def test_a_recipe_comes_back_whole_from_its_skill():
    [recipe] = found_in(map(lent, CARDS))
    skill = Skill.parse(as_skill(recipe, ["due"]).text)
    assert Recipe.of(skill).model_dump() == recipe.model_dump()
    assert not skill.spec_problems


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("import os", "Invalid JSON"),
        ('{"steps": [{"id": "a", "tool": "a", "args": {"x": {"input": "y"}}}]}', "uses y"),
        ('{"steps": [{"id": "a", "tool": "a", "each": "a/*"}]}', "uses a"),
        ('{"steps": [{"id": "a", "tool": "a", "code": "1"}]}', "steps.0.code"),
    ],
)
def test_a_bad_recipe_names_its_fault(text, cause):
    with pytest.raises(InputError, match=cause):
        Recipe.of(Skill.compose("x", "y", "z", {RECIPE_KEY: text}))


KEYS = st.sampled_from(["loans", "id", "0", "*", "a/b"])
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(DATA)
def test_whatever_a_tool_returns_the_next_calls_are_typed_or_there_are_none(result):
    steps = [
        {"id": "a", "tool": "a"},
        {"id": "b", "tool": "b", "each": "a/loans/*", "args": {"x": {"result": "a/loans/*/id", "type": "string"}}},
    ]
    progress = follow(Recipe(steps=steps), {}, lambda wave, _: None if wave else {"loans": result})
    assert all(isinstance(call.args["x"], str) and call.args["x"] for call in progress.due)
    assert not (progress.stuck and progress.due)
