from typing import Any

from django.http import HttpResponse
from ninja.decorators import decorate_view

from console.access.roles import Permission
from console.api.idempotency import PARAMETER, idempotency_key
from console.api.routing import ApiRequest, Key, ProjectRouter
from console.web.streams import Deferred
from executions.completions.actions import request_completion
from executions.completions.answering import Answering
from executions.completions.errors import in_openais_shape
from executions.completions.queries import models_of, version_named
from executions.completions.shapes import (
    ChatCompletion,
    ChatCompletionRequest,
    ChatError,
    ChatModel,
    ChatModelList,
)

router = ProjectRouter(tags=["OpenAI-compatible"], foreign=True)
START = Key(Permission.START_WORK)
ERRORS = {frozenset({400, 401, 403, 404, 409, 413, 429, 500, 502, 503, 504}): ChatError}
MAY_STREAM: dict[str, Any] = {
    "parameters": [PARAMETER],
    "responses": {200: {"content": {"text/event-stream": {}}}},
}


@router.get("/openai/models", auth=START, response={200: ChatModelList, **ERRORS})
@decorate_view(in_openais_shape)
def list_chat_models(request: ApiRequest) -> ChatModelList:
    """Each active agent, and each of its labels."""
    return ChatModelList(data=models_of(request.auth.project))


@router.get("/openai/models/{path:model}", auth=START, response={200: ChatModel, **ERRORS})
@decorate_view(in_openais_shape)
def get_chat_model(request: ApiRequest, model: str) -> ChatModel:
    version, _ = version_named(request.auth.project, model)
    return ChatModel(id=model, created=int(version.agent.created_at.timestamp()))


@router.post(
    "/openai/chat/completions",
    auth=START,
    response={200: ChatCompletion, **ERRORS},
    openapi_extra=MAY_STREAM,
)
@decorate_view(in_openais_shape)
def create_chat_completion(request: ApiRequest, body: ChatCompletionRequest) -> HttpResponse:
    """Runs an agent on `messages`, as one execution. Unknown fields are ignored."""
    round = request_completion(actor=request.auth, write=body, key=idempotency_key(request))
    with_usage = bool(body.stream_options and body.stream_options.include_usage)
    answering = Answering(
        round, reader=request.auth.id, streams=bool(body.stream), with_usage=with_usage
    )
    return Deferred(answering.respond, on_disconnect=answering.abandon)
