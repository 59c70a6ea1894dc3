"""The steps that every kind's writes are made of. Call them inside the write's transaction."""

from collections.abc import Sequence
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone
from pydantic.alias_generators import to_camel

from agents.mcp.sign_ins import forget, sign_ins_of
from agents.resources.base import Resource
from agents.resources.queries import R, lock_resource
from agents.resources.reach import before_and_after, reach_of, require_owner
from console.access.actor import Actor
from console.audit.log import Detail, record
from console.errors import Conflict
from console.models import Secret
from console.validation.shapes import Shape
from console.validation.text import fold


def require_live(resource: Resource) -> None:
    if resource.archived_at:
        raise Conflict(
            f"{resource.kind}.archived", f"This {resource.noun()} is archived. Create a new one."
        )


def lock_for_edit(model: type[R], actor: Actor, id: str) -> R:
    resource = lock_resource(model, actor.project, id)
    require_live(resource)
    resource.behaved = resource.behaviour()
    return resource


def assign(resource: Resource, write: Shape, *fields: str, **renamed: str) -> list[str]:
    """Copy those of the fields that were sent. Returns the API's names of those that changed.

    `kind="api_kind"` copies the request's `kind` to the model's `api_kind`.
    """
    sent: dict[str, Any] = write.model_dump(include=write.model_fields_set)
    changed = []
    for field, attribute in ({field: field for field in fields} | renamed).items():
        name = to_camel(field)
        if name in sent and sent[name] != getattr(resource, attribute):
            setattr(resource, attribute, sent[name])
            changed.append(name)
    return changed


def save(actor: Actor, resource: R, changed: Sequence[str], /, **details: Detail) -> R:
    """Save a new or locked resource, with its audit entry. With no change, do nothing."""
    is_new = resource._state.adding
    if is_new or changed:
        resource.updated_at = resource.created_at if is_new else timezone.now()
        resource.folded_name = fold(resource.name)
        _save_or_conflict(resource)
        if resource.behaved not in (None, behaviour := resource.behaviour()):
            details |= before_and_after(resource.behaved or {}, behaviour)
            details |= _guarded(actor, resource, "change")
        action = f"{resource.kind}.{'created' if is_new else 'updated'}"
        record(actor, action, resource, fields=list(changed), **details)
    return resource


def _guarded(actor: Actor, resource: Resource, verb: str) -> dict[str, Detail]:
    """What the deed reaches, for its audit entry; or its refusal."""
    if resource.is_trigger:
        return {}
    reach = reach_of(resource)
    require_owner(actor, (use.user for use in reach.protected()), f"{verb} this {resource.noun()}")
    return reach.details()


def _save_or_conflict(resource: Resource) -> None:
    """A constraint that has a `violation_error_code` refuses in its own words."""
    try:
        resource.save()
    except IntegrityError as error:
        for constraint in resource._meta.constraints:
            if constraint.violation_error_code and f'"{constraint.name}"' in str(error):
                raise Conflict(
                    f"{resource.kind}.{constraint.violation_error_code}",
                    str(constraint.violation_error_message),
                    field=constraint.violation_error_code.removesuffix("_taken"),
                ) from None
        raise


@transaction.atomic
def archive(model: type[R], *, actor: Actor, id: str) -> R:
    """Permanent, so its secrets are wiped."""
    resource = lock_resource(model, actor.project, id)
    if resource.archived_at is None:
        reached = _guarded(actor, resource, "archive")
        resource.archived_at = resource.updated_at = timezone.now()
        resource.save(update_fields=["archived_at", "updated_at"])
        Secret.objects.filter(holder=resource.id).delete()
        forget(sign_ins_of(resource.id))
        record(actor, f"{resource.kind}.archived", resource, **reached)
    return resource
