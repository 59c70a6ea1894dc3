"""The label, version, rating and error by which executions are counted and found."""

from tests.plugins.access import Api
from tests.plugins.work import Chat


def found(api, **filters):
    return {each["executionId"] for each in api.get("/executions", **filters)["data"]}


def test_work_remembers_the_label_that_started_it(api, model):
    agent = api.create_agent()
    api.put(f"/agents/{agent['id']}/labels/production", {"version": 1}, 201)
    api.update_agent(agent, system="Be brief.")
    chosen = {"agentId": agent["id"], "label": "production"}
    alone = api.post("/executions", chosen | {"input": "Hi"}, 202)["executionId"]
    turn = Chat(api, agent, label="production").send()
    run = {"strategy": "sequential", "input": "Hi", "agents": [chosen | {"key": "a"}]}
    api.post("/runs", run, 202)
    latest = Chat(api, agent).send()
    api.post(f"/executions/{alone}/cancel")
    again = api.post(f"/executions/{alone}/retry", {"input": "Hi"}, 202)["executionId"]

    labelled = found(api, label="production")
    assert len(labelled) == 4
    assert labelled > {alone, turn, again}
    assert found(api, agentId=agent["id"], agentVersion=1) == labelled
    assert found(api, agentVersion=2) == {latest}
    assert found(api, errorCode="execution.cancelled") == {alone}
    assert [api.get(f"/executions/{id}")["label"] for id in (turn, latest)] == ["production", None]


def test_later_feedback_replaces_a_keys_own_and_any_complaint_rates_it_down(api, project, submit):
    id, other = submit(), Api(project, "support")
    path = f"/executions/{id}/feedback"
    api.post(path, {"rating": "down", "comment": "Wrong order"})
    other.post(path, {"rating": "up"})
    assert (found(api, rating="down"), found(api, rating="up")) == ({id}, set())

    api.post(path, {"rating": "up"})
    assert api.get(f"/executions/{id}")["rating"] == "up"
    assert [each["comment"] for each in api.get(path)["data"]] == [None, None]

    api.delete(path)
    other.delete(path)
    assert api.get(f"/executions/{id}")["rating"] is None


def test_a_comment_is_content(api, project, submit):
    id, auditor = submit(), Api(project, "auditor")
    path, said = f"/executions/{id}/feedback", {"rating": "down", "comment": "Wrong order"}
    assert api.post(path, said)["comment"] == api.get(path)["data"][0]["comment"] == "Wrong order"
    assert auditor.get(path)["data"][0]["comment"] is None
    auditor.post(path, said, 403)
    Api(project, "service", service="another").post(path, said, 404)

    api.post(f"/executions/{id}/cancel")
    api.post(f"/executions/{id}/redact")
    assert [(each["rating"], each["comment"]) for each in api.get(path)["data"]] == [("down", None)]
    assert api.post(path, said)["comment"] is None
