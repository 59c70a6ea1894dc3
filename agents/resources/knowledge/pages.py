import re

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from agents.resources.knowledge import actions, uploads
from agents.resources.knowledge.models import KnowledgeBase, Passage, Upload
from agents.resources.knowledge.queries import DocumentQuery, get_document, list_documents
from agents.resources.knowledge.ranking import ASKING_WORDS
from agents.resources.knowledge.reading import FORMATS, read_text
from agents.resources.knowledge.search import Found, search
from agents.resources.knowledge.shapes import (
    DocumentRequest,
    KnowledgeBaseCreateRequest,
    SearchQuery,
)
from agents.resources.knowledge.words import terms_of, words_in
from agents.resources.pages.screens import common_urls, edit_page, edited, form_page, render_detail
from agents.resources.providers.queries import model_suggestions
from agents.resources.queries import get_resource
from console.access.actor import Actor
from console.access.guards import project_page
from console.access.roles import Permission
from console.api.bodies import MAX_UPLOAD, MEGABYTE
from console.pages.forms import posted
from console.pages.rendering import is_htmx, render_page
from console.validation.shapes import parse

PASSAGES_SHOWN = 50
UPLOADS_SHOWN = 100
SHORTEST_MARKED = 4


class KnowledgeBaseForm(forms.Form):
    name = forms.CharField()
    embedding_model = forms.CharField(
        required=False,
        empty_value=None,
        widget=forms.TextInput({"list": "embedding-models", "placeholder": "provider/model"}),
        help_text="With one, such as openai/text-embedding-3-small, “money back” finds “refund”. "
        "Every passage and question is sent to it, and billed. Changing it embeds them all again.",
    )

    def body(self) -> dict[str, str | None]:
        typed = self.cleaned_data
        return {"name": typed["name"], "embeddingModel": typed["embedding_model"]}


class TextForm(forms.Form):
    name = forms.CharField()
    replace = forms.BooleanField(label="Replace a document of the same name", required=False)
    text = forms.CharField(
        strip=False, widget=forms.Textarea({"rows": 16}), help_text="Markdown or plain text."
    )


@project_page(Permission.EDIT)
def edit(request: HttpRequest, actor: Actor, id: str = "") -> HttpResponse:
    base = edited(KnowledgeBase, actor, id)
    initial = {"name": base.name, "embedding_model": base.embedding_model or None}
    return edit_page(
        request,
        actor,
        base,
        KnowledgeBaseForm(posted(request), initial=initial),
        KnowledgeBaseCreateRequest,
        actions,
        template="resources/knowledge/form.html",
        models=model_suggestions(actor.project, embedding=True),
    )


@project_page(Permission.READ_RESOURCES)
def detail(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    base = get_resource(KnowledgeBase, actor.project, id)
    query = DocumentQuery.from_page(request.GET)
    found = Found()
    if question := request.GET.get("query", "").strip():
        asked = parse(SearchQuery, {"query": question})
        found = search([base], asked.query, limit=asked.limit)
    passages = [hit.passage for hit in found.hits]
    hits = [(each, _url_of(base, each), _marked(each.text, question)) for each in passages]
    return render_detail(
        request,
        actor,
        base,
        page=list_documents(base, query),
        query=query,
        question=question,
        hits=hits,
        warnings=found.warnings,
        uploads=base.uploads.defer("content").order_by("id")[:UPLOADS_SHOWN],
        unread_count=base.uploads.exclude(state__in=Upload.ENDED).count(),
        extensions=",".join(FORMATS),
        max_megabytes=MAX_UPLOAD // MEGABYTE,
    )


def _url_of(base: KnowledgeBase, passage: Passage) -> str:
    return reverse(
        "knowledge:document",
        args=[base.project_id, base.id, passage.document_id],
        query={"page": (passage.number - 1) // PASSAGES_SHOWN + 1},
        fragment=f"passage-{passage.number}",
    )


def _marked(text: str, question: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether the question has it. Short words would be noise."""

    def terms(words: list[str]) -> set[str]:
        return {term for word in words for term in terms_of(word)}

    telling = [word for word in words_in(question) if len(word) >= SHORTEST_MARKED]
    asked = terms([word for word in telling if word not in ASKING_WORDS])
    return [(piece, bool(asked & terms(words_in(piece)))) for piece in re.split(r"(\w+)", text)]


@require_POST
@project_page(Permission.EDIT)
def upload(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    """The page's script sends one file a request, so that each has a state of its own."""
    base = edited(KnowledgeBase, actor, id)
    uploads.accept(actor=actor, id=id, files=request.FILES.getlist("files"))
    return _changed(request, base)


@require_POST
@project_page(Permission.EDIT)
def resolve_upload(request: HttpRequest, actor: Actor, id: str, upload_id: str) -> HttpResponse:
    base = edited(KnowledgeBase, actor, id)
    uploads.resolve(actor=actor, id=id, upload_id=upload_id, replace="replace" in request.POST)
    return _changed(request, base)


def _changed(request: HttpRequest, base: KnowledgeBase) -> HttpResponse:
    """The page stays, since it may be sending more files."""
    if is_htmx(request):
        return HttpResponse(status=204, headers={"HX-Trigger": "documents-changed"})
    return redirect(base)


@project_page(Permission.EDIT)
def add_text(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    base = edited(KnowledgeBase, actor, id)
    form = TextForm(posted(request))

    def write() -> KnowledgeBase:
        replace = form.cleaned_data.pop("replace")
        body = parse(DocumentRequest, form.cleaned_data)
        sources = [read_text(body.name, body.text)]
        actions.put_documents(actor=actor, id=id, sources=sources, replace=replace)
        return base

    return form_page(request, actor, base, form, write, heading="Add text")


@project_page(Permission.READ_RESOURCES)
def document(request: HttpRequest, actor: Actor, id: str, document_id: str) -> HttpResponse:
    base = get_resource(KnowledgeBase, actor.project, id)
    found = get_document(base, document_id)
    passages = Paginator(found.passages.defer("terms").order_by("number"), PASSAGES_SHOWN)
    context = {
        "base": base,
        "document": found,
        "passages": passages.get_page(request.GET.get("page")),
        "may_edit": actor.may(Permission.EDIT) and not base.archived_at,
    }
    return render_page(request, "resources/knowledge/document.html", context)


@require_POST
@project_page(Permission.EDIT)
def delete_document(request: HttpRequest, actor: Actor, id: str, document_id: str) -> HttpResponse:
    deleted = actions.delete_document(actor=actor, id=id, document_id=document_id)
    messages.success(request, f"Deleted “{deleted}”.")
    return redirect(deleted.base)


app_name = "knowledge"
urlpatterns = [
    path("<str:id>/upload", upload, name="upload"),
    path("<str:id>/uploads/<str:upload_id>", resolve_upload, name="resolve_upload"),
    path("<str:id>/documents/new", add_text, name="add_text"),
    path("<str:id>/documents/<str:document_id>", document, name="document"),
    path("<str:id>/documents/<str:document_id>/delete", delete_document, name="delete_document"),
    *common_urls(KnowledgeBase, new=edit, detail=detail, edit=edit),
]
