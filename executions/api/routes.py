from ninja import Query

from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter
from console.paging import Listing, ListQuery, Page, paginate
from executions import queries
from executions.actions.cancel import cancel
from executions.api.responses import (
    AgentExecutionDetailResponse,
    AgentExecutionStepResponse,
    AgentExecutionStepsResponse,
    describe,
)
from executions.content import Exchange, attach, exchange_of
from executions.models import Execution
from executions.queries import ExecutionQuery

router = ProjectRouter(tags=["Executions"])
SEE, HANDLE = Key(Permission.SEE_WORK), Key(Permission.HANDLE_WORK)


def _detail(request: ApiRequest, execution: Execution) -> AgentExecutionDetailResponse:
    return describe([execution], with_content=request.auth.may(Permission.HANDLE_WORK))[0]


@router.get("/executions", auth=SEE, response=Listing[AgentExecutionDetailResponse])
def list_executions(
    request: ApiRequest, query: Query[ExecutionQuery]
) -> Page[AgentExecutionDetailResponse]:
    """Rows are the detail without content."""
    found = queries.find_executions(request.auth, query)
    page = paginate(found, query, scope=request.auth.project.id)
    return Page(describe(page.data, with_content=False), page.next_cursor)


@router.get("/executions/{execution_id}", auth=SEE, response=AgentExecutionDetailResponse)
def get_execution(request: ApiRequest, execution_id: str) -> AgentExecutionDetailResponse:
    return _detail(request, queries.get_execution(request.auth, execution_id))


@router.get("/executions/{execution_id}/steps", auth=SEE, response=AgentExecutionStepsResponse)
def list_execution_steps(
    request: ApiRequest, execution_id: str, query: Query[ListQuery]
) -> Page[AgentExecutionStepResponse]:
    """Oldest first."""
    execution = queries.get_execution(request.auth, execution_id)
    page = paginate(execution.steps.all(), query, scope=execution.id, order="number")
    exchange = Exchange()
    if request.auth.may(Permission.HANDLE_WORK):
        attach(page.data)
        exchange = exchange_of(execution)
    return page.map(lambda step: AgentExecutionStepResponse.of(step, exchange))


@router.post(
    "/executions/{execution_id}/cancel", auth=HANDLE, response=AgentExecutionDetailResponse
)
def cancel_execution(request: ApiRequest, execution_id: str) -> AgentExecutionDetailResponse:
    return _detail(request, cancel(actor=request.auth, execution_id=execution_id))
