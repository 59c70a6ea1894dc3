"""Retrying many executions at once, each with its stored input."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Self

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from pydantic import ConfigDict, Field, model_validator

from console.access.actor import Actor
from console.access.roles import Permission
from console.audit.log import record
from console.db.paging import Row
from console.errors import Conflict, GreenroomError, NotFound, Unprocessable
from console.validation.shapes import Id, Shape
from executions.actions.repair import next_attempt, why_not_retryable
from executions.actions.submit import DEDUPE_WINDOW
from executions.models import Execution, Status, search
from executions.models.content import Exchange, exchanges
from executions.models.queries import (
    ExecutionFilter,
    attempts_of,
    find_executions,
    visible,
    writing_calls,
)
from executions.plans.repeating import by_its_label, on_withdrawn_candidates

MAX_AT_ONCE = 10_000
BATCH = 500
DONE = [Status.COMPLETED, Status.SKIPPED_DUPLICATE]
WROTE = "execution.ran_writing_tool"


class AgentExecutionFilter(ExecutionFilter):
    """The list's filters. A misspelt one would widen the choice, so it is refused."""

    model_config = ConfigDict(extra="forbid", validate_by_name=False)


class AgentExecutionBulkRetryRequest(Shape):
    execution_ids: list[Id] | None = Field(default=None, max_length=MAX_AT_ONCE)
    filter: AgentExecutionFilter | None = Field(
        default=None, description="Takes only those that didn't complete."
    )
    include_writes: bool = Field(default=False, description="Also those that ran a writing tool.")
    dry_run: bool = False

    @model_validator(mode="after")
    def _names_them_one_way(self) -> Self:
        if (self.execution_ids is None) == (self.filter is None):
            raise ValueError("Send either executionIds or filter.")
        return self


@dataclass
class Outcome:
    retried: dict[str, str | None] = field(default_factory=dict)  # To the new attempt's id.
    skipped: dict[str, GreenroomError] = field(default_factory=dict)


def all_matching(actor: Actor, rows: QuerySet[Row], text: str) -> list[str]:
    """The ids of all these rows that have the words, oldest first."""
    ids = search.newest_ids(actor, rows, text, MAX_AT_ONCE + 1)
    if len(ids) > MAX_AT_ONCE:
        raise Unprocessable(
            "request.too_many_matches",
            f"More than {MAX_AT_ONCE:,} match. Take a shorter time, and then the rest.",
        )
    return ids[::-1]


def unsuccessful(actor: Actor, executions: QuerySet[Execution], text: str) -> list[str]:
    """What a filter retries. So sending it again doesn't repeat what has worked meanwhile."""
    return all_matching(actor, executions.exclude(status__in=DONE), text)


def bulk_retry(*, actor: Actor, write: AgentExecutionBulkRetryRequest) -> Outcome:
    ids = write.execution_ids or []
    if write.filter is not None:
        ids = unsuccessful(actor, find_executions(actor, write.filter), write.filter.q)
    return retry_all(
        actor=actor, ids=ids, include_writes=write.include_writes, dry_run=write.dry_run
    )


@transaction.atomic
def retry_all(*, actor: Actor, ids: list[str], include_writes: bool, dry_run: bool) -> Outcome:
    outcome, ids = Outcome(), list(dict.fromkeys(ids))
    for start in range(0, len(ids), BATCH):
        chosen = []
        for id, found in _judged(actor, ids[start : start + BATCH], include_writes, dry_run):
            if isinstance(found, Execution):
                chosen.append(found)
            else:
                outcome.skipped[id] = found
        _retry_each(chosen, outcome, dry_run)
    if outcome.retried and not dry_run:
        count = len(outcome.retried)
        record(actor, "executions.retried", actor.project, count=count, writes=include_writes)
    return outcome


def _retry_each(chosen: list[Execution], outcome: Outcome, dry_run: bool) -> None:
    withdrawn = on_withdrawn_candidates(chosen)
    said = exchanges(each for each in chosen if each.id in withdrawn or not dry_run)
    for previous in chosen:
        given, instead = said.get(previous.id, Exchange()), None
        try:
            if previous.id in withdrawn:
                instead = by_its_label(previous)
                given.variables = instead.take(given.variables)
        except GreenroomError as refusal:
            outcome.skipped[previous.id] = refusal
            continue
        attempt = None if dry_run else next_attempt(previous, given.input, given.extras, instead)
        outcome.retried[previous.id] = attempt.id if attempt else None


def _judged(
    actor: Actor, ids: list[str], include_writes: bool, dry_run: bool
) -> Iterator[tuple[str, Execution | GreenroomError]]:
    """PostgreSQL has no room for thousands of trees' locks, so this holds rows, and never waits."""
    rows = visible(Execution.objects.filter(id__in=ids), actor)
    known = set(rows.values_list("id", flat=True))
    if dry_run:
        rows = rows.defer("definition")
    else:
        rows = rows.select_for_update(no_key=True, skip_locked=True, of=["self"])
    held = rows.select_related("callback").in_bulk()
    resent = set(
        Execution.objects.filter(_was_sent_again(), id__in=held).values_list("id", flat=True)
    )
    chains = attempts_of(held.values())
    attempts = [each.id for chain in chains.values() for each in chain]
    writers = set() if include_writes else _writers(attempts)
    for id in ids:
        if not (execution := held.get(id)):
            busy = Conflict("execution.not_retryable", "It is being changed just now.")
            yield id, busy if id in known else NotFound("execution.not_found")
            continue
        chain = chains[execution.chain_id]
        wrote = any(each.id in writers for each in chain)
        yield id, _why_not(actor, execution, chain[-1], wrote, id in resent) or execution


def _was_sent_again() -> Exists:
    """In an outage, callers repeat their own work. Of one `dedupeKey`, only the last is retried."""
    later = Execution.objects.filter(
        project=OuterRef("project"),
        source_service=OuterRef("source_service"),
        dedupe_key=OuterRef("dedupe_key"),
        id__gt=OuterRef("id"),
        created_at__lt=OuterRef("created_at") + DEDUPE_WINDOW,
    )
    return Exists(later.exclude(dedupe_key="").exclude(status=Status.SKIPPED_DUPLICATE))


def _writers(ids: Collection[str]) -> set[str]:
    calls = writing_calls(ids).values_list("execution", "execution__root")
    return {root or id for id, root in calls}


def _why_not(
    actor: Actor, execution: Execution, latest: Execution, wrote: bool, was_resent: bool
) -> Conflict | None:
    """In words that are the same for all, so that a page can count them."""
    if latest.id != execution.id:
        return Conflict("execution.not_retryable", "It has been retried already.")
    if not execution.finished_at:
        return Conflict("execution.not_retryable", "It hasn't finished.")
    if refusal := why_not_retryable(execution, latest):
        return refusal
    if was_resent:
        return Conflict("execution.duplicate", "Its caller has sent it again, with its dedupeKey.")
    if execution.redacted_at:
        return Conflict("execution.redacted", "Its input was redacted.")
    if execution.draft_id and not actor.may(Permission.RUN_DRAFTS):
        return Conflict("auth.forbidden", "It ran a draft, which your role may not.")
    if wrote:
        return Conflict(WROTE, "It ran a tool that writes, which would run again.")
    return None
