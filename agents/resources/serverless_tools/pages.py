from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path

from agents.resources.pages.screens import (
    about_kind,
    common_urls,
    edited,
    form_page,
    render_detail,
)
from agents.resources.queries import get_resource
from agents.resources.serverless_tools import actions, importing
from agents.resources.serverless_tools.calling import send_test_call
from agents.resources.serverless_tools.forms import (
    EXAMPLE_SCHEMA,
    OpenApiForm,
    ServerlessToolForm,
    TestCallForm,
)
from agents.resources.serverless_tools.models import ServerlessTool
from agents.resources.serverless_tools.shapes import (
    OpenApiImportRequest,
    ServerlessToolCreateRequest,
    ServerlessToolUpdateRequest,
    TestCallRequest,
)
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.errors import GreenroomError, Invalid
from console.pages.forms import posted, refusals_on
from console.pages.rendering import render_page
from console.sealing.signing import in_use
from console.validation.shapes import parse
from console.validation.text import indented_json


@project_page(Permission.EDIT)
def new(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = ServerlessToolForm(
        posted(request), initial={"input_schema": indented_json(EXAMPLE_SCHEMA)}
    )
    if form.is_valid():
        with refusals_on(form):
            write = parse(ServerlessToolCreateRequest, form.body())
            tool, secret = actions.create(actor=actor, write=write)
            context = {"tool": tool, "secret": secret}
            return render_page(request, "resources/serverless_tools/created.html", context)
    about = about_kind(ServerlessTool, actor)
    return render_page(request, "resources/form.html", about | {"form": form})


@project_page(Permission.EDIT)
def edit(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    tool = edited(ServerlessTool, actor, id)
    initial = vars(tool) | {"input_schema": indented_json(tool.input_schema)}
    form = ServerlessToolForm(posted(request), initial=initial)
    if tool.operation:
        form.fields["url"].label = "Base URL"
        form.fields["url"].help_text = "Every member can read it. Keep the API's key in a vault."

    def write() -> ServerlessTool:
        data = form.body()
        if data["description"].splitlines() == tool.description.strip().splitlines():
            del data["description"]  # Untouched, but for the browser's line ends.
        return actions.update(actor=actor, id=id, write=parse(ServerlessToolUpdateRequest, data))

    return form_page(request, actor, tool, form, write)


@project_page(Permission.READ_RESOURCES)
def detail(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    return _render(request, actor, get_resource(ServerlessTool, actor.project, id))


@project_page(Permission.EDIT)
def test_call(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    tool = get_resource(ServerlessTool, actor.project, id)
    form = TestCallForm(posted(request), tool)
    if form.is_valid():
        with refusals_on(form):
            outcome = send_test_call(actor, tool, parse(TestCallRequest, form.body()))
            return _render(request, actor, tool, form=form, outcome=outcome)
    return _render(request, actor, tool, form=form)


def _render(
    request: HttpRequest, actor: Actor, tool: ServerlessTool, **context: object
) -> HttpResponse:
    shown = {
        "schema": indented_json(tool.input_schema),
        "signing": in_use(tool.place),
        "form": TestCallForm(None, tool),
    }
    return render_detail(request, actor, tool, **shown | context)


@project_page(Permission.EDIT)
def rotate(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    tool = edited(ServerlessTool, actor, id)
    secret = actions.rotate_secret(actor=actor, id=id) if request.method == "POST" else None
    return render_page(
        request, "resources/serverless_tools/rotate.html", {"tool": tool, "secret": secret}
    )


@project_page(Permission.EDIT)
def import_api(request: HttpRequest, actor: Actor) -> HttpResponse:
    """The form stays on the page, with its file. Only the list below it is replaced."""
    form = OpenApiForm(posted(request), request.FILES or None)
    context: dict[str, Any] = {"inputs": form}
    status, write = 200, None
    ticked = request.POST.getlist("operations") if "import" in request.POST else None
    try:
        if form.is_bound:
            write = parse(OpenApiImportRequest, form.body() | {"operations": ticked})
        if write and ticked is None:
            context |= _listing(actor, write)
        elif write and not ticked:
            raise Invalid({"": "Tick the operations to import."})
        elif write:
            context["imported"] = importing.import_operations(actor=actor, write=write)
    except GreenroomError as error:
        context["refusal"], status = error.message, 422
        if write and ticked is not None:
            with suppress(Invalid):
                context |= _listing(actor, write)
    return render_page(request, "resources/serverless_tools/import.html", context, status=status)


def _listing(actor: Actor, write: OpenApiImportRequest) -> dict[str, Any]:
    listed = importing.list_operations(actor.project, write)
    usable = [each for each in listed if not each.found.problem]
    known = [each.found.operation.operation_id for each in usable if each.tool]
    servers = {each.found.server for each in usable}
    return {
        "listed": listed,
        "ticked": set(known if write.operations is None else write.operations),
        "servers": sorted(servers - {""}),
        "lacks_address": "" in servers,
    }


app_name = "serverless_tools"
urlpatterns = [
    path("import", import_api, name="import"),
    path("<str:id>/test", test_call, name="test"),
    path("<str:id>/rotate", rotate, name="rotate"),
    *common_urls(ServerlessTool, new=new, detail=detail, edit=edit),
]
