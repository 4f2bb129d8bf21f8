import pytest
from langchain_core.messages import SystemMessage

from skillgrove.adapters.local.dialect import (
    attempts_a_call,
    plain_messages,
    read_answer,
    read_calls,
    repeats_a_success,
)
from tests.kit import recovered, step

FUNCTIONS = [{"name": "track_parcel", "parameters": {}}]


def test_a_run_becomes_alternating_turns_whose_calls_read_back():
    turns = plain_messages([SystemMessage("Be brief."), *recovered("7")], FUNCTIONS)
    assert [turn["role"] for turn in turns] == ["system", *["user", "assistant"] * 3]
    assert turns[0]["content"].endswith("Be brief.")
    assert "Call the tool again" in turns[3]["content"]
    assert [call["args"] for call in read_calls(turns[4]["content"], FUNCTIONS)] == [{"code": "PX-7"}]


@pytest.mark.parametrize(
    "text", ["Hello", "<tool_call>[{", '<tool_call>[{"name": "other", "arguments": {}}]', "<tool_call>[1]"]
)
def test_a_malformed_call_is_no_call(text):
    assert read_calls(text, FUNCTIONS) == []


def test_a_call_without_its_tag_or_its_arguments_and_one_that_has_just_worked_are_told_apart():
    functions = [{"name": "find", "parameters": {"required": ["what"]}}]
    bare = '{"name": "find", "arguments": {"what": "tea"}}'
    assert (attempts_a_call(bare), attempts_a_call('{"name": "Tea"}')) == (True, False)
    assert read_calls('{"name": "find", "arguments": {}}', functions) == []
    calls = read_calls(bare, functions)
    earlier = [step("find", what="tea"), step("find", what="cake"), step("find", failed=True, what="tea")]
    assert [repeats_a_success(calls, messages) for messages in earlier] == [True, False, False]
    assert read_answer('{"answer": "Cut o') == "Cut o"
