"""A key in a server's URL is sealed, by whichever door it comes."""

import json
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.mcp.headers import header_place
from agents.mcp.url_secrets import in_url
from agents.models import AgentVersion
from console.validation.url_secrets import fill, take_keys
from tests.agents.pages.reading import SECRET, text_of
from tests.every_route.test_planted_secret import dump
from tests.peers.mcp import McpPeer
from tests.peers.model import say
from tests.peers.server import serve
from tests.plugins.access import Api
from tests.plugins.work import Chat

BASE = "https://crm.example.com"
PASTED, SHOWN = f"{BASE}/mcp?apiKey={SECRET}", BASE + "/mcp?apiKey={{API_KEY}}"
UUID = "3f2b8c1e-7a4d-4e6f-9b0a-5c1d2e3f4a5b"


def crm(url=PASTED, **fields):
    return {"mcpServers": [{"name": "crm", "url": url} | fields]}


def sealed(agent):
    return in_url(header_place(agent["id"], "crm", BASE)).unseal()


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("/mcp/?tavilyApiKey=tvly-abcdef&pro=1", "/mcp/?tavilyApiKey={{TAVILY_API_KEY}}&pro=1"),
        ("/mcp?access_token=abc+def%2Fg", "/mcp?access_token={{ACCESS_TOKEN}}"),
        ("/fc-0a1b2c3d4e5f60718293a4b5c6d7e8f9/v2/mcp", "/{{KEY}}/v2/mcp"),
        ("/api/mcp/s/ZjA0MzNkYTUtOWM4Ny00YjE2LWE0ZDM6MTJhYg==/mcp", "/api/mcp/s/{{KEY}}/mcp"),
        ("/mcp/sk-ak-Xq7vT2mKp9LwZ4rBn8Yc/sse", "/mcp/{{KEY}}/sse"),
        (f"/mcp/api/v1/u/{UUID}/stateless", "/mcp/api/v1/u/{{KEY}}/stateless"),
        (f"/tenants/{UUID}/servers/mcp_MailTools", None),
        ("/mcp?project_ref=abcd1efg2hij3klm4nop&read_only=true&auth=oauth", None),
        ("/@upstash/context7-mcp/mcp?tools=getCustomerOrderHistory,search", None),
        ("/v1/customer-support-knowledge-base-2025-06-18/mcp?max_tokens=100000", None),
        ("/mcp?key={{KEY}}", None),
    ],
)
def test_keys_are_told_from_the_rest(typed, shown):
    url, keys = take_keys(BASE + typed, {})
    assert url == BASE + (shown or typed)
    assert fill(url, keys) == BASE + typed


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text(st.characters(min_codepoint=32, max_codepoint=126), min_size=1))
def test_a_value_stays_in_its_place(value):
    url = urlsplit(fill(BASE + "/a/{{K}}/b?k={{K}}&z=1", {"K": value}))
    assert [unquote(segment) for segment in url.path.split("/")] == ["", "a", value, "b"]
    assert (parse_qsl(url.query), url.fragment) == ([("k", value), ("z", "1")], "")


def test_a_program_may_send_its_key_again_or_what_it_read(api):
    agent = api.create_agent(**crm())
    assert (agent["mcpServers"][0]["url"], sealed(agent)) == (SHOWN, {"API_KEY": SECRET})
    assert api.update_agent(agent, **crm())["version"] == 1
    assert api.update_agent(agent, mcpServers=agent["mcpServers"])["version"] == 1
    assert api.update_agent(agent, **crm(SHOWN, urlSecrets={"API_KEY": "second"}))["version"] == 1
    assert sealed(api.post(f"/agents/{agent['id']}/duplicate", expect=201)) == {"API_KEY": "second"}


@pytest.mark.parametrize(
    ("server", "code"),
    [
        (crm("https://other.example.com/?apiKey={{API_KEY}}"), "agent.mcp_header_missing"),
        (crm("https://{{API_KEY}}.example.com/mcp"), "request.invalid"),
        (crm(SHOWN, urlSecrets={"OTHER": SECRET}), "request.invalid"),
        (crm(SHOWN, urlSecrets={SECRET: "x"}), "request.invalid"),
        (crm(SHOWN, urlSecrets={"API_KEY": ".."}), "request.invalid"),
    ],
)
def test_a_value_follows_no_move_and_a_refusal_repeats_none(api, server, code):
    agent = api.create_agent(**crm())
    answer = api.patch(f"/agents/{agent['id']}", {"version": 1} | server, 422)
    assert (answer["error"]["code"], SECRET in str(answer)) == (code, False)
    assert sealed(agent) == {"API_KEY": SECRET}


def test_each_version_calls_with_its_own_key_until_that_is_wiped(api, project, model, worker):
    peer, queries = McpPeer(sessions=False, json_response=True), []

    async def recording(scope, receive, send):
        queries.append(scope.get("query_string", b"").decode())
        await peer(scope, receive, send)

    def sent(agent, **options):
        model.script(say("Done"))
        queries.clear()
        return (Chat(api, agent, **options).turn()["error"] or {}).get("code") or queries[-1]

    with serve(recording) as origin:
        agent = api.create_agent(**crm(f"{origin}/mcp?token={SECRET}"))
        path = f"/agents/{agent['id']}"
        api.put(f"{path}/labels/production", {"version": 1}, 201)
        api.put(f"{path}/labels/production/protection")
        editor = Api(project, "editor")
        editor.update_agent(agent, **crm(f"{origin}/mcp?token=second-key"))
        editor.put(f"{path}/mcp-servers/crm/headers", {"urlSecrets": {"TOKEN_2": "a&b=c"}})
        assert (sent(agent, version=1), sent(agent)) == (f"token={SECRET}", "token=a%26b%3Dc")
        assert SECRET not in dump()
        editor.delete(f"{path}/mcp-servers/crm/headers", expect=403)
        api.delete(f"{path}/mcp-servers/crm/headers")
        assert sent(agent, version=1) == "agent.mcp_header_missing"
        assert sent(agent) == "token=a%26b%3Dc"


def test_a_url_from_before_the_upgrade_stays_until_it_is_changed(api, pages, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr("agents.mcp.url_secrets.take_keys", lambda url, sealed: (url, {}))
        agent = api.create_agent(**crm(url := f"{BASE}/mcp?token=old-key"))
    assert api.update_agent(agent, **crm(url))["version"] == 1
    assert "seems to hold a key" in pages.read(agent, "/mcp-servers")
    copy = api.post(f"/agents/{agent['id']}/duplicate", expect=201)
    assert ("old-key" in str(copy), sealed(copy)) == (False, {"TOKEN": "old-key"})


def test_a_file_gets_its_key_sealed_and_exports_a_variable(api, other_project):
    text = f"name: A\nmodel: test/small\nmcpServers:\n- name: crm\n  url: {PASTED}\n"
    files = {"files": [{"name": "a.yaml", "text": text}]}
    assert SECRET not in str(
        [api.post(f"/agent-files/{verb}", files) for verb in ("diff", "apply")]
    )
    [agent] = api.get("/agents")["data"]
    exported = api.get(f"/agents/{agent['id']}/file")["text"]
    assert (sealed(agent), SECRET in exported) == ({"API_KEY": SECRET}, False)
    elsewhere, files = Api(other_project), {"files": [{"name": "a.yaml", "text": exported}]}
    variable = "GREENROOM_HEADER_A_CRM_URL_API_KEY"
    assert variable in str(elsewhere.post("/agent-files/apply", files, 422))
    elsewhere.post("/agent-files/apply", files | {"variables": {variable: "theirs"}})
    assert sealed(elsewhere.get("/agents")["data"][0]) == {"API_KEY": "theirs"}


def test_the_editor_keeps_a_pasted_key_out_of_its_pages_and_its_draft(api, open_editor):
    agent = api.create_agent(**crm(BASE, disabledTools=["rm"], elicitation="defaults"))
    editor = open_editor(agent).fill({"servers-0-url": PASTED})
    draft = editor.save()["draft"]
    assert api.get(f"/agents/{agent['id']}/drafts/{draft}")["mcpServers"][0]["url"] == SHOWN
    assert SECRET not in editor.send("section-servers", action="add servers").response.text
    assert "Enter its value" in str(open_editor(agent).review().errors())
    editor.publish()
    assert sealed(agent) == {"API_KEY": SECRET}
    open_editor(agent).fill({"servers-0-url-api_key-secret": "second"}).publish()
    today = api.get(f"/agents/{agent['id']}")
    assert (today["version"], sealed(agent)) == (2, {"API_KEY": "second"})
    assert today["mcpServers"] == [agent["mcpServers"][0] | {"url": SHOWN}]


def test_a_draft_holds_no_key(api):
    refusal = api.post(f"/agents/{api.create_agent()['id']}/drafts", crm(), 422)
    assert ("holds no key" in str(refusal), SECRET in str(refusal)) == (True, False)


def test_a_tool_server_seals_its_key_and_wipes_the_one_before(api):
    server = api.post("/tool-servers", {"name": "crm", "url": PASTED}, 201)
    assert (server["url"], server["headerKeys"]) == (SHOWN, [])
    path, place = f"/tool-servers/{server['id']}", in_url(header_place(server["id"], "", BASE))
    api.put(f"{path}/headers", {"urlSecrets": {"API_KEY": "second"}})
    assert place.unseal() == {"API_KEY": "second"}
    api.patch(path, {"url": SHOWN.replace("crm.", "other.")}, 422)
    api.patch(path, {"url": f"{BASE}/mcp"})
    assert place.unseal() == {}


def test_an_import_asks_for_the_files_variables_and_seals_keys(api, pages):
    agent = api.create_agent()
    entries = {
        "crm": {
            "url": PASTED,
            "headers": {"Authorization": "Bearer $TOKEN"},
            "disabledTools": ["rm"],
        },
        "docs": {"url": "https://docs.example.com/${input:docs-key}/mcp"},
    }
    asked = text_of(pages.post(agent, "/import-servers", expect=200, text=json.dumps(entries)))
    assert "TOKEN For the header Authorization of crm" in asked
    assert AgentVersion.objects.count() == 1
    answers = {"variable-TOKEN": SECRET, "variable-docs-key": SECRET}
    for report in ["crm was added", "crm was there already"]:
        done = pages.post(agent, "/import-servers", expect=200, text=json.dumps(entries), **answers)
        assert report in text_of(done)
    first, second = api.get(f"/agents/{agent['id']}")["mcpServers"]
    assert (first["url"], first["disabledTools"]) == (SHOWN, ["rm"])
    assert second["url"] == "https://docs.example.com/{{DOCS_KEY}}/mcp"
    assert header_place(agent["id"], "crm", BASE).unseal() == {"Authorization": f"Bearer {SECRET}"}
    pages.post(agent, "/mcp-servers/crm/headers?secret=API_KEY", value="second", url=SHOWN)
    assert sealed(agent) == {"API_KEY": "second"}
