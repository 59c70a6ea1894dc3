import pytest
from django.urls import reverse
from playwright.sync_api import expect

from agents.mcp.headers import header_place
from tests.plugins.access import PASSWORD
from tests.plugins.browser import assert_accessible
from tests.plugins.work import eventually

URL = "https://crm.example.com/mcp"
PROMPT = "one\ntwo\nthree\nfour\nfive"


@pytest.fixture
def agent(api, live_server):
    return api.create_agent(system=PROMPT, tools=["web_fetch"])


@pytest.fixture
def window(page, project, agent, signed_in, live_server):
    """Opens the editor in another window of one browser."""
    session = signed_in("editor").cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])

    def open_window(query=""):
        opened = page.context.new_page()
        opened.goto(reverse("agents:edit", args=[project.id, agent["id"]]) + query)
        return ready(opened)

    return open_window


def ready(page):
    page.wait_for_selector("#editor[data-ready]")
    return page


def prompt(page):
    return page.get_by_label("System prompt", exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def publish(page):
    press(page, "Publish")
    page.wait_for_url(lambda url: "/edit" not in url)


def add_server(page, secret):
    page.get_by_role("heading", name="MCP servers").click()
    press(page, "Add a server")
    expect(page.locator("#section-servers").get_by_label("Name")).to_be_focused()
    page.keyboard.type("crm")
    page.get_by_label("URL").fill(URL)
    press(page, "Add a header")
    page.get_by_label("Header", exact=True).fill("X-Token")
    page.get_by_label("Value", exact=True).fill(secret)


def test_a_draft_outlasts_a_reload_and_a_sign_in_without_its_secret(window):
    page = window()
    page.on("dialog", lambda leaving: leaving.accept())
    add_server(page, "planted-value")
    prompt(page).fill("\n  Long typing")
    page.reload()
    expect(page.get_by_text("typing was restored")).to_be_visible()
    expect(page.get_by_label("Header", exact=True)).to_have_value("X-Token")
    assert "planted-value" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    expect(page.get_by_text("Draft saved")).to_be_visible(timeout=15_000)
    page.wait_for_selector("#variables", state="attached")
    page.context.clear_cookies(name="sessionid")
    press(ready(page), "Review and publish")
    page.locator("[name=login]").fill("editor@example.com")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(prompt(ready(page))).to_have_value("\n  Long typing")

    press(page, "Discard draft")
    page.get_by_role("alertdialog").get_by_role("button", name="Discard draft").click()
    expect(prompt(page)).to_have_value(PROMPT)
    expect(ready(page).get_by_text("typing was restored")).to_have_count(0)


def test_signing_out_asks_and_then_erases_the_drafts_of_every_window(window):
    other, page = window(), window()
    for each in (other, page):
        each.locator("#id_model").fill("Private typing")
        expect(each.get_by_text("Not saved. General: Write it as")).to_be_visible()
    page.locator(".sidebar-bottom summary").click()
    expect(page.get_by_role("link", name="Change password")).to_be_visible()
    page.evaluate("localStorage.setItem('draft:user_another', '[]')")
    press(page, "Sign out")
    question = page.get_by_role("alertdialog")
    expect(question).to_contain_text("erases 2 unsaved drafts")
    question.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/accounts/login/")
    expect(other.get_by_text("You have signed out.")).to_be_visible()
    assert page.evaluate("Object.keys(localStorage)") == ["draft:user_another"]


def test_a_typed_secret_outlasts_errors_and_a_merge_and_is_never_sent_back(api, agent, window):
    page = window()
    answers = []
    page.on("requestfinished", lambda request: answers.append(request.response()))
    add_server(page, "planted-value")
    model = page.locator("#id_model")
    model.fill("no slash")
    page.keyboard.press("Control+s")
    expect(page.locator("#settings").get_by_text("Write it as provider/model")).to_be_visible()
    expect(model).to_be_focused()
    for closed in page.locator("#settings details:not([open]) > summary").element_handles():
        closed.click()
    assert_accessible(page)

    model.fill("test/big")
    api.update_agent(agent, description="Theirs")
    page.keyboard.press("Control+s")
    expect(page.get_by_text("New secret values")).to_be_visible()
    assert_accessible(page)
    assert not any("planted-value" in answer.text() for answer in answers)
    publish(page)
    assert header_place(agent["id"], "crm", URL).unseal() == {"X-Token": "planted-value"}
    expect(window().locator("#discard")).to_be_hidden()


def test_two_windows_keep_their_own_drafts_and_merge(api, agent, window):
    first = window()
    prompt(first).fill("ONE\ntwo\nfirst\nfour\nfive")
    expect(first.get_by_text("Draft saved")).to_be_visible()
    second = window("?draft=new")
    expect(prompt(second)).to_have_value(PROMPT)
    prompt(second).fill("one\ntwo\nsecond\nfour\nFIVE")
    press(first, "Review and publish")
    publish(first)

    second.reload()
    expect(prompt(ready(second))).to_have_value("one\ntwo\nsecond\nfour\nFIVE")
    press(ready(second), "Review and publish")
    second.get_by_label("Edit", exact=True).check()
    second.get_by_label("Your wording").fill("agreed")
    assert_accessible(second)
    press(second, "Review the merge")
    publish(second)
    assert api.get(f"/agents/{agent['id']}")["system"] == "ONE\ntwo\nagreed\nfour\nFIVE"


def test_a_reload_that_overtakes_the_first_save_finds_its_draft(window):
    page = window("?draft=new")
    prompt(page).fill("Typed")
    expect(page.get_by_text("Draft saved")).to_be_visible()
    page.evaluate("history.replaceState(null, '', '?draft=new')")  # As it was before the answer.
    page.reload()
    expect(prompt(ready(page))).to_have_value("Typed")


def test_a_browser_with_no_room_for_the_draft_says_so(window):
    page = window()
    page.evaluate("""() => {
        for (let size = 2 ** 23; size > 8; size /= 2) {
            try { localStorage.setItem(size, "x".repeat(size)); } catch {}
        }
    }""")
    page.locator("#id_model").fill("Not yet a model")
    expect(page.get_by_text("no room to keep what isn’t saved")).to_be_visible()


def test_the_browser_keeps_typing_only_until_the_server_has_it(api, agent, window):
    page = window()
    page.context.set_offline(True)
    prompt(page).fill("Typed on a train")
    expect(page.get_by_text("The server can’t be reached")).to_be_visible()
    assert "Typed on a train" in page.evaluate("JSON.stringify(localStorage)")
    page.close()
    page.context.set_offline(False)

    page = window()
    expect(page.get_by_text("Draft saved")).to_be_visible()
    [draft] = api.get(f"/agents/{agent['id']}/drafts")["data"]
    assert draft["system"] == "Typed on a train"
    assert page.url.endswith(f"?draft={draft['id']}")
    assert page.evaluate("localStorage.length") == 0


def test_a_colleagues_change_appears_without_moving_the_caret(api, agent, window):
    draft = api.post(f"/agents/{agent['id']}/drafts", {}, 201)
    path = f"/agents/{agent['id']}/drafts/{draft['id']}"
    page = window(f"?draft={draft['id']}")
    prompt(page).press("Control+End")
    api.patch(path, {"revision": 1, "system": f"zero\n{PROMPT}"})
    expect(prompt(page)).to_have_value(f"zero\n{PROMPT}", timeout=15_000)
    page.keyboard.type(" and six")
    eventually(lambda: api.get(path)["system"] == f"zero\n{PROMPT} and six")
