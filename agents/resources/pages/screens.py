"""The screens that every kind shares. A kind's folder names its URLs and its templates."""

from collections.abc import Callable, Iterator, Mapping
from types import ModuleType
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path

from agents.resources.actions import archive, require_live
from agents.resources.base import Resource
from agents.resources.catalog import kinds
from agents.resources.defaults.models import account_defaults
from agents.resources.queries import R, ResourceQuery, get_resource, list_resources
from agents.resources.references import references_in_defaults
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.forms import refusals_on
from console.pages.rendering import render_page
from console.pages.search import HITS_PER_FINDER, Hit
from console.pages.stale import is_saving, refuse_if_stale
from console.validation.shapes import Shape, parse
from console.validation.text import fold

AGENTS_SHOWN = 20

View = Callable[..., HttpResponseBase]


def common_urls(model: type[Resource], *, new: View, detail: View, edit: View) -> list[URLPattern]:
    """They go after the kind's own, whose fixed addresses would be taken for an id."""
    guard = project_page(model.write_permission)
    return [
        path("", list_page, {"model": model}, name="list"),
        path("new", new, name="new"),
        path("<str:id>", detail, name="detail"),
        path("<str:id>/edit", edit, name="edit"),
        path("<str:id>/archive", guard(archive_page), {"model": model}, name="archive"),
    ]


@project_page(Permission.READ_RESOURCES)
def list_page(request: HttpRequest, actor: Actor, model: type[Resource]) -> HttpResponse:
    query = ResourceQuery.from_page(request.GET)
    context = {"page": list_resources(model, actor.project, query), "query": query}
    return render_page(request, "resources/list.html", about_kind(model, actor) | context)


def archive_page(
    request: HttpRequest, actor: Actor, model: type[Resource], id: str
) -> HttpResponse:
    if request.method == "POST":
        resource = archive(model, actor=actor, id=id)
        messages.success(request, f"Archived “{resource}”.")
        return redirect(resource)
    context = about_resource(get_resource(model, actor.project, id), actor)
    return render_page(request, "resources/archive.html", context)


def render_detail(
    request: HttpRequest, actor: Actor, resource: Resource, **context: Any
) -> HttpResponse:
    template = f"resources/{resource.folder()}/detail.html"
    return render_page(request, template, about_resource(resource, actor) | context)


def edited(model: type[R], actor: Actor, id: str) -> R:
    """The live one that a form changes: without an id, an unsaved one."""
    resource = get_resource(model, actor.project, id) if id else model(project=actor.project)
    require_live(resource)
    return resource


def edit_page(
    request: HttpRequest,
    actor: Actor,
    resource: Resource,
    form: BaseForm,
    shape: type[Shape],
    actions: ModuleType,
    **options: Any,
) -> HttpResponse:
    """A `form_page` that gives the form's `body()`, or its fields, to `create` or `update`."""

    def write() -> Any:
        body = parse(shape, form.body() if hasattr(form, "body") else form.cleaned_data)
        if resource._state.adding:
            return actions.create(actor=actor, write=body)
        return actions.update(actor=actor, id=resource.id, write=body)

    return form_page(request, actor, resource, form, write, **options)


def form_page(
    request: HttpRequest,
    actor: Actor,
    resource: Resource,
    form: BaseForm,
    write: Callable[[], Resource],
    *,
    template: str = "resources/form.html",
    aliases: Mapping[str, str] | None = None,
    **context: Any,
) -> HttpResponse:
    """Call `write` once the form is valid. For a create, `resource` is an unsaved one."""
    refuse_if_stale(form)
    if is_saving(request) and _is_overtaken(resource):
        form.add_error(None, "Not saved: someone changed this at the same moment. Save again.")
    if form.is_valid():
        with refusals_on(form, aliases):
            saved = write()
            messages.success(request, f"Saved “{saved}”.")
            return redirect(saved)
    context |= {"form": form, "resource": None if resource._state.adding else resource}
    return render_page(request, template, about_kind(type(resource), actor) | context)


def _is_overtaken(resource: Resource) -> bool:
    """Locks it, and says whether it was changed since this request read it."""
    row = type(resource)._default_manager.select_for_update(no_key=True).filter(pk=resource.pk)
    return any(at != resource.updated_at for at in row.values_list("updated_at", flat=True))


def about_kind(model: type[Resource], actor: Actor) -> dict[str, Any]:
    label = model.folder()
    return {
        "noun": model.noun(),
        "kind_icon": model.icon,
        "may_write": actor.may(model.write_permission),
        "urls": {name: f"{label}:{name}" for name in ("list", "new", "edit", "archive")},
        "parts": {
            name: [f"resources/{label}/list.html#{name}", "resources/list.html#nothing"]
            for name in ("about", "buttons", "columns", "cells")
        },
    }


def about_resource(resource: Resource, actor: Actor) -> dict[str, Any]:
    agents = resource.used_by()
    defaults = references_in_defaults(account_defaults(actor.project.id))
    return about_kind(type(resource), actor) | {
        "resource": resource,
        "may_edit": actor.may(resource.write_permission) and not resource.archived_at,
        "agents": agents.order_by("folded_name")[:AGENTS_SHOWN],
        "agent_count": agents.count(),
        "is_default": any(reference.id == resource.id for reference in defaults),
    }


def find_resources(actor: Actor, text: str) -> Iterator[Hit]:
    if not actor.may(Permission.READ_RESOURCES):
        return
    matches = Q(pk=text) | Q(folded_name__contains=fold(text), archived_at=None)
    for model in kinds().values():
        for found in model.in_project(actor.project).filter(matches)[:HITS_PER_FINDER]:
            yield Hit(model.noun().capitalize(), found.id, found.name, found.get_absolute_url())
