import pytest

from tests.agents.pages.reading import Pages


@pytest.fixture
def pages(signed_in, project):
    return Pages(signed_in("editor"), project)
