"""Passages' vectors, in pgvector. Its columns are added when a knowledge base first needs them.

A search compares signs to find the nearest few, and then compares those exactly. Unlike an index
of pgvector's own, that serves every model's size and every version, and costs nothing to build.
"""

from array import array
from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction

from agents.llm.embeddings import Vector
from agents.resources.knowledge.models import KnowledgeBase
from console.db import pgvector

NEAR = 1000
SAMPLE = 2000
CENTRING = 0.75

HAS_COLUMNS = """
    SELECT FROM pg_attribute WHERE attrelid = 'knowledge_embedding'::regclass AND attname = 'signs'
"""
# A backup that lists this index is known to need pgvector.
ADD_COLUMNS = """
    ALTER TABLE knowledge_embedding
    ADD COLUMN IF NOT EXISTS signs varbit NOT NULL, ADD COLUMN IF NOT EXISTS vector vector NOT NULL;
    CREATE INDEX IF NOT EXISTS embedding_signs ON knowledge_embedding (base_id)
    INCLUDE (passage_id, signs)
"""
# A passage may have been deleted while it was being embedded.
ADD = """
    INSERT INTO knowledge_embedding (passage_id, base_id, signs, vector)
    SELECT id, base_id, signs::varbit, vector::vector
    FROM unnest(%s::bigint[], %s::text[], %s::text[]) AS given (id, signs, vector)
    JOIN knowledge_passage USING (id)
"""
MEAN = """
    SELECT avg(vector)::real[] FROM knowledge_embedding
    WHERE base_id = %s AND mod(hashint8(passage_id), %s) = 0
"""
# Starting parallel workers takes longer than they save.
ONE_PROCESS = "SET LOCAL max_parallel_workers_per_gather = 0"
NEAREST = """
    SELECT passage_id FROM knowledge_embedding WHERE passage_id = ANY(ARRAY(
        SELECT passage_id FROM knowledge_embedding WHERE base_id = ANY(%(bases)s)
        ORDER BY bit_count(signs # %(signs)s::varbit) LIMIT %(near)s
    ))
    ORDER BY vector <#> %(vector)s::vector, passage_id LIMIT %(limit)s
"""


@transaction.atomic
def prepare() -> None:
    """Raises `pgvector.Missing`."""
    with connection.cursor() as cursor:
        cursor.execute(HAS_COLUMNS)
        if not cursor.rowcount:
            pgvector.enable()
            cursor.execute(ADD_COLUMNS)


def add(passage_ids: list[int], vectors: Sequence[Vector]) -> int:
    """How many were stored."""
    with connection.cursor() as cursor:
        cursor.execute(ADD, [passage_ids, list(map(_signs, vectors)), list(map(_text, vectors))])
        return int(cursor.rowcount)


def centre_of(base: KnowledgeBase) -> bytes | None:
    with connection.cursor() as cursor:
        cursor.execute(MEAN, [base.id, base.embedded_count // SAMPLE + 1])
        [mean] = cursor.fetchone()
    return array("f", mean).tobytes() if mean else None


@transaction.atomic
def nearest(bases: Sequence[KnowledgeBase], vector: Vector, limit: int) -> list[int]:
    """Passages' ids, best first."""
    vector = _centred(vector, bases)
    asked: dict[str, Any] = {"bases": [base.id for base in bases], "near": NEAR, "limit": limit}
    with connection.cursor() as cursor:
        cursor.execute(ONE_PROCESS)
        cursor.execute(NEAREST, asked | {"vector": _text(vector), "signs": _signs(vector)})
        return [id for (id,) in cursor.fetchall()]


def _centred(vector: Vector, bases: Sequence[KnowledgeBase]) -> Vector:
    """Less what all passages share. Otherwise the blandest of them are near every question."""
    total = sum(base.embedded_count for base in bases)
    for base in bases:
        share, centre = (
            CENTRING * base.embedded_count / total,
            array("f", bytes(base.centre or b"")),
        )
        vector = [part - share * mean for part, mean in zip(vector, centre, strict=True)]
    return vector


def _signs(vector: Vector) -> str:
    return "".join(["1" if part > 0 else "0" for part in vector])


def _text(vector: Vector) -> str:
    return f"[{','.join([f'{part:.7f}' for part in vector])}]"
