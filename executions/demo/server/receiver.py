"""The shop's helpdesk, which receives callbacks and alerts, and behaves as its route says."""

import json
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response

from console.access.models import Project
from console.db.threads import in_thread
from console.errors import Conflict
from console.sealing.signing import verify
from executions.actions.repair import retry
from executions.actions.shapes import AgentExecutionRetryRequest
from executions.callbacks.actions import signing_secrets
from executions.callbacks.delivering import secrets_for
from executions.callbacks.models import Callback
from executions.demo.sample import Sample

ATTACHMENT = "From the attachment: two ribs snapped the first time that I opened it."


async def receive(request: Request) -> Response:
    route, body = request.path_params["route"], await request.body()
    return await in_thread(_answer, route, body, dict(request.headers))


def _answer(route: str, body: bytes, headers: dict[str, str]) -> Response:
    if route == "alerts":
        secrets = signing_secrets(Project.objects.get(is_sample=True))
        return Response("ok") if _is_signed(secrets, body, headers) else Response("Unsigned.", 401)
    callbacks = Callback.objects.filter(kept_with__project__is_sample=True)
    callback = callbacks.filter(id=headers.get("webhook-id", "")).first()
    if not callback or not _is_signed(secrets_for(callback), body, headers):
        return Response("The sample helpdesk takes only the sample project's callbacks.", 401)
    if route == "gone-at-first" and callback.attempts == 0:
        return Response("The sample helpdesk refuses the first delivery. Redeliver it.", 410)
    if route == "retry-failures":
        _retry_first_failure(callback, body)
    return Response("Received by the sample helpdesk.")


def _is_signed(secrets: list[str], body: bytes, headers: dict[str, str]) -> bool:
    return any(verify(secret, headers, body) for secret in secrets)


def _retry_first_failure(callback: Callback, body: bytes) -> None:
    """As a calling service would: send the ticket again, with what was missing."""
    result = json.loads(body)
    if result.get("resultStatus") == "FAILED" and result["attempt"] == 1:
        helpdesk = Sample(callback.kept_with.project, origin="").helpdesk
        write = AgentExecutionRetryRequest(input=ATTACHMENT)
        with suppress(Conflict):  # A callback can arrive twice.
            retry(actor=helpdesk, execution_id=result["executionId"], write=write)
