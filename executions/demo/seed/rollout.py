"""A rollout whose candidate fails, so that the guard rolls it back and an alert tells of it."""

from collections import Counter
from itertools import count

from agents.labels.actions.rollouts import roll_out
from agents.labels.shapes import RolloutRequest
from console.validation.shapes import parse
from executions.actions.shapes import SavedAgentExecutionRequest
from executions.actions.submit import submit
from executions.alerts import actions as alerts
from executions.alerts.shapes import AlertCreateRequest
from executions.demo.sample import Sample, create, edit, label

STEPS = [{"percent": 25, "minutes": 60}, {"percent": 50, "minutes": 60}, {"percent": 100}]
VISITORS = {1: 15, 2: 6}  # Of each version.


def seed(sample: Sample) -> None:
    alert = {"name": "Support channel", "url": f"{sample.origin}/callbacks/alerts"}
    alerts.create(actor=sample.owner, write=parse(AlertCreateRequest, alert))
    agent = create(
        sample.editor,
        "For the website's returns page",
        name="Returns page",
        description="Answers questions on returns. Its last release was rolled back.",
        model="scripted/small",
        system="Answer questions about returning an umbrella, in two sentences at most.",
    )
    label(sample.owner, agent, "production", "Launch")
    agent = edit(sample.editor, agent, "Try the model that we had before", model="scripted/retired")
    write = parse(RolloutRequest, {"version": 2, "steps": STEPS, "note": "It should cost less"})
    roll_out(actor=sample.editor, agent_id=agent.id, name="production", write=write)

    # Lots differ at each load, and the guard must always get enough of the candidate to see.
    production, left = agent.labels.get(), Counter(VISITORS)
    for user in (f"visitor-{number}" for number in count(100)):
        if left[version := production.version_for(user)]:
            left[version] -= 1
            asked = {"agentId": agent.id, "label": "production", "user": user}
            request = parse(SavedAgentExecutionRequest, asked | {"input": "Can I return it?"})
            submit(actor=sample.helpdesk, write=request)
        if not left.total():
            return
