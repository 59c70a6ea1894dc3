"""Adding and changing cases. Each view serves a draft experiment and a test set alike."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q, TextField
from django.db.models.functions import Cast
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.forms import posted, refusals_on
from console.pages.rendering import is_htmx, render_page
from console.pages.stale import is_saving, refuse_if_stale
from console.validation.shapes import parse
from console.validation.text import storable
from executions.experiments.actions import cases
from executions.experiments.case_files.reading import read_cases
from executions.experiments.grid import Row
from executions.experiments.models import Case, Holder, TestSet
from executions.experiments.pages import forms
from executions.experiments.queries import get_case, log_cases
from executions.experiments.shapes import ExperimentCaseRequest
from executions.experiments.track_record import latest_versions, standings

CASES_A_PAGE = 25
TABLE = "experiments/cases.html"
ALIASES = {"toolResults": "tool_results"}

Finder = Callable[[Actor, str], Holder]


def case_urls(find: Finder) -> list[URLPattern]:
    """Under a prefix that captures the holder's `id`."""
    views = [
        ("import", import_cases, "import"),
        ("cases/new", write_case, "new_case"),
        ("cases/<str:case_id>/edit", write_case, "edit_case"),
        ("cases/<str:case_id>/row", show_row, "case_row"),
        ("cases/<str:case_id>/remove", remove_case, "remove_case"),
    ]
    return [path(route, view, {"find": find}, name=name) for route, view, name in views]


def table_of(request: HttpRequest, actor: Actor, holder: Holder) -> dict[str, Any]:
    """The context of the table that edits cases."""
    found, text = holder.cases.order_by("number"), storable(request.GET.get("q", "")).strip()
    if text and actor.may(Permission.HANDLE_WORK):
        found = found.alias(said=Cast("input", TextField()))
        found = found.filter(Q(name__icontains=text) | Q(said__icontains=text))
    page = Paginator(found, CASES_A_PAGE).get_page(request.GET.get("page"))
    return {"page": page, "q": text} | _lines(actor, holder, list(page))


def _lines(actor: Actor, holder: Holder, shown: list[Case]) -> dict[str, Any]:
    log_cases(actor, holder, shown)
    is_set = isinstance(holder, TestSet)
    versions = latest_versions(holder) if isinstance(holder, TestSet) else []
    rows = [Row.of(case, with_content=actor.may(Permission.HANDLE_WORK)) for case in shown]
    return {
        "holder": holder,
        "versions": versions,
        "lines": list(zip(rows, standings(shown, versions), strict=True)),
        "is_set": is_set,
        "may_edit": actor.may(Permission.EDIT) and not getattr(holder, "archived_at", None),
    }


def _row(request: HttpRequest, actor: Actor, holder: Holder, case: Case) -> HttpResponse:
    if not is_htmx(request):
        return redirect(holder)
    return render(request, f"{TABLE}#lines", _lines(actor, holder, [case]) | {"returned": True})


@project_page(Permission.EDIT)
def show_row(
    request: HttpRequest, actor: Actor, find: Finder, id: str, case_id: str
) -> HttpResponse:
    holder = find(actor, id)
    return _row(request, actor, holder, get_case(holder, case_id))


@project_page(Permission.EDIT)
def write_case(
    request: HttpRequest, actor: Actor, find: Finder, id: str, case_id: str | None = None
) -> HttpResponse:
    """A dialog or a page; for a row of the table, a form in its place."""
    holder = find(actor, id)
    if is_saving(request):
        holder = cases.lock_holder(actor, holder)
    case = get_case(holder, case_id) if case_id else None
    in_place = case is not None and request.headers.get("HX-Target") == case.id
    form = forms.CaseForm(posted(request), case=case)
    refuse_if_stale(form)
    if form.is_valid():
        with refusals_on(form, ALIASES):
            write = parse(ExperimentCaseRequest, form.body())
            if case:
                case = cases.replace_case(actor=actor, holder=holder, case_id=case.id, write=write)
                return _row(request, actor, holder, case) if in_place else redirect(holder)
            cases.add_cases(actor=actor, holder=holder, writes=[write])
            last_page = Paginator(holder.cases.order_by("number"), CASES_A_PAGE).num_pages
            return redirect(holder.get_absolute_url() + f"?page={last_page}" * (last_page > 1))
    if case and not form.is_bound:
        log_cases(actor, holder, [case])
    template = f"{TABLE}#editor" if in_place else "experiments/case_form.html"
    context = {"form": form, "case": case, "holder": holder}
    return render(request, template, context, status=422 if form.errors else 200)


@project_page(Permission.EDIT)
def import_cases(request: HttpRequest, actor: Actor, find: Finder, id: str) -> HttpResponse:
    holder = find(actor, id)
    form = forms.ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            read = read_cases(form.cleaned_data["file"])
            added = cases.add_cases(actor=actor, holder=holder, writes=read.cases)
            messages.success(request, f"Imported {len(added):,} case{pluralize(len(added))}.")
            for warning in read.warnings:
                messages.warning(request, warning)
            return redirect(holder)
    return render_page(request, "experiments/import.html", {"form": form})


@project_page(Permission.EDIT)
@require_POST
def remove_case(
    request: HttpRequest, actor: Actor, find: Finder, id: str, case_id: str
) -> HttpResponse:
    holder = find(actor, id)
    case = cases.remove_case(actor=actor, holder=holder, case_id=case_id)
    messages.success(request, f"Removed case {case.number}.")
    page = 1 + holder.cases.filter(number__lt=case.number).count() // CASES_A_PAGE
    return redirect(holder.get_absolute_url() + f"?page={page}" * (page > 1))
