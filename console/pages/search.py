"""One box for ids, names, customers and words. `settings.SEARCH_FINDERS` say where to look."""

from dataclasses import dataclass
from itertools import islice

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.module_loading import import_string

from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.pages.rendering import render_page

HITS_PER_FINDER = 20


@dataclass(frozen=True)
class Hit:
    kind: str
    id: str
    title: str
    url: str
    detail: str = ""
    more_url: str = ""  # Where all of its kind are, if they aren't all here.


def find(actor: Actor, text: str) -> list[Hit]:
    finders = map(import_string, settings.SEARCH_FINDERS)
    return [hit for finder in finders for hit in islice(finder(actor, text), HITS_PER_FINDER)]


@project_page(Permission.READ)
def search(request: HttpRequest, actor: Actor) -> HttpResponse:
    text = request.GET.get("q", "").strip()
    hits = find(actor, text) if text else []
    if len(exact := [hit for hit in hits if hit.id == text]) == 1:
        return redirect(exact[0].url)
    context = {"text": text, "hits": hits, "limit": HITS_PER_FINDER}
    return render_page(request, "console/search.html", context)
