from datetime import datetime
from typing import Any, Self

from ninja import Query
from pydantic import Field

from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter
from console.audit.models import Entry, Reading
from console.audit.queries import AccessQuery, AuditQuery, find_entries, find_readings
from console.db.paging import Listing, Page, paginate
from console.validation.shapes import Output

router = ProjectRouter(tags=["Audit"])


class AuditActor(Output):
    kind: str
    id: str
    name: str


class AuditTarget(Output):
    id: str
    name: str


class AuditEntry(Output):
    number: int
    at: datetime
    actor: AuditActor
    address: str | None
    action: str
    target: AuditTarget
    details: dict[str, Any]
    mac: str

    @classmethod
    def of(cls, entry: Entry) -> Self:
        return cls(
            number=entry.number,
            at=entry.at,
            actor=AuditActor(kind=entry.actor_kind, id=entry.actor_id, name=entry.actor_name),
            address=entry.address or None,
            action=entry.action,
            target=AuditTarget(id=entry.target_id, name=entry.target_name),
            details=entry.details,
            mac=entry.mac,
        )


@router.get("/audit", auth=Key(Permission.AUDIT), response=Listing[AuditEntry])
def list_audit_entries(request: ApiRequest, query: Query[AuditQuery]) -> Page[AuditEntry]:
    chain_id = request.auth.project.id
    entries = find_entries(chain_id, query)
    return paginate(entries, query, scope=chain_id, order="-number").map(AuditEntry.of)


class AccessRecord(Output):
    type: str = Field(description="Such as `execution`, `session`, `run` or `memory_file`.")
    id: str


class AccessLogEntry(Output):
    at: datetime = Field(description="The first time in that hour.")
    reader: AuditActor
    address: str | None
    record: AccessRecord
    user: str | None = Field(description="The customer, until they are erased.")

    @classmethod
    def of(cls, row: Reading) -> Self:
        return cls(
            at=row.at,
            reader=AuditActor(kind=row.reader_kind, id=row.reader_id, name=row.reader_name),
            address=row.address or None,
            record=AccessRecord(type=row.record_type, id=row.record_id),
            user=row.user or None,
        )


@router.get("/access-log", auth=Key(Permission.AUDIT), response=Listing[AccessLogEntry])
def list_access_log(request: ApiRequest, query: Query[AccessQuery]) -> Page[AccessLogEntry]:
    """Who was shown which content: one row a reader, record and hour, the newest first."""
    project = request.auth.project
    return paginate(find_readings(project, query), query, scope=project.id).map(AccessLogEntry.of)
