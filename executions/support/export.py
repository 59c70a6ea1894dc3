"""All that is held of a customer, as a zip of JSON and of their files."""

import base64
import json
from collections import defaultdict
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import FileResponse
from django.utils import timezone
from django.utils.text import slugify
from pydantic.alias_generators import to_camel

from console.access.actor import Actor
from console.audit.log import record
from console.audit.readings import log_reading
from console.db.paging import Row, batches
from executions.api import shapes
from executions.api.shapes import AgentExecutionStepResponse
from executions.experiments.models import CASE_CONTENT
from executions.models import Content, Execution, Step
from executions.models.content import Exchange, attach
from executions.runs import shapes as run_shapes
from executions.runs.queries import find_runs
from executions.sessions import shapes as session_shapes
from executions.sessions.queries import SessionQuery, find_sessions
from executions.support.queries import Customer

BATCH = 50
Kind = Content.Kind
# What neither an execution nor its steps show in the API.
OTHER_KINDS = [Kind.CONVERSATION, Kind.BRIEFING, Kind.PROMPT, Kind.REASON, Kind.RESPONSE]

Entries = Iterator[tuple[str, bytes]]


def export(*, actor: Actor, user: str) -> FileResponse:
    """It passes through a file without a name, so its size costs no memory."""
    customer, file = Customer(actor.project, user), TemporaryFile()  # noqa: SIM115
    counts, now = customer.counts(), timezone.now()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("customer.json", _json({"user": user, "exportedAt": now, **counts}))
        for part in (_sessions, _runs, _executions, _files, _memory, _cases):
            for name, data in part(actor, customer):
                archive.writestr(name, data)
    with transaction.atomic():
        record(actor, "user.exported", actor.project, **counts)
    file.seek(0)
    response = FileResponse(file, as_attachment=True, filename=f"customer-{now:%Y-%m-%d}.zip")
    response["Content-Type"], response["Cache-Control"] = "application/zip", "private, no-store"
    return response


def _json(value: Any) -> bytes:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2).encode()


def _read(actor: Actor, rows: QuerySet[Row]) -> Iterator[list[Row]]:
    """In batches, each of which goes into the access log."""
    for batch in batches(rows, BATCH):
        log_reading(actor, batch)
        yield batch


def _of_others(customer: Customer, executions: QuerySet[Execution]) -> bool:
    """Whether somebody else spoke among these, as in a group's conversation."""
    return executions.exclude(user__in=["", customer.user]).exists()


def _sessions(actor: Actor, customer: Customer) -> Entries:
    found = find_sessions(actor, SessionQuery(user=customer.user)).defer(None)
    for batch in _read(actor, found):
        described = session_shapes.describe(batch, with_content=False)
        for session, facts in zip(batch, described, strict=True):
            turns = session.turns.filter(user=customer.user).order_by("turn")
            more: dict[str, Any] = {"turns": [*turns.values_list("id", flat=True)]}
            more["variables"] = (
                None if _of_others(customer, session.turns.all()) else session.variables
            )
            yield f"sessions/{session.id}.json", _json(facts.model_dump() | more)


def _runs(actor: Actor, customer: Customer) -> Entries:
    for batch in _read(actor, find_runs(actor, user=customer.user)):
        for run in run_shapes.describe(batch, with_content=True):
            yield f"runs/{run.run_id}.json", _json(run.model_dump())


def _executions(actor: Actor, customer: Customer) -> Entries:
    for batch in _read(actor, customer.executions.select_related("callback")):
        more = _details(customer, batch)
        described = shapes.describe(batch, with_content=True)
        for execution, facts in zip(batch, described, strict=True):
            whole = facts.model_dump() | {"definition": execution.definition} | more[execution.id]
            yield f"executions/{execution.id}.json", _json(whole)
        pictures = Content.objects.filter(execution__in=batch, kind=Kind.SCREENSHOT)
        for id, step, value in pictures.values_list("execution", "step__number", "value").iterator(
            10
        ):
            yield f"screenshots/{id}-{step}.jpg", base64.b64decode(value)


def _details(customer: Customer, executions: list[Execution]) -> dict[str, dict[str, list[Any]]]:
    found: dict[str, dict[str, list[Any]]] = defaultdict(
        lambda: {"steps": [], "feedback": [], "other": []}
    )
    for step in attach(Step.objects.filter(execution__in=executions).order_by("number")):
        shown = AgentExecutionStepResponse.of(step, Exchange())
        found[step.execution_id]["steps"].append(shown.model_dump())
    for each in customer.feedback.filter(execution__in=executions):
        said = {"rating": each.rating, "comment": each.comment, "createdAt": each.created_at}
        found[each.execution_id]["feedback"].append(said)
    other = Content.objects.filter(execution__in=executions, kind__in=OTHER_KINDS).order_by("id")
    # A run in the editor has a copy of the conversation, with the turns of any others.
    other = other.exclude(kind=Kind.CONVERSATION, execution__session__isnull=False)
    for id, kind, value in other.values_list("execution", "kind", "value"):
        found[id]["other"].append({"kind": kind, "value": value})
    return found


def _files(actor: Actor, customer: Customer) -> Entries:
    log_reading(actor, customer.files.only("id"))
    for id, name, data in customer.files.values_list("id", "name", "data").iterator(1):
        safe = ".".join(filter(None, (slugify(part, True) for part in name.split("."))))
        yield f"files/{id}/{safe or 'file'}", bytes(data)


def _memory(actor: Actor, customer: Customer) -> Entries:
    for batch in _read(actor, customer.memory):
        for file in batch:
            yield f"memory/{file.store_id}/{file.path}", file.text.encode()


def _cases(actor: Actor, customer: Customer) -> Entries:
    cases = customer.cases.annotate(taken_from=F("source"))
    for case in cases.values("id", "taken_from", "quoted", *CASE_CONTENT).iterator(BATCH):
        if _of_others(customer, Execution.objects.filter(id__in=case.pop("quoted"))):
            case["history"] = None
        yield f"cases/{case['id']}.json", _json({to_camel(name): case[name] for name in case})
