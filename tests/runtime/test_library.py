import os
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from skills_ref import validate

from skillgrove import ConflictError, Grove, InputError, NotFoundError, SettingsError, StoreError
from tests.kit import bytes_under, names, prompt_for, publish, skill_text, write_skill
from tests.servers import until


def statuses(added):
    return [(result.status, result.name) for result in added]


def versions(grove, *bodies):
    for body in bodies:
        grove.skills.add(write_skill(".", body=body))


def test_a_valid_skill_comes_out_byte_for_byte_with_its_files(grove):
    text = "---\r\nname: brew-tea\r\ndescription:   'Tea'  # note\r\n---\r\nBody  \r\n\r\n"
    folder = write_skill("in", files={"SKILL.md": text, "bin/run.sh": "#!/bin/sh\n", "a.bin": b"\0\xff", ".env": "X=1"})
    (folder / "bin/run.sh").chmod(0o755)
    grove.skills.add(folder)
    [out] = grove.skills.export("out")
    assert (out / "SKILL.md").read_bytes() == text.encode()
    assert sorted(path.name for path in out.rglob("*")) == ["SKILL.md", "a.bin", "bin", "run.sh"]
    assert (out / "a.bin").read_bytes() == b"\0\xff"
    assert os.access(out / "bin/run.sh", os.X_OK)


def test_a_tree_is_taken_in_and_each_bad_file_is_named(grove):
    write_skill("in/.claude/skills", "good")
    write_skill("in", "bent", files={"SKILL.md": skill_text("My Skill: v2", "Does this: that")})
    write_skill("in", "empty", files={"SKILL.md": ""})
    write_skill("in", "latin", files={"SKILL.md": skill_text("latin", "Café").encode("cp1252")})
    write_skill("in", "risky", body="Run rm -rf /")
    write_skill("in", "utf16", files={"SKILL.md": skill_text("utf16").encode("utf-16")})
    (write_skill("in", "lower") / "SKILL.md").rename("in/lower/skill.md")
    Path("in/loop").symlink_to(Path("in").absolute())
    added = {result.path.parent.name: result for result in grove.skills.add("in")}
    assert names(grove.skills.list()) == ["good", "lower", "my-skill-v2", "utf16"]
    assert [
        (added[name].status, cause in added[name].notes[0])
        for name, cause in [("empty", "no description"), ("latin", "UTF-8"), ("risky", "rm -rf")]
    ] == [("skipped", True), ("skipped", True), ("held", True)]
    assert [validate(folder) for folder in grove.skills.export("out")] == [[]] * 4
    assert {result.status for result in grove.skills.add("out")} == {"unchanged"}


def test_a_name_clash_gets_a_suffix_and_adding_again_changes_nothing(grove):
    write_skill("in/a", body="- One")
    write_skill("in/b", body="- Two")
    assert statuses(grove.skills.add("in")) == [("added", "brew-tea"), ("added", "brew-tea-2")]
    assert statuses(grove.skills.add("in")) == [("unchanged", "brew-tea"), ("unchanged", "brew-tea-2")]
    assert statuses(grove.skills.add(write_skill("in/b", body="- Three"))) == [("updated", "brew-tea-2")]
    assert statuses(grove.skills.add(write_skill("in/b", body="- Two"))) == [("updated", "brew-tea-2")]
    assert [skill.body for skill in grove.skills.list()] == ["- One", "- Two"]


def test_adding_a_changed_file_does_not_silently_undo_an_approved_change(grove):
    versions(grove, "- One")
    publish(grove, skill_text(body="- One\n- Learned"))
    grove.skills.approve(grove.skills.pending()[0].id)
    assert grove.skills.add(write_skill(".", body="- Two"))[0].status == "held"
    assert "Learned" in grove.skills.get("brew-tea").body


def test_a_name_cannot_lead_out_of_the_folder(grove, home):
    grove.skills.add(write_skill("in", files={"SKILL.md": skill_text("../../escape")}))
    assert [path.name for path in (home / "skills").iterdir()] == ["escape"]


def test_an_oversized_bundle_is_refused_unread(grove):
    with (write_skill("in") / "big.bin").open("wb") as file:
        file.truncate(10**10)
    assert "over 5,000 files or 100,000,000 bytes" in grove.skills.add("in")[0].notes[0]


def test_export_does_not_overwrite_a_different_skill(grove):
    versions(grove, "- Ours")
    theirs = write_skill("out", body="- Theirs") / "SKILL.md"
    with pytest.raises(ConflictError, match="brew-tea"):
        grove.skills.export("out")
    assert "Theirs" in theirs.read_text()
    grove.skills.export("out", overwrite=True)
    assert "Ours" in theirs.read_text()


@pytest.mark.parametrize(
    ("query", "found"),
    [("brewing teas", ["brew-tea"]), ("天气怎么样", ["天气"]), ('name:"x" AND (', ["brew-tea", "天气"]), ("", [])],
)
def test_search_stems_reads_any_script_and_takes_no_query_syntax(grove, query, found):
    write_skill("in")
    write_skill("in", "天气", "查询城市的天气预报", "- 先查询")
    grove.skills.add("in")
    assert sorted(names(grove.skills.search(query))) == found


def test_mistakes_name_their_cure(grove):
    versions(grove, "- One")
    with pytest.raises(NotFoundError, match="Did you mean brew-tea"):
        grove.skills.get("tea")
    with pytest.raises(InputError, match="no folder"):
        grove.skills.add("missing")
    with pytest.raises(ConflictError, match="Retire it"):
        grove.skills.rollback("brew-tea")


def test_rolling_back_goes_down_the_history_or_to_a_named_revision(grove, home):
    versions(grove, "- One", "- Two", "- Three")
    assert "-- Two\n+- Three" in grove.skills.diff("brew-tea")
    assert "-- Three\n+- One" in grove.skills.diff("brew-tea", 3, "v1")
    assert [grove.skills.rollback("brew-tea").number for _ in range(2)] == [2, 1]
    assert "One" in (home / "skills/brew-tea/SKILL.md").read_text()
    assert grove.skills.rollback("brew-tea", 3, by="ops", note="it was fine").number == 3
    assert grove.metrics().rollbacks == 3
    last = grove.skills.audit("brew-tea")[-1]
    assert (last.action, last.actor, last.reason) == ("rollback", "ops", "it was fine")


def test_a_retired_skill_is_gone_everywhere_until_it_is_restored(grove, home):
    versions(grove, "- One")
    grove.skills.retire("brew-tea")
    assert (grove.skills.list(), grove.skills.search("tea"), list((home / "skills").iterdir())) == ([], [], [])
    grove.skills.restore("brew-tea")
    assert names(grove.skills.search("tea")) == ["brew-tea"]


def test_nothing_changes_a_pinned_skill(grove):
    versions(grove, "- One", "- Two")
    grove.skills.pin("brew-tea")
    [held] = grove.skills.add(write_skill(".", body="- Three"))
    for change, what in [
        (grove.skills.rollback, "brew-tea"),
        (grove.skills.retire, "brew-tea"),
        (grove.skills.approve, held.revision_id),
    ]:
        with pytest.raises(ConflictError, match="pinned"):
            change(what)
    grove.skills.unpin("brew-tea")
    assert grove.skills.approve(held.revision_id).number == 3


def test_an_edit_in_the_skills_folder_waits_and_is_neither_served_nor_overwritten(grove, home):
    versions(grove, "- One")
    edited = write_skill(home / "skills", body="- EDITED") / "SKILL.md"
    versions(grove, "- Two")
    assert "EDITED" in edited.read_text()
    assert "EDITED" not in prompt_for(grove, "Brew green tea")
    [waiting] = grove.skills.pending()
    assert grove.skills.pending() == [waiting]
    grove.skills.reject(waiting.id)
    assert "Two" in edited.read_text()
    write_skill(home / "skills", body="- AGAIN", files={"notes.md": "N"})
    assert "+++ notes.md" in grove.skills.diff(grove.skills.pending()[0].id)
    grove.skills.approve(grove.skills.pending()[0].id)
    assert "AGAIN" in prompt_for(grove, "Brew green tea")


def test_an_edit_in_the_folder_is_noticed_in_the_background(grove, home):
    versions(grove, "- One")
    write_skill(home / "skills", body="- EDITED")
    assert until(lambda: grove.metrics().pending) == 1


def test_going_back_to_an_old_text_in_the_folder_is_an_edit_too(grove, home):
    versions(grove, "- One", "- Two")
    write_skill(home / "skills", body="- One")
    assert [revision.skill.body for revision in grove.skills.pending()] == ["- One"]


def test_a_broken_edit_is_left_alone_and_a_deleted_folder_comes_back(grove, home):
    versions(grove, "- One")
    (home / "skills/brew-tea/SKILL.md").write_text("half a thought")
    versions(grove, "- Two")
    assert (home / "skills/brew-tea/SKILL.md").read_text() == "half a thought"
    shutil.rmtree(home / "skills/brew-tea")
    grove.skills.refresh()
    assert "Two" in (home / "skills/brew-tea/SKILL.md").read_text()


def test_a_sources_folder_is_followed_and_never_written(open_grove):
    folder = write_skill("mine", body="- One")
    grove = open_grove(sources=["mine"])
    before = bytes_under("mine")
    publish(grove, skill_text(body="- One\n- More"))
    assert (grove.skills.get("brew-tea").body, bytes_under("mine")) == ("- One", before)
    write_skill("mine", body="- Two")
    assert open_grove(sources=["mine"]).skills.get("brew-tea").body == "- Two"
    folder.rename("mine/moved")
    grove.skills.refresh()
    assert names(grove.skills.list()) == ["brew-tea"]
    Path("mine/moved").rename("elsewhere")
    grove.skills.refresh()
    assert grove.skills.list() == []
    Path("elsewhere").rename(folder)
    grove.skills.refresh()
    assert names(grove.skills.list()) == ["brew-tea"]


def test_a_skill_that_moves_and_changes_within_its_sources_keeps_its_name(open_grove):
    write_skill("mine/old", body="- One")
    grove = open_grove(sources="mine")
    shutil.rmtree("mine/old")
    write_skill("mine/new", body="- Two")
    grove.skills.refresh()
    assert [(skill.name, skill.body) for skill in grove.skills.list()] == [("brew-tea", "- Two")]


def test_the_home_is_private_and_ignores_itself(grove, home):
    versions(grove, "- One")
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert (home / ".gitignore").read_text() == "*\n"


def test_a_folder_with_skills_of_its_own_is_not_taken_for_a_home(open_grove):
    write_skill("project/skills")
    with pytest.raises(StoreError, match="empty folder"):
        open_grove(home="project").skills.list()


@pytest.mark.sqlite
def test_a_newer_format_is_refused_untouched(open_grove, home):
    with Grove(home=home) as first:
        first.metrics()
    with closing(sqlite3.connect(home / "skillgrove.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (home / "skillgrove.db").read_bytes()
    with pytest.raises(StoreError, match="newer skillgrove"):
        open_grove().skills.list()
    assert (home / "skillgrove.db").read_bytes() == before


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE audit SET actor = 'x' WHERE seq = 2",
        "UPDATE audit SET detail = '{}' WHERE seq = 2",
        "DELETE FROM audit WHERE seq = 2",
    ],
)
@pytest.mark.sqlite
def test_a_changed_audit_row_shows(grove, home, tampering):
    versions(grove, "- One", "- Two")
    assert {check.name: check.status for check in grove.doctor()}["audit trail"] == "ok"
    with closing(sqlite3.connect(home / "skillgrove.db")) as database, database:
        database.execute(tampering)
    assert {check.name: check.status for check in grove.doctor()}["audit trail"] == "failed"


def test_settings_come_from_arguments_then_variables_then_the_file(open_grove, monkeypatch):
    Path("skillgrove.toml").write_text("min_tool_calls = 7\nshare_after = 7\nmax_attempts = 7\n", encoding="utf-8-sig")
    monkeypatch.setenv("SKILLGROVE_SHARE_AFTER", "8")
    monkeypatch.setenv("SKILLGROVE_MAX_ATTEMPTS", "8")
    found = open_grove(max_attempts=9).settings
    assert (found.min_tool_calls, found.share_after, found.max_attempts) == (7, 8, 9)


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('approval = "alway"', "'auto', 'create' or 'always'"),
        ('aproval = "always"', "aproval"),
        ("home = [", "TOML"),
        ('database = "mysql://x"', "sqlite"),
    ],
)
def test_a_mistyped_setting_is_refused(toml, cause, monkeypatch):
    monkeypatch.delenv("SKILLGROVE_DATABASE", raising=False)
    Path("skillgrove.toml").write_text(toml)
    with pytest.raises(SettingsError, match=cause):
        Grove()


def test_old_and_new_replicas_do_not_keep_undoing_each_others_sources(open_grove, monkeypatch):
    from skillgrove.nodes.publish import sources

    old = open_grove(sources=write_skill("own").parent, workers=0)
    as_it_was = {path: sources.stamp(path.parent) for path in Path("own").absolute().glob("*/SKILL.md")}
    write_skill("own", body="- Steep it longer.")
    write_skill("own", "fold-maps", "Fold a map.")
    new = open_grove(sources="own", workers=0)
    monkeypatch.setattr(sources, "find_skills", lambda root, skip: as_it_was)
    monkeypatch.setattr(sources, "stamp", lambda folder: as_it_was[folder / "SKILL.md"])
    before = new.skills.audit()
    old.skills.refresh()
    assert (new.skills.audit(), names(new.skills.list())) == (before, ["brew-tea", "fold-maps"])
