from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import strip_tags
from playwright.sync_api import expect

from agents.labels.actions.decisions import approve
from console.access.actor import Actor
from console.errors import Forbidden
from tests.plugins.browser import assert_accessible
from tests.threads import at_once


def words(response):
    return " ".join(strip_tags(response.text).split())


@pytest.fixture
def address(project, agent):
    return lambda name, *more: reverse(name, args=[project.id, agent["id"], *more])


@pytest.fixture
def review(project, asked):
    return reverse("labels:request", args=[project.id, asked["id"]])


def test_an_owner_sees_the_diff_and_approves(api, signed_in, label, asked, review):
    owner = signed_in("owner")
    assert "Model changed test/small became test/tiny" in words(owner.get(review))
    assert owner.post(review, {"decision": "approve"}).status_code == 302
    move = api.get(f"{label}/moves")["data"][0]
    assert (move["version"], move["requestId"]) == (3, asked["id"])
    assert (move["movedBy"], move["note"]) == ("owner@example.com", "Half the cost")


def test_rejecting_keeps_the_label_and_the_reason(api, signed_in, label, review):
    shown = signed_in().post(review, {"decision": "reject", "note": "Not yet"}, follow=True)
    assert "Rejected by owner@example.com" in words(shown)
    assert "Not yet" in words(shown)
    assert api.get(label)["version"] == 2


@pytest.mark.parametrize("role", ["editor", "support", "auditor"])
def test_no_other_role_decides(api, signed_in, label, review, role):
    member = signed_in(role)
    assert 'value="approve"' not in member.get(review).text
    for decision in ["approve", "reject", "withdraw"]:
        assert member.post(review, {"decision": decision}).status_code == 403


def test_an_owner_cannot_approve_their_own_request(api, signed_in, address, label):
    api.put(f"{label}/protection")
    owner = signed_in()
    sent = {"label": "production", "version": 3, "expected": 2}
    review = owner.post(address("labels:move"), sent)["Location"]
    assert "no other owner" in words(owner.get(review))
    assert owner.post(review, {"decision": "approve"}).status_code == 403
    assert api.get(label)["version"] == 2


def test_a_key_never_approves(api, asked):
    with pytest.raises(Forbidden):
        approve(actor=Actor.for_key(api.key), request_id=asked["id"])


def test_a_request_stays_stale_though_the_label_comes_back(api, signed_in, label, review):
    api.post(f"{label}/rollback")
    api.post(f"{label}/rollback")
    refused = signed_in().post(review, {"decision": "approve", "note": "Looks good"})
    assert refused.status_code == 422
    assert "production moved to v1" in words(refused)
    assert "Looks good" in words(refused)
    assert api.get(label)["version"] == 2


@pytest.mark.django_db(transaction=True)
def test_of_two_rival_requests_approved_at_once_one_moves(api, signed_in, project, label, asked):
    rivals = [asked, api.put(label, {"version": 1}, 202)]
    owners = [signed_in(email=f"owner{n}@example.com") for n in range(2)]
    reviews = [reverse("labels:request", args=[project.id, each["id"]]) for each in rivals]
    at_once(2, lambda n: owners[n].post(reviews[n], {"decision": "approve"}))
    statuses = [each["status"] for each in api.get("/label-requests", status="all")["data"]]
    assert sorted(statuses) == ["approved", "stale"]


def test_a_move_that_was_overtaken_shows_the_new_diff_and_keeps_the_note(signed_in, address, label):
    sent = {"label": "production", "version": 3, "expected": 1, "note": "Ship it"}
    refused = signed_in("editor").post(address("labels:move"), sent)
    assert refused.status_code == 422
    assert "moves from v2 to v3" in words(refused)
    assert 'value="Ship it"' in refused.text


@pytest.mark.parametrize(
    "fault", [{"label": "A b"}, {"label": "a\x00"}, {"version": "x"}, {"version": 10**30}]
)
def test_a_wrong_move_is_explained_beside_its_field(signed_in, address, fault):
    refused = signed_in().post(address("labels:move"), {"label": "new", "version": 1} | fault)
    assert (refused.status_code, list(refused.context["form"].errors)) == (422, list(fault))


def test_a_second_click_does_not_undo_a_rollback(api, signed_in, address, label):
    editor, button = signed_in("editor"), address("labels:roll_back", "production")
    assert [editor.post(button, {"expected": 2}).status_code for _ in range(2)] == [302, 409]
    assert api.get(label)["version"] == 1


@pytest.mark.parametrize(("days_ago", "answer"), [(0, "pointed at v2"), (2, "didn’t exist")])
def test_the_history_page_answers_for_a_date(signed_in, address, label, days_ago, answer):
    day = datetime.now(UTC).date() - timedelta(days=days_ago)
    page = signed_in("auditor").get(address("labels:history"), {"label": "production", "day": day})
    assert f"production {answer}." in words(page)


def test_the_agents_history_tells_of_labels(signed_in, address, asked):
    history = words(signed_in("auditor").get(address("agents:history")))
    assert "Moved production from v1 to v2" in history
    assert "Requested the move of production from v2 to v3" in history


def test_pending_requests_are_counted_listed_and_found(signed_in, project, asked, review):
    owner = signed_in()
    assert words(owner.get(reverse("sessions:count", args=[project.id]))) == "1"
    assert review in owner.get(reverse("sessions:waiting", args=[project.id])).text
    assert review in owner.get(reverse("labels:requests", args=[project.id])).text
    found = owner.get(reverse("search", args=[project.id]), {"q": asked["id"]}, follow=True)
    assert "Half the cost" in found.text


def test_dormant_headers_name_the_labels_that_use_them(api, signed_in, agent, url, address):
    server = {"name": "crm", "url": "https://crm.example", "headers": {"X-Key": "k"}}
    api.update_agent(api.update_agent(agent, mcpServers=[server]), mcpServers=[])
    api.put(f"{url}/labels/production", {"version": 4}, 201)
    assert "The label production is at v4" in words(signed_in().get(address("agents:servers")))


def test_the_agents_list_shows_labels_in_constant_queries(api, signed_in, project, label):
    owner, counts = signed_in(), []
    for _ in range(3):
        api.put(f"/agents/{api.create_agent()['id']}/labels/staging", {"version": 1}, 201)
        with CaptureQueriesContext(connection) as queries:
            assert "production · v2" in words(owner.get(reverse("agents:list", args=[project.id])))
        counts.append(len(queries))
    assert len(set(counts)) == 1


def test_from_request_through_approval_to_rollback(
    new_page, live_server, signed_in, address, api, label
):
    def window(role):
        page = new_page()
        cookies = signed_in(role).cookies.items()
        page.context.add_cookies(
            [{"name": name, "value": each.value, "url": live_server.url} for name, each in cookies]
        )
        page.goto(address("labels:list"))
        return page

    owner = window("owner")
    owner.get_by_label("More for production").click()
    owner.get_by_role("button", name="Protect").click()
    expect(owner.get_by_text("Protected", exact=True)).to_be_visible()

    editor = window("editor")
    editor.get_by_role("link", name="Request a move").click()
    editor.get_by_label("Label", exact=True).fill("staging")
    expect(editor.get_by_role("button", name="Set label")).to_be_visible()
    editor.get_by_label("Label", exact=True).fill("production")
    editor.get_by_label("Version", exact=True).select_option("1")
    expect(editor.get_by_text("from v2 to v1")).to_be_visible()
    editor.get_by_label("Version", exact=True).select_option("3")
    expect(editor.get_by_text("Model changed")).to_be_visible()
    assert_accessible(editor)
    editor.get_by_role("button", name="Request the move").click()
    expect(editor.get_by_text("Waiting for owner@example.com")).to_be_visible()

    owner.reload()
    assert_accessible(owner)
    owner.get_by_role("link", name="Review").click()
    expect(owner.get_by_text("Model changed")).to_be_visible()
    assert_accessible(owner)
    owner.get_by_role("button", name="Approve").click()
    expect(owner.get_by_text("Approved by owner@example.com")).to_be_visible()

    owner.goto(address("labels:list"))
    owner.get_by_role("button", name="Roll back to v2").click()
    expect(owner.get_by_text("Rolled production back to v2")).to_be_visible()
    assert [move["version"] for move in api.get(f"{label}/moves")["data"]] == [2, 3, 2, 1]


def test_a_second_asker_joins_the_request_and_cannot_approve_it(
    api, signed_in, project, agent, asked
):
    owner = signed_in("owner")
    move = {"label": "production", "version": 3, "expected": 2, "note": "Support wants it"}
    for _ in range(2):
        page = owner.post(reverse("labels:move", args=[project.id, agent["id"]]), move).url
    joined = api.get(f"/label-requests/{asked['id']}")
    assert joined["note"] == "Half the cost"
    assert joined["alsoAsked"] == [{"name": "owner@example.com", "note": "Support wants it"}]
    assert "Support wants it" in owner.get(page).text
    assert owner.post(page, {"decision": "approve"}).status_code == 403
