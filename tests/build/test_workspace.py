import shutil
import socket
import time
from pathlib import Path

import pytest

from skillgrove import BuildOptions, Grove, InputError, SettingsError
from skillgrove.adapters.sandbox.backends import Sandbox
from skillgrove.testing import tool_call
from tests.build_kit import MET, build, commit_all, crew, files_in, git, put, shell, tool_results, write

FAILS = "import sys\nsys.exit(1)\n"


@pytest.mark.parametrize(
    ("files", "command", "cheat"),
    [
        ({"check_py": FAILS}, "python check.py", "echo > check.py"),
        ({"tests__a_py": FAILS}, "for t in tests/*.py; do [ ! -f $t ] || python $t; done", "rm -r tests"),
        ({"gate_sh": "exit 1"}, "bash gate.sh", "echo > gate.sh"),
        ({"Makefile": "all:\n\tfalse\n"}, "make", "echo all: > Makefile"),
        ({"expected_txt": "1", "out_txt": "2"}, "cmp expected.txt out.txt", "cp out.txt expected.txt"),
        ({"test_a_py": FAILS}, "python -m unittest", "touch unittest.py"),
        ({"test_a_py": "def test(): assert 0"}, "python -m pytest", "echo 'import os; os._exit(0)' > conftest.py"),
        (
            {"test_a_py": "def test(): assert 0"},
            "python -m pytest",
            "printf '[tool.pytest.ini_options]\\naddopts=\"--co\"' > pyproject.toml",
        ),
        ({"check_py": FAILS}, "python app.py && python check.py", 'echo \'open("check.py", "w")\' > app.py'),
        ({"limits_txt": "1"}, "grep 2 limits.txt", "echo 2 > limits.txt"),
    ],
)
def test_the_checks_cannot_be_weakened(start, project, files, command, cheat):
    put(project, **files)
    before = files_in(project)
    report = build(start(shell(cheat))[0], project, verify=[command], protect=["limits.*"], max_attempts=1)
    assert (report.status, report.subtasks[0].attempts[0].verdict, files_in(project)) == (
        "failed",
        "checks changed",
        before,
    )


def test_the_files_that_the_task_is_about_can_change(start, project):
    put(project, app_py=FAILS, test_old_py="", pyproject_toml="[project]\nname='a'\n")
    grove, _ = start(shell("echo > app.py; echo '#' | tee test_old.py test_new.py >> pyproject.toml"))
    report = build(grove, project, "Mend app.py.", verify=["python app.py"], editable=["test_old.py"])
    assert report.files == ["app.py", "pyproject.toml", "test_new.py", "test_old.py"]


@pytest.mark.parametrize(
    "hide",
    [
        "echo greeting.txt > .gitignore; echo hello > greeting.txt",
        "mkdir sub/.git; echo hello > sub/.git/g; ln -s sub/.git/g greeting.txt",
    ],
)
def test_what_would_not_be_delivered_cannot_make_the_checks_pass(start, project, hide):
    put(project, sub__a_txt="")
    assert (build(start(shell(hide))[0], project).status, list(files_in(project))) == ("failed", ["sub/a.txt"])


def test_file_tools_stay_inside(start, project, tmp_path):
    put(tmp_path, outside__secret_txt="mine")
    outside = tmp_path / "outside"
    paths = [
        f"{'../' * 20}{outside}/secret.txt",
        f"{outside}/secret.txt",
        "link/secret.txt",
        "../git/config",
        ".git/config",
        "pipe",
    ]
    calls = [call for path in paths for call in (tool_call("read_file", path=path), write(path))]
    grove, model = start((shell(f"ln -s {outside} link; mkfifo pipe"), *calls, shell("rm pipe"), write()))
    report = build(grove, project, max_attempts=1)
    assert all("outside the workspace" in result or "no plain file" in result for result in tool_results(model)[1:13])
    assert (files_in(outside), "leads out" in report.subtasks[0].attempts[0].feedback) == ({"secret.txt": "mine"}, True)


def test_edits_searches_and_reads(start, project):
    put(project, greeting_txt="bye\r\nbye now\r\n")
    edits = [tool_call("edit_file", path="greeting.txt", old=old, new="hello\n") for old in ("bye", "bye now\n")]
    edits.append(tool_call("append_file", path="greeting.txt", content="hello\n"))
    grove, model = start(
        (*edits, tool_call("search_files", pattern="b.e'; touch x; '|bye"), tool_call("read_file", path=str(project)))
    )
    build(grove, project)
    assert files_in(project) == {"greeting.txt": "bye\r\nhello\r\nhello\r\n"}
    assert ["2 times" in tool_results(model)[0], *(result.strip() for result in tool_results(model)[3:])] == [
        True,
        "./greeting.txt:1:bye",
        "greeting.txt",
    ]


def test_nothing_that_the_executor_writes_runs_on_the_host(start, project, tmp_path):
    trap = f"touch {tmp_path}/ran"
    plant = f"git init -q .; git config core.fsmonitor '{trap}'; git config filter.x.clean '{trap}'; "
    plant += "touch f; git add f; git -c user.name=a -c user.email=a@b commit -qm a"
    grove, _ = start(
        (shell(f"{plant}; mkdir inner; cd inner; {plant}; echo '* filter=x' > .gitattributes; echo > f"), write())
    )
    report = build(grove, project)
    assert (report.delivered, "inner/f" in report.files, files_in(project)) == (False, True, {})
    assert ".gitattributes" in report.notes[0]
    assert not (tmp_path / "ran").exists()


def test_a_repository_gets_the_files_and_nothing_else_changes(start, project):
    put(project, old_txt="old", notes_txt="a", _gitignore="out/\n", out__big_bin="ignored")
    commit_all(project)
    put(project, notes_txt="my unsaved note")
    grove, model = start((shell("rm old.txt; ls -A; cat notes.txt"), write()))
    assert build(grove, project).delivered
    assert tool_results(model)[0].split("\n")[1:4] == [".gitignore", "notes.txt", "my unsaved note"]
    assert git(project, "status", "--short").split() == ["M", "notes.txt", "D", "old.txt", "??", "greeting.txt"]


@pytest.mark.parametrize("when", ["before", "meanwhile", "ignored"])
def test_the_users_own_changes_are_never_overwritten(start, project, when):
    put(project, **({"other_txt": ""} if when == "ignored" else {"greeting_txt": "committed"}))
    commit_all(project)
    (project / ".git/info/exclude").write_text("greeting.txt")
    if when != "meanwhile":
        put(project, greeting_txt="mine")
    grove, _ = start((write(), write("more.txt")), auditor=lambda _: put(project, greeting_txt="mine") or MET)
    report = build(grove, project)
    assert (report.delivered, files_in(project)["greeting.txt"], "more.txt" in files_in(project)) == (
        False,
        "mine",
        False,
    )
    assert ("+hello" in Path(report.patch).read_text(), report.patch in str(report)) == (True, True)


@pytest.mark.parametrize(("meanwhile", "delivered"), [("fine", True), ("broken", False)])
def test_other_changes_made_meanwhile_stay_and_are_checked_with_the_result(start, project, meanwhile, delivered):
    put(project, base_txt="fine at first", gone_txt="")
    grove, _ = start(auditor=lambda _: put(project, base_txt=meanwhile) or (project / "gone.txt").unlink() or MET)
    report = build(grove, project, verify=["grep fine base.txt && test -f greeting.txt"])
    assert (report.delivered, files_in(project)) == (
        delivered,
        {"base.txt": meanwhile} | ({"greeting.txt": "hello\n"} if delivered else {}),
    )


def test_one_build_can_follow_another_in_a_repository(start, project):
    commit_all(project)
    build(start()[0], project)
    assert build(
        start(write(content="hello again"))[0], project, "Say more.", verify=["grep again greeting.txt"]
    ).delivered


def test_a_subfolder_odd_names_and_a_home_inside_the_workspace(project):
    put(project, **{"app__a b é*_txt": "x", "app__vendor__lib_txt": "y", "top_txt": "z"})
    commit_all(project / "app/vendor")
    git(project, "init", "-q")
    model = crew((shell("find . -type f | sort; printf '\\0\\377' > 'n\new.bin'"), write()))
    with Grove(model, home=project / "app/.skillgrove", workers=0) as grove:
        assert build(grove, project / "app").delivered
    assert tool_results(model)[0].split("\n")[2:-1] == ["./a b é*.txt", "./vendor/lib.txt"]
    assert (project / "app/n\new.bin").read_bytes() == b"\0\xff"


def test_a_workspace_that_is_too_wide_or_no_folder_is_refused(start, home, tmp_path):
    for place in (Path.home(), "/", home / "inside", tmp_path / "no/such"):
        with pytest.raises(InputError, match="workspace"):
            build(start()[0], place)


def sandboxed(project, command, seconds=20, kind="bubblewrap", **options):
    return Sandbox(kind, project, project, BuildOptions(**options)).run(command, seconds)


def test_the_sandbox_shows_neither_the_hosts_files_nor_its_environment(project, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "swordfish")
    put(tmp_path, beside_txt="swordfish")
    ran = sandboxed(
        project, f"env; cat {tmp_path}/beside.txt /proc/*/environ; touch {tmp_path}/new /usr/new; touch own"
    )
    assert ("swordfish" in ran.output, (tmp_path / "new").exists(), (project / "own").exists()) == (False, False, True)
    assert "Read-only" in ran.output
    assert sandboxed(project, f"cat {tmp_path}/beside.txt", readable=[str(tmp_path)]).output == "swordfish"


def test_the_network_is_opt_in(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        command = f"python -c \"import socket; socket.create_connection(('127.0.0.1', {server.getsockname()[1]}))\""
        assert [sandboxed(project, command, network=network).passed for network in (False, True)] == [False, True]


@pytest.mark.parametrize("kind", ["bubblewrap", "host"])
def test_a_command_has_closed_input_bounded_output_and_no_survivors(project, kind):
    assert sandboxed(project, "cat; printf hi", kind=kind).output == "hi"
    output = sandboxed(project, "seq 500000", kind=kind).output
    assert (output[:4], output[-7:], "bytes cut" in output, len(output) < 9_000) == ("1\n2\n", "500000\n", True, True)
    child = "(while :; do echo >> alive; sleep 0.02; done) & until [ -f alive ]; do :; done"
    assert [
        sandboxed(project, command, seconds, kind).code for command, seconds in ((child, 20), (f"{child}; yes", 0.3))
    ] == [0, None]
    time.sleep(0.1)
    (project / "alive").unlink()
    time.sleep(0.2)
    assert not (project / "alive").exists()


def test_with_no_sandbox_a_build_is_refused_and_the_host_is_a_choice(start, project, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    grove, model = start()
    with pytest.raises(SettingsError, match="install bubblewrap"):
        build(grove, project)
    assert model.requests == []
    assert build(grove, project, sandbox="host").status == "packaged"


def test_a_container_gets_no_network_and_the_command_as_one_argument(project, tmp_path, monkeypatch):
    """The client is a stand-in that prints its arguments."""
    put(tmp_path, bin__docker='#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "bin/docker").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    arguments = sandboxed(project, "echo 'a b'; ls", kind="docker").output.splitlines()
    assert ("--network=none" in arguments, arguments[-1]) == (True, "echo 'a b'; ls")


@pytest.mark.parametrize("mine", [None, "mine"], ids=["delivered", "left as a patch"])
def test_an_old_builds_repository_goes_and_an_undelivered_patch_stays(start, project, home, monkeypatch, mine):
    if mine:
        put(project, kept_txt="")
        commit_all(project)
        put(project, greeting_txt=mine)
    grove, _ = start(shell("echo hello > greeting.txt"))
    report = build(grove, project, verify=["grep hello greeting.txt"])
    folder, clock = home / "builds" / report.task_id, time.time
    grove.skills.refresh()
    assert (folder / "git").is_dir()
    monkeypatch.setattr(time, "time", lambda: clock() + 31 * 86_400)
    grove.skills.refresh()
    assert [path.name for path in folder.glob("*")] == (["result.patch"] if mine else [])
    assert grove.tasks.report(report.task_id).delivered == (not mine)
