"""Accepting work from other services."""

import json
from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents.drafts.actions import choose_to_run
from agents.queries import get_agent
from console.access.actor import Actor
from console.errors import Conflict
from console.sealing.values import hmac_key, keyed_hash
from executions.actions.shapes import (
    ExecutionRequest,
    InlineAgentExecutionRequest,
    ProfileAgentExecutionRequest,
    SavedAgentExecutionRequest,
)
from executions.callbacks.actions import ANNOUNCE, promise_callback
from executions.files.actions import take
from executions.lifecycle import settling, starting
from executions.models import Execution, Status, Traffic
from executions.models.content import Extras
from executions.models.failures import Stop
from executions.models.tree import lock_tree
from executions.plans.plan import Plan
from executions.profiles.models import ProfileVersion
from executions.profiles.queries import get_profile, version_to_run

DEDUPE_WINDOW = timedelta(hours=24)
# The work wasn't done in these, so sending it again is no duplicate.
NOT_DONE = [Status.FAILED, Status.CANCELLED, Status.SKIPPED_POLICY, Status.SKIPPED_DUPLICATE]

Request = InlineAgentExecutionRequest | ProfileAgentExecutionRequest | SavedAgentExecutionRequest


@transaction.atomic
def submit(*, actor: Actor, write: Request) -> tuple[Execution, bool]:
    """The execution, and whether it is new."""
    if isinstance(write, ProfileAgentExecutionRequest):
        return _submit_profile(actor, write)
    if isinstance(write, InlineAgentExecutionRequest):
        return _submit_inline(actor, write), True
    agent = get_agent(actor.project, write.agent_id)
    version = choose_to_run(
        actor,
        agent,
        version=write.version,
        label=write.label,
        draft_id=write.draft_id,
        user=write.user,
    )
    plan = Plan.for_version(actor.project, version, write.output_schema, label=write.label)
    return start(actor, plan, write, write.variables), True


@transaction.atomic
def try_profile(*, actor: Actor, version: ProfileVersion, write: ExecutionRequest) -> Execution:
    """Unlike a service, a member may run any version, without a callback, and keep the content."""
    return start(actor, Plan.for_profile(version), write, traffic=Traffic.TRIAL)


def start(
    actor: Actor,
    plan: Plan,
    write: ExecutionRequest,
    variables: Mapping[str, str] | None = None,
    /,
    **facts: object,
) -> Execution:
    values = plan.take(variables or {})
    extras = Extras(values, take(actor, write.attachments, models=[plan.model]))
    execution = Execution(
        project=actor.project,
        source_service=actor.service,
        retention=write.retention,
        listeners=[ANNOUNCE] if write.callback else [],
        **{**plan.model_dump(), **write.correlation(), **facts},
    )
    dispatch = write.dispatch and not execution.duplicate_of
    starting.accept(execution, write.input, extras, dispatch=dispatch)
    if write.callback:
        promise_callback(execution, write.callback.url)
    return execution


def _submit_profile(actor: Actor, write: ProfileAgentExecutionRequest) -> tuple[Execution, bool]:
    facts = {}
    if key := write.idempotency_key:
        # Hashes are stored, so a request is hashed without the later fields that it leaves empty.
        ignored = {
            "dispatch",
            *(name for name in ["user", "attachments"] if not getattr(write, name)),
        }
        request = json.dumps(write.model_dump(exclude=ignored), sort_keys=True)
        facts = {"idempotency_key": key, "request_hmac": keyed_hash(hmac_key("requests"), request)}
        if earlier := sent_before(actor, idempotency_key=key).first():
            if earlier.request_hmac == facts["request_hmac"]:
                return earlier, False
            raise Conflict(
                "execution.idempotency_conflict",
                "This idempotencyKey was used for a different request. Choose a new one.",
                executionId=earlier.id,
            )
    version = version_to_run(get_profile(actor.project, write.profile_key))
    return start(actor, Plan.for_profile(version), write, **facts), True


def _submit_inline(actor: Actor, write: InlineAgentExecutionRequest) -> Execution:
    original = None
    if key := write.dedupe_key:
        recent = sent_before(actor, dedupe_key=key).exclude(status__in=NOT_DONE)
        original = recent.filter(created_at__gt=timezone.now() - DEDUPE_WINDOW).first()
    execution = start(actor, Plan.inline(write), write, dedupe_key=key or "", duplicate_of=original)
    if original:
        message = f"The same dedupeKey was sent for {original.id} in the last 24 hours."
        reason = Stop("execution.duplicate", message, status=Status.SKIPPED_DUPLICATE)
        settling.stop(execution, reason)
    return execution


def sent_before(actor: Actor, **key: str) -> QuerySet[Execution]:
    """Simultaneous requests with one key queue up here, and each sees those before it."""
    lock_tree(f"{actor.project.id} {actor.service} {key}")
    return Execution.objects.filter(project=actor.project, source_service=actor.service, **key)
