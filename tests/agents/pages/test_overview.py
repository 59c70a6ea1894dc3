from agents.resources.environments.models import Environment
from agents.resources.providers.models import Provider
from tests.agents.pages.reading import roster, server


def test_every_field_is_readable_and_resources_go_by_name(api, pages, project):
    environment = Environment.objects.create(project=project, name="Staging")
    agent = api.create_agent(
        description="Sorts tickets.",
        system="\n  indented",
        modelSettings={"temperature": 0, "fallbackModel": "test/spare"},
        metadata={"costCentre": "42"},
        mcpServers=[server()],
        defaults={"environmentId": environment.id},
        browser={"allowedHosts": ["*.example.com"]},
    )
    text = pages.read(agent)
    for words in (
        "Sorts tickets.",
        "Temperature 0",
        "Fallback model test/spare",
        "costCentre 42",
        "Headers Authorization",
        "Environment Staging",
        "Allowed hosts *.example.com",
    ):
        assert words in text
    assert '<code id="prompt">\n  indented</code>' in pages.get(agent).text


def test_a_resource_is_a_link_and_says_when_it_was_archived(api, pages):
    store = api.post("/memory-stores", {"name": "<b>Notes</b>"}, 201)
    mount = {"memoryStoreId": store["id"], "memoryStoreName": "Notes", "mode": "read-only"}
    agent = api.create_agent(defaults={"environmentId": None, "resources": [mount]})
    api.delete(f"/memory-stores/{store['id']}")
    assert f'{store["id"]}">&lt;b&gt;Notes' in pages.get(agent).text
    assert "</b> Archived (read-only)" in pages.read(agent)
    assert "Environment The base environment" in pages.read(agent)


def test_each_tool_shows_the_permission_that_applies(api, pages):
    agent = api.create_agent(
        tools=["web_fetch", "browser_login"],
        mcpServers=[server()],
        toolPermissions={"web_fetch": "always_ask", "crm__find": "always_allow"},
    )
    rows = pages.get(agent).context["tools"]
    assert [(row.name, row.permission, row.is_overridden) for row in rows] == [
        ("web_fetch", "always_ask", True),
        ("browser_login", "always_ask", False),
        ("crm__find", "always_allow", True),
        ("crm__…", "always_ask", False),
    ]


def test_a_roster_links_to_pinned_versions_and_back(api, pages):
    writer = api.create_agent(name="Writer")
    lead = api.create_agent(name="Lead", multiagent=roster(writer))
    api.update_agent(writer, system="Newer")
    assert f'href="{pages.url(writer, "/versions/1")}"' in pages.get(lead).text
    assert "v2 is newer" in pages.read(lead)
    assert "In the roster of1 Lead" in pages.read(writer)


def test_a_copy_and_its_source_name_each_other(api, pages):
    source = api.create_agent(name="Source")
    copy = api.post(f"/agents/{source['id']}/duplicate", {"name": "Offshoot"}, 201)
    assert "Duplicated from Source v1" in pages.read(copy)
    assert "Offshoot" in pages.read(source)


def test_an_old_version_shows_as_it_was_published(api, pages):
    agent = api.update_agent(api.create_agent(system="Before"), system="Afterwards")
    text = pages.read(agent, "/versions/1")
    assert "Before" in text
    assert "Afterwards" not in text
    assert "Restore v1" in text
    assert "versions 1 to 2" in pages.read(agent, "/versions/3", expect=404)


def test_the_json_view_has_no_escapes(api, pages):
    agent = api.create_agent(system="Ação 日本語 🙂")
    assert '"system": "Ação 日本語 🙂"' in pages.read(agent, "?view=json")


def test_it_warns_until_the_provider_is_connected(api, pages, project):
    agent = api.create_agent()
    assert "No provider is connected for test/small" in pages.read(agent)
    Provider.objects.create(project=project, name="test")
    assert "No provider" not in pages.read(agent)


def test_archiving_asks_first_and_takes_the_edit_controls_away(api, pages):
    agent = api.create_agent()
    api.create_agent(multiagent=roster(agent))
    assert "in the roster of 1 coordinator" in pages.read(agent, "/archive")
    assert api.get(f"/agents/{agent['id']}")["archivedAt"] is None
    pages.post(agent, "/archive")
    assert api.get(f"/agents/{agent['id']}")["archivedAt"]
    assert "Duplicate" in pages.read(agent)
    assert "Edit" not in pages.read(agent)
