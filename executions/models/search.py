"""Finding executions, sessions and runs by their words, newest first.

The index gives its matches in no order, so a common word would mean sorting a million of them.
The newest rows are therefore read first, and only what is rare among them is left to the index.
"""

from collections.abc import Callable, Iterator
from typing import Annotated, Any

from django.db.models import OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.lookups import Exact
from pydantic import Field

from console.access.actor import Actor
from console.access.roles import Permission
from console.db import paging, sql
from console.db.paging import Cursors, ListQuery, Page, Row
from console.db.words import as_query, word_for
from executions.models import Execution, Session, Words

# So many of the newest rows are read for each match that is wanted.
EXECUTIONS_A_MATCH, WHOLES_A_MATCH = 100, 30
MOST_READ = 10_000
READ_ON = 5  # Times as many again, if at the rate so far they would hold the rest.
FIRST_BATCH, LARGEST_BATCH = 250, 16_000

SAID = """
    SELECT {id} AS id FROM executions_words WHERE is_final AND vector @@ $1::tsquery UNION ALL
    SELECT {id} FROM executions_words WHERE NOT is_final AND vector @@ $1::tsquery
"""
TITLED = "SELECT id FROM executions_session WHERE words @@ $1::tsquery"
# The offset keeps the planner from walking all ids in their order.
NEWEST = """
    SELECT id FROM ({} OFFSET 0) AS found WHERE id < $2 AND id <> '' ORDER BY id DESC LIMIT $3
"""
AFTER_EVERY_ID = "~"

SearchText = Annotated[
    str,
    Field(
        max_length=500,
        description="Words that were said, or that are in `user` or `metadata`. Not for auditors.",
    ),
]


class SearchQuery(ListQuery):
    q: SearchText = ""


def paginate(
    actor: Actor,
    rows: QuerySet[Row],
    query: SearchQuery,
    *,
    dress: Callable[[QuerySet[Row]], QuerySet[Row]] = QuerySet.all,
    titles_only: bool = False,
) -> Page[Row]:
    """One page of these rows, or of those that have the words. `dress` adds what they show."""
    if not query.q.strip():
        return paging.paginate(dress(rows), query, scope=actor.project.id)
    cursors = Cursors(rows.model, query, actor.project.id)
    if last := cursors.last_seen():
        rows = rows.filter(pk__lt=last)
    ids = newest_ids(actor, rows, query.q, query.limit + 1, before=last, titles_only=titles_only)
    shown = list(dress(rows).filter(pk__in=ids[: query.limit]).order_by("-pk"))
    return Page(shown, cursors.after(ids[-2]) if len(ids) > query.limit else None)


def newest_ids(
    actor: Actor,
    rows: QuerySet[Row],
    text: str,
    count: int,
    *,
    before: str | None = None,
    titles_only: bool = False,
) -> list[str]:
    """With `titles_only`, sessions are found by what an auditor sees of them, and by no content."""
    ids, text = rows.order_by("-pk").values_list("pk", flat=True), text.strip()
    if not text:
        return list(ids[:count])
    if not titles_only:
        actor.require(Permission.HANDLE_WORK)
    if "_" in text and (named := list(ids.filter(pk=text))):
        return named
    if not (terms := as_query(text)):
        return []
    each = EXECUTIONS_A_MATCH if rows.model is Execution else WHOLES_A_MATCH
    window, matching = min(count * each, MOST_READ), _matches(rows.model, terms, titles_only)
    found, edge = _read(ids, matching, window, count)
    if edge and len(found) < count <= len(found) * READ_ON:
        more, edge = _read(ids.filter(pk__lte=edge), matching, window * READ_ON, count - len(found))
        found += more
    if edge and len(found) < count:
        source = _source(rows.model, titles_only)
        terms = f"{word_for(actor.project.id)} & {terms}"
        for batch in _indexed(source, terms, before or AFTER_EVERY_ID):
            found += ids.filter(pk__in=[id for id in batch if id <= edge])[: count - len(found)]
            if len(found) == count:
                break
    return found


def _read(ids: QuerySet[Any, str], matching: Q, window: int, count: int) -> tuple[list[str], str]:
    """The first matches among so many rows, and the id after those rows, if there is one."""
    edge = next(iter(ids[window:][:1]), "")
    return list(ids.filter(matching, pk__gt=edge)[:count]), edge


def _matches(model: type[Any], terms: str, titles_only: bool) -> Q:
    """A subquery with a limit is run for each row in turn, and never turned into a join."""
    if model is Execution:
        own = Words.objects.filter(execution=OuterRef("pk"))
    else:
        own = Words.objects.filter(part_of=OuterRef("pk")).exclude(part_of="")
    said = Q(Exact(Subquery(own.filter(vector__has=terms).values(one=Value(1))[:1]), 1))
    if model is not Session:
        return said
    return Q(words__has=terms) if titles_only else Q(words__has=terms) | said


def _source(model: type[Any], titles_only: bool) -> str:
    said = SAID.format(id="execution_id" if model is Execution else "part_of")
    if model is not Session:
        return said
    return TITLED if titles_only else f"{said} UNION ALL {TITLED}"


def _indexed(source: str, terms: str, before: str) -> Iterator[set[str]]:
    """The ids of all matches, in growing batches. Other filters may turn most of them down."""
    size = FIRST_BATCH
    while ids := [id for (id,) in sql.run(NEWEST.format(source), terms, before, size)]:
        yield set(ids)
        if len(ids) < size:
            return
        before, size = ids[-1], min(8 * size, LARGEST_BATCH)
