import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.plugins.access import PASSWORD, Api, add_member


@pytest.fixture
def visit(page, project):
    add_member(project)
    page.on("dialog", lambda question: question.accept())
    page.goto("/accounts/login/")
    page.get_by_label("Email").fill("owner@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    page.wait_for_url("**/p/**")
    return lambda path: page.goto(f"/p/{project.id}/{path}")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_form_is_done_once_after_a_lost_answer_and_outlasts_a_reload(page, visit, api):
    visit("environments/new")
    page.locator("#id_name").fill("Staging")
    press(page, "Add a variable")
    page.keyboard.type("city")
    page.reload()
    expect(page.locator(".entry input[type=text]").last).to_have_value("city")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/environments/new", lose_the_answer, times=1)
    press(page, "Save")
    expect(page.get_by_text("The server didn't answer")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_text("Saved “Staging”")).to_be_visible()
    assert [each["name"] for each in api.get("/environments")["data"]] == ["Staging"]


def test_escape_keeps_a_dialogs_typing_and_cancel_drops_it(page, visit):
    visit("members/")
    for leave, kept in [
        (lambda: page.keyboard.press("Escape"), "a@b"),
        (lambda: press(page, "Cancel"), ""),
    ]:
        if not page.locator("#modal").is_visible():
            page.get_by_role("link", name="Invite").click()
        page.get_by_label("Email").fill("a@b")
        leave()
        expect(page.locator("#dialog")).to_be_empty()
        page.get_by_role("link", name="Invite").click()
        expect(page.get_by_label("Email")).to_have_value(kept)


def test_a_schemas_fields_go_along_to_json(page, visit):
    visit("profiles/-/new")
    page.get_by_text("Fields", exact=True).click()
    page.locator(".schema-rows").get_by_label("Name").fill("urgency")
    page.locator("[data-schema] .segmented").get_by_text("JSON Schema").click()
    page.wait_for_function(
        "() => document.querySelector('[data-schema] textarea').value.includes('urgency')"
    )


def test_try_it_keeps_its_choices_and_what_is_typed_while_it_starts(page, visit, api):
    staging = api.post("/environments", {"name": "Staging"}, 201)["id"]
    visit(f"agents/{api.create_agent()['id']}/try")
    page.get_by_text("Environment, vaults and memory").click()
    page.locator("[name=environment_id]").select_option(staging)
    page.reload()
    expect(page.locator("[name=environment_id]")).to_have_value(staging)

    held = []
    page.route("**/try", lambda route: held.append(route), times=1)
    page.locator("#message").fill("Hello")
    page.keyboard.press("Enter")
    page.keyboard.type("And more")
    held[0].continue_()
    page.wait_for_url("**/try?session=*")
    expect(page.locator("#message")).to_have_value("And more")


def test_a_double_click_on_stop_stops_one_turn(page, visit, api):
    session = api.post("/sessions", {"agentId": api.create_agent()["id"]}, 201)["id"]
    first, second = (
        api.post(f"/sessions/{session}/messages", {"text": text}, 202)["executionId"]
        for text in "ab"
    )
    visit(f"sessions/{session}")
    page.locator("#stop").dblclick()
    expect(page.locator("#stop")).to_have_attribute("value", second)
    api.post(f"/sessions/{session}/interrupt", {"executionId": first})
    assert api.get(f"/executions/{first}")["status"] == "CANCELLED"
    assert api.get(f"/executions/{second}")["status"] != "CANCELLED"


def test_no_key_chooses_between_approve_and_reject(page, visit, api, project):
    label = f"/agents/{api.update_agent(api.create_agent(), system='Two')['id']}/labels/production"
    api.put(label, {"version": 1}, 201)
    api.put(f"{label}/protection")
    asked = Api(project, "editor").put(label, {"version": 2}, 202)["id"]
    page.goto(reverse("labels:request", args=[project.id, asked]))
    page.get_by_label("Note").fill("Not yet")
    page.keyboard.press("Control+Enter")
    press(page, "Reject")
    expect(page.get_by_text("The request is rejected.")).to_be_visible()


def test_folders_are_kept_and_a_namesake_is_replaced_only_when_asked(
    page, visit, api, worker, tmp_path
):
    base = f"knowledge-bases/{api.post('/knowledge-bases', {'name': 'Help'}, 201)['id']}"
    documents = f"/{base}/documents"
    old = api.post(documents, {"name": "help/billing/index.md", "text": "Old"}, 201)
    for topic in ("billing", "shipping"):
        (tmp_path / "help" / topic).mkdir(parents=True)
        (tmp_path / "help" / topic / "index.md").write_text(topic)
    visit(base)
    page.locator("#folder").set_input_files(tmp_path / "help")
    expect(page.get_by_role("link", name="help/shipping/index.md").first).to_be_visible()
    expect(page.get_by_role("button", name="Replace it")).to_be_visible()
    assert api.get(f"{documents}/{old['id']}")["text"] == "Old"
    press(page, "Replace it")
    expect(page.get_by_role("list", name="Uploads")).to_have_count(0)
    assert api.get(f"{documents}/{old['id']}")["text"] == "billing"
    again = api.post(documents, {"name": old["name"], "text": "Old"}, 201)
    assert (old["replaced"], again["replaced"]) == (False, True)


def test_wording_from_the_merge_dialog_outlasts_a_typo_fixed_nearby(page, visit, api):
    agent = api.create_agent(system="one\ntwo\nthree", description="Old")
    visit(f"agents/{agent['id']}/edit")
    page.locator("#editor[data-ready]").wait_for()
    page.locator("#id_system").fill("one\nmine\nthree")
    page.locator("#id_description").fill("Mine")
    api.update_agent(agent, system="one\ntheirs\nthree", description="Theirs")
    page.keyboard.press("Control+s")
    for index in range(2):
        overlap = page.locator(".overlap").nth(index)
        overlap.get_by_text("Edit", exact=True).click()
        overlap.locator("textarea").fill("ours")
    press(page, "Keep editing")
    page.locator("#id_system").fill("one\nmine\nthree!")
    page.keyboard.press("Control+s")
    expect(page.locator("#id_system")).to_have_value("one\nours\nthree!")
    press(page, "Publish")
    expect(page.get_by_text("Published version 3")).to_be_visible()
    published = api.get(f"/agents/{agent['id']}")
    assert (published["system"], published["description"]) == ("one\nours\nthree!", "ours")
