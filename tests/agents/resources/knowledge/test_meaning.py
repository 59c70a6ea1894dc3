import os
from pathlib import Path

import pytest
from django.db import connection

from agents.resources.knowledge import tasks, vectors
from agents.resources.knowledge.models import Embedding
from console.db import pgvector
from console.errors import Unavailable
from tests.peers.model import call, fail, raw, say
from tests.plugins.work import PROVIDER_KEY, Chat, eventually, running_worker

REFUND = "A refund takes five days."
HOURS = "The shop opens at nine."
QUESTION = "money back"  # To the scripted model, "money" means "refund".


@pytest.fixture
def has_pgvector(queue, model, monkeypatch):
    """Where the tests' PostgreSQL is a private one, Greenroom knows it, and can add pgvector."""
    socket_folder = Path(connection.get_connection_params().get("host") or "/")
    monkeypatch.setenv("GREENROOM_HOME", str(socket_folder.parent))
    try:
        try:
            pgvector.enable()
        except pgvector.Missing:
            if database := pgvector.private_database():
                database.fetch_pgvector()
            pgvector.enable()
    except (pgvector.Missing, Unavailable) as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(error.message)


@pytest.fixture
def shop(has_pgvector, base):
    base.add("refunds", REFUND)
    base.add("hours", HOURS)
    return base


def choose(base, model="test/small"):
    return base.api.patch(base.path, {"embeddingModel": model})


def embedded(base):
    eventually(lambda: not ask(base, "")["warnings"])
    return base.api.get(base.path)


def ask(base, question=QUESTION):
    return base.api.get(f"{base.path}/search", query=question or " ")


def problem_of(base):
    return eventually(lambda: base.api.get(base.path)["embeddingProblem"])


def test_search_goes_by_words_with_a_warning_until_it_can_go_by_meaning(api, shop, model):
    assert choose(shop)["embeddingModel"] == "test/small"
    waiting = "“Manuals” was searched by words alone: it is still being embedded."
    assert ask(shop) == {"data": [], "warnings": [waiting]}

    with running_worker():
        assert embedded(shop)["embeddedCount"] == 2
    assert (shop.sources(QUESTION)[0], shop.sources("nine")[0]) == ("refunds", "hours")

    shop.add("codes", "E40319 means no paper.")
    assert shop.sources("E40319")[0] == "codes"
    assert "newest passages" in ask(shop)["warnings"][0]
    assert shop.sources(QUESTION)[0] == "refunds"
    [entry] = api.get("/audit", target=shop.id, action="knowledge_base.updated")["data"]
    assert entry["details"]["fields"] == ["embeddingModel"]


def test_another_model_starts_over_and_a_deleted_document_takes_its_vectors(
    api, shop, model, project, signed_in
):
    with running_worker():
        typed = {"name": "Manuals", "embedding_model": "test/small"}
        signed_in("editor").post(f"/p/{project.id}{shop.path}/edit", typed)
        assert api.get(shop.path)["embeddingModel"] == "test/small"
        embedded(shop)
    assert choose(shop, "test/wide")["embeddedCount"] == 0
    assert ask(shop)["data"] == []
    with running_worker():
        embedded(shop)
    assert shop.sources(QUESTION)[0] == "refunds"

    api.delete(f"{shop.path}/documents/{shop.search(QUESTION)[0]['documentId']}")
    assert api.get(shop.path)["embeddedCount"] == Embedding.objects.count() == 1
    assert choose(shop, None)["embeddingModel"] is None
    assert (ask(shop), Embedding.objects.count()) == ({"data": [], "warnings": []}, 0)


def test_embedding_resumes_after_an_outage_and_pays_for_each_passage_once(
    shop, model, worker, monkeypatch
):
    monkeypatch.setattr(tasks, "BATCH", 2)
    down = fail(503, f"Down, {PROVIDER_KEY}")
    model.embedding_trouble = lambda texts: down if HOURS in texts else None
    choose(shop)
    eventually(lambda: problem_of(shop).endswith("The next passage is in “hours”."))
    assert "overloaded or failing" in problem_of(shop)
    assert PROVIDER_KEY not in problem_of(shop)

    model.embedding_trouble = lambda texts: None
    done = embedded(shop)

    assert model.embedded == [REFUND, HOURS]
    assert (done["embeddingProblem"], done["embeddingCostUsd"]) == (None, 10 * 2 / 1e6)

    for trouble in (raw('{"data": []}'), raw('{"data": [{"embedding": [1]}]}'), down):
        model.embedding_trouble = lambda texts, trouble=trouble: trouble
        answer = ask(shop, "refund")
        assert [hit["documentName"] for hit in answer["data"]] == ["refunds"]
        assert "words alone" in answer["warnings"][0]


@pytest.mark.parametrize(
    "refusal", [fail(400, "Too much."), fail(500, "input (600 tokens) is too large to process.")]
)
def test_a_server_that_takes_only_a_little_at_a_time_gets_through_it_all(
    shop, model, worker, refusal
):
    shop.add("long", "Refund. " * 100)
    model.embedding_trouble = lambda texts: len("".join(texts)) > 300 and refusal
    choose(shop)
    assert embedded(shop)["embeddedCount"] == 3


def test_the_budget_counts_embedding_and_stops_it(api, shop, model, worker, monkeypatch):
    monkeypatch.setattr(tasks, "BATCH", 1)
    api.put("/policy", {"monthlyBudgetUsd": 0.00001})
    choose(shop, "test/wide")
    assert "price of test/wide isn't known" in problem_of(shop)
    choose(shop)
    assert "budget of $1e-05 is spent" in problem_of(shop)
    assert model.embedded == [REFUND]

    api.put("/policy", {"monthlyBudgetUsd": 1})
    assert embedded(shop)["embeddedCount"] == 2


def test_an_agent_searches_by_meaning_and_its_turn_has_the_cost_or_the_warning(
    api, shop, model, worker, monkeypatch
):
    monkeypatch.setattr(vectors, "NEAR", 1)  # So that the signs have to choose.
    choose(shop)
    embedded(shop)
    agent = {"name": "Helper", "model": "test/small", "knowledgeBases": [shop.id]}
    chat = Chat(api, api.post("/agents", agent, 201))
    model.script(*[call("knowledge_search", query=QUESTION), say("Done.")] * 2)

    turn = chat.turn()
    assert model.requests[-1].last == f"[1] refunds (in Manuals)\n{REFUND}"
    # Two calls of the model, and two tokens of the question.
    assert (turn["usage"]["costUsd"], turn["warnings"]) == (pytest.approx(144 / 1e6), [])

    model.embedding_trouble = lambda texts: fail(500)
    assert [each["code"] for each in chat.turn()["warnings"]] == ["knowledge_base.words_only"]
    assert "try synonyms" in model.requests[-1].last


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("test/small", "-pgvector, or the image"),
        ("claude/small", "has no embeddings"),
        ("nobody/small", "No provider named"),
    ],
)
def test_a_model_that_cant_be_used_is_refused_with_what_to_do(
    api, base, model, monkeypatch, project, signed_in, name, cause
):
    monkeypatch.setattr(pgvector, "EXTENSION", "not_installed")
    monkeypatch.setattr(vectors, "HAS_COLUMNS", "SELECT WHERE false")
    assert cause in api.refused("PATCH", base.path, {"embeddingModel": name})["message"]
    typed = {"name": "Manuals", "embedding_model": name}
    assert cause in signed_in("editor").post(f"/p/{project.id}{base.path}/edit", typed).text
    base.add("refunds", REFUND)
    assert (api.get(base.path)["embeddingModel"], base.sources("refund")) == (None, ["refunds"])
