import pytest
from django.db import DatabaseError, transaction
from django.utils import timezone

from console.access.actor import Actor
from console.audit.models import Reading
from console.audit.readings import forget_user, log_reading
from executions.models import Execution
from tests.plugins.access import Api
from tests.plugins.work import Chat


def test_the_access_log_forgets_a_user_and_nothing_else(api, project):
    read = Execution(project=project, user="visitor-1")
    for _ in range(2):
        log_reading(Actor.for_key(api.key), [read, read])
    for change in [{"reader_name": "Nobody"}, {"user": "visitor-2"}, {"user": "", "address": "x"}]:
        with pytest.raises(DatabaseError), transaction.atomic():
            Reading.objects.update(**change)
    with pytest.raises(DatabaseError), transaction.atomic():
        Reading.objects.all().delete()

    forget_user(project, "visitor-1")

    kept = Reading.objects.values_list("reader_id", "record_type", "record_id", "user")
    assert list(kept) == [(api.key.id, "execution", read.id, "")]


def test_the_log_tells_who_read_about_whom_and_leaves_services_and_auditors_out(
    api, project, signed_in, model, other_project
):
    service, auditor = Api(project, "service"), Api(project, "auditor")
    support, base = signed_in("support"), f"/p/{project.id}"
    agent = api.create_agent()
    first, second = (Chat(service, agent, user=user) for user in ["<ann>", "bob"])
    turn = first.send()
    for reader in [service, auditor, api, api]:
        reader.get(f"/executions/{turn}")
    api.get("/executions")
    support.get(f"{base}{first.path}")
    support.get(f"{base}{second.path}")

    def logged(**filters):
        rows = auditor.get("/access-log", **filters)["data"]
        return [(row["reader"]["name"], row["record"]["id"], row["user"]) for row in rows]

    of_ann = [("support@example.com", first.id, "<ann>"), (str(api.key), turn, "<ann>")]
    assert logged() == [("support@example.com", second.id, "bob"), *of_ann]
    assert logged(user="<ann>") == of_ann
    assert logged(reader=api.key.id) == logged(recordId=turn) == of_ann[1:]
    assert logged(since=timezone.now().isoformat()) != logged(until="2020-01-01T00:00:00Z") == []
    assert Api(other_project).get("/access-log")["data"] == []
    page = signed_in("auditor").get(f"{base}/audit/access/", {"user": "<ann>"}).text
    assert ("&lt;ann&gt;</a>" in page, second.id in page) == (True, False)


def test_a_memory_file_and_a_stream_are_readings_too(api, model):
    store = api.post("/memory-stores", {"name": "Notes"}, 201)["id"]
    file = f"/memory-stores/{store}/files/likes.md"
    api.call("PUT", file, {"text": "Green"}, 201, user="ann")
    api.get(file, user="ann")
    chat = Chat(api, api.create_agent(), user="bob")
    api.request("GET", f"{chat.path}/events")

    rows = api.get("/access-log")["data"]

    found = [(row["record"]["type"], row["user"]) for row in rows]
    assert found == [("session", "bob"), ("memory_file", "ann")]
