import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.load import dumpd
from langchain_core.messages import convert_to_openai_messages, messages_to_dict

from skillgrove import InputError, read_traces
from tests.kit import run, step

RUN = run("Where is it?", step("find", "Shelf 3", item="box"), answer="On shelf 3.")
OPENAI = convert_to_openai_messages(RUN)
USE = {"type": "tool_use", "id": "c1", "name": "find", "input": {"item": "box"}}
ANTHROPIC = [
    {"role": "user", "content": "Where is it?"},
    {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, USE]},
    {
        "role": "user",
        "content": [{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "Shelf 3"}]}],
    },
    {"role": "assistant", "content": [{"type": "text", "text": "On shelf 3."}]},
]
RESPONSES = [
    {"role": "user", "content": [{"type": "input_text", "text": "Where is it?"}]},
    {"type": "function_call", "call_id": "c1", "name": "find", "arguments": '{"item": "box"}'},
    {"type": "function_call_output", "call_id": "c1", "output": "Shelf 3"},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "On shelf 3."}]},
]
GENAI = [
    {"role": "user", "parts": [{"type": "text", "content": "Where is it?"}]},
    {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "find", "arguments": {"item": "box"}}]},
    {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "Shelf 3"}]},
    {"role": "assistant", "parts": [{"type": "text", "content": "On shelf 3."}]},
]


def claude_code():
    events = [{"type": m["role"], "session_id": "s", "message": {**m, "id": f"m{n}"}} for n, m in enumerate(ANTHROPIC)]
    thinking, using = (
        {**events[1], "message": {**events[1]["message"], "content": [b]}} for b in ANTHROPIC[1]["content"]
    )
    subagent = {**events[3], "parent_tool_use_id": "c1"}
    return [{"type": "system", "session_id": "s"}, events[0], thinking, using, subagent, *events[2:]]


def langsmith():
    for number in (1, 3):
        shared = {"id": f"r{number}", "trace_id": "t", "dotted_order": str(number)}
        inputs = {"messages": [[dumpd(message) for message in RUN[:number]]]}
        yield {**shared, "run_type": "llm", "start_time": f"2027-01-0{number}", "inputs": inputs}
        yield {**shared, "outputs": {"generations": [[{"message": dumpd(RUN[number])}]]}}


def span(start, end, attributes, parent="root"):
    return {
        "trace_id": "t",
        "span_id": f"s{start}",
        "parent_span_id": parent,
        "start_time": start,
        "end_time": end,
        "attributes": attributes,
    }


def genai():
    def chat(given, answer):
        sides = {"gen_ai.input.messages": json.dumps(given), "gen_ai.output.messages": json.dumps([answer])}
        return {"gen_ai.operation.name": "chat", **sides}

    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "find", "gen_ai.tool.call.result": "Shelf 3"}
    subagent = chat([{"role": "user", "content": "Look"}], {"role": "assistant", "content": "Found"})
    return [
        span(10, 11, chat(GENAI[:3], GENAI[3])),
        span(4, 5, subagent),
        span(3, 9, tool),
        span(1, 2, chat(GENAI[:1], GENAI[1])),
    ]


def otlp():
    def exported(s):
        attributes = [{"key": key, "value": {"stringValue": value}} for key, value in s["attributes"].items()]
        times = {"startTimeUnixNano": str(s["start_time"]), "endTimeUnixNano": str(s["end_time"])}
        return {"traceId": "t", "spanId": s["span_id"], "attributes": attributes, **times}

    return [{"resourceSpans": [{"scopeSpans": [{"spans": [*map(exported, genai())]}]}]}]


def openinference():
    said = {"openinference.span.kind": "LLM", "llm.input_messages.0.message.role": "user"}
    said |= {"llm.input_messages.0.message.content": "Where is it?", "llm.output_messages.0.message.role": "assistant"}
    call = "llm.output_messages.0.message.tool_calls.0.tool_call"
    asked = {f"{call}.id": "c1", f"{call}.function.name": "find", f"{call}.function.arguments": '{"item": "box"}'}
    tool = {"openinference.span.kind": "TOOL", "tool.name": "find", "output.value": "Shelf 3"}
    return [
        span(1, 2, said | asked),
        span(3, 4, tool),
        span(5, 6, said | {"llm.output_messages.0.message.content": "On shelf 3."}),
    ]


FORMATS = {
    "openai": [{"messages": OPENAI}],
    "one message a record": OPENAI,
    "responses": [RESPONSES],
    "anthropic": [{"messages": ANTHROPIC}],
    "langchain dicts": [messages_to_dict(RUN)],
    "langchain dumps": [[dumpd(message) for message in RUN]],
    "langchain models": [{"messages": [message.model_dump() for message in RUN]}],
    "claude code": claude_code(),
    "langsmith": list(langsmith()),
    "genai": genai(),
    "otlp": otlp(),
    "openinference": openinference(),
}


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


SAVED = {
    "a.jsonl": lambda records: lines(records).encode(),
    "a.json": lambda records: json.dumps(records, indent=2).encode("utf-8-sig"),
    "a.jsonl.gz": lambda records: gzip.compress(lines(records).encode()),
    "windows.json": lambda records: f"\n{lines(records)}".replace("\n", "\r\n").encode("utf-16"),
}


def read(*records):
    Path("a.jsonl").write_text(lines(records))
    return read_traces("a.jsonl")


def outline(trace):
    return [(m.type, m.text, [(c["name"], c["args"]) for c in getattr(m, "tool_calls", [])]) for m in trace.messages]


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("records", FORMATS.values(), ids=FORMATS)
def test_every_format_gives_the_same_run(tmp_path, records, name):
    (tmp_path / name).write_bytes(SAVED[name](records))
    traces = read_traces(tmp_path)
    assert (len(traces), traces.problems) == (1, [])
    expected = [
        ("human", "Where is it?", []),
        ("ai", "", [("find", {"item": "box"})]),
        ("tool", "Shelf 3", []),
        ("ai", "On shelf 3.", []),
    ]
    assert outline(traces[0]) == expected
    assert traces[0].messages[2].tool_call_id == traces[0].messages[1].tool_calls[0]["id"]


def test_a_score_and_a_user_are_kept_and_other_fields_are_not():
    given = [{"reward": 0.0, "info": "THE ANSWER"}, {"success": True, "user_id": 7}, {"score": "0.5"}, {}]
    traces = read(*({"messages": OPENAI, **fields} for fields in given))
    assert [(trace.score, trace.scope.user_id) for trace in traces] == [(0, None), (1, "7"), (0.5, None), (None, None)]
    assert "THE ANSWER" not in str(traces)
    assert len({trace.id for trace in traces}) == 4


def test_a_scored_report_counts_parroting_as_failure():
    session = {"question": "Q", "response": "A", "metrics": {"response_usefulness": {"category": "meaningful"}}}
    looked_up = session | {"tool_calls_detail": [{"name": "find", "args": {"item": "box"}}]}
    traces = read({"sessions": [looked_up, session | {"sub_trajectories": [{"outcome": "parroted"}]}]})
    assert [trace.score for trace in traces] == [1, 0]
    assert [message.type for message in traces[0].messages] == ["human", "ai", "tool", "ai"]


def test_claude_codes_first_prompt_is_taken_from_the_file_beside_it():
    Path("a.instruction.md").write_text("Find the box.\n")
    assert read(*claude_code()[2:])[0].request == "Find the box."


def test_each_bad_record_is_named_by_its_line_and_stops_no_other():
    good = {"messages": OPENAI}
    bad = [good | {"score": 7}, {"messages": [{"content": "x"}]}, {"other": 1}]
    Path("a.jsonl").write_bytes(b'{"cut\n' + lines([*bad, good]).encode() + b'"caf\xe9"\n')
    traces = read_traces("a.jsonl")
    causes = ["1: it is not JSON", "2: its score is 7", "3: Message 1", "4: it is in no known", "6: it is not UTF-8"]
    assert [problem[: len(cause) + 8] for problem, cause in zip(traces.problems, causes, strict=True)] == [
        f"a.jsonl:{c}" for c in causes
    ]
    assert len(traces) == 1


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.json", b"", "empty"),
        ("a.json", b"[\n{},\n]", "a.json:[23]: it is not JSON"),
        ("a.json.gz", b"plain", "cannot be read"),
        ("a.txt", b"", "no file"),
    ],
)
def test_nothing_readable_is_an_error_with_the_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_traces(tmp_path)


KEYS = "messages role content type id data tool_calls function name"
KEYS += " span_id trace_id attributes run_type session_id message score scope"
json_values = st.recursive(
    st.sampled_from([None, True, 0, "", "user", "assistant", "tool", "tool_use", "constructor", "llm"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
)


@given(json_values)
def test_no_record_stops_the_others(record):
    assert any(trace.request == "Where is it?" for trace in read(record, {"messages": OPENAI}))
