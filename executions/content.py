"""Reading content, which lives apart from the facts."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from executions.models import Content, Execution, Step


def attach(steps: Iterable[Step]) -> list[Step]:
    """Fill each step's `content`, in one query. Screenshots are large, and served on their own."""
    by_id = {step.pk: step for step in steps}
    rows = Content.objects.filter(step__in=by_id).exclude(kind=Content.Kind.SCREENSHOT)
    for step_id, kind, value in rows.values_list("step", "kind", "value"):
        by_id[step_id].content[kind] = value
    return list(by_id.values())


@dataclass
class Exchange:
    """What went into an execution and what came out. All None once it is redacted."""

    input: Any = None
    output: Any = None
    detail: str | None = None


def exchanges(executions: Iterable[Execution]) -> dict[str, Exchange]:
    found = {execution.id: Exchange() for execution in executions}
    rows = Content.objects.filter(execution__in=found, step=None, kind__in=asdict(Exchange()))
    for execution_id, kind, value in rows.values_list("execution", "kind", "value"):
        setattr(found[execution_id], kind, value)
    return found


def exchange_of(execution: Execution) -> Exchange:
    return exchanges([execution])[execution.id]


def as_text(value: Any) -> str:
    """An input or output, as a model or a person reads it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def explained(message: str, detail: str | None) -> str:
    """Our own words, followed by the outside ones for as long as they are kept."""
    return f"{message} {detail}" if detail else message
