"""A small module, built in three subtasks that each have a test."""

from skillgrove import BuildReport, Grove, Subtask, Task


def _function(signature: str, purpose: str, test: str) -> Subtask:
    name = signature.partition("(")[0]
    command = f'python -c "from textkit import {name}; assert {test}"'
    return Subtask.of(text=f"Add to textkit.py a function {signature} that {purpose}.", verify=command)


TASK = Task.of(
    goal="A Python module, textkit.py, with helpers for plain text.",
    skill="textkit",
    max_attempts=5,
    subtasks=[
        _function("count_words(text)", "returns the number of words", "count_words(' a b  c') == 3"),
        _function(
            "longest_word(text)", "returns the longest word", "longest_word('a tall tree-house') == 'tree-house'"
        ),
        _function("last_word(text)", "returns the last word", "last_word('the red fox ') == 'fox'"),
    ],
)


def served(grove: Grove, report: BuildReport) -> dict[str, str]:
    """What an agent gets from `skill_load`, for the skill and for each of its files."""
    if report.status != "packaged":
        return {}
    resources = [None, *grove.skills.get(str(report.skill)).paths]
    calls = [{"name": report.skill, **({"resource": path} if path else {})} for path in resources]
    return {f"skill_load({call})": grove.skill_load.invoke(call) for call in calls}
