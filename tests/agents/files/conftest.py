import pytest

from tests.agents.files.client import Files


@pytest.fixture
def files(api):
    return Files(api)
