import pytest

from tests.plugins.access import Api

KINDS = {
    "environments": {},
    "vaults": {},
    "memory-stores": {},
    "knowledge-bases": {},
    "serverless-tools": {"url": "https://functions.example.com/quote"},
    "tool-servers": {"url": "https://tools.example.com/mcp"},
    "providers": {"kind": "openai", "baseUrl": "https://models.example.com/v1"},
}


@pytest.fixture(params=KINDS)
def path(request):
    return f"/{request.param}"


def create(api, path, name="first"):
    return api.post(path, {"name": name} | KINDS[path[1:]], 201)


def code(path, ending):
    return f"{path[1:-1].replace('-', '_')}.{ending}"


def names(listing):
    return [item["name"] for item in listing["data"]]


def test_a_resource_is_created_renamed_and_archived_with_an_audit_entry_each(api, path):
    one = f"{path}/{create(api, path)['id']}"
    renamed = api.patch(one, {"name": "second"})
    assert api.get(one) == renamed
    assert api.patch(one, renamed) == renamed
    archived = api.delete(one)
    assert archived["archivedAt"]
    assert api.delete(one) == api.get(one) == archived
    refusal = api.refused("PATCH", one, {"name": "third"})
    assert (refusal["status"], refusal["code"]) == (409, code(path, "archived"))
    entries = api.get("/audit", target=renamed["id"])["data"]
    assert [entry["action"] for entry in entries] == [
        code(path, verb) for verb in ("archived", "updated", "created")
    ]


def test_lists_filter_by_status_and_name_and_page(api, path):
    first, *_ = [create(api, path, name) for name in ("Alpha", "beta", "gamma")]
    api.delete(f"{path}/{first['id']}")
    assert names(api.get(path)) == ["gamma", "beta"]
    assert names(api.get(path, status="archived")) == ["Alpha"]
    assert names(api.get(path, status="all", name="álp")) == ["Alpha"]
    cursor = api.get(path, limit=1)["nextCursor"]
    assert names(api.get(path, limit=1, cursor=cursor)) == ["beta"]


def test_a_list_takes_no_query_a_row(api, path, django_assert_max_num_queries):
    for number in range(8):
        create(api, path, f"number{number}")
    with django_assert_max_num_queries(4):
        assert len(api.get(path)["data"]) == 8


def test_another_project_sees_nothing(api, other_project, path):
    one, stranger = f"{path}/{create(api, path)['id']}", Api(other_project)
    assert stranger.get(path)["data"] == []
    for method, body in [("GET", None), ("PATCH", {}), ("DELETE", None)]:
        assert stranger.refused(method, one, body)["code"] == code(path, "not_found")


def test_roles_read_and_write_as_they_may(api, project, path):
    one = f"{path}/{create(api, path)['id']}"
    auditor = Api(project, "auditor")
    assert auditor.get(one)["name"] == "first"
    assert auditor.refused("DELETE", one)["status"] == 403
    assert Api(project, "service").refused("GET", one)["status"] == 403
    status = Api(project, "editor").request("PATCH", one, {"name": "second"}).status_code
    assert status == (403 if path == "/providers" else 200)


@pytest.mark.parametrize("name", [None, "", " ", "a\x00b", 3, "x" * 300])
def test_a_bad_name_is_refused_beside_its_field(api, path, name):
    assert api.refused("POST", path, {"name": name} | KINDS[path[1:]])["paths"] == ["name"]


@pytest.mark.parametrize("path", ["/providers", "/tool-servers"])
def test_a_name_that_is_called_by_is_unique_until_archived(api, path):
    first = create(api, path)
    refusal = api.refused("POST", path, {"name": "first"} | KINDS[path[1:]])
    assert (refusal["status"], refusal["code"]) == (409, code(path, "name_taken"))
    api.delete(f"{path}/{first['id']}")
    assert create(api, path)["id"] != first["id"]


def test_used_by_follows_the_current_version_of_active_agents(api):
    vault = create(api, "/vaults")
    uses = {"defaults": {"vaultIds": [vault["id"]]}}
    api.create_agent(name="Keeps it", **uses)
    api.update_agent(api.create_agent(name="Drops it", **uses), defaults=None)
    api.post(f"/agents/{api.create_agent(name='Archived', **uses)['id']}/archive")
    assert names(api.get(f"/vaults/{vault['id']}/agents")) == ["Keeps it"]


def test_archiving_a_resource_stops_new_references_and_restores(api):
    environment = create(api, "/environments")
    defaults = {"environmentId": environment["id"]}
    agent = api.update_agent(api.create_agent(defaults=defaults), defaults=None)
    api.delete(f"/environments/{environment['id']}")
    one = f"/agents/{agent['id']}"
    update = api.refused("PATCH", one, {"version": 2, "defaults": defaults})
    restore = api.refused("POST", f"{one}/versions/1/restore", {"version": 2})
    assert update["code"] == restore["context"]["cause"] == "agent.invalid_environment"
