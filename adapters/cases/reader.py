"""Cases from files, folders and lists."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from skillgrove.adapters.cases.fields import by_plain_name, case_of, field_of
from skillgrove.adapters.cases.tables import table_rows
from skillgrove.adapters.traces.records import Record, records, suffix
from skillgrove.domain.errors import InputError
from skillgrove.domain.evolve.cases import MAX_CASES, Case
from skillgrove.domain.words import folded

_LISTS = ("cases", "questions", "golden_qa", "data")
_TABLES, _JSON = (".csv", ".tsv", ".txt"), (".json", ".jsonl", ".ndjson")


def read_cases(source: str | PathLike[str] | Iterable[Any]) -> list[Case]:
    """The cases of a file or a folder, or of a list of files, `Case` objects and dicts.

    A bad record is refused by its place, since a test that lacks a case proves less than it seems to.
    """
    cases: list[Case] = []
    for number, item in enumerate([source] if isinstance(source, str | PathLike) else source, 1):
        found = (
            _in_path(Path(item).expanduser()) if isinstance(item, str | PathLike) else [Record(f"Case {number}", item)]
        )
        for record in found:
            cases.append(case_of(record))
            if len(cases) > MAX_CASES:
                raise InputError(f"There are over {MAX_CASES:,} cases. Take a sample; a few hundred are plenty.")
    if not cases:
        raise InputError(f"There are no cases{f' in {source}' if isinstance(source, str | PathLike) else ''}.")
    # An answer key may stand apart from its questions, and a slice may be spelled in two ways.
    answers = {case.wording: case.expected for case in reversed(cases) if case.expected is not None}
    slices = {folded(str(case.slice)).rstrip("."): case.slice for case in reversed(cases) if case.slice}
    return [
        replace(
            case,
            expected=answers.get(case.wording) if case.expected is None else case.expected,
            slice=case.slice and slices[folded(str(case.slice)).rstrip(".")],
        )
        for case in cases
    ]


def _in_path(path: Path) -> Iterator[Record]:
    inside = (f for f in sorted(path.rglob("*")) if suffix(f) in (*_TABLES[:2], *_JSON) and f.name[0] not in ".~")
    if not (files := [path] if path.is_file() else list(inside)):
        raise InputError(f"There is no file {path}, nor a folder with .csv, .json or .jsonl files. Check the path.")
    for file in files:
        if suffix(file) in (".xlsx", ".xls", ".ods", ".numbers"):
            raise InputError(f"{file} is a workbook. Save it as CSV (UTF-8).")
        yield from table_rows(file) if suffix(file) in _TABLES else (part for r in records(file) for part in _listed(r))


def _listed(record: Record) -> Iterator[Record]:
    items = record.value
    if isinstance(items, Mapping) and field_of(by_plain_name(items), "input") is None:
        items = next((items[key] for key in _LISTS if isinstance(items.get(key), list)), items)
    if isinstance(items, list):
        yield from (Record(f"{record.place}, item {number}", item) for number, item in enumerate(items, 1))
    else:
        yield record
