"""Two customers come in by every door. One is exported and erased, and every table is searched."""

import io
import json
import threading
import zipfile
from types import SimpleNamespace

import pgtrigger
import pytest
from django.core.management import call_command
from django.db import connection

from console.access.actor import Actor
from console.audit.models import Reading
from console.audit.readings import log_reading
from console.db.tables import our_tables
from executions.alerts.models import Trouble
from executions.alerts.watching import look
from executions.callbacks.models import Delivery
from executions.lifecycle.redaction import erase_content
from executions.models import Execution, Session
from executions.support import erasing
from executions.workbench.actions import run_pair
from executions.workbench.shapes import RunRequest
from tests.executions.completions.clients import complete_chat
from tests.executions.engine.test_delegation import delegate
from tests.executions.experiments.trials import Trial, make_set
from tests.executions.submitting import DEFINITION, by_profile
from tests.executions.tools.test_memory_tools import Notes, write
from tests.executions.triggers.channels.conftest import Caller
from tests.files import upload
from tests.peers.model import call, fail, say
from tests.peers.receiver import Reply, receiver
from tests.plugins.access import Api
from tests.plugins.work import Chat, eventually, finished

ADA, BOB = "ada52d84a367c", "bob91c07e55f1"  # All that is planted for one of them holds this.


def traces(mark):
    """How many rows of each table have it, as text or as bytes."""
    found = {}
    with connection.cursor() as cursor:
        for table in our_tables():
            cursor.execute(
                f'SELECT count(*) FROM "{table}" row WHERE row::text ~* %s',
                [f"{mark}|{mark.encode().hex()}"],
            )
            found[table] = cursor.fetchone()[0]
    return {table: count for table, count in found.items() if count}


def tell(caller, key, id, text, **more):
    body = json.dumps({"conversationKey": key, "messageId": id, "text": text} | more)
    return caller.post(body, caller.headers(body))["executionId"]


@pytest.fixture
def shop(api, model, worker, live_server, signed_in, base):
    notes = Notes(api, model)
    declaring = {"system": "For {{who}}", "variables": {"who": {"default": "anybody"}}}
    clerk = api.update_agent(notes.agent, **declaring)
    roster = {"type": "coordinator", "roster": [{"agentId": clerk["id"], "role": "helper"}]}
    lead = api.create_agent(**declaring, model="test/boss", multiagent=roster)
    api.put("/profiles/triage", DEFINITION, 201)
    model.respond(lambda request: say(f"You said {request.last}"))
    with receiver(default=lambda received: Reply(503, received.body)) as inbox:
        yield SimpleNamespace(
            api=api,
            model=model,
            server=live_server,
            notes=notes,
            clerk=clerk,
            lead=lead,
            inbox=inbox,
            caller=Caller(api, agentId=clerk["id"], callbackUrl=inbox.url),
            cases=make_set(api)[1],
            member=signed_in(),
            base=base,
        )


def plant(shop, mark):
    api, model, user = shop.api, shop.model, f"{mark}@example.com"
    said, values, on = f"I am {mark}", {"variables": {"who": mark}}, {"agentId": shop.clerk["id"]}
    files = {"attachments": [upload(api, f"../{mark}.txt", mark.encode())]}
    known = {"user": user, "metadata": {mark: mark}}
    sent = known | files | {"input": said, "sourceRef": mark, "correlationId": mark}
    sent["callback"] = {"url": f"{shop.inbox.url}/{mark}"}

    model.script(call("delegate_to_helper", task=said), model="boss")
    model.script(write(said, f"{mark}.md"), call(mark), model="small")
    chat = Chat(api, shop.lead, title=mark, **known, **values)
    turn = api.post(f"{chat.path}/messages", {"text": said} | files, 202)["executionId"]
    finished(api, turn)
    api.post(f"/executions/{turn}/feedback", {"rating": "down", "comment": said})
    body = json.dumps(on | known | values | {"title": mark})
    api.client.post(
        f"{api.prefix}/sessions", body, "application/json", headers={"Idempotency-Key": mark}
    )
    inline = DEFINITION | {"instructions": said, "outputSchema": {"title": mark}}
    first = api.post("/executions", inline | sent | {"dedupeKey": mark}, 202)["executionId"]
    finished(api, first)
    api.post("/executions/bulk-retry", {"executionIds": [first]}, 202)
    shaped = api.post("/executions", on | sent | values | {"outputSchema": {"title": mark}}, 202)
    run_in_editor(api, shop.clerk, finished(api, shaped["executionId"])["executionId"])
    api.post("/executions", by_profile(idempotencyKey=mark) | sent, 202)
    nodes = [on | {"key": "a"}, DEFINITION | {"key": "b", "instructions": said}]
    run = api.post("/runs", {"strategy": "sequential", "agents": nodes} | sent | values, 202)
    eventually(lambda: api.get(f"/runs/{run['runId']}")["finishedAt"])
    messages = [{"role": "system", "content": said}, {"role": "user", "content": said}]
    complete_chat(api, shop.server, {"model": on["agentId"], "messages": messages} | known)
    tell(shop.caller, user, f"{mark}-1", said, **values)
    tell(shop.caller, f"phone-{mark}", f"{mark}-2", said, user=user)
    shop.member.post(f"{shop.base}/agents/{on['agentId']}/try", {"text": said, "user": user})
    run_in_editor(api, shop.lead, turn)
    api.post(f"{shop.cases}/take-case", {"executionId": turn, "name": mark}, 201)
    trial = Trial(api, agent=shop.clerk)
    api.post(f"{trial.path}/take-case", {"executionId": turn}, 201)
    trial.run()
    plant_an_outage(shop, mark, known)
    eventually(lambda: not Execution.objects.filter(finished_at=None).exists())
    look(api.project)
    assert Trouble.objects.exists()
    api.put(f"/memory-stores/{shop.notes.id}/files/by-{mark}.md?user={user}", {"text": said}, 201)
    assert said in shop.member.get(f"{shop.base}/executions/customer", {"user": user}).text
    return user


def run_in_editor(api, agent, source):
    draft = api.post(f"/agents/{agent['id']}/drafts", {"system": "New"}, 201)["id"]
    write = RunRequest.model_validate({"draftId": draft, "source": source})
    return run_pair(actor=Actor.for_key(api.key), agent_id=agent["id"], write=write)


def plant_an_outage(shop, mark, known):
    """During a rollout, with a provider that quotes them."""
    api = shop.api
    agent = api.update_agent(api.create_agent(model="test/down"), system="Next")
    label = f"/agents/{agent['id']}/labels/production"
    api.put(label, {"version": 1}, 201)
    api.put(f"{label}/rollout", {"version": 2, "percent": 50})
    shop.model.respond(fail(400, f"Can't serve {mark}."), model="down")
    for _ in range(5):
        work = {"agentId": agent["id"], "label": "production", "input": mark}
        api.post("/executions", work | known, 202)


def exported(api, user):
    response = api.request("POST", "/users/export", {"user": user})
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_an_export_has_all_of_one_customer_and_an_erasure_leaves_nothing(shop, settings):
    settings.CALLBACK_RETRY_SECONDS = 600
    api, bob = shop.api, plant(shop, BOB)
    ada = plant(shop, ADA)
    mine = exported(api, ada)
    folders = {name.partition("/")[0] for name in mine}
    assert folders == {
        "customer.json",
        "sessions",
        "executions",
        "runs",
        "files",
        "memory",
        "cases",
    }
    assert sum(name.startswith("executions/") for name in mine) == len(
        api.get("/executions", user=ada)["data"]
    )
    assert mine[f"memory/{shop.notes.id}/{ADA}.md"] == f"I am {ADA}"
    assert f'"comment": "I am {ADA}"' in str(mine)
    assert BOB not in str(mine)
    assert ".." not in str([*mine])
    theirs, before = exported(api, bob), traces(BOB)
    assert traces(ADA).keys() == before.keys() >= {"audit_reading", "channels_receipt", "runs_node"}

    answer = api.post("/users/erase", {"user": ada})

    assert (answer["finished"], answer["runs"], answer["memoryFiles"]) == (True, 1, 2)
    assert traces(ADA) == {}
    assert traces(BOB) == before
    assert exported(api, bob) | {"customer.json": ""} == theirs | {"customer.json": ""}
    assert api.get(f"/memory-stores/{shop.notes.id}")["fileCount"] == 3
    assert "user.erased" in [entry["action"] for entry in api.get("/audit")["data"]]
    call_command("verify_audit")
    assert api.post("/users/erase", {"user": ada})["executions"] == 0
    for execution in Execution.objects.filter(is_erased=True, session=None):
        page = f"{shop.base}/executions/{execution.id}"
        assert [shop.member.get(page + below).status_code for below in ("", "/definition")] == [
            200
        ] * 2
        assert (
            api.refused("POST", f"/executions/{execution.id}/retry", {"input": "Hi"})["status"]
            == 409
        )


@pytest.mark.parametrize("trees_at_once", [1000, 1])
def test_work_under_way_is_stopped_and_writes_nothing_afterwards(shop, monkeypatch, trees_at_once):
    monkeypatch.setattr(erasing, "TREES_AT_ONCE", trees_at_once)
    api, model, answer = shop.api, shop.model, threading.Event()
    late = write(ADA, f"{ADA}.md")
    late.hold = answer
    model.respond(late, model="small")
    model.script(delegate(), model="boss")
    chat = Chat(api, shop.lead, user=ADA)
    turns = [chat.send(ADA), chat.send(f"Still {ADA}")]
    sent = {"input": ADA, "user": ADA, "callback": {"url": shop.inbox.url}}
    nodes = [{"agentId": shop.clerk["id"], "key": key} for key in "ab"]
    run = api.post("/runs", {"strategy": "sequential", "agents": nodes} | sent, 202)["runId"]
    api.post("/executions", {"agentId": shop.clerk["id"]} | sent, 202)
    model.wait_for_requests(4)
    address = f"{shop.base}/executions/customer/erase?user={ADA}"
    assert "5 executions are under way" in shop.member.get(address).text

    assert shop.member.post(address).status_code == 302
    answer.set()

    eventually(lambda: not Execution.objects.filter(is_erased=False).exists())
    model.respond(say("Fine."), model="small")
    Chat(api, shop.clerk).turn()  # By now the worker has had the late answers too.
    assert traces(ADA) == {}
    assert {finished(api, turn)["status"] for turn in turns} == {"CANCELLED"}
    assert api.get(f"/runs/{run}")["status"] == "CANCELLED"
    assert (
        api.refused("POST", f"{chat.path}/messages", {"text": "Hi"})["code"] == "session.archived"
    )
    assert shop.inbox.requests == []


def test_a_group_goes_on_without_the_one_who_was_erased_and_shared_memory_is_named(shop):
    api = shop.api
    shop.model.respond(say("Heard."))
    finished(api, tell(shop.caller, "room", "1", ADA, user=ADA))
    kept = finished(api, tell(shop.caller, "room", "2", BOB, user=BOB))
    mount = shop.clerk["defaults"]["resources"][0] | {"shared": True}
    shop.notes.errors(Chat(api, shop.clerk, user=ADA, resources=[mount]), write("Tip", "tips.md"))

    answer = api.post("/users/erase", {"user": ADA})

    assert answer["sharedMemoryFiles"] == [{"memoryStoreId": shop.notes.id, "path": "tips.md"}]
    assert traces(ADA) == {}
    later = finished(api, tell(shop.caller, "room", "3", "Anybody?", user=BOB))
    assert later["sessionId"] == kept["sessionId"]
    assert shop.model.requests[-1].messages[0]["text"] == BOB
    assert Session.objects.get(id=kept["sessionId"]).archived_at is None


def test_in_a_group_nobody_gets_anothers_words_and_an_erased_value_is_sent_no_more(shop):
    api = shop.api
    shop.model.respond(say("Heard."))

    def speak(id, text, user, **more):
        return finished(api, tell(shop.caller, "room", id, text, user=user, **more))["executionId"]

    speak("1", "Hello", ADA)
    speak("2", BOB, BOB)
    own = speak("3", "Mine", ADA)
    api.post(f"{shop.cases}/take-case", {"executionId": own}, 201)
    finished(api, run_in_editor(api, shop.clerk, own).execution_id)
    speak("4", "Call me this", BOB, variables={"who": BOB})
    Api(api.project, "editor", "reader").get(f"{shop.cases}/cases")
    assert set(Reading.objects.filter(reader_name__contains="reader").values_list("user")) == {
        (user,) for user in ["", ADA, BOB]
    }

    mine = exported(api, ADA)
    assert BOB not in str(mine)
    assert any(name.startswith("cases/") and '"Mine"' in mine[name] for name in mine)

    speak("5", "Go on", ADA)
    api.post("/users/erase", {"user": BOB})
    speak("6", "And now?", ADA)
    assert shop.model.requests[-1].system.startswith("For anybody")


def test_neither_a_reading_that_was_under_way_nor_a_failed_callback_names_them(
    api, model, run, monkeypatch
):
    monkeypatch.setattr(erasing, "LATE_SECONDS", 1)
    model.respond(say("Fine."))
    with receiver(default=Reply(drop=True)) as inbox:
        ids = [run(user=ADA, callback={"url": inbox.url}), run(user=BOB)]
        eventually(Delivery.objects.filter(problem__contains="127.0.0.1").exists)
    loaded = list(Execution.objects.filter(id__in=ids))

    api.post("/users/erase", {"user": ADA})
    log_reading(Actor.for_key(Api(api.project, "support").key), loaded)

    assert not Delivery.objects.filter(problem__contains="127.0.0.1").exists()
    eventually(lambda: not Reading.objects.filter(user=ADA).exists())
    assert set(Reading.objects.values_list("record_id", "user")) == {(ids[0], ""), (ids[1], BOB)}


def test_whatever_quotes_a_customer_is_in_the_access_log_under_their_id(shop):
    api = shop.api
    shop.model.respond(say("Heard."))
    first, second, third = (
        finished(api, tell(shop.caller, "room", str(number), f"From {user}", user=user))
        for number, user in enumerate([BOB, ADA, BOB])
    )
    api.put(f"/memory-stores/{shop.notes.id}/files/a.md?user=only-noted", {"text": "Hi"}, 201)

    def logged(path, **query):
        with pgtrigger.ignore("audit.Reading:only_forget_the_user"):
            Reading.objects.all().delete()
        assert shop.member.get(f"{shop.base}/{path}", query).status_code == 200
        return set(Reading.objects.values_list("user", flat=True))

    assert logged("executions") == {ADA, BOB}
    assert logged("sessions") == {BOB}
    assert logged("search/", q=f"from {ADA}") == {ADA}
    assert logged("search/", q="nobody said this") == set()
    assert logged(f"executions/{first['executionId']}/steps/1/request") == {BOB}
    assert logged(f"executions/{third['executionId']}/steps/1/request.json") == {ADA, BOB}
    for page in ["executions/customer", "executions/customer/export"]:
        assert logged(page, user=ADA) == {ADA}
        assert logged(page, user="only-noted") == {"only-noted"}
    erase_content(Execution.objects.filter(id=first["executionId"]))
    assert second["sessionId"] == first["sessionId"]
    assert logged("sessions") == {ADA, BOB}
