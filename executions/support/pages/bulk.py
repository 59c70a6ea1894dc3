"""Dialogs for the ticked rows of a list, or for all that match its filters."""

from collections import Counter
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.errors import Invalid
from console.pages.forms import posted
from console.pages.rendering import render_page
from executions.actions.bulk_retry import WROTE, all_matching, retry_all, unsuccessful
from executions.pages.filters import Filters
from executions.pages.listing import ExecutionFilters
from executions.runs.pages.filters import RunFilters
from executions.sessions.pages.listing import SessionFilters
from executions.support.repairs import REPAIRS, queue_repairs

FILTERS: dict[str, type[Filters]] = {
    "executions": ExecutionFilters,
    "runs": RunFilters,
    "sessions": SessionFilters,
}


class BulkForm(forms.Form):
    # What began after the dialog was opened wasn't agreed to.
    as_of = forms.DateTimeField(widget=forms.HiddenInput)
    include_writes = forms.BooleanField(required=False)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(posted(request), initial={"as_of": timezone.now().isoformat()})

    def moment(self) -> datetime:
        return self.cleaned_data["as_of"] if self.is_valid() else timezone.now()


def _chosen(
    request: HttpRequest, actor: Actor, kind: str, form: BulkForm
) -> tuple[QuerySet[Any], str]:
    """The rows, and the words that they must have."""
    filters = FILTERS[kind](request.GET, actor)
    if (query := filters.query()) is None:
        raise Invalid({name: str(errors[0]) for name, errors in filters.errors.items()})
    rows = filters.matching(query).filter(created_at__lte=form.moment())
    if "all" not in request.GET:
        rows = rows.filter(id__in=request.GET.getlist("id"))
    return rows, query.q


def _back(request: HttpRequest, actor: Actor, kind: str, news: str, count: int) -> HttpResponse:
    messages.success(request, f"{news} {count:,} {kind.removesuffix('s')}{pluralize(count)}.")
    filters = request.GET.copy()
    for name in ("id", "all"):
        filters.pop(name, None)
    return redirect(reverse(f"{kind}:list", args=[actor.project.id], query=filters))


@project_page(Permission.HANDLE_WORK)
def retry_executions(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, is_all = BulkForm(request), "all" in request.GET
    rows, text = _chosen(request, actor, "executions", form)
    ids = unsuccessful(actor, rows, text) if is_all else all_matching(actor, rows, text)
    if form.is_valid():
        writes = form.cleaned_data["include_writes"]
        done = retry_all(actor=actor, ids=ids, include_writes=writes, dry_run=False)
        return _back(request, actor, "executions", "Retrying", len(done.retried))
    outcome = retry_all(actor=actor, ids=ids, include_writes=False, dry_run=True)
    skipped = outcome.skipped.values()
    context = {
        "form": form,
        "is_all": is_all,
        "count": len(outcome.retried),
        "completed": rows.filter(id__in=outcome.retried, error_code="").count(),
        "writers": sum(why.code == WROTE for why in skipped),
        "skipped": Counter(why.message for why in skipped if why.code != WROTE).most_common(),
    }
    return render_page(request, "support/retry.html", context)


@project_page(Permission.HANDLE_WORK)
def repair(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    form, kind, chosen = BulkForm(request), name.partition(".")[0], REPAIRS[name]
    rows, text = _chosen(request, actor, kind, form)
    ids = all_matching(actor, chosen.fit(rows), text)
    if form.is_valid():
        queue_repairs(actor=actor, name=name, ids=ids)
        return _back(request, actor, kind, f"Asked to {chosen.verb.lower()}", len(ids))
    context = {"form": form, "repair": chosen, "noun": kind.removesuffix("s"), "count": len(ids)}
    return render_page(request, "support/repair.html", context)
