from collections.abc import Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction

from console.access.actor import Actor
from console.access.models import Member, Project, User
from console.access.roles import Role
from console.audit.log import record
from console.errors import Invalid

MAX_NAME_LENGTH = 100


@contextmanager
def _named(name: str) -> Iterator[str]:
    if not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
        raise Invalid({"name": f"Give the project a name of 1 to {MAX_NAME_LENGTH} characters."})
    try:
        with transaction.atomic():
            yield name.strip()
    except IntegrityError:
        raise Invalid({"name": "Another project has this name. Choose a different one."}) from None


@transaction.atomic
def create_project(*, owner: User, name: str, address: str | None) -> Project:
    with _named(name) as name:
        project = Project.objects.create(name=name)
    member = Member.objects.create(project=project, user=owner, role=Role.OWNER)
    record(Actor.for_member(member, address), "project.created", project)
    return project


@transaction.atomic
def ensure_project(*, name: str, is_sample: bool = False) -> Project:
    """For commands: the project of this name, created if need be."""
    with _named(name) as name:
        project, created = Project.objects.get_or_create(
            name__iexact=name, defaults={"name": name, "is_sample": is_sample}
        )
    if created:
        record(Actor.system(project), "project.created", project)
    return project


@transaction.atomic
def rename_project(*, actor: Actor, name: str) -> Project:
    project = lock_project(actor.project)
    before = project.name
    with _named(name) as project.name:
        project.save(update_fields=["name"])
    if project.name != before:
        record(actor, "project.renamed", project, before=before)
    return project


def lock_project(project: Project) -> Project:
    # NO KEY, so that rows which merely refer to the project are still written meanwhile.
    return Project.objects.select_for_update(no_key=True).get(pk=project.pk)
