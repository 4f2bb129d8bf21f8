"""The rows of a CSV file, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from skillgrove.adapters.cases.fields import FIELD_NAMES, plain_name
from skillgrove.adapters.traces.records import Record
from skillgrove.domain.errors import InputError
from skillgrove.domain.text import decode

MAX_TABLE_BYTES = 200_000_000
_TITLE_ROWS = 20

csv.field_size_limit(max(csv.field_size_limit(), 10_000_000))


def table_rows(file: Path) -> Iterator[Record]:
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
    for name in (name for name in record.value if plain_name(name) in FIELD_NAMES["expected"]):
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
        and not set(FIELD_NAMES["input"]).isdisjoint(map(plain_name, names))
    ]
    if not found:
        raise InputError(f"{file} has no header row with a column named input or question. Add one.")
    top, delimiter, names = max(found, key=lambda each: sum(map(bool, each[2])) > 1)
    named = [plain_name(name) for name in names if name]
    if twice := next((name for name in named if named.count(name) > 1), None):
        raise InputError(f"{file}:{top + 1}: the column {twice!r} stands twice. Rename one.")
    return top, delimiter, names
