import threading

import pytest
from django.contrib.sessions.models import Session as SignIn
from playwright.sync_api import expect

from tests.peers.model import call, calls, say
from tests.plugins.access import PASSWORD, add_member
from tests.plugins.browser import assert_accessible
from tests.plugins.work import Chat, eventually

pytestmark = pytest.mark.usefixtures("worker")
expect.set_options(timeout=15_000)


def sign_in(page):
    page.get_by_label("Email").fill("owner@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


@pytest.fixture
def visit(page, project):
    add_member(project)

    def sign_in_at(path):
        page.goto(f"/p/{project.id}{path}")
        sign_in(page)
        page.wait_for_url(f"**{path}")

    return sign_in_at


def message_box(page):
    return page.get_by_role("textbox", name="Message")


def send(page, text):
    message_box(page).fill(text)
    message_box(page).press("Enter")
    expect(page.locator(".message.user").last).to_contain_text(text)


def test_a_reply_streams_in_and_leaves_the_reader_alone(page, visit, model, tooled):
    resume = threading.Event()
    model.script(
        call("srv__echo", text="ping"), say("Half **and whole**", pause=resume), say("Next")
    )
    visit(f"/agents/{tooled('echo')['id']}/try")
    assert_accessible(page)
    send(page, "Hello")
    expect(page.locator(".prose")).to_have_text("Half")
    send(page, "Queued")
    expect(page.get_by_text("Waiting for the turn before it")).to_be_visible()
    page.locator(".call summary").click()
    message_box(page).press_sequentially("Half")
    message_box(page).press("Shift+Enter")
    message_box(page).press_sequentially("typed")
    assert_accessible(page)

    resume.set()

    expect(page.locator(".prose")).to_have_text(["Half and whole", "Next"])
    expect(page.locator("#controls")).to_have_text("Idle")
    expect(page.locator(".call pre").last).to_be_visible()
    expect(message_box(page)).to_be_focused()
    expect(message_box(page)).to_have_value("Half\ntyped")
    assert page.locator("#seen").get_attribute("hx-trigger") is None
    live = page.locator("#turns").inner_text()
    page.reload()
    page.locator(".call summary").click()
    assert page.locator("#turns").inner_text() == live


def test_calls_are_allowed_and_denied_in_place(page, visit, api, model, tools, tooled):
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    asked = [call("srv__increment"), call("srv__echo", text="a"), call("srv__echo", text="b")]
    model.script(calls(*asked), say("Understood."))
    chat = Chat(api, tooled())
    visit(chat.path)
    send(page, "Go")
    cards, reason = page.get_by_role("article"), page.get_by_label("Reason").first
    expect(cards).to_have_count(3)
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    reason.fill("Not on")
    chat.confirm(chat.pending()[2])
    expect(cards).to_have_count(2)
    page.keyboard.type(" Fridays\n")
    expect(cards).to_have_count(1)
    page.get_by_role("button", name="Allow").click()

    expect(page.locator(".prose")).to_have_text("Understood.")
    assert "Not on Fridays" in model.requests[1].tool_results[0]
    assert [each.name for each in tools.calls] == ["echo", "echo"]


def test_waiting_is_live_and_keeps_a_half_typed_reason(page, visit, api, model, tools, tooled):
    model.script(call("srv__echo", text="first"), call("srv__echo", text="second"), say("Fine."))
    agent = tooled()
    Chat(api, agent, message="Go").pending()
    visit("/waiting")
    page.get_by_label("Reason").fill("Too")
    Chat(api, agent, message="Go")
    expect(page.locator("article pre")).to_contain_text(["first", "second"])
    assert_accessible(page)

    page.keyboard.type(" risky\n")

    expect(page.locator("article pre")).to_contain_text(["second"])
    expect(page.get_by_role("link", name="Waiting 1")).to_be_visible()
    assert "Too risky" in model.wait_for_requests(3).tool_results[0]


def test_stopping_keeps_the_words_so_far_and_typing_outlives_failures(page, visit, api, model):
    resume = threading.Event()
    model.script(say("Half and more", pause=resume))
    chat = Chat(api, api.create_agent(), message="Go")
    visit(chat.path)
    expect(page.locator(".prose")).to_have_text("Half")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Interrupted by owner@example.com")).to_be_visible()
    expect(page.locator(".prose")).to_have_text("Half")
    resume.set()

    SignIn.objects.all().delete()
    message_box(page).fill("Precious")
    message_box(page).press("Enter")
    sign_in(page)
    expect(message_box(page)).to_have_value("Precious")

    page.route("**/send", lambda route: route.abort())
    message_box(page).press("Enter")
    expect(page.get_by_text("The server didn't answer")).to_be_visible()
    expect(message_box(page)).to_have_value("Precious")


def test_news_follows_the_end_but_keeps_a_readers_scroll_and_selection(page, visit, api, model):
    resume, lines = threading.Event(), "\n\n".join(f"Line {number}." for number in range(60))
    model.script(say(lines), say(f"Half {lines} End.", pause=resume))
    chat = Chat(api, api.create_agent())
    chat.turn()
    visit(chat.path)
    send(page, "More")
    writing, earlier = page.locator("[data-writing]"), page.get_by_text("Line 20.").first
    expect(writing).to_be_in_viewport()
    writing.select_text()
    earlier.scroll_into_view_if_needed()
    place = earlier.bounding_box()

    resume.set()
    eventually(lambda: chat.get()["status"] == "idle")
    page.evaluate("htmx.trigger(document.body, 'work-changed')")
    expect(page.locator("#controls")).to_have_text("Idle")
    assert page.evaluate("getSelection().toString().trim()") == "Half"
    page.evaluate("getSelection().empty()")

    expect(page.locator(".prose").last).to_contain_text("End.")
    assert earlier.bounding_box() == pytest.approx(place, abs=1)


def test_a_chat_starts_with_the_chosen_version_environment_and_vaults(page, visit, api, model):
    model.script(say("Hi"))
    staging = api.post("/environments", {"name": "Staging"}, 201)
    vault = api.post("/vaults", {"name": "Keys"}, 201)
    agent = api.update_agent(api.create_agent(system="Older prompt"), system="Newer prompt")
    visit(f"/agents/{agent['id']}/try")
    page.get_by_text("Environment, vaults and memory").click()
    page.get_by_label("Environment", exact=True).select_option("Staging")
    page.locator("label:has([name=vault_ids][value=chosen])").click()
    page.get_by_label("Keys").check()
    page.get_by_label("Version").select_option("1")
    expect(page.get_by_text("Older prompt")).to_be_visible()
    assert page.url.endswith("?version=1")
    assert_accessible(page)

    send(page, "Hello")

    [session] = api.get("/sessions")["data"]
    assert (session["environmentId"], session["vaultIds"]) == (staging["id"], [vault["id"]])
    assert session["agentVersion"] == 1
    expect(page.locator("#brief")).to_contain_text("Staging")
    expect(message_box(page)).to_have_value("")
    page.go_back()
    expect(page.get_by_label("Version")).to_have_value("1")
    expect(message_box(page)).to_have_value("")
