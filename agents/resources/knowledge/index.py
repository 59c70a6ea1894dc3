"""Keeping passages and the counts of their terms in step. The caller locks the knowledge base."""

from collections.abc import Sequence
from itertools import islice
from pathlib import PurePath

from django.db import connection
from django.db.models import Count, Sum

from agents.resources.knowledge.limits import MAX_UPLOAD_PASSAGES
from agents.resources.knowledge.models import Document, KnowledgeBase, Passage, Term
from agents.resources.knowledge.reading import Source
from agents.resources.knowledge.words import tsvector, words_in
from console.errors import Invalid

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
    """Each source's passages, unsaved. One is also found by its headings and its file's name."""
    room, found = MAX_UPLOAD_PASSAGES, []
    for source in sources:
        chunks = list(islice(source.chunks(), room + 1))
        if (room := room - len(chunks)) < 0:
            limit = f"{MAX_UPLOAD_PASSAGES:,} passages"
            raise Invalid({"": f"“{source.name}” takes this upload over {limit}. Split it."})
        passages = []
        for number, chunk in enumerate(chunks, start=1):
            words = words_in(f"{PurePath(source.name).stem} {chunk.heading} {chunk.text}")
            passages.append(
                Passage(number=number, word_count=len(words), terms=tsvector(words), **vars(chunk))
            )
        found.append(passages)
    return found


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


def _count_terms(document: Document, sign: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(COUNT_TERMS, {"document": document.id, "sign": sign})
