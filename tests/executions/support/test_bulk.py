from urllib.parse import urlencode

from django.utils import timezone
from playwright.sync_api import expect

from executions.actions import bulk_retry
from executions.models import Execution
from tests.executions.submitting import DEFINITION, allowing, delivered
from tests.files import upload
from tests.peers.model import call, fail, say
from tests.peers.receiver import Reply, receiver
from tests.plugins.access import Api
from tests.plugins.work import Chat, eventually, finished
from tests.threads import at_once

ROUTE = "/executions/bulk-retry"


def reasons(answer):
    return {each["executionId"]: each["code"] for each in answer["skipped"]}


def test_an_outage_is_retried_once_with_stored_inputs_and_without_repeating_a_write(
    api, model, tools, run, read, monkeypatch
):
    model.respond(fail(400))
    plain = run("Plain", attachments=[upload(api)], user="ada", metadata={"a": "b"})
    gone, policy = run("Gone"), allowing(api, tools, "increment", "read_counter")
    api.post(f"/executions/{gone}/redact")
    model.script(call("srv__increment"), fail(400), call("srv__read_counter"))
    wrote, reader = run("Wrote", toolPolicy=policy), run("Read", toolPolicy=policy)
    turn = Chat(api, api.create_agent()).turn()["executionId"]
    model.respond(lambda request: say(f"To {request.last}"))
    fine = run("Fine")

    preview = api.post(ROUTE, {"filter": {}, "dryRun": True}, 202)
    assert preview["retried"] == [{"retryOf": id, "executionId": None} for id in (plain, reader)]
    assert reasons(preview) == {
        gone: "execution.redacted",
        wrote: "execution.ran_writing_tool",
        turn: "execution.not_retryable",
    }
    by_words = api.post(ROUTE, {"filter": {"q": "plain", "resultStatus": "FAILED"}}, 202)
    again = finished(api, by_words["retried"][0]["executionId"])
    assert (again["attempt"], again["user"], again["metadata"]) == (2, "ada", {"a": "b"})
    assert "A note." in again["output"]
    marked = [row for row in read("executions").split("<tr>") if ">Retried<" in row]
    assert [plain in row for row in marked] == [True]
    body = {"executionIds": [plain, reader, reader, wrote], "includeWrites": True}
    answers = at_once(3, lambda _: Api(api.project).post(ROUTE, body, 202))
    retried = [each for answer in answers for each in answer["retried"]]
    assert sorted(each["retryOf"] for each in retried) == [wrote, reader]
    for each in retried:
        finished(api, each["executionId"])
    assert api.post(ROUTE, {"filter": {}}, 202)["retried"] == []
    assert "executions.retried" in [entry["action"] for entry in api.get("/audit")["data"]]

    stranger = Api(api.project, "service", "another").post(ROUTE, {"executionIds": [fine]}, 202)
    assert reasons(stranger) == {fine: "execution.not_found"}
    assert api.refused("POST", ROUTE, {"filter": {"errorcode": "x"}})["status"] == 422
    assert api.refused("POST", ROUTE, {})["status"] == 422
    monkeypatch.setattr(bulk_retry, "MAX_AT_ONCE", 2)
    assert api.refused("POST", ROUTE, {"filter": {}})["code"] == "request.too_many_matches"


def test_neither_an_idempotent_write_nor_what_its_caller_sent_again_is_retried(
    api, model, tools, run
):
    @tools.tool(idempotent=True)
    async def set_price():
        return "Set."

    model.respond(fail(400))
    model.script(call("srv__set_price"))
    wrote = run(toolPolicy=allowing(api, tools, "set_price"))
    first, last, mended = (run(dedupeKey=key) for key in "aab")
    model.respond(say("Fine."))
    run(dedupeKey="b")

    answer = api.post(ROUTE, {"filter": {}}, 202)

    assert [each["retryOf"] for each in answer["retried"]] == [last]
    assert reasons(answer) == {
        wrote: "execution.ran_writing_tool",
        first: "execution.duplicate",
        mended: "execution.duplicate",
    }
    finished(api, answer["retried"][0]["executionId"])


def test_lists_cancel_redeliver_and_repeat_what_is_chosen(
    api, model, run, submit, support, base, read, never
):
    def agree(page, **query):
        response = support.post(
            f"{base}/{page}?{urlencode(query, True)}", {"as_of": timezone.now()}
        )
        assert response.status_code == 302, response.text

    one, two, spared = (submit(text, dispatch=False) for text in ("One", "Two", "Three"))
    assert "Cancel 2 executions" in read("executions/bulk-cancel", id=[one, two])
    agree("executions/bulk-cancel", id=[one, two])
    assert [finished(api, id)["status"] for id in (one, two)] == ["CANCELLED"] * 2
    assert api.get(f"/executions/{spared}")["status"] == "QUEUED"
    assert api.get("/audit")["data"][0]["actor"]["name"] == "support@example.com"

    model.respond(fail(400))
    with receiver(Reply(410), Reply(410)) as inbox:
        lost = run(callback={"url": inbox.url})
        delivered(api, lost, "FAILED")
        nodes = {"strategy": "sequential", "agents": [DEFINITION | {"key": "a"}], "input": "Hail"}
        nodes["metadata"] = {"batch": "november"}
        first = api.post("/runs", nodes | {"callback": {"url": inbox.url}}, 202)["runId"]
        eventually(lambda: api.get(f"/runs/{first}")["callbackDelivery"]["status"] == "FAILED")
        for kind in ("executions", "runs"):
            agree(f"{kind}/bulk-redeliver", all=1, deliveryStatus="FAILED")
        inbox.wait_for(4)
        delivered(api, lost)

        model.respond(say("Late.", hold=never))
        assert first in read("runs", q="hail november", errorCode="provider.rejected")
        assert first not in read("runs", agentId=api.create_agent(name="Other")["id"])
        agree("runs/bulk-retry", all=1, q="hail")
        second = eventually(lambda: api.get("/runs")["data"][:-1])[0]["runId"]
        assert "Nothing to retry" in read("runs/bulk-retry", all=1)
        agree("runs/bulk-cancel", id=second)
        assert inbox.wait_for(5)[-1].json["status"] == "CANCELLED"
    turn = Chat(api, api.create_agent()).send()
    agree("sessions/bulk-cancel", all=1)
    assert finished(api, turn)["status"] == "CANCELLED"


def test_three_clicks_reach_a_phrases_failing_step_or_retry_an_outage(
    api, model, run, staff_page, live_server, base
):
    page = staff_page
    model.respond(fail(400, "Out of order."))
    ids = [run(text) for text in ("My umbrella broke", "Second", "Third")]
    model.respond(say("Fine."))

    page.goto(f"{live_server.url}{base}/executions")
    page.keyboard.press("/")
    page.keyboard.type("umbrella broke\n")
    page.get_by_role("link", name="My umbrella broke").click()
    expect(page.locator(".step")).to_contain_text("Out of order.")

    page.goto(f"{live_server.url}{base}/executions")
    page.get_by_label(f"Select {ids[0]}").check()
    page.get_by_role("button", name="Retry").click()
    page.get_by_role("dialog").get_by_role("button", name="Retry").click()
    expect(page.get_by_text("Retrying 1 execution.")).to_be_visible()

    page.goto(f"{live_server.url}{base}/overview")
    page.locator("a[href*='errorCode=provider.rejected']").last.click()
    page.get_by_role("link", name="Retry all that match").click()
    expect(page.get_by_role("dialog")).to_contain_text("It has been retried already.")
    page.get_by_role("dialog").get_by_role("button", name="Retry").click()
    expect(page.get_by_text("Retrying 2 executions.")).to_be_visible()
    assert Execution.objects.filter(attempt=2).count() == 3
