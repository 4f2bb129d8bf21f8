import pytest
from langchain_core.messages import SystemMessage

from skillgrove.adapters.local.dialect import plain_messages, read_calls
from tests.kit import recovered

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
