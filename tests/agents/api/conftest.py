import pytest


@pytest.fixture
def agent(api):
    return api.create_agent(system="Be brief.")


@pytest.fixture
def url(agent):
    return f"/agents/{agent['id']}"
