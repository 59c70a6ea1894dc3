"""Finding passages: by words, joined with meaning where a knowledge base has an embedding model."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from heapq import nlargest

from agents.llm.embeddings import Vector
from agents.llm.types import ModelError
from agents.resources.knowledge import embedding, vectors
from agents.resources.knowledge.models import Embedding, KnowledgeBase, Passage
from agents.resources.knowledge.ranking import by_words

CALL_SECONDS = 10
JOINED = 100  # Of each ranking
DAMPING = 3  # With the usual 60, a middling place in both beats the first place in one.
RUNNER_UP = 10
LEAST_WEIGHT, MOST_WEIGHT = 0.3, 1.01  # Against meaning's 1, so that an exact code comes first.


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float


@dataclass
class Found:
    hits: list[Hit] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # They quote no content.
    cost: Decimal = Decimal(0)


def search(bases: Sequence[KnowledgeBase], question: str, *, limit: int) -> Found:
    """For a request's thread."""
    asking = Search(bases, question)
    if asking.calls:
        asyncio.run(asking.embed())
    return asking.finish(limit)


class Search:
    """In three steps, so that a worker holds no connection while a provider answers."""

    def __init__(self, bases: Sequence[KnowledgeBase], question: str) -> None:
        self.bases, self.question, self.found = bases, question, Found()
        by_model = defaultdict[str, list[KnowledgeBase]](list)
        for base in bases:
            if base.unembedded_count:
                self.found.warnings.append(_unfinished(base))
            if base.searches_by_meaning and base.embedded_count and question.strip():
                by_model[base.embedding_model].append(base)
        self.calls: list[tuple[embedding.EmbeddingCall, list[KnowledgeBase]]] = []
        for group in by_model.values():
            try:
                self.calls.append((embedding.begin_call(group[0]), group))
            except ModelError as error:
                self._do_without(group, error)

    async def embed(self) -> None:
        sendings = [call.send([self.question], seconds=CALL_SECONDS) for call, _ in self.calls]
        await asyncio.gather(*sendings)

    def finish(self, limit: int) -> Found:
        scores = by_words(self.bases, self.question, JOINED if self.calls else limit)
        if asked := list(self._vectors()):
            scores = _joined(scores, asked)
        best = nlargest(limit, scores, key=scores.__getitem__)
        passages = Passage.objects.select_related("document").defer("terms", "document__text")
        kept = passages.in_bulk(best)
        self.found.hits = [Hit(kept[id], scores[id]) for id in best if id in kept]
        return self.found

    def _vectors(self) -> Iterator[tuple[Vector, list[KnowledgeBase]]]:
        """The question's, from each model that answered, with whose vectors are like it."""
        for call, group in self.calls:
            try:
                [vector], cost = call.settle()
            except ModelError as error:
                self._do_without(group, error)
                continue
            self.found.cost += cost or 0
            for base in group:
                if base.dimensions != len(vector):
                    self._do_without([base], embedding.another_model(base, len(vector)))
            if fitting := [base for base in group if base.dimensions == len(vector)]:
                yield vector, fitting

    def _do_without(self, bases: list[KnowledgeBase], error: ModelError) -> None:
        self.found.warnings += [f"“{base}” was searched by words alone. {error}" for base in bases]


def _joined(
    by_word: dict[int, float], asked: list[tuple[Vector, list[KnowledgeBase]]]
) -> dict[int, float]:
    """Reciprocal rank fusion, which needs no scale that all models share."""
    points = defaultdict[int, float](float)
    for vector, bases in asked:
        for place, id in enumerate(vectors.nearest(bases, vector, JOINED), start=1):
            points[id] += 1 / (DAMPING + place)
    compared = Embedding.objects.filter(base__in=[base for _, bases in asked for base in bases])
    embedded = set(compared.filter(pk__in=by_word).values_list("pk", flat=True))
    weight = _weight_of_words(list(by_word.values()))
    for place, id in enumerate(by_word, start=1):
        # Without a vector it can't be in both rankings, so its words count twice.
        points[id] += weight * (1 if id in embedded else 2) / (DAMPING + place)
    return points


def _weight_of_words(scores: list[float]) -> float:
    """Words count for more when their best passage stands out from the rest."""
    lead = 1 - scores[RUNNER_UP] / scores[0] if len(scores) > RUNNER_UP else 1
    return min(LEAST_WEIGHT + lead, MOST_WEIGHT)


def _unfinished(base: KnowledgeBase) -> str:
    if base.searches_by_meaning:
        return f"The newest passages of “{base}” are found by words alone, until they are embedded."
    return f"“{base}” was searched by words alone: it is still being embedded."
