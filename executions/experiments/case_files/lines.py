"""JSON Lines: an object on each line."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from console.text import storable
from executions.experiments.case_files.records import Record, Unreadable


def json_records(text: str) -> Iterator[Record]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            value = json.loads(line, object_pairs_hook=_without_repeats)
        except json.JSONDecodeError as error:
            raise Unreadable(
                f"Line {number}, column {error.colno}, isn't JSON: {error.msg}. "
                "Put one whole object on each line."
            ) from None
        except (Unreadable, RecursionError, ValueError) as error:
            cause = error if isinstance(error, Unreadable) else "a value is too long or too deep."
            raise Unreadable(f"Line {number}: {cause}") from None
        if not isinstance(value, dict):
            raise Unreadable(f'Line {number} must be one object, such as {{"input": "Hello"}}.')
        yield Record(f"Line {number}", [(storable(key), item) for key, item in value.items()])


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Unreadable(f"“{storable(key[:60])}” is there twice. Keep one, or give it a list.")
    return found
