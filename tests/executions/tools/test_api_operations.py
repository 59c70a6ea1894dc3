import json

from tests.peers.model import call, say
from tests.plugins.access import Api
from tests.plugins.work import Chat, finished, steps_of


def test_an_agent_drives_greenrooms_own_api(worker, api, project, model, live_server, signed_in):
    document = api.client.get("/v1/openapi.json").text
    listed = api.post("/serverless-tools/operations", {"openapi": document})["data"]
    unusable = {each["problem"] for each in listed} - {None}
    assert unusable <= {"It uploads a file, which a model can't give."}
    wanted = {"baseUrl": live_server.url, "operations": ["listAgents", "createAgent", "getAgent"]}
    tools = api.post("/serverless-tools/import", {"openapi": document} | wanted)["data"]
    token = Api(project, "editor", "robot").token
    credential = {"origin": live_server.url, "headers": {"Authorization": f"Bearer {token}"}}
    vault = api.post("/vaults", {"name": "Greenroom", "credentials": [credential]}, 201)
    agent = api.create_agent(serverlessTools=[tool["id"] for tool in tools])
    model.script(
        call("listAgents", projectId=project.id, name="help"),
        call("getAgent", projectId=project.id, agentId=".."),
        call("createAgent", projectId=project.id, body={"name": "Made", "model": "test/small"}),
        say("Done."),
    )

    chat = Chat(api, agent, vaultIds=[vault["id"]])
    turn = chat.send()
    [asked] = chat.pending()
    assert asked["tool"] == "createAgent"
    assert api.get("/agents", name="Made")["data"] == []
    chat.confirm(asked)

    steps = steps_of(api, finished(api, turn))
    assert json.loads(model.requests[1].last)["data"][0]["id"] == agent["id"]
    assert "A value in a path can't be" in model.requests[2].last
    assert json.loads(model.requests[3].last)["id"] == api.get("/agents")["data"][0]["id"]
    assert token not in json.dumps([steps, [each.body for each in model.requests]])
    editor = signed_in().get(f"/p/{project.id}/agents/{agent['id']}/edit").text
    assert "API operations that write" in editor
