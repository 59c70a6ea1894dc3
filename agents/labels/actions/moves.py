"""Changing labels. Each change holds the agent's lock, so changes never interleave."""

from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from agents.labels import signals
from agents.labels.actions.ending import end_rollout
from agents.labels.models import Label, LabelMove, LabelRequest, RequestStatus, RolloutStatus
from agents.labels.plans import RolloutPlan
from agents.labels.queries import get_label
from agents.labels.shapes import (
    LabelAddress,
    LabelChangeRequest,
    LabelMoveRequest,
    LabelProtectionRequest,
)
from agents.models import Agent
from agents.queries import lock_agent, require_active
from console.access.actor import Actor
from console.access.roles import Permission
from console.audit.log import Detail, record
from console.errors import Conflict, Forbidden, Invalid
from console.validation.shapes import parse

MAX_LABELS = 50


class Outcome(NamedTuple):
    label: Label
    created: bool = False
    request: LabelRequest | None = None


@transaction.atomic
def set_label(*, actor: Actor, agent_id: str, name: str, write: LabelMoveRequest) -> Outcome:
    """Point the label at a version or, if it is protected, ask for that."""
    parse(LabelAddress, {"label": name})
    agent = lock_agent(actor.project, agent_id)
    require_active(agent)
    agent.get_version(write.version)
    label = agent.labels.filter(name=name).first()
    require_expected(name, label, write)
    if label is None:
        if agent.labels.count() >= MAX_LABELS:
            raise Invalid({"label": f"An agent has at most {MAX_LABELS} labels. Delete one first."})
        label = Label(agent=agent, name=name)
        move(actor, label, write.version, note=write.note)
        return Outcome(label, created=True)
    if label.version == write.version:
        return Outcome(label)
    if label.protected:
        return Outcome(label, request=ask(actor, label, write.version, write.note))
    move(actor, label, write.version, note=write.note)
    return Outcome(label)


@transaction.atomic
def roll_back(*, actor: Actor, agent_id: str, name: str, write: LabelChangeRequest) -> Label:
    """Back to where it pointed before, at once. If it is protected, an owner needs nobody else."""
    label = _lock_for_change(actor, agent_id, name, write, deed="roll it back")
    require_active(label.agent)
    if label.previous_version is None:
        raise Conflict(
            "agent.label_never_moved", f"{name} has only ever pointed at version {label.version}."
        )
    move(actor, label, label.previous_version, note=write.note, is_rollback=True)
    return label


@transaction.atomic
def delete_label(*, actor: Actor, agent_id: str, name: str, write: LabelChangeRequest) -> Label:
    label = _lock_for_change(actor, agent_id, name, write, deed="delete it")
    agent = label.agent
    ended = end_rollout(actor, label, RolloutStatus.ABORTED, f"{name} was deleted.")
    label.delete()
    agent.label_moves.create(
        label=name, from_version=label.version, note=write.note, moved_by=actor.name
    )
    expire_requests(actor, agent, label=name, because=f"{name} was deleted.")
    details: dict[str, Detail] = {"label": name, "fromVersion": label.version, "note": write.note}
    record(actor, "label.deleted", agent, **details, **ended)
    return label


@transaction.atomic
def protect(*, actor: Actor, agent_id: str, name: str, write: LabelProtectionRequest) -> Label:
    label = get_label(lock_agent(actor.project, agent_id), name)
    test_set_id = write.test_set_id or "" if write.sent("test_set_id") else label.test_set_id
    if label.protected and label.test_set_id == test_set_id:
        return label
    if label.rollout_id and not label.protected:  # Or it would move with nobody's approval.
        raise Conflict(
            "rollout.running", f"Complete or abort the rollout on {name} before you protect it."
        )
    if test_set_id:
        signals.naming_test_set.send(Label, actor=actor, test_set_id=test_set_id)
    label.protected, label.test_set_id = True, test_set_id
    label.save(update_fields=["protected", "test_set_id"])
    expire_requests(actor, label.agent, label=name, because=f"The test set of {name} changed.")
    details = {"testSetId": test_set_id} if test_set_id else {}
    record(actor, "label.protected", label.agent, label=name, version=label.version, **details)
    return label


@transaction.atomic
def unprotect(*, actor: Actor, agent_id: str, name: str) -> Label:
    label = get_label(lock_agent(actor.project, agent_id), name)
    if label.protected:
        label.protected, label.test_set_id = False, ""
        label.save(update_fields=["protected", "test_set_id"])
        expire_requests(actor, label.agent, label=name, because=f"{name} is no longer protected.")
        record(actor, "label.unprotected", label.agent, label=name, version=label.version)
    return label


def move(
    actor: Actor,
    label: Label,
    version: int,
    *,
    note: str,
    is_rollback: bool = False,
    request: LabelRequest | None = None,
) -> None:
    """The one way in which a label of a locked agent comes to point somewhere."""
    before = label.version if label.pk else None
    reached = (
        RolloutStatus.COMPLETED if version == label.candidate_version else RolloutStatus.ABORTED
    )
    ended = end_rollout(actor, label, reached, f"{label} moved to v{version}.")
    moved = LabelMove.objects.create(
        agent=label.agent,
        label=label.name,
        from_version=before,
        to_version=version,
        is_rollback=is_rollback,
        request=request,
        note=note,
        moved_by=actor.name,
    )
    label.previous_version, label.version = before, version
    label.moved_at, label.moved_by = moved.moved_at, actor.name
    label.save()
    expire_requests(actor, label.agent, label=label.name, because=f"{label} moved to v{version}.")
    record(
        actor,
        "label.rolled_back" if is_rollback else "label.moved" if before else "label.created",
        label.agent,
        label=label.name,
        fromVersion=before,
        toVersion=version,
        note=note,
        **({"requestId": request.id, "askedBy": request.asker_name} if request else {}),
        **ended,
    )


def ask(
    actor: Actor, label: Label, version: int, note: str, plan: RolloutPlan | None = None
) -> LabelRequest:
    """Asking again for what is pending joins that request."""
    request, created = label.agent.label_requests.get_or_create(
        label=label.name,
        to_version=version,
        plan=plan or {},
        status=RequestStatus.PENDING,
        defaults={
            "from_version": label.version,
            "test_set_id": label.test_set_id,
            "note": note,
            "asker_id": actor.id,
            "asker_name": actor.name,
        },
    )
    said = [(request.asker_id, request.note), *((e["id"], e["note"]) for e in request.also_asked)]
    joins = not any(id == actor.id and note in (earlier, "") for id, earlier in said)
    if joins:
        request.also_asked.append({"id": actor.id, "name": actor.name, "note": note})
        request.save(update_fields=["also_asked"])
    if created and request.test_set_id:
        signals.move_requested.send(LabelRequest, request=request)
    if created or joins:
        record_request(actor, "label.requested", label.agent, request, note=note)
    return request


def record_request(
    actor: Actor, action: str, agent: Agent, request: LabelRequest, *, note: str, **details: Detail
) -> None:
    record(
        actor,
        action,
        agent,
        label=request.label,
        fromVersion=request.from_version,
        toVersion=request.to_version,
        requestId=request.id,
        note=note,
        **({"plan": request.plan_in_words} if request.plan else {}),
        **details,
    )


def _lock_for_change(
    actor: Actor, agent_id: str, name: str, write: LabelChangeRequest, *, deed: str
) -> Label:
    label = get_label(lock_agent(actor.project, agent_id), name)
    if label.protected and not actor.may(Permission.ADMINISTER):
        raise Forbidden(f"{name} is protected, so only an owner may {deed}.")
    require_expected(name, label, write)
    return label


def require_expected(name: str, label: Label | None, write: LabelChangeRequest) -> None:
    current = label.version if label else None
    if write.sent("expected_version") and write.expected_version != current:
        state = f"points at version {current} now" if label else "doesn't exist"
        raise Conflict(
            "agent.label_conflict",
            f"{name} {state}. Check that your change still makes sense, and make it again.",
            currentVersion=current,
        )


def expire_requests(actor: Actor, agent: Agent, *, because: str, **which: str | int) -> None:
    """Close what is pending on a locked agent, or some of it: what it shows no longer holds."""
    agent.label_requests.filter(status=RequestStatus.PENDING, **which).update(
        status=RequestStatus.STALE,
        closed_at=timezone.now(),
        closed_by=actor.name,
        closing_note=because,
    )
