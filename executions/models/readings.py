"""For the access log: whose words a piece of work holds, besides those of its own customer."""

from collections.abc import Collection
from typing import Any

from django.db.models import F, Func, QuerySet, TextField
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce

from console.access.actor import Actor
from console.audit.readings import log_reading
from executions.models import Execution, Session, Traffic


def log_work(actor: Actor, executions: Collection[Execution]) -> None:
    log_reading(actor, executions)
    if tried := [each.id for each in executions if each.traffic == Traffic.TRIAL]:
        _log_trials(actor, Execution.objects.filter(id__in=tried))


def log_conversation(actor: Actor, session: Session) -> None:
    log_sessions(actor, [session], session.turns.all())
    if session.is_delegated and session.traffic == Traffic.TRIAL:
        _log_trials(actor, session.turns.all())


def log_sessions(actor: Actor, sessions: Collection[Session], shown: QuerySet[Execution]) -> None:
    """In a group's conversation, a turn that is shown may be another customer's."""
    if sessions:
        log_reading(actor, sessions)
        log_customers(actor, shown.exclude(user=F("session__user")))


def log_customers(actor: Actor, executions: QuerySet[Execution]) -> None:
    """One execution of each, however many there are."""
    kept = executions.filter(redacted_at=None).exclude(user="")
    log_reading(actor, kept.order_by("user", "id").distinct("user").only("user", "redacted_at"))


def log_origins(actor: Actor, rows: QuerySet[Any], source: Combinable, quoted: Combinable) -> None:
    """For cases: the work that each was taken from, and whoever else its history quotes."""
    sources = Execution.objects.filter(id__in=rows.values_list(source))
    log_reading(actor, sources.only("user", "redacted_at"))
    ids = rows.values_list(Func(quoted, function="unnest", output_field=TextField()))
    others = Execution.objects.filter(id__in=ids).exclude(user__in=sources.values("user"))
    log_customers(actor, others)


def _log_trials(actor: Actor, tried: QuerySet[Execution]) -> None:
    """An experiment's work repeats a case."""
    roots = Execution.objects.filter(id__in=tried.values_list(Coalesce("root", "id")))
    source, quoted = (
        Coalesce(f"result__case__{name}", f"verdict__result__case__{name}")
        for name in ("source", "quoted")
    )
    log_origins(actor, roots, source, quoted)
