import pytest

from tests.threads import at_once


def audited(api):
    return [entry["action"] for entry in reversed(api.get("/audit", action="label")["data"])]


def test_a_label_stays_on_its_version_until_it_is_moved(api, agent, url, label):
    api.update_agent(agent, system="Later")
    assert api.get(url, label="production") == api.get(url, version=2)
    (listed,) = api.get(f"{url}/labels")["data"]
    assert listed == api.get(label)
    assert (listed["label"], listed["version"], listed["previousVersion"]) == ("production", 2, 1)


def test_a_read_names_a_known_label_or_a_version_but_not_both(api, url, label):
    assert api.refused("GET", url, label="staging")["code"] == "agent.label_not_found"
    assert api.refused("GET", url, label="production", version=1)["paths"] == ["label"]


def test_moves_are_audited_on_the_agent_and_a_repeat_is_no_move(api, agent, label):
    before = api.get(label)
    assert api.put(label, {"version": 2}) == before
    assert audited(api) == ["label.created", "label.moved"]
    entry = api.get("/audit", target=agent["id"])["data"][0]
    assert entry["details"] == {"label": "production", "fromVersion": 1, "toVersion": 2, "note": ""}


@pytest.mark.parametrize("name", ["Production", "a b", "-a", "é", "x" * 65])
def test_an_illegal_name_is_refused(api, url, name):
    assert api.refused("PUT", f"{url}/labels/{name}", {"version": 1})["paths"] == ["label"]


def test_a_label_points_only_at_a_version_that_exists(api, label):
    assert api.refused("PUT", label, {"version": 4})["code"] == "agent.version_not_found"


def test_an_agent_has_at_most_fifty_labels(api, url):
    for number in range(50):
        api.put(f"{url}/labels/l{number}", {"version": 1}, 201)
    assert "50" in api.refused("PUT", f"{url}/labels/more", {"version": 1})["message"]
    api.put(f"{url}/labels/l0", {"version": 2})


def test_a_stale_expectation_changes_nothing(api, url, label):
    for error in [
        api.refused("PUT", label, {"version": 3, "expectedVersion": 1}),
        api.refused("PUT", label, {"version": 3, "expectedVersion": None}),
        api.refused("POST", f"{label}/rollback", {"expectedVersion": 1}),
        api.refused("DELETE", label, {"expectedVersion": 1}),
        api.refused("DELETE", label, {"version": 1}),
        api.refused("DELETE", label, expectedVersion=1),
    ]:
        assert (error["status"], error["code"]) == (409, "agent.label_conflict")
        assert error["context"] == {"currentVersion": 2}
    absent = api.refused("PUT", f"{url}/labels/new", {"version": 3, "expectedVersion": 1})
    assert absent["context"] == {"currentVersion": None}
    assert api.put(label, {"version": 3, "expectedVersion": 2})["version"] == 3


@pytest.mark.django_db(transaction=True)
def test_of_simultaneous_rollbacks_one_wins(api, label):
    responses = at_once(
        8, lambda _: api.request("POST", f"{label}/rollback", {"expectedVersion": 2})
    )
    assert sorted(response.status_code for response in responses) == [200] + [409] * 7
    assert api.get(label)["version"] == 1


def test_a_label_that_never_moved_cannot_roll_back(api, url):
    api.put(f"{url}/labels/new", {"version": 3}, 201)
    assert api.refused("POST", f"{url}/labels/new/rollback")["code"] == "agent.label_never_moved"


def test_history_says_where_a_label_pointed_at_any_moment(api, agent, editor, label):
    editor.post(f"{label}/rollback", {"note": "Too chatty"})
    editor.delete(label)
    api.put(label, {"version": 3}, 201)
    moves = api.get(f"{label}/moves")["data"]
    assert [move["version"] for move in moves] == [3, None, 1, 2, 1]
    assert (moves[2]["isRollback"], moves[2]["note"]) == (True, "Too chatty")
    for move in moves[:1] + moves[2:]:
        assert api.get(f"{label}/as-of", at=move["movedAt"]).items() >= move.items()
    for moment in [agent["createdAt"], moves[1]["movedAt"]]:
        assert api.refused("GET", f"{label}/as-of", at=moment)["code"] == "agent.label_not_found"


def test_a_protected_label_answers_with_a_request_and_stays(api, editor, label, asked):
    assert (asked["status"], asked["fromVersion"], asked["toVersion"]) == ("pending", 2, 3)
    assert asked["askedBy"] == str(editor.key)
    assert (
        editor.put(label, {"version": 3}, 202) == api.get(f"/label-requests/{asked['id']}") == asked
    )
    assert api.get("/label-requests")["data"] == [asked]
    assert api.get(label)["version"] == 2
    assert audited(api)[2:] == ["label.protected", "label.requested"]


def test_only_an_owner_rolls_back_deletes_or_unprotects_a_protected_label(
    api, editor, label, asked
):
    for method, path in [("POST", "/rollback"), ("DELETE", ""), ("DELETE", "/protection")]:
        assert editor.refused(method, label + path)["status"] == 403
    rolled_back = api.post(f"{label}/rollback")
    assert (rolled_back["version"], rolled_back["protected"]) == (1, True)


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", "/labels/production/rollback"),
        ("DELETE", "/labels/production"),
        ("DELETE", "/labels/production/protection"),
        ("POST", "/archive"),
    ],
)
def test_a_request_goes_stale_when_its_ground_shifts(api, url, asked, method, path):
    api.call(method, url + path)
    assert api.get("/label-requests")["data"] == []
    assert api.get(f"/label-requests/{asked['id']}")["status"] == "stale"


def test_a_request_outlasts_new_versions_and_other_labels(api, agent, url, asked):
    api.update_agent(agent, system="Later")
    api.put(f"{url}/labels/staging", {"version": 4}, 201)
    assert api.get("/label-requests", agentId=agent["id"])["data"] == [asked]


def test_only_the_asker_withdraws_and_only_once(api, editor, asked):
    path = f"/label-requests/{asked['id']}/withdraw"
    assert api.refused("POST", path)["status"] == 403
    assert editor.post(path)["status"] == "withdrawn"
    assert editor.refused("POST", path)["code"] == "label_request.closed"


def test_the_labels_of_an_archived_agent_can_be_read_and_deleted_but_not_moved(api, url, label):
    api.post(f"{url}/archive")
    assert api.refused("PUT", label, {"version": 3})["code"] == "agent.archived"
    assert api.refused("POST", f"{label}/rollback")["code"] == "agent.archived"
    assert api.get(url, label="production")["version"] == 2
    api.delete(label)
