import threading

import pytest
from django.db.models import F

from executions.models import Execution, Session
from executions.tools import memory_access
from tests.peers.model import call, calls, say
from tests.plugins.work import Chat, finished, running_worker


class Notes:
    """A store with the file a.md, and an agent that has it."""

    def __init__(self, api, model, mode="read-write"):
        self.api, self.model = api, model
        self.id = api.post("/memory-stores", {"name": "Notes"}, 201)["id"]
        self.folder = f"/memory-stores/{self.id}/files"
        api.put(f"{self.folder}/a.md", {"text": "Old"}, 201)
        mount = {"memoryStoreId": self.id, "memoryStoreName": "Notes", "mode": mode}
        self.agent = api.create_agent(defaults={"resources": [mount]})

    def file(self):
        return self.api.get(f"{self.folder}/a.md")

    def chat(self):
        return Chat(self.api, self.agent)

    def errors(self, chat, *replies):
        """The error code of each call of one turn."""
        self.model.script(*replies, say("ok"))
        return [item["error"] and item["error"]["code"] for item in chat.turn()["toolTrace"]]


def read(path="a.md"):
    return call("memory_read", store="Notes", path=path)


def write(text, path="a.md"):
    return call("memory_write", store="Notes", path=path, text=text)


def delete(path="a.md"):
    return call("memory_delete", store="Notes", path=path)


STALE = "memory_file.revision_conflict"


@pytest.fixture
def notes(api, model, queue):
    return Notes(api, model)


def test_an_agent_writes_under_the_name_that_its_session_settled(api, model, notes, worker):
    chat = notes.chat()
    api.patch(f"/memory-stores/{notes.id}", {"name": "Renamed"})
    steps = [write("1", "/b/c.md"), write("22", "b/c.md"), read(), delete(), call("memory_list")]

    assert notes.errors(chat, *steps) == [None] * 5

    assert model.requests[-1].last == "Notes:\n- b/c.md (2 characters)"
    (file,) = api.get(notes.folder)["data"]
    assert (file["authorKind"], file["authorId"]) == ("agent", notes.agent["id"])
    assert file["executionId"] == Execution.objects.get().id


def test_what_a_session_has_seen_holds_across_turns_and_workers(model, notes):
    first, second = notes.chat(), notes.chat()
    with running_worker():
        assert notes.errors(first, write("Blind"), delete(), read()) == [STALE, STALE, None]
        assert notes.errors(second, read()) == [None]
    with running_worker():
        assert notes.errors(second, write("Second")) == [None]
        assert notes.errors(first, write("First"), delete()) == [STALE, STALE]
        assert "Read it again" in model.requests[-1].last
        assert notes.file()["text"] == "Second"
        assert notes.errors(first, read(), write("Second, First")) == [None, None]


def test_a_persons_edit_or_deletion_is_not_undone_unseen(api, notes, worker):
    chat = notes.chat()
    notes.errors(chat, read())
    api.put(f"{notes.folder}/a.md", notes.file() | {"text": "Corrected"})
    assert notes.errors(chat, calls(read(), write("In the same reply"))) == [None, STALE]
    api.call("DELETE", f"{notes.folder}/a.md", revision=notes.file()["revision"])
    errors = notes.errors(chat, write("Back"), read(), write("Anew"))
    assert errors == [STALE, "memory_file.not_found", None]


def test_of_sessions_that_write_at_once_exactly_one_wins(api, model, notes, worker):
    chats, together = [notes.chat() for _ in range(4)], threading.Event()
    for chat in chats:
        notes.errors(chat, read())
    model.script(*(calls(write(str(number)), hold=together) for number in range(4)))
    model.respond(say("ok"))
    asked = len(model.requests)
    turns = [chat.send() for chat in chats]
    model.wait_for_requests(asked + 4)
    together.set()

    winners = [turn for turn in turns if not finished(api, turn)["toolTrace"][0]["error"]]
    assert winners == [notes.file()["executionId"]]


def test_a_read_only_store_offers_no_way_to_write(api, model, worker):
    notes = Notes(api, model, "read-only")
    assert notes.errors(notes.chat(), read(), write("x")) == [None, "tool.not_available"]
    assert model.requests[0].tools == ["memory_list", "memory_read"]


def test_scratch_memory_shows_its_writes_and_changes_nothing_real(api, model, notes, worker):
    chat, before = notes.chat(), api.get(notes.folder)
    session = Session.objects.get()
    session.setup["scratchMemory"] = True
    session.save()
    steps = [write("New", "b.md"), read("b.md"), delete(), read(), call("memory_list")]

    assert notes.errors(chat, *steps) == [None, None, None, "memory_file.not_found", None]

    results = model.requests[-1].tool_results
    assert (results[1], results[4]) == ("New", "Notes:\n- b.md (3 characters)")
    assert api.get(notes.folder) == before


def test_a_worker_that_lost_its_lease_writes_nothing(model, notes, monkeypatch):
    done, change = threading.Event(), memory_access.Store.change

    def after_a_takeover(*arguments):
        Execution.objects.update(lease=F("lease") + 1000)
        try:
            change(*arguments)
        finally:
            done.set()

    monkeypatch.setattr(memory_access.Store, "change", after_a_takeover)
    model.script(read(), write("Too late"))
    with running_worker():
        notes.chat().send()
        assert done.wait(30)
    assert notes.file()["text"] == "Old"
