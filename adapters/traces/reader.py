"""Tell each record's format from its shape, and gather records into traces."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from langchain_core.messages import HumanMessage
from pydantic import ValidationError

from skillgrove.adapters.traces import claude_code, langsmith, spans
from skillgrove.adapters.traces.conversations import conversation, is_conversation
from skillgrove.adapters.traces.records import Record, records, trace_files
from skillgrove.domain.errors import InputError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.message_forms import UNREADABLE, is_message
from skillgrove.domain.text import decode
from skillgrove.domain.trace import Trace

Build = Callable[[Sequence[Mapping[str, Any]]], Trace]

# The formats in which one trace is many records: what they share, and what makes a trace of them.
_GATHERED: list[tuple[Callable[[Mapping[str, Any]], str | None], Build]] = [
    (spans.trace_of, spans.spans),
    (langsmith.trace_of, langsmith.runs),
    (claude_code.session_of, claude_code.session),
    (lambda record: "the file" if is_message(record) else None, lambda messages: conversation({"messages": messages})),
]
_CONTAINERS = ("sessions", "conversations", "traces", "runs", "data", "resourceSpans", "scopeSpans", "spans")
_MOST_OPEN = 1_000  # traces whose records may be interleaved; it bounds the memory that a large export takes

log = logging.getLogger(__name__)


class TraceList(list[Trace]):
    """The traces that were read. `problems` names each record that could not be."""

    problems: list[str]


def read_traces(path: str | PathLike[str]) -> TraceList:
    """The traces in a file or a folder: JSON or JSON Lines, gzipped or not, in any format of docs/traces.md."""
    problems: list[str] = []
    traces = TraceList(stream_traces(Path(path).expanduser(), problems.append))
    traces.problems = problems
    if problems:
        log.warning("%d records of %s could not be read. The first: %s", len(problems), path, problems[0])
    return traces


def stream_traces(path: Path, report: Callable[[str], None]) -> Iterator[Trace]:
    """Each bad record is reported with its place. Raises InputError if there is no good one."""
    good, first_problem = 0, ""
    for file in trace_files(path):
        for found in _in_file(file):
            if found.problem:
                first_problem = first_problem or f"{found.place}: {found.problem}"
                report(f"{found.place}: {found.problem}")
            else:
                good += 1
                yield found.value
    if not good:
        raise InputError(f"No trace could be read from {path}. {first_problem or 'It holds no records'}.")


def _in_file(file: Path) -> Iterator[Record]:
    gathering: dict[tuple[Build, str], tuple[str, list[Any]]] = {}
    for record in (part for whole in records(file) for part in _unpacked(whole)):
        place, value, _ = record
        if record.problem:
            yield record
        elif isinstance(value, Mapping) and is_conversation(value):
            yield _built(file, place, lambda found: conversation(found[0]), [value])
        elif key := isinstance(value, Mapping) and next(((b, str(i)) for of, b in _GATHERED if (i := of(value))), None):
            gathering[key] = gathering.pop(key, (place, []))  # to the end, as the latest to be added to
            gathering[key][1].append(value)
            if len(gathering) > _MOST_OPEN:
                oldest = next(iter(gathering))
                first_place, parts = gathering.pop(oldest)
                yield _built(file, first_place, oldest[0], parts)
        else:
            yield Record(place, problem="it is in no known trace format; a trace needs a list of `messages`")
    yield from (_built(file, place, build, parts) for (build, _), (place, parts) in gathering.items())


def _unpacked(record: Record) -> Iterator[Record]:
    """A list of messages is one trace. Any other list, bare or under a usual key, is so many records."""
    items = record.value
    if isinstance(items, Mapping) and not is_conversation(items):
        items = next((items[key] for key in _CONTAINERS if isinstance(items.get(key), list)), items)
    if not isinstance(items, list):
        yield record
    elif any(map(is_message, items)):
        yield Record(record.place, {"messages": items})
    else:
        for number, item in enumerate(items, 1):
            yield from _unpacked(Record(f"{record.place}, item {number}", item))


def _built(file: Path, place: str, build: Build, parts: Sequence[Mapping[str, Any]]) -> Record:
    try:
        trace = build(parts)
        # Claude Code does not print the prompt that it was started with.
        prompt = build is claude_code.session and file.with_name(f"{file.name.split('.json')[0]}.instruction.md")
        if prompt and prompt.is_file() and trace.messages and trace.messages[0].type != "human":
            trace.messages.insert(0, HumanMessage(decode(prompt.read_bytes()).strip()))
    except InputError as error:
        return Record(place, problem=str(error).rstrip("."))
    except ValidationError as error:
        return Record(place, problem=f"its {error.errors()[0]['loc'][0]} is wrong: {error.errors()[0]['msg']}")
    except UNREADABLE as error:
        return Record(place, problem=f"a field is missing or malformed ({error!r})")
    if not trace.messages:
        return Record(place, problem="it holds no messages; they may not have been captured")
    content = [(message.text, getattr(message, "tool_calls", None)) for message in trace.messages]
    trace.id = derive_id(file.name, place.removeprefix(str(file)), trace.scope.key, content)
    return Record(place, trace)
