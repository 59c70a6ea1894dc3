from django.http import HttpRequest, HttpResponse

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import render_page
from console.paging import paginate
from executions.queries import ExecutionQuery, find_executions


@project_page(Permission.SEE_WORK)
def list_executions(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = ExecutionQuery.from_page(request.GET)
    page = paginate(find_executions(actor, query), query, scope=actor.project.id)
    return render_page(request, "executions/list.html", {"page": page})
