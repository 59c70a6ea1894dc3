import pytest
from playwright.sync_api import expect

from agents import queries
from tests.executions.submitting import DEFINITION
from tests.plugins.browser import assert_accessible
from tests.plugins.form_page import FormPage


@pytest.fixture
def agents(api, monkeypatch):
    """More than a picker holds."""
    monkeypatch.setattr(queries, "MAX_CHOICES", 9)
    names = [f"Agent {number}" for number in range(9)] + ["Zoë <b>", "Zeta"]
    return {name: api.create_agent(name=name)["id"] for name in names}


def test_a_picker_keeps_a_chosen_agent_that_is_not_among_its_first(signed_in, project, agents):
    form = FormPage(signed_in(), f"/p/{project.id}/channels/new")
    assert agents["Zeta"] not in form.response.text
    form.send(name="", agent=agents["Zeta"])
    assert (list(form.errors), form.fields["agent"]) == (["name"], [agents["Zeta"]])
    assert "no longer available" in form.send(name="Shop", agent="agent_gone").errors["agent"]


def test_a_filter_sends_the_first_agents_and_the_chosen_one(signed_in, project, agents):
    client, chosen = signed_in(), dict.fromkeys(["agentId", "subject"], agents["Zeta"])
    for page in ["executions", "sessions", "runs", "overview"]:
        shown = client.get(f"/p/{project.id}/{page}", chosen).text
        assert f'value="{agents["Zeta"]}" selected' in shown
        assert agents["Zoë <b>"] not in shown


def test_archived_agents_are_found_only_by_a_filter(signed_in, api, project, agents):
    api.post(f"/agents/{agents['Zeta']}/archive")
    client, address = signed_in("support"), f"/p/{project.id}/agents/choices"
    assert client.get(address, {"name": "z"}).json() == {agents["Zoë <b>"]: "Zoë <b>"}
    assert len(client.get(address, {"name": "z", "archived": "1"}).json()) == 2


def test_pickers_search_by_mouse_and_keyboard(page_as, api, project, agents):
    for number in range(9):
        api.post("/serverless-tools", {"name": f"tool_{number}", "url": "https://a.example"}, 201)
    page = page_as("owner")
    page.goto(f"/p/{project.id}/channels/new")
    picker = page.get_by_label("Agent", exact=True)
    picker.click()
    page.keyboard.type("zoe")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["Zoë <b>"])
    assert_accessible(page)
    page.get_by_role("listbox").get_by_role("option").click()
    expect(picker).to_have_value(agents["Zoë <b>"])
    expect(page.get_by_label("Version")).to_contain_text("v1")

    page.keyboard.type("zet")
    page.keyboard.press("Enter")
    expect(picker).to_have_value(agents["Zeta"])
    page.on("dialog", lambda question: question.accept())
    page.reload()
    expect(picker).to_have_value(agents["Zeta"])

    api.put("/profiles/zebra", DEFINITION, 201)
    page.goto(f"/p/{project.id}/overview")
    page.get_by_label("Agent or profile").click()
    page.keyboard.type("ze")
    options = page.get_by_role("listbox").get_by_role("option")
    expect(options).to_have_text(["zebra (profile)", "Zeta"])
    options.last.click()
    page.wait_for_url(f"**subject={agents['Zeta']}")

    page.goto(f"/p/{project.id}/agents/{agents['Zeta']}/edit")
    page.get_by_text("Tools and knowledge").click()
    page.get_by_label("Search in Serverless tools").fill("_7")
    expect(page.locator("label:visible:has([name$=serverless_tools])")).to_have_text(["tool_7"])
