"""A model that plays each role of a build by script, and small projects to build in."""

import subprocess
from pathlib import Path

from skillgrove.testing import ScriptedModel, lesson, tool_call

OPENINGS = {
    "Split a": "planner",
    "You review the next": "reviewer",
    "You are an engineer": "executor",
    "You audit": "auditor",
}
APPROVE = {"verdict": "approve", "instructions": "Keep it plain.", "criteria": ["The file is there."]}
MET = {"met": True, "unmet": 0, "reason": "It is so.", "read": ""}
UNMET = {"met": False, "unmet": 1, "reason": "The greeting is rude.", "read": ""}
CHECK = "grep -q hello greeting.txt"


def role_of(messages):
    return next((role for start, role in OPENINGS.items() if messages[0].text.startswith(start)), "learner")


def write(path="greeting.txt", content="hello\n"):
    return tool_call("write_file", path=path, content=content)


def as_told(prompt):
    """Writes the file that the subtask names."""
    return write(prompt.split('"')[-2])


def shell(command):
    return tool_call("run_command", command=command)


def crew(executor=None, reviewer=APPROVE, auditor=MET, planner=None, learner=None):
    """A role's script is a reply, a function of its prompt, or a list of those, of which the last is repeated.

    The executor's entries are whole attempts: one tool call, or a tuple of them.
    """
    plan = {"subtasks": [{"text": "Write the greeting.", "verify": ""}]}
    given = {"executor": write() if executor is None else executor, "reviewer": reviewer, "auditor": auditor}
    scripts = {
        role: each if isinstance(each, list) else [each]
        for role, each in (given | {"planner": planner or plan, "learner": learner or lesson()}).items()
    }
    turns, attempts = dict.fromkeys(scripts, 0), {}

    def reply(messages):
        role = role_of(messages)
        if role != "executor" or len(messages) == 2:
            entry = scripts[role][min(turns[role], len(scripts[role]) - 1)]
            turns[role] += 1
            entry = entry(messages[1].text) if callable(entry) else entry
            if role != "executor":
                return entry
            attempts[messages[1].text] = entry if isinstance(entry, tuple) else (entry,)
        calls, made = attempts[messages[1].text], sum(message.type == "ai" for message in messages)
        return calls[made] if made < len(calls) else "All done, and every test passes."

    return ScriptedModel(reply)


def prompts_of(model, role):
    return [request[1].text for request in model.requests if role_of(request) == role and len(request) == 2]


def tool_results(model):
    return [request[-1].text for request in model.requests if request[-1].type == "tool"]


def build(grove, workspace, goal="Write a greeting.", **given):
    return grove.build(goal, workspace=workspace, **{"verify": [CHECK], "progress": False, **given})


def put(folder, **files):
    """In a name, `__` stands for a slash and the last `_` for a dot."""
    for name, content in files.items():
        path = Path(folder, ".".join(name.replace("__", "/").rsplit("_", 1)))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)


def files_in(folder):
    found = (path for path in sorted(Path(folder).rglob("*")) if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in found}


def git(folder, *arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit_all(folder):
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "start", "--allow-empty"]):
        git(folder, *arguments)
