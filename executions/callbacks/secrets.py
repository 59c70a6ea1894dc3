"""The project's signing secret. One that was replaced goes on signing for a day."""

from datetime import timedelta
from itertools import pairwise

from django.db import transaction
from django.utils import timezone

from console.access.actions.projects import lock_project
from console.access.actor import Actor
from console.access.models import Project
from console.audit.log import record
from console.ids import new_id
from console.models import Secret
from console.outbound.signing import generate_secret
from console.sealing import Place, unseal

OVERLAP = timedelta(hours=24)
MAX_SIGNATURES = 5


def _place(project: Project) -> Place:
    return Place(project.id, "webhook")


def secrets_in_use(project: Project) -> list[Secret]:
    """Newest first."""
    rows = list(_place(project).rows().order_by("-pk")[:MAX_SIGNATURES])
    since = timezone.now() - OVERLAP
    return rows[:1] + [old for newer, old in pairwise(rows) if newer.sealed_at > since]


def signing_secrets(project: Project) -> list[str]:
    """A project whose owners never asked for a secret still signs, with one that nobody has."""
    if rows := secrets_in_use(project):
        return [unseal(row) for row in rows]
    return [rotate_secret(actor=Actor.system(project, "Greenroom"), unless_set=True)]


@transaction.atomic
def rotate_secret(*, actor: Actor, unless_set: bool = False) -> str:
    project = lock_project(actor.project)
    if unless_set and (rows := secrets_in_use(project)):
        return unseal(rows[0])
    place, secret = _place(project), generate_secret()
    place.seal({new_id("secret"): secret}, by=actor.name)
    place.rows().exclude(pk__in=[row.pk for row in secrets_in_use(project)]).delete()
    record(actor, "webhook_secret.rotated", project)
    return secret
