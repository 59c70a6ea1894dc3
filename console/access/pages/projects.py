from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from console.access.actions.projects import create_project, rename_project
from console.access.actor import Actor
from console.access.guards import client_address, project_page
from console.access.models import Project, User
from console.access.pages.forms import ProjectForm
from console.access.roles import Permission
from console.pages.forms import posted, refusals_on
from console.pages.middleware import LAST_PROJECT_COOKIE
from console.pages.navigation import LANDINGS
from console.pages.rendering import render_page
from console.pages.stale import refuse_if_stale


@login_required
def home(request: HttpRequest) -> HttpResponse:
    projects = Project.objects.filter(members__user=request.user.pk)
    # Whoever asked for the demo sees it first, until they have been in another project.
    mine = projects.order_by("-is_sample", "name").values_list("id", flat=True)
    if not mine:
        return redirect("new_project")
    last = request.COOKIES.get(LAST_PROJECT_COOKIE)
    return redirect("project", last if last in mine else mine[0])


@project_page(Permission.READ)
def enter(request: HttpRequest, actor: Actor) -> HttpResponse:
    name, query = LANDINGS[actor.role]
    return redirect(reverse(name, args=[actor.project.id], query=query))


@login_required
def create(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = ProjectForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            name = form.cleaned_data["name"]
            project = create_project(owner=user, name=name, address=client_address(request))
            return redirect("project", project.id)
    context = {"form": form, "has_projects": user.memberships.exists()}
    return render_page(request, "access/new_project.html", context)


@project_page(Permission.ADMINISTER)
def settings(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = ProjectForm(posted(request), initial={"name": actor.project.name})
    refuse_if_stale(form)
    if form.is_valid():
        with refusals_on(form):
            rename_project(actor=actor, name=form.cleaned_data["name"])
            messages.success(request, "Saved the project's name.")
            return redirect("access:settings", actor.project.id)
    api_url = request.build_absolute_uri(f"/v1/projects/{actor.project.id}")
    return render_page(request, "access/settings.html", {"form": form, "api_url": api_url})
