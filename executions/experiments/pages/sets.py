from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import include, path

from agents.labels.models import Label
from agents.resources.pages.screens import common_urls, edit_page, edited, render_detail
from agents.resources.providers.queries import model_suggestions
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.db.paging import ListQuery
from console.pages.forms import posted
from console.pages.rendering import render_page
from executions.experiments.actions import sets
from executions.experiments.case_files.writing import case_file_response
from executions.experiments.grid import Row
from executions.experiments.models import TestSet
from executions.experiments.pages.cases import case_urls, table_of
from executions.experiments.pages.forms import TestSetForm, check_rows
from executions.experiments.queries import get_case, get_test_set, log_cases
from executions.experiments.shapes import TestSetCreateRequest
from executions.experiments.track_record import runs_of


@project_page(Permission.EDIT)
def edit(request: HttpRequest, actor: Actor, id: str = "") -> HttpResponse:
    test_set = edited(TestSet, actor, id)
    initial = vars(test_set) | {"checks": check_rows(test_set.checks)}
    return edit_page(
        request,
        actor,
        test_set,
        TestSetForm(posted(request), initial=initial),
        TestSetCreateRequest,
        sets,
        template="resources/test_sets/form.html",
        suggestions=model_suggestions(actor.project),
    )


@project_page(Permission.READ_RESOURCES)
def detail(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    test_set = get_test_set(actor, id)
    labels = Label.objects.filter(agent__project=actor.project, test_set_id=id)
    table = table_of(request, actor, test_set)
    return render_detail(request, actor, test_set, labels=labels.select_related("agent"), **table)


@project_page(Permission.READ_RESOURCES)
def show_case(request: HttpRequest, actor: Actor, id: str, case_id: str) -> HttpResponse:
    test_set, with_content = get_test_set(actor, id), actor.may(Permission.HANDLE_WORK)
    case = get_case(test_set, case_id)
    log_cases(actor, test_set, [case])
    context = {
        "holder": test_set,
        "row": Row.of(case, with_content=with_content),
        "page": runs_of(case, ListQuery.from_page(request.GET), with_content=with_content),
    }
    return render_page(request, "resources/test_sets/case.html", context)


@project_page(Permission.READ_RESOURCES)
def export(request: HttpRequest, actor: Actor, id: str) -> HttpResponseBase:
    actor.require(Permission.HANDLE_WORK)
    is_lines = request.GET.get("format") == "jsonl"
    log_cases(actor, test_set := get_test_set(actor, id))
    return case_file_response(test_set, "jsonl" if is_lines else "csv")


app_name = "test_sets"
urlpatterns = [
    *common_urls(TestSet, new=edit, detail=detail, edit=edit),
    path("<str:id>/", include(case_urls(get_test_set))),
    path("<str:id>/export", export, name="export"),
    path("<str:id>/cases/<str:case_id>", show_case, name="case"),
]
