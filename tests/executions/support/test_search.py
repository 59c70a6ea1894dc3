import random

from console.audit.models import Reading
from executions.models import Execution, Words, search
from executions.support.pages import finding
from tests.peers.model import Step, call, fail, say
from tests.plugins.access import Api
from tests.plugins.work import Chat, finished


def found(api, text, collection="executions", **filters):
    rows = api.get(f"/{collection}", q=text, **filters)["data"]
    return [row.get("executionId") or row["id"] for row in rows]


def test_what_was_said_its_user_and_metadata_are_found_until_it_is_redacted(
    api, model, worker, submit, read, other_project
):
    model.script(Step("One moment, checking.", call("missing").calls), say("It left Rotterdam."))
    chat = Chat(api, api.create_agent(), user="Ada@Example.com", metadata={"plan": "platinum"})
    turn = chat.turn("Where is my umbrella?")["executionId"]
    held = submit({"question": "雨伞在哪里"}, metadata={"shop": {"city": "Zürich"}}, dispatch=False)

    for text in ["umbrella", "rotterdam UMBR", "one moment", "ada@example.com", turn]:
        assert found(api, text) == [turn], text
    for text in ["umbrella", "platinum", "ada@example.com", chat.id]:
        assert found(api, text, "sessions") == [chat.id], text
    assert found(api, "zurich 雨伞") == [held]
    assert found(api, "umbrella zurich") == found(api, "?!") == found(api, "pro") == []
    assert found(api, "umbrella", resultStatus="FAILED") == []
    assert found(Api(other_project), "umbrella") == []
    assert found(Api(api.project, "service", "another"), "umbrella") == []
    for page in ["executions", "sessions"]:
        assert "Where is my umbrella?" in read(page, q="rotterdam")
    assert {turn, chat.id} <= set(Reading.objects.values_list("record_id", flat=True))
    box = read("search/", q="rotterdam")
    assert f'/executions/{turn}">It left Rotterdam.' in box
    assert "customer?user=Ada%40Example.com" in read("search/", q="ada@example")

    api.post(f"{chat.path}/redact")
    assert found(api, "umbrella") == found(api, "umbrella", "sessions") == []
    assert [row.pk for row in Words.objects.all()] == [held]


def test_trials_that_repeat_a_customers_words_do_not_hide_them(submit, read, monkeypatch):
    monkeypatch.setattr(finding, "EXECUTIONS", 2)
    real, *trials = (submit("My umbrella broke", dispatch=False) for _ in range(4))
    Execution.objects.filter(id__in=trials).update(traffic="trial")

    live, tried = read("search/", q="umbrella").split("In trials and experiments")

    assert real in live
    assert [id in tried for id in trials] == [False, False, True]
    assert "q=umbrella&amp;traffic=trial" in tried


def test_an_auditor_learns_nothing_of_what_was_said(api, model, worker, signed_in, base):
    model.script(fail(400))
    Chat(api, api.create_agent(), title="Rain", user="ada").turn("Where is my umbrella?")
    node = {"key": "a", "provider": "test", "model": "small", "instructions": "Be brief."}
    run = api.post("/runs", {"strategy": "sequential", "input": "umbrella", "agents": [node]}, 202)
    finished(api, api.get(f"/runs/{run['runId']}")["nodes"][0]["executionId"])
    key, member = Api(api.project, "auditor"), signed_in("auditor")

    for collection in ["executions", "sessions"]:
        assert key.refused("GET", f"/{collection}", q="umbrella")["status"] == 403
    for page in ["executions", "runs", "executions/bulk-retry", "sessions/bulk-cancel"]:
        assert member.get(f"{base}/{page}", {"q": "umbrella", "all": 1}).status_code == 403
    for page in ["sessions", "search/"]:
        assert "row-link" not in member.get(f"{base}/{page}", {"q": "umbrella"}).text
        assert "row-link" in member.get(f"{base}/{page}", {"q": "rain"}).text
    for page in ["executions", "sessions", "runs", "executions/customer?user=ada"]:
        shown = member.get(f"{base}/{page}").text
        assert ("row-link" in shown, "umbrella" in shown) == (True, False)
        assert "first words" not in shown.lower()
    assert f'href="{base}/audit/access/?user=ada"' in shown


def test_pages_hold_every_match_once_whether_read_in_turn_or_from_the_index(
    api, queue, monkeypatch
):
    for name, value in {"EXECUTIONS_A_MATCH": 2, "WHOLES_A_MATCH": 1, "FIRST_BATCH": 2}.items():
        monkeypatch.setattr(search, name, value)
    chance, agent, said = random.Random(3), api.create_agent(), []
    for _ in range(24):
        words = [word for word, odds in [("often", 0.8), ("seldom", 0.3)] if chance.random() < odds]
        chat = Chat(
            api, agent, user=(user := chance.choice("ab")), title=chance.choice(["seldom", ""])
        )
        said.insert(0, (chat, chat.send(f"Hi {' '.join(words)}"), words, user))
    Words.objects.filter(pk__in=[turn for _, turn, *_ in said[::2]]).update(is_final=True)

    def every(collection, **query):
        ids, cursor = [], ""
        while cursor is not None:
            page = api.get(f"/{collection}", limit=3, cursor=cursor, **query)
            ids += [row.get("executionId") or row["id"] for row in page["data"]]
            cursor = page["nextCursor"]
        return ids

    for word in ["often", "seldom"]:
        turns = [turn for _, turn, words, user in said if word in words and user == "a"]
        assert every("executions", q=word, user="a") == turns
        chats = [chat.id for chat, _, words, _ in said if word in [*words, chat.get()["title"]]]
        assert every("sessions", q=word) == chats
