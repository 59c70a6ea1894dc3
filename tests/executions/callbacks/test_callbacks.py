from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from hypothesis import given, settings
from hypothesis import strategies as st
from standardwebhooks import Webhook, WebhookVerificationError

from console.models import Secret
from console.queue.jobs import enqueue
from executions.callbacks.models import Callback
from executions.callbacks.sending import backoff
from executions.models import Execution
from tests.executions.submitting import (
    DEFINITION,
    allowing,
    by_profile,
    delivered,
    execute,
    submit,
)
from tests.peers.model import call, fail, say
from tests.peers.receiver import Reply, receiver
from tests.plugins.work import Chat, eventually, finished
from tests.threads import at_once

MARKER = "planted-marker"


@pytest.fixture
def peer(worker, model):
    model.respond(say(MARKER))
    with receiver(default=Reply(200, MARKER * 1000)) as peer:
        yield peer


def tables_with_marker():
    def holds(table):
        cursor.execute(f'SELECT FROM "{table}" t WHERE t::text LIKE %s', [f"%{MARKER}%"])
        return cursor.rowcount

    with connection.cursor() as cursor:
        return list(filter(holds, connection.introspection.table_names()))


def test_a_replaced_secret_verifies_for_a_day(api, peer):
    old, new = (Webhook(api.post("/webhook-secret/rotate")["secret"]) for _ in range(2))
    delivered(api, submit(api, callback={"url": peer.url}))
    Secret.objects.update(sealed_at=F("sealed_at") - timedelta(hours=25))
    delivered(api, submit(api, callback={"url": peer.url}))
    during, after = peer.requests
    for secret, post in [(old, during), (new, during), (new, after)]:
        assert secret.verify(post.body, post.headers)["output"] == MARKER
    with pytest.raises(WebhookVerificationError):
        old.verify(after.body, after.headers)


def test_fifty_requests_with_one_key_make_one_execution(api, model, peer):
    api.put("/profiles/triage", DEFINITION, 201)
    body = by_profile(peer.url, idempotencyKey="k")
    answers = at_once(50, lambda _: api.request("POST", "/executions", body))
    assert sorted(answer.status_code for answer in answers) == [200] * 49 + [202]
    [id] = {answer.json()["executionId"] for answer in answers}
    assert delivered(api, id)["retention"]["redactedAt"]
    assert (api.post("/executions", body)["executionId"], len(model.requests)) == (id, 1)


def test_tries_share_an_id_and_end_at_410_or_after_three_days(api, peer, settings):
    settings.CALLBACK_RETRY_SECONDS = 0.01
    peer.script, peer.default = [Reply(307, headers={"location": "/x"}), Reply(410)], Reply(503)
    id = submit(api, callback={"url": peer.url})
    given_up = delivered(api, id, "FAILED")
    assert (given_up["status"], given_up["resultStatus"]) == ("CALLBACK_FAILED", "COMPLETED")
    assert len(peer.requests) == 2
    api.post(f"/executions/{id}/callback/retry", None, 202)
    assert api.refused("POST", f"/executions/{id}/redact")["code"] == "execution.delivery_pending"

    def aged_out():
        Callback.objects.update(round_started_at=F("round_started_at") - timedelta(days=3))
        return api.get(f"/executions/{id}")["status"] == "CALLBACK_FAILED"

    eventually(aged_out)
    assert len({(post.path, post.headers["webhook-id"]) for post in peer.requests}) == 1


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 10_000))
def test_backoff_doubles_from_five_seconds_to_an_hour(failures):
    least = min(5 * 2 ** (failures - 1), 3600)
    assert least <= backoff(failures) <= least * 1.2


def test_redaction_leaves_causes_and_no_content(api, model, peer, tools, caplog):
    caplog.set_level("INFO")
    model.script(call("echo", text=MARKER), call("echo", wrong=MARKER), fail(400, MARKER))
    policy = allowing(api, tools, "echo")
    id = submit(api, input=MARKER, toolPolicy=policy, callback={"url": peer.url})
    assert MARKER in delivered(api, id)["error"]["message"]
    assert tables_with_marker()
    api.post(f"/executions/{id}/redact")

    server = {"name": "srv", "url": tools.url}
    roster = [{"agentId": api.create_agent()["id"], "role": "helper"}]
    boss = api.create_agent(
        tools=["web_fetch"],
        toolPermissions={"web_fetch": "always_allow"},
        mcpServers=[server],
        multiagent={"type": "coordinator", "roster": roster},
    )
    model.script(call("srv__increment"), call("delegate_to_helper", task=MARKER))
    model.script(say(MARKER), call("web_fetch", url=f"http://{MARKER}.invalid/"))
    offline = api.post("/environments", {"name": "Offline", "allowedHosts": []}, 201)
    chat = Chat(api, boss, environmentId=offline["id"])
    turn = chat.send(MARKER)
    [pending] = chat.pending()
    assert api.get(f"/executions/{turn}")["status"] == "REQUIRES_ACTION"
    chat.confirm(pending, "deny", reason=MARKER)
    _, delegated, fetched = finished(api, turn)["toolTrace"]
    assert delegated["result"] == MARKER
    assert f"{MARKER}.invalid is not an allowed host" in fetched["error"]["message"]
    api.post(f"/executions/{turn}/redact")

    nodes = [DEFINITION | {"key": key} for key in "ab"]
    body = {"strategy": "sequential", "input": MARKER, "callback": {"url": peer.url}}
    run = f"/runs/{api.post('/runs', body | {'agents': nodes}, 202)['runId']}"
    eventually(lambda: api.get(run)["callbackDelivery"]["status"] == "DELIVERED")
    api.post(f"/executions/{api.get(run)['nodes'][1]['executionId']}/redact")

    assert tables_with_marker() == []
    assert id in caplog.text
    assert MARKER not in caplog.text  # With tracebacks.
    redacted = api.get(f"/executions/{id}")
    assert redacted["error"]["code"] == "provider.rejected"
    assert "schema" in redacted["toolTrace"][1]["error"]["message"]
    assert api.refused("POST", f"/executions/{id}/callback/retry")["code"] == "execution.redacted"


@pytest.mark.parametrize(("retention", "days"), [("REDACT_AFTER_CALLBACK", None), ("RETAIN", 7)])
def test_content_is_swept_when_its_time_is_up(api, peer, retention, days):
    api.put("/policy", {"contentRetentionDays": days})
    execute(api, input=MARKER, retention=retention)
    assert tables_with_marker()
    Execution.objects.update(finished_at=F("finished_at") - timedelta(days=8))
    enqueue("policy.redact_expired", timestamp=0)
    eventually(lambda: not tables_with_marker())


@pytest.mark.parametrize(("asked", "least"), [("600", 600), ("86400", 3600)])
def test_a_receiver_that_asks_for_time_gets_it_up_to_an_hour(api, worker, model, asked, least):
    model.respond(say("Done"))
    with receiver(Reply(429, headers={"retry-after": asked})) as peer:
        submit(api, callback={"url": peer.url})
        callback = eventually(Callback.objects.filter(attempts=1).first)
    wait = callback.next_attempt_at - callback.deliveries.get().at
    assert least <= wait.total_seconds() <= least * 1.3


def test_a_later_attempt_calls_back_only_after_the_earlier(api, worker, model, settings):
    settings.CALLBACK_RETRY_SECONDS = 600
    model.script(fail(400), say("Done"))
    with receiver(Reply(503)) as peer:
        first = submit(api, callback={"url": peer.url})
        eventually(Callback.objects.filter(attempts=1).exists)
        second = api.post(f"/executions/{first}/retry", {"input": "Hi"}, 202)["executionId"]
        finished(api, second)
        api.post(f"/executions/{first}/callback/retry", None, 202)
        delivered(api, second)
    assert [post.json["executionId"] for post in peer.requests] == [first, first, second]
