import asyncio

import httpx2
import pytest
from django.core.management import call_command

from agents.labels.models import LabelRequest
from console.access.actions.projects import create_project, ensure_project
from console.access.models import Member, Project, User
from console.errors import Conflict
from console.local.demo import demo_address, is_demo_server, save_demo_port
from console.outbound.fetch import fetch
from console.outbound.types import OutboundError
from executions.demo.sample import new_shop_key
from executions.demo.server.app import create_app
from executions.overview.figures import health_of
from executions.overview.periods import Period
from tests.peers.server import serve


@pytest.fixture(autouse=True)
def _data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GREENROOM_HOME", str(tmp_path))


def test_existing_owners_get_the_sample_and_no_account_is_made(db):
    owner = User.objects.create(email="owner@example.com")
    for name in ("First", "Second"):
        create_project(owner=owner, name=name, address=None)

    call_command("load_demo")

    members = Member.objects.filter(project__is_sample=True)
    assert [(member.user, member.role) for member in members] == [(owner, "owner")]
    assert User.objects.count() == 1
    asked = LabelRequest.objects.get(status="pending")
    assert (asked.label, asked.to_version) == ("production", asked.agent.version)
    health = health_of(asked.agent, Period.last_days(7), "production").by_version()
    assert health[4].down_percent > health[9].down_percent > 0
    assert health[9].causes["provider.unavailable"]


def test_a_real_project_of_the_same_name_is_left_alone(db):
    ensure_project(name="Puddlewick Umbrellas")
    with pytest.raises(Conflict, match="rename"):
        call_command("load_demo")
    assert not Project.objects.filter(is_sample=True).exists()
    assert demo_address() is None


def test_the_guard_admits_the_demo_and_no_other_loopback_port(settings):
    settings.ALLOWED_NETWORKS = []

    def get(url):
        return asyncio.run(fetch("GET", f"{url}/readyz", timeout=10, max_bytes=100))

    with serve(create_app()) as demo, serve(create_app()) as other:
        port = httpx2.URL(demo).port
        save_demo_port(port)
        assert get(demo).status == 200
        with pytest.raises(OutboundError, match="not on a public address"):
            get(other)
    assert not is_demo_server("127.0.0.2", port)


def test_the_shop_refuses_a_wrong_key():
    with serve(create_app()) as url, httpx2.Client(base_url=url, trust_env=False) as client:
        assert client.post("/mcp", headers={"X-Shop-Key": "wrong"}).status_code == 401
        assert client.post("/mcp", headers=new_shop_key()).status_code != 401
