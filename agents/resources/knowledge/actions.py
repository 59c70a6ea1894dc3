from collections import Counter
from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from agents.resources.actions import assign, lock_for_edit, save
from agents.resources.knowledge import embedding, index
from agents.resources.knowledge.chunking import PAGE_BREAK
from agents.resources.knowledge.converter import PAGED
from agents.resources.knowledge.limits import MAX_PASSAGES
from agents.resources.knowledge.models import Document, KnowledgeBase, Passage
from agents.resources.knowledge.queries import get_document
from agents.resources.knowledge.reading import Source
from agents.resources.knowledge.shapes import KnowledgeBaseCreateRequest, KnowledgeBaseUpdateRequest
from agents.resources.reach import reach_of
from console.access.actor import Actor
from console.audit.log import record
from console.errors import Conflict, Invalid, Unprocessable
from console.validation.text import fold


@transaction.atomic
def create(*, actor: Actor, write: KnowledgeBaseCreateRequest) -> KnowledgeBase:
    return _save(actor, KnowledgeBase(project=actor.project), write)


@transaction.atomic
def update(*, actor: Actor, id: str, write: KnowledgeBaseUpdateRequest) -> KnowledgeBase:
    return _save(actor, lock_for_edit(KnowledgeBase, actor, id), write)


def _save(actor: Actor, base: KnowledgeBase, write: KnowledgeBaseUpdateRequest) -> KnowledgeBase:
    changed, model = assign(base, write, "name"), write.embedding_model or ""
    if "embedding_model" in write.model_fields_set and model != base.embedding_model:
        base.embedding_model = model
        embedding.start_over(base)
        changed.append("embeddingModel")
    return save(actor, base, changed)


def put_documents(
    *, actor: Actor, id: str, sources: Sequence[Source], replace: bool = True
) -> list[Document]:
    """All of them or none. A document of the same name is replaced, and keeps its id."""
    for name, count in Counter(source.name for source in sources).items():
        if count > 1:
            raise Invalid({"files": f"Two files are called “{name}”. Rename one."})
    passages = index.passages_of(sources)  # Slow, so before the lock.
    with transaction.atomic():
        base = lock_for_edit(KnowledgeBase, actor, id)
        return store(actor, base, sources, passages, replace=replace)


def store(
    actor: Actor,
    base: KnowledgeBase,
    sources: Sequence[Source],
    passages: Sequence[list[Passage]],
    *,
    replace: bool,
) -> list[Document]:
    """Into a locked knowledge base."""
    _require_room(base, sources, sum(map(len, passages)))
    documents, changed = [], []
    for source, its_passages in zip(sources, passages, strict=True):
        document = base.documents.filter(name=source.name).first() or Document(base=base)
        if (document.format, document.text) != (source.format, source.text):
            document.replaced = not document._state.adding
            if document.replaced and not replace:
                message = f"Another document is called “{source.name}”."
                raise Conflict("document.name_taken", message, field="name")
            _write(actor, document, source, its_passages)
            changed.append(source.name)
        documents.append(document)
    if changed:
        embedding.go_on(base)
        _finish(actor, base, "knowledge_base.documents_updated", changed)
    return documents


@transaction.atomic
def delete_document(*, actor: Actor, id: str, document_id: str) -> Document:
    base = lock_for_edit(KnowledgeBase, actor, id)
    document = get_document(base, document_id)
    index.remove(document)
    base.documents.filter(pk=document_id).delete()
    _finish(actor, base, "knowledge_base.document_deleted", [document.name])
    return document


def _require_room(base: KnowledgeBase, sources: Sequence[Source], added: int) -> None:
    replaced = base.documents.filter(name__in=[source.name for source in sources])
    freed = sum(replaced.values_list("passage_count", flat=True))
    if base.passage_count - freed + added > MAX_PASSAGES:
        raise Unprocessable(
            "knowledge_base.full",
            f"A knowledge base holds at most {MAX_PASSAGES:,} passages. "
            "Delete some documents, or start another.",
        )


def _write(actor: Actor, document: Document, source: Source, passages: list[Passage]) -> None:
    if not document._state.adding:
        index.remove(document)
    pages = source.text.split(PAGE_BREAK) if source.format in PAGED else []
    document.name, document.folded_name = source.name, fold(source.name)
    document.format, document.text = source.format, source.text
    document.warnings = list(source.warnings)
    document.page_count = len(pages) or None
    document.pages_without_text = sum(not page.strip() for page in pages)
    document.passage_count = len(passages)
    document.word_count = sum(passage.word_count for passage in passages)
    document.updated_at, document.updated_by = timezone.now(), actor.name
    document.save()
    index.add(document, passages)


def _finish(actor: Actor, base: KnowledgeBase, action: str, names: list[str]) -> None:
    index.recount(base)
    base.updated_at = timezone.now()
    base.save()
    record(actor, action, base, documents=names, **reach_of(base).details())
