from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from agents.actions.archive import archive
from agents.queries import coordinators_of, get_agent
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import render_page


@project_page(Permission.EDIT)
def archive_agent(request: HttpRequest, actor: Actor, agent_id: str) -> HttpResponse:
    if request.method == "POST":
        agent = archive(actor=actor, agent_id=agent_id)
        messages.success(request, f"Archived “{agent}”.")
        return redirect("agents:detail", actor.project.id, agent.id)
    agent = get_agent(actor.project, agent_id)
    coordinator_count = coordinators_of(agent).filter(archived_at=None).count()
    context = {"agent": agent, "coordinator_count": coordinator_count}
    return render_page(request, "agents/archive.html", context)
