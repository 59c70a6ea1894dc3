"""Walks the URL conf, so a new route is checked from the day that it is added."""

import json
import re

import pytest
from django.core.signals import request_finished
from django.db import close_old_connections, connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.every_route.expected import MEMBERS, SERVICES, rule_for
from tests.every_route.routes import API, PAGES, SIGNED, Route, patterns, routes_under
from tests.every_route.specimens import dead_end, specimens
from tests.plugins.access import Api

# These show nothing of a project, or check membership themselves and have tests of their own.
OUTSIDE_PROJECTS = re.compile(
    r"|healthz|readyz|v1/(\^\$|openapi\.json|docs)?|(accounts|admin|join)/.*|projects/new/"
    r"|oauth/.*"
)
NEED_A_QUERY = {
    "live-versions",
    "agents/*/diff",
    "agents/*/labels/*/as-of",
    "knowledge-bases/*/search",
}
WRITING = re.compile('(INSERT INTO|UPDATE|DELETE FROM) (?!"cache"|"?audit_reading)')
# Without these, the request would be refused for its shape before its id is looked up.
VALID_INPUT = {
    "agents/*": {"version": 2},
    "agents/*/diff": {"from": 1, "to": 2},
    "agents/*/versions/*/restore": {"version": 2},
    "agents/*/mcp-servers/*/headers": {"headers": {"X-Key": "new"}},
    "agents/*/labels/*/as-of": {"at": "2100-01-01T00:00:00Z"},
    "live-versions": {"at": "2100-01-01T00:00:00Z"},
    "experiments/*/cases": {"input": "Hello"},
    "experiments/*/cases/*": {"input": "Hello"},
    "experiments/*/take-case": {"executionId": "missing"},
    "test-sets/*/cases": {"input": "Hello"},
    "test-sets/*/cases/*": {"input": "Hello"},
    "test-sets/*/take-case": {"executionId": "missing"},
    "knowledge-bases/*/search": {"query": "Hello"},
    "sessions/*/messages": {"text": "Hello"},
    "sessions/*/confirmations": {"toolCallId": "call_1", "result": "allow"},
    "executions/*/retry": {"input": "Again"},
    "profiles/*/versions/*": {"status": "INACTIVE"},
}


@pytest.fixture
def nowhere():
    with dead_end() as url:
        yield url


@pytest.fixture
def ids(project, nowhere):
    return specimens(project, nowhere)


def visit(client, route, project, first_id="missing"):
    """The response, with whatever the request changed undone."""
    address = route.address(project, first_id)
    sent = {} if route.is_page else VALID_INPUT.get(route.shape, {})
    with transaction.atomic():
        if route.method == "GET":
            response = client.get(address, sent if route.shape in NEED_A_QUERY else {})
        elif route.is_page:
            response = client.post(address)
        else:
            response = client.generic(route.method, address, json.dumps(sent), "application/json")
        transaction.set_rollback(True)
    if response.streaming:
        request_finished.disconnect(close_old_connections)
        response.close()
        request_finished.connect(close_old_connections)
    return response


def only_reads(client, route, project, first_id):
    """Whether a POST to this page is answered like a GET."""
    with CaptureQueriesContext(connection) as queries:
        status = visit(client, route, project, first_id).status_code
    wrote = any(WRITING.match(query["sql"]) for query in queries)
    return not wrote and status == client.get(route.address(project, first_id)).status_code


def fault_of(client, role, route, project, ids):
    rule, first_id = rule_for(route), ids.get(route.collection, "missing")
    status = visit(client, route, project, first_id).status_code
    if status >= 500 or status == 401:
        return f"{route} answered {status}"
    if role in rule.admitted:
        return f"{route} turned {role} away" if status == 403 else None
    if role in rule.optional or status == 403:
        return None
    if route.is_page:
        if status == 405 or (status == 404 and "missing" in route.address(project, first_id)):
            return None
        if route.method == "POST" and only_reads(client, route, project, first_id):
            return None
    return f"{route} let {role} in, with {status}"


def assert_none(faults):
    found = "\n".join(filter(None, faults))
    assert not found, found


def test_every_route_is_in_a_project_or_known_to_be_outside():
    outside = [pattern for pattern in patterns() if not pattern.startswith((API, PAGES))]
    assert [pattern for pattern in outside if not OUTSIDE_PROJECTS.fullmatch(pattern)] == []


@pytest.mark.parametrize("role", sorted(MEMBERS | SERVICES))
def test_a_key_gets_in_where_its_role_may(project, ids, role):
    client = Api(project, role).client
    assert_none(fault_of(client, role, each, project, ids) for each in routes_under(API, project))


@pytest.mark.parametrize("role", sorted(MEMBERS))
def test_a_member_gets_in_where_their_role_may(project, ids, signed_in, role):
    client = signed_in(role)
    assert_none(fault_of(client, role, each, project, ids) for each in routes_under(PAGES, project))


def test_the_api_is_closed_to_all_but_the_projects_keys(project, other_project, ids, signed_in):
    outsiders = [(Client(), 401), (signed_in("owner"), 401), (Api(other_project).client, 404)]
    for route in routes_under(API, project):
        for client, expected in outsiders:
            response = visit(client, route, project, ids.get(route.collection, "missing"))
            assert response.status_code == expected, route
            assert response.json()["error"]["code"] in ("auth.invalid_key", "project.not_found")


@pytest.mark.parametrize("pattern", sorted(SIGNED))
def test_nothing_stands_in_for_a_signature(api, project, other_project, ids, signed_in, pattern):
    route = Route(API, pattern, "POST")
    own_id = ids[route.collection]
    assert Client().trace(route.address(project, own_id))["Allow"] == "POST"
    for client in (Client(), signed_in("owner"), api.client):
        assert visit(client, route, project, own_id).status_code == 401
        assert visit(client, route, other_project, own_id).status_code == 404


def test_pages_are_closed_to_all_but_the_projects_members(project, other_project, ids, signed_in):
    stranger, with_a_key = signed_in("owner", project=other_project), Api(project).client
    for route in routes_under(PAGES, project):
        first_id = ids.get(route.collection, "missing")
        # A page may refuse a method before it asks who is there.
        if (response := visit(with_a_key, route, project, first_id)).status_code != 405:
            assert response.get("Location", "").startswith("/accounts/login/"), route
            assert visit(stranger, route, project, first_id).status_code == 404, route


@pytest.mark.parametrize("prefix", [API, PAGES])
def test_an_id_of_another_project_is_as_good_as_none(
    api, project, other_project, signed_in, nowhere, prefix
):
    foreign = specimens(other_project, nowhere)
    signed_in("owner", project=other_project)
    client = api.client if prefix == API else signed_in("owner")
    for route in routes_under(prefix, project):
        if route.collection in foreign:
            status = visit(client, route, project, foreign[route.collection]).status_code
            assert status == visit(client, route, project).status_code, route
            may_be_refused_first = route.method != "GET" and route.shape not in VALID_INPUT
            refusals = {404, 405, 422} if route.is_page or may_be_refused_first else {404}
            assert status in refusals, route
