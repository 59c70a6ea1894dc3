"""One call to a model: which one answers, what it is sent, and what follows a failure."""

from dataclasses import dataclass

from django.conf import settings

from agents.llm.messages import Message, text_of
from agents.llm.types import Endpoint, ModelError, Reply, Usage
from console.db import sql
from executions.engine import admission, briefings, cuts, gates, limits, waits
from executions.engine.cuts import CONTEXT_EXCEEDED, Cut
from executions.engine.journal import Journal
from executions.engine.transcript import DECLINED
from executions.lifecycle import starting
from executions.lifecycle.warnings import add_warning
from executions.models import Gate, Status, Step
from executions.models.failures import Failure, Stop
from executions.models.usage import USAGE_FIELDS
from executions.policy.rules import add_spend
from executions.tools.toolbox import Toolbox

# These are the provider's troubles, and are waited out. A broken reply gets the quick tries only.
OUTAGES = {"provider.unreachable", "provider.unavailable", "provider.timeout", gates.RATE_LIMITED}


@dataclass(frozen=True)
class ModelCall:
    step: Step
    endpoint: Endpoint
    messages: list[Message]
    gate: Gate | None  # As it was when the call began.


def begin(journal: Journal, toolbox: Toolbox, prompt: str) -> ModelCall | None:
    """None if it has to wait."""
    limits.check_model_calls(journal)
    if (cut := _next_cut(journal)) is None:
        last = journal.of_type(Step.Type.MODEL_ACTION)[-1]
        raise Stop(last.error_code, last.error_message)

    def request() -> object:
        return [toolbox.instructions, toolbox.specs, cuts.messages_of(journal.turns, cut), prompt]

    if not (admitted := admission.admit(journal, request)):
        return None
    choice, endpoint = admitted
    journal.masker.learn([endpoint.api_key])
    step = journal.new_step(
        Step.Type.MODEL_ACTION, name=choice.model, provider=endpoint.provider, **cut.step_fields()
    )
    content = briefings.note(journal, toolbox, step, endpoint)
    journal.save(step, **content, **({"prompt": prompt} if prompt else {}))
    return ModelCall(step, endpoint, cuts.messages_of(journal.turns, cut), choice.gate)


def record_reply(journal: Journal, call: ModelCall, reply: Reply) -> None:
    step = call.step
    if call.gate:
        gates.note_success(call.gate.name, step.started_at)
    journal.execution.waiting_since = None
    _book(journal, step, reply)
    if stop := _unusable(reply):
        partial = text_of(reply.message).strip() if reply.finish == "length" else ""
        journal.settle(step, stop, **({"partial": partial} if partial else {}))
        raise stop
    for code, message in Cut.of(step).losses():
        add_warning(journal.execution, code, message)
    journal.settle(step, reply=reply.message)
    limits.check_tokens(journal)


def _book(journal: Journal, step: Step, used: Reply | Usage) -> None:
    step.input_tokens, step.output_tokens = used.input_tokens, used.output_tokens
    step.cached_input_tokens, step.cost_usd = used.cached_input_tokens, used.cost
    for name in USAGE_FIELDS:
        if (amount := getattr(step, name)) is not None:
            setattr(journal.execution, name, (getattr(journal.execution, name) or 0) + amount)
    sql.save(journal.execution, *USAGE_FIELDS, "waiting_since")
    if used.cost:
        add_spend(journal.execution.project_id, used.cost)


def _unusable(reply: Reply) -> Stop | None:
    text = text_of(reply.message)
    if reply.finish == "refused":
        message = "The model declined to answer."
        return Stop(DECLINED, message, text, status=Status.SKIPPED_MODEL)
    if reply.finish == "length":
        message = (
            "The reply was cut off by the token limit. Raise maxOutputTokens, or ask for less."
        )
        return Stop("execution.output_truncated", message, text and f"It began: {text[:2000]}")
    return None


def record_error(journal: Journal, call: ModelCall, error: ModelError) -> None:
    """Give the next try to a new job. Raises `Stop` when there is none."""
    execution, step = journal.execution, call.step
    ending = Stop(error.code, error.summary, journal.masker.mask(error.detail))
    step.repeatable = error.retryable
    if error.usage:
        _book(journal, step, error.usage)
    journal.settle(step, Failure(ending.code, ending.message, ending.detail))
    if error.code == CONTEXT_EXCEEDED and _next_cut(journal):
        starting.give_job(execution)
        return
    if not error.retryable:
        raise ending
    tries = admission.failed_tries(journal)
    # One stray failure holds up nobody else.
    is_stray = tries[step.name] == 1 and not (call.gate and call.gate.closings)
    is_meant = error.code == gates.RATE_LIMITED or error.retry_after
    if error.code in OUTAGES and (is_meant or not is_stray):
        gates.note_refusal(gates.name_of(execution.project_id, step.name), step.started_at, error)
    following = admission.choose(journal).model
    if not admission.has_quick_tries(journal, following) and not _is_worth_waiting(journal, step):
        raise ending
    pause = waits.own_backoff(execution, tries[following]) if tries[following] else 0
    stated = (error.retry_after or 0) if following == step.name else 0
    waits.wait(journal, admission.at_provider(step.name, ending), max(pause, stated))


def _is_worth_waiting(journal: Journal, failed: Step) -> bool:
    if waits.patience_left(journal.execution) <= 0 or admission.took_too_long(journal, failed):
        return False
    alike = admission.failed_tries(journal, failed.error_code)[failed.name]
    return failed.error_code in OUTAGES or alike <= len(settings.MODEL_RETRY_SECONDS)


def _next_cut(journal: Journal) -> Cut | None:
    if not (calls := journal.of_type(Step.Type.MODEL_ACTION)):
        return journal.inherited_cut
    if calls[-1].error_code == CONTEXT_EXCEEDED:
        return cuts.deeper(journal.turns, Cut.of(calls[-1]))
    return Cut.of(calls[-1])
