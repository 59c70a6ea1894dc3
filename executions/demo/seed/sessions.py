"""Conversations for the worker: a success, a failure, a delegation and a confirmation."""

from executions.demo.sample import Sample
from executions.sessions.actions import start_session
from executions.sessions.requests import SessionCreateRequest

PARCEL = "Where is order 1042? It has started to rain."
SESSIONS: list[tuple[str, dict[str, object]]] = [
    ("order_helper", {"title": "On a retired model", "version": 1, "message": PARCEL}),
    ("cheaper", {"title": "A late parcel, on the small model", "message": PARCEL}),
    ("order_helper", {"title": "A late parcel", "label": "production", "message": PARCEL}),
    ("desk", {"title": "A question for two", "message": "Can I still return order 1017?"}),
    (
        "order_helper",
        {
            "title": "A refund to approve",
            "label": "production",
            "message": "My umbrella turned inside out in a light breeze. Please refund order 1017.",
        },
    ),
]


def seed(sample: Sample) -> None:
    for agent, fields in SESSIONS:
        write = SessionCreateRequest.model_validate({"agentId": sample.agents[agent].id, **fields})
        start_session(actor=sample.lead, write=write)
