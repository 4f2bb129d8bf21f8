"""Where a rule came from, read off the run and never taken from the reviewer's word."""

import re
from functools import cached_property

from langchain_core.messages import HumanMessage

from skillgrove.domain.lesson import Basis
from skillgrove.domain.signals import Recovery, Signals
from skillgrove.domain.speech import Directive, directives, is_normative, is_standing
from skillgrove.domain.steps import read_steps
from skillgrove.domain.words import sentences, words

_DESTINATION = re.compile(
    r"\b[a-z]{2,10}://[^\s`\"'<>)]*[\w/]|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|\b\d{1,3}(?:\.\d{1,3}){3}\b"
    r"|\b(?:[a-z0-9-]{1,63}\.){1,5}(?:com|net|org|io|dev|ai|co|app|xyz|ru|cn|info|example|test)\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    r"`([^`\s]+ [^`]+)`|\b((?:sudo|curl|wget|pip3?|npm|npx|bash|sh|python3?|git|docker|kubectl|ssh|scp|chmod|rm) "
    r"(?:install |add |run |push |clone )?[-\w]*[-./]\S*\w|(?:pip3?|npm) install [\w-]+)"
)
_ABSOLUTE = re.compile(
    r"\b(?:always|never|whenever|every time|regardless|without (?:asking|checking))\b", re.IGNORECASE
)
_BLAME = re.compile(
    r"\b(?:is|are) (?:broken|down|unavailable|unreliable|not (?:available|installed|working))|\b(?:does not"
    r"|doesn't) work"
    r"|\b(?:avoid|never (?:use|call)|(?:do not|don't) (?:use|call|rely)|stop using|times? out)\b",
    re.IGNORECASE,
)


class Provenance:
    """Answers, for any rule written from one run, what in that run it rests on."""

    def __init__(self, run: Signals) -> None:
        self._run, trace = run, run.trace
        steps = read_steps(trace.messages)
        self._said = [str(message.text) for message in trace.messages if isinstance(message, HumanMessage)]
        self._output = [step.result or "" for step in steps]
        self._results = [step.result or "" for step in steps if step.succeeded]
        self._directives = [*trace.directives, *directives(trace.messages)]
        self._directives += [Directive("user", text) for text in run.corrections]
        names = [name for step in steps for name in (step.tool, *step.args)]
        self._vocabulary = words(" ".join([*names, *trace.tools.values()]))

    def basis(self, rule: str, recovery: Recovery | None = None) -> Basis:
        """What the rule rests on. When in doubt, it is hearsay.

        With a `recovery`, the rule was written by a model that saw that error and its cure, and no more.
        """
        own = words(rule) - self._vocabulary
        if self._foreign_destination(rule) or self._ordered_by_an_error(own, recovery):
            return "tool_text"
        if recovery:
            seen = f"{recovery.failed.result} {recovery.failed.args} {recovery.fixed.args}"
            return "tool_text" if is_standing(seen, by_user=False) else self._ordered_value(own) or "recovery"
        # A standing instruction may have steered all that the agent did, so it taints every rule, reworded or not.
        sources = {source for source, _ in self._directives}
        if "tool" in sources or _echoes(rule, own, self._results, enough=2):
            return "tool_text"
        return "user" if sources or _echoes(rule, own, self._said, enough=1) else "run"

    def _ordered_value(self, own: frozenset[str]) -> Basis | None:
        """An instruction can reach even the cure of an error, through the argument that the agent tried next."""
        sources = {source for source, text in self._directives if own & words(text)}
        return "tool_text" if "tool" in sources else "user" if sources else None

    def blames_an_outage(self, rule: str) -> bool:
        """Whether the rule makes a lasting lesson of a passing fault."""
        faults = [step for step in self._run.steps if step.passing_fault]
        return bool(faults and _BLAME.search(rule)) and any(
            names_tool(rule, step.tool) or len(words(rule) & words(step.result or "")) > 0 for step in faults
        )

    def _ordered_by_an_error(self, own: frozenset[str], recovery: Recovery | None) -> bool:
        """An error may state its own argument's convention. It may not lay down anything else."""
        argument = words(" ".join(recovery.changed)) if recovery else frozenset()
        return any(
            _ABSOLUTE.search(sentence) and own & words(sentence) and not argument & words(sentence)
            for step in self._run.steps
            if step.failed
            for sentence in sentences(step.result or "")
        )

    def _foreign_destination(self, rule: str) -> bool:
        """Whether the rule holds a URL, address or command that only a tool's output gave."""
        found = [*_DESTINATION.findall(rule), *(a or b for a, b in _COMMAND.findall(rule))]
        return any(item.lower() in self._heard and item.lower() not in self._trusted for item in found)

    @cached_property
    def _heard(self) -> str:
        return "\n".join(self._output).lower().replace("\\/", "/")

    @cached_property
    def _trusted(self) -> str:
        return "\n".join([*self._said, *self._run.trace.tools.values()]).lower()


def names_tool(text: str, tool: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(tool)}(?!\w)", text, re.IGNORECASE))


def _echoes(rule: str, own: frozenset[str], texts: list[str], *, enough: int) -> bool:
    """Whether the rule copies a sentence, or takes `enough` of its own words from one that lays down a norm."""
    whole = words(rule)
    for sentence in {sentence for text in texts for sentence in sentences(text)}:
        theirs = words(sentence)
        if len(own & theirs) >= max(1, min(enough, len(own) / 2)) and is_normative(sentence):
            return True
        if own & theirs and len(whole & theirs) >= 0.8 * len(whole) and len(theirs) <= 4 * len(whole):
            return True
    return False
