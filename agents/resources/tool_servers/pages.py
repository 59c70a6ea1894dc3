from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST

from agents.mcp.sign_ins import sign_ins_of
from agents.resources.pages.screens import common_urls, edited, form_page, render_detail
from agents.resources.queries import get_resource
from agents.resources.tool_servers import actions
from agents.resources.tool_servers.models import ToolServer
from agents.resources.tool_servers.shapes import ToolServerCreateRequest
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.outbound.mcp.discovery import discover
from console.pages.fields import HeadersField, UrlInput, secret_input, typed_headers
from console.pages.forms import posted
from console.validation.shapes import parse
from console.validation.url_secrets import names_in


class ToolServerForm(forms.Form):
    name = forms.CharField(help_text="Its tools are called name__tool.")
    url = forms.CharField(
        label="URL",
        widget=UrlInput,
        help_text="A key in it is sealed, and shown as {{NAME}}.",
    )


@project_page(Permission.EDIT)
def edit(request: HttpRequest, actor: Actor, id: str = "") -> HttpResponse:
    server = edited(ToolServer, actor, id)
    form = ToolServerForm(posted(request), initial={"name": server.name, "url": server.url})
    for name in (names := names_in(form["url"].value() or "")):
        form.fields[f"url_{name}"] = forms.CharField(
            label=f"New value of {{{{{name}}}}}", required=False, widget=secret_input()
        )
    form.fields["headers"] = HeadersField(server.header_keys)

    def write() -> ToolServer:
        data = dict(form.cleaned_data)
        headers = data.pop("headers")
        typed = typed_headers(headers)
        data["urlSecrets"] = typed_headers({name: data.pop(f"url_{name}") for name in names})
        if not id:
            body = parse(ToolServerCreateRequest, data | {"headers": typed})
            return actions.create(actor=actor, write=body)
        data["removeHeaderKeys"] = [name for name in server.header_keys if headers.get(name) != ""]
        body = parse(ToolServerCreateRequest, data)
        return actions.update_and_rotate(actor=actor, id=id, write=body, headers=typed)

    return form_page(request, actor, server, form, write)


@project_page(Permission.READ_RESOURCES)
def detail(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    server = get_resource(ToolServer, actor.project, id)
    return render_detail(request, actor, server, sign_in=sign_ins_of(server.id).first())


@require_POST
@project_page(Permission.EDIT)
def list_tools(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    server = edited(ToolServer, actor, id)
    [found] = discover([server.target()], timeout=20)
    if found.failure:
        return render_detail(request, actor, server, failure=found.failure)
    return render_detail(request, actor, server, asked=True, tools=found.tools)


app_name = "tool_servers"
urlpatterns = [
    path("<str:id>/tools", list_tools, name="tools"),
    *common_urls(ToolServer, new=edit, detail=detail, edit=edit),
]
