"""A run's own values: the names, addresses, ids and figures that a skill must not keep."""

import re

from langchain_core.messages import HumanMessage

from skillgrove.domain.signals import Signals
from skillgrove.domain.steps import Step, as_json, leaves, read_steps
from skillgrove.domain.words import STOP_WORDS, tokens

PLACEHOLDER = "<value>"

_TOKEN = re.compile(r"\w+(?:[.@+-]\w+)*")
_FULL_NAME = re.compile(r"(?=\b([A-Z][a-z]+) ([A-Z][a-z]+)\b)")
PERSONAL_KEY = re.compile(
    r"(?:name|address\d?|street|city|customer|owner|user|author|email|phone|company|guest|(?:^|_)id)$", re.IGNORECASE
)
_STANDARD = re.compile(
    r"(?:iso|rfc|utf|sha|md|base|int|float|ipv|http|oauth|python|[vs])-?[\d.]+|8601|3339", re.IGNORECASE
)
_EXAMPLE = re.compile(r"(?:e\.g\.|example|such as|like)[:, ]+\S+", re.IGNORECASE)


def mask_values(text: str, run: Signals, *, known: str = "") -> str:
    """`text`, with a placeholder for each of the run's values. `known` is what the library held already."""
    trace = run.trace
    steps = read_steps(trace.messages)
    # What a user lays down as a rule is that rule's substance, and is held or kept private as a whole.
    allowed = " ".join([known, *run.corrections, *trace.tools.values(), *(f"{s.tool} {[*s.args]}" for s in steps)])
    said = " ".join(message.text for message in trace.messages if isinstance(message, HumanMessage))
    errors = " ".join(step.result or "" for step in steps if step.failed)
    results = [step.result or "" for step in steps if step.succeeded]
    passed = [value for step in steps for _, value in leaves(step.args)]

    # An error's bare figures and examples are the tool's contract: "at most 100", "such as A-123".
    contract = {token for token in _TOKEN.findall(errors) if token.isdigit() and len(token) < 5}
    contract |= set(_TOKEN.findall(" ".join(_EXAMPLE.findall(errors))))
    values = literals(" ".join([errors, *results])) - contract
    values |= {value for value in literals(said) if len(value) > 2} - (contract - set(passed))
    # Whatever the agent passed on from the request is this run's subject, in any case and however it was wrapped.
    asked = set(tokens(said)) - STOP_WORDS
    short = [parts for parts in map(tokens, passed) if len(parts) < 4]
    values |= {word for parts in short for word in parts if len(word) > 2 and word in asked} - _stated(errors, steps)
    values |= {
        value
        for result in results
        for key, value in leaves(as_json(result))
        if PERSONAL_KEY.search(key) and 2 < len(value) < 100 and not re.fullmatch("[a-z_ ]+", value)
    }
    lowered, allowed = text.lower(), allowed.lower()
    for value in sorted(
        (v for v in values if v.lower() in lowered and v.lower() not in allowed), key=len, reverse=True
    ):
        text = re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", PLACEHOLDER, text, flags=re.IGNORECASE)
    return text


def _stated(errors: str, steps: list[Step]) -> set[str]:
    """The words of the errors, less the rejected values that they repeat."""
    rejected = " ".join(value for step in steps if step.failed for _, value in leaves(step.args))
    return set(tokens(errors)) - set(tokens(rejected))


def unknown_names(text: str, run: Signals, *, known: str = "") -> list[str]:
    """Names such as `list_files` in `text` that neither the run nor the library has: the reviewer made them up."""
    said = (f"{message.text} {getattr(message, 'tool_calls', '')}" for message in run.trace.messages)
    seen = " ".join([known, *run.trace.tools.values(), *said]) if (named := identifiers(text)) else ""
    return [name for name in named if name not in seen]


def identifiers(text: str) -> list[str]:
    """Names such as `list_files`, but for those in a placeholder."""
    return [*dict.fromkeys(re.findall(r"\b[a-z]+(?:_[a-z0-9]+)+\b", re.sub("<[^<>]*>", "", text)))]


def literals(text: str) -> set[str]:
    """E-mail addresses, tokens with digits in them, and full names."""
    found = {token for token in _TOKEN.findall(text) if 1 < len(token) < 200 and re.search(r"[\d@]", token)}
    names = {" ".join(pair) for pair in _FULL_NAME.findall(text) if STOP_WORDS.isdisjoint(map(str.lower, pair))}
    return {token for token in found if not _STANDARD.fullmatch(token)} | names
