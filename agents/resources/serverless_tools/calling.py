"""Calling a tool, for an agent and for a test alike: by a signed POST, or as its API asks."""

import asyncio
import json
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from agents.resources.actions import require_live
from agents.resources.queries import get_resource
from agents.resources.serverless_tools.actions import record_test
from agents.resources.serverless_tools.models import ServerlessTool
from agents.resources.serverless_tools.openapi.operation import Operation
from agents.resources.serverless_tools.openapi.requests import build_request
from agents.resources.serverless_tools.shapes import TestCallRequest, TestCallResponse
from agents.resources.vaults.credentials import vault_headers
from agents.resources.vaults.models import Vault
from console.access.actor import Actor
from console.db.ids import new_id
from console.errors import Invalid
from console.outbound import Credentials, OutboundError
from console.sealing.masking import Masker
from console.sealing.signing import in_use, signed_headers
from console.sealing.values import unseal
from console.validation.schemas import mismatches
from console.validation.text import storable
from console.validation.urls import origin_of

if TYPE_CHECKING:
    from console.outbound.fetch import Fetched

MAX_ANSWER_BYTES = 2**20
TEST_SECONDS = 20
BINARY_TYPES = re.compile(r"(image|audio|video|font)/|application/(pdf|g?zip|octet-stream)")


@dataclass(frozen=True)
class Answer:
    status: int
    text: str
    speaker: str = "function"

    @property
    def failure(self) -> str | None:
        if 200 <= self.status < 300:
            return None
        advice = " Redirects aren't followed: use the final URL." if self.status < 400 else ""
        return f"The {self.speaker} answered HTTP {self.status}.{advice}"


def secrets_of(tool: ServerlessTool) -> list[str]:
    return [unseal(secret) for secret in in_use(tool.place)]


async def post(
    tool: ServerlessTool,
    secrets: Sequence[str],
    arguments: dict[str, Any],
    *,
    timeout: float,
    credentials: Credentials,
    execution_id: str | None = None,
    session_id: str | None = None,
) -> Answer:
    """Sent once, whatever happens: the function may not be safe to repeat."""
    call = {
        "tool": tool.name,
        "arguments": arguments,
        "executionId": execution_id,
        "sessionId": session_id,
        "test": execution_id is None,
    }
    body = json.dumps(call, ensure_ascii=False).encode()
    headers = signed_headers(secrets, new_id("call"), body) | {"content-type": "application/json"}
    answer = await _fetch("POST", tool.url, headers, body, credentials, timeout)
    text = _text_of(answer)
    for secret in secrets:  # A function's error page may print its settings.
        text = text.replace(secret, "[secret]").replace(secret.removeprefix("whsec_"), "[secret]")
    return Answer(answer.status, text)


async def call_api(
    operation: Operation,
    base_url: str,
    arguments: dict[str, Any],
    *,
    timeout: float,
    credentials: Credentials,
) -> Answer:
    held = dict(await credentials(origin_of(base_url)))
    keys = {name: held.pop(name.lower()) for name in operation.query_keys if name.lower() in held}
    request = build_request(operation, base_url, arguments, keys)
    only_there = _fixed({origin_of(base_url): held})
    answer = await _fetch(
        operation.method, request.url, request.headers, request.content, only_there, timeout
    )
    media_type = answer.headers.get("content-type", "").partition(";")[0]
    if answer.body and BINARY_TYPES.match(media_type):
        return Answer(answer.status, f"[A file of the type {media_type}, not shown]", "API")
    return Answer(answer.status, _text_of(answer) or f"[HTTP {answer.status}, no content]", "API")


def send_test_call(actor: Actor, tool: ServerlessTool, write: TestCallRequest) -> TestCallResponse:
    require_live(tool)
    if problems := mismatches(tool.input_schema, write.arguments):
        raise Invalid({"arguments": " ".join(problems)})
    headers = _headers_for_test(actor, tool, write.vault_id)
    masker, credentials = Masker(), _fixed({origin_of(tool.url): headers})
    masker.learn(headers.values())
    options: dict[str, Any] = {"timeout": TEST_SECONDS, "credentials": credentials}
    call = (
        call_api(tool.operation, tool.url, write.arguments, **options)
        if tool.operation
        else post(tool, secrets_of(tool), write.arguments, **options)
    )
    status, text, started = None, "", time.monotonic()
    try:
        answer = asyncio.run(call)
        status, text, failure = answer.status, masker.mask(answer.text), answer.failure
    except OutboundError as error:
        failure = error.message
    duration_ms = round((time.monotonic() - started) * 1000)
    if write.vault_id:
        record_test(actor=actor, tool=tool, vault_id=write.vault_id, status=status)
    return TestCallResponse(status=status, body=text, failure=failure, duration_ms=duration_ms)


def _headers_for_test(actor: Actor, tool: ServerlessTool, vault_id: str | None) -> dict[str, str]:
    if not vault_id:
        return {}
    require_live(vault := get_resource(Vault, actor.project, vault_id))
    if not (headers := vault_headers([vault.id], tool.url)):
        raise Invalid({"vaultId": f"“{vault}” has no headers for {tool.short_origin}."})
    return {name.lower(): value for name, value in headers.items()}


def _fixed(by_origin: Mapping[str, Mapping[str, str]]) -> Credentials:
    async def look_up(origin: str) -> Mapping[str, str]:
        return by_origin.get(origin, {})

    return look_up


async def _fetch(
    method: str,
    url: str,
    headers: Mapping[str, str],
    content: bytes | None,
    credentials: Credentials,
    timeout: float,
) -> "Fetched":
    from console.outbound.fetch import fetch  # Slow to import.

    return await fetch(
        method,
        url,
        headers=headers,
        content=content,
        credentials=credentials,
        timeout=timeout,
        max_bytes=MAX_ANSWER_BYTES,
    )


def _text_of(answer: "Fetched") -> str:
    return storable(answer.text) + "\n[The answer was cut: it is over 1 MB.]" * answer.truncated
