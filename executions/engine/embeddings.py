"""One call to an embedding model, under the policy, budget and gate that any model is under."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from agents.llm.embeddings import Embeddings, cost_of_reading, embed
from agents.llm.types import ModelError
from executions.engine import gates
from executions.engine.admission import endpoint_of
from executions.engine.model_calls import OUTAGES
from executions.models.failures import Stop
from executions.policy import rules


class MeteredCall:
    """The `EmbeddingCall` of knowledge bases, which find it through the settings."""

    def __init__(self, project_id: str, model: str) -> None:
        self._project_id, self._gate = project_id, gates.name_of(project_id, model)
        self._outcome: Embeddings | ModelError
        try:
            policy = rules.policy_of(project_id)
            rules.enforce_policy(policy, model)
            self._endpoint = endpoint_of(project_id, model)
            if policy.monthly_budget_usd is not None and cost_of_reading(self._endpoint) is None:
                raise rules.unpriced(model)
        except Stop as stop:
            raise ModelError(stop.code, stop.message) from None
        with transaction.atomic():
            if closed := gates.try_to_pass(self._gate):
                pause = gates.closed_for(closed)
                raise ModelError(closed.error_code, closed.error_message, retry_after=pause)
        self._began = timezone.now()

    async def send(self, texts: Sequence[str], *, seconds: float) -> None:
        try:
            self._outcome = await embed(self._endpoint, texts, seconds=seconds)
        except ModelError as error:
            self._outcome = error

    def settle(self) -> Embeddings:
        with transaction.atomic():
            if isinstance(outcome := self._outcome, Embeddings):
                if outcome.cost:
                    rules.add_spend(self._project_id, outcome.cost)
                gates.note_success(self._gate, self._began)
                return outcome
            if outcome.code in OUTAGES:
                gates.note_refusal(self._gate, self._began, outcome)
        raise outcome
