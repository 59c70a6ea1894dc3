"""A pack's records, as the API shows them to an auditor. Each kind is read in batches."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.lookups import LessThan

from agents.config.definition import PINS
from agents.labels.live import existing_between, live_at
from agents.labels.shapes import (
    LabelMoveResponse,
    LabelRequestResponse,
    LiveAgentResponse,
    RolloutPlanResponse,
)
from agents.resources.pins import revised
from console.audit.api import AuditEntry
from console.audit.wording import sentence_of
from console.db.paging import batches
from executions.evidence.period import Period
from executions.experiments.api.shapes import ExperimentResponse
from executions.experiments.queries import with_summary

Record = dict[str, Any]
Records = Iterator[Record]

BATCH = 500
LARGE_BATCH = 20  # Of rows that may be megabytes each.


def _live(period: Period, at: datetime) -> Records:
    for agents in batches(existing_between(period.agents, at, at), BATCH):
        yield from (LiveAgentResponse.of(live).model_dump() for live in live_at(agents, at))


def _versions(period: Period) -> Records:
    """The period's own come first, since the report may not have room for all."""
    is_earlier = LessThan(F("created_at"), period.since)
    versions = _named(period.versions).order_by(is_earlier, "created_at", "id")
    for version in versions.iterator(LARGE_BATCH):
        yield {
            "agentId": version.agent_id,
            "agentName": version.agent_name,
            "version": version.number,
            "createdAt": version.created_at,
            "author": {"id": version.author_id, "name": version.author_name},
            "origin": {
                "type": version.origin,
                "agentId": version.source_agent_id,
                "version": version.source_number,
            },
            "note": version.note,
            "changedFields": version.changed_fields,
            "model": version.snapshot["model"],
            "config": version.snapshot,
        }


def _revisions(period: Period) -> Records:
    """The skills and snippets that those versions pin, without which a prompt isn't whole."""
    snapshots = period.versions.values_list("snapshot", flat=True).iterator(LARGE_BATCH)
    pins = {
        (field, id, number)
        for each in snapshots
        for field in PINS
        for id, number in each[field].items()
    }
    for field, id, number in sorted(pins):
        resource = revised(period.project, field, [id])[id]
        revision = resource.get_revision(number)
        yield {
            "type": resource.kind,
            "id": id,
            "name": resource.name,
            "revision": number,
            "createdAt": revision.created_at,
            "author": {"id": revision.author_id, "name": revision.author_name},
            "note": revision.note,
            "texts": resource.texts(number),
        }


def _profiles(period: Period) -> Records:
    versions = period.profile_versions.select_related("profile").order_by("id")
    for version in versions.iterator(LARGE_BATCH):
        yield {
            "key": version.profile.key,
            "version": version.number,
            "createdAt": version.created_at,
            "author": {"name": version.author_name},
            "note": version.note,
            "hash": version.hash,
            "definition": version.definition,
        }


def _moves(period: Period) -> Records:
    for move in _named(period.moves).select_related("request").order_by("id").iterator(BATCH):
        yield LabelMoveResponse.model_validate(move).model_dump() | _agent_of(move)


def _rollouts(period: Period) -> Records:
    rollouts = _named(period.rollouts).prefetch_related("shares").order_by("started_at")
    for rollout in rollouts.iterator(BATCH):
        yield _agent_of(rollout) | {
            "id": rollout.id,
            "label": rollout.label,
            "fromVersion": rollout.from_version,
            "toVersion": rollout.to_version,
            "plan": RolloutPlanResponse.model_validate(rollout.plan).model_dump(),
            "shares": [{"percent": s.percent, "since": s.since} for s in rollout.shares.all()],
            "requestId": rollout.request_id,
            "note": rollout.note,
            "startedAt": rollout.started_at,
            "startedBy": rollout.started_by,
            "status": rollout.status,
            "statusInWords": rollout.get_status_display(),
            "endedAt": rollout.ended_at,
            "endedBy": rollout.ended_by,
            "endingNote": rollout.ending_note,
        }


def _approvals(period: Period) -> Records:
    for request in _named(period.requests).order_by("created_at").iterator(BATCH):
        more = _agent_of(request) | {"rolloutInWords": request.plan_in_words}
        yield LabelRequestResponse.model_validate(request).model_dump() | more


def _experiments(period: Period) -> Records:
    for experiment in with_summary(period.experiments).order_by("started_at").iterator(LARGE_BATCH):
        shown = ExperimentResponse.of(experiment, with_content=False).model_dump()
        for figures, variant in zip(shown["variants"], experiment.variants.all(), strict=True):
            figures["name"] = str(variant)
        yield shown


def _entries(period: Period) -> Records:
    for entry in period.entries.order_by("number").iterator(BATCH):
        said = sentence_of(entry)
        words = {"summary": f"{said.before}{entry.target_name}{said.after}", "more": said.details}
        yield AuditEntry.of(entry).model_dump() | words


def _named(rows: QuerySet[Any]) -> QuerySet[Any]:
    named: QuerySet[Any] = rows.annotate(agent_name=F("agent__name"))
    return named


def _agent_of(row: Any) -> Record:
    return {"agentId": row.agent_id, "agentName": row.agent_name}


# Each becomes a file of JSON Lines, and a section of the report.
KINDS: dict[str, Callable[[Period], Records]] = {
    "live-at-start": lambda period: _live(period, period.since),
    "live-at-end": lambda period: _live(period, period.last_moment),
    "label-moves": _moves,
    "rollouts": _rollouts,
    "approvals": _approvals,
    "experiments": _experiments,
    "versions": _versions,
    "revisions": _revisions,
    "profiles": _profiles,
    "audit": _entries,
}
