"""An overcome error in the few lines that a model needs to word its rule, and a check of that wording."""

import json
import re

from skillgrove.domain.signals import Recovery
from skillgrove.domain.words import clip, single_spaced, tokens, words


def diagnosis(recovery: Recovery) -> str:
    """One error and its cure. Where the cure wraps the rejected value, a placeholder stands for it.

    Small models copy any concrete example into later calls, whatever they were asked.
    """
    error = clip(single_spaced(recovery.failed.result or ""), 600)
    calls = [{name: f"<{name}>" for name in step.args} for step in (recovery.failed, recovery.fixed)]
    for name in recovery.changed:
        value = _wrapped(recovery, name)
        error = f"<{name}>".join(value.split(error)) if value else error
        for call, step in zip(calls, (recovery.failed, recovery.fixed), strict=True):
            if name in call:
                call[name] = f"<{name}>".join(value.split(str(step.args[name]))) if value else step.args[name]
        if case := _recased(recovery, name):
            error = error.replace(recovery.failed.args[name], f"<{name}>")
            calls[0][name], calls[1][name] = f"<{name}>", f"<the {name} in {case}>"
    failed, fixed = (clip(json.dumps(call, ensure_ascii=False), 800) for call in calls)
    first = f", after a call to {' and '.join(recovery.between)}" if recovery.between else ""
    return f"Failed: {recovery.tool} with {failed}\nError: {error}\nWorked: {recovery.tool} with {fixed}{first}"


def corrected(rule: str, recovery: Recovery) -> str:
    """Where code knows the exact form that worked, it takes the place of a vaguer placeholder in the rule's call."""
    for name, value in working_form(recovery).items():
        if (form := json.dumps(value, ensure_ascii=False)) not in rule:
            rule = f'"{name}": {form}'.join(re.split(rf'"{re.escape(name)}": ?"<[^"]*"', rule))
    return rule


def working_form(recovery: Recovery) -> dict[str, str]:
    """For each argument whose accepted value wraps the rejected one, that value with a placeholder."""
    wrapped = ((name, _wrapped(recovery, name)) for name in recovery.changed)
    return {name: f"<{name}>".join(value.split(recovery.fixed.args[name])) for name, value in wrapped if value}


def shortcoming(rule: str, recovery: Recovery) -> str | None:
    """Why a rule could not have avoided the error, where code can tell."""
    before, after = recovery.failed.args, recovery.fixed.args
    needed = [recovery.tool]
    for name in recovery.changed:
        if value := _wrapped(recovery, name):
            needed += [part.strip() for part in value.split(str(after[name])) if 0 < len(part.strip()) < 16]
    if missing := [part for part in needed if part.lower() not in rule.lower()]:
        return f"the rule must mention {', '.join(map(repr, missing))}"
    only_values_changed = before.keys() == after.keys() and len(needed) == 1
    if only_values_changed and words(rule) <= words(" ".join(["call", recovery.tool, *after])):
        return f"{rule!r} does not say what the error asks for; put that inside the placeholder"
    return None


def _recased(recovery: Recovery, name: str) -> str | None:
    before, after = (step.args.get(name) for step in (recovery.failed, recovery.fixed))
    cases = {"UPPER CASE": str.upper, "lower case": str.lower, "Title Case": str.title}
    return next((case for case, change in cases.items() if isinstance(before, str) and change(before) == after), None)


def _wrapped(recovery: Recovery, name: str) -> re.Pattern[str] | None:
    """A pattern for the rejected value, if the accepted one holds it and more."""
    before, after = (step.args.get(name) for step in (recovery.failed, recovery.fixed))
    if not isinstance(before, str | int) or not isinstance(after, str) or not 0 < len(str(before)) < 200:
        return None
    if (value := _alone(str(before))).search(after) and len(str(before)) < len(after):
        return value
    # "invoice 17" that became "INV-17" shares one word with it. A date that was rewritten has other figures too.
    shared = [word for word in set(str(before).split()) if _alone(word).search(after) and len(word) < len(after)]
    figures = [word for word in tokens(after) if word.isdigit()]
    return _alone(shared[0]) if len(shared) == 1 and len(figures) < 2 else None


def _alone(value: str) -> re.Pattern[str]:
    edge = r"\d" if value.isdigit() else r"[^\W_]"
    return re.compile(rf"(?<!{edge}){re.escape(value)}(?!{edge})", re.IGNORECASE)
