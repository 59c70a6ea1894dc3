from ninja import Query

from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter
from console.audit.readings import log_reading
from console.db.paging import Listing, Page, paginate
from executions.api.shapes import AgentExecutionCallbackDelivery
from executions.callbacks.actions import redeliver
from executions.callbacks.models import Callback
from executions.runs import queries
from executions.runs.actions import cancel_run, run_again, start_run
from executions.runs.queries import RunQuery
from executions.runs.shapes import (
    AgentRunCreateRequest,
    AgentRunCreateResponse,
    AgentRunDetailResponse,
    AgentRunNodeResponse,
    AgentRunNodesResponse,
    AgentRunRetryRequest,
    describe,
)

router = ProjectRouter(tags=["Runs"])
START, SEE, HANDLE = map(Key, [Permission.START_WORK, Permission.SEE_WORK, Permission.HANDLE_WORK])


@router.post("/runs", auth=START, response={202: AgentRunCreateResponse})
def create_run(request: ApiRequest, body: AgentRunCreateRequest) -> AgentRunCreateResponse:
    run = start_run(actor=request.auth, write=body)
    return AgentRunCreateResponse(run_id=run.id, status="QUEUED")


@router.get("/runs", auth=SEE, response=Listing[AgentRunDetailResponse])
def list_runs(request: ApiRequest, query: Query[RunQuery]) -> Page[AgentRunDetailResponse]:
    """Rows are the detail without content."""
    found = queries.find_runs(request.auth, user=query.user)
    page = paginate(found, query, scope=request.auth.project.id)
    return Page(describe(page.data, with_content=False), page.next_cursor)


@router.get("/runs/{run_id}", auth=SEE, response=AgentRunDetailResponse)
def get_run(request: ApiRequest, run_id: str) -> AgentRunDetailResponse:
    run = queries.get_run(request.auth, run_id)
    log_reading(request.auth, [run])
    return describe([run], with_content=request.auth.may(Permission.HANDLE_WORK))[0]


@router.get("/runs/{run_id}/nodes", auth=SEE, response=AgentRunNodesResponse)
def list_run_nodes(request: ApiRequest, run_id: str) -> AgentRunNodesResponse:
    """In the declared order, the aggregator last."""
    nodes = queries.get_run(request.auth, run_id).nodes.all()
    return AgentRunNodesResponse(data=[AgentRunNodeResponse.of(node) for node in nodes])


@router.post("/runs/{run_id}/cancel", auth=HANDLE, response=AgentRunDetailResponse)
def cancel_agent_run(request: ApiRequest, run_id: str) -> AgentRunDetailResponse:
    """Stops its nodes. A run that has finished stays as it is."""
    run = cancel_run(actor=request.auth, run_id=run_id)
    log_reading(request.auth, [run])
    return describe([run], with_content=True)[0]


@router.post("/runs/{run_id}/retry", auth=HANDLE, response={202: AgentRunCreateResponse})
def retry_run(
    request: ApiRequest, run_id: str, body: AgentRunRetryRequest
) -> AgentRunCreateResponse:
    """A new run with the same nodes, callback and references."""
    run = run_again(actor=request.auth, run_id=run_id, write=body)
    return AgentRunCreateResponse(run_id=run.id, status="QUEUED")


@router.post(
    "/runs/{run_id}/callback/retry", auth=HANDLE, response={202: AgentExecutionCallbackDelivery}
)
def retry_run_callback(request: ApiRequest, run_id: str) -> Callback:
    return redeliver(actor=request.auth, callback=queries.get_run(request.auth, run_id).callback)
