"""A real thing of each kind in a project, for routes that take an id."""

import socket
from contextlib import contextmanager

from console.access.actions.invitations import invite
from console.access.actor import Actor
from console.access.roles import Role
from tests.files import upload
from tests.plugins.access import Api, add_member

DEFINITION = {"provider": "test", "model": "small", "instructions": "Be brief."}


@contextmanager
def dead_end():
    """The address of a port that we hold and don't listen on, for pages that try to connect."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def specimens(project, url):
    """Ids by the name of their collection. Work belongs to the source service `tests`."""
    api = Api(project)
    server = {"name": "crm", "url": url, "headers": {"X-Key": "sealed"}}
    agent = api.update_agent(api.create_agent(mcpServers=[server]), system="Second")["id"]
    label = f"/agents/{agent}/labels"
    for name in ["production", "guarded"]:
        api.put(f"{label}/{name}", {"version": 1}, 201)
    api.put(f"{label}/guarded/protection")
    api.put(f"{label}/production/rollout", {"version": 2, "percent": 5})
    invite(actor=Actor.system(project), email="invited@example.com", role=Role.EDITOR)
    found = {
        "agents": agent,
        "models": agent,
        "drafts": api.post(f"/agents/{agent}/drafts", {"system": "Third"}, 201)["id"],
        "label-requests": api.put(f"{label}/guarded", {"version": 2}, 202)["id"],
        "keys": api.key.id,
        "files": upload(api),
        "members": add_member(project, "editor", f"{project.id}@example.com").user_id,
        "invitations": project.invitations.get().id,
    }
    for collection, body in creation_bodies(agent, url).items():
        if takes(api, "POST", f"/{collection}"):
            response = api.request("POST", f"/{collection}", body)
            assert response.status_code in (201, 202), response.text
            made = response.json()
            found[collection] = made.get("id") or made.get("executionId") or made["runId"]
    key = project.name.lower()
    if takes(api, "PUT", f"/profiles/{key}"):
        found["profiles"] = api.put(f"/profiles/{key}", DEFINITION, 201)["key"]
    return found


def takes(api, method, path):
    return method in api.request("TRACE", path).get("Allow", "")


def creation_bodies(agent, url):
    function = {"name": "quote", "description": "Quotes", "inputSchema": {"type": "object"}}
    return {
        "environments": {"name": "Staging"},
        "vaults": {"name": "Logins"},
        "memory-stores": {"name": "Notes"},
        "skills": {"text": "---\nname: refunds\ndescription: How to refund\n---\nAsk first."},
        "snippets": {"name": "tone", "text": "Be kind."},
        "knowledge-bases": {"name": "Manuals"},
        "serverless-tools": function | {"url": url},
        "tool-servers": {"name": "crm", "url": url},
        "providers": {"name": "test", "kind": "openai", "baseUrl": url, "apiKey": "sealed-key"},
        "automations": {"name": "Digest", "agentId": agent, "cron": "0 9 * * *", "message": "Go"},
        "channels": {"name": "Chat", "agentId": agent},
        "alerts": {"name": "On call", "url": url},
        "sessions": {"agentId": agent},
        "executions": DEFINITION | {"input": "Hello", "dispatch": False},
        "test-sets": {"name": "Basics"},
        "experiments": {"name": "Cheaper", "variants": [{"agentId": agent}] * 2},
        "runs": {"strategy": "sequential", "input": "Hi", "agents": [DEFINITION | {"key": "a"}]},
    }
