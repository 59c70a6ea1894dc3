import pytest

from agents.resources.memory import files
from tests.plugins.access import Api


@pytest.fixture
def store(api):
    return api.post("/memory-stores", {"name": "Notes"}, 201)


@pytest.fixture
def folder(store):
    return f"/memory-stores/{store['id']}/files"


def test_files_are_written_listed_and_deleted_with_entries_that_hold_no_text(api, store, folder):
    first = api.put(f"{folder}/people/ação.md", {"text": "private\r\n"}, 201)
    assert (first["authorKind"], first["authorId"], first["length"]) == ("key", api.key.id, 9)
    assert (
        api.get(f"{folder}/people/ação.md") == api.put(f"{folder}/people/ação.md", first) == first
    )
    api.put(f"{folder}/a.md", {"text": ""}, 201)
    page = api.get(folder, limit=1)
    rest = api.get(folder, limit=1, cursor=page["nextCursor"])
    assert [file["path"] for file in page["data"] + rest["data"]] == ["a.md", "people/ação.md"]
    api.call("DELETE", f"{folder}/people/ação.md", revision=first["revision"])
    assert api.get(f"/memory-stores/{store['id']}")["fileCount"] == 1
    entries = api.get("/audit", target=store["id"])["data"]
    deeds = [entry["action"].removeprefix("memory_store.") for entry in entries]
    assert deeds == ["file_deleted", "file_written", "file_written", "created"]
    assert "private" not in str(entries)


def test_nothing_is_replaced_or_deleted_without_its_current_revision(api, folder):
    one = f"{folder}/a.md"
    stale = api.put(one, {"text": "First"}, 201)["revision"]
    api.call("DELETE", one, revision=stale)
    assert api.refused("PUT", one, {"text": "Mine", "revision": stale})["status"] == 409
    current = api.put(one, {"text": "Made again"}, 201)
    for lock in [{}, {"revision": stale}]:
        for refusal in [
            api.refused("PUT", one, {"text": "Mine"} | lock),
            api.refused("DELETE", one, **lock),
        ]:
            assert refusal["code"] == "memory_file.revision_conflict"
            assert refusal["context"] == {"currentRevision": current["revision"]}
    assert api.get(one) == current


def test_limits_are_refused_with_their_cause(api, folder, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILES", 1)
    assert "50,001" in api.refused("PUT", f"{folder}/a", {"text": "x" * 50_001})["message"]
    for path in ["a/../b", "a/", "x" * 257]:
        assert api.refused("PUT", f"{folder}/{path}", {"text": "x"})["paths"] == ["path"]
    first = api.put(f"{folder}/a", {"text": "x" * 50_000}, 201)
    assert api.refused("PUT", f"{folder}/b", {"text": "x"})["code"] == "memory_store.full"
    api.put(f"{folder}/a", first | {"text": "Shorter"})


def test_files_are_closed_to_auditors(api, project, store, folder, signed_in):
    api.put(f"{folder}/private.md", {"text": "x"}, 201)
    auditor, page = Api(project, "auditor"), f"/p/{project.id}/memory-stores/{store['id']}"
    for path in [folder, f"{folder}/private.md"]:
        assert auditor.refused("GET", path)["status"] == 403
        Api(project, "support").get(path)
    member = signed_in("auditor")
    assert "private.md" not in member.get(page).text
    assert "private.md" not in member.get(page, headers={"HX-Target": "files"}).text
    assert member.get(f"{page}/file?path=private.md").status_code == 403


def test_an_agent_saves_the_real_name_and_needs_the_store_to_be_restored(api, store):
    mount = {"memoryStoreId": store["id"], "memoryStoreName": "Wrong", "mode": "read-only"}
    keeps = api.create_agent(defaults={"resources": [mount]})
    assert keeps["defaults"]["resources"][0]["memoryStoreName"] == "Notes"
    dropped = api.update_agent(api.create_agent(defaults=keeps["defaults"]), defaults=None)
    api.delete(f"/memory-stores/{store['id']}")
    restore = api.refused("POST", f"/agents/{dropped['id']}/versions/1/restore", {"version": 2})
    duplicate = api.refused("POST", f"/agents/{keeps['id']}/duplicate", {})
    causes = {refusal["context"]["cause"] for refusal in (restore, duplicate)}
    assert causes == {"agent.invalid_memory_store"}
