"""A protected label, and a request to move it that the experiment speaks for."""

from agents.labels.actions.moves import set_protection
from executions.demo.sample import Sample
from executions.demo.seed.editing import label


def seed(sample: Sample) -> None:
    helper = sample.agents["order_helper"]
    helper.refresh_from_db()
    set_protection(actor=sample.owner, agent_id=helper.id, name="production", protected=True)
    label(sample.editor, helper, "production", "It can answer questions on stock and care now.")
