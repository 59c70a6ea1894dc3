from datetime import UTC, date, datetime, time
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils import timezone
from django.utils.http import content_disposition_header
from pydantic import BaseModel, NonNegativeInt

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.audit.export import as_csv, as_json_lines
from console.audit.log import first_break
from console.audit.models import SIGN_INS, Chain, Entry
from console.audit.queries import (
    AccessQuery,
    AuditQuery,
    actions_in,
    find_entries,
    find_readings,
    memberships,
    while_members,
)
from console.audit.wording import sentence_of
from console.db.paging import paginate
from console.errors import Invalid, NotFound
from console.pages.rendering import is_htmx, render_page
from console.pages.search import find
from console.validation.shapes import parse
from console.wording import in_words

ENTRIES_PER_CHECK = 2000
FORMATS = {
    "csv": (as_csv, "text/csv; charset=utf-8"),
    "jsonl": (as_json_lines, "application/jsonl; charset=utf-8"),
}


class CheckQuery(BaseModel):
    after: NonNegativeInt | None = None


@project_page(Permission.AUDIT)
def log(request: HttpRequest, actor: Actor, chain_id: str = "") -> HttpResponse:
    chain_id = chain_id or actor.project.id
    form = FilterForm(request.GET)
    context = {
        "form": form,
        "actions": actions_in(chain_id),
        "people": sorted({membership.email for membership in memberships(actor.project)}),
        "sign_ins": chain_id == SIGN_INS,
    }
    if form.is_valid():
        query = AuditQuery(**form.filters())
        entries = _visible_entries(actor, chain_id, query)
        page = paginate(entries, query, scope=chain_id, order="-number")
        context["page"] = page.map(lambda entry: (entry, sentence_of(entry)))
    return render_page(request, "audit/log.html", context)


def _visible_entries(actor: Actor, chain_id: str, query: AuditQuery) -> QuerySet[Entry]:
    entries = find_entries(chain_id, query)
    # One chain holds everyone's sign-ins.
    return entries.filter(while_members(actor.project)) if chain_id == SIGN_INS else entries


@project_page(Permission.AUDIT)
def access_log(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = AccessForm(request.GET)
    people = sorted({membership.email for membership in memberships(actor.project)})
    context = {"form": form, "people": people}
    if form.is_valid():
        query = AccessQuery(**form.filters())
        page = paginate(find_readings(actor.project, query), query, scope=actor.project.id)
        context["page"] = page.map(lambda row: (row, in_words(row.record_type)))
    return render_page(request, "audit/access.html", context)


@project_page(Permission.AUDIT)
def check_chain(request: HttpRequest, actor: Actor) -> HttpResponse:
    """One stretch of the chain: the newest, or the next of a walk from the first entry."""
    if not is_htmx(request):
        return redirect("audit:log", actor.project.id)
    chain = Chain.objects.get(id=actor.project.id)
    walked = parse(CheckQuery, request.GET.dict()).after
    after = max(chain.length - ENTRIES_PER_CHECK, 0) if walked is None else walked
    until = min(after + ENTRIES_PER_CHECK, chain.length)
    context = {
        "chain": chain,
        "fault": first_break(chain, after=min(after, until), until=until),
        "until": until,
        "only_newest": until - after if walked is None and after else 0,
    }
    return render_page(request, "audit/chain.html", context)


@project_page(Permission.AUDIT)
def export(request: HttpRequest, actor: Actor, extension: str) -> StreamingHttpResponse:
    if extension not in FORMATS:
        raise NotFound("format.not_found", "The log is exported as csv or jsonl.")
    form = FilterForm(request.GET)
    if not form.is_valid():
        raise Invalid({name: str(errors[0]) for name, errors in form.errors.items()})
    write, content_type = FORMATS[extension]
    chain = Chain.objects.get(id=actor.project.id)
    name = f"audit-{chain.id}-{timezone.now():%Y-%m-%d}.{extension}"
    return StreamingHttpResponse(
        write(chain, find_entries(chain.id, AuditQuery(**form.filters()))),
        content_type=content_type,
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


@project_page(Permission.AUDIT)
def open_target(request: HttpRequest, actor: Actor, target_id: str) -> HttpResponse:
    """The target's own page if it has one that this role may see, else its entries."""
    for hit in find(actor, target_id):
        if hit.id == target_id:
            return redirect(hit.url)
    return redirect(reverse("audit:log", args=[actor.project.id], query={"target": target_id}))


@project_page(Permission.AUDIT)
def open_admin(request: HttpRequest, actor: Actor) -> HttpResponse:
    return redirect("admin:index")


class DateInput(forms.DateInput):
    input_type = "date"


class DaysForm(forms.Form):
    since = forms.DateField(label="From (UTC)", required=False, widget=DateInput)
    until = forms.DateField(label="To (UTC)", required=False, widget=DateInput)
    cursor = forms.CharField(required=False)

    def filters(self) -> dict[str, Any]:
        """Both days are included."""
        filters = self.cleaned_data
        days = {"since": _at(filters["since"], time.min), "until": _at(filters["until"], time.max)}
        return filters | days


class FilterForm(DaysForm):
    actor = forms.CharField(label="Who", required=False, widget=forms.TextInput({"list": "people"}))
    action = forms.CharField(required=False, widget=forms.TextInput({"list": "actions"}))
    target = forms.CharField(required=False)


class AccessForm(DaysForm):
    reader = forms.CharField(required=False, widget=forms.TextInput({"list": "people"}))
    user = forms.CharField(label="Customer", required=False, strip=False)
    record_id = forms.CharField(label="Record", required=False)


def _at(day: date | None, moment: time) -> datetime | None:
    return datetime.combine(day, moment, UTC) if day else None


app_name = "audit"
urlpatterns = [
    path("audit/", log, name="log"),
    path("audit/sign-ins/", log, {"chain_id": SIGN_INS}, name="sign_ins"),
    path("audit/access/", access_log, name="access"),
    path("audit/chain/", check_chain, name="chain"),
    path("audit/export.<str:extension>", export, name="export"),
    path("audit/targets/<path:target_id>/", open_target, name="target"),
    path("admin/", open_admin, name="admin"),
]
