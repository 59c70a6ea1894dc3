import pytest

from tests.agents.pages.reading import Pages
from tests.peers.oauth import protected_server


@pytest.fixture
def pages(signed_in, project):
    return Pages(signed_in("editor"), project)


@pytest.fixture(scope="session")
def _protected():
    with protected_server() as peer:
        yield peer


@pytest.fixture
def crm(_protected, settings):
    """An MCP server that signs in by OAuth, at its `authority`."""
    settings.ALLOWED_NETWORKS = ["127.0.0.1/32"]
    _protected.authority.reset()
    _protected.tokens.clear()
    _protected.calls.clear()
    return _protected
