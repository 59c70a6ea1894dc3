"""What a retry runs: the same again, unless that was a candidate which has been taken back."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef

from agents.labels.models import Rollout, RolloutStatus
from executions.models import Execution
from executions.plans.plan import AgentChoice, Plan
from executions.plans.setup import Setup


def on_withdrawn_candidates(executions: Iterable[Execution]) -> set[str]:
    """The ids of those that a rollout gave to its candidate before it was taken back."""
    withdrawn = Rollout.objects.filter(
        agent=OuterRef("agent"),
        label=OuterRef("label"),
        to_version=OuterRef("agent_version"),
        status__in=[RolloutStatus.ROLLED_BACK, RolloutStatus.ABORTED],
        started_at__lte=OuterRef("created_at"),
        ended_at__gte=OuterRef("created_at"),
    )
    labelled = Execution.objects.filter(id__in=[each.id for each in executions if each.label])
    return set(labelled.filter(Exists(withdrawn)).values_list("id", flat=True))


def by_its_label(execution: Execution) -> Plan:
    """As if it were sent now."""
    choice = AgentChoice.model_construct(
        agent_id=str(execution.agent_id),
        label=execution.label,
        output_schema=Setup.model_validate(execution.setup).output_schema,
    )
    return Plan.for_agent(execution.project, choice, execution.user or None)
