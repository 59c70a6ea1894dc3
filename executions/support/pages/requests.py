"""All that a model step was sent, beside what the step before was sent."""

from dataclasses import dataclass
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from agents.diff.matching import edits
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import render_page
from executions.api.requests import ModelRequestMessage, ModelRequestResponse, read_request
from executions.engine.requests import call_before
from executions.models import Step
from executions.pages.excerpts import Excerpt, excerpt

MAX_MESSAGES = 200  # The latest. The download has them all.


@dataclass(frozen=True)
class Line:
    message: ModelRequestMessage
    change: Literal["", "added", "removed"] = ""

    @property
    def parts(self) -> list[Excerpt]:
        said = self.message
        kind = "Error" if said.is_error else "Result"
        label = f"{kind} for {said.tool_call_id}" if said.tool_call_id else "Text"
        texts = [("Reasoning", said.reasoning), (label, said.text)]
        texts += [(f"Calls {call.name} as {call.id}", call.arguments) for call in said.tool_calls]
        return [excerpt(*each) for each in texts if each[1]]


def _read(actor: Actor, execution_id: str, number: int) -> tuple[Step, ModelRequestResponse]:
    sent = read_request(actor, execution_id, number)
    return sent.step, ModelRequestResponse.of(sent)


@project_page(Permission.HANDLE_WORK)
def show_request(
    request: HttpRequest, actor: Actor, execution_id: str, number: int
) -> HttpResponse:
    step, sent = _read(actor, execution_id, number)
    before = call_before(step)
    earlier = _read(actor, before.execution_id, before.number)[1] if before else sent
    every = _compared(earlier.messages, sent.messages)
    lines = every[-MAX_MESSAGES:]
    first_change = next((place for place, line in enumerate(lines) if line.change), 0)
    setups = _setup_of(earlier), _setup_of(sent)
    context = {
        "execution": step.execution,
        "step": step,
        "sent": sent,
        "before": before,
        "setups": setups if setups[0] != setups[1] else None,
        "added": sum(line.change == "added" for line in every),
        "removed": sum(line.change == "removed" for line in every),
        "system": excerpt("System prompt", sent.system),
        "left_off": len(every) - len(lines),
        "unchanged": lines[:first_change],
        "lines": lines[first_change:],
        "tools": [(tool, excerpt("Input schema", tool.input_schema)) for tool in sent.tools],
        "settings": sent.settings and excerpt("Settings", sent.settings),
    }
    return render_page(request, "support/request.html", context)


def _compared(old: list[ModelRequestMessage], new: list[ModelRequestMessage]) -> list[Line]:
    lines, done = [], 0
    texts = [[message.model_dump_json() for message in side] for side in (old, new)]
    for old_start, old_end, new_start, new_end, _ in edits(*texts):
        lines += [Line(message) for message in new[done:new_start]]
        lines += [Line(message, "removed") for message in old[old_start:old_end]]
        lines += [Line(message, "added") for message in new[new_start:new_end]]
        done = new_end
    return lines + [Line(message) for message in new[done:]]


def _setup_of(sent: ModelRequestResponse) -> dict[str, Any]:
    """Shaped like a config, whose diff it borrows."""
    tools = {tool.name: tool.model_dump(exclude={"name"}) for tool in sent.tools}
    return {
        "system": sent.system,
        "model": sent.model,
        "modelSettings": sent.settings,
        "offeredTools": tools,
    }


@project_page(Permission.HANDLE_WORK)
def download_request(
    request: HttpRequest, actor: Actor, execution_id: str, number: int
) -> HttpResponse:
    _, sent = _read(actor, execution_id, number)
    disposition = content_disposition_header(True, f"{execution_id}-request-{number}.json")
    return HttpResponse(
        sent.model_dump_json(indent=2),
        content_type="application/json",
        headers={"Content-Disposition": disposition},
    )
