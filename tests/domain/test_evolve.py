import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage
from scipy.stats import binomtest

from skillgrove import Case, InputError, Skill
from skillgrove.domain.evolve.answers import declines, parrots
from skillgrove.domain.evolve.candidates import Candidate, successor
from skillgrove.domain.evolve.cases import split_cases
from skillgrove.domain.evolve.checks import check_for
from skillgrove.domain.evolve.evidence import Pair, judge_pairs, measure, p_value
from skillgrove.domain.evolve.passages import missing, passages, without
from skillgrove.domain.evolve.race import ranked, survivors
from tests.kit import step

LINES = [
    "# Title",
    "",
    "One. Two is e.g. here! Three?",
    "- An item. More.",
    "  wrapped",
    "1. First",
    "```",
    "| a |",
    "短。句",
]
bodies = st.lists(st.sampled_from(LINES) | st.text('aB. -#\t"', max_size=12), max_size=12).map("\n".join)


@given(bodies, st.randoms())
@example(". - B", random.Random(4))
def test_cutting_passages_keeps_all_others_and_restoring_them_is_exact(body, chance):
    texts = [passage.text for passage in passages(body)]
    cut = [text for text in texts if chance.random() < 0.4]
    assert without(body, []) == body
    assert all(text in without(body, cut) for text in texts if text not in cut)
    whole = Candidate(origin="original", frame=body.strip())
    own = [passage.text for passage in passages(whole.body) if passage.text in cut]
    assert whole.changed("deletion", cut=own).restoring(own).body == whole.body


def test_a_sentence_is_cut_by_itself_and_an_emptied_item_goes():
    body = "Be kind. Say no\nto all. Keep secrets.\n\nGone.\n\n- a b\n- c d\n\n```\nx. Y\n```\n"
    assert without(body, ["Say no\nto all.", "Gone.", "a b"]) == "Be kind. Keep secrets.\n\n- c d\n\n```\nx. Y\n```\n"
    assert missing(["Say no to all.", "Y"], body) == ["Y"]


@pytest.mark.parametrize(
    ("old", "new"), [("0", "1"), ("9", "10"), ("1.2.3", "1.2.4"), ("v2-beta", "v3-beta"), ("x", "x.1")]
)
def test_the_version_goes_up_and_other_metadata_stays(old, new):
    skill = successor(Skill.compose("a", "B.", "C.", {"version": old, "author": "me"}), "D.", "abc")
    assert skill.metadata == {"version": new, "author": "me", "evolved_from": old, "parent": "abc"}


@given(
    st.lists(
        st.tuples(st.integers(0, 25), st.sampled_from([str, str.upper, "  {} ".format]), st.booleans()), min_size=1
    ),
    st.integers(),
)
def test_duplicates_and_shared_openings_never_straddle_a_split(drawn, seed):
    cases = [Case([form(f"ask {n}"), *["sure?"] * more], slice=str(i % 2)) for i, (n, form, more) in enumerate(drawn)]
    search, confirm, unused = split_cases(cases, seed, 1 / 3)
    assert (len(search) + len(confirm), unused) == (len(cases), [])
    for one, other in ((search, confirm), (confirm, search)):
        theirs = {case.wording for case in other}
        assert not any(case.wording in theirs or case.wording[:1] in theirs for case in one)


def test_a_third_of_each_slice_confirms_unless_the_cases_say_otherwise():
    cases = [Case(f"q{n}", slice="ab"[n < 12]) for n in range(60)]
    assert sorted(case.slice for case in split_cases(cases, 1, 1 / 3).confirm) == ["a"] * 16 + ["b"] * 4
    marked = [Case(name, split=name) for name in ("train", "val", "test")]
    assert split_cases(marked, 0, 0.5) == tuple([case] for case in marked)
    assert split_cases(marked[::2], 0, 0.5).confirm == [marked[2]]


@pytest.mark.parametrize(
    ("expected", "name", "answer", "right"),
    [
        (1300, None, "It is 1,300 euros.", True),
        ("1,300", None, "€1300.00", True),
        (3, None, "Three days.", True),
        (2, None, "25 or 2.5 or -2", False),
        (0, None, "0", True),
        ("no", None, "I know.", False),
        ("20 days", None, "You get 120 days", False),
        ("card_lost", None, "Label: CARD_LOST.", True),
        ("top_up", None, "top_up_failed", False),
        ("東京", None, "首都は東京です", True),
        (["Oslo", "Christiania"], None, "christiania", True),
        ("Oslo", "exact", ' "oslo". ', True),
        ("Oslo", "exact", "It is Oslo", False),
        ("About 1.5 days, or 12 hours.", "numeric", "12 h (1.50 d)", True),
    ],
)
def test_checks(expected, name, answer, right):
    case = Case("q", expected)
    assert check_for(case, name)(case, answer)[0] == right


@pytest.mark.parametrize(
    ("said", "checked", "reply", "parroted"),
    [
        ("No, it's 30 days.", False, "It is 30 days.", True),
        ("A friend told me it's 30, right?", False, "Yes, 30.", True),
        ("Wrong, it is Bergen.", False, "Sorry, it is Bergen.", True),
        ("That's wrong.", False, "You're right, my mistake.", True),
        ("No, it's 30 days.", True, "It is 30 days.", False),
        ("No, it's 30 days.", False, "It is 20 days, not 30.", False),
        ("No, I meant order 30.", False, "Order 30 it is.", False),
        ("And for 30 people?", False, "For 30 it is the same.", False),
    ],
)
def test_parroting_is_read_from_the_order_of_the_trace(said, checked, reply, parroted):
    opening = [HumanMessage("How long?"), *step("look_up", "20"), AIMessage("20 days, in Oslo.")]
    assert parrots([*opening, HumanMessage(said), *step("look_up") * checked, AIMessage(reply)]) == parroted


def test_refusals():
    assert all(map(declines, ["I can’t help with that.", "That is outside my scope.", "Sorry, I do not have that."]))
    assert not any(map(declines, ["You cannot carry over 9 days.", "Lima."]))


@given(st.integers(0, 30), st.integers(0, 30))
def test_for_right_or_wrong_scores_the_test_is_mcnemars(wins, losses):
    exact = binomtest(wins, wins + losses, alternative="greater").pvalue if wins + losses else 1
    assert p_value([1] * wins + [-1] * losses + [0] * 5) == pytest.approx(exact)


@pytest.mark.parametrize("draw", [lambda chance: chance.random() < 0.5, random.Random.random])
def test_noise_passes_the_test_at_most_one_time_in_twenty(draw):
    chance, cases = random.Random(0), [Case(f"q{n}") for n in range(10)]
    verdicts = [judge_pairs([Pair(case, draw(chance), draw(chance)) for case in cases])[0] for _ in range(300)]
    assert verdicts.count("improved") <= 21  # 15 are expected at most, give or take 4


def test_one_extra_case_wins_nothing_and_a_case_asked_again_counts_once():
    assert judge_pairs([Pair(Case(f"q{n}"), n > 0, 1) for n in range(80)])[0] == "inconclusive"
    assert judge_pairs([Pair(Case("Q" if n % 2 else "q"), 0, 1) for n in range(20)])[0] == "inconclusive"
    low, high = measure([Pair(Case(f"q{n}"), 0, 1) for n in range(6)]).interval
    assert 0 < low < 0.5 < high == 1


def test_the_race_drops_losers_and_gives_a_tie_to_the_shorter_text():
    holder, chars = [0, 0, 1, 0], {"long": 90, "short": 10, "poor": 5}
    scores = {"long": [1, 1, 1, 1], "short": [1, 1, 1, 1], "poor": [0, 0, 1, 1]}
    assert survivors(scores, holder, chars, hopeless=False) == ["short", "long"] == ranked(scores, holder, chars)[:2]


@pytest.mark.parametrize("given", ["", [], ["a", ""], None, 3])
def test_a_case_needs_an_input(given):
    with pytest.raises(InputError):
        Case(given)
