from datetime import timedelta
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from agents.resources.providers.models import Provider
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import is_on_screen, render_page, stamp_of
from executions.models import Execution, Status

HIDDEN_COOKIE = "first_steps_hidden"


class Step(NamedTuple):
    title: str
    about: str
    is_done: bool
    button: str
    url: str  # Empty while it needs an earlier step, or an owner.


@project_page(Permission.EDIT)
def show(request: HttpRequest, actor: Actor) -> HttpResponse:
    """A fragment. Whoever watches the last step being done sees it ticked; nobody else sees it."""
    if HIDDEN_COOKIE in request.COOKIES:
        return HttpResponse(status=204)
    steps = _steps(actor)
    upcoming = next((step for step in steps if not step.is_done), None)
    stamp = stamp_of(steps)
    if is_on_screen(request, stamp) or not (upcoming or "X-Stamp" in request.headers):
        return HttpResponse(status=204)
    done = sum(step.is_done for step in steps)
    context = {"steps": steps, "upcoming": upcoming, "done": done, "stamp": stamp}
    return render_page(request, "first_steps/card.html", context)


@project_page(Permission.EDIT)
@require_POST
def hide(request: HttpRequest, actor: Actor) -> HttpResponse:
    response = redirect("agents:list", actor.project.id)
    response.set_cookie(
        HIDDEN_COOKIE,
        "1",
        max_age=timedelta(days=400),
        path=reverse("project", args=[actor.project.id]),
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )
    return response


def _steps(actor: Actor) -> list[Step]:
    project = actor.project
    agent = project.agents.filter(archived_at=None).order_by("-id").only("id").first()

    def page(name: str, *ids: str) -> str:
        return reverse(name, args=[project.id, *ids])

    return [
        Step(
            "Connect a model",
            "Agents run on your own account with OpenAI, Anthropic or any compatible server.",
            Provider.live(project).exists(),
            "Connect a provider",
            page("providers:new") if actor.may(Provider.write_permission) else "",
        ),
        Step(
            "Create an agent",
            "Give it a model and a prompt. Every later change is kept as a version.",
            bool(agent),
            "Create an agent",
            page("agents:new"),
        ),
        Step(
            "Chat with it",
            "Send it a message, and read the answer as it is written.",
            Execution.objects.filter(project=project, status=Status.COMPLETED).exists(),
            "Try it",
            page("sessions:try", agent.id) if agent else "",
        ),
        Step(
            "Call it from code",
            "With an API key, by curl, TypeScript or any OpenAI client.",
            project.keys.exclude(last_used_at=None).exists(),
            "Show the code",
            page("agents:code", agent.id) if agent else "",
        ),
    ]


app_name = "first_steps"
urlpatterns = [
    path("first-steps", show, name="show"),
    path("first-steps/hide", hide, name="hide"),
]
