import html
import random
import re
from collections import Counter
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from console.queue.jobs import enqueue
from executions.models import Execution
from executions.overview import rollup
from executions.overview.figures import figures_of
from executions.overview.models import Span, Tally, Uncounted
from executions.overview.periods import Period
from executions.pages.tags import cost, duration
from tests.plugins.work import eventually, running_worker


def add(project, *, days_ago=0, **facts):
    at = timezone.now() - timedelta(days_ago)
    defaults = {"model": "test/small", "definition": {}, "created_at": at, "started_at": at}
    return Execution.objects.create(project=project, **defaults | facts)


def finish(execution, seconds=1, error_code="", **usage):
    Execution.objects.filter(id=execution.id).update(
        status="FAILED" if error_code else "COMPLETED",
        error_code=error_code,
        finished_at=execution.created_at + timedelta(seconds=seconds),
        **usage,
    )


def listed_at(client, href):
    return re.findall(r'<a id="(exec_\w+)"', client.get(html.unescape(href)).text)


def assert_exact(sums, executions):
    costs = [each.cost_usd for each in executions if each.cost_usd is not None]
    tokens = [each.input_tokens for each in executions if each.input_tokens is not None]
    durations = sorted(each.duration for each in executions if each.duration)
    assert sums.executions == len(executions)
    assert sums.failures == sum(each.status == "FAILED" for each in executions)
    assert sums.cost == (sum(costs) if costs else None)
    assert sums.tokens == (sum(tokens) if tokens else None)
    if durations:
        assert sums.median / durations[(len(durations) - 1) // 2] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_figures_are_exact_whenever_the_rollup_runs(api, project, other_project, monkeypatch, seed):
    monkeypatch.setattr(rollup, "BATCH", 3)
    chance, agent_id = random.Random(seed), api.create_agent()["id"]
    subjects = {agent_id: {"agent_id": agent_id}, "profile:p": {"profile_key": "p"}, "inline": {}}
    today, unfinished = timezone.now().date(), []
    finish(add(other_project))
    for _ in range(12):
        for _ in range(6):
            facts = chance.choice(list(subjects.values()))
            unfinished.append(add(project, days_ago=chance.randrange(4), **facts))
        chance.shuffle(unfinished)
        for _ in range(5):
            known = {"input_tokens": chance.randrange(99), "cost_usd": Decimal("0.0123")}
            outcome = chance.uniform(0.01, 100), chance.choice(["", "", "a.b", "c.d"])
            finish(unfinished.pop(), *outcome, **chance.choice([known, {}]))
        if chance.random() < 0.5:
            rollup.roll_up()
            assert Uncounted.objects.count() == len(unfinished)

        first = today - timedelta(2)
        for subject, facts in [("", {}), *list(subjects.items())[:2]]:
            rows = list(project.executions.filter(created_at__date__gte=first, **facts))
            figures = figures_of(project.id, Period.last(3, Span.DAY), subject)
            assert_exact(total := figures.total(), rows)
            assert total.causes == Counter(row.error_code for row in rows if row.error_code)
            for day, sums in figures.by(lambda start, _: start.date()).items():
                assert_exact(sums, [row for row in rows if row.created_at.date() == day])


def test_a_worker_does_the_rolling_up(queue, project):
    finish(add(project))
    enqueue("overview.roll_up", timestamp=0)  # As happens each minute.

    with running_worker():
        eventually(Tally.objects.exists)

    assert not Uncounted.objects.exists()


def test_a_cause_leads_to_exactly_the_executions_it_counts(api, project, read, support):
    agent = api.create_agent(name="Triage <1>")
    counted = [add(project, agent_id=agent["id"], days_ago=days) for days in (6, 0)]
    for execution in [*counted, add(project), add(project, agent_id=agent["id"], days_ago=7)]:
        finish(execution, error_code="provider.timeout")
    finish(add(project, agent_id=agent["id"]), error_code="provider.rejected")
    finish(add(project, agent_id=agent["id"], traffic="trial"), error_code="provider.timeout")

    page = read("overview", days=7, subject=agent["id"])

    assert "Published: Triage &lt;1&gt; v1" in page
    now, in_period = re.findall(r'href="([^"]+)"[^>]*>The provider took too long', page)
    assert listed_at(support, in_period) == [execution.id for execution in reversed(counted)]
    assert len(listed_at(support, now)) == 2  # Whatever the page is filtered by


def test_an_empty_or_odd_overview_says_so(read, support, base):
    assert "No live traffic in this period" in read("overview")
    assert "must be from 1 to 90 days" in support.get(f"{base}/overview?days=1000").text
    assert support.get(f"{base}/overview?subject=agent_unknown").status_code == 404


def test_times_and_costs_are_written_briefly():
    seconds = [0.004, 0.9996, 59.97, 61, 3725]
    assert [duration(timedelta(seconds=each)) for each in seconds] == [
        "4 ms",
        "1.0 s",
        "1 min 0 s",
        "1 min 1 s",
        "1 h 2 min",
    ]
    dollars = [None, 0, 0.00001, 0.0123, 1234.5]
    assert list(map(cost, dollars)) == ["—", "$0.00", "<$0.0001", "$0.0123", "$1,234.50"]
