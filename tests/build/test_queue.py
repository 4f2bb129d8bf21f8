import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from typer.testing import CliRunner

from skillgrove import ConflictError, Grove, InputError
from skillgrove.adapters.task_files import read_tasks
from skillgrove.cli.main import app
from skillgrove.testing import tool_call
from tests.build_kit import MET, as_told, crew, files_in, prompts_of, put, shell, write


def task(name, **fields):
    return {
        "id": name,
        "goal": f"Make {name}",
        "subtasks": [f"Write {name}.txt"],
        "verify": f"cat {name}.txt",
        **fields,
    }


def statuses(grove):
    return {each.name: each.status for each in grove.tasks.list()}


def test_priority_and_dependencies_order_the_work_and_no_task_runs_twice(start, project):
    grove, model = start(as_told)
    tasks = [
        task("a", priority="low"),
        task("b", priority="urgent", depends_on="a", verify="cat a.txt b.txt"),
        task("c", priority="P1"),
        task("d"),
    ]
    grove.tasks.add(tasks, workspace=project, package=False)
    assert statuses(grove) == {"a": "queued", "b": "waiting", "c": "queued", "d": "queued"}
    for _ in range(2):
        grove.tasks.work(progress=False)
        grove.tasks.add(tasks, workspace=project, package=False)
    assert [prompt[-7] for prompt in prompts_of(model, "executor")] == list("cdab")
    assert set(statuses(grove).values()) == {"completed"}


def test_independent_tasks_run_side_by_side_on_one_folder(start, project):
    together = threading.Barrier(3, timeout=30)
    grove, model = start(lambda prompt: (together.wait(), as_told(prompt))[1])
    grove.tasks.add([*map(task, "abc")], workspace=project)
    other = threading.Thread(target=grove.tasks.work, kwargs={"progress": False})
    other.start()
    grove.tasks.work(parallel=2, progress=False)
    other.join()
    assert (list(files_in(project)), len(prompts_of(model, "executor"))) == (["a.txt", "b.txt", "c.txt"], 3)


def test_once_does_one_subtask(start, project):
    grove, model = start(as_told)
    grove.tasks.add(task("b", subtasks=["Write a.txt", "Write b.txt"]), workspace=project)
    grove.tasks.work(once=True, progress=False)
    assert (statuses(grove), len(prompts_of(model, "auditor")), files_in(project)) == ({"b": "queued"}, 1, {})
    grove.tasks.work(once=True, progress=False)
    assert statuses(grove) == {"b": "packaged"}


def test_a_failed_task_blocks_those_that_need_it(start, project):
    grove, _ = start(as_told)
    grove.tasks.add(
        [task("a", verify="false"), task("b", depends_on="a"), task("c", depends_on="b")], workspace=project
    )
    grove.tasks.work(progress=False)
    assert statuses(grove) == {"a": "failed", "b": "blocked", "c": "blocked"}
    with pytest.raises(ConflictError, match="has ended"):
        grove.tasks.resume("a")


def test_an_applications_own_worker_takes_no_build(open_grove, project):
    grove = open_grove(crew())
    grove.tasks.add(task("a"), workspace=project)
    assert (grove.wait(), statuses(grove)) == (True, {"a": "queued"})


def test_cancelling_kills_the_command_and_the_task_can_be_resumed(start, project):
    def cancelled_meanwhile(_):
        threading.Timer(0.5, grove.tasks.cancel, ["a"]).start()
        return shell("touch a.txt; sleep 600")

    grove, _ = start([cancelled_meanwhile, as_told])
    grove.tasks.add(task("a"), workspace=project)
    grove.tasks.work(progress=False)
    assert (statuses(grove), files_in(project)) == ({"a": "cancelled"}, {})
    assert grove.tasks.resume("a", progress=False).status == "packaged"


def test_a_killed_build_goes_on_and_never_skips_its_audit(project, tmp_path):
    def attempt(role, last):
        command, env = (
            [sys.executable, "-m", "tests.build.doomed", role, last],
            {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])},
        )
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, check=False
        ).stdout.split()

    assert (attempt("auditor", "1"), attempt("executor", "1"), files_in(project)) == (["executor"], ["auditor"], {})
    with Grove(home=tmp_path / "home", workers=0) as grove:
        assert [(each.status, "has stopped" in each.detail) for each in grove.tasks.list()] == [("queued", True)]
    assert attempt("nobody", "1") == ["executor", "auditor", "packaged"]


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([task("a", depends_on="b"), task("b", depends_on="a")], "a -> b -> a"),
        ([task("a"), task("b", depends_on="z")], "'b' depends on 'z'"),
        ([task("a"), task("a", goal="Other")], "Two tasks have the id 'a'"),
        ([task("a", priority="soon")], "priority = 'soon'"),
        ([task("a", verfy="x")], "no field verfy"),
        ([task("a", subtasks=["One", {"verify": "x"}])], "subtasks.2.text is missing"),
        ([task("a", max_attempts=0)], "max_attempts"),
        ([{"task_id": 1, "status": "pending"}], "goal is missing"),
        ('[{"goal": "Cut o', "cut off"),
        ("", "cut off"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_nothing_is_queued(grove, project, tmp_path, tasks, message):
    put(tmp_path, tasks_json=tasks if isinstance(tasks, str) else json.dumps(tasks))
    with pytest.raises(InputError, match=message):
        grove.tasks.add("tasks.json", workspace=project)
    assert grove.tasks.list() == []


def test_both_of_revolutions_dialects_and_yaml_are_read(tmp_path):
    history = [
        {"action": f"iteration_{n}_{action}", "subtask": n, "verdict": verdict}
        for n, verdict in ((1, "pass"), (2, "fail"))
        for action in ("executed", "audited")
    ]
    context = {"background": "Why.", "constraints": ["Small."], "subtasks": ["One", "Two", "Three"]}
    first = {
        "task_id": "task-007",
        "status": "pending",
        "goal": "Go.",
        "context": context,
        "priority": "high",
        "review": None,
    }
    second = {
        "task_id": 2,
        "title": "Title",
        "description": "More.",
        "priority": "P1",
        "depends_on": [1],
        "max_iterations": 2,
    }
    put(
        tmp_path / "tasks",
        a_json=json.dumps({**first, "result": {"subtask_completed": 2}, "history": history}),
        b_json=json.dumps({**second, "subtasks": [{"id": 0, "title": "Do", "description": "it"}], "complexity": {}}),
        c_yaml="Goal: Go on\nverify: true\nmax_attempts: 5\n"
        "subtasks:\n  - One\n  - text: Two\n    verify: [ls, 'ls -l']\nconstraints:\n",
    )
    a, b, c = read_tasks(tmp_path / "tasks")
    assert (a.id, a.background, a.constraints, [s.done for s in a.subtasks]) == (
        "task-007",
        "Why.",
        ["Small."],
        [True, False, False],
    )
    assert (b.id, b.goal, b.priority, b.depends_on, b.max_attempts, b.subtasks[0].text) == (
        "2",
        "Title\n\nMore.",
        "high",
        ["1"],
        2,
        "Do: it",
    )
    assert (c.verify, c.max_attempts, c.subtasks[1].verify) == (["true"], 5, ["ls", "ls -l"])


def test_the_commands(project, tmp_path, monkeypatch):
    model = crew([tool_call("ask_person", question="Which?"), write("a.txt"), write("b.txt")], auditor=MET)
    monkeypatch.setattr("skillgrove.adapters.models.chat_model", lambda *_, **__: model)
    monkeypatch.setenv("SKILLGROVE_MODEL", "any")
    put(tmp_path, a_json=json.dumps(task("a")), b_json=json.dumps(task("b")))

    def command(line):
        return CliRunner().invoke(app, f"--home home {line}".split(), catch_exceptions=False)

    assert command("build a.json --workspace project").exit_code == 4
    assert "Which?" in command("tasks show a").stdout
    assert command("tasks resume a --answer This").exit_code == 0
    assert "queued" in command("tasks add b.json --workspace project").stdout
    assert command("worker --once").exit_code == 0
    assert [each["status"] for each in json.loads(command("tasks list --json").stdout)] == ["packaged"] * 2
    assert command("build Impossible --workspace project --verify false").exit_code == 3


def test_forgetting_a_user_takes_their_builds(start, project, home):
    grove, _ = start(as_told)
    grove.tasks.add([task("zebulon"), task("zebulon2", depends_on="zebulon")], workspace=project, user_id="zed")
    grove.tasks.work(once=True, progress=False)
    assert (grove.skills.list(), len(grove.skills.scoped(user_id="zed").list())) == ([], 1)
    grove.forget(user_id="zed")
    assert (grove.tasks.list(), grove.runs.list(), list(home.glob("builds/*/git"))) == ([], [], [])
