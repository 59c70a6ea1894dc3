from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import render_page
from console.paging import paginate
from executions.callbacks.models import callback_of
from executions.models import Execution
from executions.pages.causes import explain
from executions.pages.forms import FilterForm
from executions.pages.live import is_on_screen, stamp_of
from executions.queries import ExecutionQuery, find_executions


class SupportQuery(ExecutionQuery):
    """The API's filters, and the two that the overview's links need."""

    error_code: str = ""
    inline: bool = False


def _matching(actor: Actor, query: SupportQuery) -> QuerySet[Execution]:
    executions = find_executions(actor, query).defer("metadata")
    if query.error_code:
        executions = executions.filter(error_code=query.error_code)
    if query.inline:
        executions = executions.filter(agent=None, profile_key="")
    return executions.annotate(
        agent_name=F("agent__name"),
        node_key=F("node__key"),
        case_result=F("result"),
        verdict_id=F("verdict"),
    )


@project_page(Permission.SEE_WORK)
def list_executions(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = FilterForm(request.GET, actor.project)
    if not form.is_valid():
        return render_page(request, "executions/list.html", {"form": form})
    filters = {name: value for name, value in form.cleaned_data.items() if value}
    query = SupportQuery(**filters, cursor=request.GET.get("cursor", ""))
    page = paginate(_matching(actor, query), query, scope=actor.project.id)
    rows = [(each, callback_of(each), explain(each.error_code)) for each in page.data]
    stamp = stamp_of(
        [(row.id, row.status, row.input_tokens, owed and owed.status) for row, owed, _ in rows]
    )
    if is_on_screen(request, stamp):
        return HttpResponse(status=204)
    context = {"form": form, "page": page, "rows": rows, "stamp": stamp}
    return render_page(request, "executions/list.html", context)
