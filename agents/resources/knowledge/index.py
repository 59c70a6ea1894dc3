"""Keeping passages and the counts of their terms in step. The caller locks the knowledge base."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Count, Sum

from agents.resources.knowledge.converter import passages_in
from agents.resources.knowledge.limits import CONVERSION_SECONDS, MAX_UPLOAD_PASSAGES
from agents.resources.knowledge.models import Document, Embedding, KnowledgeBase, Passage, Term
from agents.resources.knowledge.reading import Source, refusal
from console import capped
from console.errors import Invalid

LIGHT_LENGTH = 20_000
COUNT_TERMS = """
    INSERT INTO knowledge_term (base_id, text, passage_count)
    SELECT base_id, text_of_term, %(sign)s * count(*)
    FROM knowledge_passage, unnest(tsvector_to_array(terms)) AS text_of_term
    WHERE document_id = %(document)s
    GROUP BY base_id, text_of_term
    ON CONFLICT (base_id, text)
    DO UPDATE SET passage_count = knowledge_term.passage_count + excluded.passage_count
"""


def passages_of(sources: Sequence[Source]) -> list[list[Passage]]:
    """Each source's passages, unsaved."""
    room, found = MAX_UPLOAD_PASSAGES, []
    for source in sources:
        passages = _cut(source, most=room + 1)
        if (room := room - len(passages)) < 0:
            limit = f"{MAX_UPLOAD_PASSAGES:,} passages"
            raise Invalid({"": f"“{source.name}” takes this upload over {limit}. Split it."})
        found.append([Passage(**fields) for fields in passages])
    return found


def _cut(source: Source, most: int) -> list[dict[str, Any]]:
    arguments = source.name, source.text, source.format.value, most
    if len(source.text) <= LIGHT_LENGTH:
        return passages_in(*arguments)
    try:
        return capped.wait_for(passages_in, *arguments, seconds=CONVERSION_SECONDS)
    except capped.TooCostly:
        raise refusal(source.name, "wasn't indexed in time. Split it, or send it alone.") from None


def add(document: Document, passages: Sequence[Passage]) -> None:
    for passage in passages:
        passage.base_id, passage.document = document.base_id, document
    Passage.objects.bulk_create(passages, batch_size=1000)
    _count_terms(document, +1)


def remove(document: Document) -> None:
    _count_terms(document, -1)
    Term.objects.filter(base=document.base_id, passage_count=0).delete()
    document.passages.all().delete()


def recount(base: KnowledgeBase) -> None:
    base.document_count, base.passage_count, base.word_count = base.documents.aggregate(
        documents=Count("pk"),
        passages=Sum("passage_count", default=0),
        words=Sum("word_count", default=0),
    ).values()
    base.embedded_count = Embedding.objects.filter(base=base).count()


def _count_terms(document: Document, sign: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(COUNT_TERMS, {"document": document.id, "sign": sign})
