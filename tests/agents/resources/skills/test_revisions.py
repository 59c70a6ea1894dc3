import pytest
from django.db import DatabaseError, transaction

from agents.resources.skills.models import SkillRevision, SkillText
from tests.plugins.skills import EXAMPLE, FILES, SKILL, files_of, upload, zipped


@pytest.fixture
def skill(api):
    return upload(api, zipped(FILES))


@pytest.fixture
def one(skill):
    return f"/skills/{skill['id']}"


def test_a_save_that_changes_nothing_adds_no_revision(api, skill, one):
    assert api.patch(one, skill) == skill
    again = upload(api, zipped(FILES | {"logo.png": b"\0"}), f"{one}/revisions", 200)
    assert again["revision"] == 1
    assert "logo.png" in again["warnings"][0]
    assert len(api.get("/audit", target=skill["id"])["data"]) == 1


def test_old_revisions_stay_as_they_were_and_can_be_restored(api, skill, one):
    renamed = SKILL.replace("refund-policy", "refunds")
    files = {"examples/late.md": None, "new.md": "New"}
    assert api.patch(one, {"text": renamed, "files": files, "note": "Why"})["name"] == "refunds"
    assert api.get(f"{one}/revisions/1/files/examples/late.md")["text"] == EXAMPLE
    assert api.refused("GET", f"{one}/revisions/2/files/examples/late.md")["status"] == 404
    restored = api.post(f"{one}/revisions/1/restore", {"revision": 2})
    assert (restored["name"], files_of(api, restored)) == ("refund-policy", FILES)
    third, second, _ = api.get(f"{one}/revisions")["data"]
    assert (third["note"], second["note"]) == ("Restored from revision 1", "Why")
    assert second["changedPaths"] == ["SKILL.md", "examples/late.md", "new.md"]


def test_the_database_refuses_to_change_a_revision(skill):
    for model, change in [(SkillRevision, {"note": "x"}), (SkillText, {"text": "x"})]:
        with pytest.raises(DatabaseError), transaction.atomic():
            model.objects.update(**change)


def test_a_stale_save_is_refused_only_for_a_file_that_changed_meanwhile(api, one):
    api.patch(one, {"text": SKILL + "Theirs", "revision": 1})
    refusal = api.refused("PATCH", one, {"text": SKILL + "Mine", "revision": 1})
    assert (refusal["code"], refusal["context"]) == (
        "skill.revision_conflict",
        {"currentRevision": 2},
    )
    saved = api.patch(one, {"files": {"examples/late.md": "Mine"}, "revision": 1})
    assert files_of(api, saved) == {"SKILL.md": SKILL + "Theirs", "examples/late.md": "Mine"}


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ({"name": "other", "files": {"a.md": "x"}}, "name"),
        ({"files": {"SKILL.md": None}}, "files"),
        ({"files": {"../a.md": "x"}}, "files.../a.md"),
    ],
)
def test_a_refused_edit_changes_nothing(api, skill, one, body, path):
    assert api.refused("PATCH", one, body)["paths"] == [path]
    assert api.get(one) == skill


def test_archiving_a_skill_fails_the_restore_and_duplicate_of_what_used_it(api, skill, one):
    keeps = api.create_agent(skills=[skill["id"]])
    dropped = api.update_agent(api.create_agent(skills=[skill["id"]]), skills=[])
    assert [agent["id"] for agent in api.get(f"{one}/agents")["data"]] == [keeps["id"]]
    api.delete(one)
    restore = api.refused("POST", f"/agents/{dropped['id']}/versions/1/restore", {"version": 2})
    duplicate = api.refused("POST", f"/agents/{keeps['id']}/duplicate", {})
    assert (restore["code"], duplicate["code"]) == (
        "agent.restore_invalid",
        "agent.duplicate_invalid",
    )
    assert restore["context"]["cause"] == duplicate["context"]["cause"] == "agent.invalid_skill"
    assert api.refused("PATCH", one, {"text": SKILL + "x"})["code"] == "skill.archived"
