from typing import Annotated

from ninja import Query, Status

from agents.config.shapes import NoteRequest
from agents.labels import queries
from agents.labels.actions import decisions, moves
from agents.labels.live import LiveAtQuery, find_live, labels_at
from agents.labels.models import Label, LabelMove, LabelRequest
from agents.labels.queries import LabelRequestQuery
from agents.labels.shapes import (
    LabelAsOfResponse,
    LabelChangeRequest,
    LabelDeleteRequest,
    LabelMoveRequest,
    LabelMoveResponse,
    LabelProtectionRequest,
    LabelRequestResponse,
    LabelResponse,
    LiveAgentResponse,
)
from agents.queries import get_agent
from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter
from console.db.paging import Listing, ListQuery, Page, paginate
from console.errors import NotFound
from console.validation.shapes import Moment

router = ProjectRouter(tags=["Labels"])
READ, EDIT, ADMINISTER = Key(Permission.READ), Key(Permission.EDIT), Key(Permission.ADMINISTER)
LABEL = "/agents/{agent_id}/labels/{label}"


@router.get("/agents/{agent_id}/labels", auth=READ, response=Listing[LabelResponse])
def list_labels(request: ApiRequest, agent_id: str, query: Query[ListQuery]) -> Page[Label]:
    agent = get_agent(request.auth.project, agent_id)
    return paginate(agent.labels.all(), query, scope=agent.id)


@router.get(LABEL, auth=READ, response=LabelResponse)
def get_label(request: ApiRequest, agent_id: str, label: str) -> Label:
    return queries.get_label(get_agent(request.auth.project, agent_id), label)


@router.put(
    LABEL, auth=EDIT, response={200: LabelResponse, 201: LabelResponse, 202: LabelRequestResponse}
)
def set_label(
    request: ApiRequest, agent_id: str, label: str, body: LabelMoveRequest
) -> Status[Label | LabelRequest]:
    """Creates or moves it. A protected label stays, and the answer is 202 with the request."""
    outcome = moves.set_label(actor=request.auth, agent_id=agent_id, name=label, write=body)
    if outcome.request:
        return Status(202, outcome.request)
    return Status(201 if outcome.created else 200, outcome.label)


@router.delete(LABEL, auth=EDIT, response=LabelResponse)
def delete_label(
    request: ApiRequest,
    agent_id: str,
    label: str,
    body: LabelDeleteRequest | None = None,
    expected: Annotated[int | None, Query(alias="expectedVersion")] = None,
) -> Label:
    """Answers the label as it was. Only owners delete a protected one."""
    write = body or LabelDeleteRequest()
    if expected is None:
        expected = write.expected_version or write.version
    if expected is not None:
        write.expected_version = expected
    return moves.delete_label(actor=request.auth, agent_id=agent_id, name=label, write=write)


@router.post(f"{LABEL}/rollback", auth=EDIT, response=LabelResponse)
def roll_back_label(
    request: ApiRequest, agent_id: str, label: str, body: LabelChangeRequest | None = None
) -> Label:
    """Moves it to its previous version at once. Only owners roll back a protected one."""
    write = body or LabelChangeRequest()
    return moves.roll_back(actor=request.auth, agent_id=agent_id, name=label, write=write)


@router.put(f"{LABEL}/protection", auth=ADMINISTER, response=LabelResponse)
def protect_label(
    request: ApiRequest, agent_id: str, label: str, body: LabelProtectionRequest | None = None
) -> Label:
    write = body or LabelProtectionRequest()
    return moves.protect(actor=request.auth, agent_id=agent_id, name=label, write=write)


@router.delete(f"{LABEL}/protection", auth=ADMINISTER, response=LabelResponse)
def unprotect_label(request: ApiRequest, agent_id: str, label: str) -> Label:
    return moves.unprotect(actor=request.auth, agent_id=agent_id, name=label)


@router.get(f"{LABEL}/moves", auth=READ, response=Listing[LabelMoveResponse])
def list_label_moves(
    request: ApiRequest, agent_id: str, label: str, query: Query[ListQuery]
) -> Page[LabelMove]:
    """Everywhere it has pointed, also after it was deleted."""
    agent = get_agent(request.auth.project, agent_id)
    return paginate(queries.moves_of(agent, label), query, scope=f"{agent.id} {label}")


@router.get(f"{LABEL}/as-of", auth=READ, response=LabelAsOfResponse)
def get_label_as_of(
    request: ApiRequest, agent_id: str, label: str, at: Moment
) -> LabelAsOfResponse:
    """Where it pointed at that moment, who had put it there, and how a rollout split its work."""
    agent = get_agent(request.auth.project, agent_id)
    if not (labels := labels_at([agent], at, label)[agent.id]):
        raise NotFound(
            "agent.label_not_found", "The agent had no label of this name at that moment."
        )
    return LabelAsOfResponse.of(labels[0])


@router.get("/live-versions", auth=READ, response=Listing[LiveAgentResponse])
def list_live_versions(request: ApiRequest, query: Query[LiveAtQuery]) -> Page[LiveAgentResponse]:
    """Each agent that could start work at that moment, and where its labels pointed."""
    return find_live(request.auth.project, query, query.at, query.at).map(LiveAgentResponse.of)


@router.get("/label-requests", auth=READ, response=Listing[LabelRequestResponse])
def list_label_requests(request: ApiRequest, query: Query[LabelRequestQuery]) -> Page[LabelRequest]:
    project = request.auth.project
    return paginate(queries.find_requests(project, query), query, scope=project.id)


@router.get("/label-requests/{request_id}", auth=READ, response=LabelRequestResponse)
def get_label_request(request: ApiRequest, request_id: str) -> LabelRequest:
    """No key can approve or reject it: an owner does that in the console."""
    return queries.get_request(request.auth.project, request_id)


@router.post("/label-requests/{request_id}/withdraw", auth=EDIT, response=LabelRequestResponse)
def withdraw_label_request(
    request: ApiRequest, request_id: str, body: NoteRequest | None = None
) -> LabelRequest:
    note = body.note if body else ""
    return decisions.withdraw(actor=request.auth, request_id=request_id, note=note)
