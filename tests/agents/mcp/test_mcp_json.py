import json
import re
import traceback

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.mcp.mcp_json import MAX_BYTES, parse
from console.errors import Invalid

URL = "https://example.com/mcp"
ENTRIES = '{"My Docs": {"url": "https://example.com/mcp", "headers": {"X-Key": "s3cret\\n"},},}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "wrapper",
    [
        "@",
        '{"mcpServers": @}',
        '{"inputs": [], "servers": @}',
        '{"mcp": {"servers": @}}',
        '{"mcp": @}',
        '{"context_servers": @}',
    ],
)
def test_every_clients_layout_gives_the_same_server(wrapper, encoding):
    result = parse(("// Ação\r\n" + wrapper.replace("@", ENTRIES)).encode(encoding))
    [server] = result.servers
    assert (server.name, server.url, server.headers) == ("My-Docs", URL, {"X-Key": "s3cret"})
    assert result.left_out == []
    assert "s3cret" not in repr(result)


def test_a_file_pasted_with_its_markdown_fence_is_read_and_keeps_its_line_numbers():
    assert parse(f"\r\n```json\r\n{ENTRIES}\r\n```\r\n") == parse(ENTRIES)
    with pytest.raises(Invalid, match="line 3"):
        parse("```jsonc\n{\n  oops oops\n}\n```")


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"command": "npx"}, "local command"),
        ({"url": " "}, "no URL"),
        ({"url": "https://${env:HOST}/mcp"}, "placeholder"),
        ({"url": "example.com"}, "http://"),
        ({"url": URL, "type": "sse"}, "SSE"),
        ({"url": URL, "disabled": True}, "disabled"),
        ({"url": URL, "headers": ["a"]}, "headers"),
        (None, "settings"),
    ],
)
def test_an_unusable_entry_is_named_with_its_reason(entry, reason):
    result = parse(json.dumps({"mcpServers": {"bad": entry, "good": {"serverUrl": URL}}}))
    assert [server.name for server in result.servers] == ["good"]
    [left_out] = result.left_out
    assert left_out.name == "bad"
    assert reason in left_out.reason


def test_a_placeholder_header_is_left_out_and_its_server_kept():
    result = parse(json.dumps({"a": {"url": URL, "headers": {"A": "${input:key}", "B": "b"}}}))
    assert result.servers[0].headers == {"B": "b"}
    assert [(item.name, item.part) for item in result.left_out] == [("a", "header A")]


def test_escapes_and_no_break_spaces_are_read_as_they_were_meant():
    file = json.dumps({"📚 \ud800": {"url": URL, "headers": {"A": "Bearer_x"}}})
    [server] = parse(file.replace("_", "\xa0")).servers
    assert (server.name_in_file, server.headers) == ("📚 \ufffd", {"A": "Bearer x"})


def test_an_oauth_client_is_not_dropped_silently():
    bridge = {"command": f"npx mcp-remote {URL} --static-oauth-client-info @client.json"}
    result = parse(json.dumps({"a": bridge, "b": {"url": URL, "oauth": {"clientId": "x"}}}))
    assert [server.url for server in result.servers] == [URL, URL]
    assert [item.part for item in result.left_out] == ["OAuth client"] * 2


BEARER = {"Authorization": "Bearer s3cret"}
HEADER = "Authorization: Bearer s3cret"


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "npx", "args": ["-y", "mcp-remote@latest", URL, "--header", HEADER]},
        {"command": "cmd", "args": ["/c", "npx", "mcp-remote", f"--header={HEADER}", URL, "3334"]},
        {"command": f'npx mcp-remote {URL} --allow-http --header "{HEADER}"'},
        {"command": ["bunx", "mcp-remote", URL, "--header", HEADER]},
        {
            "command": "C:\\npm\\mcp-remote.cmd",
            "args": [URL, "--header", "Authorization:${AUTH}", "--transport", "http-only"],
            "env": {"AUTH": "Bearer s3cret"},
        },
        {"command": f'npx mcp-remote --resource https://other.example {URL} --header "{HEADER}"'},
        {"url": URL, "requestInit": {"headers": BEARER}},
        {"url": URL, "authorization_token": "s3cret"},
        {"url": URL, "headers": {"Authorization": "Bearer ${TOKEN:-s3cret}"}},
    ],
)
def test_a_bridge_or_a_nested_header_gives_the_same_server(entry):
    result = parse(json.dumps({"mcpServers": {"a": entry}}))
    assert [(server.url, server.headers) for server in result.servers] == [(URL, BEARER)]
    assert (result.left_out, result.variables) == ([], {})


@pytest.mark.parametrize(
    "written", ["$TOKEN", "${TOKEN}", "${env:TOKEN}", "{env:TOKEN}", "%TOKEN%", "<TOKEN>", "${VIA}"]
)
def test_a_variable_is_asked_for_and_never_taken_as_the_value(written):
    headers = {"Authorization": f"Bearer {written}", "X-Price": "a$b<c>"}
    file = json.dumps({"a": {"url": URL, "headers": headers, "env": {"VIA": "${input:TOKEN}"}}})
    assert parse(file).variables == {"TOKEN": ["the header Authorization of a"]}
    assert parse(file).servers[0].headers == {"X-Price": "a$b<c>"}
    assert parse(file, {"TOKEN": "s3cret"}).servers[0].headers == BEARER | {"X-Price": "a$b<c>"}


@pytest.mark.parametrize(
    ("entry", "filters"),
    [
        ({"url": URL, "disabledTools": ["rm"], "tools": ["*"]}, {"disabledTools": ["rm"]}),
        ({"url": URL, "includeTools": ["ls"], "disabledTools": []}, {"tools": ["ls"]}),
        ({"url": URL, "tools": []}, {"tools": []}),
        ({"command": f"npx mcp-remote {URL} --ignore-tool del*"}, {"disabledTools": ["del*"]}),
    ],
)
def test_a_files_choice_of_tools_is_kept(entry, filters):
    assert parse(json.dumps({"a": entry})).servers[0].filters == filters


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('{\n"a": s3cret}', "line 2, column 6"),
        ('{"s3cret": 1, "s3cret": 2}', "twice"),
        (b'{"s3cret\xe9": 1}', "UTF-8"),
        ("", "empty"),
        ("[]", "no servers"),
        pytest.param("[" * 5000, "nested", id="deep"),
        pytest.param(" " * (MAX_BYTES + 1), "32 KB", id="large"),
    ],
)
def test_a_bad_file_is_refused_without_quoting_it(data, message):
    with pytest.raises(Invalid, match=message) as refusal:
        parse(data)
    assert "s3cret" not in "".join(traceback.format_exception(refusal.value))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.sets(st.text("a_- é日", max_size=5) | st.text("a_", min_size=63), min_size=1, max_size=5))
def test_names_become_legal_and_distinct(names):
    result = parse(json.dumps({"servers": {name: {"url": URL} for name in names}}))
    legal = {server.name for server in result.servers}
    assert len(legal) == len(names)
    for name in legal:
        assert re.fullmatch(r"(?!.*__)[A-Za-z0-9][A-Za-z0-9_-]{0,63}(?<!_)", name)
