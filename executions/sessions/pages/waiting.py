"""The one page for all that waits on a person, and its count in the sidebar."""

from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse

from agents.labels.models import LabelRequest
from agents.labels.queries import LabelRequestQuery, find_requests
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.db.paging import ListQuery, paginate
from console.pages.rendering import is_htmx, render_page, stamp_of
from executions.models import Confirmation, Execution
from executions.models.content import attach
from executions.models.readings import log_sessions


@project_page(Permission.SEE_WORK)
def list_waiting(request: HttpRequest, actor: Actor) -> HttpResponse:
    pending = _confirmations(actor).select_related("step", "session").defer("session__setup")
    named = pending.annotate(agent_name=F("session__agent__name"))
    page = paginate(named, ListQuery.from_page(request.GET), scope=actor.project.id, order="pk")
    approvals = paginate(_approvals(actor), ListQuery(), scope=actor.project.id)
    seen = stamp_of([[each.pk for each in [*page.data, *approvals.data]], bool(page.next_cursor)])
    if is_htmx(request) and request.GET.get("seen") == seen:
        return HttpResponse(status=204)
    if actor.may(Permission.HANDLE_WORK):
        asking = Execution.objects.filter(id__in=[each.step.execution_id for each in page.data])
        log_sessions(actor, {each.session for each in page.data}, asking)
        attach(confirmation.step for confirmation in page.data)
    context = {"page": page, "approvals": approvals, "seen": seen}
    return render_page(request, "sessions/waiting.html", context)


@project_page(Permission.SEE_WORK)
def count_waiting(request: HttpRequest, actor: Actor) -> HttpResponse:
    count = _confirmations(actor).count() + _approvals(actor).count()
    return render_page(request, "sessions/waiting.html#count", {"count": count})


def _confirmations(actor: Actor) -> QuerySet[Confirmation]:
    return Confirmation.objects.filter(project=actor.project, result=Confirmation.Result.PENDING)


def _approvals(actor: Actor) -> QuerySet[LabelRequest]:
    pending = find_requests(actor.project, LabelRequestQuery())
    return pending if actor.may(Permission.EDIT) else pending.none()
