"""What the release stored opens whole today. `records.py` says what that is."""

import html
import json
import os
import re

import pytest
import yaml
from standardwebhooks import Webhook

from tests.peers.model_wire import SIGNATURE
from tests.upgrade.answers import ask, differences, events_of
from tests.upgrade.peers import REASONING, SHOP, SLOWLY, use
from tests.upgrade.program import PASSWORD, Api, eventually, parse_html
from tests.upgrade.records import TICKET

PAGES_BELOW = {
    "agents": ["history", "versions/1", "blame", "code", "labels", "mcp-servers", "try", "edit"],
    "profiles": ["history", "versions/1", "edit"],
    "skills": ["history", "revisions/1", "revisions/2/changes", "edit"],
}


def rows(site, address):
    """As the release listed them."""
    return site.answers[address]["data"]


def words(response):
    return " ".join(parse_html(response).get_text(" ").split())


def received(site, path, id):
    """The request to this path of the web peer that mentions the id."""
    sent = site.peers.web.requests
    return eventually(lambda: [r for r in sent if r.path == path and id.encode() in r.body])[0]


def verified(request, secret):
    return Webhook(secret).verify(request.body, request.headers)


def asked_with(site, text):
    """The last request to the model whose conversation has this text."""
    return [request for request in site.peers.model.requests if text.encode() in request.raw][-1]


PRIVATE_FILES = {"first-customer.md": "first", "second-customer.md": "second"}


def ask_for_private_too(api, address):
    """The memory files that a channel wrote are now read under their conversation's key."""
    if user := PRIVATE_FILES.get(address.rpartition("/")[2]):
        return ask(api, f"{address}?user={user}")
    answer = ask(api, address)
    if re.fullmatch(r"/memory-stores/\w+/files", address):
        for user in PRIVATE_FILES.values():
            answer["data"] += ask(api, f"{address}?user={user}")["data"]
    return answer


# Reading it back


def test_the_api_answers_as_it_did(upgraded):
    found = []
    for address, before in upgraded.answers.items():
        if address.endswith("/events"):
            after = events_of(upgraded.api, address.removesuffix("/events"), len(before))
        else:
            after = ask_for_private_too(upgraded.api, address)
        if address.endswith("/file"):  # An agent's file may gain fields too.
            before, after = (
                each | {"text": yaml.safe_load(each["text"])} for each in (before, after)
            )
        found += differences(before, after, address)
    assert found == []


def test_a_lost_or_changed_value_counts_as_a_difference_and_a_new_field_does_not():
    before = {"a": [{"b": 1, "c": None}], "d": [1], "e": True}
    assert not list(differences(before, before | {"a": [{"b": 1, "c": None, "new": 2}]}))
    assert list(differences(before, {"a": [{"b": 2}], "d": [], "e": 1})) == [
        ".a[0].b was 1, and is 2",
        ".a[0].c is gone",
        ".d was [1], and is []",
        ".e was True, and is 1",
    ]


def test_every_record_has_its_pages(upgraded):
    for path in filter(re.compile(r"/[\w-]+/\w+").fullmatch, upgraded.answers):
        _, collection, id = path.split("/")
        record, shown = upgraded.answers[path], html.unescape(upgraded.owner.open(path[1:]).text)
        assert (record.get("name") or record.get("title") or id) in shown, path
        for page in PAGES_BELOW.get(collection, []):
            upgraded.owner.open(f"{path[1:]}/{page}")


def test_every_link_of_the_sidebar_opens(upgraded):
    home = parse_html(upgraded.owner.open(""))
    links = {link["href"] for link in home.select(f'nav a[href^="{upgraded.owner.home}"]')}
    assert len(links) > 10
    for link in links:
        for tab in parse_html(upgraded.owner.open(link)).select(".destination-tabs a"):
            upgraded.owner.open(tab["href"])


@pytest.mark.parametrize(
    ("record", "below", "text"),
    [
        ("support agent", "/history", "Undo the mistake"),
        ("support agent", "/diff?from=3&to=4", "A mistake."),
        ("openai session", "", "You said: My teapot leaks."),
        ("anthropic session", "", "You said: My teapot leaks."),
        ("failed execution", "", "No such model."),
        ("agent's execution", "/definition", "Be brief."),
        ("rejected request", "", "I read the diff."),
        ("memory store", "/file?path=by-hand.md", "We close at six."),
        ("skill", "/revisions/1", "The limit is 14 days."),
    ],
)
def test_pages_show_what_was_written(upgraded, record, below, text):
    assert text in words(upgraded.owner.open(upgraded.paths[record][1:] + below))


def test_what_was_said_before_the_upgrade_is_found(upgraded):
    sessions = upgraded.api.get("/sessions", q="teapot leaks")["data"]
    assert upgraded.id("openai session") in [each["id"] for each in sessions]
    turns = upgraded.api.get("/executions", q="you said teapot")["data"]
    path = f"/executions/{turns[0]['executionId']}/steps/1/request"
    sent = upgraded.api.get(path)
    assert "My teapot leaks." in [message["text"] for message in sent["messages"]]
    assert [each["code"] for each in sent["warnings"]] == ["execution.request_not_noted"]


def test_the_audit_chains_verify_before_and_after_more_is_added(working):
    working.api.post("/vaults", {"name": "After the upgrade"})
    working.program.run("verify-audit")
    newest, *older = ask(working.api, "/audit")["data"]
    assert len(older) >= len(rows(working, "/audit")) > 50
    assert newest["number"] == len(older) + 1


# Saving it unchanged


def test_an_empty_patch_publishes_nothing(upgraded):
    for agent in rows(upgraded, "/agents?status=all"):
        if not agent["archivedAt"]:
            for body in [{"version": agent["version"]}, agent]:
                after = upgraded.api.patch(f"/agents/{agent['id']}", body)
                assert after["version"] == agent["version"], agent["name"]


def test_saving_a_profile_unchanged_keeps_its_hash_and_version(upgraded):
    for name in ["profile", "profile with tools"]:
        path = upgraded.paths[name]
        latest = rows(upgraded, f"{path}/versions")[0]
        for body in [latest, upgraded.api.get(path, version=latest["version"])]:
            saved = upgraded.api.put(path, body)
            assert (saved["hash"], saved["version"]) == (latest["hash"], latest["version"])


def test_a_repeated_request_still_finds_its_first_execution(upgraded):
    again = upgraded.api.post("/executions", TICKET)
    assert again["executionId"] == upgraded.id("redacted execution")


def test_a_pending_request_still_shows_the_experiment_that_ran_both_versions(upgraded):
    page = parse_html(upgraded.owner.open(upgraded.paths["pending request"][1:]))
    fragment = page.select_one('[hx-get*="experiments"]')["hx-get"]
    assert upgraded.id("finished experiment") in upgraded.owner.open(fragment).text


def test_an_earlier_experiment_reads_as_live_and_still_knows_what_got_worse(upgraded):
    assert upgraded.get("finished experiment")["tools"] == "live"
    path = upgraded.paths["finished experiment"] + "/cases"
    cases, worse = (upgraded.api.get(path, **query)["data"] for query in [{}, {"worse": "true"}])
    assert worse == [case for case in cases if any(each["worse"] for each in case["results"])]


# Getting in


def test_members_sign_in_and_keep_their_roles(upgraded):
    auditor = upgraded.visitor().sign_in("auditor@example.com")
    auditor.open("audit/")
    assert auditor.http.get(f"{auditor.home}keys/").status_code == 403
    members = words(upgraded.owner.open("members/"))
    for name in ["owner", "editor", "support", "auditor", "sso", "invited"]:
        assert f"{name}@example.com" in members


def test_an_identity_enters_its_account_even_with_a_new_address(upgraded):
    visitor = upgraded.visitor().sign_in_at_provider(upgraded.peers, "renamed@example.com")
    assert "sso@example.com" in visitor.open("agents").text


def test_keys_reach_what_they_reached(upgraded):
    assert upgraded.api_with("service key").get("/agents")["data"]
    assert upgraded.api_with("service key").get("/executions")["data"] == []
    assert upgraded.api_with("revoked key").http.get("/agents").status_code == 401
    assert upgraded.api_with("other project's key").http.get("/agents").status_code == 404
    other = Api(upgraded.url, upgraded.other_project, upgraded.secrets["other project's key"])
    assert other.get("/agents")["data"] == []


def test_an_open_invitation_can_be_accepted(working):
    visitor = working.visitor()
    visitor.submit(working.secrets["invitation"], password=PASSWORD)
    assert "invited@example.com" in visitor.open("agents").text


# Sealed values


def test_every_sealed_value_opens(upgraded):
    [[count]] = upgraded.sql("SELECT count(*) FROM console_secret")
    assert f"Resealed {count} secrets" in upgraded.program.run("reseal")


@pytest.mark.parametrize(
    ("agent", "choice", "server", "header"),
    [
        ("support agent", {}, "crm", "sealed-and-live"),
        ("support agent", {"label": "production"}, "old_crm", "sealed-and-dormant"),
        ("duplicate agent", {}, "crm", "sealed-and-live"),
    ],
)
def test_an_mcp_server_gets_its_sealed_header(working, agent, choice, server, header):
    text = f"{agent} at {server}"
    working.api.turn(working.new_session(agent, **choice), use("crm__echo", text=text))
    calls = getattr(working.peers, server).calls
    assert [call.headers["x-key"] for call in calls if text in call.arguments.values()] == [header]


def test_the_protected_version_runs_with_the_account_defaults_and_its_signed_tool(working):
    session = working.new_session("support agent", label="production")
    assert "7 in stock" in working.api.turn(session, use("check_stock", item="cosy"))
    assert "You work at Teapots. Be brief." in asked_with(working, "cosy").system
    request = received(working, "/stock", "cosy")
    assert request.headers["x-vault"] == "sealed-in-the-vault"
    assert verified(request, working.secrets["serverless tool"])["tool"] == "check_stock"


@pytest.mark.browser
def test_a_browser_is_still_signed_in(working):
    turn = working.api.send(
        working.paths["browsing session"], use("browser_open", url=f"{SHOP}/orders")
    )
    output = working.api.finished(turn)["output"]
    if "browser.unavailable" in str(working.api.get(f"{turn}/steps")) and not os.environ.get("CI"):
        pytest.skip("There is no Chromium.")
    assert "Blue teapot" in output


# Unfinished work


def test_a_queued_execution_runs_calls_back_and_is_redacted(working):
    execution = working.api.called_back(working.paths["queued execution"])
    request = received(working, "/callbacks", execution["executionId"])
    payload = verified(request, working.secrets["webhook secret"])
    assert payload["output"] == "The tool said: From the queue"
    assert (execution["resultStatus"], execution["output"]) == ("COMPLETED", None)
    [call] = [c for c in working.peers.crm.calls if c.arguments == {"text": "From the queue"}]
    assert call.headers["x-key"] == "sealed-for-desk"


def test_queued_messages_are_answered_in_order(working):
    eventually(lambda: working.get("queued messages")["status"] == "idle")
    texts = [message["text"] for message in working.get("queued messages", "/messages")["data"]]
    assert texts == ["First", "You said: First", "Second", "You said: Second"]


def test_an_undispatched_execution_waits_until_it_is_resumed(working):
    path = working.paths["undispatched execution"]
    assert working.api.get(path)["resultStatus"] == "QUEUED"
    working.api.post(f"{path}/resume")
    assert working.api.finished(path)["output"] == "You said: Later"


@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_a_waiting_call_runs_once_allowed_and_its_reasoning_goes_back(working, protocol):
    name = f"{protocol} confirmation"
    call = working.api.pending_call(working.paths[name])
    working.api.confirm(working.paths[name])
    eventually(lambda: working.get(name)["status"] == "idle")
    assert re.fullmatch(r"The tool said: \d", working.get(name, "/messages")["data"][-1]["text"])
    request = asked_with(working, call["toolCallId"])
    assert request.kind == protocol
    assert REASONING in json.dumps(request.body)
    assert protocol == "openai" or SIGNATURE in json.dumps(request.body)


@pytest.mark.parametrize(
    ("name", "answer"),
    [("waiting coordinator", f"You said: {SLOWLY}"), ("subagent's confirmation", "The tool said")],
)
def test_a_coordinator_gets_the_answer_of_the_subagent_that_it_waited_for(working, name, answer):
    if working.get(name)["pendingConfirmations"]:
        working.api.confirm(working.paths[name])
    eventually(lambda: working.get(name)["status"] == "idle")
    [child] = working.api.get("/sessions", parentSessionId=working.id(name))["data"]
    said = working.api.get(f"/sessions/{child['id']}/messages")["data"][-1]["text"]
    assert said.startswith(answer)
    assert said in working.get(name, "/messages")["data"][-1]["text"]


def test_a_pending_callback_is_delivered(working):
    execution = working.api.called_back(working.paths["pending callback"])
    assert execution["callbackDelivery"]["status"] == "DELIVERED"
    request = received(working, "/flaky", execution["executionId"])
    assert verified(request, working.secrets["webhook secret"])["output"] == "You said: Hello"


def test_a_run_under_way_finishes(working):
    run = working.api.called_back(working.paths["run under way"])
    payload = verified(
        received(working, "/callbacks", run["runId"]), working.secrets["webhook secret"]
    )
    assert payload["status"] == "COMPLETED"
    assert all(f'"{key}"' in payload["output"] for key in ["done", "busy"])


def test_an_experiment_under_way_finishes(working):
    experiment = working.api.finished(working.paths["experiment under way"])
    assert experiment["status"] == "COMPLETED"
    cases = working.get("experiment under way", "/cases")["data"]
    assert [result["outcome"] for case in cases for result in case["results"]] == ["PASSED"] * 12


def test_an_automation_catches_up_once_and_a_paused_one_does_not(working):
    def ticks():
        return [(t["cause"], t["result"]) for t in working.get("automation", "/ticks")["data"]]

    eventually(lambda: ("catch_up", "COMPLETED") in ticks())
    assert len(ticks()) == 2
    assert working.get("paused automation", "/ticks")["data"] == []


def test_a_pending_request_can_be_approved(open_site):
    with open_site(worker=False) as site:  # Its own, since other tests rely on the label.
        site.owner.submit(site.paths["pending request"][1:], decision="approve")
        assert site.get("support agent", "/labels/production")["version"] == 5


# Going on


@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_a_session_goes_on_with_all_of_its_history(working, protocol):
    text = f"Anything new on {protocol}?"
    assert working.api.turn(working.paths[f"{protocol} session"], text) == f"You said: {text}"
    request = asked_with(working, text)
    assert (request.kind, request.messages[0]["text"]) == (protocol, "My teapot leaks.")
    assert len(request.tool_results) == 8
    assert {"Order 1042", "7 in stock"} <= {*request.tool_results}


def test_old_versions_are_pinned_to_the_revision_of_the_upgrade(working):
    skill = working.id("skill")
    versions = working.get("support agent", "/versions")["data"]
    assert {each["skillRevisions"][skill] for each in versions if each["skills"]} == {2}
    working.api.patch(working.paths["skill"], {"files": {"new.md": "After the upgrade"}})
    session = working.new_session("support agent", label="production")
    read = working.api.turn(session, use("skill_read", name="refunds"))
    assert "The limit is 30 days." in read
    assert "new.md" not in read


def test_a_session_keeps_the_skill_that_it_began_with(working):
    session = working.paths["session on the first skill"]
    assert "The limit is 14 days." in working.api.turn(session, use("skill_read", name="refunds"))


def test_a_channel_goes_on_with_its_conversation(working):
    channel, secret = working.paths["channel"], working.secrets["channel"]
    assert working.api.tell_channel(channel, secret, "first", "Hello", "first-0")["duplicate"]
    receipt = working.api.tell_channel(channel, secret, "first", "Me again")
    assert receipt["sessionId"] == working.id("first conversation")
    reply = verified(received(working, "/replies", receipt["executionId"]), secret)
    assert (reply["sequence"], reply["text"]) == (3, "You said: Me again")


def test_what_a_channel_remembered_is_private_to_its_conversation(working):
    shared = [file["path"] for file in working.get("memory store", "/files")["data"]]
    assert not PRIVATE_FILES.keys() & set(shared)
    assert working.get("second conversation")["user"] == "second"
    channel, secret = working.paths["channel"], working.secrets["channel"]
    receipt = working.api.tell_channel(channel, secret, "second", use("memory_list"))
    listed = verified(received(working, "/replies", receipt["executionId"]), secret)["text"]
    assert ("second-customer.md" in listed, "first-customer.md" in listed) == (True, False)


def test_an_experiments_work_is_a_trial_and_a_channels_is_live(working):
    trials = working.api.get("/executions", traffic="trial", limit=100)["data"]
    assert any((each["correlationId"] or "").startswith("exp_") for each in trials)
    assert working.get("first conversation")["traffic"] == "live"
