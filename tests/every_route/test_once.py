"""Sends every form and every POST of the API twice, and every form after a colleague's save."""

import copy
import json
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from html import unescape
from itertools import islice
from urllib.parse import urljoin, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.urls import resolve, reverse

from tests.every_route.specimens import creation_bodies, dead_end
from tests.every_route.test_access import VALID_INPUT, assert_none
from tests.every_route.test_planted_secret import LINK
from tests.every_route.world import PREFIX, World
from tests.executions.completions.clients import HI
from tests.plugins.editor import fields_in, parse_html

SKILL = "---\nname: walking\ndescription: How to walk\n---\nSlowly."
OPENAPI = {"openapi": "3.1.0", "paths": {"/walk": {"get": {"operationId": "walk"}}}}
EDITS_TRIED = 3
UNCOUNTED = {"cache", "django_session", "console_receipt"}


@pytest.fixture
def nowhere():
    with dead_end() as url:
        yield url


@pytest.fixture
def world(project, nowhere, settings):
    settings.RATE_LIMIT = 10**9
    return World(project, nowhere)


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def row_counts():
    tables = sorted(set(connection.introspection.table_names()) - UNCOUNTED)
    with connection.cursor() as cursor:
        cursor.execute("SELECT " + ", ".join(f'(SELECT count(*) FROM "{t}")' for t in tables))
        return cursor.fetchone()


# The API

# These need work that has run. They are only shown to take the key.
NEED_A_WORKER = {
    "executions/*/callback/retry",
    "runs/*/callback/retry",
    "experiments/*/rerun",
    "runs/*/retry",
}


def bodies_for(world, shape, path, url):
    """Those to try, until the route takes one."""
    agent = world.ids["agents"]
    known = VALID_INPUT | creation_bodies(agent, url) | {
        "agents": {"name": "Walker", "model": "test/small"},
        "skills": {"text": SKILL},
        "skills/*/revisions": {"text": SKILL, "revision": 1},
        "knowledge-bases/*/documents": {"name": "walk.md", "text": "Slowly."},
        "experiments/*/take-case": {"executionId": world.finished},
        "test-sets/*/take-case": {"executionId": world.finished},
        "executions/bulk-retry": {"executionIds": [world.finished]},
        "agents/*/drafts/*/comments": {"text": "Why?"},
        "label-requests/*/comments": {"text": "Why?"},
        "agent-files/drafts": {"files": [world.api.get(f"/agents/{agent}/file")]},
        "openai/chat/completions": {"model": agent, "messages": HI},
    }  # fmt: skip
    body = known.get(shape, {})
    return [body, body | {"name": "walker"}]


def fault_of_route(world, template, operation, url):
    real = world.parameters_of(template)
    path = template.removeprefix(PREFIX).format(**real)
    shape = template.removeprefix(f"{PREFIX}/").format_map(dict.fromkeys(real, "*"))

    def send(body, key):
        address, headers = world.api.prefix + path, {"Idempotency-Key": key}
        if shape in ("experiments/*/import", "test-sets/*/import", "files"):
            file = SimpleUploadedFile("cases.txt", b"input\nHello\n")
            return world.api.client.post(address, {"file": file}, headers=headers)
        return world.api.client.post(address, json.dumps(body), "application/json", headers=headers)

    bodies = bodies_for(world, shape, path, url)
    documented = any(each["name"] == "Idempotency-Key" for each in operation["parameters"])
    if not documented or "Idempotency-Key" not in send(bodies[0], "").text:
        return f"POST {shape} ignores Idempotency-Key. Put it on a ProjectRouter, with auth=Key(…)."
    for body in bodies:
        first = send(body, "one")
        if first.status_code < 300:
            before, second = row_counts(), send(body, "one")
            same = (second.status_code, second.content) == (first.status_code, first.content)
            return None if same and row_counts() == before else f"POST {shape} was done twice."
    if {"201", "202"} & set(operation["responses"]) and shape not in NEED_A_WORKER:
        return f"POST {shape} creates something. Give `bodies_for` a body for it: {first.text}"
    return None


def test_a_post_that_is_repeated_under_one_key_is_done_once(world, client, nowhere):
    faults = []
    for template, operations in client.get("/v1/openapi.json").json()["paths"].items():
        # A signed message has no API key, and its `messageId` does the same job.
        if "post" in operations and not template.endswith(("{id}/messages", "{id}/feedback")):
            with undone():
                faults.append(fault_of_route(world, template, operations["post"], nowhere))
    assert len(faults) > 40
    assert_none(faults)


# Forms

# Work that has run, and an authorization server.
NEED_MORE_THAN_TYPING = {"experiments:replay", "agents:connect"}


@dataclass
class Upload:
    """Unlike a real file, it can be read for each sending."""

    name: str
    content: bytes

    def read(self):
        return self.content


@dataclass
class Form:
    page: str
    address: str
    element: object

    def __str__(self):
        return f"The form that posts to {self.view_name}"

    @property
    def view_name(self):
        return resolve(urlsplit(self.address).path).view_name

    @cached_property
    def fields(self):
        token = self.element.select_one("[name=csrfmiddlewaretoken]")
        return fields_in(self.element) | ({token["name"]: token["value"]} if token else {})

    def reopened(self, client):
        found = forms_on(self.page, client.get(self.page))
        return next((form for form in found if form.address == self.address), None)


def forms_on(page, response):
    for element in parse_html(response).select("main form[method=post]"):
        for template in element.select("template"):
            template.decompose()
        yield Form(page, urljoin(page, element.get("action", "")), element)


@pytest.fixture
def owner(signed_in):
    return signed_in("owner")


@pytest.fixture
def forms(world, owner, project):
    """One for each route, from one page of each route that links lead to."""
    home = f"/p/{project.id}/"
    waiting, visited, found = (
        ["/projects/new/", reverse("agents:list", args=[project.id])],
        set(),
        {},
    )
    while waiting:
        page = waiting.pop()
        if route_of(page) in visited:
            continue
        visited.add(route_of(page))
        response = owner.get(page)
        if response.status_code == 200 and response["Content-Type"].startswith("text/html"):
            links = (urljoin(page, unescape(link)) for link in LINK.findall(response.text))
            waiting += [link for link in links if link.startswith(home)]
            if 'method="post"' in response.text.partition("<main")[2]:
                found = {route_of(form.address): form for form in forms_on(page, response)} | found
    return list(found.values())


@cache
def route_of(address):
    return resolve(urlsplit(address).path).route


def filled(form, world, url):
    """Its own values, and in each empty field of a known name something that it takes."""
    typed = {
        "name": "walker",
        "key": "walker",
        "service": "walker",
        "email": "walker@example.com",
        "text": SKILL,
        "path": "walk.md",
        "input": "Hello",
        "message": "Hello",
        "instructions": "Be brief.",
        "description": "Walks",
        "model": "test/small",
        "cron": "0 9 * * *",
        "url": url,
        "base_url": url,
        "origin": url,
        "username": "walker",
        "password": "a-long-password",
        "value": "a-sealed-value",
        "label": "walking",
        "node1-key": "one",
        "node2-key": "two",
        "headers-0-name": "X-Key",
        "headers-0-value": "a-sealed-value",
    }
    for prefix in ("", "node1-", "node2-", "aggregator-"):
        typed[f"{prefix}agent_id"] = world.ids["agents"]
    servers = json.dumps({"mcpServers": {"walker": {"url": url}}})
    special = {
        "agents:import": {"text": "name: Walker\nmodel: test/small\n"},
        "agents:import_servers": {"text": servers},
        "serverless_tools:import": {"openapi": json.dumps(OPENAPI), "base_url": url},
        "skills:new": {"text": SKILL},
        "knowledge:upload": {"files": Upload("walk.md", b"Slowly.")},
    }
    fields = form.fields | special.get(form.view_name, {})
    fields |= {name: typed[name] for name in fields if name in typed and fields[name] == [""]}
    for select in form.element.select("select[required]"):
        if fields[select["name"]] == [""]:
            fields[select["name"]] = select.select("option")[-1]["value"]
    for radio in form.element.select("[type=radio][required]"):
        fields.setdefault(radio["name"], radio["value"])
    if button := form.element.select_one("button.primary[name]"):
        fields[button["name"]] = button["value"]
    if form.element.select_one("#id_file[required]"):
        is_skill = "/skills/" in form.address
        name, text = ("SKILL.md", SKILL) if is_skill else ("cases.csv", "input\nHello\n")
        fields["file"] = Upload(name, text.encode())
    if form.element.get("id") == "editor":
        fields |= {"action": "publish", "seen": fields["base"]}
    return fields


def test_a_form_that_is_sent_twice_is_done_once(forms, owner, world, nowhere):
    faults = []
    for form in forms:
        fields, cookies = filled(form, world, nowhere), copy.deepcopy(owner.cookies)
        if "csrfmiddlewaretoken" not in fields:
            faults.append(f"{form} can't be told from its repeat. Add {{% csrf_token %}} to it.")
        with undone():
            first = owner.post(form.address, fields)
            before, owner.cookies = row_counts(), cookies  # The answer was lost.
            second = owner.post(form.address, fields)
            if first.streaming:  # A download is made anew.
                assert second.streaming
            elif first.status_code < 400:
                same = (second.content, second.get("Location")) == (
                    first.content,
                    first.get("Location"),
                )
                if not same or row_counts() != before:
                    faults.append(f"{form} was done twice. See console/pages/once.py.")
            elif form.view_name not in NEED_MORE_THAN_TYPING:
                said = [each.get_text() for each in parse_html(first).select(".errorlist, .notice")]
                faults.append(f"{form} refuses the walk. Extend `filled`: {said}")
    assert_none(faults)
    assert len(forms) > 50


def edits_of(form):
    """A name and another value, for each control that a person could change."""
    fields = form.fields
    for control in form.element.select("input[name], textarea, select"):
        name, kind = control["name"], control.get("type", control.name)
        if kind in ("text", "textarea") and name in fields:
            yield name, fields[name][0] + "x"
        elif kind in ("checkbox", "radio") and not control.has_attr("checked"):
            yield name, control.get("value", "on")
        elif kind == "select" and (others := control.select("option:not([selected])")):
            yield name, others[-1]["value"]


def survives(form, owner, world, url):
    """Whether a colleague's save outlives this form's. None if the form edits no record."""
    mine = filled(form, world, url)
    for name, value in islice(edits_of(form), EDITS_TRIED):
        with undone():
            theirs = owner.post(form.address, mine | {name: value, "once": "the colleague's"})
            saved = theirs.status_code < 400 and form.reopened(owner)
            if saved and saved.fields.get(name) == [value] != form.fields.get(name):
                owner.post(form.address, mine)
                return form.reopened(owner).fields.get(name) == [value]
    return None


def test_a_stale_form_undoes_nobodys_change(forms, owner, world, nowhere):
    of_records = [form for form in forms if not route_of(form.address).rstrip("/").endswith("new")]
    outcomes = {str(form): survives(form, owner, world, nowhere) for form in of_records}
    assert_none(
        f"{form} saved over a newer change. Call `refuse_if_stale(form)` before `is_valid()`, "
        "and show the form with {{ form }} or components/form_errors.html."
        for form, survived in outcomes.items()
        if survived is False
    )
    assert sum(map(bool, outcomes.values())) >= 15
