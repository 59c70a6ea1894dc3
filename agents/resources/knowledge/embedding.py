"""Embedding a knowledge base's passages, a batch at a time and in the order of their ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from agents.llm.embeddings import KINDS, Embeddings
from agents.llm.types import ModelError
from agents.resources.knowledge import vectors
from agents.resources.knowledge.models import Embedding, KnowledgeBase, Passage
from agents.resources.providers.queries import find_provider
from console.db import pgvector
from console.errors import Invalid
from console.queue.jobs import enqueue, lane_of

EMBED = "knowledge.embed"


class EmbeddingCall(Protocol):
    """In three steps, so that only the first and the last hold a connection."""

    async def send(self, texts: Sequence[str], *, seconds: float) -> None: ...

    def settle(self) -> Embeddings:
        """Bills the call, or raises its `ModelError`."""


def begin_call(base: KnowledgeBase) -> EmbeddingCall:
    """Raises `ModelError` if the project may not call the model now."""
    call: EmbeddingCall = import_string(settings.EMBEDDING_CALL)(
        base.project_id, base.embedding_model
    )
    return call


def start_over(base: KnowledgeBase) -> None:
    """For a new or locked one whose model has changed, which the caller then saves."""
    if base.embedding_model:
        _require_usable(base)
    Embedding.objects.filter(base=base.id).delete()
    base.embedded_count = base.embedded_through = 0
    base.dimensions = base.centre = None
    base.embedding_run = base.embedding_problem = ""
    go_on(base)


def _require_usable(base: KnowledgeBase) -> None:
    if not (found := find_provider(base.project_id, base.embedding_model)):
        prefix = base.embedding_model.partition("/")[0]
        problem = f"No provider named “{prefix}” is connected. An owner can add it under Providers."
        raise Invalid({"embeddingModel": problem})
    if found[0].api_kind not in KINDS:
        problem = f"“{found[0]}” has no embeddings. Choose an OpenAI-compatible provider."
        raise Invalid({"embeddingModel": problem})
    try:
        vectors.prepare()
    except pgvector.Missing:
        if not pgvector.private_database():  # For that one, the job fetches it.
            raise


def go_on(base: KnowledgeBase) -> None:
    """For a new or locked one that may have passages to embed, which the caller then saves."""
    if base.embedding_model and not base.embedding_run:
        base.embedding_run = uuid4().hex
        _enqueue(base)


def _enqueue(base: KnowledgeBase, delay: float = 0, failures: int = 0) -> None:
    lane = lane_of(base.project_id, "knowledge")
    ids = {"base_id": base.id, "run": base.embedding_run}
    enqueue(EMBED, lane=lane, delay=delay, failures=failures, **ids)  # type: ignore[arg-type]


def _locked(base_id: str, run: str) -> KnowledgeBase | None:
    """None once this run is over: the model has changed, say."""
    current = KnowledgeBase.objects.filter(pk=base_id, embedding_run=run, archived_at=None)
    return current.select_for_update(no_key=True).first()


def _left(base: KnowledgeBase) -> QuerySet[Passage]:
    return Passage.objects.filter(base=base, id__gt=base.embedded_through).order_by("id")


@dataclass(frozen=True)
class Batch:
    base: KnowledgeBase
    texts: dict[int, str]  # By the passage's id.


@transaction.atomic
def next_batch(base_id: str, run: str, size: int) -> Batch | None:
    """With none left, the run ends."""
    if not (base := _locked(base_id, run)):
        return None
    if base.dimensions is None:
        vectors.prepare()
    if found := _left(base).values_list("id", "heading", "text")[:size]:
        return Batch(base, {id: f"{heading}\n{text}".strip() for id, heading, text in found})
    base.embedding_run = base.embedding_problem = ""
    base.centre = vectors.centre_of(base)
    base.save()
    return None


def keep(batch: Batch, embedded: Embeddings) -> None:
    with transaction.atomic():
        base = KnowledgeBase.objects.select_for_update(no_key=True).get(pk=batch.base.id)
        base.embedding_cost_usd += embedded.cost or 0
        size = len(embedded.vectors[0])
        place = base.embedding_run, base.embedded_through
        is_wanted = place == (batch.base.embedding_run, batch.base.embedded_through)
        if is_wanted and base.dimensions in (None, size):
            base.embedded_count += vectors.add(list(batch.texts), embedded.vectors)
            base.dimensions, base.embedded_through = size, max(batch.texts)
            base.embedding_problem = ""
        elif is_wanted:  # Trying again would only cost more.
            base.embedding_run, base.embedding_problem = "", another_model(base, size).summary
        base.save()


def another_model(base: KnowledgeBase, size: int) -> ModelError:
    return ModelError(
        "provider.bad_reply",
        f"{base.embedding_model} now gives {size:,} numbers for a text, not {base.dimensions:,}. "
        "To start over, save the knowledge base with no embedding model, then choose it again.",
    )


@transaction.atomic
def put_off(base_id: str, run: str, problem: str = "", delay: float = 0, failures: int = 0) -> None:
    if base := _locked(base_id, run):
        if problem and base.embedded_count and (passage := _left(base).first()):
            problem = f"{problem.removesuffix('.')}. The next passage is in “{passage.document}”."
        base.embedding_problem = problem
        base.save(update_fields=["embedding_problem"])
        _enqueue(base, delay, failures)
