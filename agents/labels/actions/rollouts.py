"""Moving a label gradually. Each change holds the agent's lock, like any other of a label."""

from django.db import transaction
from django.utils import timezone

from agents.labels.actions.ending import end_rollout
from agents.labels.actions.moves import ask, expire_requests, move, require_expected
from agents.labels.models import Label, LabelRequest, Rollout, RolloutStatus
from agents.labels.plans import RolloutPlan
from agents.labels.queries import get_label, latest_rollout
from agents.labels.shapes import LabelChangeRequest, RolloutGuard, RolloutRequest
from agents.queries import lock_agent, require_active
from console.access.actor import Actor
from console.access.roles import Permission
from console.audit.log import Detail, record
from console.errors import Conflict, Invalid
from console.queue.jobs import enqueue

WATCH = "rollouts.watch"


@transaction.atomic
def roll_out(
    *, actor: Actor, agent_id: str, name: str, write: RolloutRequest
) -> Rollout | LabelRequest:
    """Start one, or change the plan of the one that runs. If the label is protected, ask."""
    label = get_label(lock_agent(actor.project, agent_id), name)
    require_active(label.agent)
    label.agent.get_version(write.version)
    require_expected(name, label, write)
    _require_free(label, write.version)
    running = label.rollout
    plan = write.plan(running.plan["guard"] if running else RolloutGuard().model_dump())
    if running and running.plan == plan:
        return running
    if needs_approval(actor, label, write.version):
        return ask(actor, label, write.version, write.note, plan)
    return follow_plan(actor, label, write.version, plan, note=write.note)


def needs_approval(actor: Actor, label: Label, version: int) -> bool:
    """Once a second person has approved the version, an owner alone may change its pace."""
    is_approved = label.candidate_version == version
    return label.protected and not (is_approved and actor.may(Permission.ADMINISTER))


def follow_plan(
    actor: Actor,
    label: Label,
    version: int,
    plan: RolloutPlan,
    *,
    note: str,
    request: LabelRequest | None = None,
) -> Rollout:
    _require_free(label, version)
    is_new = label.rollout is None
    rollout = label.rollout or Rollout(
        agent=label.agent,
        label=label.name,
        from_version=label.version,
        to_version=version,
        note=note,
        started_by=actor.name,
    )
    rollout.plan, rollout.request = plan, request or rollout.request
    _take_step(label, rollout, 0)
    if is_new:
        enqueue(WATCH, rollout_id=rollout.id, look=0)
    asked = {"requestId": request.id, "askedBy": request.asker_name} if request else {}
    action = "label.rollout_started" if is_new else "label.rollout_changed"
    _record_rollout(actor, action, rollout, plan=rollout.plan_in_words, note=note, **asked)
    return rollout


@transaction.atomic
def complete(
    *, actor: Actor, agent_id: str, name: str, write: LabelChangeRequest
) -> Rollout | LabelRequest:
    label, rollout = _lock_running(actor, agent_id, name, write)
    if needs_approval(actor, label, rollout.to_version):
        return ask(actor, label, rollout.to_version, write.note)
    move(actor, label, rollout.to_version, note=write.note, request=rollout.request)
    return rollout


@transaction.atomic
def abort(*, actor: Actor, agent_id: str, name: str, write: LabelChangeRequest) -> Rollout:
    """Never waits for approval: all work goes back to the version that the label has."""
    label, rollout = _lock_running(actor, agent_id, name, write)
    _take_back(actor, label, RolloutStatus.ABORTED, write.note)
    _record_rollout(actor, "label.rollout_aborted", rollout, note=write.note)
    return rollout


@transaction.atomic
def advance(*, actor: Actor, seen: Rollout) -> None:
    """To the step after the one that was `seen`. A step of 100% moves the label."""
    if not (label := _lock_if_unchanged(actor, seen)):
        return
    if seen.steps[seen.step + 1]["percent"] == 100:
        note = "Its rollout has passed every step."
        move(actor, label, seen.to_version, note=note, request=seen.request)
    else:
        _take_step(label, seen, seen.step + 1)
        _record_rollout(actor, "label.rollout_changed", seen)


@transaction.atomic
def roll_back(*, actor: Actor, seen: Rollout, why: str, evidence: dict[str, Detail]) -> None:
    if label := _lock_if_unchanged(actor, seen):
        _take_back(actor, label, RolloutStatus.ROLLED_BACK, why)
        _record_rollout(actor, "label.rollout_rolled_back", seen, note=why, **evidence)


def require_running(rollout: Rollout) -> None:
    if rollout.ended_at:
        message = f"The rollout of v{rollout.to_version} is {rollout.get_status_display().lower()}."
        raise Conflict("rollout.ended", message, status=rollout.status)


def _require_free(label: Label, version: int) -> None:
    if version == label.version:
        raise Invalid({"version": f"{label} points at v{version} already. Choose another."})
    if label.candidate_version not in (None, version):
        raise Conflict(
            "rollout.running",
            f"v{label.candidate_version} is being rolled out on {label}. "
            "Complete or abort that first.",
        )


def _take_step(label: Label, rollout: Rollout, step: int) -> None:
    now = rollout.started_at if rollout._state.adding else timezone.now()
    rollout.step, rollout.step_started_at = step, now
    rollout.save()
    rollout.shares.create(percent=rollout.percent, since=now)
    label.rollout = rollout
    label.candidate_version, label.candidate_percent = rollout.to_version, rollout.percent
    label.save()


def _take_back(actor: Actor, label: Label, status: RolloutStatus, why: str) -> None:
    """A request to go further with the candidate mustn't outlive the rollout that it relied on."""
    version = label.candidate_version or 0
    because = f"The rollout of v{version} was {status.label.lower()}."
    expire_requests(actor, label.agent, label=label.name, to_version=version, because=because)
    end_rollout(actor, label, status, why)


def _lock_running(
    actor: Actor, agent_id: str, name: str, write: LabelChangeRequest
) -> tuple[Label, Rollout]:
    label = get_label(lock_agent(actor.project, agent_id), name)
    rollout = label.rollout or latest_rollout(label.agent, name)
    require_running(rollout)
    require_expected(name, label, write)
    return label, rollout


def _lock_if_unchanged(actor: Actor, seen: Rollout) -> Label | None:
    labels = lock_agent(actor.project, seen.agent_id).labels
    return labels.filter(rollout=seen, rollout__step_started_at=seen.step_started_at).first()


def _record_rollout(actor: Actor, action: str, rollout: Rollout, **details: Detail) -> None:
    record(
        actor,
        action,
        rollout.agent,
        label=rollout.label,
        fromVersion=rollout.from_version,
        toVersion=rollout.to_version,
        percent=rollout.percent,
        rolloutId=rollout.id,
        **details,
    )
