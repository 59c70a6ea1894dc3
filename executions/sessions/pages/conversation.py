"""A page of a conversation, and the news that keeps it current.

The page holds a signed `Seen` and sends it back whenever its stream says that there is news. The
answer has only the parts that differ, so what the reader has opened, selected or typed stays.
"""

from dataclasses import asdict, dataclass
from typing import Any

from django.core import signing

from console.access.actor import Actor
from console.access.roles import Permission
from console.errors import Invalid
from executions.models import Confirmation, Session
from executions.models.readings import log_conversation
from executions.sessions.pages.turns import Line, Turn, load_content, turns_of
from executions.sessions.queries import add_shown_statuses, pending_in, usage_of

TURNS_PER_PAGE = 20


@dataclass(frozen=True)
class Seen:
    first_open_turn: int
    last_turn: int
    last_step: int
    marks: dict[str, str]  # The state of each part that may still change, by its element's id.

    def outdates(self, part: Turn | Line) -> bool:
        return part.is_new or self.marks.get(part.id, part.mark) != part.mark


def conversation(actor: Actor, session: Session, *, before: int | None = None) -> dict[str, Any]:
    """The latest turns, which stay live; or those before a turn's number."""
    with_content = actor.may(Permission.HANDLE_WORK)
    latest = session.turns.filter(turn__lt=before) if before else session.turns.all()
    turns = turns_of(latest.order_by("-turn")[:TURNS_PER_PAGE], with_content=with_content)
    if with_content:
        log_conversation(actor, session)
        load_content(turns, [line for turn in turns for line in turn.lines])
    pending = pending_in([session], with_content=with_content)
    seen = _advanced(Seen(1, 0, 0, {}), session, turns, pending)
    return {
        "turns": turns,
        "before": before,
        "earlier": turns[0].number if turns and turns[0].number > 1 else None,
        "usage": usage_of([session])[session.id],
        **_live(session, seen, pending),
    }


def news(actor: Actor, session: Session, token: str) -> dict[str, Any] | None:
    """What has changed since the page got this token. Finished turns aren't read again."""
    seen, with_content = _unsigned(session, token), actor.may(Permission.HANDLE_WORK)
    recent = session.turns.filter(turn__gte=seen.first_open_turn).order_by("turn")
    turns = turns_of(recent[:TURNS_PER_PAGE], with_content=with_content)
    pending = pending_in([session], with_content=False)
    now = _advanced(seen, session, turns, pending)
    if now == seen:
        return None
    for turn in turns:
        turn.is_new = turn.number > seen.last_turn
        for line in turn.lines:
            line.is_new = turn.is_new or line.step.pk > seen.last_step
    changed_turns = [turn for turn in turns if seen.outdates(turn)]
    changed_lines = [(turn, line) for turn in turns for line in turn.lines if seen.outdates(line)]
    status_changed = now.marks["status"] != seen.marks["status"]
    if with_content:
        log_conversation(actor, session)
        load_content(changed_turns, [line for _, line in changed_lines])
        pending = pending_in([session], with_content=True) if status_changed else []
    a_turn_ended = any(not turn.is_open for turn in changed_turns)
    return {
        "turns": changed_turns,
        "lines": [(turn, line) for turn, line in changed_lines if not turn.is_new],
        "status_changed": status_changed,
        "subagents_changed": any(line.step.child_id for _, line in changed_lines),
        "usage": usage_of([session])[session.id] if a_turn_ended or status_changed else None,
        "is_behind": len(turns) == TURNS_PER_PAGE and now.first_open_turn > seen.first_open_turn,
        **_live(session, now, pending),
    }


def _advanced(seen: Seen, session: Session, turns: list[Turn], pending: list[Confirmation]) -> Seen:
    lines = [line for turn in turns for line in turn.lines]
    parts: list[Turn | Line] = [*turns, *lines]
    last_turn = max([seen.last_turn, *(turn.number for turn in turns)])
    add_shown_statuses([session])
    # Calls only ever join at the end, so their number and the last one tell the whole set apart.
    status = f"{session.shown_status} {len(pending)} {pending[-1].pk if pending else ''}"
    first_open_turn = next((turn.number for turn in turns if turn.is_open), last_turn + 1)
    return Seen(
        first_open_turn=first_open_turn,
        last_turn=last_turn,
        last_step=max([seen.last_step, *(line.step.pk for line in lines)]),
        marks={"status": f"{status} {first_open_turn}"}
        | {part.id: part.mark for part in parts if part.is_open},
    )


def _live(session: Session, seen: Seen, pending: list[Confirmation]) -> dict[str, Any]:
    return {
        "session": session,
        "pending": pending,
        "open_turn": session.turns.filter(finished_at=None).order_by("turn").only("id").first,
        "seen": signing.dumps(asdict(seen), salt=session.id, compress=True),
    }


def _unsigned(session: Session, token: str) -> Seen:
    try:
        return Seen(**signing.loads(token, salt=session.id))
    except signing.BadSignature:
        raise Invalid({"seen": "This page is out of date. Reload it."}) from None
