import pytest


@pytest.fixture
def coordinator(api, agent):
    roster = [{"agentId": agent["id"], "role": "writer"}]
    return api.create_agent(multiagent={"type": "coordinator", "roster": roster})


def test_restore_appends_the_old_config_whole(api, agent, url):
    api.update_agent(agent, system="Worse", metadata={"added": "later"})
    restored = api.post(f"{url}/versions/1/restore", {"version": 2, "note": "Undo"})
    assert restored == agent | {"version": 3, "updatedAt": restored["updatedAt"]}
    third, second, _ = api.get(f"{url}/versions")["data"]
    assert third["origin"] == {"type": "restore", "agentId": agent["id"], "version": 1}
    assert (third["note"], second["system"]) == ("Undo", "Worse")


def test_restore_takes_the_lock(api, agent, url):
    api.update_agent(agent, system="Theirs")
    error = api.refused("POST", f"{url}/versions/1/restore", {"version": 1})
    assert (error["code"], error["context"]) == ("agent.version_conflict", {"currentVersion": 2})
    assert api.refused("POST", f"{url}/versions/1/restore", {})["paths"] == ["version"]


def test_restoring_the_current_config_publishes_and_checks_nothing(api, url, coordinator):
    current = api.update_agent(api.update_agent(coordinator, name="Other"), name="Helper")
    api.post(f"{url}/archive")
    assert api.post(f"/agents/{current['id']}/versions/1/restore", {"version": 3}) == current


def test_restore_checks_even_a_roster_that_it_leaves_alone(api, url, coordinator):
    api.update_agent(coordinator, name="Other")
    api.post(f"{url}/archive")
    error = api.refused("POST", f"/agents/{coordinator['id']}/versions/1/restore", {"version": 2})
    assert (error["status"], error["code"]) == (422, "agent.restore_invalid")
    assert error["context"]["cause"] == "agent.invalid_roster"
    assert "Version 1" in error["message"]
    assert "archived" in error["message"]


def test_a_duplicate_of_an_archived_agent_starts_its_own_history(api, agent, url):
    api.update_agent(agent, system="Latest")
    api.post(f"{url}/archive")
    clone = api.post(f"{url}/duplicate", expect=201)
    assert (clone["name"], clone["system"]) == ("Helper (cópia)", "Latest")
    assert (clone["version"], clone["archivedAt"]) == (1, None)
    (version,) = api.get(f"/agents/{clone['id']}/versions")["data"]
    assert version["origin"] == {"type": "duplicate", "agentId": agent["id"], "version": 2}


def test_a_duplicate_takes_a_name_and_a_model_and_nothing_else(api, url):
    clone = api.post(f"{url}/duplicate", {"name": "Cheap", "model": "test/tiny"}, 201)
    assert (clone["name"], clone["model"]) == ("Cheap", "test/tiny")
    for field, value in [("system", "New"), ("model", "tiny"), ("name", "")]:
        assert api.refused("POST", f"{url}/duplicate", {field: value})["paths"] == [field]


def test_a_long_name_is_shortened_to_make_room(api):
    source = api.create_agent(name="n" * 256)
    assert api.post(f"/agents/{source['id']}/duplicate", {}, 201)["name"] == "n" * 248 + " (cópia)"


def test_a_duplicate_is_checked_like_a_new_agent(api, url, coordinator):
    api.post(f"{url}/archive")
    error = api.refused("POST", f"/agents/{coordinator['id']}/duplicate")
    assert (error["status"], error["code"]) == (422, "agent.duplicate_invalid")
    assert error["context"]["cause"] == "agent.invalid_roster"
    assert len(api.get("/agents", status="all")["data"]) == 2


def test_a_missing_sealing_key_is_never_dressed_as_a_bad_config(api, agent, url, settings):
    server = {"name": "crm", "url": "https://crm.example", "headers": {"X-Key": "k"}}
    api.update_agent(agent, mcpServers=[server])
    settings.SEALING_KEYS = ["another-key-that-opens-nothing-in-here"]
    for error in [
        api.refused("POST", f"{url}/duplicate"),
        api.refused("POST", f"{url}/versions/1/restore", {"version": 2}),
    ]:
        assert (error["status"], error["code"]) == (503, "service.unavailable")
        assert "GREENROOM_SEALING_KEYS" in error["message"]
    assert [each["version"] for each in api.get("/agents")["data"]] == [2]
