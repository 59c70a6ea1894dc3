"""Which model is called next, and whether now: by the policy, the budget and the model's gate."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, takewhile

from django.conf import settings

from agents.llm.messages import files_of
from agents.llm.prices import Price, price_of
from agents.llm.types import Endpoint
from agents.resources.providers.queries import find_provider
from console.errors import Unavailable
from executions.engine import gates, waits
from executions.engine.journal import Journal
from executions.engine.waits import Obstacle
from executions.files.actions import text_lengths
from executions.models import Gate, Status, Step
from executions.models.failures import Stop
from executions.policy import rules

TOKENS_AN_IMAGE = 1600
CHARACTERS_A_TOKEN = 3
USUAL_OUTPUT_TOKENS = 2000


@dataclass(frozen=True)
class Choice:
    model: str
    gate: Gate | None


def admit(journal: Journal, request: Callable[[], object]) -> tuple[Choice, Endpoint] | None:
    """None if the execution has been put off. `request` gives all that the model would read."""
    execution, calls = journal.execution, journal.of_type(Step.Type.MODEL_ACTION)
    has_begun = any(step.reply for step in journal.this_round)
    policy = None
    if not has_begun:
        policy = rules.policy_of(execution.project_id)
        rules.enforce_policy(policy, journal.plan.model)
    choice = choose(journal)
    endpoint = endpoint_of(execution.project_id, choice.model)
    budget = policy.monthly_budget_usd if policy else None
    changes_model = execution.reserved_usd is not None and calls and calls[-1].name != choice.model
    if budget is not None or changes_model:
        if (price := price_of(endpoint)) is None:
            raise rules.unpriced(choice.model)
        usd = _most_it_may_cost(journal, price, request())
        if not rules.reserve(execution, choice.model, usd, within=budget):
            _wait_for_budget(journal)
            return None
    if choice.gate and not _passes(journal, choice.model, choice.gate):
        return None
    return choice, endpoint


def failed_tries(journal: Journal, code: str = "") -> Counter[str]:
    """For each model, since the last answer: all of them, or those with this code."""
    calls = reversed(journal.of_type(Step.Type.MODEL_ACTION))
    failed = takewhile(lambda step: step.status == Step.Status.FAILED, calls)
    return Counter(
        step.name for step in failed if step.repeatable and code in ("", step.error_code)
    )


def has_quick_tries(journal: Journal, model: str) -> bool:
    steps = journal.of_type(Step.Type.MODEL_ACTION)
    last = next((step for step in reversed(steps) if step.name == model), None)
    if last and took_too_long(journal, last):
        return False
    return failed_tries(journal)[model] <= len(settings.MODEL_RETRY_SECONDS)


def took_too_long(journal: Journal, call: Step) -> bool:
    """A timeout has used up a chat's patience by itself."""
    return journal.execution.is_awaited and call.error_code == "provider.timeout"


def choose(journal: Journal) -> Choice:
    """The fallback steps in for a model in trouble. Once it has answered, it keeps the rest."""
    answered = [step.name for step in journal.steps if "reply" in step.content]
    first = _choice(journal, answered[-1] if answered else journal.plan.model)
    fallback = journal.plan.settings.fallback_model
    if not fallback or not _is_in_trouble(journal, first) or not _may_step_in(journal, fallback):
        return first
    second, tries = _choice(journal, fallback), failed_tries(journal)
    if not _is_in_trouble(journal, second):
        return second
    return min(first, second, key=lambda each: (_closed_for(each), tries[each.model]))


def _choice(journal: Journal, model: str) -> Choice:
    return Choice(model, gates.find(gates.name_of(journal.execution.project_id, model)))


def _closed_for(choice: Choice) -> float:
    return gates.closed_for(choice.gate) if choice.gate else 0


def _is_in_trouble(journal: Journal, choice: Choice) -> bool:
    is_held_up = (seconds := _closed_for(choice)) and (
        seconds + waits.waited(journal.execution) > waits.SHORT_SECONDS
    )
    return is_held_up or not has_quick_tries(journal, choice.model)


def _may_step_in(journal: Journal, model: str) -> bool:
    project_id = journal.execution.project_id
    policy = rules.policy_of(project_id)
    try:
        endpoint = endpoint_of(project_id, model)
    except Stop:
        return False
    return policy.allows(model) and (policy.monthly_budget_usd is None or bool(price_of(endpoint)))


def _passes(journal: Journal, model: str, gate: Gate) -> bool:
    """In an outage a chat tries at its own pace, since that takes nobody's turn."""
    execution = journal.execution
    if execution.is_awaited and gate.error_code != gates.RATE_LIMITED:
        return True
    is_held = gates.closed_for(gate) or waits.yields_to_a_chat(execution, gate.name)
    if not (closed := gate if is_held else gates.try_to_pass(gate.name)):
        return True
    obstacle = at_provider(model, Stop(closed.error_code, closed.error_message))
    waits.wait_in_line(journal, obstacle, closed.name, at_least=gates.closed_for(closed))
    return False


def at_provider(model: str, ending: Stop) -> Obstacle:
    if ending.code == gates.RATE_LIMITED:
        return Obstacle("rate_limit", f"Waiting for the rate limit of {model}.", ending)
    return Obstacle("provider", f"Waiting for {model}, which is failing.", ending)


def _wait_for_budget(journal: Journal) -> None:
    ending = Stop(
        "policy.budget_spent",
        "Work under way may use up this month's budget. An owner can raise it in the policy.",
        status=Status.SKIPPED_POLICY,
    )
    obstacle = Obstacle(
        "budget", "Waiting for work under way, which may use up the budget.", ending
    )
    waits.wait_in_line(journal, obstacle, rules.budget_line(journal.execution.project_id))


def _most_it_may_cost(journal: Journal, price: Price, request: object) -> Decimal:
    lengths = text_lengths(files_of(chain(*journal.turns.values())))
    characters = len(json.dumps(request, default=vars)) + sum(lengths)
    read = characters // CHARACTERS_A_TOKEN + lengths.count(0) * TOKENS_AN_IMAGE
    written = journal.model_settings.get("maxOutputTokens") or USUAL_OUTPUT_TOKENS
    return read * price.input + written * price.output


def endpoint_of(project_id: str, model: str) -> Endpoint:
    if not (found := find_provider(project_id, model)):
        raise Stop(
            "provider.not_connected",
            f"No provider named “{model.partition('/')[0]}” is connected. "
            "An owner can add it under Providers.",
        )
    provider, model_id = found
    try:
        return provider.endpoint(model_id)
    except Unavailable as error:
        raise Stop(error.code, error.message) from None
