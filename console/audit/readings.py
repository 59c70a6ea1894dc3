"""Writing the access log."""

from collections.abc import Iterable

from django.db.models import Model
from django.utils import timezone

from console.access.actor import Actor
from console.access.models import Project
from console.access.roles import Permission, Role
from console.audit.models import Reading

BATCH_SIZE = 1000


def log_reading(actor: Actor, records: Iterable[Model]) -> None:
    """Call this wherever the content of these records is shown to whoever may see content.

    It is one statement, which writes nothing for a record that the actor has read this hour. A
    record's `user`, if it has one, is the customer. A service can read only its own work.
    """
    if actor.kind == "system" or actor.role == Role.SERVICE:
        return
    if not actor.may(Permission.HANDLE_WORK):
        return
    now = timezone.now()
    rows = [
        Reading(
            project_id=actor.project.id,
            hour=now.replace(minute=0, second=0, microsecond=0),
            at=now,
            reader_kind=actor.kind,
            reader_id=actor.id,
            reader_name=actor.name,
            address=actor.address or "",
            record_type=str(record._meta.verbose_name).replace(" ", "_"),
            record_id=record.pk,
            user=getattr(record, "user", ""),
        )
        for record in records
        if not getattr(record, "redacted_at", None)
    ]
    rows.sort(key=lambda row: str(row.record_id))  # So that two requests can't deadlock.
    Reading.objects.bulk_create(rows, batch_size=BATCH_SIZE, ignore_conflicts=True)


def forget_user(project: Project, user: str) -> None:
    """For an erasure. Who read which record stays."""
    Reading.objects.filter(project_id=project.id, user=user).update(user="")
