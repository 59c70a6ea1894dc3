"""Every call of the project that waits for a person."""

from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import is_htmx, render_page
from console.paging import ListQuery, paginate
from executions.content import attach
from executions.models import Confirmation


@project_page(Permission.SEE_WORK)
def list_waiting(request: HttpRequest, actor: Actor) -> HttpResponse:
    pending = _pending(actor).select_related("step", "session").defer("session__setup")
    named = pending.annotate(agent_name=F("session__agent__name"))
    page = paginate(named, ListQuery.from_page(request.GET), scope=actor.project.id, order="pk")
    seen = f"{[confirmation.pk for confirmation in page.data]} {bool(page.next_cursor)}"
    if is_htmx(request) and request.GET.get("seen") == seen:
        return HttpResponse(status=204)
    if actor.may(Permission.HANDLE_WORK):
        attach(confirmation.step for confirmation in page.data)
    return render_page(request, "sessions/waiting.html", {"page": page, "seen": seen})


@project_page(Permission.SEE_WORK)
def count_waiting(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render_page(request, "sessions/waiting.html#count", {"count": _pending(actor).count()})


def _pending(actor: Actor) -> QuerySet[Confirmation]:
    return Confirmation.objects.filter(project=actor.project, result=Confirmation.Result.PENDING)
