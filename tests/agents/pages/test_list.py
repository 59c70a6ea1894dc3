from tests.agents.pages.reading import Pages, text_of


def test_an_empty_project_says_what_to_do_next(pages):
    assert "No agents yet" in pages.read()


def test_a_row_has_model_version_and_author(api, pages):
    api.update_agent(api.create_agent(name="Triage"), model="test/large")
    text = pages.read()
    assert "Triage test/large" in text
    assert "v2" in text
    assert str(api.key) in text


def test_search_ignores_case_and_accents_and_answers_with_a_fragment(api, pages):
    api.create_agent(name="Ação rápida")
    api.create_agent(name="Billing")
    found = pages.get(path="?name=ACAO", headers={"HX-Request": "true", "HX-Target": "results"})
    assert "Ação rápida" in found.text
    assert "Billing" not in found.text
    assert "<html" not in found.text
    assert "No active agent has “zzz” in its name" in pages.read(path="?name=zzz")


def test_archived_agents_show_only_when_asked_for(api, pages):
    api.create_agent(name="Living")
    api.post(f"/agents/{api.create_agent(name='Retired')['id']}/archive")
    for status, shown in {
        "": ["Living"],
        "archived": ["Retired"],
        "all": ["Living", "Retired"],
    }.items():
        text = pages.read(path=f"?status={status}")
        assert [name for name in ("Living", "Retired") if name in text] == shown


def test_the_list_comes_in_pages(api, pages):
    for name in ("Oldest", "Newest agent"):
        api.create_agent(name=name)
    first = pages.get(path="?limit=1")
    assert "Oldest" not in first.text
    assert "Oldest" in pages.read(path=f"?limit=1&cursor={first.context['page'].next_cursor}")


def test_the_search_box_finds_agents_of_this_project_by_name_and_id(api, pages, project):
    agent = api.create_agent(name="a/b?c#d <b>x</b>")
    search = f"/p/{project.id}/search/"
    assert "a/b?c#d <b>x</b>" in text_of(pages.client.get(search, {"q": "B?C"}))
    assert pages.client.get(search, {"q": agent["id"]}).url == pages.url(agent)


def test_another_projects_list_and_search_show_nothing(api, signed_in, other_project):
    agent = api.create_agent(name="Private")
    outsider = Pages(signed_in(project=other_project), other_project)
    assert "Private" not in outsider.read(path="?status=all")
    found = outsider.client.get(f"/p/{other_project.id}/search/", {"q": agent["id"]})
    assert "Private" not in text_of(found)
