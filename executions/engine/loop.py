"""Carry an execution forward until it ends or has to wait.

Each move is decided from the saved steps alone, so that any worker decides the same.
"""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial

from django.conf import settings
from django.utils import timezone

from agents.config.variables import as_written
from agents.llm.client import complete
from agents.llm.messages import AssistantMessage, calls_of, text_of, text_part
from agents.llm.types import ModelError
from console.capped import working_for
from console.db import sql
from console.queue.app import draining
from console.sealing.masking import Masker
from console.validation.schemas import Fit, fit
from executions.engine import (
    answers,
    caller,
    confirmations,
    delegation,
    model_calls,
    tool_calls,
    waits,
)
from executions.engine.files import with_files
from executions.engine.journal import Journal
from executions.engine.model_calls import ModelCall
from executions.engine.narration import Narrator
from executions.lifecycle import settling, starting
from executions.lifecycle.warnings import add_warning
from executions.models import Step
from executions.models.failures import Failure
from executions.tools.base import Subagent, Tool, ToolContext
from executions.tools.toolbox import Toolbox, gather_tools

# A model to ask, tool calls to run, an output to check, or nothing: it has ended or is waiting.
Move = ModelCall | list[Step] | answers.Unchecked | None


def first_move(journal: Journal, toolbox: Toolbox) -> Move:
    if not journal.execution.is_awaited and (down := _server_that_is_down(journal, toolbox)):
        waits.wait_for_server(journal, down)
        return None
    waits.go_on(journal.execution)
    known = {step.error_message for step in journal.of_type(Step.Type.ERROR)}
    for failure in toolbox.missing:
        add_warning(journal.execution, failure.code, failure.message)
        if failure.message not in known:
            journal.settle(journal.new_step(Step.Type.ERROR), failure)
    if names := journal.plan.unfilled_variables:
        message = f"No value was found for {as_written(names)}, so the model read that as written."
        add_warning(journal.execution, code="agent.variable_unfilled", message=message)
    return next_move(journal, toolbox)


def _server_that_is_down(journal: Journal, toolbox: Toolbox) -> Failure | None:
    """Without an agent, a server matters only while one of the allowed tools isn't found."""
    missing = {failure.code: failure for failure in toolbox.missing}
    matters = journal.plan.config or "tool.not_found" in missing
    down = missing.get("mcp.unreachable") or missing.get("mcp.authorization_required")
    return down if matters else None


def next_move(journal: Journal, toolbox: Toolbox, checked: Fit | None = None) -> Move:
    asked = journal.of_type(Step.Type.MODEL_ACTION)
    reply = asked[-1].reply if asked else None
    is_answer = reply and not calls_of(reply)
    if draining.is_set() and not is_answer:  # A step begun now might be cut short.
        starting.give_job(journal.execution)
        return None
    confirmations.collect_answers(journal)
    delegation.collect_foreground(journal)
    if calls := _begin_ready_calls(journal, toolbox):
        return calls
    if journal.at_stage(Step.Stage.ASKING, Step.Stage.DELEGATED):
        journal.park()
        return None
    if waiting := journal.at_stage(Step.Stage.CALLER):
        caller.wait_for_results(journal, waiting[-1])
        return None
    if is_answer and delegation.background_is_busy(journal):
        journal.park()
        return None
    prompt, reported = delegation.background_reports(journal)
    if reply and is_answer and not prompt:
        verdict = answers.judge(journal, text_of(reply), checked)
        if isinstance(verdict, answers.Unchecked):
            return verdict
        if not (prompt := verdict.correction):
            settling.complete(journal.execution, verdict.output)
            return None
    if call := model_calls.begin(journal, toolbox, prompt):
        delegation.mark_as_reported(reported)
    return call


def _begin_ready_calls(journal: Journal, toolbox: Toolbox) -> list[Step]:
    behind = _calls_in_order(journal, toolbox)[1:]
    for step in journal.at_stage(Step.Stage.READY):
        if step in behind:
            continue
        if isinstance(tool := toolbox.by_name.get(step.name), Subagent):
            delegation.delegate(journal, step, tool.entry)
        else:
            # Its clock starts now, not when it began to wait for a confirmation.
            step.stage, step.started_at = Step.Stage.RUNNING, timezone.now()
            sql.save(step, "stage", "started_at")
    return journal.at_stage(Step.Stage.RUNNING)


def _calls_in_order(journal: Journal, toolbox: Toolbox) -> list[Step]:
    """Each of these waits for those before it, also while one awaits a confirmation."""
    unsettled = journal.at_stage(Step.Stage.ASKING, Step.Stage.READY, Step.Stage.RUNNING)
    tools = toolbox.by_name.values()
    names = {tool.name for tool in tools if isinstance(tool, Tool) and tool.in_order}
    return [step for step in unsettled if step.name in names]


async def advance(journal: Journal) -> None:
    working_for.set(journal.execution.project_id)
    async with AsyncExitStack() as stack:
        context = ToolContext(
            journal.execution, journal.plan, journal.conversation, journal.masker, stack
        )
        toolbox = await gather_tools(context)
        move = await journal.write(lambda: first_move(journal, toolbox))
        while move:
            if isinstance(move, ModelCall):
                move = await _ask_model(journal, toolbox, move)
            elif isinstance(move, answers.Unchecked):
                move = await _check_output(journal, toolbox, move.output)
            else:
                move = await _run_tools(journal, toolbox, move)


async def _ask_model(journal: Journal, toolbox: Toolbox, call: ModelCall) -> Move:
    narrator, messages = Narrator(journal, call.step), await with_files(journal, call)
    try:
        async with narrator.live():
            reply = await complete(
                call.endpoint,
                instructions=toolbox.instructions,
                messages=messages,
                tools=toolbox.specs,
                output_schema=journal.plan.output_schema,
                settings=journal.model_settings,
                on_text=narrator.hear,
            )
    except ModelError as error:
        await journal.write(partial(model_calls.record_error, journal, call, error))
        return None
    reply = replace(reply, message=_masked(journal.masker, reply.message))
    # Checking arguments against a server's schema may be slow, so it holds no lock.
    requests = await tool_calls.read_calls(journal, calls_of(reply.message), toolbox)

    def record() -> Move:
        narrator.finish()
        model_calls.record_reply(journal, call, reply)
        if requests:
            tool_calls.open_steps(journal, requests)
        return next_move(journal, toolbox)

    return await journal.write(record)


def _masked(masker: Masker, message: AssistantMessage) -> AssistantMessage:
    masked: AssistantMessage = masker.mask(message)
    if (text := masker.mask(text_of(message))) != text_of(masked):  # A secret spans two parts.
        return {"role": "assistant", "parts": [text_part(text), *calls_of(masked)]}
    return masked


async def _check_output(journal: Journal, toolbox: Toolbox, output: object) -> Move:
    checked = await fit(journal.plan.output_schema, output)
    return await journal.write(lambda: next_move(journal, toolbox, checked))


async def _run_tools(journal: Journal, toolbox: Toolbox, steps: list[Step]) -> Move:
    try:
        async with asyncio.TaskGroup() as group:
            for step in steps:
                group.create_task(_run_to_its_end(journal, toolbox, step))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return await journal.write(lambda: next_move(journal, toolbox))


async def _run_to_its_end(journal: Journal, toolbox: Toolbox, step: Step) -> None:
    """A worker that is stopping waits for a call that no other worker could repeat."""
    running = asyncio.create_task(tool_calls.run_step(journal, toolbox, step))
    try:
        await asyncio.wait([running])
    except asyncio.CancelledError:
        if draining.is_set() and not step.repeatable:
            await asyncio.wait([running], timeout=settings.WORKER_OVERTIME_SECONDS)
        raise
    finally:
        running.cancel()
        await running
