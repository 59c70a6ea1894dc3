import csv
import io
import json

import pytest
from django.core.files.base import ContentFile
from hypothesis import given, settings
from hypothesis import strategies as st

from console.errors import Unprocessable
from executions.experiments.case_files.reading import read_cases
from tests.executions.experiments.trials import Trial, check
from tests.office import workbook

CLEAN = 'name,input,contains\nCafé,"Open, today?",007\n,"Two\nlines",\n'
CASES = [
    {"name": "Café", "input": "Open, today?", "checks": [check("contains", "007")]},
    {"name": "", "input": "Two\nlines", "checks": []},
]
LINES = '{"name": "Café", "input": "Open, today?", "contains": "007"}\n{"input": "Two\\nlines"}\n'


def read(data):
    return read_cases(ContentFile(data.encode() if isinstance(data, str) else data, "cases"))


def cases_in(data):
    return [case.model_dump(include={"name", "input", "checks"}) for case in read(data).cases]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("007", '="007"'),
        CLEAN.encode("windows-1252"),
        'Name\tInput\tContains\nCafé\tOpen, today?\t007\n\t"Two\nlines"\n'.encode("utf-16"),
        'sep=;\nQuestion;\n;\nName;Question;Contains 1;\nCafé;Open, today?;007;\n;;\n;"Two\nlines"',
        f'"Cases, for March"\n\n{CLEAN}\nname,input,contains\n,,\n',
        f"```csv\n{CLEAN}```\n",
        LINES,
        json.dumps(CASES, indent=2),
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        "\n".join(map(json.dumps, CASES)),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_cases(data):
    assert cases_in(data) == CASES


def test_a_workbook_gives_the_cases_of_each_sheet_that_has_a_header():
    first = [
        ["For March"],
        [],
        ["Name", "Question", "Contains"],
        ["Café", "Open, today?", (7, "000")],
    ]
    file = read(workbook(Notes=[["Ask us"]], One=first, Two=[["input"], ["Two\nlines"]]))
    assert [case.model_dump(include=set(CASES[0])) for case in file.cases] == CASES
    assert file.warnings == ["Sheets without a column named “input” were left out: “Notes”."]
    with pytest.raises(Unprocessable, match="Sheet “One”, row 3 has no input"):
        read(workbook(One=[["input", "answer"], [], ["", 4]]))


@pytest.mark.parametrize("column", ["Expected result", "answer", "ground_truth"])
def test_a_column_of_answers_is_an_equals_check(column):
    assert cases_in(f"Question,{column}\nSum?,2")[0]["checks"] == [check("equals", "2")]


def test_an_answer_beside_an_expected_result_is_no_second_check():
    file = read("input,answer,Expected result\nSum?,3,2")
    assert [each.value for each in file.cases[0].checks] == ["2"]
    assert "answer" in file.warnings[0]


def test_a_chats_messages_become_a_case_with_its_history():
    call = {"id": "a", "function": {"name": "find", "arguments": '{"order": 7}'}}
    messages = [
        {"role": "system", "content": "Be kind."},
        {"role": "User ", "content": "Hi"},
        {"role": "assistant", "content": [{"type": "text", "text": "Hello"}]},
        {"role": "user", "content": "Where is 7?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "a", "content": "Leeds"},
        {"role": "assistant", "content": "In Leeds."},
    ]

    file = read(json.dumps({"messages": messages}))

    assert file.cases[0].model_dump(exclude_defaults=True) == {
        "input": "Where is 7?",
        "history": [{"role": "user", "text": "Hi"}, {"role": "assistant", "text": "Hello"}],
        "toolResults": [{"tool": "find", "arguments": {"order": 7}, "result": "Leeds"}],
        "checks": [check("equals", "In Leeds.")],
    }
    assert len(file.warnings) == 2


def test_one_column_needs_no_quotes():
    assert [case["input"] for case in cases_in("input\nHi, you\nBye")] == ["Hi, you", "Bye"]


def test_what_is_left_out_or_assumed_is_told():
    left_out, assumed = read("input,owner\nCafé,me".encode("windows-1252")).warnings
    assert ("owner" in left_out, "windows-1252" in assumed) == (True, True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "no cases"),
        ("a,b\n1,2", "column named “input”"),
        (b"PK\x03\x04", "workbook"),
        ("input,contains\nHi,a\n\nHi, you,b", "Row 4: “b” is in a column without a heading"),
        ('input,contains\nHi,a\n"Open,b\nBye,c', "Row 3: .* quotes"),
        ("input,regex\nHi,(\n,a", "Row 2, “regex”: .*missing \\).* Row 3 has no input"),
        ("input,schema\nHi,{type}", "Row 2, “schema”: this isn't JSON"),
        ("input,contians\nHi,a", "“contians” meant as “contains”"),
        ("input,question\nHi,Bye", "Row 2: both “input” and “question”"),
        ("input\nH\0i", "Row 2, “input”: Remove the NUL"),
        ("input\n" + "Hi\n" * 10_001, "Row 10002: .* 10,000 cases"),
        ('{"input": "Hi"}\n{"input": ', "Line 2, column 10"),
        ('{"input": "Hi", "input": "Bye"}', "Line 1: “input” is there twice"),
        ('{"input": NaN}', "Line 1, “input”: Use a finite number"),
        ('{"messages": [{"role": "assistant", "content": "Hi"}]}', "no message has the role user"),
        ('{"messages": [{"role": "bot", "content": "Hi"}]}', "the role “bot” isn't one of"),
        ('{"messages": ["Hi"]}', "Line 1, “messages”: give a list of messages"),
        ('{"messages": [{"role": "user", "content": [{"type": "image"}]}]}', "must be text"),
        ('{"input": "Hi"}\n[1]', "Line 2 must be one object"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unclear_file_is_refused_by_its_row_and_cause(data, message):
    with pytest.raises(Unprocessable, match=message):
        read(data)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.text('ab ,;\t|"\né', min_size=1).map(str.strip).filter(bool), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_text_comes_back_as_a_spreadsheet_wrote_it(texts, delimiter):
    file = io.StringIO()
    rows = [["input", "equals"], *zip(texts, texts, strict=True)]
    csv.writer(file, delimiter=delimiter).writerows(rows)
    found = cases_in(file.getvalue())
    assert [(case["input"], case["checks"][0]["value"]) for case in found] == rows[1:]


def test_an_import_adds_all_of_a_file_or_nothing(api):
    trial = Trial(api, "Typed")
    assert trial.upload(CLEAN).json() == {"imported": 2, "warnings": []}
    assert trial.upload(CLEAN + "Nameless,,\n").json()["error"]["code"] == "experiment.invalid_file"
    assert trial.upload("input\n" + "Hi\n" * 9998).json()["error"]["message"].endswith("10,001.")
    assert [case["number"] for case in trial.cases()] == [1, 2, 3]
