"""Connecting MCP servers by OAuth, and what then becomes of the tokens."""

import asyncio
import html
import logging
import re
from urllib.parse import parse_qs, urlencode, urlsplit

import httpx2
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.core.management import call_command
from playwright.sync_api import expect

from agents.mcp.models import SignIn
from agents.mcp.sign_ins import bearer_of
from console.models import Secret
from console.outbound.mcp.client import McpConnection
from executions.alerts.watching import look
from tests.agents.pages.reading import text_of
from tests.every_route.test_planted_secret import dump
from tests.executions.conftest import as_member
from tests.peers.model import call, say
from tests.peers.oauth import CLIENT_ID, CLIENT_SECRET
from tests.peers.receiver import receiver
from tests.plugins.access import Api
from tests.plugins.browser import assert_accessible
from tests.plugins.editor import Editor
from tests.plugins.work import Chat, finished, steps_of
from tests.threads import at_once

CLIENT = {"clientId": CLIENT_ID, "clientSecret": CLIENT_SECRET, "scope": "read"}
ALLOWED = {f"crm__{tool}": "always_allow" for tool in ("echo_headers", "increment")}
HOST = {"HTTP_HOST": "localhost"}


@pytest.fixture
def agent(api, crm):
    return api.create_agent(mcpServers=[{"name": "crm", "url": crm.url}], toolPermissions=ALLOWED)


def oauth(agent):
    return f"/agents/{agent['id']}/mcp-servers/crm/oauth"


def press_connect(member, project, holder, **fields):
    address = f"/p/{project.id}/sign-ins/{holder['id']}/connect?server=crm"
    return member.post(address, fields, **HOST)


def link_in(response):
    assert response.status_code == 200, text_of(response)
    return html.unescape(re.search(r'href="([^"]*/authorize[^"]*)"', response.text)[1])


def allow(response):
    """The address that the authorization server sends the browser back to."""
    back = urlsplit(httpx2.get(link_in(response), trust_env=False).headers["x-back"])
    return f"{back.path}?{back.query}"


@pytest.fixture
def connect(pages, project):
    def sign_in(holder, member=pages.client, **fields):
        back = allow(press_connect(member, project, holder, **fields))
        return member.get(back, follow=True, **HOST)

    return sign_in


@pytest.fixture
def turn(api, model, worker):
    """The error codes of a turn in which the agent calls a tool."""

    def take(agent, tool="echo_headers", **options):
        model.reset()
        model.script(call(f"crm__{tool}"), say("Done"))
        steps = steps_of(api, Chat(api, agent, **options).turn())
        return [step["error"]["code"] for step in steps if step["error"]][:1]

    return take


NEEDS_A_SIGN_IN = ["mcp.authorization_required"]


def test_a_member_connects_in_a_browser_and_the_agent_calls_its_tool(
    api, agent, crm, turn, pages, page, live_server, caplog, settings, model
):
    for logger in [None, "django", "django.request"]:
        caplog.set_level(logging.DEBUG, logger)
    assert turn(agent) == NEEDS_A_SIGN_IN
    as_member(page, pages.client, live_server).goto(
        live_server.url + pages.url(agent, "/mcp-servers")
    )
    page.get_by_role("link", name="Connect").click()
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("dialog")).to_contain_text(crm.authority.url.removeprefix("http://"))
    assert_accessible(page)
    seen = [page.content()]
    page.get_by_role("link", name="Sign in").click()
    page.get_by_role("link", name="Allow").click()
    expect(page.get_by_text("Connected by editor@example.com")).to_be_visible()

    settings.SEALING_KEYS = ["a newer key, long enough to be taken as one", *settings.SEALING_KEYS]
    call_command("reseal")
    settings.SEALING_KEYS = settings.SEALING_KEYS[:1]
    assert turn(agent) == []

    assert crm.calls[0].headers["authorization"] == f"Bearer {next(iter(crm.authority.access))}"
    seen += [page.content(), pages.read(agent, "/history"), dump(), caplog.text]
    seen += [str(api.get(oauth(agent))), str(api.get("/audit")), str(model.requests[-1].body)]
    assert "Connected the MCP server crm" in seen[2]
    assert "Bearer [secret]" in seen[-1]
    assert not [secret for secret in crm.authority.secrets for text in seen if secret in text]


def test_the_editor_says_where_to_connect(agent, open_editor):
    editor = open_editor(agent)
    editor.press("permissions", "discover")
    assert "press Connect on" in editor.text


def test_only_the_member_who_began_can_finish_and_only_once(api, agent, project, pages, signed_in):
    back = allow(press_connect(pages.client, project, agent))
    assert signed_in("owner").get(back, **HOST).status_code == 404
    assert api.get(oauth(agent))["data"] == []
    # Another session of the same member: all that they share is the database.
    pages.client.force_login(project.members.get(role="editor").user)
    assert pages.client.get(back, **HOST).status_code == 302
    assert pages.client.get(back, **HOST).status_code == 404
    [sign_in] = api.get(oauth(agent))["data"]
    assert (sign_in["status"], sign_in["connectedBy"]) == ("connected", "editor@example.com")
    assert api.get(f"/agents/{agent['id']}")["version"] == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda back: back.replace("code=", "error=access_denied&x="), "Access was denied"),
        (lambda back: back.replace("iss=", "iss=x"), "another authorization server"),
        (lambda back: back.replace("code=", "code=x"), "refused to issue a token"),
    ],
)
def test_a_refused_sign_in_says_why_and_keeps_nothing(agent, project, pages, change, words):
    back = change(allow(press_connect(pages.client, project, agent)))
    assert words in pages.client.get(back, follow=True, **HOST).text
    assert not SignIn.objects.exists()


def test_a_token_goes_only_to_its_url_also_after_an_edit_or_a_restore(
    api, agent, crm, connect, turn, pages, project
):
    connect(agent)
    for url, is_warned in [(crm.url, False), (f"{crm.origin}/other", True)]:
        editor = Editor(pages.client, project, agent, "").fill({"servers-0-url": url})
        shown = editor.send("section-servers", action="add servers").response.text
        assert ("sign-in doesn’t follow" in shown) == is_warned
    moved = api.update_agent(agent, mcpServers=[{"name": "crm", "url": f"{crm.origin}/other"}])
    assert turn(moved) == NEEDS_A_SIGN_IN
    assert {header for path, header in crm.tokens if path == "/other"} == {""}
    assert turn(agent, version=1) == []
    assert "Sign-ins at earlier URLs" in connect(moved).text
    api.post(f"/agents/{agent['id']}/versions/1/restore", {"version": 2})
    assert turn(agent) == []
    for path, header in crm.tokens:
        if header:
            assert crm.authority.access[header.split()[1]]["resource"] == crm.origin + path
    [left] = api.delete(f"{oauth(agent)}?{urlencode({'url': f'{crm.origin}/other'})}")["data"]
    assert left["url"] == crm.url


@pytest.mark.parametrize("is_known", [True, False], ids=["by its expiry", "by a 401"])
def test_two_workers_that_meet_one_expired_token_refresh_it_once(
    queue, agent, crm, connect, is_known
):
    crm.authority.lifetime = 0.001 if is_known else 3600
    connect(agent)
    crm.authority.access.clear()
    crm.authority.lifetime, crm.authority.delay = 3600, 0.3

    async def list_tools(sign_in):
        async with McpConnection(crm.url, None, bearer_of(sign_in, crm.url)) as server:
            return len(await server.list_tools())

    # Each has its own event loop and client, and shares only the database.
    assert set(at_once(3, lambda _: asyncio.run(list_tools(SignIn.objects.get())))) == {8}
    assert crm.authority.grants == ["authorization_code", "refresh_token"]


def test_a_copy_spends_none_of_its_sources_tokens(api, agent, crm, connect, turn):
    connect(agent)
    copy = api.post(f"/agents/{agent['id']}/duplicate", expect=201)
    crm.authority.access.clear()
    assert api.get(oauth(copy))["data"][0]["status"] == "authorization_required"
    assert (turn(copy), turn(agent)) == (NEEDS_A_SIGN_IN, [])
    assert crm.authority.grants.count("refresh_token") == 1


def test_a_revoked_sign_in_is_shown_and_alerted_until_somebody_connects(
    api, agent, crm, connect, turn, pages, project
):
    connect(agent)
    crm.authority.access.clear()
    crm.authority.refresh.clear()
    assert turn(agent) == NEEDS_A_SIGN_IN
    work = api.post("/executions", {"agentId": agent["id"], "input": "Go"}, 202)
    assert [finished(api, work["executionId"])["error"]["code"]] == NEEDS_A_SIGN_IN
    assert "Needs a new sign-in. The sign-in has expired" in pages.read(agent, "/mcp-servers")
    assert "crm needs a sign-in" in pages.read(agent)
    look(project)
    [trouble] = api.get("/troubles")["data"]
    assert (trouble["type"], "needs a new sign-in" in trouble["text"]) == ("tools", True)
    connect(agent)
    look(project)
    assert not project.troubles.filter(ended_at=None).exists()
    assert turn(agent) == []


def test_an_outage_of_the_authorization_server_needs_no_sign_in(api, agent, crm, connect, turn):
    connect(agent)
    crm.authority.access.clear()
    crm.authority.is_down = True
    assert turn(agent) == ["mcp.unreachable"]
    assert api.get(oauth(agent))["data"][0]["status"] == "connected"


def test_a_tool_that_needs_more_access_gets_it_at_the_next_sign_in(api, agent, connect, turn):
    connect(agent)
    assert (turn(agent, "increment"), turn(agent)) == (NEEDS_A_SIGN_IN, [])
    assert api.get(oauth(agent))["data"][0]["problem"] == "The server asks for more access: write."
    connect(agent)
    assert api.get(oauth(agent))["data"][0]["grantedScope"] == "read write"
    assert turn(agent, "increment") == []
    for fields, granted in [({}, "read write"), ({"scope": "read"}, "read")]:
        connect(agent, **fields)
        assert api.get(oauth(agent))["data"][0]["grantedScope"] == granted


def test_client_credentials_need_nobody_and_serve_a_copy_too(api, agent, crm, turn, pages, project):
    refusal = api.put(oauth(agent), CLIENT | {"clientSecret": "wrong-secret"}, 422)["error"]
    assert (refusal["code"], "ID and secret" in refusal["message"]) == (
        "mcp.authorization_failed",
        True,
    )
    sign_in = api.put(oauth(agent), CLIENT)
    assert (sign_in["grant"], sign_in["status"]) == ("client_credentials", "connected")
    assert turn(agent, "increment") == NEEDS_A_SIGN_IN
    form = pages.client.get(f"/p/{project.id}/sign-ins/{agent['id']}/connect?server=crm")
    assert 'value="read write"' in form.text
    api.put(oauth(agent), {"clientId": CLIENT_ID, "scope": "read write"})  # It keeps its secret.
    copy = api.post(f"/agents/{agent['id']}/duplicate", expect=201)
    crm.authority.access.clear()
    assert (turn(agent, "increment"), turn(copy)) == ([], [])
    assert CLIENT_SECRET not in dump()


def test_a_client_may_sign_with_a_private_key(api, agent, crm):
    key = ec.generate_private_key(ec.SECP256R1())
    crm.authority.public_key = key.public_key()
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    ).decode()
    api.put(oauth(agent), {"clientId": CLIENT_ID, "privateKey": pem[:80]}, 422)
    assert (
        api.put(oauth(agent), {"clientId": CLIENT_ID, "privateKey": pem})["status"] == "connected"
    )


def test_a_server_without_registration_names_the_redirect_uri_and_takes_a_client(
    api, agent, crm, connect, pages, project, turn
):
    crm.authority.metadata = {"registration_endpoint": None}
    refused = text_of(press_connect(pages.client, project, agent))
    assert re.search(r"redirect URI http://localhost/oauth/\w{32}/callback", refused)
    waiting = api.put(oauth(agent), CLIENT | {"grant": "authorization_code"})
    assert waiting["status"] == "authorization_required"
    assert "Connected by" in connect(agent, client_id=CLIENT_ID).text
    crm.authority.access.clear()
    assert (turn(agent), crm.authority.grants[-1]) == ([], "refresh_token")


def test_a_console_on_https_names_itself_by_its_document(
    agent, crm, pages, project, settings, client, turn
):
    assert client.get("/oauth/client-metadata.json").status_code == 404
    settings.PUBLIC_URL = "https://greenroom.example"
    crm.authority.metadata = {
        "client_id_metadata_document_supported": True,
        "authorization_response_iss_parameter_supported": True,
    }
    document = client.get("/oauth/client-metadata.json").json()
    response = press_connect(pages.client, project, agent)
    asked = parse_qs(urlsplit(link_in(response)).query)
    assert (asked["client_id"], asked["redirect_uri"]) == (
        [document["client_id"]],
        document["redirect_uris"],
    )
    assert "Connected by" in pages.client.get(allow(response), follow=True).text
    crm.authority.access.clear()
    assert (turn(agent), crm.authority.grants[-1]) == ([], "refresh_token")
    assert "client_id=dynamic" in link_in(
        press_connect(pages.client, project, agent, registration="dynamic")
    )


@pytest.mark.parametrize(
    "field", ["authorization_endpoint", "token_endpoint", "registration_endpoint"]
)
def test_an_address_that_discovery_names_meets_the_guard(agent, crm, pages, project, field):
    with receiver(host="127.0.0.2") as ours:
        crm.authority.metadata = {field: f"{ours.url}/{field}"}
        assert "127.0.0.2 is not on a public address" in text_of(
            press_connect(pages.client, project, agent)
        )
    assert ours.requests == []


def test_a_link_never_shows_the_secret_in_a_url(api, crm, pages, project):
    server = {"name": "crm", "url": crm.origin + "/{{KEY}}", "urlSecrets": {"KEY": "hidden-key"}}
    response = press_connect(pages.client, project, api.create_agent(mcpServers=[server]))
    assert (response.status_code, "hidden-key" in response.text) == (422, False)


def test_a_vault_and_a_tool_server_sign_in_too(
    api, agent, crm, connect, turn, pages, project, model
):
    vault = api.post("/vaults", {"name": "Keys"}, 201)
    assert "Connected by editor@example.com" in connect(vault, url=crm.url).text
    assert (turn(agent), turn(agent, vaultIds=[vault["id"]])) == (NEEDS_A_SIGN_IN, [])
    assert api.get(f"/vaults/{vault['id']}")["credentials"] == []

    server = api.post("/tool-servers", {"name": "crm", "url": crm.url}, 201)
    api.put(f"/tool-servers/{server['id']}/oauth", CLIENT)
    listed = pages.client.post(f"/p/{project.id}/tool-servers/{server['id']}/tools")
    assert "crm__echo" in listed.text
    model.script(call("crm__echo_headers"), say("Done"))
    inline = {"provider": "test", "model": "small", "instructions": "Go", "input": "Go"}
    policy = {"toolPolicy": {"mode": "MCP", "allowedTools": ["crm__echo_headers"]}}
    finished(api, api.post("/executions", inline | policy, 202)["executionId"])
    assert len(crm.calls) == 2

    api.patch(f"/tool-servers/{server['id']}", {"url": f"{crm.origin}/other"})
    api.delete(f"/vaults/{vault['id']}")
    assert not SignIn.objects.exists()
    assert not Secret.objects.filter(holder__startswith="signin_").exists()


def test_under_a_protected_label_only_an_owner_connects_or_disconnects(
    api, agent, crm, connect, pages, project, signed_in
):
    begun = allow(press_connect(pages.client, project, agent))
    api.put(f"/agents/{agent['id']}/labels/production", {"version": 1}, 201)
    api.put(f"/agents/{agent['id']}/labels/production/protection")
    assert "Only an owner may connect" in pages.client.get(begun, follow=True, **HOST).text
    assert "Only an owner may connect" in press_connect(pages.client, project, agent).text
    connect(agent, signed_in("owner"))
    assert "Connected by editor@example.com" in connect(agent).text  # Like a rotation.
    Api(project, "editor").delete(oauth(agent), expect=403)
    live = len(crm.authority.refresh)
    assert api.delete(oauth(agent))["data"] == []
    assert len(crm.authority.refresh) == live - 1
    assert not Secret.objects.filter(holder__startswith="signin_").exists()
