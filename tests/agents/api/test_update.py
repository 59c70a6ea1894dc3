import pytest

from tests.threads import at_once


def test_a_stale_version_is_told_the_current_one(api, agent, url):
    api.update_agent(agent, system="Theirs")
    error = api.refused("PATCH", url, {"version": 1, "system": "Mine"})
    assert (error["status"], error["code"]) == (409, "agent.version_conflict")
    assert error["context"] == {"currentVersion": 2}
    assert api.get(url)["system"] == "Theirs"


@pytest.mark.parametrize("lock", [{}, {"version": None}, {"version": "1"}, {"version": True}])
def test_an_update_needs_a_version(api, url, lock):
    assert api.refused("PATCH", url, {"system": "Mine"} | lock)["paths"] == ["version"]


@pytest.mark.django_db(transaction=True)
def test_of_twenty_simultaneous_saves_exactly_one_wins(api, url):
    responses = at_once(20, lambda n: api.request("PATCH", url, {"version": 1, "system": str(n)}))
    assert sorted(response.status_code for response in responses) == [200] + [409] * 19
    (winner,) = [response.json() for response in responses if response.status_code == 200]
    assert api.get(url) == winner
    assert [each["version"] for each in api.get(f"{url}/versions")["data"]] == [2, 1]


def test_a_sent_field_replaces_the_old_one_whole(api):
    agent = api.create_agent(system="Kept", modelSettings={"temperature": 1, "topP": 1})
    agent = api.update_agent(agent, modelSettings={"topP": 0.5})
    assert (agent["system"], agent["modelSettings"]) == ("Kept", {"topP": 0.5})


def test_metadata_merges_by_key(api):
    agent = api.create_agent(metadata={"kept": "1", "changed": "1", "removed": "1"})
    agent = api.update_agent(agent, metadata={"changed": "2", "removed": "", "added": "2"})
    assert agent["metadata"] == {"kept": "1", "changed": "2", "added": "2"}
    assert api.update_agent(agent, metadata={}) == agent


def test_the_metadata_limit_counts_what_remains(api):
    agent = api.create_agent(metadata={f"k{n}": "v" for n in range(64)})
    body = {"version": 1, "metadata": {"more": "v"}}
    assert api.refused("PATCH", f"/agents/{agent['id']}", body)["paths"] == ["metadata"]
    assert len(api.update_agent(agent, metadata={"more": "v", "k0": ""})["metadata"]) == 64


def test_a_patch_that_changes_nothing_publishes_nothing(api, agent, url):
    for patch in [{}, {"system": "Be brief.", "note": "Why"}, {"metadata": {"absent": ""}}]:
        assert api.update_agent(agent, **patch) == agent
    assert api.patch(url, agent | {"id": "other", "archivedAt": agent["createdAt"]}) == agent
    assert len(api.get("/audit", action="agent")["data"]) == 1


def test_archiving_is_permanent_and_repeats_harmlessly(api, agent, url):
    archived = api.post(f"{url}/archive", {"note": "Replaced"})
    assert archived["archivedAt"]
    assert api.post(f"{url}/archive") == api.get(url) == archived
    for method, path in [("PATCH", url), ("POST", f"{url}/versions/1/restore")]:
        error = api.refused(method, path, {"version": 1})
        assert (error["status"], error["code"]) == (409, "agent.archived")
    (entry,) = api.get("/audit", action="agent.archived")["data"]
    assert entry["details"]["note"] == "Replaced"


def test_history_keeps_each_config_with_its_author_note_and_origin(api, agent, url):
    api.update_agent(agent, system="Be kind.", model="test/large", note="Too curt")
    second, first = api.get(f"{url}/versions")["data"]
    assert (first["system"], first["origin"]["type"]) == ("Be brief.", "create")
    assert (second["note"], second["origin"]["type"]) == ("Too curt", "update")
    assert second["changedFields"] == ["model", "system"]
    assert second["author"] == {"id": api.key.id, "name": str(api.key)}
    assert api.get(url, version=1) == agent


@pytest.mark.parametrize("number", [0, 2, -1, 10**30])
def test_a_version_that_never_was_is_not_found(api, url, number):
    for error in [
        api.refused("GET", url, version=number),
        api.refused("GET", f"{url}/diff", **{"from": 1, "to": number}),
        api.refused("POST", f"{url}/versions/{number}/restore", {"version": 1}),
    ]:
        assert (error["status"], error["code"]) == (404, "agent.version_not_found")


def test_a_diff_lists_paths_with_both_values(api, agent, url):
    api.update_agent(agent, system="Ação", metadata={"team": "care"})
    assert api.get(f"{url}/diff", **{"from": 1, "to": 2})["changes"] == [
        {"path": "system", "before": "Be brief.", "after": "Ação"},
        {"path": "metadata.team", "before": None, "after": "care"},
    ]
    assert api.get(f"{url}/diff", **{"from": 2, "to": 2}) == {"changes": []}
    assert api.refused("GET", f"{url}/diff")["paths"] == ["from", "to"]
