from django.db import transaction
from django.utils import timezone

from agents.labels.actions.ending import end_rollout
from agents.labels.actions.moves import expire_requests
from agents.labels.models import RolloutStatus
from agents.models import Agent
from agents.queries import lock_agent
from agents.resources.reach import require_owner
from console.access.actor import Actor
from console.audit.log import record


@transaction.atomic
def archive(*, actor: Actor, agent_id: str, note: str = "") -> Agent:
    agent = lock_agent(actor.project, agent_id)
    if agent.archived_at is None:
        require_owner(actor, agent.labels.filter(protected=True), "archive this agent")
        agent.archived_at = timezone.now()
        agent.save(update_fields=["archived_at"])
        expire_requests(actor, agent, because="The agent was archived.")
        for label in agent.labels.exclude(rollout=None):
            end_rollout(actor, label, RolloutStatus.ABORTED, "The agent was archived.")
        record(actor, "agent.archived", agent, version=agent.version, note=note)
    return agent
