import re
from dataclasses import dataclass
from datetime import datetime

from django.db import connection
from django.db.models import Q, QuerySet
from pydantic import Field

from console.access.models import Project
from console.audit.models import Entry, Reading
from console.db.paging import ListQuery
from console.validation.shapes import Moment

ADDRESS = re.compile(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+")
NAMED = "An id, a whole email address, or part of a name."


class AuditQuery(ListQuery):
    actor: str = Field(default="", description=NAMED)
    action: str = Field(default="", description="Such as `agent.updated`, or `agent` for all.")
    target: str = Field(default="", description=NAMED)
    since: Moment | None = None
    until: Moment | None = None


def find_entries(chain_id: str, query: AuditQuery) -> QuerySet[Entry]:
    entries = Entry.objects.filter(chain=chain_id)
    if query.actor:
        entries = entries.filter(_named("actor", query.actor))
    if query.action:
        entries = entries.filter(Q(action=query.action) | Q(action__startswith=f"{query.action}."))
    if query.target:
        entries = entries.filter(_named("target", query.target))
    if query.since:
        entries = entries.filter(at__gte=query.since)
    if query.until:
        entries = entries.filter(at__lt=query.until)
    return entries


class AccessQuery(ListQuery):
    reader: str = Field(default="", description=NAMED)
    user: str = Field(default="", description="The customer's id.")
    record_id: str = ""
    since: Moment | None = None
    until: Moment | None = None


def find_readings(project: Project, query: AccessQuery) -> QuerySet[Reading]:
    """A period includes every hour that it touches, since a row stands for a whole one."""
    filters = {
        "user": query.user,
        "record_id": query.record_id,
        "at__gte": query.since and query.since.replace(minute=0, second=0, microsecond=0),
        "at__lt": query.until,
    }
    readings = Reading.objects.filter(project_id=project.id)
    if query.reader:
        readings = readings.filter(_named("reader", query.reader))
    return readings.filter(**{name: value for name, value in filters.items() if value})


def _named(side: str, text: str) -> Q:
    """A whole address is one person, and ann@ is part of joann@."""
    lookup = "iexact" if ADDRESS.fullmatch(text) else "icontains"
    return Q(**{f"{side}_id": text}) | Q(**{f"{side}_name__{lookup}": text})


@dataclass(frozen=True)
class Membership:
    user_id: str
    email: str
    since: datetime
    until: datetime | None = None


def memberships(project: Project) -> list[Membership]:
    """The present ones, and those that the log says have ended."""
    members = project.members.values_list("user", "user__email", "created_at")
    found = [Membership(*member) for member in members]
    actions = ["project.created", "member.added", "member.joined", "member.removed"]
    joined: dict[str, datetime] = {}
    for entry in Entry.objects.filter(chain=project.id, action__in=actions).order_by("number"):
        user_id = entry.actor_id if entry.action == "project.created" else entry.target_id
        if entry.action != "member.removed":
            joined[user_id] = entry.at
        elif since := joined.pop(user_id, None):
            found.append(Membership(user_id, entry.target_name, since, entry.at))
    return found


def while_members(project: Project) -> Q:
    """Of an entry: its actor was a member of the project at the time."""
    spans = Q(pk__in=[])
    for each in memberships(project):
        ended = Q(at__lte=each.until) if each.until else Q()
        spans |= Q(actor_id=each.user_id, at__gte=each.since) & ended
    return spans


def actions_in(chain_id: str) -> list[str]:
    """Each action that occurs, by hopping along the index: DISTINCT would read every entry."""
    with connection.cursor() as cursor:
        cursor.execute(
            """
            WITH RECURSIVE found(action) AS (
                SELECT min(action) FROM audit_entry WHERE chain_id = %(chain)s
                UNION ALL
                SELECT (
                    SELECT min(action) FROM audit_entry
                    WHERE chain_id = %(chain)s AND action > found.action
                ) FROM found WHERE action IS NOT NULL
            )
            SELECT action FROM found WHERE action IS NOT NULL
            """,
            {"chain": chain_id},
        )
        return [action for (action,) in cursor.fetchall()]
