"""A past for the Order helper, so that its health shows something. It is written in, not run."""

import random
from datetime import datetime, timedelta
from decimal import Decimal

import pgtrigger
from django.utils import timezone
from ulid import ULID

from agents.labels.queries import move_in_force
from agents.llm.messages import from_assistant
from agents.models import Agent
from executions.actions.feedback import FeedbackRequest, rate
from executions.demo.sample import Sample
from executions.lifecycle import settling, starting
from executions.models import Execution, Rating, Step
from executions.models.failures import Stop
from executions.plans.plan import Plan

# In hours ago.
PUBLISHED = [150, 148, 146, 144, 100, 75, 50, 46, 16.5, 6.6]
MOVED = [143, 13.4, 6.5]
OUTAGE = (9.3, 8.6)
TRAFFIC = [("production", 140, 24, 30), ("production", 24, 0, 110), ("staging", 6, 0, 16)]

# A question, its answer, and the complaint of a customer who didn't like that.
CHATS = [
    ("Can I return it?", "Yes, if it is unused.", "It didn't say how long I have."),
    ("Do you mend umbrellas?", "We don't, but we replace broken ones.", "Too curt."),
    ("Is wind damage covered?", "Ordinary wind is covered.", "What counts as ordinary?"),
    ("Do you deliver on Sundays?", "We deliver from Monday to Saturday.", ""),
]
# By version: the usual seconds, and the share of raters who complain.
CHARACTER = {4: (2.6, 0.45), 9: (1.7, 0.12), 10: (1.2, 0.1)}


def seed(sample: Sample) -> None:
    agent, now, chance = sample.agents["order_helper"], timezone.now(), random.Random(1)
    _backdate(agent, now)
    starts = [
        (first - (first - last) * (number + chance.random()) / count, label)
        for label, first, last, count in TRAFFIC
        for number in range(count)
    ]
    plans: dict[int, Plan] = {}
    for hours, label in sorted(starts, reverse=True):
        at = now - timedelta(hours=hours, seconds=30)
        move = move_in_force(agent, label, at)
        number = move.to_version if move else None
        assert number
        if number not in plans:
            plans[number] = Plan.for_version(sample.project, agent.get_version(number), label=label)
        _write_in(sample, plans[number], at, chance, fails=OUTAGE[1] < hours < OUTAGE[0])


@pgtrigger.ignore("agents.AgentVersion:append_only", "labels.LabelMove:append_only")
def _backdate(agent: Agent, now: datetime) -> None:
    for number, hours in enumerate(PUBLISHED, 1):
        agent.versions.filter(number=number).update(created_at=now - timedelta(hours=hours))
    for move, hours in zip(agent.label_moves.order_by("id"), MOVED, strict=True):
        at = now - timedelta(hours=hours)
        agent.label_moves.filter(id=move.id).update(moved_at=at)
        agent.labels.filter(name=move.label).update(moved_at=at)
    Agent.objects.filter(id=agent.id).update(created_at=now - timedelta(hours=PUBLISHED[0]))


def _write_in(
    sample: Sample, plan: Plan, at: datetime, chance: random.Random, *, fails: bool
) -> None:
    seconds, complaining = CHARACTER[plan.agent_version or 0]
    question, answer, complaint = chance.choice(CHATS)
    end = at + timedelta(seconds=seconds * chance.lognormvariate(0, 0.25))
    tokens = round(seconds * 250) + chance.randrange(80)
    usage = {"input_tokens": tokens, "output_tokens": 40, "cost_usd": Decimal(tokens * 3) / 10**6}
    execution = Execution(
        id=f"exec_{ULID.from_datetime(at)}".lower(),
        project=sample.project,
        source_service=sample.website.service,
        user=f"visitor-{chance.randrange(100, 170)}",
        created_at=at,
        started_at=at,
        **plan.model_dump() | ({} if fails else usage),
    )
    starting.accept(execution, question, dispatch=False)
    step = Step(number=1, type=Step.Type.MODEL_ACTION, name=plan.model, started_at=at)
    if fails:
        outage = Stop("provider.unavailable", "The provider answered 503.")
        settling.settle_step(execution, step, outage)
        settling.stop(execution, outage)
    else:
        vars(step).update(usage)
        settling.settle_step(execution, step, reply=from_assistant(answer))
        settling.complete(execution, answer)
    execution.steps.update(finished_at=end)
    execution.steps.filter(number=2).update(started_at=end)
    Execution.objects.filter(id=execution.id).update(finished_at=end)
    if not fails and chance.random() < 0.6:
        is_bad = chance.random() < complaining
        said = (
            FeedbackRequest(rating=Rating.DOWN, comment=complaint)
            if is_bad
            else FeedbackRequest(rating=Rating.UP)
        )
        rate(actor=sample.website, execution_id=execution.id, write=said)
        execution.feedback.update(created_at=end)
