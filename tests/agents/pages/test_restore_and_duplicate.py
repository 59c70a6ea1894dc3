from tests.agents.pages.reading import roster, server, text_of

RESTORE = "/versions/1/restore"


def test_restore_shows_the_diff_against_today_then_publishes(api, pages):
    agent = api.update_agent(api.create_agent(), model="test/large")
    assert "test/large became test/small" in pages.read(agent, RESTORE)
    pages.post(agent, RESTORE, version=2, note="Too slow")
    newest = api.get(f"/agents/{agent['id']}/versions")["data"][0]
    assert (newest["version"], newest["model"], newest["note"]) == (3, "test/small", "Too slow")
    assert "nothing to restore" in pages.read(agent, RESTORE)


def test_a_stale_restore_shows_the_newer_version_and_keeps_the_note(api, pages):
    agent = api.update_agent(api.create_agent(), system="Two")
    api.update_agent(agent, system="A colleague's work")
    response = pages.post(agent, RESTORE, expect=409, version=2, note="My reason")
    assert "published v3 meanwhile" in text_of(response)
    assert "A colleague's work" in text_of(response)
    assert 'name="version" value="3"' in response.text
    assert 'value="My reason"' in response.text
    assert api.get(f"/agents/{agent['id']}")["version"] == 3


def test_the_reason_comes_beforehand_when_a_version_cannot_be_restored(api, pages):
    writer = api.create_agent(name="Writer")
    agent = api.update_agent(api.create_agent(multiagent=roster(writer)), multiagent=None)
    api.post(f"/agents/{writer['id']}/archive")
    text = pages.read(agent, RESTORE)
    assert "“Writer”, which is archived" in text
    assert "Restore as" not in text
    pages.post(agent, RESTORE, expect=422, version=2)


def test_restore_warns_of_a_header_that_is_no_longer_sealed(api, pages):
    agent = api.update_agent(api.create_agent(mcpServers=[server()]), mcpServers=[])
    assert "no longer sealed" not in pages.read(agent, RESTORE)
    api.delete(f"/agents/{agent['id']}/mcp-servers/crm/headers")
    assert "Authorization of crm" in pages.read(agent, RESTORE)


def names_and_models(api):
    return sorted((agent["name"], agent["model"]) for agent in api.get("/agents")["data"])


def test_one_model_makes_one_copy_and_opens_it(api, pages):
    response = pages.post(api.create_agent(), "/duplicate", name="", models=["test/small", ""])
    newest = api.get("/agents")["data"][0]
    assert (newest["name"], response.url) == ("Helper (cópia)", pages.url(newest))


def test_several_models_make_a_variant_each_and_show_them(api, pages):
    agent = api.create_agent()
    response = pages.post(agent, "/duplicate", name="Trial", models=["a/1", " b/2 ", "a/1"])
    assert names_and_models(api)[1:] == [("Trial (a/1)", "a/1"), ("Trial (b/2)", "b/2")]
    text = text_of(pages.client.get(response.url))
    assert "Trial (a/1)" in text
    assert "Trial (b/2)" in text


def test_a_bad_model_makes_no_variant_and_loses_no_typing(api, pages):
    agent = api.create_agent()
    response = pages.post(agent, "/duplicate", expect=422, name="Trial", models=["a/1", "gpt"])
    assert "“gpt”: Write it as provider/model" in text_of(response)
    assert all(f'value="{typed}"' in response.text for typed in ("Trial", "a/1", "gpt"))
    assert len(names_and_models(api)) == 1
