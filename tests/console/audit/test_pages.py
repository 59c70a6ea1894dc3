import csv
import io
import json

import pgtrigger
import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from console.access.actions.invitations import invite
from console.access.actions.keys import create_key
from console.access.actor import Actor
from console.audit import export, pages
from console.audit.models import Chain, Entry
from tests.plugins.access import Api, add_member

HTMX = {"HX-Request": "true"}


@pytest.fixture
def auditor(signed_in):
    return signed_in("auditor")


@pytest.fixture
def log(project):
    return f"/p/{project.id}/audit/"


def actions(page):
    return [entry.action for entry, *_ in page.context["page"].data]


def test_filters_narrow_the_log_and_include_both_days(auditor, api, log):
    api.create_agent()
    today = timezone.now().date()
    found = auditor.get(log, {"action": "agent", "since": today, "until": today})
    assert actions(found) == ["agent.created"]
    assert "key.created" in found.context["actions"]
    assert actions(auditor.get(log, {"until": "2020-01-01"})) == []
    assert "Enter a valid date" in auditor.get(log, {"since": "soon"}).text


def test_a_target_without_a_page_leads_to_its_entries(auditor, api, log):
    assert actions(auditor.get(f"{log}targets/{api.key.id}/", follow=True)) == ["key.created"]


def test_a_project_sees_only_its_members_sign_ins(auditor, log, other_project):
    add_member(other_project, "editor")
    for email in ["auditor@example.com", "editor@example.com", "nobody@example.com"]:
        Client().post("/accounts/login/", {"login": email, "password": "a guess"})
    assert "Every change to this project" not in auditor.get(f"{log}sign-ins/").text
    shown = auditor.get(f"{log}sign-ins/").context["page"].data
    assert [entry.actor_name for entry, *_ in shown] == ["auditor@example.com"]


def test_checking_all_finds_an_old_entry_that_was_altered(auditor, api, log, monkeypatch):
    monkeypatch.setattr(pages, "ENTRIES_PER_CHECK", 1)

    def check(**query):
        return auditor.get(f"{log}chain/", query, headers=HTMX).text

    assert "The chain is intact" in check(after=2)
    with pgtrigger.ignore(*(trigger.get_uri(Entry) for trigger in Entry._meta.triggers)):
        Entry.objects.filter(number=2).update(actor_name="Someone else")
    assert "The newest 1 of 3 entries are intact" in check()
    assert "?after=1" in check(after=0)
    assert "entry 2 was altered" in check(after=1)


def test_json_lines_carry_the_head_and_every_entry(auditor, api, project, log, monkeypatch):
    monkeypatch.setattr(export, "BATCH_SIZE", 2)
    api.create_agent(name="Ação 日本語")
    text = auditor.get(f"{log}export.jsonl").getvalue().decode()
    head, *entries = map(json.loads, text.splitlines())
    assert [entry["number"] for entry in entries] == [1, 2, 3, 4]
    assert head["mac"] == entries[-1]["mac"] == Chain.objects.get(id=project.id).head
    assert "Ação 日本語" in text


def test_csv_carries_the_head_and_no_formula(auditor, api, project, log):
    api.create_agent(name="=1+1")
    text = auditor.get(f"{log}export.csv", {"action": "agent"}).getvalue().decode("utf-8-sig")
    head, entry = csv.DictReader(io.StringIO(text))
    assert (head["type"], head["mac"]) == ("head", Chain.objects.get(id=project.id).head)
    assert entry["target_name"] == "'=1+1"


def test_the_admin_shows_only_audited_projects(auditor, api, other_project):
    Api(other_project, service="their-service")
    add_member(other_project, "editor", "auditor@example.com")
    auditor.force_login(api.project.members.get().user)
    listing = auditor.get("/admin/audit/entry/").text
    assert "tests (key" in listing
    assert "their-service" not in listing
    theirs = Entry.objects.filter(chain=other_project.id).first()
    assert auditor.get(f"/admin/audit/entry/{theirs.pk}/change/").status_code == 302


def test_the_admin_changes_nothing(auditor):
    entry = f"/admin/audit/entry/{Entry.objects.first().pk}"
    assert auditor.get(f"{entry}/change/").status_code == 200
    for path in [f"{entry}/change/", f"{entry}/delete/", "/admin/audit/entry/add/"]:
        assert auditor.post(path, {"post": "yes"}).status_code == 403


def test_the_admin_is_entered_through_the_consoles_sign_in(client, signed_in):
    assert client.get("/admin/", follow=True).request["PATH_INFO"] == "/accounts/login/"
    assert signed_in("editor").get("/admin/", follow=True).status_code == 403


def test_a_whole_address_finds_one_person(auditor, project, log):
    for email in ["ann@example.com", "joann@example.com"]:
        add_member(project, "editor", email)
        Client().post("/accounts/login/", {"login": email, "password": "a guess"})

    def found(who):
        page = auditor.get(f"{log}sign-ins/", {"actor": who})
        return [entry.actor_name for entry, _ in page.context["page"].data]

    assert found("Ann@example.com") == ["ann@example.com"]
    assert found("ann@") == ["joann@example.com", "ann@example.com"]
    assert '<option value="joann@example.com">' in auditor.get(log).text


def test_removing_an_owner_leaves_a_record_and_their_other_projects(
    signed_in, project, other_project, log
):
    owner = signed_in("owner")
    leaver = Client()
    user = add_member(project, "owner", "ann@example.com").user
    add_member(other_project, "editor", user.email)
    user.refresh_from_db()
    leaver.force_login(user)
    ann = Actor.for_member(project.members.get(user=user), None)
    invite(actor=ann, email="new@example.com", role="editor")
    create_key(actor=ann, service="billing", role="service")
    guess = {"login": user.email, "password": "a guess"}
    Client().post("/accounts/login/", guess)

    url = reverse("access:remove_member", args=[project.id, user.id])
    dialog = owner.get(url).text
    assert "billing (key" in dialog
    assert "new@example.com" in dialog
    owner.post(url)
    Client().post("/accounts/login/", guess)

    assert actions(owner.get(log))[:2] == ["member.removed", "invitation.revoked"]
    assert actions(owner.get(f"{log}sign-ins/", {"actor": user.email})) == ["sign_in.refused"]
    assert leaver.get(log).status_code == 404
    assert leaver.get(reverse("agents:list", args=[other_project.id])).status_code == 200
