"""What a step shows as its request is what the scripted model recorded."""

import json
import re

import pytest
from django.db.models import Sum
from django.db.models.functions import Length

from executions.models import Briefing, Content, Step
from tests.executions.completions.clients import complete_chat
from tests.files import picture, upload
from tests.peers.model import call, calls, fail, raw_call, say, too_long
from tests.plugins.access import Api
from tests.plugins.work import Chat, finished, steps_of

pytestmark = pytest.mark.usefixtures("worker")


def requests_of(api):
    """Of every model step of the project, oldest first."""
    steps = Step.objects.filter(type="MODEL_ACTION").order_by("pk")
    return [api.get(f"/executions/{s.execution_id}/steps/{s.number}/request") for s in steps]


def plain(text, tool_calls, call_id):
    asked = [(each["id"], each["name"], json.loads(each["arguments"])) for each in tool_calls]
    if text.startswith('{"error":'):  # How this protocol says `isError`.
        text = json.loads(text)["error"]
    return "".join(text.split()), asked, call_id


def assert_as_recorded(api, model):
    shown = requests_of(api)
    assert len(shown) == len(model.requests)
    for mine, real in zip(shown, model.requests, strict=True):
        assert mine["system"] == real.system
        assert [
            (
                m["role"],
                plain("[image]" * len(m["images"]) + m["text"], m["toolCalls"], m["toolCallId"]),
            )
            for m in mine["messages"]
        ] == [
            (m["role"], plain(m["text"], m.get("toolCalls", []), m.get("toolCallId")))
            for m in real.messages
        ]
        offered = [tool["function"] for tool in real.body.get("tools", [])]
        assert [
            (t["name"], t["description"], [*t["inputSchema"]["properties"]]) for t in mine["tools"]
        ] == [(t["name"], t["description"], [*t["parameters"]["properties"]]) for t in offered]
        assert mine["settings"].get("temperature") == real.body.get("temperature")
        assert mine["warnings"] == []
    return shown


def test_a_conversation_with_tools_files_failures_and_cuts(api, model, tools, tooled, read):
    agent = tooled(
        "echo", system="Serve {{who}}.", variables={"who": {}}, modelSettings={"temperature": 0.5}
    )
    chat = Chat(api, agent, variables={"who": "Ada"})
    model.script(calls(call("srv__echo", text="x" * 3000), raw_call("no such", "{")), say("Done."))
    chat.turn("First")
    model.script(fail(400), fail(503), say("A cat."), too_long(), say("Shorter."))
    chat.turn("This one is never answered")
    files = [upload(api, "cat.png", picture()), upload(api)]
    sent = {"text": "And this?", "attachments": files, "variables": {"who": "Bob"}}
    finished(api, api.post(f"{chat.path}/messages", sent, 202)["executionId"])
    last = chat.turn("Last")["executionId"]
    api.update_agent(agent, system="Changed since.", variables={})

    shown = assert_as_recorded(api, model)

    assert shown[-1]["messages"][-3]["images"] == files[:1]
    page = read(f"executions/{last}/steps/2/request")
    assert "1 message is new, and 1 is no longer sent" in page
    third = api.get("/executions")["data"][1]["executionId"]
    assert re.search(r"<mark>Ada.*<mark>Bob", read(f"executions/{third}/steps/1/request"), re.S)

    first = api.get("/executions")["data"][-1]["executionId"]
    path = f"/executions/{first}/steps"
    assert api.refused("GET", f"{path}/2/request")["code"] == "execution.step_not_found"
    assert Api(api.project, "auditor").refused("GET", f"{path}/1/request")["status"] == 403
    api.post(f"/executions/{first}/redact")
    assert api.refused("GET", f"{path}/1/request")["code"] == "execution.redacted"
    later = api.get(f"/executions/{last}/steps/2/request")
    assert [warning["code"] for warning in later["warnings"]] == ["execution.turns_redacted"]
    assert "First" not in str(later)


def test_a_corrected_output_and_a_caller_who_changes_its_prompt_and_tools(
    api, model, run, live_server
):
    model.script(say("No JSON"), say({"a": 1}))
    run(outputSchema={"type": "object"})
    agent = api.create_agent(system="Ours.")

    def complete(prompt, tool, *more):
        messages = [{"role": "system", "content": prompt}, {"role": "user", "content": "Hi"}, *more]
        function = {"name": tool, "description": "Theirs", "parameters": {"type": "object"}}
        body = {"model": agent["id"], "messages": messages, "temperature": len(more) / 4}
        body["tools"] = [{"type": "function", "function": function}]
        return complete_chat(api, live_server, body)["choices"][0]["message"]

    model.script(call("weather"), say("Sunny."))
    asked = complete("At first.", "weather")
    result = {"role": "tool", "tool_call_id": asked["tool_calls"][0]["id"], "content": "Sun"}
    complete("And then.", "tide", asked, result)

    shown = assert_as_recorded(api, model)

    assert [each["system"] for each in shown[2:]] == ["Ours.\n\nAt first.", "Ours.\n\nAnd then."]
    assert "At first" not in str(list(Briefing.objects.values_list("value")))


def test_a_turn_stores_no_more_as_the_conversation_grows(api, model, tooled):
    model.respond(say("Noted."))
    chat = Chat(api, tooled("echo", system="Long. " * 1000))
    turns = [chat.turn("Same words") for _ in range(4)]
    stored = Content.objects.values("execution").annotate(size=Sum(Length("value")))
    assert len({row["size"] for row in stored}) == 1
    assert stored[0]["size"] < 300
    assert Briefing.objects.count() == 1
    assert len(steps_of(api, turns[-1], "MODEL_ACTION")) == 1
