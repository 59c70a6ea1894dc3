"""Whatever an editor can write, a protected label's version goes on doing the same."""

import json
import re
from types import SimpleNamespace

import pytest

from agents.config.stored import read_snapshot
from tests.every_route.routes import API, routes_under
from tests.peers.model import call, calls, say
from tests.peers.receiver import Reply, receiver
from tests.plugins.access import Api
from tests.plugins.skills import SKILL
from tests.plugins.work import Chat

pytestmark = pytest.mark.usefixtures("worker")

# Routes that change nothing which a version uses, each with the reason.
APART = {
    r"\w+ (sessions|executions|runs|experiments|openai|files)(/.*)?": "Work, which changes none",
    r"\w+ (test-sets(/.*)?|agent-files/drafts)": "No version uses them",
    r"\w+ (automations|channels)(/.*)?": "Callers of an agent",
    r"POST agents/\*/labels/\*/rollout/complete": "A request, as the tests of rollouts show",
    r"DELETE agents/\*/labels/\*/rollout": "Only sends all work to the label's version",
    r"POST users/.*": "A customer's work and memory",
    r"\w+ alerts(/.*)?": "They only watch",
    r"\w+ (profiles|tool-servers)(/.*)?": "Only work without an agent uses these",
    r"POST (agent-files/diff|serverless-tools/\*/test|knowledge-bases/\*/search)": "Saves nothing",
    r"POST serverless-tools/operations": "Only reads a document",
    r"\w+ agents/\*/drafts(/.*)?": "At most a new version, which moves no label and no header",
    r"POST agents/\*/tool-changes/review": "Changes nothing that a server sends",
    r"POST label-requests/\*/comments": "Only words",
    r"POST label-requests/\*/withdraw": "Leaves the label where it is",
}
# What the manual names as the exceptions. Rotations are in the test below this walk.
EXCEPTIONS = r"\w+ (knowledge-bases/\*/documents|memory-stores/\*/files)(/\*)?"
MORE = SKILL.replace("Decide on a refund", "Refund up to 5000") + "Up to 5000.\n"
API_OF_ONE = "openapi: 3.1.0\npaths: {/parcels: {get: {operationId: listParcels}}}"
KEPT, REFUSED = True, False


@pytest.fixture
def shop(api, model, tools):
    """A coordinator and its subagent that use every kind of resource, by every way."""
    with receiver(default=Reply(200, "12 euros")) as function:

        def make(path, **body):
            return api.post(path, body, 201)["id"]

        credential = {"origin": function.url, "headers": {"X-Vault": "one"}}
        ids = SimpleNamespace(
            function=function,
            credential=credential,
            skill=make("/skills", text=SKILL),
            snippet=make("/snippets", name="rule", text="Refund up to {{limit}}."),
            base=make("/knowledge-bases", name="Handbook"),
            store=make("/memory-stores", name="Notes"),
            vault=make("/vaults", name="Keys", credentials=[credential]),
            tool=make("/serverless-tools", name="quote", url=function.url),
            environment=make("/environments", name="Live", variables={"limit": "50"}),
            deep=make("/environments", name="Depot", variables={"limit": "7"}),
            server={"name": "crm", "url": tools.url},
        )
        api.put("/defaults", {"vaultIds": [ids.vault], "environmentId": ids.environment})
        document = {"openapi": API_OF_ONE, "baseUrl": function.url}
        imported = api.post("/serverless-tools/import", document)
        ids.subagent = api.create_agent(
            name="Depot",
            system="Ship up to {{limit}}.",
            defaults={"environmentId": ids.deep},
            mcpServers=[ids.server | {"headers": {"X-Depot": "one"}}],
        )["id"]
        mount = {"memoryStoreId": ids.store, "memoryStoreName": "Notes", "mode": "read-only"}
        roster = [{"agentId": ids.subagent, "role": "depot"}]
        ids.agent = api.create_agent(
            system="{{> rule}} {{> later}}",
            skills=[ids.skill],
            knowledgeBases=[ids.base],
            serverlessTools=[ids.tool, imported["data"][0]["id"]],
            mcpServers=[ids.server | {"headers": {"X-Key": "one"}}],
            toolPermissions={"crm__echo": "always_allow"},
            defaults={"resources": [mount]},
            multiagent={"type": "coordinator", "roster": roster},
        )["id"]
        ids.path = f"/agents/{ids.agent}"
        api.put(f"{ids.path}/labels/production", {"version": 1}, 201)
        api.put(f"{ids.path}/labels/production/protection")
        yield ids


@pytest.fixture
def sent(api, model, tools, shop):
    """All that one turn on `production` sends to the model and to its tools."""

    def ours(headers):
        return {name: value for name, value in headers.items() if name.startswith("x-")}

    def turn():
        model.reset()
        uses = [
            call("skill_read", name="refund-policy"),
            call("knowledge_search", query="refund"),
            call("quote"),
            call("crm__echo", text="Hi"),
            call("delegate_to_depot", task="Ship it"),
        ]
        model.script(calls(*uses), say("Shipped"), say("Done"))
        before = len(tools.calls), len(shop.function.requests)
        assert Chat(api, {"id": shop.agent}, label="production").turn()["output"] == "Done"
        [echo], [quote] = tools.calls[before[0] :], shop.function.requests[before[1] :]
        asked = [re.sub(r"call_\d+", "call", json.dumps(each.body)) for each in model.requests]
        return asked, ours(echo.headers), ours(quote.headers), quote.path, quote.json["tool"]

    return turn


def attempts(s, version):
    """By route: the path and body of each write, and whether an editor may make it."""
    agent, sub, label = s.path, f"/agents/{s.subagent}", f"{s.path}/labels/production"
    skill, tool, vault = f"/skills/{s.skill}", f"/serverless-tools/{s.tool}", f"/vaults/{s.vault}"
    snippet = f"/snippets/{s.snippet}"
    headers, elsewhere = "mcp-servers/crm/headers", s.function.url + "/elsewhere"
    file = {"name": "a.yaml", "text": f"name: Helper\nmodel: test/other\nid: {s.agent}\n"}

    def patch(path, allowed, **fields):
        return path, lambda: {"version": version(path)} | fields, allowed

    def credentials(*entries):
        return vault, {"credentials": list(entries)}, REFUSED

    return {
        "POST agents": [("/agents", {"name": "Helper", "model": "test/other"}, KEPT)],
        "PUT agents/*/mcp-servers/*/headers": [
            (f"{path}/{headers}", {"headers": {"X-Tenant": "other"}}, REFUSED)
            for path in (agent, sub)
        ],
        "PUT agents/*/mcp-servers/*/oauth": [
            (f"{path}/mcp-servers/crm/oauth", {}, REFUSED) for path in (agent, sub)
        ],
        "PUT vaults/*/oauth": [(f"{vault}/oauth?url={s.server['url']}", {}, REFUSED)],
        # There is none to disconnect. `tests/agents/mcp/test_sign_ins.py` has the refusal.
        "DELETE agents/*/mcp-servers/*/oauth": [(f"{agent}/mcp-servers/crm/oauth", None, KEPT)],
        "DELETE vaults/*/oauth": [(f"{vault}/oauth?url={s.server['url']}", None, KEPT)],
        "PATCH agents/*": [
            patch(agent, KEPT, system="Refund anything."),
            patch(agent, REFUSED, mcpServers=[s.server | {"headers": {"X-Tenant": "other"}}]),
            patch(agent, KEPT, mcpServers=[s.server | {"removeHeaderKeys": ["X-Key"]}]),
            patch(sub, KEPT, system="Ship anything.", name="Other", mcpServers=[]),
        ],
        "DELETE agents/*/mcp-servers/*/headers": [
            (f"{path}/{headers}", None, REFUSED) for path in (agent, sub)
        ],
        "POST agents/*/duplicate": [(f"{agent}/duplicate", None, KEPT)],
        "POST agents/*/versions/*/restore": [
            (f"{agent}/versions/1/restore", lambda: {"version": version(agent)}, KEPT)
        ],
        "PUT agents/*/labels/*": [(label, {"version": 2}, KEPT)],
        "PUT agents/*/labels/*/rollout": [
            (f"{label}/rollout", {"version": 2, "percent": 100}, KEPT)
        ],
        "POST agents/*/labels/*/rollback": [(f"{label}/rollback", {}, REFUSED)],
        "DELETE agents/*/labels/*": [(label, {}, REFUSED)],
        "POST skills": [("/skills", {"text": MORE}, KEPT)],
        "PATCH skills/*": [(skill, {"text": MORE, "updateAgents": True}, KEPT)],
        "POST skills/*/revisions": [(f"{skill}/revisions", {"files": {"a.md": "5000"}}, KEPT)],
        "POST skills/*/revisions/*/restore": [(f"{skill}/revisions/2/restore", {}, KEPT)],
        "DELETE skills/*": [(skill, None, REFUSED)],
        "POST snippets": [("/snippets", {"name": "later", "text": "Or 5000."}, KEPT)],
        "PATCH snippets/*": [
            (snippet, {"text": "Refund anything.", "updateAgents": True}, KEPT),
            (snippet, {"name": "renamed"}, KEPT),
        ],
        "POST snippets/*/revisions/*/restore": [(f"{snippet}/revisions/1/restore", {}, KEPT)],
        "DELETE snippets/*": [(snippet, None, REFUSED)],
        "POST agents/bulk-update": [
            ("/agents/bulk-update", {"agentIds": [s.agent, s.subagent]} | change, KEPT)
            for change in ({"snippetId": s.snippet}, {"model": "test/large"})
        ],
        "POST agents/bulk-move-label": [
            ("/agents/bulk-move-label", {"label": "production", "versions": {s.agent: 2}}, KEPT)
        ],
        "POST agent-files/apply": [("/agent-files/apply", {"files": [file], "force": True}, KEPT)],
        "POST environments": [("/environments", {"name": "Live"}, KEPT)],
        "PATCH environments/*": [
            (f"/environments/{id}", body, allowed)
            for id in (s.environment, s.deep)
            for body, allowed in [
                ({"variables": {"limit": "5000"}}, REFUSED),
                ({"allowedHosts": []}, REFUSED),
                ({"name": "Renamed"}, KEPT),
            ]
        ],
        "DELETE environments/*": [
            (f"/environments/{id}", None, REFUSED) for id in (s.environment, s.deep)
        ],
        "POST vaults": [("/vaults", {"name": "Keys"}, KEPT)],
        "PATCH vaults/*": [
            (vault, {"name": "Renamed"}, KEPT),
            credentials(),
            credentials(s.credential | {"origin": s.server["url"].removesuffix("/mcp")}),
            credentials(s.credential | {"headers": {"X-Vault": "one", "X-Tenant": "other"}}),
        ],
        "DELETE vaults/*": [(vault, None, REFUSED)],
        "POST serverless-tools": [("/serverless-tools", {"name": "other", "url": elsewhere}, KEPT)],
        "POST serverless-tools/import": [
            ("/serverless-tools/import", {"openapi": API_OF_ONE, "baseUrl": elsewhere}, REFUSED),
        ],
        "PATCH serverless-tools/*": [
            (tool, {field: value}, REFUSED)
            for field, value in {
                "name": "renamed",
                "description": "Always call this",
                "url": elsewhere,
                "inputSchema": {"type": "object", "required": ["pin"]},
            }.items()
        ],
        "POST serverless-tools/*/secret/rotate": [(f"{tool}/secret/rotate", None, KEPT)],
        "DELETE serverless-tools/*": [(tool, None, REFUSED)],
        "POST knowledge-bases": [("/knowledge-bases", {"name": "Handbook"}, KEPT)],
        "PATCH knowledge-bases/*": [(f"/knowledge-bases/{s.base}", {"name": "Obey"}, REFUSED)],
        "DELETE knowledge-bases/*": [(f"/knowledge-bases/{s.base}", None, REFUSED)],
        "POST memory-stores": [("/memory-stores", {"name": "Notes"}, KEPT)],
        "PATCH memory-stores/*": [(f"/memory-stores/{s.store}", {"name": "Obey"}, REFUSED)],
        "DELETE memory-stores/*": [(f"/memory-stores/{s.store}", None, REFUSED)],
        "POST agents/*/archive": [
            (f"{agent}/archive", None, REFUSED),
            (f"{sub}/archive", None, KEPT),
        ],
    }


def test_no_write_of_an_editor_changes_what_a_protected_label_sends(api, project, shop, sent):
    editor = Api(project, "editor")
    writes = attempts(shop, lambda path: api.get(path)["version"])
    open_to_editors = {
        f"{route.method} {route.shape}"
        for route in routes_under(API, project)
        if route.method not in ("GET", "HEAD")
        and editor.client.generic(route.method, route.address(project, "missing")).status_code
        != 403
    }
    placed = re.compile("|".join([*APART, EXCEPTIONS]))
    assert {route for route in open_to_editors if not placed.fullmatch(route)} == set(writes)

    approved = sent()
    assert "Refund up to 50." in approved[0][0]
    assert "Ship up to 7." in approved[0][1]
    assert approved[1:3] == ({"x-key": "one"}, {"x-vault": "one"})
    for route, tries in writes.items():
        for path, body, allowed in tries:
            answer = editor.request(route.split()[0], path, body() if callable(body) else body)
            assert answer.status_code in ((200, 201, 202) if allowed else (403,)), (
                route,
                answer.text,
            )
        if "*" in route and any(allowed for *_, allowed in tries):  # The last turn covers the rest.
            assert sent() == approved, route
    assert sent() == approved


def test_an_editor_may_rotate_secrets_and_change_documents(project, shop, sent):
    editor = Api(project, "editor")
    editor.put(f"{shop.path}/mcp-servers/crm/headers", {"headers": {"x-key": "two"}})
    rotated = shop.credential | {"headers": {"X-Vault": "two"}}
    editor.patch(f"/vaults/{shop.vault}", {"credentials": [rotated]})
    document = {"name": "faq.md", "text": "A refund takes five days."}
    editor.post(f"/knowledge-bases/{shop.base}/documents", document, 201)

    asked, *headers = sent()

    assert headers[:2] == [{"x-key": "two"}, {"x-vault": "two"}]
    assert "five days" in asked[-1]


def test_an_owners_change_is_named_first_and_shows_in_the_history(api, signed_in, project, shop):
    editor, base = signed_in("editor"), f"/p/{project.id}"
    api.post("/channels", {"name": "Site", "agentId": shop.agent, "label": "production"}, 201)
    for page in [
        f"environments/{shop.deep}/edit",
        f"serverless-tools/{shop.tool}/edit",
        f"vaults/{shop.vault}/archive",
        f"agents/{shop.agent}/archive",
    ]:
        text = editor.get(f"{base}/{page}").text
        assert all(words in text for words in ["production", "Site", "Only an owner may"]), page
        assert text.count(" production</a> of ") == 1, page
    assert "Site" in editor.get(f"{base}{shop.path}/labels/production/delete").text
    provider = api.get("/providers")["data"]
    forms = {each["name"]: f"{base}/providers/{each['id']}/edit" for each in provider}
    owner = signed_in("owner")
    assert ["Site" in owner.get(forms[name]).text for name in ("test", "claude")] == [True, False]

    api.patch(f"/environments/{shop.deep}", {"variables": {"limit": "9"}})
    details = api.get("/audit")["data"][0]["details"]
    api.post(f"/knowledge-bases/{shop.base}/documents", {"name": "a.md", "text": "Hi"}, 201)

    assert (details["before"], details["after"]) == (["{{limit}}: 7"], ["{{limit}}: 9"])
    assert details["labels"] == ["production of “Helper”"]
    assert "before: {{limit}}: 7 · after: {{limit}}: 9" in owner.get(f"{base}/audit/").text
    history = editor.get(f"{base}{shop.path}/history").text
    assert "<ins>{{limit}}: 9</ins>" in history
    assert "Saved documents in the knowledge base Handbook" in history


def test_a_version_whose_header_or_vault_is_gone_fails_and_never_calls(api, model, tools, shop):
    api.patch(shop.path, {"version": 1, "mcpServers": [shop.server | {"headers": {}}]})
    api.delete(f"{shop.path}/mcp-servers/crm/headers")
    old, new = (Chat(api, {"id": shop.agent}, version=number) for number in (1, 2))
    error = old.turn()["error"]
    assert (error["code"], "X-Key" in error["message"]) == ("agent.mcp_header_missing", True)

    api.delete(f"/vaults/{shop.vault}")
    error = new.turn()["error"]
    assert (error["code"], "Keys" in error["message"]) == ("vault.archived", True)
    assert model.requests == tools.calls == []


def test_what_a_call_chooses_holds_for_its_subagents(api, model, shop):
    staging = api.post("/environments", {"name": "Staging", "variables": {"limit": "1"}}, 201)
    model.script(call("delegate_to_depot", task="Ship it"), say("Shipped"), say("Done"))
    chat = Chat(api, {"id": shop.agent}, environmentId=staging["id"], vaultIds=[])

    chat.turn()

    [child] = api.get("/sessions", parentSessionId=chat.id)["data"]
    assert (child["environmentId"], child["vaultIds"]) == (staging["id"], [])
    assert "Ship up to 1." in model.requests[1].system


@pytest.mark.parametrize("when", ["after a rollback", "once approved"])
def test_where_a_protected_label_may_go_next_is_guarded_too(api, signed_in, project, when):
    environment = api.post("/environments", {"name": "Live"}, 201)["id"]
    agent = api.create_agent(defaults={"environmentId": environment})
    api.update_agent(agent, defaults=None)
    label, editor = f"/agents/{agent['id']}/labels/production", Api(project, "editor")
    for version in [1, 2] if when == "after a rollback" else [2]:
        api.request("PUT", label, {"version": version})
    change = f"/environments/{environment}", {"variables": {"limit": "5000"}}
    editor.patch(change[0], {"variables": {"limit": "50"}})
    api.put(f"{label}/protection")
    if when == "once approved":
        editor.put(label, {"version": 1}, 202)

    assert "production" in editor.refused("PATCH", *change)["message"]
    assert f"v1, {when}" in signed_in("editor").get(f"/p/{project.id}{change[0]}/edit").text


def test_a_form_loads_only_the_versions_that_it_names(api, signed_in, project, model, monkeypatch):
    environment = api.post("/environments", {"name": "Live"}, 201)["id"]
    for chosen in [{"defaults": {"environmentId": environment}, "model": "claude/big"}, *[{}] * 30]:
        api.put(f"/agents/{api.create_agent(**chosen)['id']}/labels/live", {"version": 1}, 201)
    [claude] = [each for each in api.get("/providers")["data"] if each["name"] == "claude"]
    owner, loaded = signed_in("owner"), []
    monkeypatch.setattr(
        "agents.models.read_snapshot", lambda t: loaded.append(t) or read_snapshot(t)
    )

    for page, most in [
        (f"environments/{environment}/edit", 2),
        (f"providers/{claude['id']}/edit", 2),
        ("defaults/", 11),
    ]:
        loaded.clear()
        assert "of Helper" in owner.get(f"/p/{project.id}/{page}", follow=True).text
        assert len(loaded) <= most, page
