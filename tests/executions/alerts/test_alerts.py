import random
import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from standardwebhooks import Webhook

from executions.alerts.chat import as_plain_text
from executions.alerts.failures import alarming_window, usual_rate
from executions.alerts.models import Message, Trouble
from executions.alerts.watching import look
from executions.models import Confirmation, Execution
from executions.policy.rules import add_spend
from tests.executions.alerts.looking import wrong_now
from tests.executions.submitting import delivered, submit
from tests.peers.model import call, say
from tests.peers.receiver import Reply, receiver
from tests.plugins.work import Chat, eventually
from tests.threads import at_once


def ran(project, agent, count, *, failed=False, ago=timedelta(), **facts):
    at = timezone.now() - ago
    error = {"error_code": "provider.unavailable", "error_message": "The provider is down."}
    facts |= {"status": "FAILED", **error} if failed else {"status": "COMPLETED"}
    Execution.objects.bulk_create(
        Execution(
            project=project, agent_id=agent["id"], setup={}, created_at=at, finished_at=at, **facts
        )
        for _ in range(count)
    )


def troubles(api, **query):
    look(api.project)
    return [(each["type"], each["text"]) for each in api.get("/troubles", **query)["data"]]


def ten_minutes_pass():
    earlier = timedelta(minutes=10)
    Trouble.objects.update(calm_since=F("calm_since") - earlier)
    Execution.objects.update(finished_at=F("finished_at") - earlier)


def test_an_outage_is_told_once_and_its_end_once_and_in_order(api, project, worker, settings):
    settings.CALLBACK_RETRY_SECONDS = 0.05
    agent = api.create_agent(name="<!channel> @here *Helper*")
    webhook = Webhook(api.post("/webhook-secret/rotate")["secret"])
    with receiver(default=Reply(503)) as peer:
        api.post("/alerts", {"name": "On call", "url": f"{peer.url}/sealed"}, 201)
        api.post("/alerts", {"name": "Money", "url": peer.url, "events": ["budget"]}, 201)
        ran(project, agent, 300, failed=True)
        at_once(4, lambda _: look(project))
        for failing in [False, True, False]:  # It comes back within ten minutes.
            ran(project, agent, 20, failed=failing)
            look(project)
        assert Message.objects.count() == 1
        ten_minutes_pass()
        at_once(4, lambda _: look(project))
        peer.wait_for(2)
        peer.default = Reply(200)
        eventually(lambda: not Message.objects.exclude(status="DELIVERED").exists())

    *starts, end = [webhook.verify(post.body, post.headers) for post in peer.requests]
    assert {each["state"] for each in starts} == {"started"}
    assert len({post.headers["webhook-id"] for post in peer.requests}) == 2
    assert (end["type"], end["state"]) == ("failures", "ended")
    assert end["troubleId"] == starts[0]["troubleId"]
    assert "&lt;!channel&gt; @\u200bhere \u2217Helper\u2217" in starts[0]["text"]
    assert "20 of its last 20 executions. Most often: The provider is down." in starts[0]["text"]
    assert f"/p/{project.id}/executions?" in end["url"]
    ran(project, agent, 2, failed=True)
    assert troubles(api) == []


def test_failures_are_judged_by_the_agents_own_live_history(api, project, signed_in):
    steady, flaky, tried = (api.create_agent(name=name) for name in ["Steady", "Flaky", "Tried"])
    for agent, usual in [(steady, 2), (flaky, 60)]:
        ran(project, agent, usual, failed=True, ago=timedelta(days=2))
        ran(project, agent, 300 - usual, ago=timedelta(days=2))
        for _ in range(10):
            ran(project, agent, 4)
            ran(project, agent, 1, failed=True)
    ran(project, tried, 50, failed=True, traffic="trial")

    assert [text[:33] for _, text in troubles(api)] == ["“Steady” failed in 10 of its last"]
    assert "Steady" in wrong_now(signed_in("auditor"), project)


def test_usual_failures_do_not_bring_back_a_trouble_that_has_calmed(api, project):
    agent = api.create_agent()
    for count, failed in [(10, True), (20, False), (2, True)]:
        ran(project, agent, count, failed=failed)
        assert len(troubles(api)) == 1
    ten_minutes_pass()
    assert troubles(api) == []


@pytest.mark.parametrize("rate", [0.002, 0.02, 0.1, 0.2])
def test_a_steady_rate_raises_no_alarm(rate):
    chance = random.Random(rate)
    failed = [chance.random() < rate for _ in range(4000)]
    usual = usual_rate(failed[:1000])
    assert not any(alarming_window(failed[at : at + 200], usual) for at in range(1000, 3800))


def test_a_budget_is_a_trouble_at_four_fifths_and_when_spent(api, project):
    api.put("/policy", {"monthlyBudgetUsd": 10})
    seen = []
    for usd in ["7.9", "0.2", "2"]:
        add_spend(project.id, Decimal(usd))
        seen.append([("is spent" in text) for _, text in troubles(api)])
    assert seen == [[], [False], [True, False]]
    api.put("/policy", {"monthlyBudgetUsd": 100})
    assert (troubles(api), len(troubles(api, status="all"))) == ([], 2)


def test_what_waits_or_was_given_up_is_a_trouble_until_it_is_dealt_with(api, model, tooled, worker):
    agent = api.update_agent(tooled(), system="Second")
    label = f"/agents/{agent['id']}/labels/production"
    api.put(label, {"version": 1}, 201)
    api.put(f"{label}/protection")
    asked = api.put(label, {"version": 2}, 202)
    model.script(call("srv__echo", text="planted"))
    model.respond(say("planted"))
    chat = Chat(api, agent)
    chat.send("planted")
    [pending] = chat.pending()
    assert [type for type, _ in troubles(api)] == ["approval"]
    Confirmation.objects.update(created_at=timezone.now() - timedelta(minutes=6))
    with receiver(Reply(410)) as peer:
        lost = delivered(api, submit(api, callback={"url": peer.url}), "FAILED")["executionId"]
        assert [type for type, _ in troubles(api)] == ["callbacks", "waiting", "approval"]
        assert "planted" not in str(troubles(api))

        api.request("POST", f"/executions/{lost}/callback/retry")
        delivered(api, lost)
    chat.confirm(pending)
    api.post(f"/label-requests/{asked['id']}/withdraw")
    look(api.project)
    ten_minutes_pass()
    assert troubles(api) == []


def test_the_url_is_write_only_and_passes_the_guard(api, project, signed_in, settings):
    editor, pages = signed_in("editor"), f"/p/{project.id}/alerts"
    with receiver() as peer:
        form = {"name": "On call", "url": f"{peer.url}/sealed-path", "events": ["budget"]}
        page = editor.post(f"{pages}/new", form).url
        path = page.removeprefix(f"/p/{project.id}")
        settings.ALLOWED_NETWORKS = []
        refused = api.post(f"{path}/test")
        assert (refused["delivered"], peer.requests) == (False, [])
        assert "GREENROOM_ALLOWED_NETWORKS" in refused["problem"]

        settings.ALLOWED_NETWORKS = ["127.0.0.0/8"]
        editor.post(f"{page}/edit", form | {"name": "Renamed", "url": ""})
        assert "The test was delivered" in editor.post(f"{page}/test").text
    [sent] = peer.requests
    assert (sent.path, sent.json["state"], sent.json["type"]) == ("/sealed-path", "test", "budget")
    assert "Renamed" in sent.json["text"]
    shown = [editor.get(each).text for each in [page, f"{page}/edit", f"{pages}/"]]
    assert "sealed-path" not in str([shown, api.get(path), api.get("/audit"), refused])
    api.delete(path)
    assert api.refused("POST", f"{path}/test")["code"] == "alert.archived"


@given(st.lists(st.sampled_from([*"*_~`[]()<>!@#&|\\\n a", "here", "http://a.com", ":x:"])))
def test_any_name_stays_text_in_a_chat(parts):
    text = as_plain_text(f"In {''.join(parts)}: fine")
    [_, inline, _] = MarkdownIt().enable("strikethrough").parse(text)
    assert {token.type for token in inline.children} == {"text"}
    assert not re.search(r"[<>]|@\w|://|:x:|\.com", text)
