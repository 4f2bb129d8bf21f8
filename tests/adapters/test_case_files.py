import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgrove import Case, InputError, read_cases

CLEAN = 'id,input,turn 2,expected,slice,critical\na,"Tea, or café?",,1300,drinks,yes\nb,How long?,"No, 9.",4,,\n'
CASES = [Case("Tea, or café?", "1300", "a", "drinks", True), Case(["How long?", "No, 9."], "4", "b")]


def read(tmp_path, content, name="cases.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_cases(tmp_path / name)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nID;Question ;Turn2;Expected Answer;Category;Critical\n"
        "a;Tea, or café?;;1300;drinks;TRUE\nb;How long?;No, 9.;4\n",
        CLEAN.replace(",", "\t").replace("\t ", ", ").replace("yes", "x").encode("utf-16"),
        "Our cases,,,,,\n,,,,,\n" + CLEAN.replace("\nb", "\n,,,,,\n\nb") + ",,,,,\n",
        CLEAN.replace("\n", ",,\n"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == CASES


@given(
    st.lists(st.tuples(*[st.text('ab ,;"\n\té=', min_size=1).filter(str.strip)] * 2), min_size=1),
    st.sampled_from(",;\t"),
)
def test_what_a_spreadsheet_writes_is_read_back(tmp_path, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("input", "expected"), *rows])
    assert [(case.input, case.expected) for case in read(tmp_path, text.getvalue())] == [
        (a.strip(), b.strip()) for a, b in rows
    ]


def test_decimal_commas_and_two_spellings_of_a_slice(tmp_path):
    cases = read(tmp_path, "input;expected;slice\na;6,5;Plain\nb;1.300,25;plain\n")
    assert [(case.expected, case.slice) for case in cases] == [("6.5", "Plain"), ("1300.25", "Plain")]


def test_json_lines_keep_their_types_and_their_other_fields(tmp_path):
    lines = [{"input": "a", "expected": 0, "split": "train", "table": [1]}, {"turns": ["a", "b"], "question": "x"}]
    content = gzip.compress("\n".join(map(json.dumps, lines)).encode())
    first, second = read(tmp_path, content, "cases.jsonl.gz")
    assert (first.expected, first.split, first.metadata, second.input) == (0, "train", {"table": [1]}, ["a", "b"])


def test_question_files_take_their_answers_from_an_eval_spec(tmp_path):
    questions = [{"id": "q", "question": "How  many?"}, {"question": "A poem?", "category": "out_of_scope"}]
    golden = [
        {"question": "how many?", "expected_answer": "Five."},
        {"question": "Stocks?", "expected_behavior": "decline"},
    ]
    (tmp_path / "a.json").write_text(json.dumps({"description": "Ours", "questions": questions}, indent=1))
    (tmp_path / "b.json").write_text(json.dumps({"scope": "Leave", "golden_qa": golden}))
    assert [(case.expected, case.decline) for case in read_cases(tmp_path)] == [("Five.", False), (None, True)] * 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "a,b\n1,2\n", "no header row"),
        ("c.csv", "input,expected\n", "no cases"),
        ("c.csv", "input,expected\nfine,1\nTea, or coffee?,2\n", r"c.csv:3: it has more cells"),
        ("c.csv", 'input,expected\n"open,1\nb,2\n', "c.csv:2: its quotes"),
        ("c.csv", 'input,expected\n"a\nb",1\n,2\n', "c.csv:4: it has no input"),
        ("c.csv", "input,critical\na,maybe\n", "write yes or no"),
        ("c.csv", "input,split\na,later\n", "search, confirm or test"),
        ("c.csv", "input,Expected,expected\na,1,2\n", "stands twice"),
        ("c.csv", "input\ncafé\n".encode("cp1252"), "UTF-8"),
        ("c.csv", "input;expected\na;1,300\n", "c.csv:2: 1,300 could be"),
        ("c.xlsx", "PK", "Save it as CSV"),
        ("c.jsonl", '{"input": "a"}\n{"input": \n', "c.jsonl:2: it is not JSON"),
        ("c.jsonl", '{"input": {"a": 1}}\n', "c.jsonl:1: A case's input"),
    ],
)
def test_a_bad_file_is_refused_by_its_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)
