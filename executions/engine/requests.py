"""All that a model step was sent, put together again by the code that sent it."""

from copy import copy
from dataclasses import dataclass
from typing import Any

from agents.llm.client import with_schema
from agents.llm.messages import Message
from agents.llm.repairs import repaired
from agents.llm.tool_schemas import as_plain_object
from console.errors import Conflict, NotFound
from executions.engine import briefings, cuts, files
from executions.engine.briefings import Noted
from executions.engine.journal import journal_of
from executions.models import Execution, Step
from executions.models.content import read_all

BEFORE_THE_CALL = ("prompt", briefings.KIND)
NOT_NOTED = (
    "execution.request_not_noted",
    "This call is older than the record of requests, so its tools and what Greenroom added to the "
    "prompt are missing.",
)
TURNS_REDACTED = (
    "execution.turns_redacted",
    "Earlier turns have been redacted since this call, and are missing.",
)


@dataclass(frozen=True)
class SentRequest:
    step: Step
    system: str
    messages: list[Message]
    tools: list[dict[str, Any]]
    settings: dict[str, Any]
    output_schema: dict[str, Any] | None
    gaps: list[tuple[str, str]]  # As the codes and messages of warnings.


def request_of(execution: Execution, number: int) -> SentRequest:
    steps, given = read_all(execution)
    step = next((each for each in steps if each.number == number), None)
    if step is None or step.type != Step.Type.MODEL_ACTION:
        raise NotFound("execution.step_not_found", "It has no model step of that number.")
    if "input" not in given:
        raise Conflict("execution.redacted", "It was redacted, with all that its model was sent.")
    step.execution = execution
    begun = copy(step)
    begun.content = {kind: step.content[kind] for kind in BEFORE_THE_CALL if kind in step.content}
    journal = journal_of(execution, [*steps[: steps.index(step)], begun], given)
    gaps = [TURNS_REDACTED] if _has_lost_turns(execution, step) else []
    if (noted := briefings.noted_at(journal.steps)) is None:
        noted = Noted(added="", tools=[], author="", vendor="", vision=True)
        gaps.append(NOT_NOTED)
    said = cuts.messages_of(journal.turns, cuts.Cut.of(step))
    said, _ = files.fill(said, noted["vision"], with_bytes=False)
    # The reply knows if the call had to be made again in another way.
    reply = step.reply or {"role": "assistant", "parts": []}
    author, afresh = reply.get("author", noted["author"]), reply.get("afresh", False)
    schema = noted.get("outputSchema", journal.plan.output_schema)
    settings = noted.get("settings", journal.plan.settings.model_dump())
    return SentRequest(
        step,
        system=with_schema(journal.plan.instructions + noted["added"], schema),
        messages=repaired(said, author=author, vendor=noted["vendor"], afresh=afresh),
        tools=[tool | {"schema": as_plain_object(tool["schema"])} for tool in noted["tools"]],
        settings={name: value for name, value in settings.items() if value is not None},
        output_schema=schema,
        gaps=gaps,
    )


def _has_lost_turns(execution: Execution, step: Step) -> bool:
    if not execution.session:
        return False
    sent = execution.session.turns.filter(turn__gt=step.dropped_turns, turn__lt=execution.turn)
    return sent.filter(redacted_at__gt=execution.started_at).exists()


def call_before(step: Step) -> Step | None:
    """The model step before it, in its execution or in an earlier turn that is still kept."""
    execution = step.execution
    calls = Step.objects.filter(type=Step.Type.MODEL_ACTION, execution__redacted_at=None)
    own = calls.filter(execution=execution, number__lt=step.number).order_by("number").last()
    if own or not execution.session_id:
        return own
    earlier = calls.filter(execution__session=execution.session_id)
    earlier = earlier.filter(execution__turn__lt=execution.turn)
    return earlier.order_by("execution__turn", "number").last()
