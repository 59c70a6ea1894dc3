"""Case files, as people save them: all of their cases, or the rows that are wrong and why."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.core.files import File

from agents.resources.knowledge import formats
from agents.resources.knowledge.formats.office import COMPOUND_FILE, ZIP
from agents.resources.knowledge.formats.workbooks import read_workbook
from agents.resources.knowledge.reading import convert
from console.errors import Unprocessable
from console.validation.spreadsheets import decode
from console.validation.text import storable, unfenced
from executions.experiments.case_files.lines import json_records
from executions.experiments.case_files.records import (
    Record,
    Unreadable,
    case_of,
    meanings_in,
)
from executions.experiments.case_files.tables import csv_records, sheet_records
from executions.experiments.shapes import MAX_CASES, ExperimentCaseRequest

MAX_MEGABYTES = 20
MAX_PROBLEMS = 10
JSON_START = re.compile(r"\s*+(\[\s*+)?\{")


@dataclass(frozen=True)
class CaseFile:
    cases: list[ExperimentCaseRequest]
    warnings: list[str]


def read_cases(file: "File[Any]") -> CaseFile:
    try:
        return _read(file)
    except Unreadable as error:
        message = f"{error} Nothing was imported."
        raise Unprocessable("experiment.invalid_file", message, field="file") from None


def _read(file: "File[Any]") -> CaseFile:
    if file.size > MAX_MEGABYTES * 1024 * 1024:
        raise Unreadable(f"The file is over {MAX_MEGABYTES} MB.")
    found, warnings = _records(file.name or "", file.read())
    records = list(islice(found, MAX_CASES + 1))
    if not records:
        raise Unreadable("The file has no cases.")
    if len(records) > MAX_CASES:
        raise Unreadable(f"{records[-1].place}: a file holds at most {MAX_CASES:,} cases.")

    meanings = meanings_in(records)
    if ignored := [column[:60] for column, meaning in meanings.items() if not meaning]:
        left_out = f"Left out, as neither an input nor a check: {', '.join(ignored[:10])}."
        warnings.insert(0, left_out)
    cases, problems = [], []
    notes: set[str] = set()
    for record in records:
        try:
            cases.append(case_of(record, meanings, notes))
        except Unreadable as problem:
            problems.append(str(problem))
    if problems:
        more = len(problems) - MAX_PROBLEMS
        raise Unreadable(" ".join(problems[:MAX_PROBLEMS] + [f"And {more} more."] * (more > 0)))
    return CaseFile(cases, warnings + sorted(notes))


def _records(name: str, data: bytes) -> tuple[Iterator[Record], list[str]]:
    """With the warnings about the whole file."""
    if data.startswith((ZIP, COMPOUND_FILE)):
        try:
            sheets, warnings = convert(read_workbook, data, MAX_MEGABYTES * 1_000_000)
        except formats.Unreadable as reason:
            raise Unreadable(f"The workbook {reason}") from None
        records, left_out = sheet_records(sheets)
        return records, storable(warnings + left_out)
    text, warnings = decode(data)
    text = unfenced(text)
    is_json = name.lower().endswith(("json", "jsonl")) or JSON_START.match(text)
    return (json_records if is_json else csv_records)(text), warnings
