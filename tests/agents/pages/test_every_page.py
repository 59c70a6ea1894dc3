"""What holds for all of an agent's pages."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.agents.pages.reading import SECRET, Pages, roster, server

READING = [
    "",
    "/versions/1",
    "/history",
    "/diff?from=1",
    "/blame",
    "/mcp-servers",
    "/code",
    "/copies",
    "/compare",
]
WRITING = [
    "/versions/1/restore",
    "/duplicate",
    "/archive",
    "/mcp-servers/crm/headers",
    "/import-servers",
]
POST_ONLY = ["/mcp-servers/crm/remove", "/mcp-servers/crm/wipe"]


@pytest.fixture
def agent(api):
    agent = api.create_agent(system="One", mcpServers=[server(), server("old")])
    return api.update_agent(agent, system="Two", mcpServers=agent["mcpServers"][:1])


@pytest.mark.parametrize("role", ["support", "auditor"])
def test_readers_see_every_page_but_no_control_and_cannot_write(agent, signed_in, project, role):
    reader = Pages(signed_in(role), project)
    assert "New agent" not in reader.read()
    for path in READING:
        markup = reader.get(agent, path).text
        assert not [write for write in WRITING + POST_ONLY if write in markup]
    for path in WRITING + POST_ONLY:
        reader.post(agent, path, expect=403)


def test_an_agent_of_another_project_is_not_found(agent, signed_in, other_project):
    outsider = Pages(signed_in(project=other_project), other_project)
    for path in READING + WRITING:
        outsider.get(agent, path, expect=404)
    for path in WRITING + POST_ONLY:
        outsider.post(agent, path, expect=404, version=2, header="Authorization")


def test_markup_in_names_and_notes_stays_text(api, pages):
    tag = "<b>x</b>"
    agent = api.create_agent(name=tag, system=tag, note=tag, mcpServers=[server()])
    agent = api.update_agent(agent, description=tag, metadata={tag: tag}, system=tag * 2, note=tag)
    api.post(f"/agents/{agent['id']}/duplicate", {}, 201)
    for path in READING + WRITING + ["?view=json"]:
        assert tag not in pages.get(agent, path).text
    assert tag not in pages.get().text


def test_a_bad_address_is_explained(agent, pages):
    huge = "9" * 30
    for path in (
        "/diff?from=x",
        "/diff?pick=x",
        "/history?day=soon",
        "/history?cursor=x",
        "/blame?version=x",
    ):
        pages.get(agent, path, expect=422)
    for path in ("/diff?from=0", f"/diff?to={huge}", f"/versions/{huge}", "/blame?version=-1"):
        pages.get(agent, path, expect=404)
    pages.get(path="?status=lost", expect=422)


def test_queries_do_not_grow_with_agents_or_versions(api, agent, signed_in, project):
    owner = Pages(signed_in("owner"), project)
    lists = [owner.url(), "/admin/agents/agent/", "/admin/agents/agentversion/"]

    def grow():
        nonlocal agent
        api.post(f"/agents/{agent['id']}/duplicate", {}, 201)
        api.create_agent(multiagent=roster(agent, version=1))
        api.put(f"/agents/{agent['id']}/mcp-servers/crm/headers", {"headers": {"X-Key": SECRET}})
        agent = api.update_agent(agent, system=f"{agent['system']}\nAnd {agent['version']}")

    def queries():
        found = {}
        for url in lists + [owner.url(agent, path) for path in READING + WRITING]:
            with CaptureQueriesContext(connection) as captured:
                assert owner.client.get(url).status_code == 200
            found[url] = [query["sql"] for query in captured]
        return found

    grow()
    few = queries()
    for _ in range(4):
        grow()
    many = queries()
    assert {url: len(sql) for url, sql in many.items()} == {
        url: len(sql) for url, sql in few.items()
    }
    assert not [sql for url in lists for sql in many[url] if "snapshot" in sql]
