from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.plugins.work import Chat


def test_the_list_filters_by_title_status_and_agent(api, signed_in):
    agent, client = api.create_agent(), signed_in("auditor")
    Chat(api, agent, title="Refund <b>", message="Hi")
    Chat(api, api.create_agent(), title="Invoice")

    def titles(**query):
        page = client.get(f"/p/{api.project.id}/sessions", query).text
        return [title for title in ["Refund &lt;b&gt;", "Invoice"] if title in page]

    assert len(titles(status="")) == 2
    assert titles(q="invo") == titles(status="idle") == ["Invoice"]
    assert titles(agentId=agent["id"]) == titles(status="running") == ["Refund &lt;b&gt;"]


def test_the_lists_queries_do_not_grow_with_its_rows(api, signed_in):
    client, counts = signed_in(), set()
    for _ in range(3):
        Chat(api, api.create_agent(), message="Hi")
        with CaptureQueriesContext(connection) as queries:
            client.get(f"/p/{api.project.id}/sessions")
        counts.add(len(queries))
    assert len(counts) == 1


def test_search_finds_a_session_by_id_and_by_title(api, signed_in):
    chat, client = Chat(api, api.create_agent(), title="Refund 4711"), signed_in()
    search = f"/p/{api.project.id}/search/"
    assert client.get(search, {"q": chat.id}).url.endswith(chat.path)
    assert chat.path in client.get(search, {"q": "refund"}).text
