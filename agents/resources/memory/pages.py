from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from agents.resources.actions import require_live
from agents.resources.memory import actions
from agents.resources.memory.models import MemoryStore
from agents.resources.memory.queries import find_file, get_file, list_files, list_users
from agents.resources.memory.shapes import (
    MemoryFileQuery,
    MemoryFileRequest,
    MemoryStoreCreateRequest,
)
from agents.resources.pages.files import Current, FileForm, file_page, posted_number
from agents.resources.pages.screens import (
    about_resource,
    common_urls,
    edit_page,
    edited,
    render_detail,
)
from agents.resources.queries import get_resource
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.audit.readings import log_reading
from console.db.paging import ListQuery
from console.pages.forms import posted
from console.pages.rendering import render_page
from console.validation.shapes import parse

USERS_SHOWN = 20


class StoreForm(forms.Form):
    name = forms.CharField(help_text="Agents ask for the store by this name.")


@project_page(Permission.EDIT)
def edit(request: HttpRequest, actor: Actor, id: str = "") -> HttpResponse:
    store = edited(MemoryStore, actor, id)
    form = StoreForm(posted(request), initial={"name": store.name})
    return edit_page(request, actor, store, form, MemoryStoreCreateRequest, actions)


@project_page(Permission.READ_RESOURCES)
def detail(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    store = get_resource(MemoryStore, actor.project, id)
    query = MemoryFileQuery.from_page(request.GET)
    if not actor.may(Permission.READ_MEMORY):
        return render_detail(request, actor, store)
    users = list_users(store, ListQuery(limit=USERS_SHOWN, cursor=request.GET.get("users", "")))
    page = list_files(store, query)
    log_reading(actor, [file for file in page.data if file.user])  # Their paths may be telling.
    return render_detail(request, actor, store, page=page, query=query, users=users)


def _user(request: HttpRequest) -> str:
    """Whose file the address means: nobody's for a shared one."""
    return parse(MemoryFileQuery, {"user": request.GET.get("user", "")}).user


def _address(name: str, actor: Actor, id: str, **query: str) -> str:
    given = {key: value for key, value in query.items() if value}
    return reverse(f"memory:{name}", args=[actor.project.id, id], query=given)


@project_page(Permission.READ_MEMORY)
def show_file(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    store = get_resource(MemoryStore, actor.project, id)
    file = get_file(store, request.GET.get("path", ""), _user(request))
    log_reading(actor, [file])
    context = about_resource(store, actor) | {"file": file}
    return render_page(request, "resources/memory/file.html", context)


@project_page(Permission.EDIT)
def edit_file(request: HttpRequest, actor: Actor, id: str, is_new: bool = False) -> HttpResponse:
    store = get_resource(MemoryStore, actor.project, id)
    file_path = "" if is_new else request.GET.get("path", "")
    user = _user(request)
    file = None if is_new else find_file(id, file_path, user)
    stored = {"text": file.text, "revision": file.revision} if file else {}
    form = FileForm(posted(request), initial={"path": file_path} | stored)
    form.fields["path"].disabled = not is_new
    if not form.is_bound:
        require_live(store)
        log_reading(actor, filter(None, [file]))

    def write() -> str:
        data = dict(form.cleaned_data)
        body = parse(MemoryFileRequest, data)
        saved = actions.write_file(actor=actor, id=id, path=data["path"], user=user, write=body)
        messages.success(request, f"Saved {saved}.")
        return _address("file", actor, id, path=saved.path, user=user)

    def current() -> Current:
        theirs = find_file(id, form.cleaned_data["path"], user)
        log_reading(actor, filter(None, [theirs]))
        return (theirs.text, theirs.revision) if theirs else (None, None)

    return file_page(request, actor, store, form, write=write, current=current)


@require_POST
@project_page(Permission.EDIT)
def delete_file(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    file_path, revision = request.POST.get("path", ""), posted_number(request, "revision")
    file = actions.delete_file(
        actor=actor, id=id, path=file_path, user=_user(request), revision=revision
    )
    messages.success(request, f"Deleted {file}.")
    return redirect(_address("detail", actor, id, user=file.user))


app_name = "memory"
urlpatterns = [
    path("<str:id>/file", show_file, name="file"),
    path("<str:id>/file/new", edit_file, {"is_new": True}, name="new_file"),
    path("<str:id>/file/edit", edit_file, name="edit_file"),
    path("<str:id>/file/delete", delete_file, name="delete_file"),
    *common_urls(MemoryStore, new=edit, detail=detail, edit=edit),
]
