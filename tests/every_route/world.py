"""Real things, and values that the API took, to steer generated requests past 404 and 422."""

import json
import re
from unittest import mock

from django.core.files.uploadedfile import SimpleUploadedFile
from pydantic.alias_generators import to_camel

from console.sealing.signing import signed_headers
from tests.every_route.specimens import DEFINITION, specimens
from tests.plugins.access import Api

PREFIX = "/v1/projects/{projectId}"
NAMED_IN_PATHS = {"label": "production", "serverName": "crm", "path": "notes.md", "number": 1}
# For required fields that no specimen is made with.
GOOD_VALUES = {"query": "refund", "conversationKey": "a", "messageId": "a"}
EXACT_VALUES = {"from": 1, "to": 2, "at": "2999-01-01T00:00:00Z", "revision": 1}
NEEDS_A_FINISHED_EXECUTION = re.compile(r"/executions/.*/(retry|redact)")


class World:
    def __init__(self, project, url):
        with mock.patch.object(Api, "request", autospec=True, side_effect=Api.request) as spy:
            self.ids = specimens(project, url)
            self.api = spy.call_args_list[0].args[0]  # Some things only their maker may change.
            self._furnish()
        sent = [call.args[2:4] for call in spy.call_args_list]
        self.bodies = [each for each in sent if each[1:] and isinstance(each[1], dict)]
        self.references = {"executionId": self.finished}
        for collection, id in self.ids.items():
            many = to_camel(collection.replace("-", "_"))
            one = many.removesuffix("s")
            self.references = {f"{one}Id": id, f"{one}Ids": [id], many: [id]} | self.references
        del self.references["agents"]  # A run's, which are not ids
        self.references["attachments"] = self.references.pop("files")

    def _furnish(self):
        """Fill the specimens, for the routes below them."""
        api, at = self.api, {name: f"/{name}/{id}" for name, id in self.ids.items()}
        api.put(f"{at['agents']}/labels/production", {"version": 2})
        api.put(f"{at['agents']}/labels/production/rollout", {"version": 1, "percent": 5})
        api.put(f"{at['agents']}/labels/staging", {"version": 2}, 201)
        api.put(f"{at['memory-stores']}/files/notes.md", {"text": "Hello"}, 201)
        api.post(f"{at['sessions']}/messages", {"text": "Hello"}, 202)
        api.post(f"{at['experiments']}/cases", {"input": "Hello"}, 201)
        api.post(f"{at['test-sets']}/cases", {"input": "Hello"}, 201)
        document = {"files": SimpleUploadedFile("refunds.md", b"A refund takes a week.")}
        api.client.post(f"{api.prefix}{at['knowledge-bases']}/documents", document)
        self.finished = api.post("/executions", DEFINITION | {"input": "Hi"}, 202)["executionId"]
        api.post(f"/executions/{self.finished}/cancel")
        self.channel_secret = api.post(f"{at['channels']}/secret/rotate")["secret"]
        said = json.dumps({"conversationKey": "rated", "messageId": "rated", "text": "Hi"}).encode()
        signed = signed_headers([self.channel_secret], "rated", said)
        messages = f"{api.prefix}{at['channels']}/messages"
        assert (
            api.client.post(messages, said, "application/json", headers=signed).status_code == 202
        )
        self.agent_file = api.get(f"{at['agents']}/file")

    def parameters_of(self, template):
        """Values that lead to something real. A nested id is the first in its list."""
        found, path = {"projectId": self.api.project.id}, ""
        for part in template.removeprefix(PREFIX).split("/")[1:]:
            if name := re.fullmatch(r"{(\w+)}|.*", part)[1]:
                part = found[name] = self._value(name, path)
            path += f"/{part}"
        if NEEDS_A_FINISHED_EXECUTION.match(path):
            found["executionId"] = self.finished
        return found

    def _value(self, name, listing):
        if name == "path" and listing.startswith("/skills"):
            return "SKILL.md"
        if known := NAMED_IN_PATHS.get(name) or self.ids.get(listing.rpartition("/")[2]):
            return known
        first = next(iter(self._read(listing).get("data", [])), {})
        return first.get(name) or first.get("id") or "missing"

    def good_values(self, path):
        """By field name. Those that were sent nearest to this path win."""
        collection = path.split("/")[1]
        values = GOOD_VALUES | {"files": [self.agent_file]}
        for _, body in sorted(self.bodies, key=lambda sent: sent[0].split("/")[1] == collection):
            values |= _fields(body)
        return values | {"name": "fresh"}

    def exact_values(self, path):
        """For fields that only one value satisfies: references and locks."""
        thing = self._read("/".join(path.split("/")[:3]))
        locks = {name: thing[name] for name in ("version", "revision") if name in thing}
        rated = {"messageId": "rated"} if path.endswith("/feedback") else {}
        return EXACT_VALUES | self.references | locks | rated

    def _read(self, path):
        return self.api.request("GET", path).json()


def _fields(body):
    inner = {}
    for value in body.values():
        for each in value if isinstance(value, list) else [value]:
            inner |= _fields(each) if isinstance(each, dict) else {}
    return inner | body
