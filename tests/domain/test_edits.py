import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgrove import ConflictError, Skill
from skillgrove.domain.edits import Edit, apply_edits, inverse, rules

BODY = (
    "# Title\n\nIntro  \n\n## Steps\n\n1. Open it.\n2. Read it\n   slowly.\n\n"
    "```\n- not a rule\n## Nor a heading\n```\n\n## Notes\n\n* One\n"
)
rule = st.text("abc {}#`*", min_size=1).map(lambda text: " ".join(f"do {text}".split()))
lines = st.lists(st.sampled_from(["## Rules", "### Sub", "# T", "- one", "* two", "3. three", "  more", "", "prose  "]))


def test_rules_are_list_items_outside_code():
    assert rules(BODY) == ["Open it.", "Read it slowly.", "One"]


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (Edit(op="add_rule", section="notes", text="Two"), "* One\n", "* One\n* Two\n"),
        (Edit(op="add_rule", text="- New\nrule"), "* One\n", "* One\n\n## Rules\n\n- New rule\n"),
        (Edit(op="replace_rule", target="Read it slowly.", text="Skim."), "Read it\n   slowly.", "Skim."),
        (Edit(op="remove_rule", target="1. Open it."), "1. Open it.\n", ""),
        (Edit(op="replace_section", section="Notes", text="None."), "* One", "None."),
        (Edit(op="remove_section", section="Notes"), "## Notes\n\n* One\n", ""),
    ],
)
def test_an_edit_changes_only_what_it_names(edit, old, new):
    assert apply_edits(BODY, [edit]) == BODY.replace(old, new)


@pytest.mark.parametrize("edit", [Edit(op="remove_rule", target="not a rule"), Edit(op="remove_section", section="X")])
def test_a_missing_target_is_refused(edit):
    with pytest.raises(ConflictError):
        apply_edits(BODY, [edit])


@given(lines, rule, st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_adding_keeps_every_line_and_can_be_undone(parts, text, newline, ends):
    head = newline.join(["---", "name:   a  # kept", "description: b", "---", ""])
    skill = Skill.parse(head + newline.join(["Intro", *parts]) + newline * ends)
    add = Edit(op="add_rule", text=text)
    edited = skill.edited([add])
    remaining = iter(edited.text.splitlines())
    assert all(line in remaining for line in skill.text.splitlines())
    assert edited.text.startswith(head)
    assert sorted(rules(edited.body)) == sorted([*rules(skill.body), text])
    assert rules(edited.edited([inverse(add)]).body) == rules(skill.body)
