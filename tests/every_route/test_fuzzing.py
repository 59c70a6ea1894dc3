"""schemathesis on every route of the OpenAPI document.

For a deeper run: FUZZ_EXAMPLES=100 FUZZ_SEED=2 pytest tests/every_route/test_fuzzing.py
"""

import os
import socket
from collections import Counter, defaultdict
from urllib.parse import urlsplit

import hypothesis
import pytest
import requests
import schemathesis
from django.db import connection, transaction
from django.utils.encoding import force_bytes
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from console.sealing.signing import signed_headers
from console.web.streams import Deferred, EventStream
from tests.every_route.mending import mend, with_values
from tests.every_route.world import PREFIX, World

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))
SEED = int(os.environ.get("FUZZ_SEED", 1))
MENDINGS = 3
NEEDS_A_WORKER = {
    f"POST {PREFIX}/sessions/{{sessionId}}/confirmations",
    f"POST {PREFIX}/openai/chat/completions",
    f"GET {PREFIX}/executions/{{executionId}}/steps/{{number}}/request",
}
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


class Fuzzer:
    def __init__(self, world):
        self.world = world
        self.statuses = defaultdict(Counter)
        self.faults = {}

    def fuzz(self, operation, mode):
        real = self.world.parameters_of(operation.path)
        path = operation.path.removeprefix(PREFIX).format(**real)
        good, exact = self.world.good_values(path), self.world.exact_values(path)
        # Any text is a valid id, so the search for an invalid one would be long and in vain.
        fixed = {"path_parameters": real} if mode.is_negative else {}
        if fixed and not (operation.query or operation.body):
            return
        for index, case in enumerate(generate(operation, mode, **fixed)):
            generated = dict(case.path_parameters)
            wild = [name for name in real if name != "projectId" and name in generated]
            if wild and index and not fixed:
                name = wild[index % len(wild)]
                case.path_parameters = real | {name: generated[name]}
                self.send(case)
            case.path_parameters = real
            self.send_until_accepted(case, good, exact)

    def send_until_accepted(self, case, good, exact):
        """As it was generated; then with real references, and without what the API refused."""
        error = self.send(case)
        for _ in range(MENDINGS):
            if not error:
                return
            body, query = with_values(case.body, exact), with_values(case.query or {}, exact)
            query.pop("cursor", None)
            context = error.get("context", {})  # OpenAI's errors have none.
            refused = [each["path"] for each in context.get("fields", [])]
            for path in reversed(refused or [context.get("field", "")]):
                mend(query if path in query or case.method == "GET" else body, path, good)
            if (body, query) == (case.body, case.query or {}):
                return
            case.body, case.query = body, query
            error = self.send(case)

    def accepted(self, case):
        """Called while the request's transaction is still open."""
        connection.check_constraints()

    def send(self, case):
        """Check the answer, undo what the request did, and return its error, if any."""
        request = requests.Request(**case.as_transport_kwargs("http://testserver")).prepare()
        url = urlsplit(request.url)
        if not url.path.startswith(self.world.api.prefix):
            return None  # A generated `..` led out of the API.
        headers = {**request.headers, "Authorization": f"Bearer {self.world.api.token}"}
        body = force_bytes(request.body or b"")
        if "webhook-id" in request.headers:
            headers |= signed_headers([self.world.channel_secret], "message", body)
        with transaction.atomic():
            answer = self.world.api.client.generic(
                request.method,
                f"{url.path}?{url.query}",
                body,
                request.headers.get("Content-Type", ""),
                headers=headers,
            )
            content = b"" if isinstance(answer, EventStream) else answer.getvalue()
            if answer.status_code < 400:
                self.accepted(case)
            transaction.set_rollback(True)
        label, status = case.operation.label, answer.status_code
        self.statuses[label][status] += 1
        if isinstance(answer, Deferred):
            return None
        response = schemathesis.Response(
            status_code=status,
            headers={name.lower(): [value] for name, value in answer.items()},
            content=content,
            request=request,
            elapsed=0,
            verify=False,
        )
        try:
            case.validate_response(response, checks=CHECKS)
        except FailureGroup as group:
            sent = f"{request.method} {url.path}?{url.query} {request.body!r:.1500}"
            self.faults.setdefault((label, status), f"{sent}\n{group.exceptions[0]!s:.800}")
            return None
        return answer.json()["error"] if status >= 400 else None


def generate(operation, mode, **fixed):
    cases = []

    @hypothesis.seed(SEED)
    @hypothesis.settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(generation_mode=mode, **fixed))
    def collect(case):
        cases.append(case)

    try:
        collect()
    except (hypothesis.errors.Unsatisfiable, schemathesis.core.control.SkipTest):
        assert mode.is_negative, operation.label  # It takes nothing that could be wrong.
    return cases


@pytest.mark.parametrize("mode", schemathesis.GenerationMode, ids=lambda mode: mode.value)
def test_no_request_gets_a_500_or_an_answer_outside_the_document(
    mode, client, project, only_peer, settings
):
    settings.RATE_LIMIT = 10**9
    schema = schemathesis.openapi.from_dict(client.get("/v1/openapi.json").json())
    schema.config.generation.update(with_security_parameters=False)
    operations = [found.ok() for found in schema.get_all_operations()]
    fuzzer = Fuzzer(World(project, only_peer.url))
    with connection.cursor() as cursor:  # Generating takes place inside the test's transaction.
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
    for operation in operations:
        fuzzer.fuzz(operation, mode)

    assert not fuzzer.faults, "\n\n".join(fuzzer.faults.values())
    if mode.is_positive:
        seen = {each.label: set(fuzzer.statuses[each.label]) for each in operations}
        unreached = {label for label, statuses in seen.items() if statuses <= {401, 403, 404, 429}}
        assert not unreached - NEEDS_A_WORKER, (
            "These need a specimen in tests/every_route/world.py."
        )
        assert sum(min(statuses) < 300 for statuses in seen.values()) > 0.8 * len(seen)


def test_generated_addresses_are_neither_looked_up_nor_dialled(only_peer, api):
    with socket.create_server(("127.0.0.1", 0)) as other:
        with pytest.raises(ConnectionRefusedError, match="own peer"):
            socket.create_connection(other.getsockname())
        with pytest.raises(socket.gaierror, match="no names"):
            socket.create_connection(("localhost", other.getsockname()[1]))
