import pytest

KINDS = {
    "knowledgeBases": ("/knowledge-bases", {}, "agent.invalid_knowledge_base", "knowledge_search"),
    "serverlessTools": (
        "/serverless-tools",
        {"url": "https://functions.example.com"},
        "agent.invalid_serverless_tool",
        "chosen",
    ),
}
pytestmark = pytest.mark.parametrize("field", KINDS)


def create(api, field):
    path, body, *_ = KINDS[field]
    return api.post(path, {"name": "chosen"} | body, 201)["id"]


def test_once_removed_it_fails_a_write_a_duplicate_and_a_restore_with_that_cause(api, field):
    path, _, cause, _ = KINDS[field]
    id = create(api, field)
    agent = api.create_agent(**{field: [id]})
    one = f"/agents/{agent['id']}"
    assert api.get(f"{path}/{id}/agents")["data"][0]["id"] == agent["id"]
    api.delete(f"{path}/{id}")

    duplicate = api.refused("POST", f"{one}/duplicate", {})
    api.update_agent(agent, **{field: []})
    restore = api.refused("POST", f"{one}/versions/1/restore", {"version": 2})

    assert (duplicate["code"], duplicate["context"]["cause"]) == ("agent.duplicate_invalid", cause)
    assert (restore["code"], restore["context"]["cause"]) == ("agent.restore_invalid", cause)
    assert api.refused("PATCH", one, {"version": 2, field: [id]})["code"] == cause


def test_it_is_picked_in_the_editor_and_its_tool_gets_a_permission(
    api, field, open_editor, signed_in
):
    path, _, _, tool = KINDS[field]
    id, agent = create(api, field), api.create_agent()
    editor = open_editor(agent)
    assert editor.shown.select_one(f'input[type=checkbox][value="{id}"]')

    editor.fill({path[1:].replace("-", "_"): [id]})
    assert editor.send("hints", action="hints").shown.select(f'[name="permit:{tool}"]')
    editor.fill({f"permit:{tool}": "always_ask"})
    editor.publish()

    saved = api.get(f"/agents/{agent['id']}")
    assert (saved[field], saved["toolPermissions"]) == ([id], {tool: "always_ask"})
    overview = signed_in("auditor").get(f"/p/{api.project.id}/agents/{agent['id']}").text
    assert tool in overview
    assert "If the agent has this tool" not in overview
