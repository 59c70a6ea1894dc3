import pytest


def names(api, **query):
    return [agent["name"] for agent in api.get("/agents", **query)["data"]]


def test_the_list_is_newest_first_and_filters_by_status(api):
    first, _, _ = (api.create_agent(name=name) for name in "abc")
    api.post(f"/agents/{first['id']}/archive")
    assert names(api) == names(api, status="active") == ["c", "b"]
    assert names(api, status="archived") == ["a"]
    assert names(api, status="all") == ["c", "b", "a"]


@pytest.mark.parametrize(
    ("search", "found"),
    [("ACAO", "Ação"), ("çã", "Ação"), ("strasse", "Straße"), ("%", "100%"), ("_", "a_b")],
)
def test_search_ignores_case_and_accents_and_has_no_wildcards(api, search, found):
    for name in ["Ação", "Straße", "100%", "a_b"]:
        api.create_agent(name=name)
    assert names(api, name=search) == [found]


def test_search_follows_a_rename(api, agent):
    api.update_agent(agent, name="Triage")
    assert (names(api, name="tri"), names(api, name="help")) == (["Triage"], [])


def test_paging_has_no_repeat_or_gap_while_agents_are_added(api):
    expected = [api.create_agent()["id"] for _ in range(9)][::-1]
    seen, cursor = [], ""
    while cursor is not None:
        page = api.get("/agents", limit=3, cursor=cursor)
        seen += [agent["id"] for agent in page["data"]]
        cursor = page["nextCursor"]
        api.create_agent()
    assert seen == expected


def test_history_pages_by_number_while_versions_are_added(api, agent, url):
    for number in range(10):
        agent = api.update_agent(agent, system=str(number))
    first = api.get(f"{url}/versions", limit=2)
    api.update_agent(agent, system="Later")
    rest = api.get(f"{url}/versions", cursor=first["nextCursor"])
    assert [each["version"] for each in first["data"] + rest["data"]] == list(range(11, 0, -1))


def test_a_cursor_holds_only_as_it_is_and_with_its_filters(api, url):
    api.create_agent()
    cursor = api.get("/agents", limit=1)["nextCursor"]
    for error in [
        api.refused("GET", "/agents", cursor=f"x{cursor}"),
        api.refused("GET", "/agents", cursor="é"),
        api.refused("GET", "/agents", cursor=cursor, status="all"),
        api.refused("GET", f"{url}/versions", cursor=cursor),
    ]:
        assert (error["status"], error["code"]) == (422, "request.invalid_cursor")


@pytest.mark.parametrize(
    "query", [{"limit": 0}, {"limit": 101}, {"limit": "x"}, {"status": "gone"}, {"name": "\x00"}]
)
def test_a_wrong_filter_is_named(api, query):
    assert api.refused("GET", "/agents", **query)["paths"] == list(query)


def test_a_page_of_fifty_takes_three_queries(api, django_assert_max_num_queries):
    server = {"name": "crm", "url": "https://crm.example", "headers": {"X-Key": "k"}}
    for _ in range(51):
        api.create_agent(mcpServers=[server])
    with django_assert_max_num_queries(3):
        agents = api.get("/agents")["data"]
    assert [agent["mcpServers"][0]["headerKeys"] for agent in agents] == [["X-Key"]] * 50
