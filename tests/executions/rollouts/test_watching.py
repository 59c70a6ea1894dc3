from collections import defaultdict
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from agents.labels.models import Rollout
from executions.alerts.watching import look
from executions.models import Execution
from executions.rollouts.models import Watch, watch_of
from executions.rollouts.watching import look_at
from tests.peers.model import fail, say
from tests.peers.receiver import receiver
from tests.plugins.access import Api
from tests.plugins.work import eventually, finished

STEPS = [{"percent": 25, "minutes": 60}, {"percent": 50, "minutes": 60}, {"percent": 100}]
FAILED = {"status": "FAILED", "error_code": "provider.unavailable"}


def ran(release, version, users, *, seconds=1, **facts):
    now = timezone.now()
    facts = {"status": "COMPLETED", "label": "production", "cost_usd": 0.01} | facts
    return Execution.objects.bulk_create(
        Execution(
            project=release.api.project,
            agent_id=release.agent["id"],
            agent_version=version,
            setup={},
            user=user,
            source_service="tests",
            started_at=now - timedelta(seconds=seconds),
            finished_at=now,
            **facts,
        )
        for user in (release.users_of(version, users) if isinstance(users, int) else users)
    )


def after_a_look(release):
    rollout = Rollout.objects.latest("started_at")
    look_at(rollout.id, watch_of(rollout).looks)
    return release.get()


def an_hour_passes():
    Rollout.objects.update(step_started_at=F("step_started_at") - timedelta(hours=1))


def test_two_workers_roll_a_bad_candidate_back_once(api, model, release, worker, worker_process):
    model.respond(say("Fine"), model="small")
    model.respond(fail(400), model="next")
    with receiver() as peer:
        api.post("/alerts", {"name": "On call", "url": peer.url, "events": ["rollout"]}, 201)
        release.start(steps=STEPS)
        users = release.users_of(1, 6) + release.users_of(2, 8)

        def ask(user):
            body = release.by_label | {"input": "Hi", "user": user}
            return api.post("/executions", body, 202)["executionId"]

        ids = [ask(user) for user in users for _ in range(2)]
        eventually(lambda: release.get()["status"] == "ROLLED_BACK")
        peer.wait_for(1)
        later = finished(api, ask(users[-1]))
        seen, ended = defaultdict(set), Rollout.objects.get().ended_at
        for execution in Execution.objects.filter(id__in=ids, created_at__lt=ended):
            seen[execution.user].add(execution.agent_version)
        look(api.project)

    assert all(len(versions) == 1 for versions in seen.values())
    assert set().union(*seen.values()) == {1, 2}
    assert (later["agentVersion"], later["output"]) == (1, "Fine")
    [entry] = release.audited("label.rollout_rolled_back")
    assert (entry["details"]["measure"], entry["details"]["labelMishaps"]) == ("failures", 0)
    assert entry["details"]["strength"] >= 100
    [alert] = peer.requests
    assert "The rollout of v2 on production of “Helper” was rolled back" in alert.json["text"]
    assert "user-" not in str([entry, alert.json])


@pytest.mark.parametrize(
    ("guard", "mishap", "measure"),
    [
        ({}, {"rating": "down"}, "ratings"),
        ({}, {"status": "SKIPPED_POLICY"}, "failures"),
        ({"slowerThanMs": 5000}, {"seconds": 9}, "latency"),
        ({"costlierThanUsd": 0.05}, {"cost_usd": 0.09}, "cost"),
    ],
)
def test_each_guarded_measure_rolls_back(release, guard, mishap, measure):
    release.start(percent=25, guard=guard)
    ran(release, 1, 30)
    ran(release, 2, 10, **mishap)
    assert after_a_look(release)["status"] == "ROLLED_BACK"
    [entry] = release.audited("label.rollout_rolled_back")
    assert (entry["details"]["measure"], entry["details"]["candidateMishaps"]) == (measure, 10)


def test_only_live_work_of_this_label_and_of_several_users_counts(api, release):
    release.start(percent=5)
    ran(release, 1, 100)
    ran(release, 2, 20, seconds=99, cost_usd=9)
    ran(release, 2, release.users_of(2, 1) * 300, **FAILED)
    for apart in [{"traffic": "trial"}, {"label": "staging"}, {"attempt": 2}]:
        ran(release, 2, 20, **FAILED, **apart)
    rollout = after_a_look(release)
    assert rollout["status"] == "RUNNING"
    assert [(row["version"], row["executions"], row["failed"]) for row in rollout["figures"]] == [
        (1, 100, 0),
        (2, 340, 320),
    ]


def test_erasing_a_user_does_not_make_their_failures_those_of_many(api, model, release):
    release.start(percent=5)
    [user] = release.users_of(2, 1)
    for _ in range(6):
        api.post("/executions", release.by_label | {"input": "Hi", "user": user}, 202)
    Execution.objects.update(finished_at=timezone.now(), **FAILED)
    api.request("POST", "/users/erase", {"user": user})
    assert not Execution.objects.filter(user=user).exists()
    assert after_a_look(release)["status"] == "RUNNING"


def test_a_run_that_is_run_again_draws_no_lot_and_is_no_evidence(api, model, release):
    release.start(percent=100)
    body = {"strategy": "sequential", "input": "Hi", "agents": [release.by_label | {"key": "a"}]}
    run = f"/runs/{api.post('/runs', body, 202)['runId']}"
    api.request("POST", f"{run}/cancel")
    release.start(percent=5)
    api.post(f"{run}/retry", {}, 202)
    started = [(each["agentVersion"], each["label"]) for each in api.get("/executions")["data"]]
    assert started == [(2, None), (2, "production")]


def test_a_rollout_says_when_no_worker_looks_at_it(release):
    release.start(percent=5)
    after_a_look(release)
    Watch.objects.update(looked_at=timezone.now() - timedelta(minutes=4))
    assert "No worker has looked" in release.get()["summary"]
    assert "too little traffic" in after_a_look(release)["summary"]


def test_a_step_waits_for_its_time_and_for_enough_traffic(api, project, release, signed_in):
    release.start(steps=STEPS)
    ran(release, 1, 60)
    ran(release, 2, 12)
    assert after_a_look(release)["waiting"] is False
    an_hour_passes()
    waiting = after_a_look(release)
    assert (waiting["percent"], waiting["waiting"]) == (25, True)
    page = f"/p/{project.id}/agents/{release.agent['id']}/labels/rollouts/{waiting['id']}"
    assert "v2 has finished 12 of the 50 executions" in signed_in("auditor").get(page).text

    ran(release, 2, 40)
    assert after_a_look(release)["percent"] == 50
    assert "0 of the 50" in after_a_look(release)["summary"]
    ran(release, 1, 50)
    ran(release, 2, 50)
    ran(release, 2, 7, **FAILED)
    an_hour_passes()
    assert "looks worse" in after_a_look(release)["summary"]

    ran(release, 1, 7, **FAILED)
    assert after_a_look(release)["status"] == "COMPLETED"
    assert api.get(release.label)["version"] == 2


def test_without_a_guard_steps_go_by_time_alone(release, jobs):
    id = release.start(steps=STEPS, guard=False)["id"]
    ran(release, 2, 30, **FAILED)
    an_hour_passes()
    for _ in range(2):  # As when a worker is lost before it has marked the job done.
        look_at(id, 0)
    assert release.get()["percent"] == 50
    assert jobs().count(("rollouts.watch", {"rollout_id": id, "look": 1})) == 1


def test_a_rollback_closes_the_requests_to_go_further(api, project, release, signed_in):
    api.put(f"{release.label}/protection")
    editor = Api(project, "editor")
    asked = editor.put(release.path, {"version": 2, "percent": 25}, 202)
    signed_in("owner").post(
        f"/p/{project.id}/label-requests/{asked['id']}", {"decision": "approve"}
    )
    further = editor.post(f"{release.path}/complete", None, 202)
    ran(release, 2, 10, **FAILED)
    assert after_a_look(release)["status"] == "ROLLED_BACK"
    assert api.get(f"/label-requests/{further['id']}")["status"] == "stale"
