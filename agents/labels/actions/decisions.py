"""How a request to move a protected label ends."""

from typing import cast

from django.db import transaction
from django.utils import timezone

from agents.labels import signals
from agents.labels.actions.moves import move, record_request
from agents.labels.actions.rollouts import follow_plan
from agents.labels.models import LabelRequest, RequestStatus
from agents.labels.queries import get_label, get_request
from agents.queries import lock_agent
from console.access.actor import Actor
from console.access.roles import Permission
from console.audit.log import Detail
from console.errors import Conflict, Forbidden


def may_decide(actor: Actor, request: LabelRequest) -> bool:
    is_owner = actor.kind == "member" and actor.may(Permission.ADMINISTER)
    return is_owner and actor.id not in request.asker_ids


@transaction.atomic
def approve(*, actor: Actor, request_id: str, note: str = "") -> LabelRequest:
    request = _close(actor, request_id, RequestStatus.APPROVED, note)
    evidence: dict[str, Detail] = {}
    if request.test_set_id:
        for _, details in signals.approving.send(LabelRequest, request=request, note=note):
            evidence |= cast(dict[str, Detail], details)
    record_request(actor, "label.approved", request.agent, request, note=note, **evidence)
    label = get_label(request.agent, request.label)
    if request.plan:
        version, plan = request.to_version, request.plan
        follow_plan(actor, label, version, plan, note=request.note, request=request)
    else:
        move(actor, label, request.to_version, note=request.note, request=request)
    return request


@transaction.atomic
def reject(*, actor: Actor, request_id: str, note: str = "") -> LabelRequest:
    request = _close(actor, request_id, RequestStatus.REJECTED, note)
    record_request(actor, "label.rejected", request.agent, request, note=note)
    return request


@transaction.atomic
def withdraw(*, actor: Actor, request_id: str, note: str = "") -> LabelRequest:
    request = _close(actor, request_id, RequestStatus.WITHDRAWN, note)
    record_request(actor, "label.withdrawn", request.agent, request, note=note)
    return request


def _close(actor: Actor, request_id: str, status: RequestStatus, note: str) -> LabelRequest:
    request = get_request(actor.project, request_id)
    agent = lock_agent(actor.project, request.agent_id)
    request.refresh_from_db()
    if status == RequestStatus.WITHDRAWN:
        if actor.id != request.asker_id:
            raise Forbidden("Only whoever asked first may withdraw a request.")
    elif not may_decide(actor, request):
        raise Forbidden("Only a signed-in owner who didn't ask may decide this request.")
    if not request.is_pending:
        raise Conflict(
            "label_request.closed",
            f"This request is {request.status} and can no longer change.",
            status=request.status,
        )
    request.agent, request.status = agent, status
    request.closed_at, request.closed_by, request.closing_note = timezone.now(), actor.name, note
    request.save()
    return request
