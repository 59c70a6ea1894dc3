import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from agents.labels.models import Label
from console.access.actor import Actor
from executions.completions.actions import request_completion
from executions.completions.shapes import ChatCompletionRequest
from executions.models import Execution
from tests.executions.triggers.channels.conftest import Caller
from tests.plugins.access import Api

STEPS = [{"percent": 5, "minutes": 60}, {"percent": 25, "minutes": 120}, {"percent": 100}]


@given(st.uuids().map(str), st.integers(1, 100), st.integers(1, 100))
def test_a_larger_share_moves_nobody_back(user, one, other):
    def version(percent):
        label = Label(
            version=1, rollout_id="roll_1", candidate_version=2, candidate_percent=percent
        )
        return label.version_for(user)

    assert version(min(one, other)) <= version(max(one, other)) <= version(100) == 2


@pytest.mark.parametrize("named", [True, False])
def test_the_candidate_gets_its_share(named):
    label = Label(version=1, rollout_id="roll_1", candidate_version=2, candidate_percent=25)
    drawn = [label.version_for(f"user-{number}" if named else None) for number in range(20_000)]
    assert drawn.count(2) == pytest.approx(5000, abs=400)


def test_every_way_of_starting_work_gives_a_user_the_same_version(api, project, model, release):
    release.start(percent=50)
    caller = Caller(api, **release.by_label)
    for version in (1, 2):
        [user] = release.users_of(version, 1)
        asked = release.by_label | {"user": user}
        api.post("/sessions", asked | {"message": "Hi"}, 201)
        api.post("/executions", asked | {"input": "Hi"}, 202)
        nodes = [release.by_label | {"key": key} for key in "abc"]
        run = {"strategy": "parallel", "input": "Hi", "user": user, "agents": nodes[:2]}
        api.post("/runs", run | {"aggregator": nodes[2]}, 202)
        caller.send(user, user)
        chat = {"model": f"{release.agent['id']}@production", "user": user}
        write = ChatCompletionRequest(**chat, messages=[{"role": "user", "content": "Hi"}])
        request_completion(actor=Actor.system(project), write=write, key="")
        started = api.get("/executions", user=user)["data"]
        assert [(each["agentVersion"], each["label"]) for each in started] == [
            (version, "production")
        ] * 6
    assert api.get(f"/agents/{release.agent['id']}", label="production")["version"] == 1

    release.start(percent=100)
    body = {"name": "Digest", "cron": "0 9 * * *", "message": "Go"} | release.by_label
    api.request("POST", f"/automations/{api.post('/automations', body, 201)['id']}/run")
    assert api.get("/executions", sourceService="automations")["data"][0]["agentVersion"] == 2

    api.delete(release.path)
    caller.send("later", user)
    turns = Execution.objects.filter(correlation_id=user).order_by("id")
    assert [(turn.turn, turn.agent_version) for turn in turns] == [(1, 2), (2, 1)]


def test_a_rollout_adds_no_statement_to_starting_work(api, model, release):
    def statements():
        with CaptureQueriesContext(connection) as queries:
            api.post("/executions", release.by_label | {"input": "Hi", "user": "a"}, 202)
        return len(queries)

    before = statements() and statements()
    release.start(percent=100)
    assert statements() == before


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "{label}/rollout/complete", None, "COMPLETED"),
        ("PUT", "{label}", {"version": 2}, "COMPLETED"),
        ("PUT", "{label}", {"version": 1}, "RUNNING"),
        ("PUT", "{label}", {"version": 3}, "ABORTED"),
        ("DELETE", "{label}/rollout", None, "ABORTED"),
        ("DELETE", "{label}", None, "ABORTED"),
        ("POST", "{agent}/archive", None, "ABORTED"),
    ],
)
def test_a_change_of_the_label_ends_its_rollout(api, release, method, path, body, status):
    release.start(steps=STEPS)
    api.call(method, path.format(label=release.label, agent=f"/agents/{release.agent['id']}"), body)
    assert release.get()["status"] == status
    assert Label.objects.filter(candidate_version=2).exists() == (status == "RUNNING")
    if status == "COMPLETED":
        assert api.get(release.label)["version"] == 2
        assert api.refused("DELETE", release.path)["code"] == "rollout.ended"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({}, "either percent or steps"),
        ({"percent": 5, "steps": STEPS}, "either percent or steps"),
        ({"steps": STEPS[1::-1]}, "larger share"),
        ({"steps": [{"percent": 5}, {"percent": 100}]}, "how long"),
        ({"percent": 5, "guard": {"slowerThanMs": 0}}, "Guard, slower than ms: Use 1 or more."),
        ({"percent": 5, "version": 1}, "points at v1 already"),
        ({"percent": 5, "version": 3}, "Complete or abort that first"),
        ({"percent": 5, "expectedVersion": 2}, "points at version 1 now"),
    ],
)
def test_a_plan_that_cannot_run_is_refused(api, release, body, words):
    release.start(percent=10)
    assert words in api.refused("PUT", release.path, {"version": 2} | body)["message"]


def test_the_history_tells_of_the_split(api, project, release, signed_in):
    moments = [timezone.now()]
    for percent in (5, 25):
        release.start(percent=percent)
        moments.append(timezone.now())
    pages, auditor = f"/p/{project.id}/agents/{release.agent['id']}", signed_in("auditor")
    day = auditor.get(f"{pages}/labels/history", {"day": moments[-1].date()}).text
    assert "A rollout sent 25% of its users" in day
    api.delete(release.path)

    then = [
        api.get(f"{release.label}/as-of", at=at.isoformat()) for at in [*moments, timezone.now()]
    ]
    assert [(each["version"], each["candidatePercent"]) for each in then] == [
        (1, None),
        (1, 5),
        (1, 25),
        (1, None),
    ]
    assert auditor.get(f"{pages}/history").text.count("the rollout</a> of v2") == 3


def test_a_protected_label_takes_one_approval_and_guards_the_candidate(api, project, signed_in):
    environment = api.post("/environments", {"name": "Next"}, 201)["id"]
    agent = api.update_agent(api.create_agent(), defaults={"environmentId": environment})
    label, editor = f"/agents/{agent['id']}/labels/production", Api(project, "editor")
    api.put(label, {"version": 1}, 201)
    editor.put(f"{label}/rollout", {"version": 2, "percent": 5})
    assert api.refused("PUT", f"{label}/protection")["code"] == "rollout.running"
    editor.delete(f"{label}/rollout")
    api.put(f"{label}/protection")

    asked = editor.put(f"{label}/rollout", {"version": 2, "steps": STEPS}, 202)
    assert asked["rollout"]["steps"][1] == STEPS[1]
    assert api.get(label)["candidateVersion"] is None
    owner, page = signed_in("owner"), f"/p/{project.id}/label-requests/{asked['id']}"
    assert "5% for 1 hour, then 25% for 2 hours, then the label moves" in owner.get(page).text
    owner.post(page, {"decision": "approve"})

    assert (api.get(label)["version"], api.get(label)["candidatePercent"]) == (1, 5)
    change = {"variables": {"limit": "5000"}}
    assert (
        "production" in editor.refused("PATCH", f"/environments/{environment}", change)["message"]
    )
    editor.put(f"{label}/rollout", {"version": 2, "steps": STEPS, "guard": False}, 202)
    editor.post(f"{label}/rollout/complete", None, 202)
    assert Api(project, "service").get(f"{label}/rollout")["figures"] is None
    assert api.post(f"{label}/rollout/complete")["status"] == "COMPLETED"
    assert api.get(f"{label}/moves")["data"][0]["requestId"] == asked["id"]


def test_the_move_dialog_starts_changes_and_ends_a_rollout(api, project, release, signed_in):
    editor, move = signed_in("editor"), f"/p/{project.id}/agents/{release.agent['id']}/labels/move"
    form = {"label": "production", "version": "2", "expected": "1", "pace": "gradually"}
    form |= {"minutes": "30", "guarded": "on", "slower": "2000"}
    refused = editor.post(move, form | {"shares": "25, 5"})
    assert "Give each step a larger share" in refused.text
    assert 'value="25, 5"' in refused.text
    refused = editor.post(move, form | {"shares": "5", "costlier": "0"})
    assert refused.context["form"].errors == {"costlier": ["Use a number above 0."]}

    page = editor.post(move, form | {"shares": "5%, 25%, 100%"}).url
    assert [step["minutes"] for step in release.get()["steps"]] == [30, 30, None]
    assert "latency over 2000 ms" in editor.get(page).text
    assert re.search('name="slower" value="2000"', editor.get(move, {"label": "production"}).text)
    assert "Abort" not in signed_in("support").get(page).text

    editor.post(f"{page}/abort")
    release.start(percent=5)
    assert editor.post(f"{page}/complete").status_code == 409
    assert api.get(release.label)["version"] == 1


def test_a_retry_leaves_a_candidate_that_was_taken_back(api, project, release, signed_in):
    def stopped(**what):
        asked = what | {"input": "Hi", "dispatch": False, "outputSchema": {"title": "Reply"}}
        id = api.post("/executions", asked, 202)["executionId"]
        api.post(f"/executions/{id}/cancel")
        return id

    def again(id):
        attempt = api.post(f"/executions/{id}/retry", {"input": "Hi", "dispatch": False}, 202)
        return Execution.objects.get(id=attempt["executionId"])

    release.start(percent=50)
    [user] = release.users_of(2, 1)
    early, single, many, orphan = (stopped(**release.by_label, user=user) for _ in range(4))
    pinned = stopped(agentId=release.agent["id"], version=2)
    assert again(early).agent_version == 2
    api.request("DELETE", release.path)

    dialog = signed_in("support").get(f"/p/{project.id}/executions/{single}/retry")
    assert "v2 was taken back" in dialog.text
    attempt = again(single)
    assert (attempt.agent_version, attempt.label) == (1, "production")
    assert attempt.setup["outputSchema"] == {"title": "Reply"}
    retried = api.post("/executions/bulk-retry", {"executionIds": [many, pinned]}, 202)["retried"]
    versions = [api.get(f"/executions/{each['executionId']}")["agentVersion"] for each in retried]
    assert versions == [1, 2]

    api.request("DELETE", release.label)
    [skipped] = api.post("/executions/bulk-retry", {"executionIds": [orphan]}, 202)["skipped"]
    assert skipped["code"] == "agent.label_not_found"
