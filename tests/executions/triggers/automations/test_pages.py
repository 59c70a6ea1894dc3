from playwright.sync_api import expect

from tests.executions.alerts.looking import wrong_now
from tests.peers.model import say
from tests.plugins.access import PASSWORD, add_member
from tests.plugins.browser import assert_accessible


def test_one_that_keeps_failing_is_on_the_overview_until_it_is_paused(
    api, project, agent, automate, signed_in
):
    path, pages = automate(), f"/p/{project.id}"
    editor, auditor = signed_in("editor"), signed_in("auditor")
    assert "Digest" in editor.get(f"{pages}/agents/{agent['id']}/used-by").text
    assert "Digest" in editor.get(f"{pages}/agents/{agent['id']}/archive").text
    assert path in auditor.get(f"{pages}/search/?q=dige").text
    api.post(f"/agents/{agent['id']}/archive")

    for _ in range(3):
        assert "Digest" not in wrong_now(auditor, project)
        editor.post(f"{pages}{path}/run")

    assert "This agent is archived" in wrong_now(auditor, project)
    assert "Keeps failing" in auditor.get(f"{pages}/automations/").text
    detail = auditor.get(pages + path).text
    assert detail.count("Run by editor@example.com") == 3
    assert "Run now" not in detail
    editor.post(f"{pages}{path}/pause")
    assert "Digest" not in wrong_now(auditor, project)


def test_a_deleted_label_stays_chosen_in_the_form(api, project, agent, automate, signed_in):
    label = f"/agents/{agent['id']}/labels/7"
    api.put(label, {"version": 1}, 201)
    path = automate(label="7")
    api.delete(label)

    form = signed_in("editor").get(f"/p/{project.id}{path}/edit").text

    assert '<option value="@7" selected>7 (deleted)</option>' in form


def test_from_typing_a_schedule_to_a_finished_tick(worker, new_page, api, project, agent, model):
    api.put(f"/agents/{agent['id']}/labels/production", {"version": 1}, 201)
    model.script(say("All quiet."))
    add_member(project)
    page = new_page(timezone_id="America/Lima")
    page.goto(f"/p/{project.id}/automations/new")
    page.get_by_label("Email").fill("owner@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()

    page.locator("#id_name").fill("Digest")
    page.get_by_label("Agent", exact=True).select_option(label="Helper")
    page.get_by_label("Version").select_option(label="production (label, now v1)")
    page.get_by_label("Message").fill("Sum up")
    page.get_by_label("Schedule").fill("0 9 31 4 *")
    expect(page.locator("#next-times")).to_contain_text("never fires", timeout=15_000)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Schedule")).to_have_attribute("aria-invalid", "true", timeout=15_000)
    page.get_by_label("Schedule").fill("0 9 30 4 *")
    expect(page.locator("#next-times").get_by_text("30 Apr")).to_have_count(3, timeout=15_000)
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Run now").click()

    expect(page.locator("#history")).to_contain_text("Completed", timeout=30_000)
    assert_accessible(page)
    [saved] = api.get("/automations")["data"]
    assert (saved["label"], saved["timeZone"]) == ("production", "America/Lima")


def test_namesakes_can_be_told_apart_in_the_form(api, automate, signed_in):
    first, second = (api.create_agent(name="<Twin>")["id"] for _ in range(2))
    page = signed_in("editor").get(f"/p/{api.project.id}{automate(agentId=second)}/edit").text
    assert f'<option value="{first}">&lt;Twin&gt; (…{first[-6:]})</option>' in page
    assert f'<option value="{second}" selected>&lt;Twin&gt; (…{second[-6:]})</option>' in page
