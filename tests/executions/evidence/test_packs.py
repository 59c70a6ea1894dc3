import hashlib

import pgtrigger
import pytest

from agents.labels.actions.decisions import approve
from console.access.actor import Actor
from console.audit.models import Entry
from executions.evidence import report
from tests.executions.evidence.packs import ALWAYS, Pack, now
from tests.executions.experiments.trials import Trial, check
from tests.peers.model import say
from tests.plugins.access import Api, add_member


def versions(api, count, **config):
    agent = api.create_agent(**config)
    for number in range(2, count + 1):
        agent = api.update_agent(agent, system=f"Prompt {number}")
    return agent, f"/agents/{agent['id']}/labels/production"


def test_a_pack_has_its_period_and_what_was_live_as_it_began(api, project):
    owner, editor = Actor.for_member(add_member(project)), Api(project, "editor")
    agent, label = versions(api, 4)
    api.put(label, {"version": 1}, 201)
    api.put(f"{label}/protection")
    earlier = editor.put(label, {"version": 2}, 202)["id"]
    approve(actor=owner, request_id=earlier)
    api.post(f"/agents/{api.create_agent(name='Gone')['id']}/archive")
    since = now()
    agent = api.update_agent(agent, system="<b>Fifth</b>", note="<i>Why</i>")
    asked = editor.put(f"{label}/rollout", {"version": 5, "percent": 20}, 202)["id"]
    approve(actor=owner, request_id=asked, note="Go")
    midway = now()
    api.post(f"{label}/rollout/complete")
    until = now()
    api.put(f"/agents/{agent['id']}/labels/later", {"version": 3}, 201)
    api.update_agent(agent, system="Sixth")

    pack = Pack.of(Api(project, "auditor"), since=since, until=until)

    assert pack.rows("versions", "version") == [(5,), (1,), (2,), (4,)]  # Not v3 or v6.
    assert pack.rows("versions")[0]["config"]["system"] == "<b>Fifth</b>"
    assert pack.rows("approvals", "id", "closedBy") == [(earlier, owner.name), (asked, owner.name)]
    assert pack.rows("label-moves", "previousVersion", "version", "approvedBy") == [
        (2, 5, owner.name)
    ]
    assert pack.rows("rollouts", "toVersion", "status", "requestId") == [(5, "COMPLETED", asked)]
    for kind, at in [("live-at-start", since), ("live-at-end", until)]:
        assert pack.rows(kind) == api.get("/live-versions", at=at)["data"] != []
    logged = api.get("/audit", since=since, until=until)["data"][::-1]
    assert pack.rows("audit", "number", "mac") == [(each["number"], each["mac"]) for each in logged]
    assert "<ins>+ &lt;b&gt;Fifth&lt;/b&gt;</ins>" in pack.report
    assert "<i>" not in pack.report
    assert "<strong>v5</strong> for 20% of its users" in Pack.of(api, until=midway).report


def test_a_pack_of_chosen_agents_names_no_other(api):
    snippet = api.post("/snippets", {"name": "tone", "text": "Be kind."}, 201)["id"]
    environment = api.post("/environments", {"name": "Shared"}, 201)["id"]
    mine = api.create_agent(system="{{> tone}}", defaults={"environmentId": environment})
    other, label = versions(api, 2, name="Unrelated")
    api.put(label, {"version": 1}, 201)
    api.put("/profiles/triage", {"provider": "test", "model": "small", "instructions": "Go"}, 201)
    api.patch(f"/environments/{environment}", {"variables": {"shop": "North"}})

    pack = Pack.of(api, agentIds=[mine["id"]] * 2)

    assert [name for name, data in pack.files.items() if other["id"].encode() in data] == []
    assert pack.rows("audit", "action") == [("agent.created",), ("environment.updated",)]
    assert pack.rows("revisions", "id", "texts") == [(snippet, {"text": "Be kind."})]
    assert (pack.rows("profiles"), Pack.of(api).rows("profiles", "key")) == ([], [("triage",)])


def test_a_pack_has_outcomes_but_no_content_or_secret(api, model, worker):
    planted = "planted-1f0e9b52d84a"
    server = {"name": "crm", "url": "https://crm.example/mcp", "headers": {"X-Key": planted}}
    api.create_agent(name="Sealed", mcpServers=[server])
    model.respond(say(planted))
    case = {"name": planted, "input": planted, "checks": [check("contains", planted)]}
    trial = Trial(api, case, checks=[check("equals", planted)])
    figures = trial.run()["variants"]
    api.post("/sessions", {"agentId": trial.agent["id"], "user": planted, "title": planted}, 201)
    api.post("/users/erase", {"user": planted})

    pack = Pack.of(api)

    [experiment] = pack.rows("experiments")
    assert [each["passed"] for each in experiment["variants"]] == [1, 1]
    assert experiment["variants"][1].items() >= figures[1].items()
    assert "Helper v1, on claude/small" in pack.report
    assert [name for name, data in pack.files.items() if planted.encode() in data] == []
    assert Pack.of(api, since=now()).rows("experiments") == []


def test_a_long_section_is_cut_in_the_report_and_whole_in_its_file(api, monkeypatch):
    monkeypatch.setattr(report, "MAX_ROWS", 2)
    versions(api, 3)
    pack = Pack.of(api)
    assert len(pack.rows("versions")) == pack.about["records"]["versions.jsonl"] == 3
    assert "the first 2 of 3.</strong> All are in <code>versions.jsonl" in pack.report


def test_a_pack_tells_of_an_altered_log(api, project):
    since = now()
    versions(api, 2)
    assert Pack.of(api).about["auditChain"]["fault"] is None
    first = Entry.objects.get(chain=project.id, action="agent.created")
    with pgtrigger.ignore("audit.Entry:append_only"):
        Entry.objects.filter(id=first.id).delete()
    assert f"Not intact: entry {first.number} is missing." in Pack.of(api, since=since).report


def test_each_download_is_a_pack_and_an_audit_entry(api, project, signed_in):
    auditor, page = signed_in("auditor"), f"/p/{project.id}/audit/evidence/"
    auditor.get(page)
    form = {"since": "2020-01-01", "until": "9999-12-31", "once": "the same"}
    packs = [Pack(auditor.post(page, form).getvalue()) for _ in range(2)]

    entries = api.get("/audit", action="evidence.exported")["data"][::-1]
    digests = [hashlib.sha256(pack.files["manifest.txt"]).hexdigest() for pack in packs]
    assert [entry["details"]["manifest"] for entry in entries] == digests
    assert packs[0].about["until"] <= packs[0].about["madeAt"]
    assert auditor.get(f"{page}key.pem").text == api.get("/evidence-key")["publicKey"]
    refused = auditor.post(page, form | {"until": "2019-12-31"})
    assert (refused.status_code, "must end after it begins" in refused.text) == (422, True)


@pytest.mark.parametrize(
    ("asked", "path"),
    [
        ({"since": "2998-01-01T00:00:00Z"}, "since"),
        ({"until": ALWAYS["since"]}, "until"),
        ({"agentIds": []}, "agentIds"),
    ],
)
def test_a_pack_of_nothing_is_refused(api, asked, path):
    assert api.refused("POST", "/evidence", ALWAYS | asked)["paths"] == [path]


def test_another_projects_agent_is_refused(api, other_project):
    foreign = {"agentIds": [Api(other_project).create_agent()["id"]]}
    assert api.refused("POST", "/evidence", ALWAYS | foreign)["paths"] == ["agentIds"]
