from typing import Annotated, Any

from django.http.response import HttpResponseBase
from ninja import Header, Query

from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter
from console.db.paging import Listing, ListQuery, Page
from executions.models import Execution, Session, Status, search
from executions.models.readings import log_conversation, log_sessions
from executions.sessions import actions, queries
from executions.sessions.actions import confirm
from executions.sessions.queries import SessionMessage, SessionQuery, messages_in
from executions.sessions.shapes import (
    SessionConfirmationRequest,
    SessionCreateRequest,
    SessionInterruptRequest,
    SessionMessageRequest,
    SessionMessageResponse,
    SessionResponse,
    describe,
)
from executions.sessions.stream import event_stream

router = ProjectRouter(tags=["Sessions"])
START, SEE, HANDLE = map(Key, [Permission.START_WORK, Permission.SEE_WORK, Permission.HANDLE_WORK])
EVENT_STREAM: dict[str, Any] = {
    "responses": {
        200: {"content": {"text/event-stream": {}}},
        204: {"description": "The session is archived, and has no later event"},
    }
}


def _sees_content(request: ApiRequest) -> bool:
    return request.auth.may(Permission.HANDLE_WORK)


def _detail(request: ApiRequest, session: Session) -> SessionResponse:
    return _described(request, [session])[0]


def _described(request: ApiRequest, sessions: list[Session]) -> list[SessionResponse]:
    """Of content, these have only a pending call's arguments and an error's detail."""
    described = describe(sessions, with_content=_sees_content(request))
    telling = {each.id for each in described if each.pending_confirmations or each.last_error}
    turns = Execution.objects.filter(session__in=telling).exclude(status=Status.COMPLETED)
    log_sessions(request.auth, [session for session in sessions if session.id in telling], turns)
    return described


@router.post("/sessions", auth=START, response={201: SessionResponse})
def create_session(request: ApiRequest, body: SessionCreateRequest) -> SessionResponse:
    return _detail(request, actions.start_session(actor=request.auth, write=body))


@router.get("/sessions", auth=SEE, response=Listing[SessionResponse])
def list_sessions(request: ApiRequest, query: Query[SessionQuery]) -> Page[SessionResponse]:
    found = queries.find_sessions(request.auth, query)
    page = search.paginate(request.auth, found, query)
    return Page(_described(request, page.data), page.next_cursor)


@router.get("/sessions/{session_id}", auth=SEE, response=SessionResponse)
def get_session(request: ApiRequest, session_id: str) -> SessionResponse:
    return _detail(request, queries.get_session(request.auth, session_id))


@router.post("/sessions/{session_id}/messages", auth=START, response={202: SessionMessageResponse})
def send_session_message(
    request: ApiRequest, session_id: str, body: SessionMessageRequest
) -> SessionMessageResponse:
    """Messages sent during a turn wait, in order."""
    turn = actions.send_message(actor=request.auth, session_id=session_id, write=body)
    return SessionMessageResponse(execution_id=turn.id)


@router.get("/sessions/{session_id}/messages", auth=SEE, response=Listing[SessionMessage])
def list_session_messages(
    request: ApiRequest, session_id: str, query: Query[ListQuery]
) -> Page[SessionMessage]:
    """Oldest first."""
    session = queries.get_session(request.auth, session_id)
    log_conversation(request.auth, session)
    return messages_in(session, query, with_content=_sees_content(request))


@router.post("/sessions/{session_id}/confirmations", auth=HANDLE, response=SessionResponse)
def confirm_tool_call(
    request: ApiRequest, session_id: str, body: SessionConfirmationRequest
) -> SessionResponse:
    return _detail(request, confirm(actor=request.auth, session_id=session_id, write=body))


@router.post("/sessions/{session_id}/interrupt", auth=HANDLE, response=SessionResponse)
def interrupt_session(
    request: ApiRequest, session_id: str, body: SessionInterruptRequest | None = None
) -> SessionResponse:
    """Stops the turn under way and its subagents. Messages that wait behind it go on."""
    turn = body.execution_id if body else None
    session = actions.interrupt(actor=request.auth, session_id=session_id, execution_id=turn)
    return _detail(request, session)


@router.post("/sessions/{session_id}/archive", auth=HANDLE, response=SessionResponse)
def archive_session(request: ApiRequest, session_id: str) -> SessionResponse:
    return _detail(request, actions.archive(actor=request.auth, session_id=session_id))


@router.post("/sessions/{session_id}/redact", auth=HANDLE, response=SessionResponse)
def redact_session(request: ApiRequest, session_id: str) -> SessionResponse:
    """Archives it, and deletes all that was said in it and by its subagents."""
    return _detail(request, actions.redact(actor=request.auth, session_id=session_id))


@router.get("/sessions/{session_id}/events", auth=SEE, openapi_extra=EVENT_STREAM)
def stream_session_events(
    request: ApiRequest,
    session_id: str,
    after: Annotated[int, Header(alias="Last-Event-ID", ge=0)] = 0,
) -> HttpResponseBase:
    """`status`, `step` and `text` events, whose data is a `SessionStatusEvent`, `SessionStepEvent`
    or `SessionTextEvent`. When the stream ends, reconnect with the last id."""
    session = queries.get_session(request.auth, session_id)
    log_conversation(request.auth, session)
    return event_stream(request.auth, session, after=after, with_text=_sees_content(request))
