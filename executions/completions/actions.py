"""Starting an execution for a request, or going on with the one that waits for its results."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction

from agents.llm.messages import Message, files_of, text_of
from agents.models import AgentVersion
from console.access.actor import Actor
from console.db import sql
from console.errors import Conflict, Invalid, Unprocessable
from console.sealing.values import hmac_key, keyed_hash
from executions.actions.shapes import ExecutionRequest
from executions.actions.submit import sent_before, start
from executions.completions.call_ids import call_id, step_of
from executions.completions.messages import conversation_of
from executions.completions.queries import version_named
from executions.completions.shapes import ChatCompletionRequest
from executions.files.actions import take, use
from executions.lifecycle import settling, starting
from executions.models import Content, Execution, Status, Step
from executions.models.content import attach
from executions.models.queries import writing_calls
from executions.models.tree import lock_execution
from executions.plans.conversation import Conversation
from executions.plans.plan import Plan
from executions.plans.setup import Setup
from executions.tools.base import capped


@dataclass(frozen=True)
class Round:
    """What one request is to get: all that its execution does after this step."""

    execution: Execution
    after_step: int = 0
    is_repeat: bool = False  # So its events may be gone, with redaction.


@transaction.atomic
def request_completion(*, actor: Actor, write: ChatCompletionRequest, key: str) -> Round:
    """A repeat under one idempotency `key` gets the execution of the first."""
    version, label = version_named(actor.project, write.model, write.user)
    conversation = conversation_of(actor, write)
    if resumed := _resume(actor, version, write, conversation):
        return resumed
    facts = {}
    if key:
        request = keyed_hash(hmac_key("requests"), write.model_dump_json())
        facts = {
            "idempotency_key": f" {key}",
            "request_hmac": request,
        }  # Apart from profiles' keys.
        if earlier := sent_before(actor, idempotency_key=facts["idempotency_key"]).first():
            if earlier.request_hmac == request:
                return Round(earlier, is_repeat=True)
            raise Unprocessable(
                "request.idempotency_key_reused",
                "This Idempotency-Key was used for a different request. Choose a new one.",
            )
    asked = next(each for each in reversed(conversation.messages) if each["role"] == "user")
    given = ExecutionRequest.model_construct(
        input=text_of(asked),
        attachments=_file_ids(conversation.messages),
        user=write.user,
        metadata=write.metadata or {},
    )
    plan = Plan.for_version(actor.project, version, label=label)
    assert plan.setup
    _answer_as_asked(plan.setup, write, conversation)
    execution = start(actor, plan, given, write.variables, is_awaited=True, **facts)
    if conversation.says_more_than_its_input:
        starting.keep_conversation(execution, conversation)
    return Round(execution)


def _answer_as_asked(
    setup: Setup, write: ChatCompletionRequest, conversation: Conversation
) -> None:
    """Text that may yet be sent back for correction isn't streamed, since it can't be unsaid."""
    setup.output_schema = write.output_schema
    is_final = setup.output_schema is None and not conversation.must_call
    setup.caller = "streams" if write.stream and is_final else "waits"


def _resume(
    actor: Actor, version: AgentVersion, write: ChatCompletionRequest, sent: Conversation
) -> Round | None:
    """None if the request's last results belong to no execution that can go on."""
    results = _last_results(sent.messages)
    if not (place := next(filter(None, map(step_of, results)), None)):
        return None
    mine = actor.project.executions.filter(source_service=actor.service, agent=version.agent_id)
    if not mine.filter(id=place[0], user=write.user or "").exists():
        return None
    execution = lock_execution(place[0])
    steps = attach(
        execution.steps.filter(type=Step.Type.TOOL_CALL, for_caller=True).order_by("number")
    )
    answered = [step for step in steps if call_id(step) in results]
    if not answered:
        return None
    waiting = [step for step in steps if step.stage == Step.Stage.CALLER]
    if answered == waiting and execution.status == Status.REQUIRES_ACTION:
        _deliver(actor, execution, waiting, sent.messages)
        _update(execution, write, sent)
    elif set(answered) & set(waiting):
        ids = ", ".join(map(call_id, waiting))
        raise Invalid({"messages": f"Send a result for each of these calls: {ids}."})
    elif not _is_repeat(execution, steps, answered, results, _added(sent.messages)):
        _refuse_to_write_twice(execution)
        return None
    return Round(execution, answered[-1].number)


def _file_ids(messages: Iterable[Message]) -> list[str]:
    return list(dict.fromkeys(files_of(messages)))


def _news(messages: list[Message]) -> list[Message]:
    """All since the assistant last spoke: results, and what the user added."""
    last = max((i for i, each in enumerate(messages) if each["role"] == "assistant"), default=-1)
    return messages[last + 1 :]


def _last_results(messages: list[Message]) -> dict[str, str]:
    """By their calls' ids."""
    results = [each for each in _news(messages) if each["role"] == "tool"]
    return {each["toolCallId"]: capped(text_of(each)) for each in results}


def _added(messages: list[Message]) -> str:
    return "\n\n".join(text_of(each) for each in _news(messages) if each["role"] == "user").strip()


def _deliver(actor: Actor, execution: Execution, steps: list[Step], sent: list[Message]) -> None:
    """What the user added goes with the last result."""
    news, results = _news(sent), _last_results(sent)
    for step in steps:
        own = [each for each in news if each.get("toolCallId") == call_id(step)]
        added = [each for each in news if each["role"] == "user" and step is steps[-1]]
        attachments = take(actor, _file_ids([*own, *added]), models=[execution.model])
        use(execution, attachments)
        more = {"prompt": added and _added(sent), "attachments": attachments}
        given = {kind: value for kind, value in more.items() if value}
        settling.settle_step(execution, step, None, result=results[call_id(step)], **given)
    starting.take_over(execution)


def _update(execution: Execution, write: ChatCompletionRequest, sent: Conversation) -> None:
    """The execution keeps its own messages, and takes the rest from the latest request."""
    kept = execution.contents.filter(kind=Content.Kind.CONVERSATION)
    sent.messages = kept.get().value["messages"]
    kept.delete()
    starting.keep_conversation(execution, sent)
    setup = Setup.model_validate(execution.setup)
    _answer_as_asked(setup, write, sent)
    execution.setup, execution.status = setup.model_dump(), Status.RUNNING
    sql.save(execution, "setup", "status")


def _is_repeat(
    execution: Execution,
    steps: list[Step],
    answered: list[Step],
    results: dict[str, str],
    then: str,
) -> bool:
    """The client lost our answer to these very results, and the execution has it or soon will."""
    delivered = [step for step in steps if step.status == Step.Status.SUCCEEDED]
    return (
        not execution.error_code
        and answered[-1:] == delivered[-1:]
        and all(step.content.get("result") == results[call_id(step)] for step in answered)
        and answered[-1].content.get("prompt", "") == then
    )


def _refuse_to_write_twice(execution: Execution) -> None:
    """A new execution would know nothing of what the agent's own tools did."""
    if has_written(execution):
        raise Conflict(
            "execution.not_resumable",
            f"These results belong to {execution.id}, which no longer waits for them. It ran a "
            "tool that writes, so it isn't started over. Leave these calls out to go on.",
        )


def has_written(execution: Execution) -> bool:
    """Whether it or a subagent began a tool that may write."""
    return writing_calls([execution.id]).exists()


@transaction.atomic
def give_up(round: Round, reason: str) -> None:
    """A client may stop reading once it has the calls, and be back with their results already."""
    execution = lock_execution(round.execution.id)
    calls = execution.steps.filter(for_caller=True, number__gt=round.after_step)
    is_over = execution.finished_at or execution.status == Status.REQUIRES_ACTION
    if not (is_over or calls.filter(status=Step.Status.SUCCEEDED).exists()):
        settling.cancel(execution, reason)
