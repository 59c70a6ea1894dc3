"""Times the executions list, its filters, search, the overview and an agent's health.

Run with `python -m benchmarks.executions [COUNT]`. The executions, 1,000,000 by default, are spread
over 90 days, 200 agents and 10 profiles; 5% failed, 20% have a callback, and 40% are turns of
sessions, four to each. One agent has 60% of them, and a new version every three days, which first
gets a tenth of its traffic. 3% are trials, and 9% are rated.
"""

import sys
import time
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from django.db import connection
from django.test import Client

from benchmarks.harness import analyze, report_page, signed_in_owner, throwaway_database

if TYPE_CHECKING:
    from console.access.actor import Actor

AGENTS = 200
PROFILES = 10
SESSION_STATUSES = ["idle", "running", "requires_action", "archived"]
UNCOUNTED = 1000  # A busy minute's worth, which the overview has to add up itself.

ADD_EXECUTIONS = """
    INSERT INTO executions_execution
    SELECT copy.* FROM executions_execution AS original,
        generate_series(%(first)s::int, %(last)s::int) AS n,
        LATERAL (SELECT now() - interval '89 days' * (1 - n / %(count)s::float) AS at) AS accepted,
        LATERAL jsonb_populate_record(original, jsonb_build_object(
            'id', 'exec_' || lpad(n::text, 26, '0'),
            'created_at', at,
            'started_at', at,
            'finished_at', at + interval '300 ms' * exp(random() * 4),
            'status', CASE WHEN n %% 19 = 0 THEN 'FAILED' ELSE 'COMPLETED' END,
            'error_code', CASE WHEN n %% 19 = 0 THEN 'provider.cause_' || n %% 7 ELSE '' END,
            'agent_version', CASE WHEN n %% 5 = 1 THEN 1
                WHEN n %% 5 > 1 THEN 1 + n * 30 / %(count)s + (n / 5 %% 10 = 0)::int END,
            'agent_id', CASE WHEN n %% 5 = 1 THEN (%(agents)s::text[])[1 + n / 5 %% %(many)s]
                WHEN n %% 5 > 1 THEN (%(agents)s::text[])[1] END,
            'label', CASE WHEN n %% 5 > 1 THEN 'production' ELSE '' END,
            'traffic', CASE WHEN n %% 31 = 0 THEN 'trial' ELSE 'live' END,
            'rating', CASE WHEN n %% 77 = 0 THEN 'down' WHEN n %% 11 = 0 THEN 'up' ELSE '' END,
            'profile_key', CASE WHEN n %% 5 = 0 THEN 'profile-' || n / 5 %% %(few)s ELSE '' END,
            'profile_version', CASE WHEN n %% 5 = 0 THEN 1 END,
            'session_id', CASE WHEN n %% 5 > 2 THEN 'sess_' || lpad((n / 10)::text, 26, '0') END,
            'turn', CASE WHEN n %% 5 > 2 THEN n %% 10 END,
            'user', CASE WHEN n / 10 %% 100 = 0 THEN 'busiest'
                ELSE 'customer-' || n / 10 %% 20000 END || '@example.com',
            'source_service', 'service-' || n %% 4,
            'source_ref', 'order-' || n,
            'correlation_id', 'trace-' || n / 3
        )) AS copy
    WHERE original.id = %(original)s
"""

ADD_SESSIONS = """
    INSERT INTO executions_session (id, tree, project_id, agent_id, agent_version, setup, title,
        metadata, source_service, created_by, created_at, "user")
    SELECT id, id, %(project)s, (%(agents)s::text[])[1 + n %% %(many)s], 1, '{}',
        'A question about order ' || n, '{}', 'service-1', 'Benchmark', now(),
        CASE WHEN n %% 100 = 0 THEN 'busiest' ELSE 'customer-' || n %% 20000 END || '@example.com'
    FROM generate_series(0, %(count)s / 10) AS n, concat('sess_', lpad(n::text, 26, '0')) AS id
"""

ADD_CALLBACKS = """
    INSERT INTO callbacks_callback
        (id, kind, execution_id, kept_with_id, url, status, attempts, attempts_before_round)
    SELECT 'msg_' || substr(id, 6), 'execution', id, id, 'https://example.com/hook',
        CASE WHEN random() < 0.01 THEN 'FAILED' ELSE 'DELIVERED' END, 1, 0
    FROM executions_execution WHERE profile_key <> ''
"""


def seed(actor: "Actor", count: int) -> None:
    from agents.actions.publish import create
    from agents.config.shapes import AgentCreateRequest
    from executions.models import Execution
    from executions.overview.rollup import roll_up
    from executions.profiles.models import Profile

    writes = (AgentCreateRequest(name=f"Agent {n}", model="test/small") for n in range(AGENTS))
    agents = [create(actor=actor, write=write).id for write in writes]
    for number in range(PROFILES):
        Profile.objects.create(project=actor.project, key=f"profile-{number}")
    usage = {"input_tokens": 900, "output_tokens": 150, "cost_usd": "0.0033"}
    ended = {"status": "COMPLETED", "finished_at": datetime.now(UTC)}
    original = Execution.objects.create(
        id="exec_0", project=actor.project, model="test/small", definition={}, **usage, **ended
    )

    spread: dict[str, Any] = {"original": original.id, "count": count, "agents": agents}
    spread |= {"many": AGENTS, "few": PROFILES}

    def add(first: int, last: int) -> None:
        with connection.cursor() as cursor:
            cursor.execute(ADD_EXECUTIONS, spread | {"first": first, "last": last})

    with connection.cursor() as cursor:
        cursor.execute(ADD_SESSIONS, spread | {"project": actor.project.id})
    add(1, count - UNCOUNTED)
    started = time.perf_counter()
    roll_up()
    print(f"Rolled up {count - UNCOUNTED:,} executions in {time.perf_counter() - started:.0f} s")
    with connection.cursor() as cursor:
        # In use, a rollup runs each minute, and these never swell as they did just now.
        cursor.execute("VACUUM overview_uncounted, overview_tally, overview_frequency")
        add(count - UNCOUNTED + 1, count)
        cursor.execute(ADD_CALLBACKS)
        cursor.execute("VACUUM executions_execution")  # As autovacuum would have by now.
    analyze()


def measure(actor: "Actor", client: Client) -> None:
    from console.access.actions.keys import create_key
    from console.access.roles import Role

    agents = list(actor.project.agents.order_by("id").values_list("id", flat=True))
    now = datetime.now(UTC)
    busiest = f"executions?agentId={agents[0]}&traffic=live"
    today = f"since={now - timedelta(1):%Y-%m-%dT%H:00:00}&until={now.date() + timedelta(1)}"
    long_ago = datetime.now(UTC).date() - timedelta(80)
    old_day = f"since={long_ago}&until={long_ago + timedelta(1)}"
    for name, path in {
        "List": "executions",
        "Failed": "executions?resultStatus=FAILED",
        "A result that none has": "executions?resultStatus=CANCELLED",
        "Delivery failed": "executions?deliveryStatus=FAILED",
        "Delivered": "executions?deliveryStatus=DELIVERED",
        "Agent": f"executions?agentId={agents[7]}",
        "Agent, failed": f"executions?agentId={agents[7]}&resultStatus=FAILED",
        "Profile": "executions?profileKey=profile-3",
        "Inline, of which there is one": "executions?inline=true",
        "Source service": "executions?sourceService=service-1",
        "Source reference": "executions?sourceRef=order-17",
        "Correlation id": "executions?correlationId=trace-17",
        "Error code": "executions?errorCode=provider.cause_3",
        "An error code that none has": "executions?errorCode=other",
        "An old day": f"executions?{old_day}",
        "An old day, failed": f"executions?{old_day}&resultStatus=FAILED",
        "An old day, one service": f"executions?{old_day}&sourceService=service-1",
        "An old day, one profile": f"executions?{old_day}&profileKey=profile-3",
        "Before an old day": f"executions?until={long_ago}",
        "Sessions": "sessions",
        "Sessions of an agent": f"sessions?agentId={agents[7]}",
        **{f"Sessions, {status}": f"sessions?status={status}" for status in SESSION_STATUSES},
        "Sessions, a title that none has": "sessions?q=refund",
        "Waiting": "waiting",
        "Search": "search/?q=order-17",
        "One execution": f"executions/exec_{95:026}",
        "Busiest agent, an old version": f"{busiest}&agentVersion=2",
        "Busiest agent, rated down today": f"{busiest}&agentVersion=30&rating=down&{today}",
        "Busiest agent, failed today": f"{busiest}&agentVersion=31&resultStatus=FAILED&{today}",
        "Busiest agent, none today": f"{busiest}&resultStatus=CANCELLED&{today}",
        "Another agent today": f"executions?agentId={agents[7]}&traffic=live&{today}",
        "A cause today": f"executions?errorCode=provider.cause_3&resultStatus=FAILED&{today}",
        "A label that none has": "executions?label=other",
        "Trials": "executions?traffic=trial",
        "Agents": "agents",
        "Agents, with the busiest": "agents?name=Agent+0",
        **{f"Busiest agent's page, {n} days": f"agents/{agents[0]}?days={n}" for n in (1, 30, 90)},
        "Another agent's page, 90 days": f"agents/{agents[7]}?days=90",
        "Overview, 24 hours": "overview",
        "Overview, 30 days": "overview?days=30",
        "Overview, 90 days": "overview?days=90",
        "Overview, 90 days of one agent": f"overview?days=90&subject={agents[7]}",
    }.items():
        report_page(client, name, f"/p/{actor.project.id}/{path}")

    _, token = create_key(actor=actor, service="benchmark", role=Role.AUDITOR)
    api = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {token}"})
    stats = f"/v1/projects/{actor.project.id}/agents/{agents[0]}/stats"
    ends = [f"{now - timedelta(days):%Y-%m-%dT%H}:{at}:00Z" for days, at in [(60, "01"), (2, "59")]]
    report_page(api, "Busiest agent's stats", stats)
    report_page(api, "The same, between odd minutes", f"{stats}?since={ends[0]}&until={ends[1]}")


if __name__ == "__main__":
    with throwaway_database():
        owner, browser = signed_in_owner()
        seed(owner, int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
        measure(owner, browser)
