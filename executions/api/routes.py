from ninja import Query, Status

from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter
from console.db.paging import Listing, ListQuery, Page, paginate
from executions.actions.bulk_retry import AgentExecutionBulkRetryRequest, bulk_retry
from executions.actions.repair import cancel, redact, resume, retry
from executions.actions.shapes import (
    AgentExecutionCreateRequest,
    AgentExecutionRedactionRequest,
    AgentExecutionRetryRequest,
)
from executions.actions.submit import submit
from executions.api.requests import ModelRequestResponse, read_request
from executions.api.shapes import (
    AgentExecutionBulkRetryResponse,
    AgentExecutionCallbackDelivery,
    AgentExecutionCallbackRetryResponse,
    AgentExecutionCreateResponse,
    AgentExecutionDetailResponse,
    AgentExecutionRedactionResponse,
    AgentExecutionRetention,
    AgentExecutionRetried,
    AgentExecutionSkipped,
    AgentExecutionStepResponse,
    AgentExecutionStepsResponse,
    describe,
    receipt,
)
from executions.callbacks.actions import redeliver
from executions.callbacks.models import callback_of
from executions.models import Execution, queries, search
from executions.models.content import Exchange, attach, exchange_of
from executions.models.queries import ExecutionQuery
from executions.models.readings import log_work

router = ProjectRouter(tags=["Executions"])
START, SEE, HANDLE = map(Key, [Permission.START_WORK, Permission.SEE_WORK, Permission.HANDLE_WORK])


def _detail(request: ApiRequest, execution: Execution) -> AgentExecutionDetailResponse:
    log_work(request.auth, [execution])
    return describe([execution], with_content=request.auth.may(Permission.HANDLE_WORK))[0]


@router.post(
    "/executions",
    auth=START,
    response={202: AgentExecutionCreateResponse, 200: AgentExecutionCreateResponse},
)
def create_execution(
    request: ApiRequest, body: AgentExecutionCreateRequest
) -> Status[AgentExecutionCreateResponse]:
    """Inline, by profile or by agent. A repeated `idempotencyKey` gets 200 and the first one."""
    execution, created = submit(actor=request.auth, write=body.root)
    return Status(202 if created else 200, receipt(execution))


@router.get("/executions", auth=SEE, response=Listing[AgentExecutionDetailResponse])
def list_executions(
    request: ApiRequest, query: Query[ExecutionQuery]
) -> Page[AgentExecutionDetailResponse]:
    """Rows are the detail without content."""
    found = queries.find_executions(request.auth, query)
    page = search.paginate(request.auth, found, query)
    return Page(describe(page.data, with_content=False), page.next_cursor)


@router.post("/executions/bulk-retry", auth=HANDLE, response={202: AgentExecutionBulkRetryResponse})
def bulk_retry_executions(
    request: ApiRequest, body: AgentExecutionBulkRetryRequest
) -> AgentExecutionBulkRetryResponse:
    """Each with its stored input. One that has a later attempt is skipped, so repeats are safe."""
    outcome = bulk_retry(actor=request.auth, write=body)
    return AgentExecutionBulkRetryResponse(
        retried=[
            AgentExecutionRetried(retry_of=id, execution_id=attempt)
            for id, attempt in outcome.retried.items()
        ],
        skipped=[
            AgentExecutionSkipped(execution_id=id, code=why.code, message=why.message)
            for id, why in outcome.skipped.items()
        ],
    )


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
        log_work(request.auth, [execution])
        attach(page.data)
        exchange = exchange_of(execution)
    return page.map(lambda step: AgentExecutionStepResponse.of(step, exchange))


@router.get(
    "/executions/{execution_id}/steps/{number}/request", auth=HANDLE, response=ModelRequestResponse
)
def get_step_request(request: ApiRequest, execution_id: str, number: int) -> ModelRequestResponse:
    """All that a model step was sent."""
    return ModelRequestResponse.of(read_request(request.auth, execution_id, number))


@router.post(
    "/executions/{execution_id}/cancel", auth=HANDLE, response=AgentExecutionDetailResponse
)
def cancel_execution(request: ApiRequest, execution_id: str) -> AgentExecutionDetailResponse:
    return _detail(request, cancel(actor=request.auth, execution_id=execution_id))


@router.post(
    "/executions/{execution_id}/retry", auth=HANDLE, response={202: AgentExecutionCreateResponse}
)
def retry_execution(
    request: ApiRequest, execution_id: str, body: AgentExecutionRetryRequest
) -> AgentExecutionCreateResponse:
    """Answers with the next attempt. Only the latest, finished attempt can be retried."""
    return receipt(retry(actor=request.auth, execution_id=execution_id, write=body))


@router.post(
    "/executions/{execution_id}/resume", auth=HANDLE, response={202: AgentExecutionCreateResponse}
)
def resume_execution(request: ApiRequest, execution_id: str) -> AgentExecutionCreateResponse:
    """Dispatches one that was accepted with `dispatch: false`. Harmless to repeat."""
    return receipt(resume(actor=request.auth, execution_id=execution_id))


@router.post(
    "/executions/{execution_id}/redact", auth=HANDLE, response=AgentExecutionRedactionResponse
)
def redact_execution(
    request: ApiRequest, execution_id: str, body: AgentExecutionRedactionRequest | None = None
) -> AgentExecutionRedactionResponse:
    """Deletes its content with that of its descendants, its other attempts and its run."""
    give_up = bool(body and body.give_up_delivery)
    execution = redact(actor=request.auth, execution_id=execution_id, give_up_delivery=give_up)
    retention = AgentExecutionRetention.of(execution)
    return AgentExecutionRedactionResponse(execution_id=execution.id, retention=retention)


@router.post(
    "/executions/{execution_id}/callback/retry",
    auth=HANDLE,
    response={202: AgentExecutionCallbackRetryResponse},
)
def retry_execution_callback(
    request: ApiRequest, execution_id: str
) -> AgentExecutionCallbackRetryResponse:
    execution = queries.get_execution(request.auth, execution_id)
    callback = redeliver(actor=request.auth, callback=callback_of(execution))
    return AgentExecutionCallbackRetryResponse(
        execution_id=execution.id,
        callback_delivery=AgentExecutionCallbackDelivery.model_validate(callback),
    )
