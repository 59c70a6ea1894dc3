"""Providers and tool servers that are down or limiting requests."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from executions.alerts.models import Trouble
from executions.alerts.watching import look
from executions.engine import waits
from executions.models import Event, Execution, Gate, Step
from tests.executions.submitting import allowing, execute, submit
from tests.peers.model import call, calls, fail, raw, say
from tests.peers.server import serve
from tests.plugins.work import Chat, eventually, finished, running_worker, steps_of


@pytest.fixture(autouse=True)
def patient(queue, settings):
    settings.MODEL_RETRY_SECONDS = [0.02, 0.04]
    settings.PATIENCE_SECONDS = {"awaited": 120, "unattended": 3600}


def waiting_for(api, id):
    return eventually(lambda: api.get(f"/executions/{id}")["waitingFor"])


def seconds_until(moment):
    return (datetime.fromisoformat(moment) - datetime.now(UTC)).total_seconds()


def let_time_pass():
    Gate.objects.update(opens_at=timezone.now())
    with connection.cursor() as cursor:
        cursor.execute("UPDATE procrastinate_jobs SET scheduled_at = now() WHERE status = 'todo'")


def test_work_outlasts_an_outage(worker, api, model):
    model.script(*[fail(503)] * 4, raw("<html>"), say("Back."))
    execution = execute(api)
    assert (execution["output"], execution["waitingFor"]) == ("Back.", None)


def test_work_fails_with_the_cause_once_its_patience_is_spent(worker, api, model, settings):
    settings.PATIENCE_SECONDS = {"awaited": 0.5, "unattended": 3600}
    model.respond(fail(503))
    unattended, turn = submit(api), Chat(api, api.create_agent()).turn()
    assert turn["error"]["code"] == "provider.unavailable"
    assert seconds_until(waiting_for(api, unattended)["givesUpAt"]) > 3500


def test_an_outage_is_a_trouble_long_before_the_work_that_waits_fails(worker, api, model):
    def troubles():
        look(api.project)
        return api.get("/troubles")["data"]

    model.respond(fail(503, retry_after=600))
    waiting_for(api, id := submit(api))
    assert troubles() == []

    Execution.objects.update(waiting_since=timezone.now() - timedelta(minutes=6))
    [trouble] = troubles()
    assert trouble["type"] == "failures"
    assert trouble["text"].endswith("five minutes. Waiting for test/small, which is failing.")

    api.post(f"/executions/{id}/cancel")
    troubles()
    Trouble.objects.update(calm_since=timezone.now() - timedelta(minutes=10))
    assert troubles() == []


def test_a_broken_reply_is_not_waited_out(worker, api, model):
    model.respond(raw("<html>"))
    assert execute(api)["error"]["code"] == "provider.bad_reply"
    assert len(model.requests) == 3


def test_an_hour_of_waiting_takes_few_tries(settings):
    settings.MODEL_RETRY_SECONDS = [1, 2, 4]
    assert sum(waits.own_backoff(Execution(), tries) for tries in range(1, 45)) > 3600


def test_a_wait_shows_everywhere_and_can_be_cancelled(worker, api, model, read, jobs):
    model.respond(fail(429, retry_after=120))
    chat = Chat(api, api.create_agent())
    id = chat.send()

    wait = waiting_for(api, id)

    assert wait["reason"] == "rate_limit"
    assert 100 < seconds_until(wait["nextTryAt"]) <= 120
    assert Event.objects.latest("id").data["waitingFor"] == wait
    for page in ["executions", f"executions/{id}", f"sessions/{chat.id}"]:
        assert "Waiting for the rate limit of test/small." in read(page)
    assert api.post(f"/executions/{id}/cancel")["status"] == "CANCELLED"
    assert api.get(f"/executions/{id}")["waitingFor"] is None
    eventually(lambda: "engine.advance" not in dict(jobs()))


def test_a_chat_fails_at_once_if_the_limit_outlasts_its_patience(worker, api, model):
    model.respond(fail(429, retry_after=600))
    assert Chat(api, api.create_agent()).turn()["error"]["code"] == "provider.rate_limited"


def test_a_silent_model_is_named(worker, api, model, read, never):
    model.script(say("Late.", hold=never))
    chat = Chat(api, api.create_agent())
    id = chat.send()
    model.wait_for_requests(1)
    Step.objects.update(started_at=timezone.now() - timedelta(seconds=20))
    for page in [f"executions/{id}", f"sessions/{chat.id}"]:
        assert "Waiting for test/small to answer" in read(page)


def test_one_refusal_holds_back_all_work_on_that_model_and_chats_go_first(worker, api, model):
    model.script(fail(429, retry_after=60))
    model.respond(lambda request: say(request.last))
    waiting_for(api, submit(api))
    held = [submit(api, input=f"Job {number}") for number in range(3)]
    held.append(Chat(api, api.create_agent()).send("Chat"))
    for id in held:
        assert waiting_for(api, id)["reason"] == "rate_limit"
    assert execute(api, model="other")["output"] == "Hi"
    assert len(model.requests_to("small")) == 1

    Gate.objects.update(opens_at=timezone.now())
    held.append(submit(api, input="Newcomer"))

    for id in held:
        assert len(steps_of(api, finished(api, id), "MODEL_ACTION")) == 1
    assert model.requests_to("small")[1].last == "Chat"


def test_the_fallback_answers_at_once_for_a_model_that_is_held_back(worker, api, model):
    model.respond(fail(429, retry_after=60), model="small")
    model.respond(say("Spare."), model="spare")
    for _ in range(2):
        assert execute(api, modelSettings={"fallbackModel": "test/spare"})["output"] == "Spare."
    assert len(model.requests_to("small")) == 1


def test_with_both_models_down_the_first_to_come_back_answers(worker, api, model):
    model.script(*[fail(503)] * 3, say("Back."), model="small")
    model.respond(fail(503), model="spare")
    assert execute(api, modelSettings={"fallbackModel": "test/spare"})["output"] == "Back."


def test_a_subagents_answer_is_kept_while_its_coordinator_waits(worker, api, model, project):
    go, helper = threading.Event(), api.create_agent(model="test/helper")
    roster = [{"agentId": helper["id"], "role": "helper", "mode": "background"}]
    model.script(calls(call("delegate_to_helper", task="Count")), say("Asked."), model="small")
    model.script(say("Seven.", hold=go), model="helper")
    model.respond(lambda request: say(request.last), model="small")
    agent = api.create_agent(multiagent={"type": "coordinator", "roster": roster})
    id = Chat(api, agent).send()
    eventually(lambda: Execution.objects.get(id=id).waiting)
    now = timezone.now()
    Gate.objects.create(
        name=f"{project.id} test/small",
        opens_at=now + timedelta(seconds=60),
        closed_at=now,
        error_code="provider.rate_limited",
    )
    go.set()
    waiting_for(api, id)
    let_time_pass()
    assert "Seven." in finished(api, id)["output"]


def test_unattended_work_waits_for_its_tool_server_and_then_fails(worker, api, model, settings):
    with serve(lambda *_: None) as url:
        api.post("/tool-servers", {"name": "srv", "url": f"{url}/mcp"}, 201)
    id = submit(api, toolPolicy={"mode": "MCP", "allowedTools": ["echo"]})

    assert waiting_for(api, id)["reason"] == "tool_server"
    settings.PATIENCE_SECONDS = {"unattended": 0}
    assert finished(api, id)["error"]["code"] == "mcp.unreachable"
    assert not model.requests


def test_a_tool_server_that_is_not_needed_is_not_waited_for(worker, api, model, tools):
    with serve(lambda *_: None) as url:
        api.post("/tool-servers", {"name": "other", "url": f"{url}/mcp"}, 201)
    model.script(say("Done."))
    assert execute(api, toolPolicy=allowing(api, tools, "echo"))["output"] == "Done."


def test_a_job_that_keeps_killing_its_worker_is_given_up(api, model):
    id = submit(api)
    with connection.cursor() as cursor:
        cursor.execute(
            """UPDATE procrastinate_jobs SET status = 'doing', args = args || '{"lost": 4}'"""
        )

    def has_ended():
        let_time_pass()
        return api.get(f"/executions/{id}")["error"]

    with running_worker():
        assert eventually(has_ended)["code"] == "execution.worker_lost"
    assert not model.requests


def test_a_stopping_worker_lets_a_writing_call_finish(api, model, tools, settings, monkeypatch):
    settings.WORKER_OVERTIME_SECONDS = 30
    monkeypatch.setattr("console.queue.worker.HEARTBEAT_SECONDS", 0.05)
    model.script(call("block"), say("Done."))
    id, beats = submit(api, toolPolicy=allowing(api, tools, "block")), set()

    def release_after_some_heartbeats():
        def count():
            with connection.cursor() as cursor:
                cursor.execute("SELECT max(last_heartbeat) FROM procrastinate_workers")
                beats.add(cursor.fetchone())
            return len(beats) > 5

        eventually(count, 10)
        connection.close()
        tools.release()

    with running_worker():
        tools.wait_for_calls()
        threading.Thread(target=release_after_some_heartbeats).start()
    with running_worker():
        assert finished(api, id)["toolTrace"][0]["result"] == "released"
    assert len(beats) > 5
