"""Ranking passages for a question, by BM25. No word of the question is required.

Scoring every passage that has a common word would be slow, and such a word decides little. So
rare words choose the candidates, common ones do so only together, and all of them score.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import accumulate, chain, combinations

from django.db import connection, transaction
from django.db.models import Sum

from agents.resources.knowledge.models import KnowledgeBase, Term
from agents.resources.knowledge.words import respelled, terms_of, words_in

MAX_WORDS = 64
MAX_TERMS = 48
RARE_CANDIDATES = 2000
COMMON_CANDIDATES = 500
COMMON_WORDS = 5

# Rare in documents and so weighty, yet they say nothing of what is asked for.
ASKING_WORDS = frozenset(
    words_in(
        """
        what which who when where why how do does did can could should would i my me
        qual quais quem quando onde como quanto quanta quantos quantas posso devo eu meu minha
        cuál cuáles quién cuándo dónde cuánto cuánta cuántos cuántas puedo debo mi
        quel quelle quels quelles quoi quand où comment combien pourquoi puis je mon ma mes
        was welche welcher welches wer wann wo wie warum kann muss ich mein meine
        quale quali chi dove quanti perché cosa mio mia wat welke wanneer waar hoe ik mijn
        jak jaki jaka jakie kto kiedy gdzie ile czy mogę
        """
    )
)
ASKING_WEIGHT = 0.2

# Left to itself, the planner answers a LIMIT by reading passages until it has enough.
USE_THE_INDEX = "SET LOCAL enable_seqscan = off; SET LOCAL enable_indexscan = off"
RANK = """
    WITH candidate AS (
        SELECT DISTINCT ON (id) found.*
        FROM unnest(%(queries)s::tsquery[], %(caps)s::int[]) AS wanted (query, cap), LATERAL (
            SELECT id, word_count,
                ts_filter(setweight(terms, 'A', %(terms)s::text[]), '{a}') AS hits
            FROM knowledge_passage
            WHERE terms @@ wanted.query AND base_id = ANY(%(bases)s)
            LIMIT wanted.cap
        ) found
    ),
    hit AS MATERIALIZED (
        SELECT id, word_count, lexeme, cardinality(positions) AS times FROM candidate, unnest(hits)
    )
    SELECT id, sum(
        weight * 2.2 * times
        / (times + 1.2::float * (0.25 + 0.75::float * word_count / %(mean_length)s::float))
    ) AS score
    FROM hit
    JOIN unnest(%(terms)s::text[], %(weights)s::float[]) AS asked (lexeme, weight) USING (lexeme)
    GROUP BY id
    ORDER BY score DESC, id
    LIMIT %(limit)s
"""


@transaction.atomic
def by_words(bases: Sequence[KnowledgeBase], question: str, limit: int) -> dict[int, float]:
    """Passages' scores by their ids, best first."""
    typed = list(dict.fromkeys(words_in(question)))[:MAX_WORDS]
    spellings = [*typed, *map(respelled, typed)]
    counts = _passage_counts(bases, {term for word in spellings for term in terms_of(word)})
    words = [word if counts.keys() & terms_of(word) else respelled(word) for word in typed]
    total = sum(base.passage_count for base in bases)
    if not (total and (weights := _weights(words, counts, total))):
        return {}
    telling = [word for word in words if word not in ASKING_WORDS]
    caps = _candidate_queries(telling, counts, total) or _candidate_queries(words, counts, total)
    with connection.cursor() as cursor, transaction.atomic():
        cursor.execute(USE_THE_INDEX)
        cursor.execute(
            RANK,
            {
                "bases": [base.id for base in bases],
                "queries": list(caps),
                "caps": list(caps.values()),
                "terms": list(weights),
                "weights": list(weights.values()),
                "mean_length": max(sum(base.word_count for base in bases) / total, 1),
                "limit": limit,
            },
        )
        scores = dict(cursor.fetchall())
        transaction.set_rollback(True)  # Undoes the settings, also inside a caller's transaction.
    return scores


def _passage_counts(bases: Sequence[KnowledgeBase], terms: set[str]) -> dict[str, int]:
    known = Term.objects.filter(base__in=bases, text__in=terms)
    return dict(known.values_list("text").annotate(Sum("passage_count")).order_by("text"))


def _weights(words: list[str], counts: dict[str, int], total: int) -> dict[str, float]:
    """A word's weight is shared among its terms. Of a long question, the weightiest are kept."""
    weights = defaultdict[str, float](float)
    for word in words:
        share = (ASKING_WEIGHT if word in ASKING_WORDS else 1) / len(terms_of(word))
        for term in filter(counts.__contains__, terms_of(word)):
            rarity = math.log((total + 1) / (min(counts[term], total) + 0.5))
            weights[term] = max(weights[term], share * rarity)
    return {term: weights[term] for term in nlargest(MAX_TERMS, weights, key=weights.__getitem__)}


def _candidate_queries(words: list[str], counts: dict[str, int], total: int) -> dict[str, int]:
    """The tsqueries that find the candidates, each with how many it may bring."""
    known = [[term for term in terms_of(word) if term in counts] for word in words]
    by_rarity = sorted(dict.fromkeys(chain(*known)), key=counts.__getitem__)
    sums = accumulate(counts[term] for term in by_rarity)
    rare = [term for term, sum in zip(by_rarity, sums, strict=True) if sum <= RARE_CANDIDATES]
    caps = {_any_of([term] for term in rare): RARE_CANDIDATES} if rare else {}
    # A word's terms come together, so its rarest stands for it.
    standing = {min(terms, key=counts.__getitem__) for terms in known if terms} - set(rare)
    if common := [term for term in by_rarity if term in standing][:COMMON_WORDS]:
        caps[_any_of([common[:1]])] = COMMON_CANDIDATES // 5  # In case they never come together.
        caps[_any_of(_groups(common, counts, total))] = 2 * COMMON_CANDIDATES
    return caps


def _groups(terms: list[str], counts: dict[str, int], total: int) -> list[tuple[str, ...]]:
    """Any two of the terms, or any three, or more: the fewest that few passages would have."""
    for size in range(1, len(terms)):
        groups = list(combinations(terms, size))
        share = sum(math.prod(counts[term] / total for term in group) for group in groups)
        if share * total <= COMMON_CANDIDATES:
            return groups
    return [tuple(terms)]


def _any_of(groups: Iterable[Sequence[str]]) -> str:
    return " | ".join(" & ".join(f"'{term}'" for term in group) for group in groups)
