from bs4 import BeautifulSoup

from tests.executions.experiments.trials import Trial, check
from tests.peers.model import say


def text_of(response):
    return " ".join(BeautifulSoup(response.text, "html.parser").get_text(" ").split())


def test_results_put_the_worse_first_and_keep_content_from_auditors(api, model, worker, signed_in):
    model.respond(lambda request: say(f"<b>{request.last}</b> {request.model}"))
    agent = api.create_agent()
    variants = [{"agentId": agent["id"]}, {"agentId": agent["id"], "model": "test/unlisted"}]
    worse = {"input": "Broke", "checks": [check("contains", "small")]}
    trial = Trial(api, "Steady", worse, agent=agent, variants=variants)
    trial.run()
    pages = f"/p/{api.project.id}"
    editor, auditor = signed_in("editor"), signed_in("auditor")

    shown = text_of(editor.get(pages + trial.path))

    assert shown.index("<b>Broke</b> unlisted") < shown.index("<b>Steady</b> small")
    assert "Not plotted, since the cost is unknown: B" in shown
    for path in [trial.path, f"{trial.path}/cases/{trial.cases()[1]['id']}"]:
        shown = text_of(auditor.get(pages + path))
        assert ("Worse" in shown, "Broke" in shown) == (True, False)
    assert trial.id in editor.get(f"{pages}/search/", {"q": "cheap"}, follow=True).text

    def between(version):
        query = {"agent": agent["id"], "from": 1, "to": version}
        return text_of(editor.get(f"{pages}/experiments/between", query))

    api.update_agent(api.update_agent(agent, model="test/unlisted"), system="Untested")
    assert "1 case passed on v1 and failed on v2" in between(2)
    assert "No experiment has compared v1 with v3" in between(3)


def test_an_execution_becomes_a_case_and_a_bad_check_loses_nothing(api, signed_in):
    agent, editor = api.create_agent(), signed_in("editor")
    body = {"agentId": agent["id"], "input": {"ticket": 7}, "dispatch": False}
    source = api.post("/executions", body, 202)["executionId"]
    url = f"/p/{api.project.id}/executions/{source}/cases/new"
    form = {"checks": "0", "checks-0-type": "regex", "checks-0-value": "[typed"}

    refused = editor.post(url, form)
    assert (refused.status_code, "[typed" in refused.text) == (422, True)
    assert api.get("/test-sets")["data"] == []

    editor.post(url, form | {"checks-0-value": "typed"})
    [test_set] = api.get("/test-sets")["data"]
    cases = f"/test-sets/{test_set['id']}/cases"
    [case] = api.get(cases)["data"]
    assert (case["input"], case["checks"]) == ({"ticket": 7}, [check("regex", "typed")])
    assert f'value="{test_set["id"]}" selected' in editor.get(url).text

    editor.post(f"/p/{api.project.id}{cases}/{case['id']}/edit", {"input": '{"ticket": 8}'})
    assert editor.post(url.replace("/new", "/keep")).url.endswith(case["id"])
    assert [each["input"] for each in api.get(cases)["data"]] == [{"ticket": 8}]

    trial = Trial(api, agent=agent)
    editor.post(url, {"holder": trial.id})
    assert trial.cases()[0]["sourceExecutionId"] == source


def test_an_older_form_does_not_undo_a_colleagues_edit(api, signed_in):
    trial, editor = Trial(api, "First"), signed_in("editor")
    case = f"{trial.path}/cases/{trial.cases()[0]['id']}"
    for path, method, field in [(trial.path, api.patch, "name"), (case, api.put, "input")]:
        url = f"/p/{api.project.id}{path}/edit"
        opened = BeautifulSoup(editor.get(url).text, "html.parser").select_one("[name=opened]")
        method(path, {field: "Theirs"})

        refused = editor.post(url, {"opened": opened["value"], field: "Mine"})

        assert refused.status_code == 422
        assert ("someone changed" in refused.text, "Mine" in refused.text) == (True, True)
    assert (api.get(trial.path)["name"], trial.cases()[0]["input"]) == ("Theirs", "Theirs")


def test_a_label_that_is_named_like_a_version_is_taken_as_the_label(api, signed_in):
    agent = api.update_agent(api.create_agent(), system="Second")
    api.put(f"/agents/{agent['id']}/labels/v2", {"version": 1}, 201)
    form = {"name": "Trial", "variants": ["0", "1"]}
    for row, choice in enumerate(["@v2", "2"]):
        form |= {f"variants-{row}-agent": agent["id"], f"variants-{row}-version": choice}

    signed_in("editor").post(f"/p/{api.project.id}/experiments/new", form)

    [draft] = api.get("/experiments")["data"]
    variants = api.get(f"/experiments/{draft['id']}")["variants"]
    assert [(v["label"], v["version"]) for v in variants] == [("v2", None), (None, 2)]
