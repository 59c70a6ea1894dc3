"""For the access log: whose words a piece of work repeats."""

from itertools import chain

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from console.access.actor import Actor
from console.audit.readings import log_reading
from executions.models import Execution, Session, Traffic


def log_sources(actor: Actor, tried: QuerySet[Execution]) -> None:
    """An experiment's work may repeat a customer's, and is a reading of it."""
    roots = Execution.objects.filter(id__in=tried.values_list(Coalesce("root", "id")))
    sources = roots.values_list(Coalesce("result__case__source", "verdict__result__case__source"))
    log_reading(actor, Execution.objects.filter(id__in=sources).only("user", "redacted_at"))


def log_conversation(actor: Actor, session: Session) -> None:
    """In a group's conversation, a turn may be another customer's than the session is."""
    others = session.turns.exclude(user=session.user).only("session", "user", "redacted_at")
    log_reading(actor, chain([session], others))
    if session.is_delegated and session.traffic == Traffic.TRIAL:
        log_sources(actor, session.turns.all())
