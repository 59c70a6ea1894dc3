from django.http import HttpRequest, HttpResponse

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import render_page
from executions.queries import get_execution


@project_page(Permission.SEE_WORK)
def show_execution(request: HttpRequest, actor: Actor, execution_id: str) -> HttpResponse:
    context = {"execution": get_execution(actor, execution_id)}
    return render_page(request, "executions/detail.html", context)
