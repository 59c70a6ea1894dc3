import pytest

from agents.labels.models import Label


class Release:
    """An agent whose `production` is at v1, and whose v2 and v3 use the model `test/next`."""

    def __init__(self, api):
        self.api = api
        agent = api.update_agent(api.create_agent(), model="test/next")
        self.agent = api.update_agent(agent, system="Third")
        self.label = f"/agents/{agent['id']}/labels/production"
        self.path = f"{self.label}/rollout"
        self.by_label = {"agentId": agent["id"], "label": "production"}
        api.put(self.label, {"version": 1}, 201)

    def start(self, **plan):
        return self.api.put(self.path, {"version": 2} | plan)

    def get(self):
        return self.api.get(self.path)

    def users_of(self, version, count):
        label = Label.objects.get(agent=self.agent["id"])
        users = (f"user-{number}" for number in range(10_000))
        return [user for user in users if label.version_for(user) == version][:count]

    def audited(self, action):
        return self.api.get("/audit", action=action)["data"]


@pytest.fixture
def release(api):
    return Release(api)
