import pytest
from hypothesis import given
from hypothesis import strategies as st
from skills_ref.parser import parse_frontmatter
from skills_ref.validator import validate_metadata

from skillgrove import InputError, Skill
from skillgrove.domain.names import alternatives, is_valid_name, skill_name
from tests.kit import skill_text

CLEAN = skill_text()
text = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\x00"))


def assert_valid(skill):
    fields, _ = parse_frontmatter(skill.portable_text)
    assert validate_metadata(fields) == []
    assert fields["name"] == skill.name
    return fields


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        "\n\n" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("---\n", "---  \n"),
        CLEAN.removeprefix("---\n"),
        CLEAN.replace("---\n", ""),
        CLEAN.replace("\n---\n", "\n"),
        "[SKILL]\n" + CLEAN,
        CLEAN.replace("name: ", "Name: ").replace("description: ", "Description:"),
        CLEAN.replace("name: ", "name:\t"),
        CLEAN.replace("name: brew-tea", "name: Brew Tea  # a comment"),
        CLEAN.replace("\ndescription", "\n\n# a comment\n\ndescription"),
        CLEAN.replace("of green", "of\n  green"),
        CLEAN.replace("description: ", "description: >-\n\t"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    skill, clean = Skill.parse(saved), Skill.parse(CLEAN)
    assert (skill.name, skill.description, skill.body) == (clean.name, clean.description, clean.body)
    assert_valid(skill)


@pytest.mark.parametrize(
    "typed",
    [
        "Use when: the build fails",
        "Before --- and after",
        "Fixes bug #123 for good",
        "2026-02-30",
        "no",
        "1.10",
        "[beta] Ship it",
        "[beta]",
        '"Quoted" start, plain end',
        "*Bold* claims & more",
        "@mentions and {braces}",
        "日本語の説明: 例",
    ],
)
def test_a_description_is_read_as_it_was_typed(typed):
    skill = Skill.parse(skill_text(description=typed))
    assert skill.description == typed
    assert Skill.parse(skill.portable_text).description == typed
    assert_valid(skill)


def test_braces_and_rules_in_a_body_are_kept():
    body = 'Send {"id": 1} and {{name}}.\n\n---\n\nname: not a field'
    assert Skill.parse(skill_text(body=body)).body == body


@pytest.mark.parametrize("body", ["# Title\n\nFirst.\n\n---\n\nSecond.", "First.\n\n---\n\nSecond."])
def test_a_rule_in_the_body_does_not_stand_in_for_a_missing_fence(body):
    skill = Skill.parse(f"---\nname: a\ndescription: B.\n\n{body}\n")
    assert (skill.description, skill.body) == ("B.", body)


def test_unknown_keys_are_kept_and_exported_under_metadata():
    skill = Skill.parse(CLEAN.replace("---\n\n", "version: 1.10\ntags: [a, b]\nmetadata:\n  version: x\n---\n\n"))
    assert skill.fields["tags"] == ["a", "b"]
    assert assert_valid(skill)["metadata"] == {"version": "x", "version_": "1.10", "tags": '["a", "b"]'}


def test_an_overlong_description_is_cut_for_export_and_not_lost():
    fields = assert_valid(Skill.parse(skill_text(description="word " * 300 + "end")))
    assert fields["metadata"]["description"].endswith("end")


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("# Only a heading\n", "no description"),
        ("---\ndescription: x\n---\n", "no name"),
        (CLEAN + "\x00", "not text"),
        (CLEAN + "x" * 1_000_000, "over 1,000,000 bytes"),
        (skill_text(description="x" * 70_000), "front matter is over"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_with_the_cause(bad, cause):
    with pytest.raises(InputError, match=cause):
        Skill.parse(bad)


def test_yaml_bombs_are_read_as_plain_text():
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    skill = Skill.parse(CLEAN.replace("---\n\n", f"{bomb}deep: {'[' * 20_000}\n---\n\n"))
    assert skill.fields["a59"] == "&a59 [*a58, *a58]"
    assert_valid(skill)


@given(name=text, description=text.filter(str.strip), body=text)
def test_all_that_we_write_is_valid_and_reads_back(name, description, body):
    skill = Skill.compose(name, description, body)
    assert skill.description == description.strip()
    assert skill.body == body.replace("\r\n", "\n").replace("\r", "\n").strip()
    assert_valid(skill)


@given(st.lists(st.sampled_from([*":#-'\"[]{}&*!|>\t\n\r ,", "\n  ", "---", "metadata", "license", "name", "x", "é"])))
def test_any_front_matter_is_refused_or_exported_valid(pieces):
    try:
        skill = Skill.parse(f"---\nname: a\ndescription: b{''.join(pieces)}\n---\nBody\n")
    except InputError:
        return
    assert_valid(skill)
    assert Skill.parse(skill.portable_text).digest == skill.digest


@given(text)
def test_any_title_gives_a_valid_name_that_stays_as_it_is(title):
    name = skill_name(title)
    assert is_valid_name(name)
    assert skill_name(name) == name


def test_names_in_any_script_stay_distinct():
    titles = [
        "天气查询",
        "订单退款",
        "погода",
        "किताब",
        "कातिब",
        "C++",
        "C#",
        "C",
        "🙂",
        "🙃",
        "x" * 70 + "a",
        "x" * 70 + "b",
    ]
    assert len({skill_name(title) for title in titles}) == len(titles)


def test_a_suffix_fits_the_longest_name():
    second = next(name for name in alternatives("x" * 64) if name != "x" * 64)
    assert second == "x" * 62 + "-2"
