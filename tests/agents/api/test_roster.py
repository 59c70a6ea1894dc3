import pytest

from tests.plugins.access import Api

MINIMAL = {"name": "Lead", "model": "test/small"}


def team(*entries):
    return {"type": "coordinator", "roster": list(entries)}


@pytest.fixture
def writer(agent):
    return {"agentId": agent["id"], "role": "writer"}


def test_a_roster_is_pinned_on_write(api, agent, writer):
    agent = api.update_agent(agent, system="Second")
    lead = api.create_agent(multiagent=team(writer))
    api.update_agent(agent, system="Third")
    pinned = writer | {"version": 2, "mode": "foreground", "readonly": False, "model": None}
    expected = team(pinned) | {"budget": {"maxDelegations": 20}}
    assert api.get(f"/agents/{lead['id']}")["multiagent"] == expected
    assert api.patch(f"/agents/{lead['id']}", lead) == lead


def test_changing_only_a_pin_publishes_a_version(api, agent, writer):
    lead = api.create_agent(multiagent=team(writer))
    api.update_agent(agent, system="Second")
    assert api.update_agent(lead, multiagent=team(writer | {"version": 2}))["version"] == 2


def test_a_roster_names_only_other_live_agents_of_the_project(api, writer, other_project):
    lead, archived = api.create_agent(), api.create_agent()
    api.post(f"/agents/{archived['id']}/archive")
    for roster in [
        team(writer | {"agentId": "agent_missing"}),
        team(writer | {"agentId": Api(other_project).create_agent()["id"]}),
        team(writer | {"agentId": archived["id"]}),
        team(writer | {"agentId": lead["id"]}),
        team(writer | {"version": 2}),
        team(writer, writer),
    ]:
        error = api.refused("PATCH", f"/agents/{lead['id']}", {"version": 1, "multiagent": roster})
        assert (error["status"], error["code"]) == (422, "agent.invalid_roster")


@pytest.mark.parametrize("size", [0, 21])
def test_a_roster_has_one_to_twenty_entries(api, writer, size):
    roster = team(*(writer | {"role": f"r{n}"} for n in range(size)))
    error = api.refused("POST", "/agents", MINIMAL | {"multiagent": roster})
    assert error["paths"] == ["multiagent.roster"]


def test_an_archived_subagent_blocks_only_changes_to_the_roster(api, url, writer):
    lead = api.create_agent(multiagent=team(writer))
    api.post(f"{url}/archive")
    lead = api.patch(f"/agents/{lead['id']}", lead | {"name": "Renamed"})
    tighter = lead["multiagent"] | {"budget": {"maxDelegations": 1}}
    error = api.refused("PATCH", f"/agents/{lead['id']}", {"version": 2, "multiagent": tighter})
    assert error["code"] == "agent.invalid_roster"
    assert api.update_agent(lead, multiagent=None)["multiagent"] is None


MOUNT = {"memoryStoreId": "ms_missing", "memoryStoreName": "Notes", "mode": "read-only"}


@pytest.mark.parametrize(
    ("config", "kind"),
    [
        ({"tools": ["shell"]}, "tool"),
        ({"skills": ["skill_missing"]}, "skill"),
        ({"knowledgeBases": ["kb_missing"]}, "knowledge_base"),
        ({"serverlessTools": ["fn_missing"]}, "serverless_tool"),
        ({"defaults": {"environmentId": "env_missing"}}, "environment"),
        ({"defaults": {"vaultIds": ["vault_missing"]}}, "vault"),
        ({"defaults": {"resources": [MOUNT]}}, "memory_store"),
    ],
)
def test_each_kind_of_missing_reference_has_its_code(api, config, kind):
    error = api.refused("POST", "/agents", MINIMAL | config)
    assert (error["status"], error["code"]) == (422, f"agent.invalid_{kind}")
