import pytest

from tests.plugins.access import Api


@pytest.fixture
def agent(api):
    """At version 3."""
    agent = api.create_agent(system="Answer briefly.")
    agent = api.update_agent(agent, system="Answer kindly.", note="Less curt")
    return api.update_agent(agent, system="Answer warmly.", model="test/tiny", note="Cheaper")


@pytest.fixture
def url(agent):
    return f"/agents/{agent['id']}"


@pytest.fixture
def label(api, url):
    """The address of `production`, which has moved from version 1 to 2."""
    api.put(f"{url}/labels/production", {"version": 1}, 201)
    api.put(f"{url}/labels/production", {"version": 2})
    return f"{url}/labels/production"


@pytest.fixture
def editor(project):
    return Api(project, "editor", "deploys")


@pytest.fixture
def asked(api, editor, label):
    """A pending request to move the protected `production` from version 2 to 3."""
    api.put(f"{label}/protection")
    return editor.put(label, {"version": 3, "note": "Half the cost"}, 202)
