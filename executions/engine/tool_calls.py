"""From the calls in a model's reply to their settled steps."""

import asyncio
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db import DatabaseError

from agents.config.tools import permission_of
from agents.llm.messages import ToolCall
from agents.resources.knowledge.formats import Unreadable
from console.errors import GreenroomError
from console.outbound import OutboundError
from console.validation.schemas import fit, parse_json_reply
from console.validation.text import storable
from executions.engine import addresses, confirmations, limits, recorded
from executions.engine.journal import Journal
from executions.files.actions import keep
from executions.files.reading import read_image
from executions.files.shapes import MAX_ATTACHMENTS
from executions.lifecycle.warnings import add_warning
from executions.models import File, Step
from executions.models.failures import Failure, LeaseLost, Stop, log_bug
from executions.tools.base import Call, Offer, Tool, capped
from executions.tools.toolbox import Toolbox

MAX_NAME_LENGTH = 256


@dataclass
class Request:
    """One call as the model made it, checked."""

    id: str
    name: str
    tool: Offer | None
    arguments: Any
    refusal: Failure | None = None
    made_up: bool = False  # It opens an address that nobody gave the model.


async def read_calls(journal: Journal, calls: list[ToolCall], toolbox: Toolbox) -> list[Request]:
    requests = [await _read(call, toolbox) for call in calls]
    for request in requests:
        request.made_up = not request.refusal and await addresses.needs_approval(
            journal.execution, journal.plan, request.name, request.arguments
        )
    return requests


async def _read(call: ToolCall, toolbox: Toolbox) -> Request:
    await asyncio.sleep(0)  # A reply may hold very many calls.
    tool = toolbox.by_alias.get(call["name"])
    name = tool.name if tool else call["name"][:MAX_NAME_LENGTH]
    try:
        arguments = storable(parse_json_reply(call["arguments"].strip() or "{}"))
        problems = [] if isinstance(arguments, dict) else ["They must be a JSON object."]
    except ValueError as error:
        arguments, problems = call["arguments"], [f"They aren't JSON: {error}"]
    refusal = None
    if tool is None:
        refusal = _not_offered()
    elif problems := problems or (await fit(tool.schema, arguments)).mismatches:
        message = "The arguments don't fit the tool's schema."
        refusal = Failure("tool.invalid_arguments", message, capped(" ".join(problems)))
    return Request(call["id"], name, tool, arguments, refusal)


def _not_offered() -> Failure:
    return Failure("tool.not_available", "No tool of this name is available.")


def open_steps(journal: Journal, requests: list[Request]) -> None:
    """Save a step for each call, before any of them runs."""
    limits.check_tool_calls(journal, len(requests))
    limits.check_repeats(journal, [(r.name, r.arguments) for r in requests if _may_loop(r.tool)])
    attended = bool(journal.plan.setup and journal.plan.setup.attended)
    asking = []
    for request in requests:
        step = journal.new_step(Step.Type.TOOL_CALL, name=request.name)
        if request.refusal or not request.tool:
            journal.settle(step, request.refusal, arguments=request.arguments)
            continue
        if recorded.settle_if_recorded(journal, step, request.arguments):
            continue
        tool = request.tool
        if isinstance(tool, Tool):
            step.repeatable = tool.read_only or tool.idempotent
            step.idempotent = tool.idempotent and not tool.read_only
        if request.made_up and not attended:
            journal.settle(step, addresses.refusal(), arguments=request.arguments)
            continue
        asks = request.made_up or _asks(journal, tool)
        if not asks and recorded.settle_if_writing(journal, step, tool, request.arguments):
            continue
        step.stage = Step.Stage.ASKING if asks else Step.Stage.READY
        if tool.origin == "caller":
            step.stage, step.for_caller = Step.Stage.CALLER, True
        journal.save(step, arguments=request.arguments)
        if step.stage == Step.Stage.ASKING:
            asking.append((step, request.id))
    if asking and not attended:
        message = (
            f"{asking[0][0].name} needs a confirmation, and nobody is there to give one. "
            "Set it to always_allow, or run the agent in a session."
        )
        for step, _ in asking:
            journal.settle(step, Failure("tool.confirmation_unavailable", message))
        raise Stop("tool.confirmation_unavailable", message)
    if asking:
        confirmations.ask(journal, asking)


def _may_loop(tool: Offer | None) -> bool:
    """Delegations have a budget of their own."""
    return tool is None or (isinstance(tool, Tool) and not tool.stateful)


def _asks(journal: Journal, tool: Offer) -> bool:
    """Without an agent, listing a tool in the policy has approved it."""
    if not (config := journal.plan.config):
        return False
    setup = journal.plan.setup
    if setup and setup.asks_before_writing and isinstance(tool, Tool) and not tool.read_only:
        return True
    return permission_of(tool.name, tool.origin, config.tool_permissions) == "always_ask"


async def run_step(journal: Journal, toolbox: Toolbox, step: Step) -> None:
    call = Call(step, step.content["arguments"], journal.plan.policy.tool_timeout_ms / 1000)

    def safe(text: str) -> str:
        return capped(journal.masker.mask(storable(text)))

    try:
        result = safe(await _run(toolbox.by_name.get(step.name), call)) or "[No content]"
    except Failure as error:
        failure = Failure(error.code, safe(error.message), safe(error.detail))
        await journal.write(lambda: journal.settle(step, failure, **call.content))
        return
    images, left_out = await _read_images(call.images)

    def record() -> None:
        if images:
            call.content["attachments"] = keep(journal.execution, images)
        for code, message in call.warnings:
            add_warning(journal.execution, code, message)
        if cost := sum(call.costs, Decimal(0)):
            step.cost_usd = cost
            journal.execution.cost_usd = (journal.execution.cost_usd or 0) + cost
            journal.execution.save(update_fields=["cost_usd"])
        journal.settle(step, result="\n".join([result, *left_out]), **call.content)

    await journal.write(record)


async def _read_images(given: list[bytes]) -> tuple[list[File], list[str]]:
    """Those that a model can be shown, and a note on each of the others."""
    images, notes = [], []
    for number, content in enumerate(given[:MAX_ATTACHMENTS], start=1):
        try:
            images.append(await read_image(f"image-{number}", content))
        except Unreadable as reason:
            notes.append(f"[Image {number} isn't shown: it {reason}]")
    if len(given) > MAX_ATTACHMENTS:
        notes.append(f"[Only the first {MAX_ATTACHMENTS} images are shown.]")
    return images, notes


async def _run(tool: Offer | None, call: Call) -> str:
    if not isinstance(tool, Tool):  # Its server went away while the call waited.
        raise _not_offered()
    try:
        async with asyncio.timeout(call.timeout):
            return await tool.run(call)
    except TimeoutError:
        raise Failure("tool.timeout", f"The tool didn't answer in {call.timeout:g} s.") from None
    except (OutboundError, GreenroomError) as error:
        raise Failure(error.code, error.message) from None
    except (Failure, LeaseLost, DatabaseError):
        raise
    except Exception as error:
        log_bug(call.step.execution_id, error)
        raise Failure("tool.crashed", "The tool failed; the worker's log says where.") from None
