import pytest
from playwright.sync_api import expect

from agents.resources.tool_servers.models import ToolServer
from agents.resources.vaults.credentials import Login, vault_headers, vault_login
from tests.peers.mcp import mcp_server
from tests.peers.model import ScriptedModel
from tests.peers.server import serve
from tests.plugins.browser import assert_accessible
from tests.plugins.editor import fields_in, parse_html

KEY = "sk-typed-once"
ORIGIN = "https://api.example.com"


@pytest.fixture
def home(project):
    return f"/p/{project.id}"


def rows(field, *entries):
    cells = {
        f"{field}-{key}-{column}": value
        for key, entry in enumerate(entries)
        for column, value in entry.items()
    }
    return {field: list(range(len(entries)))} | cells


def saved(client, url, data):
    response = client.post(url, data)
    assert response.status_code == 302, response.context["form"].errors
    return response.url


@pytest.mark.parametrize(
    "path",
    ["environments", "vaults", "tool-servers", "providers", "knowledge-bases", "memory-stores"],
)
def test_a_resource_is_created_found_and_archived(signed_in, home, path):
    owner, auditor, listing = signed_in(), signed_in("auditor"), f"{home}/{path}/"
    assert "yet" in owner.get(listing).text
    data = {"name": "first", "kind": "openai", "url": ORIGIN, "base_url": ORIGIN}
    one = saved(owner, f"{listing}new", data)
    assert one in auditor.get(listing).text
    assert one in auditor.get(f"{home}/search/?q=firs").text
    assert f"{one}/edit" not in auditor.get(one).text
    assert auditor.post(f"{one}/archive").status_code == 403
    assert "be undone" in owner.get(f"{one}/archive").text
    owner.post(f"{one}/archive")
    assert one not in owner.get(listing).text
    assert owner.get(f"{one}/edit").status_code == 409


def form_in(response):
    return fields_in(parse_html(response).select_one("form:has([name=opened])"))


@pytest.mark.parametrize(
    ("path", "body", "theirs", "label"),
    [
        ("environments", {}, {"variables": {"city": "Porto"}}, "Variables"),
        ("tool-servers", {"url": ORIGIN}, {"headers": {"X-Key": KEY}}, "Headers"),
        ("serverless-tools", {"url": ORIGIN}, {"url": f"{ORIGIN}/new"}, "URL"),
        ("providers", {"kind": "openai", "baseUrl": ORIGIN}, {"models": [{"id": "a"}]}, "Models"),
    ],
)
def test_a_newer_edit_is_only_replaced_on_purpose(signed_in, home, api, path, body, theirs, label):
    one = f"/{path}/{api.post(f'/{path}', {'name': 'first'} | body, 201)['id']}"
    owner, address = signed_in(), f"{home}{one}/edit"
    mine = form_in(owner.get(address)) | {"name": "mine"}
    newer = api.patch(one, theirs)

    refused = owner.post(address, mine)

    assert f"someone changed “{label}” after" in refused.text
    assert api.get(one) == newer
    saved(owner, address, form_in(refused))
    assert api.get(one)["name"] == "mine"


def test_a_newer_change_of_the_account_defaults_is_not_undone(signed_in, home, api):
    owner = signed_in()
    mine = form_in(owner.get(f"{home}/defaults/"))
    api.put("/defaults", {"vaultIds": []})
    assert "someone changed “Vaults”" in owner.post(f"{home}/defaults/", mine).text
    assert api.get("/defaults")["vaultIds"] == []


def test_a_change_that_the_form_doesnt_hold_is_no_conflict(signed_in, home, api):
    one = f"/memory-stores/{api.post('/memory-stores', {'name': 'Notes'}, 201)['id']}"
    owner = signed_in()
    mine = form_in(owner.get(f"{home}{one}/edit")) | {"name": "Mine"}
    api.request("PUT", f"{one}/files/a.md", {"text": "New"})
    assert api.get(one)["fileCount"] == 1
    saved(owner, f"{home}{one}/edit", mine)


def test_kept_headers_count_towards_a_credentials_limit(signed_in, home, api):
    headers = {f"X-{number}": KEY for number in range(32)}
    credentials = [{"origin": ORIGIN, "headers": headers}]
    vault = api.post("/vaults", {"name": "Keys", "credentials": credentials}, 201)
    kept = [{"name": name, "value": ""} for name in headers]
    data = rows("headers", *kept, {"name": "X-More", "value": KEY})

    refused = signed_in().post(f"{home}/vaults/{vault['id']}/headers?origin={ORIGIN}", data)

    assert "at most 32 headers" in refused.text
    assert api.get(f"/vaults/{vault['id']}") == vault


def test_an_untouched_variable_keeps_its_line_ends(signed_in, home, api):
    variables = {"items": "a\nb", "dos": "c\r\nd"}
    api.patch("/environments/base", {"variables": variables})
    owner = signed_in()
    data = rows(
        "variables", {"name": "items", "value": "a\r\nb"}, {"name": "dos", "value": "c\r\nd"}
    )
    assert "a\nb" in owner.get(saved(owner, f"{home}/environments/base/edit", data)).text
    assert api.get("/environments/base")["variables"] == variables


def test_single_credentials_are_added_rotated_and_removed(signed_in, home, api):
    editor, ids = signed_in("editor"), [api.post("/vaults", {"name": "Keys"}, 201)["id"]]
    one, origin = f"{home}/vaults/{ids[0]}", {"origin": ORIGIN}
    headers = rows("headers", *({"name": name, "value": KEY} for name in "ABC"))
    saved(editor, f"{one}/headers", origin | headers)
    saved(editor, f"{one}/login", origin | {"username": "clerk", "password": KEY})
    again = editor.post(f"{one}/headers", origin | headers)
    assert "already" in again.text
    assert KEY not in again.text + editor.get(one).text
    rotation = rows("headers", {"name": "A", "value": ""}, {"name": "B", "value": "new"})
    saved(editor, f"{one}/headers?origin={ORIGIN}", rotation)
    assert vault_headers(ids, ORIGIN) == {"A": KEY, "B": "new"}
    saved(editor, f"{one}/remove", origin | {"type": "headers"})
    assert (vault_headers(ids, ORIGIN), vault_login(ids, ORIGIN)) == ({}, Login("clerk", KEY))


def test_a_tool_server_lists_its_tools_once_its_header_is_right(signed_in, home, settings):
    settings.ALLOWED_NETWORKS = ["127.0.0.1/32"]
    editor = signed_in("editor")
    with mcp_server() as peer:
        peer.required_headers = {"X-Key": KEY}
        data, other = {"name": "crm", "url": peer.url}, {"name": "X-Other", "value": "kept"}
        one = saved(editor, f"{home}/tool-servers/new", data | rows("headers", other))
        assert "401" in editor.post(f"{one}/tools").text
        data |= rows("headers", other | {"value": ""}, {"name": "X-Key", "value": KEY})
        assert editor.post(f"{one}/edit", data | {"url": ORIGIN}).status_code == 422
        saved(editor, f"{one}/edit", data)
        peer.server.add_tool(lambda: "", f"for_{KEY}", description=f"Acts as {KEY}.")
        listing = editor.post(f"{one}/tools").text
        assert "crm__echo" in listing
        assert "Acts as [secret]." in listing
        assert KEY not in listing
    assert ToolServer.objects.get().place.unseal() == {"X-Other": "kept", "X-Key": KEY}


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_connection_test_names_the_cause_without_the_key(signed_in, home, api, kind):
    owner = signed_in()
    with serve(ScriptedModel(api_key="another")) as url:
        body = {"name": "local", "kind": kind, "baseUrl": f"{url}/v1", "apiKey": KEY}
        one = f"/providers/{api.post('/providers', body, 201)['id']}"
        refused = owner.post(f"{home}{one}/test").text
        api.patch(one, {"apiKey": "another"})
        assert "lists 1 model" in owner.post(f"{home}{one}/test").text
    assert "Check the API key" in refused
    assert KEY not in refused


def test_defaults_are_left_open_none_or_chosen(signed_in, home, api):
    vault, url = api.post("/vaults", {"name": "Keys"}, 201)["id"], f"{home}/defaults/"
    data = {"vault_ids": "chosen", "vaults": [vault], "resources": "none"}
    assert signed_in("editor").post(url, data).status_code == 403
    owner = signed_in()
    saved(owner, url, data)
    assert api.get("/defaults") == {"vaultIds": [vault], "resources": []}
    api.delete(f"/vaults/{vault}")
    assert "Keys (archived)" in owner.get(url).text


def test_a_provider_is_connected_without_retyping_its_key(page, live_server, signed_in, home):
    cookies = signed_in().cookies.items()
    page.context.add_cookies(
        [{"name": name, "value": cookie.value, "url": live_server.url} for name, cookie in cookies]
    )
    with serve(ScriptedModel(api_key=KEY)) as url:
        page.goto(f"{home}/providers/new")
        page.get_by_role("link", name="Ollama").click()
        expect(page.get_by_label("Name", exact=True)).to_have_value("ollama")
        page.get_by_label("Name", exact=True).fill("my model")
        page.get_by_label("Base URL").fill(f"{url}/v1")
        page.get_by_label("API key").fill(KEY)
        page.get_by_role("button", name="Add a model").click()
        page.keyboard.type("typed-in")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text("Use letters, digits")).to_be_visible()
        assert_accessible(page)
        page.get_by_label("Name", exact=True).fill("local")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Test connection").click()
        expect(page.get_by_text("Connected.")).to_be_visible()
        assert_accessible(page)
        page.get_by_role("button", name="Add the chosen models").click()
    for model in ("typed-in", "scripted"):
        expect(page.get_by_role("cell", name=model)).to_be_visible()
