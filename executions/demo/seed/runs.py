"""A parallel run that completes, and a sequential one that fails half way."""

from executions.demo import texts
from executions.demo.sample import PROVIDER, Sample
from executions.runs.actions import start_run
from executions.runs.requests import AgentRunCreateRequest

SUMMARY = {
    "key": "summary",
    "provider": PROVIDER,
    "model": "large",
    "instructions": texts.SUMMARISE,
}


def seed(sample: Sample) -> None:
    orders = {"key": "orders", "agentId": sample.agents["order_helper"].id}
    policy = {"key": "policy", "agentId": sample.agents["adviser"].id}
    parallel = {
        "strategy": "parallel",
        "input": "Can I return order 1023?",
        "sourceRef": "ticket-504",
        "agents": [orders, policy],
        "aggregator": SUMMARY,
        "callback": {"url": f"{sample.origin}/callbacks/accept"},
    }
    # A refund needs a person's approval, and a run has nobody to ask.
    sequential = {
        "strategy": "sequential",
        "input": "Please refund order 1023.",
        "sourceRef": "ticket-505",
        "agents": [policy, orders, SUMMARY],
    }
    for request in (parallel, sequential):
        start_run(actor=sample.helpdesk, write=AgentRunCreateRequest.model_validate(request))
