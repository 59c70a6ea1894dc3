"""Workers back off together from a model that is down or limiting requests.

A refusal closes the model's gate, for longer each time. Then calls pass one by one: further apart
after each new rate limit, and closer after each success, until the gate is gone.
"""

from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from agents.llm.types import ModelError
from console.db import sql
from console.queue.lines import call_next
from executions.engine.waits import backoff
from executions.models import Gate

RATE_LIMITED = "provider.rate_limited"
LONGEST_PAUSE = 30
LONGEST_STATED_PAUSE = 300  # After it, one call finds out whether the provider still means it.
FORGOTTEN_AFTER = timedelta(minutes=2)
EASING = 0.9  # Against doubling, it leaves about one call in eight refused at a steady limit.
LEAST_SPACING = 0.01

FIND = f"SELECT {sql.columns(Gate)} FROM executions_gate WHERE name = $1::text"


def name_of(project_id: str, model: str) -> str:
    return f"{project_id} {model}"


def find(name: str) -> Gate | None:
    rows = sql.run(FIND, name)
    return sql.load(Gate, rows[0]) if rows else None


def closed_for(gate: Gate) -> float:
    return max((gate.opens_at - timezone.now()).total_seconds(), 0)


def try_to_pass(name: str) -> Gate | None:
    """Take the next turn. If it isn't time yet, the gate that is in the way."""
    if (gate := _locked(name)) is None or closed_for(gate):
        return gate
    now = timezone.now()
    if now - gate.opens_at > FORGOTTEN_AFTER:
        _remove(gate)
        return None
    # Workers look for due jobs only so often, which must not slow the pace.
    start = max(gate.opens_at, now - timedelta(seconds=settings.WORKER_POLL_SECONDS))
    spacing = max(gate.spacing, _first_pause()) if gate.closings else gate.spacing
    gate.opens_at = start + timedelta(seconds=spacing)
    _save(gate)
    return None


def note_refusal(name: str, began: datetime, error: ModelError) -> None:
    now = timezone.now()
    new = Gate(name=name, opens_at=now, closed_at=began)
    Gate.objects.bulk_create([new], ignore_conflicts=True)
    if (gate := _locked(name)) is None:
        return
    pause, is_limit = min(error.retry_after or 0, LONGEST_STATED_PAUSE), error.code == RATE_LIMITED
    if began >= gate.closed_at:
        if not is_limit:
            gate.spacing = _first_pause() / 5
        elif not gate.closings:
            gate.spacing = min(max(gate.spacing * 2, _first_pause()), LONGEST_PAUSE)
        gate.closings, gate.closed_at = gate.closings + 1, now
        gate.error_code, gate.error_message = error.code, error.summary
        pause = max(pause or backoff(gate.closings + 1, LONGEST_PAUSE), gate.spacing)
    gate.opens_at = max(gate.opens_at, now + timedelta(seconds=pause))
    _save(gate)


def note_success(name: str, began: datetime) -> None:
    if (gate := _locked(name)) is None or began < gate.closed_at:
        return
    gate.closings, gate.spacing = 0, gate.spacing * EASING
    gate.opens_at = min(gate.opens_at, timezone.now() + timedelta(seconds=gate.spacing))
    if gate.spacing < LEAST_SPACING:
        _remove(gate)
    else:
        _save(gate)


def _first_pause() -> float:
    return float(settings.MODEL_RETRY_SECONDS[0])


def _locked(name: str) -> Gate | None:
    """A transaction locks one gate at most, and after the budget."""
    return Gate.objects.select_for_update().filter(name=name).first()


def _save(gate: Gate) -> None:
    gate.save()
    at_once = settings.WORKER_POLL_SECONDS / max(gate.spacing, LEAST_SPACING)
    call_next(gate.name, 1 if gate.closings else 1 + int(at_once), delay=closed_for(gate))


def _remove(gate: Gate) -> None:
    call_next(gate.name, None)
    gate.delete()
