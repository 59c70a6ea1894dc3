import pytest

from agents.resources.tool_servers.models import ToolServer
from console.models import Secret

HEADERS = {"X-One": "first", "X-Two": "second"}


@pytest.fixture
def one(api):
    body = {"name": "crm", "url": "https://crm.example.com/mcp", "headers": HEADERS}
    return f"/tool-servers/{api.post('/tool-servers', body, 201)['id']}"


def sealed():
    return ToolServer.objects.get().place.unseal()


def test_renaming_with_what_was_read_keeps_the_headers(api, one):
    server = api.patch(one, api.get(one) | {"name": "sales"})
    assert server["headerKeys"] == ["X-One", "X-Two"]
    assert "first" not in str(server)
    assert sealed() == HEADERS


def test_headers_are_rotated_removed_replaced_and_cleared(api, one):
    api.put(f"{one}/headers", {"headers": {"x-one": "rotated"}})
    api.patch(one, {"removeHeaderKeys": ["x-two"]})
    assert sealed() == {"X-One": "rotated"}
    api.patch(one, {"headers": {"X-Three": "third"}})
    assert sealed() == {"X-Three": "third"}
    assert api.patch(one, {"headers": {}})["headerKeys"] == []


def test_moving_to_another_origin_needs_the_headers_again(api, one):
    moved = {"url": "https://other.example.com/mcp"}
    assert api.refused("PATCH", one, moved)["code"] == "tool_server.header_missing"
    assert sealed() == HEADERS
    api.patch(one, moved | {"headers": {"X-One": "new"}})
    assert sealed() == {"X-One": "new"}
    assert not Secret.objects.filter(origin__contains="crm").exists()


def test_a_name_follows_the_rules_of_an_mcp_server(api, one):
    assert api.refused("PATCH", one, {"name": "a__b"})["paths"] == ["name"]
