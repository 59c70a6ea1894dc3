"""Asking the API for everything that it holds, and comparing the answers with earlier ones."""

import csv
import io
import json
import re
import zipfile
from contextlib import suppress

import httpx2

PREFIX = "/v1/projects/{projectId}"
# The fields of a list's row that fill the next parameter of a path, the likeliest first.
ROW_NAMES = {
    "label": ["label"],
    "key": ["key"],
    "number": ["number", "revision"],
    "path": ["path"],
    "executionId": ["executionId"],
    "runId": ["runId"],
}
QUERIES = {
    "diff": "from=1&to=1",  # Every agent has these. `make_fixture` asks for real ones too.
    "as-of": "at=2999-01-01T00:00:00Z",
    "live-versions": "at=2999-01-01T00:00:00Z",
    "search": "query=warranty",
}
LISTS_WITHOUT_ALL = {"/sessions", "/experiments"}
FOLLOW_THE_CLOCK = {"nextTimes"}


def ask(api, address):
    """The answer as data. That of a list holds all of its pages."""
    response = api.http.get(address)
    assert response.status_code == 200, f"{address}: {response.text[:2000]}"
    kind = response.headers["content-type"]
    if "zip" in kind:
        with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}
    if "csv" in kind:
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    if "json" not in kind:
        return response.text
    answer = response.json()
    while cursor := answer.get("nextCursor"):
        page = api.http.get(httpx2.URL(address).copy_set_param("cursor", cursor)).json()
        answer = page | {"data": answer["data"] + page["data"]}
    return answer


def events_of(api, session, count=None):
    """That many of a session's events, or else those that come without a pause."""
    events, event = [], {}
    stream = api.http.stream("GET", f"{session}/events", timeout=30 if count else 2)
    with suppress(httpx2.ReadTimeout), stream as response:
        for line in response.iter_lines():
            name, _, value = line.partition(": ")
            if name in ("id", "event", "data"):
                event[name] = json.loads(value) if name == "data" else value
            elif not line and "data" in event:
                events.append(event)
                event = {}
            if len(events) == count:
                break
    return events


def ask_for_everything(api, document):
    """By address: every GET of the OpenAPI document, for every row that the lists hold."""
    answers, by_path = {}, {}
    gets = {path: item["get"] for path, item in document["paths"].items() if "get" in item}
    for template in sorted(gets, key=len):
        if template.endswith("/events"):
            continue
        parameters = {each["name"] for each in gets[template]["parameters"]}
        for path in _paths(template.removeprefix(PREFIX), by_path):
            query = QUERIES.get(path.rpartition("/")[2])
            if "status" in parameters and path not in LISTS_WITHOUT_ALL:
                query = "status=all"
            address = f"{path}?{query}" if query else path
            answers[address] = by_path[path] = ask(api, address)
    return answers


def _paths(template, by_path):
    if not (found := re.search(r"/{(\w+)}", template)):
        return [template]
    above, below = template[: found.start()], template[found.end() :]
    if above in by_path:
        names = ROW_NAMES.get(found[1], ["id"])
        values = [next(filter(None, map(row.get, names))) for row in by_path[above]["data"]]
    else:
        values = by_path[above.removesuffix("/files")]["paths"]  # A skill's revision
    return [path for value in values for path in _paths(f"{above}/{value}{below}", by_path)]


def differences(before, after, at=""):
    """What is lost or changed. New fields are neither."""
    if isinstance(before, dict) and isinstance(after, dict):
        for name in sorted(before.keys() - FOLLOW_THE_CLOCK):
            if name in after:
                yield from differences(before[name], after[name], f"{at}.{name}")
            else:
                yield f"{at}.{name} is gone"
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from differences(*pair, f"{at}[{index}]")
    elif before != after or isinstance(before, bool) != isinstance(after, bool):
        yield f"{at} was {before!r:.300}, and is {after!r:.300}"
