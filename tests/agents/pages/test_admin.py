import pytest

from agents.models import AgentVersion
from tests.agents.pages.reading import SECRET, server, text_of
from tests.plugins.access import Api

AGENTS, VERSIONS = "/admin/agents/agent/", "/admin/agents/agentversion/"


@pytest.fixture
def auditor(signed_in):
    return signed_in("auditor")


def test_an_archived_agent_is_found_by_filter_and_by_name(api, auditor):
    api.create_agent(name="Living")
    api.post(f"/agents/{api.create_agent(name='Ação')['id']}/archive")
    for query in ({"archived": "yes"}, {"q": "ACAO"}):
        text = text_of(auditor.get(AGENTS, query))
        assert "Ação" in text
        assert "Living" not in text


def test_an_agent_leads_to_its_versions_and_their_diffs(api, auditor):
    api.create_agent(name="Unrelated")
    agent = api.create_agent(system="Be very brief", mcpServers=[server()])
    api.update_agent(agent, system="Be very kind")
    versions = f"{VERSIONS}?agent__id__exact={agent['id']}"
    assert versions in auditor.get(f"{AGENTS}{agent['id']}/change/").text
    newest, _ = auditor.get(versions).context["cl"].result_list
    page = auditor.get(f"{VERSIONS}{newest.pk}/change/").text
    assert "<mark>kind</mark>" in page
    assert SECRET not in page


def test_it_is_read_only(api, auditor):
    agent = api.create_agent()
    for path in (f"{agent['id']}/change/", f"{agent['id']}/delete/", "add/"):
        assert auditor.post(AGENTS + path, {"name": "Changed"}).status_code == 403


def test_other_projects_are_not_there(auditor, other_project):
    agent = Api(other_project).create_agent(name="Foreign")
    version = AgentVersion.objects.get(agent=agent["id"])
    for path in (
        AGENTS,
        VERSIONS,
        f"{AGENTS}{agent['id']}/change/",
        f"{VERSIONS}{version.pk}/change/",
    ):
        assert "Foreign" not in auditor.get(path, follow=True).text
