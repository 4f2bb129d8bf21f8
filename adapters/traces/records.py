"""The JSON values in a file or a folder, each with its place."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from skillgrove.domain.errors import InputError

MAX_DOCUMENT_CHARS = 200_000_000  # of one line, or of a file that is one JSON document
_LINES = (".jsonl", ".ndjson")


class Record(NamedTuple):
    """A value, or the problem that stands in its place."""

    place: str
    value: Any = None
    problem: str | None = None


def trace_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    found = [
        file
        for file in sorted(path.rglob("*"))
        if suffix(file) in (".json", *_LINES) and file.is_file() and not file.name.startswith(".")
    ]
    if not found:
        raise InputError(f"There is no file {path}, nor a folder with .json or .jsonl files. Check the path.")
    return found


def suffix(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def records(file: Path) -> Iterator[Record]:
    """JSON Lines are read one at a time, and a bad one stops no other."""
    try:
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as data:
            text = io.TextIOWrapper(data, json.detect_encoding(data.peek(4)[:4]), errors="surrogateescape")
            first = next((line for line in _lines(text) if line.strip()), "")
            text.seek(0)
            opens_a_document = first.strip() in ("[", "{") or (suffix(file) not in _LINES and _parse("", first).problem)
            if not first:
                yield Record(str(file), problem="it is empty")
            elif opens_a_document:
                yield _parse(str(file), text.read(MAX_DOCUMENT_CHARS + 1), whole=True)
            else:
                yield from (_parse(f"{file}:{n}", line) for n, line in enumerate(_lines(text), 1) if line.strip())
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        yield Record(str(file), problem=f"it cannot be read to its end ({error})")


def _lines(text: TextIO) -> Iterator[str]:
    return iter(lambda: text.readline(MAX_DOCUMENT_CHARS + 1), "")


def _parse(place: str, text: str, *, whole: bool = False) -> Record:
    if len(text) > MAX_DOCUMENT_CHARS:
        return Record(place, problem=f"it is over {MAX_DOCUMENT_CHARS:,} characters; save one trace a line")
    try:
        return Record(place, json.loads(text.lstrip("\ufeff").encode(), strict=False))
    except json.JSONDecodeError as error:
        return Record(
            f"{place}:{error.lineno}" if whole else place, problem=f"it is not JSON ({error.msg}, column {error.colno})"
        )
    except UnicodeError:
        return Record(place, problem="it is not UTF-8 text; save it as UTF-8")
    except (ValueError, RecursionError) as error:
        return Record(place, problem=f"it cannot be read ({error})")
