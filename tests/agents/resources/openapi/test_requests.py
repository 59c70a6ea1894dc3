import random
from email import message_from_bytes
from urllib.parse import parse_qsl, unquote

import httpx2
import pytest

from agents.resources.serverless_tools.openapi.operation import Operation, Parameter
from agents.resources.serverless_tools.openapi.requests import build_request
from console.errors import Invalid

LIST, OBJECT = ["a", "b,c"], {"r": 1, "g": True}


def request_of(path, parameters, arguments, body_type=""):
    declared = [
        Parameter(argument=name, name=name, location=location, style=style, explode=explode)
        for name, location, style, explode in parameters
    ]
    fields = {"api": "", "operation_id": "", "method": "POST", "body_type": body_type}
    operation = Operation(**fields, path=path, parameters=declared, query_keys=["api_key"])
    return build_request(operation, "https://api.example/v1/", arguments, {})


@pytest.mark.parametrize(
    ("location", "style", "explode", "value", "sent"),
    [
        ("path", "simple", False, 5.0, "/5"),
        ("path", "simple", False, LIST, "/a,b%2Cc"),
        ("path", "simple", True, OBJECT, "/r=1,g=true"),
        ("path", "label", True, LIST, "/.a.b%2Cc"),
        ("path", "matrix", False, OBJECT, "/;x=r,1,g,true"),
        ("path", "matrix", True, LIST, "/;x=a;x=b%2Cc"),
        ("query", "form", True, LIST, "/?x=a&x=b%2Cc"),
        ("query", "form", True, OBJECT, "/?r=1&g=true"),
        ("query", "form", True, False, "/?x=false"),
        ("query", "form", True, None, "/"),
        ("query", "form", False, LIST, "/?x=a,b%2Cc"),
        ("query", "spaceDelimited", False, LIST, "/?x=a%20b%2Cc"),
        ("query", "pipeDelimited", False, LIST, "/?x=a%7Cb%2Cc"),
        ("query", "deepObject", True, OBJECT, "/?x%5Br%5D=1&x%5Bg%5D=true"),
        ("query", "json", False, ["a"], "/?x=%5B%22a%22%5D"),
    ],
)
def test_a_value_is_written_in_its_style(location, style, explode, value, sent):
    path = "/{x}" if location == "path" else "/"
    request = request_of(path, [("x", location, style, explode)], {"x": value})
    assert request.url == f"https://api.example/v1{sent}"


def test_no_value_leaves_its_place():
    pieces = [*"/\\?#&=;%.@: \r\n{}+", "..", "%2e", "é", "{q}", "a", "//b.example"]
    parameters = [("p", "path", "simple", False), ("q", "query", "form", True)]
    chance, sent = random.Random(1), 0
    for _ in range(2000):
        value = "".join(chance.choices(pieces, k=chance.randint(0, 4)))
        try:
            request = request_of("/a/{p}/b", parameters, {"p": value, "q": value})
        except Invalid:
            assert not value or "." in value
            continue
        sent += 1
        url = httpx2.URL(request.url)
        path, query = url.raw_path.decode().split("?")
        assert url.host == "api.example"
        assert list(map(unquote, path.split("/"))) == ["", "v1", "a", value, "b"]
        assert {".", ".."}.isdisjoint(unquote(path).split("/"))
        assert parse_qsl(query) == [("q", value)]
    assert sent > 1400


@pytest.mark.parametrize("field", ["Owner", "view", "api_key"])
def test_an_objects_field_cant_pass_for_another_parameter(field):
    parameters = [("filter", "query", "form", True), ("owner", "query", "form", True)]
    with pytest.raises(Invalid, match="is another parameter"):
        request_of("/a?view=short", parameters, {"filter": {"colour": "red", field: "x"}})


def test_a_header_holds_one_line():
    parameters = [("X-Trace", "header", "simple", False), ("lang", "cookie", "form", True)]
    headers = request_of("/", parameters, {"X-Trace": "a 5%", "lang": "x; admin=1"}).headers
    assert (headers["X-Trace"], headers["cookie"]) == ("a 5%", "lang=x%3B%20admin%3D1")
    with pytest.raises(Invalid):
        request_of("/", parameters, {"X-Trace": "a\r\nAuthorization: b"})


def test_a_form_is_sent_as_its_type_asks():
    body = {"body": {"to": ["a", "b"], "card": {"no": 4}, 'x"\r\n': "é"}}
    form = request_of("/", [], body, "application/x-www-form-urlencoded")
    assert parse_qsl(form.content.decode())[:3] == [("to", "a"), ("to", "b"), ("card[no]", "4")]

    form = request_of("/", [], body, "multipart/form-data")
    head = f"Content-Type: {form.headers['content-type']}\r\n\r\n".encode()
    parts = message_from_bytes(head + form.content).get_payload()
    assert [part.get_payload(decode=True).decode() for part in parts] == ["a", "b", "4", "é"]
