"""Projects, and clients that act in them by key or as a signed-in member."""

import json

import pytest
from django.test import Client

from console.access.actions.keys import create_key
from console.access.actions.members import create_user
from console.access.actions.projects import ensure_project
from console.access.actor import Actor
from console.access.roles import Role

PASSWORD = "a password for tests only"


class Api:
    """The API of one project, by key. A call asserts its status and returns the JSON."""

    def __init__(self, project, role="owner", service="tests"):
        self.project = project
        self.prefix = f"/v1/projects/{project.id}"
        actor = Actor.system(project)
        self.key, self.token = create_key(actor=actor, service=service, role=Role(role))
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    def request(self, method, path, body=None, **query):
        data = body if isinstance(body, str | bytes) else "" if body is None else json.dumps(body)
        return self.client.generic(
            method, self.prefix + path, data, "application/json", query_params=query
        )

    def call(self, method, path, body=None, expect=200, **query):
        response = self.request(method, path, body, **query)
        assert response.status_code == expect, response.content.decode()[:2000]
        return response.json()

    def get(self, path, expect=200, **query):
        return self.call("GET", path, None, expect, **query)

    def post(self, path, body=None, expect=200):
        return self.call("POST", path, body, expect)

    def put(self, path, body=None, expect=200):
        return self.call("PUT", path, body, expect)

    def patch(self, path, body=None, expect=200):
        return self.call("PATCH", path, body, expect)

    def delete(self, path, body=None, expect=200):
        return self.call("DELETE", path, body, expect)

    def refused(self, method, path, body=None, **query):
        """The error of a refused call, with its `status` and the `paths` of its fields."""
        response = self.request(method, path, body, **query)
        assert response.status_code >= 400, response.content.decode()[:2000]
        error = response.json()["error"]
        paths = [field["path"] for field in error["context"].get("fields", [])]
        return error | {"status": response.status_code, "paths": paths}

    def create_agent(self, **config):
        return self.post("/agents", {"name": "Helper", "model": "test/small"} | config, 201)

    def update_agent(self, agent, **changes):
        return self.patch(f"/agents/{agent['id']}", {"version": agent["version"]} | changes)


def add_member(project, role="owner", email=None):
    email = email or f"{role}@example.com"
    return create_user(actor=Actor.system(project), email=email, password=PASSWORD, role=Role(role))


@pytest.fixture
def project(db):
    return ensure_project(name="Support")


@pytest.fixture
def other_project(db):
    return ensure_project(name="Elsewhere")


@pytest.fixture
def api(project):
    return Api(project)


@pytest.fixture
def signed_in(project):
    """`signed_in("editor")` is a Django test client of a member with that role."""

    def sign_in(role="owner", email=None, project=project):
        client = Client()
        client.force_login(add_member(project, role, email).user)
        return client

    return sign_in
