import json
import random
from pathlib import Path

import pytest
from playwright.sync_api import expect

from agents.resources.serverless_tools.openapi.document import load
from agents.resources.serverless_tools.openapi.schemas import Flattener
from console.validation.schemas import mismatches, schema_problem
from tests.peers.receiver import Reply, receiver
from tests.plugins.browser import assert_accessible

FILE = Path(__file__).with_name("depot.yaml")
DEPOT = FILE.read_text()
IMPORT = "/serverless-tools/import"


def imported(api, text=DEPOT, **more):
    answer = api.post(IMPORT, {"openapi": text} | more)
    warnings = [(each["code"], each["message"]) for each in answer["warnings"]]
    return {tool["name"]: tool for tool in answer["data"]}, warnings


def test_each_usable_operation_becomes_a_tool_and_the_others_are_named(api):
    tools, warnings = imported(api)

    assert list(tools) == ["parcels_list", "createParcel", "delete_parcels_id"]
    listing = tools["parcels_list"]
    assert listing["url"] == "https://eu.depot.example/v1"
    assert listing["description"] == "Lists the parcels in Åre"
    assert listing["inputSchema"]["properties"] == {
        "limit": {"type": "integer", "exclusiveMinimum": 0},
        "country": {"type": "string", "enum": ["NO", "SE", "007", "12", "2024-01-01"]},
    }
    assert tools["createParcel"]["inputSchema"]["properties"]["body"] == {
        "type": "object",
        "properties": {
            "weight": {"type": ["number", "null"]},
            "inside": {"type": "array", "items": {}},
        },
        "required": ["weight"],
    }
    assert list(tools["delete_parcels_id"]["inputSchema"]["properties"]) == ["id", "id_query"]
    assert [message.split(",")[0] for _, message in warnings] == [
        "replaceParcel: It refers to another file",
        "uploadLabel: It uploads a file",
    ]
    refusal = api.refused("POST", f"/serverless-tools/{listing['id']}/secret/rotate")
    assert refusal["code"] == "serverless_tool.unsigned"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + DEPOT.replace("\n", "\r\n"),
        DEPOT.replace("title: ", "title:\xa0").replace("  ", "\xa0\xa0").replace("- ", "-\xa0"),
        f"```yaml\n{DEPOT}```\n",
        f"%YAML 1.2\n---\n# Our API\n{DEPOT}...\n",
        json.dumps(load(DEPOT), indent="\t"),
    ],
)
def test_a_document_reads_the_same_however_it_was_saved(saved):
    assert load(saved) == load(DEPOT)


def test_no_break_spaces_inside_a_value_are_kept():
    assert load("openapi: 3.1.0\nx-note: Prix\xa0:\xa05")["x-note"] == "Prix\xa0:\xa05"


@pytest.mark.parametrize(
    ("body", "path", "cause"),
    [
        ({"openapi": 'swagger: "2.0"'}, "openapi", "version 2.0. Convert it"),
        ({"openapi": "<!doctype html><title>Swagger UI</title>"}, "openapi", "a web page"),
        ({"openapi": '{"openapi": "3.1.0",\n"paths": {,}}'}, "openapi", "Line 2 isn't valid JSON"),
        ({"openapi": "openapi: 3.1.0\npaths: {/a: {get: {}}}"}, "baseUrl", "no whole address"),
        ({"openapi": DEPOT, "operations": ["nope"]}, "operations", "no operation “nope”"),
    ],
)
def test_a_refusal_names_its_cause_and_saves_nothing(api, body, path, cause):
    refusal = api.refused("POST", IMPORT, body)
    assert (refusal["paths"], cause in refusal["message"]) == ([path], True), refusal
    assert api.get("/serverless-tools")["data"] == []


@pytest.mark.parametrize(("given", "base"), [("/", "/v3"), ("/proxy/v3", "/proxy/v3")])
def test_a_relative_server_completes_a_bare_origin(api, given, base):
    document = "openapi: 3.1.0\nservers: [{url: /v3}]\npaths: {/a: {get: {}}}"
    tools, _ = imported(api, document, baseUrl=f"https://a.example{given}")
    assert tools["get_a"]["url"] == f"https://a.example{base}"


def test_importing_again_updates_its_own_tools_and_no_other_apis(api):
    first, _ = imported(api)
    api.patch(f"/serverless-tools/{first['parcels_list']['id']}", {"name": "find_parcels"})
    revised = DEPOT.replace("Lists the", "Finds the").replace("    delete:", "    x-delete:")

    again, warnings = imported(api, revised, operations=["parcels/list", "createParcel"])

    assert again["find_parcels"]["id"] == first["parcels_list"]["id"]
    assert again["find_parcels"]["description"] == "Finds the parcels in Åre"
    assert again["createParcel"] == first["createParcel"]
    assert [code for code, _ in warnings] == ["operation.gone"]

    other = DEPOT.replace("Depot", "Harbour").replace("depot.", "harbour.")
    namesakes, warnings = imported(api, other, operations=["createParcel"])
    assert (list(namesakes), warnings[0][0]) == (["createParcel_2"], "operation.renamed")

    moved, warnings = imported(
        api, revised, baseUrl="https://new.example", operations=["createParcel"]
    )
    assert moved["createParcel"]["id"] == first["createParcel"]["id"]
    assert [code for code, _ in warnings] == ["operation.moved", "operation.gone"]
    listed = api.post("/serverless-tools/operations", {"openapi": other})["data"]
    assert [each["toolId"] for each in listed[:2]] == [None, namesakes["createParcel_2"]["id"]]


def test_whatever_a_document_calls_a_schema_becomes_a_valid_one():
    keywords = [
        "type",
        "enum",
        "const",
        "default",
        "example",
        "format",
        "pattern",
        "minimum",
        "exclusiveMinimum",
        "maxLength",
        "minItems",
        "nullable",
        "readOnly",
        "description",
        "required",
        "properties",
        "items",
        "additionalProperties",
        "allOf",
        "anyOf",
        "oneOf",
        "not",
    ]
    leaves = ["string", "array", "file", "(", "^a$", True, False, None, -1, 1.5, 3, [], ["a", "a"]]
    chance = random.Random(1)

    def junk(depth):
        if not depth or chance.random() < 0.3:
            return chance.choice([*leaves, {"$ref": "#/x"}])
        fields = {name: junk(depth - 1) for name in chance.sample(keywords, 5)}
        return chance.choice([fields, fields, list(fields.values())])

    for _ in range(150):
        document = {"x": {"properties": {"again": {"$ref": "#/x"}}}}
        flat = Flattener(document).allow(depth=4, room=10**6).flatten(junk(3))
        assert schema_problem(flat) is None, flat


def test_a_number_that_is_meant_as_text_keeps_its_digits():
    schema = load("openapi: 3.1.0\nx: {type: string, enum: [1.1, 1.10, true]}")["x"]
    flat = Flattener({}).allow(depth=1, room=100).flatten(schema)
    assert flat["enum"] == ["1.1", "1.10", "true"]


def test_a_schema_that_is_cut_off_still_takes_what_the_api_would():
    cat, dog = ({"properties": {"tag": {"properties": {"kind": {"enum": [k]}}}}} for k in "cd")
    for depth in range(5):
        flat = Flattener({}).allow(depth=depth, room=10**6).flatten({"oneOf": [cat, dog]})
        assert mismatches(flat, {"tag": {"kind": "c"}}) == []
    assert mismatches(flat, {"tag": {"kind": "x"}})


def test_an_editor_picks_operations_and_tests_one_with_a_vault(page_as, api, project, queue):
    page = page_as("editor")
    with receiver(default=lambda asked: Reply(200, f"You asked for {asked.target}")) as depot:
        credential = {"origin": depot.url, "headers": {"api_key": "a-sealed-key"}}
        api.post("/vaults", {"name": "Depot key", "credentials": [credential]}, 201)
        page.goto(f"/p/{project.id}/serverless-tools/")
        page.get_by_role("link", name="Import an API").click()
        page.get_by_label("Base URL").fill(depot.url)
        page.get_by_label("OpenAPI document").set_input_files(FILE)
        expect(page.get_by_role("row", name="uploadLabel")).to_contain_text("It uploads a file")
        page.get_by_label("parcels_list").check()
        assert_accessible(page)
        page.get_by_role("button", name="Import 1 ticked").click()
        page.get_by_role("link", name="parcels_list").click()
        page.get_by_label("Arguments").fill('{"limit": 2}')
        page.get_by_role("button", name="Send a test call").click()
        expect(page.locator("#test pre")).to_have_text(
            "You asked for /parcels?limit=2&api_key=[secret]"
        )
    assert depot.requests[0].query == "limit=2&api_key=a-sealed-key"
    assert "api_key" not in depot.requests[0].headers
    assert api.get("/audit")["data"][0]["action"] == "serverless_tool.tested"
