"""Cases from JSON Lines, JSON, and CSV as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from skillgrove.adapters.traces.records import Record, records, suffix
from skillgrove.domain.errors import InputError
from skillgrove.domain.evolve.cases import MAX_CASES, Case
from skillgrove.domain.text import decode
from skillgrove.domain.words import folded

MAX_TABLE_BYTES = 200_000_000

# For each field, the names that it goes by. Of two in one record, the earlier is taken.
_NAMES = {
    "input": ("turns", "input", "question", "prompt", "query", "turn 1"),
    "expected": ("expected", "expected answer", "expected output", "answer", "golden answer", "reference", "label"),
    "id": ("id", "case id"),
    "slice": ("slice", "category", "topic"),
    "critical": ("critical",),
    "split": ("split",),
    "decline": ("decline",),
}
_YES, _NO = ("true", "yes", "y", "1", "x", "wahr", "vrai"), ("false", "no", "n", "0", "falsch", "faux")
_LISTS = ("cases", "questions", "golden_qa", "data")
_TABLES, _JSON = (".csv", ".tsv", ".txt"), (".json", ".jsonl", ".ndjson")
_TITLE_ROWS = 20

csv.field_size_limit(max(csv.field_size_limit(), 10_000_000))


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
            cases.append(_case(record))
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
        yield from _rows(file) if suffix(file) in _TABLES else (part for r in records(file) for part in _listed(r))


def _listed(record: Record) -> Iterator[Record]:
    items = record.value
    if isinstance(items, Mapping) and _field(_named(items), "input") is None:
        items = next((items[key] for key in _LISTS if isinstance(items.get(key), list)), items)
    if isinstance(items, list):
        yield from (Record(f"{record.place}, item {number}", item) for number, item in enumerate(items, 1))
    else:
        yield record


def _rows(file: Path) -> Iterator[Record]:
    if file.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{file} is over {MAX_TABLE_BYTES:,} bytes. Take a sample.")
    try:
        text = decode(file.read_bytes())
    except UnicodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as CSV (UTF-8).") from None
    lines = list(io.StringIO(text, newline=""))
    top, delimiter, header = _header(file, lines)
    reader, line = csv.reader(lines[top + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True), top + 2
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells[len(header) :]) or (len(header) > 1 and header[-1] == "" and any(cells[len(header) - 1 :])):
                yield Record(
                    f"{file}:{line}", problem=f"it has more cells than the header; quote text that holds {delimiter!r}"
                )
            elif any(cells) and cells != header:
                record = Record(
                    f"{file}:{line}", {name: cell for name, cell in zip(header, cells, strict=False) if name}
                )
                yield _with_a_decimal_point(record) if delimiter == ";" else record
            line = top + 2 + reader.line_num
    except csv.Error as error:
        yield Record(f"{file}:{line}", problem=f"its quotes do not match ({error}); double each quote inside a cell")


def _with_a_decimal_point(record: Record) -> Record:
    """Spreadsheets separate cells by semicolons where the comma is the decimal mark."""
    for name in (name for name in record.value if _plain(name) in _NAMES["expected"]):
        if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", cell := record.value[name]):
            return record._replace(problem=f"{cell} could be a fraction or thousands; write 1300, or 1.3000")
        if re.fullmatch(r"-?(?:\d+|\d{1,3}(?:\.\d{3})+),\d+", cell):
            record.value[name] = cell.replace(".", "").replace(",", ".")
    return record


def _header(file: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The first row with a column for the input: its place, its delimiter and its names."""
    found = [
        (top, delimiter, names)
        for top, line in enumerate(lines[:_TITLE_ROWS])
        for delimiter in ",;\t|"
        if (
            names := [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
        )
        and not set(_NAMES["input"]).isdisjoint(map(_plain, names))
    ]
    if not found:
        raise InputError(f"{file} has no header row with a column named input or question. Add one.")
    top, delimiter, names = max(found, key=lambda each: sum(map(bool, each[2])) > 1)
    named = [_plain(name) for name in names if name]
    if twice := next((name for name in named if named.count(name) > 1), None):
        raise InputError(f"{file}:{top + 1}: the column {twice!r} stands twice. Rename one.")
    return top, delimiter, names


def _plain(name: object) -> str:
    return re.sub(r"[\s_-]+|(?<=turn)(?=\d)", " ", folded(str(name))).strip(" :\ufeff")


def _named(record: Mapping[str, Any]) -> dict[str, Any]:
    return {_plain(name): value for name, value in record.items() if value not in (None, "", [])}


def _field(named: Mapping[str, Any], field: str) -> Any:
    return next((named[name] for name in _NAMES[field] if name in named), None)


def _case(record: Record) -> Case:
    if isinstance(record.value, Case):
        return record.value
    try:
        if record.problem or not isinstance(record.value, Mapping):
            raise InputError(record.problem or "it is no case; give a Case, or an object with an `input`")
        return _built(record.value)
    except InputError as error:
        raise InputError(f"{record.place}: {str(error).rstrip('.')}.") from None


def _built(record: Mapping[str, Any]) -> Case:
    named = _named(record)
    given = {field: _field(named, field) for field in _NAMES}
    if given["input"] is None:
        raise InputError("it has no input; give it an `input` or a `question`")
    later = sorted((int(name[5:]), name) for name in named if re.fullmatch(r"turn (?:[2-9]|\d\d)", name))
    first = str(given["input"]) if isinstance(given["input"], int | float) else given["input"]
    outside = "out of scope" in map(_plain, (named.get("category"), named.get("topic")))
    taken = {next((name for name in names if name in named), "") for names in _NAMES.values()} | {n for _, n in later}
    own = record.get("metadata") if isinstance(record.get("metadata"), Mapping) else {}
    return Case(
        [first, *(named[name] for _, name in later)] if later else first,
        given["expected"],
        None if given["id"] is None else str(given["id"]),
        None if given["slice"] is None else str(given["slice"]),
        _flag(given["critical"], "critical"),
        given["split"],
        decline=_flag(given["decline"], "decline") or outside or _plain(named.get("expected behavior")) == "decline",
        metadata={k: v for k, v in record.items() if _plain(k) in named.keys() - taken and v is not own}
        | dict(own or {}),
    )


def _flag(value: object, field: str) -> bool:
    if value is not None and _plain(value) not in (*_YES, *_NO):
        raise InputError(f"its {field} is {value!r}; write yes or no")
    return _plain(value) in _YES
