"""A record as a case, whatever its fields are called."""

import re
from collections.abc import Mapping
from typing import Any

from skillgrove.adapters.traces.records import Record
from skillgrove.domain.errors import InputError
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.words import folded

# For each field, the names that it goes by. Of two in one record, the earlier is taken.
FIELD_NAMES = {
    "input": ("turns", "input", "question", "prompt", "query", "turn 1"),
    "expected": ("expected", "expected answer", "expected output", "answer", "golden answer", "reference", "label"),
    "id": ("id", "case id"),
    "slice": ("slice", "category", "topic"),
    "critical": ("critical",),
    "split": ("split",),
    "decline": ("decline",),
}
_YES, _NO = ("true", "yes", "y", "1", "x", "wahr", "vrai"), ("false", "no", "n", "0", "falsch", "faux")


def plain_name(name: object) -> str:
    return re.sub(r"[\s_-]+|(?<=turn)(?=\d)", " ", folded(str(name))).strip(" :\ufeff")


def by_plain_name(record: Mapping[str, Any]) -> dict[str, Any]:
    return {plain_name(name): value for name, value in record.items() if value not in (None, "", [])}


def field_of(named: Mapping[str, Any], field: str) -> Any:
    return next((named[name] for name in FIELD_NAMES[field] if name in named), None)


def case_of(record: Record) -> Case:
    if isinstance(record.value, Case):
        return record.value
    try:
        if record.problem or not isinstance(record.value, Mapping):
            raise InputError(record.problem or "it is no case; give a Case, or an object with an `input`")
        return _built(record.value)
    except InputError as error:
        raise InputError(f"{record.place}: {str(error).rstrip('.')}.") from None


def _built(record: Mapping[str, Any]) -> Case:
    named = by_plain_name(record)
    given = {field: field_of(named, field) for field in FIELD_NAMES}
    if given["input"] is None:
        raise InputError("it has no input; give it an `input` or a `question`")
    later = sorted((int(name[5:]), name) for name in named if re.fullmatch(r"turn (?:[2-9]|\d\d)", name))
    first = str(given["input"]) if isinstance(given["input"], int | float) else given["input"]
    outside = "out of scope" in map(plain_name, (named.get("category"), named.get("topic")))
    taken = {next((name for name in names if name in named), "") for names in FIELD_NAMES.values()} | {
        n for _, n in later
    }
    own = record.get("metadata") if isinstance(record.get("metadata"), Mapping) else {}
    return Case(
        [first, *(named[name] for _, name in later)] if later else first,
        given["expected"],
        None if given["id"] is None else str(given["id"]),
        None if given["slice"] is None else str(given["slice"]),
        _flag(given["critical"], "critical"),
        given["split"],
        decline=_flag(given["decline"], "decline")
        or outside
        or plain_name(named.get("expected behavior")) == "decline",
        metadata={k: v for k, v in record.items() if plain_name(k) in named.keys() - taken and v is not own}
        | dict(own or {}),
    )


def _flag(value: object, field: str) -> bool:
    if value is not None and plain_name(value) not in (*_YES, *_NO):
        raise InputError(f"its {field} is {value!r}; write yes or no")
    return plain_name(value) in _YES
