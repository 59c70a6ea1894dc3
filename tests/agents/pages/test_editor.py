import pytest
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.config.tools import BUILT_IN_TOOLS
from agents.resources.environments.models import Environment
from agents.resources.vaults.models import Vault
from tests.plugins.skills import SKILL


def read(api, agent):
    return api.get(f"/agents/{agent['id']}")


def test_a_new_agent_takes_every_field_from_its_form(api, project, open_editor):
    helper = api.create_agent(name="Deep Research")
    vault = Vault.objects.create(project=project, name="Keys")
    editor = open_editor().fill(name=" Triage ", model="test/big", system="Be\r\nkind")
    editor.fill(temperature="0.25", tools=["web_fetch"], environment_id="base", vault_ids="chosen")
    editor.fill(vaults=[vault.id], resources="none")
    editor.fill(reach="chosen", allowed_hosts="a.com\r\nb.com")
    editor.fill({"permit:web_fetch": "always_ask"}, width="800", height="600", note="First")
    row = editor.press("metadata", "add metadata")
    editor.fill({f"{row}-name": "team", f"{row}-text": "care"})
    row = editor.press("servers", "add servers")
    editor.fill({f"{row}-name": "crm", f"{row}-url": "https://crm.example.com/mcp"})
    editor.press("roster", f"subagent {helper['id']}")

    agent = api.get(f"/agents/{editor.publish()}")

    entry = {"agentId": helper["id"], "version": 1, "role": "deep_research"}
    assert agent == agent | {
        "name": "Triage",
        "system": "Be\nkind",
        "modelSettings": {"temperature": 0.25},
        "tools": ["web_fetch"],
        "toolPermissions": {"web_fetch": "always_ask"},
        "metadata": {"team": "care"},
        "mcpServers": [{"name": "crm", "url": "https://crm.example.com/mcp", "headerKeys": []}],
        "defaults": {"environmentId": None, "vaultIds": [vault.id], "resources": []},
        "browser": {"allowedHosts": ["a.com", "b.com"], "viewport": {"width": 800, "height": 600}},
        "multiagent": {
            "type": "coordinator",
            "roster": [entry | {"mode": "foreground", "readonly": False, "model": None}],
            "budget": {"maxDelegations": 20},
        },
    }
    assert project.agents.get(id=agent["id"]).current.note == "First"


def test_a_name_and_a_model_are_enough_for_a_new_agent(api, open_editor):
    editor = open_editor().fill(name="Bare", model="test/small")
    assert "Version 1 will run on test/small" in editor.review().text
    assert api.get(f"/agents/{editor.publish()}")["name"] == "Bare"


texts = st.text(st.sampled_from("ab \t\r\n<&\"'é🙂\u2028\x0c\x85"), max_size=12)
names = texts.filter(str.strip)
hosts = st.lists(st.sampled_from(["a.com", "*.b.com", "::1"]), max_size=3)


def some(**fields):
    return st.fixed_dictionaries({}, optional=fields)


def configs(subagent, environment, vaults):
    entry = st.fixed_dictionaries(
        {"agentId": st.just(subagent), "role": names},
        optional={
            "mode": st.just("background"),
            "readonly": st.booleans(),
            "model": st.just("a/b"),
        },
    )
    return some(
        name=names,
        description=texts,
        system=texts,
        modelSettings=some(temperature=st.floats(0, 2), topP=st.sampled_from([0, 1, 1e-7])),
        tools=st.lists(st.sampled_from(list(BUILT_IN_TOOLS)), unique=True),
        mcpServers=st.just([{"name": "a", "url": "HTTPS://A.com:443?x=<", "headers": {"K": "v"}}]),
        toolPermissions=st.dictionaries(
            st.sampled_from(["web_fetch", "a__b", "gone", 'x"<é']),
            st.sampled_from(["always_allow", "always_ask"]),
        ),
        metadata=st.dictionaries(names, texts, max_size=3),
        defaults=some(
            environmentId=st.sampled_from([None, environment]),
            vaultIds=st.lists(st.sampled_from(vaults), unique=True),
            resources=st.just([]),
        ).filter(bool),
        browser=some(allowedHosts=hosts, viewport=st.just({"width": 200, "height": 300})).filter(
            bool
        ),
        multiagent=st.fixed_dictionaries(
            {
                "type": st.just("coordinator"),
                "roster": st.lists(entry, min_size=1, max_size=3, unique_by=lambda e: e["role"]),
                "budget": some(maxDelegations=st.integers(0, 5)),
            }
        ),
    )


def test_any_config_survives_being_opened_and_saved_untouched(api, project, open_editor):
    environment = Environment.objects.create(project=project, name="Staging")
    vaults = [Vault.objects.create(project=project, name=name).id for name in "abc"]

    @settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
    @given(configs(api.create_agent()["id"], environment.id, vaults))
    def check(config):
        editor = open_editor(api.create_agent(**config)).review()
        assert "Nothing changed" in editor.text, editor.errors()

    check()


@pytest.mark.parametrize(
    ("stored", "typed", "published"),
    [
        ("a\nb", "a\r\nB", "a\nB"),
        ("a\r\nb\r\nc", "a\nB\nc\nd", "a\r\nB\r\nc\r\nd"),
        ("a\r\nb\nc\r\nd\r\n", "new\na\nB\nc\n", "new\r\na\r\nB\nc\r\n"),
        ("a\r\nb", "", ""),
        ("\n  indented\n", "\r\n  indented\r\n!", "\n  indented\n!"),
    ],
)
def test_an_edited_prompt_keeps_its_line_endings(api, open_editor, stored, typed, published):
    agent = api.create_agent(system=stored)
    open_editor(agent).fill(system=typed).publish()
    assert read(api, agent)["system"] == published


def test_ticking_a_tool_keeps_the_order_of_the_others(api, open_editor):
    agent = api.create_agent(tools=["browser_read", "web_fetch"])
    open_editor(agent).fill(tools=["web_fetch", "browser_open", "browser_read"]).publish()
    assert read(api, agent)["tools"] == ["browser_read", "web_fetch", "browser_open"]


def test_a_removed_row_leaves_the_config(api, open_editor):
    agent = api.create_agent(metadata={"a": "1", "b": "2\r\n3"})
    editor = open_editor(agent)
    editor.press("metadata", "remove metadata 0")
    editor.publish()
    assert read(api, agent)["metadata"] == {"b": "2\r\n3"}


def test_untouched_memory_stores_keep_their_order_and_saved_names(api, open_editor):
    stores = [api.post("/memory-stores", {"name": name}, 201) for name in ("Zebra", "Apple")]
    mounts = [
        {"memoryStoreId": store["id"], "memoryStoreName": store["name"], "mode": "read-only"}
        for store in stores
    ]
    agent = api.create_agent(defaults={"resources": mounts})
    api.patch(f"/memory-stores/{stores[0]['id']}", {"name": "Renamed"})
    api.delete(f"/memory-stores/{stores[1]['id']}")
    open_editor(agent).fill(description="Edited").publish()
    assert read(api, agent)["defaults"] == {"resources": mounts}


def test_a_removed_resource_stays_shown_and_kept(api, project, open_editor):
    vault = Vault.objects.create(project=project, name="Keys")
    agent = api.create_agent(defaults={"vaultIds": [vault.id]})
    Vault.objects.update(archived_at=vault.created_at)
    editor = open_editor(agent)
    assert "Keys (archived)" in editor.text
    editor.fill(environment_id="base").publish()
    assert read(api, agent)["defaults"] == {"environmentId": None, "vaultIds": [vault.id]}


@pytest.mark.parametrize(
    ("field", "typed", "message"),
    [
        ("name", " ", "Give the agent a name."),
        ("name", "a\x00b", "Null characters"),
        ("model", "gpt", "provider/model"),
        ("temperature", "warm", "Enter a number"),
        ("temperature", "nan", "Enter a number"),
        ("top_p", "3", "Use 1 or less"),
        ("skills", "skill_gone", "has no skill with the id"),
        ("environment_id", "env_gone", "no longer available"),
        ("servers-0-url", "ftp://a", "starts with https://"),
        ("servers-0-name", "a b", "without spaces"),
        ("roster-0-version", "9", "doesn't have"),
        ("roster-0-version", "9" * 30, "Choose a version"),
        ("roster-0-version", "@gone", "was deleted"),
        ("metadata-0-text", "", "Enter a value"),
        ("width", "5", "Use 200 or more"),
    ],
)
def test_an_error_stands_beside_its_field_in_an_open_section(
    api, open_editor, field, typed, message
):
    roster = [{"agentId": api.create_agent()["id"], "role": "helper"}]
    agent = api.create_agent(
        mcpServers=[{"name": "crm", "url": "https://crm.example.com"}],
        multiagent={"type": "coordinator", "roster": roster},
        metadata={"a": "1"},
    )
    editor = open_editor(agent).fill({field: typed}, description="Still here").review()
    assert editor.response.status_code == 422
    assert message in editor.errors()[field]
    assert editor.shown.select_one(f"details[open] #id_{field}_error")
    assert "Still here" in editor.text


def test_a_note_that_is_too_long_is_refused_and_kept(api, open_editor):
    editor = open_editor(api.create_agent()).fill(system="New", note="n" * 3000).review().confirm()
    assert "at most 2,048" in editor.text
    assert editor.shown.select_one("[name=note]")["value"] == "n" * 3000


def test_the_roster_offers_a_subagents_newer_version(api, open_editor):
    helper = api.create_agent()
    roster = [{"agentId": helper["id"], "role": "helper"}]
    agent = api.create_agent(multiagent={"type": "coordinator", "roster": roster})
    api.update_agent(helper, system="Better")
    editor = open_editor(agent)
    assert "Version 2 is newer" in editor.text
    editor.fill({"roster-0-version": "2"}).publish()
    assert read(api, agent)["multiagent"]["roster"][0]["version"] == 2

    api.put(f"/agents/{helper['id']}/labels/v2", {"version": 1}, 201)
    editor = open_editor(agent)
    assert "v2 (label, now v1)" in editor.text
    editor.fill({"roster-0-version": "@v2"}).publish()
    assert read(api, agent)["multiagent"]["roster"][0]["version"] == 1


def test_the_picker_finds_other_active_agents_by_name_or_id(api, project, signed_in):
    me, other, gone = (api.create_agent(name=f"Ação {n}") for n in ("me", "other", "gone"))
    api.post(f"/agents/{gone['id']}/archive")
    client = signed_in("editor")
    for search in ("acao", other["id"]):
        query = {"subagent": search, "coordinator": me["id"]}
        found = client.get(reverse("agents:candidates", args=[project.id]), query).text
        assert [each["id"] in found for each in (me, other, gone)] == [False, True, False]


def test_hints_tell_of_an_unconnected_provider_and_a_key_in_a_url(api, open_editor):
    agent = api.create_agent(mcpServers=[{"name": "crm", "url": "https://crm.example.com"}])
    editor = open_editor(agent).fill(
        {"servers-0-url": "https://a.com?key=s3cr3t-0f-0ur-0wn"}, model="acme/one"
    )
    editor.send("hints", action="hints")
    assert "No provider named acme" in editor.text
    assert "Its key is sealed when you publish" in editor.text


def test_any_tool_name_can_be_given_a_permission(api, open_editor):
    agent = api.create_agent(tools=["browser_login"])
    editor = open_editor(agent).fill(tool_name="not_yet")
    editor.press("permissions", "permit")
    editor.fill({"permit:browser_login": "always_allow"}).publish()
    expected = {"browser_login": "always_allow", "not_yet": "always_ask"}
    assert read(api, agent)["toolPermissions"] == expected


@pytest.mark.parametrize("role", ["support", "auditor"])
def test_only_those_who_may_edit_reach_the_editor(project, signed_in, role):
    assert signed_in(role).post(reverse("agents:new", args=[project.id])).status_code == 403


def test_a_skill_keeps_its_revision_until_another_is_chosen(api, open_editor):
    skill = api.post("/skills", {"text": SKILL}, 201)["id"]
    agent = api.create_agent(skills=[skill])
    api.patch(f"/skills/{skill}", {"text": SKILL + "More"})
    open_editor(agent).fill({"system": "Other"}).publish()
    assert read(api, agent)["skillRevisions"] == {skill: 1}
    open_editor(agent).fill({f"revision-{skill}": "2"}).publish()
    assert read(api, agent)["skillRevisions"] == {skill: 2}
