import base64
from typing import Any
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.errors import NotFound
from console.pages.rendering import is_on_screen, render_page, stamp_of
from executions.actions.repair import (
    is_held,
    why_not_redactable,
    why_not_retryable,
)
from executions.callbacks.actions import why_not_redeliverable
from executions.callbacks.models import Callback, callback_of
from executions.models import Content, Execution, Step
from executions.models.content import Extras, as_text, exchange_of
from executions.models.queries import attempts_of, get_execution
from executions.models.readings import log_work
from executions.pages.causes import explain, opening_step
from executions.pages.delegations import delegation_tree
from executions.pages.excerpts import excerpt, excerpt_of
from executions.pages.steps import content_of, timeline_around, title_of
from executions.plans.plan import Plan

Kind = Content.Kind
EXTRAS = list(vars(Extras()))


@project_page(Permission.SEE_WORK)
def show_execution(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    execution = get_execution(actor, execution_id)
    steps = list(execution.steps.select_related("child").defer("child__setup").order_by("number"))
    tree, callback = delegation_tree(execution), callback_of(execution)
    slow_call = next((step for step in steps[-1:] if step.is_slow), None)
    stamp = stamp_of(
        [
            (execution.waiting_for, bool(slow_call)),
            [(each.status, each.waiting, each.redacted_at) for each in tree.executions],
            [(step.status, step.stage) for step in steps],
            callback and (callback.status, callback.attempts, callback.next_attempt_at),
        ]
    )
    if is_on_screen(request, stamp):
        return HttpResponse(status=204)

    is_open = actor.may(Permission.HANDLE_WORK) and not execution.redacted_at
    log_work(actor, [execution])
    kinds = [Kind.INPUT, Kind.OUTPUT, Kind.DETAIL, *EXTRAS] if is_open else []
    whole = {row.kind: row for row in execution.contents.filter(step=None, kind__in=kinds)}
    extras = Extras(**{kind: whole.pop(kind).value for kind in EXTRAS if kind in whole})
    is_owed = callback and callback.is_under_way
    cause, opening = explain(execution.error_code), opening_step(execution, steps)
    context = {
        "execution": execution,
        "stamp": stamp,
        "is_live": is_owed or any(not each.finished_at for each in tree.executions),
        "is_open": is_open,
        "slow_call": slow_call,
        "is_held": is_held(execution),
        "cause": cause.code and cause,
        "particulars": execution.error_message.removeprefix(f"{cause.title}. "),
        "opening": opening,
        "whole": {kind: excerpt_of(kind.capitalize(), row) for kind, row in whole.items()},
        "variables": extras.variables.items(),
        "attachments": extras.attachments,
        "metadata": execution.metadata and excerpt("Metadata", execution.metadata),
        "feedback": execution.feedback.order_by("-created_at") if execution.rating else [],
        "tree": tree,
        "attempts": attempts_of([execution])[execution.chain_id],
        "may": _offered(execution, callback) if actor.may(Permission.HANDLE_WORK) else {},
    }
    if step := _asked_for(request, steps) or opening:
        context |= {
            "step": step,
            "step_title": title_of(step),
            "timeline": timeline_around(step, steps),
            "content": is_open and content_of(step, steps, whole),
        }
    if callback:
        context |= deliveries_of(callback, with_responses=is_open)
    return render_page(request, "executions/detail.html", context)


def _asked_for(request: HttpRequest, steps: list[Step]) -> Step | None:
    return next((step for step in steps if str(step.number) == request.GET.get("step")), None)


def _offered(execution: Execution, callback: Callback | None) -> dict[str, bool]:
    """The actions that wouldn't be refused."""
    obstacle = why_not_redactable(execution)
    return {
        "retry": not why_not_retryable(execution),
        "resume": is_held(execution),
        "cancel": not execution.finished_at,
        "redeliver": not why_not_redeliverable(callback),
        "redact": not execution.redacted_at and not obstacle,
        "give_up_and_redact": bool(obstacle and obstacle.code == "execution.delivery_pending"),
    }


@project_page(Permission.SEE_WORK)
def show_definition(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    execution = get_execution(actor, execution_id)
    is_open = actor.may(Permission.HANDLE_WORK) and not execution.redacted_at
    log_work(actor, [execution])
    plan = Plan.of(execution, exchange_of(execution).variables if is_open else None)
    parts = {
        "Output schema": plan.output_schema,
        "Model settings": plan.settings.model_dump(exclude_none=True),
        "Tool policy": plan.definition and plan.policy.model_dump(exclude_none=True),
    }
    if actor.may(Permission.HANDLE_WORK):
        sent = execution.contents.filter(kind=Content.Kind.CONVERSATION)
        parts["What the caller sent"] = sent.values_list("value", flat=True).first()
    context = {
        "execution": execution,
        "instructions": plan.instructions,
        "parts": [excerpt(label, value) for label, value in parts.items() if value],
    }
    return render_page(request, "executions/definition.html", context)


@project_page(Permission.HANDLE_WORK)
def download(
    request: HttpRequest, actor: Actor, execution_id: str, content_id: int
) -> HttpResponse:
    content = _content(actor, execution_id, pk=content_id)
    extension = "txt" if isinstance(content.value, str) else "json"
    disposition = content_disposition_header(True, f"{execution_id}-{content.kind}.{extension}")
    return HttpResponse(
        as_text(content.value),
        content_type="text/plain; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


@never_cache
@project_page(Permission.HANDLE_WORK)
def show_screenshot(
    request: HttpRequest, actor: Actor, execution_id: str, content_id: int
) -> HttpResponse:
    content = _content(actor, execution_id, pk=content_id, kind=Kind.SCREENSHOT)
    return HttpResponse(base64.b64decode(content.value), content_type="image/jpeg")


def _content(actor: Actor, execution_id: str, **lookup: Any) -> Content:
    execution = get_execution(actor, execution_id)
    if content := execution.contents.filter(**lookup).first():
        log_work(actor, [execution])
        return content
    raise NotFound("content.not_found", "There is no such content. It may have been redacted.")


SHOWN_DELIVERIES = 100


def deliveries_of(callback: Callback, *, with_responses: bool) -> dict[str, Any]:
    """The context of `executions/callback.html`."""
    deliveries = callback.deliveries.order_by("-number")[:SHOWN_DELIVERIES]
    if with_responses:
        deliveries = deliveries.select_related("response")
    return {
        "callback": callback,
        "first_delivery": callback.deliveries.filter(problem="").order_by("number").first(),
        # Without the query, where receivers often keep a token.
        "callback_address": urlsplit(callback.url)._replace(query="", fragment="").geturl(),
        "deliveries": [
            (each, with_responses and each.response and excerpt_of("Response", each.response))
            for each in deliveries
        ],
    }
