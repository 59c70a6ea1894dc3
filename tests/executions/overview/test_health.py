import math
import random
from datetime import timedelta
from decimal import Decimal

import pytest
from bs4 import BeautifulSoup
from django.utils import timezone
from playwright.sync_api import expect

from executions.models import Execution
from executions.overview.rollup import roll_up
from tests.executions.overview.test_overview import add, finish, listed_at
from tests.executions.triggers.channels.conftest import Caller
from tests.peers.model import say
from tests.plugins.browser import assert_accessible
from tests.plugins.work import Chat


@pytest.fixture
def agent(api):
    agent = api.update_agent(api.create_agent(), system="Be brief.")
    api.put(f"/agents/{agent['id']}/labels/production", {"version": 1}, 201)
    return agent


def add_traffic(project, agent, chance, count, hours):
    """Some of it is summed up, some isn't yet, and ratings come before and after that."""
    made = []
    for number in range(count):
        facts = {
            "agent_id": agent["id"],
            "agent_version": chance.choice([1, 2]),
            "label": chance.choice(["", "production"]),
            "traffic": chance.choice(["live", "live", "live", "trial"]),
        }
        made.append(add(project, days_ago=chance.uniform(0, hours) / 24, **facts))
        if chance.random() < 0.9:
            cost = chance.choice([None, Decimal("0.0123")])
            finish(made[-1], chance.uniform(0.2, 9), chance.choice(["", "", "a.b"]), cost_usd=cost)
        rating = chance.choice(["up", "down"])
        Execution.objects.filter(id=chance.choice(made).id).update(rating=rating)
        if number % 25 == 24:
            roll_up()
    return made


def figures_from_the_list(api, version, **filters):
    def listed(**more):
        asked = filters | more | {"agentVersion": version, "traffic": "live", "limit": 100}
        return api.get("/executions", **asked)["data"]

    rows = listed()
    costs = [each["usage"]["costUsd"] for each in rows if each["usage"]["costUsd"] is not None]
    ended = Execution.objects.filter(id__in=[each["executionId"] for each in rows])
    times = sorted(each.duration.total_seconds() * 1000 for each in ended if each.duration)

    def percentile(share):
        return pytest.approx(times[math.ceil(share * len(times)) - 1], rel=0.05) if times else None

    return {
        "version": version,
        "executions": len(rows),
        "failed": len(listed(resultStatus="FAILED")),
        "up": len(listed(rating="up")),
        "down": len(listed(rating="down")),
        "costUsd": pytest.approx(sum(costs)) if costs else None,
        "p50Ms": percentile(0.5),
        "p95Ms": percentile(0.95),
    }


@pytest.mark.parametrize("seed", range(2))
def test_a_versions_figures_equal_the_lists_for_any_period(api, project, agent, seed):
    chance = random.Random(seed)
    made = add_traffic(project, agent, chance, count=110, hours=80)
    add_traffic(project, api.create_agent(), chance, count=5, hours=80)
    for _ in range(10):
        # Ends fall on an execution's very moment, on an hour, or on a day.
        at = [chance.choice(made).created_at for _ in range(2)]
        cuts = [{}, {"minute": 0, "second": 0}, {"hour": 0, "minute": 0, "second": 0}]
        at = [
            each.replace(**cut, microsecond=0) if (cut := chance.choice(cuts)) else each
            for each in sorted(at)
        ]
        filters = {"since": at[0].isoformat(), "until": at[1].isoformat(), "label": "production"}
        filters = {name: value for name, value in filters.items() if chance.random() < 0.7}
        expected = [figures_from_the_list(api, n, agentId=agent["id"], **filters) for n in (2, 1)]

        stats = api.get(f"/agents/{agent['id']}/stats", **filters)["data"]

        assert stats == [row for row in expected if row["executions"]], filters


def test_an_agents_page_opens_on_figures_that_lead_to_their_executions(
    project, agent, read, support
):
    add_traffic(project, agent, random.Random(0), count=40, hours=30)

    health = BeautifulSoup(read(f"agents/{agent['id']}"), "html.parser").select_one("#health")

    rows = health.select(".versions tbody tr")
    assert [row.td.text.split() for row in rows] == [["v2"], ["v1production"]]
    for row in rows:
        everything, failed, up, down = row.select(".number a")[:4]
        counts = [everything.text, failed.span.text.strip("()"), up.text, down.text]
        assert [len(listed_at(support, a["href"])) for a in (everything, failed, up, down)] == [
            int(count.split()[0]) for count in counts
        ]
    last_hour = health.select(".chart .days a")[23].title.text
    assert "Published: Helper v2, Helper v1" in last_hour
    assert "Moved: production to v1" in last_hour

    cell = BeautifulSoup(read("agents"), "html.parser").select_one("td.number a")
    assert int(cell.text.split()[0]) == len(listed_at(support, cell["href"])) > 10


def test_an_agent_without_recent_traffic_shows_its_month_or_says_so(project, agent, read):
    assert "No live traffic in the last 30 days" in read(f"agents/{agent['id']}")
    finish(add(project, days_ago=9, agent_id=agent["id"], agent_version=1))
    assert 'aria-current="true">30 days' in read(f"agents/{agent['id']}")
    assert "Figures by time" in read(f"agents/{agent['id']}/health")


def test_two_versions_can_be_plotted_on_their_own(project, agent, read):
    for version, label in [(1, "production"), (2, "production"), (2, "")]:
        finish(add(project, agent_id=agent["id"], agent_version=version, label=label))
    since = (timezone.now() - timedelta(minutes=5)).isoformat()

    charts = read(f"agents/{agent['id']}/health", since=since, version=[1, 2], label="production")

    assert "v1: 1\nv2: 1\n" in charts
    assert "<html" not in charts


def test_a_channel_rates_a_reply_by_its_message(api, model):
    caller = Caller(api)
    turn = caller.send("m1")["executionId"]
    caller.url = caller.url.replace("/messages", "/feedback")

    def send(body, **signing):
        return caller.post(body, caller.headers(body, **signing))["http"]

    said = '{"messageId": "m1", "rating": "down", "comment": "Rude"}'
    assert send(said, secret="whsec_b3RoZXI=") == 401
    assert send(said.replace("m1", "m2")) == 404
    assert send(said) == 200
    assert api.get(f"/executions/{turn}")["rating"] == "down"
    assert api.get(f"/executions/{turn}/feedback")["data"][0]["author"] == "Channel “Chat”"


def test_a_thumb_down_in_a_chat_becomes_a_case_with_one_click(
    api, agent, model, worker, editor_page, base
):
    page, chat = editor_page, Chat(api, agent, label="production")
    model.script(say("No idea."))
    chat.turn("Where is my parcel?")
    page.goto(f"{base}{chat.path}")

    page.get_by_role("button", name="Bad answer").click()
    page.get_by_role("link", name="Comment").click()
    page.get_by_role("textbox", name="Comment").fill("It gave up <at once>")
    with page.expect_navigation():
        page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Keep as a case").click()
    expect(page.get_by_role("link", name="Case 1 of Cases for Helper")).to_be_visible()

    [test_set] = api.get("/test-sets")["data"]
    [case] = api.get(f"/test-sets/{test_set['id']}/cases")["data"]
    assert (case["name"], case["input"]) == ("It gave up <at once>", "Where is my parcel?")

    page.goto(f"{base}/agents/{agent['id']}")
    assert_accessible(page)
    page.get_by_role("link", name="1 rated down").click()
    page.locator("a[id^=exec_]").click()
    expect(page.locator("#given")).to_contain_text("It gave up <at once>")
    assert_accessible(page)
    page.get_by_role("button", name="Bad answer", pressed=True).click()
    expect(page.locator("#given li")).to_have_count(0)
