"""A variable's value and a file go in by every door, and are then looked for everywhere."""

import logging

import pgtrigger

from console.audit.models import Reading
from tests.every_route.routes import API, PAGES, routes_under
from tests.every_route.test_planted_secret import crawl, dump
from tests.executions.engine.test_delegation import delegate
from tests.executions.experiments.trials import Trial
from tests.files import upload
from tests.peers.model import say
from tests.plugins.access import Api
from tests.plugins.work import eventually, finished

PLANTED = "planted-52d84a367c1f0e9b"
CUSTOMER = {"user": "visitor-1"}
DECLARING = {"system": "For {{who}}", "variables": {"who": {}}}


def holders(texts):
    spellings = [PLANTED, PLANTED.encode().hex()]
    return [place for place, text in texts.items() if any(each in text for each in spellings)]


def plant(api, model):
    """Answers an id of each collection."""
    roster = [{"agentId": api.create_agent(**DECLARING)["id"], "role": "helper"}]
    multiagent = {"type": "coordinator", "roster": roster}
    agent = api.create_agent(**DECLARING, model="test/boss", multiagent=multiagent)
    model.script(delegate(), model="boss")
    model.respond(say("Done."))
    file = upload(api, f"{PLANTED}.txt", PLANTED.encode())
    on, sent = {"agentId": agent["id"]}, {"variables": {"who": PLANTED}, "attachments": [file]}
    session = api.post("/sessions", on | sent | CUSTOMER, 201)["id"]
    turn = api.post(f"/sessions/{session}/messages", {"text": PLANTED} | sent, 202)["executionId"]
    finished(api, turn)
    nodes = {"strategy": "sequential", "agents": [on | {"key": "a"}]}
    run = api.post("/runs", nodes | sent | CUSTOMER | {"input": PLANTED}, 202)["runId"]
    eventually(lambda: api.get(f"/runs/{run}")["finishedAt"])
    trial = Trial(api, agent=agent)
    api.post(f"{trial.path}/take-case", {"executionId": turn}, 201)
    trial.run()
    api.post(f"{trial.path}/copy", None, 201)
    assert all(request.system == f"For {PLANTED}" for request in model.requests)
    ids = {"sessions": session, "executions": turn, "runs": run, "experiments": trial.id}
    return ids | {"files": file}


def test_a_value_and_a_file_reach_no_auditor_and_outlast_no_redaction(
    api, project, signed_in, model, worker, caplog
):
    caplog.set_level(logging.DEBUG, "django")
    ids, key = plant(api, model), Api(project, "auditor").client
    seen = crawl(signed_in("auditor"), f"/p/{project.id}/") | {"log": caplog.text}
    for route in routes_under(API, project):
        if route.method == "GET" and not route.shape.endswith("events"):
            address = route.address(project, ids.get(route.collection, "missing"))
            seen[address] = key.get(address).getvalue().decode()
    prompt = f"/p/{project.id}/executions/{ids['executions']}/definition"
    assert "For {{who}}" in seen[prompt]
    assert holders(seen) == []
    assert holders({"support": signed_in("support").get(prompt).text}) == ["support"]

    api.post(f"/sessions/{ids['sessions']}/redact")
    assert holders({"dump": dump()}) == ["dump"]
    node = api.get(f"/runs/{ids['runs']}")["nodes"][0]["executionId"]
    api.post(f"/executions/{node}/redact")
    assert holders({"dump": dump()}) == []


def test_whoever_is_shown_content_is_in_the_access_log_with_its_customer(
    api, project, signed_in, model, worker
):
    ids, member = plant(api, model), signed_in("editor")
    tried = project.executions.filter(traffic="trial").latest("id")
    repeated = {"executions": tried.id, "sessions": tried.session_id}
    routes = [*routes_under(API, project), *routes_under(PAGES, project)]
    asked = {
        route.address(project, id): member if route.is_page else api.client
        for route in routes
        for id in [ids.get(route.collection), repeated.get(route.collection)]
        if id and route.method == "GET" and not route.shape.endswith(("events", "stream"))
    }
    for route in routes:  # Lists, searches and the customer's page.
        if route.method == "GET" and not route.collection:
            query = "?q=visitor-1&user=visitor-1" if route.is_page else ""
            asked[route.address(project, "") + query] = member if route.is_page else api.client
    asked[f"/p/{project.id}/executions?traffic=trial"] = member
    logged = {}
    for address, client in asked.items():
        with pgtrigger.ignore("audit.Reading:only_forget_the_user"):
            Reading.objects.all().delete()
        if PLANTED.encode() in client.get(address).getvalue():
            logged[address] = Reading.objects.filter(user="visitor-1").exists()
    assert len(logged) > 25
    assert f"/p/{project.id}/executions?traffic=trial" in logged
    assert [address for address in logged if not logged[address]] == []
