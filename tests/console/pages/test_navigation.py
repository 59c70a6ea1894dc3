import pytest

from console.access.actions.projects import ensure_project
from tests.plugins.editor import parse_html


def places_of(client, project):
    """Each destination's tabs, found by following the sidebar."""
    home = parse_html(client.get(f"/p/{project.id}/", follow=True))
    places = {}
    for link in home.select(".navigation a"):
        page = parse_html(client.get(link["href"]))
        assert page.select_one(".navigation [aria-current]")["href"] == link["href"]
        tabs = page.select(".destination-tabs a")
        places[link.text.strip()] = {tab.text: tab["href"] for tab in tabs}
    return places


@pytest.mark.parametrize(
    ("role", "landing", "hidden"),
    [
        ("owner", "agents", set()),
        ("editor", "agents", {"Changes", "API keys"}),
        ("support", "executions?traffic=live", {"Changes", "API keys"}),
        ("auditor", "audit/", {"API keys"}),
    ],
)
def test_a_role_lands_at_its_work_and_can_open_all_it_is_offered(
    signed_in, project, role, landing, hidden
):
    client = signed_in(role)
    assert client.get(f"/p/{project.id}/").url == f"/p/{project.id}/{landing}"
    places = places_of(client, project)
    assert len(places) <= 12
    assert list(places["Activity"])[:3] == ["Executions", "Sessions", "Runs"]
    tabs = {label: url for each in places.values() for label, url in each.items()}
    assert {"Changes", "API keys"} - set(tabs) == hidden
    for url in tabs.values():
        assert client.get(url, follow=True).status_code == 200, url


def test_a_page_below_a_tab_marks_its_destination(signed_in, project):
    page = parse_html(signed_in().get(f"/p/{project.id}/vaults/new"))
    assert page.select_one(".navigation [aria-current]").text.strip() == "Tools"
    assert not page.select(".destination-tabs")


def test_a_first_visit_lands_in_the_demo_and_a_later_one_where_the_last_ended(signed_in, project):
    client, sample = signed_in(), ensure_project(name="Zoo", is_sample=True)
    sample.members.create(user=project.members.get().user, role="owner")
    assert client.get("/").url == f"/p/{sample.id}/"
    client.get(f"/p/{project.id}/agents")
    assert client.get("/").url == f"/p/{project.id}/"
