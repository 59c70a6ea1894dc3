import pytest


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def loopback_allowed(settings):
    settings.ALLOWED_NETWORKS = ["127.0.0.1"]
