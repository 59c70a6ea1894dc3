"""Times search, a customer's page, a bulk retry and an erasure, and what the index costs a turn.

Run with `python -m benchmarks.search [COUNT]`. The executions are those of `benchmarks.executions`.
Each has 15 words of input and 45 of output, drawn by Zipf's law from 50,000. The oldest tenth also
has the word "campaign". They are indexed by the migration, as on an upgrade.
"""

import json
import random
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import accumulate
from string import ascii_lowercase
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from django.db import connection, transaction
from django.test import Client

from benchmarks import executions
from benchmarks.engine import connected_api, wait_until_idle, worker
from benchmarks.harness import analyze, report_page, signed_in_owner, throwaway_database
from tests.peers.model import ScriptedModel, say
from tests.peers.server import serve

if TYPE_CHECKING:
    from console.access.actor import Actor

TURNS, INDEXED, RETRIED = 200, 5000, 3000
chance = random.Random(1)
VOCABULARY = [
    "".join(chance.choices(ascii_lowercase, k=chance.randint(3, 9))) for _ in range(50_000)
]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))


def sentence(length: int = 15) -> str:
    return " ".join(chance.choices(VOCABULARY, cum_weights=WEIGHTS, k=length))


@contextmanager
def timed(name: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    print(f"{name:36} {time.perf_counter() - started:.1f} s", flush=True)


def seed(count: int) -> None:
    from django.apps import apps

    from executions.models import Words

    pool = [sentence() for _ in range(count // 5)]
    copying = "COPY executions_content (execution_id, kind, value) FROM STDIN"
    with connection.cursor() as cursor, cursor.copy(copying) as copy:
        for number in range(1, count + 1):
            asked, *answer = chance.choices(pool, k=4)
            asked += " campaign" * (number <= count // 10)
            copy.write_row([f"exec_{number:026}", "input", json.dumps(asked)])
            copy.write_row([f"exec_{number:026}", "output", json.dumps(" ".join(answer))])
    analyze()
    migration = import_module("executions.migrations.0014_words_and_briefings")
    with timed("The upgrade's indexing"), connection.schema_editor(atomic=False) as editor:
        for index in Words._meta.indexes:
            editor.remove_index(Words, index)
        migration.index_sessions(apps, editor)
        migration.index_executions(apps, editor)
        for index in Words._meta.indexes:
            editor.add_index(Words, index)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE executions_words, executions_session")
        cursor.execute("SELECT pg_size_pretty(pg_total_relation_size('executions_words'))")
        print(f"The words take {cursor.fetchone()[0]}")


def measure_pages(actor: "Actor", client: Client) -> None:
    from executions.models import Content

    base, word = f"/p/{actor.project.id}", VOCABULARY
    searches = {
        "the commonest word": word[0],
        "a word in 1%": word[560],
        "a rare word": word[40_000],
        "no match": "nothinglikeit",
        "common and absent": f"{word[0]} {word[1]} nothinglikeit",
        "five common words": " ".join(word[10:15]),
        "an old sentence": Content.objects.get(execution=f"exec_{17:026}", kind="input").value,
        "common long ago": "campaign",
        "a customer": "customer-77@example.com",
    }
    for page in ["search/", "executions", "sessions"]:
        for name, text in searches.items():
            report_page(client, f"{page} {name}", f"{base}/{page}?{urlencode({'q': text})}")
    for name, path in {
        "Common, failed": f"executions?q={word[0]}&resultStatus=FAILED",
        "Rare, failed": f"executions?q={word[40_000]}&resultStatus=FAILED",
        "The list": "executions",
        "Sessions": "sessions",
        "Sessions by cause": "sessions?errorCode=provider.cause_3",
        "A customer": "executions/customer?user=customer-77@example.com",
        "A customer with 1% of all": "executions/customer?user=busiest@example.com",
    }.items():
        report_page(client, name, f"{base}/{path}")


def measure_engine(model: ScriptedModel, url: str, project: str = "Engine") -> None:
    """The index's work is timed alone, with a statement more than a turn spends on it."""
    from console.db import sql
    from executions.lifecycle.indexing import add_words
    from executions.models import Execution, Words

    api = connected_api(url, project)
    agent = api.create_agent(system="Answer briefly. " * 250)
    sessions = [api.post("/sessions", {"agentId": agent["id"]}, 201)["id"] for _ in range(TURNS)]
    model.respond(lambda request: say(sentence(45)))
    turns = []
    with worker():
        for _ in range(4):
            started = time.perf_counter()
            for session in sessions:
                api.post(f"/sessions/{session}/messages", {"text": sentence()}, 202)
            wait_until_idle()
            turns.append((time.perf_counter() - started) / TURNS)

    facts = {"project": api.project, "model": "test/small", "definition": {}, "status": "FAILED"}
    rows = [Execution(**facts, user="ada@example.com", tree="") for _ in range(INDEXED)]
    texts = [(sentence(), sentence(45)) for _ in rows]
    with transaction.atomic():
        Execution.objects.bulk_create(rows)
        started = time.perf_counter()
        for execution, (input, output) in zip(rows, texts, strict=True):
            sql.insert(Words.of(execution, input))
            add_words(execution, output, is_final=True)
        each = (time.perf_counter() - started) / INDEXED
        transaction.set_rollback(True)
    print(
        f"A turn at full speed takes {min(turns) * 1000:.1f} ms, and its indexing "
        f"{each * 1000:.2f} ms: {each / min(turns):.1%}"
    )

    inline = {"provider": "test", "model": "small", "instructions": "Be brief.", "dispatch": False}
    for number in range(RETRIED):
        api.post("/executions", inline | {"input": sentence(), "user": f"u{number % 30}"}, 202)
    api.project.executions.filter(session=None).update(
        status="FAILED", finished_at=rows[0].created_at
    )
    for name, dry_run in [("Preview of", True), ("Bulk retry of", False)]:
        with timed(f"{name} {RETRIED:,}"):
            answer = api.post("/executions/bulk-retry", {"filter": {}, "dryRun": dry_run}, 202)
        assert len(answer["retried"]) == RETRIED
    with timed(f"Export of {RETRIED // 15} executions"):
        api.request("POST", "/users/export", {"user": "u1"}).getvalue()
    with timed("Their erasure, half under way"):
        api.post("/users/erase", {"user": "u1"})


if __name__ == "__main__":
    size, scripted = int(sys.argv[1]) if sys.argv[1:] else 1_000_000, ScriptedModel()
    with throwaway_database(), serve(scripted) as base_url:
        owner, browser = signed_in_owner()
        executions.seed(owner, size)
        seed(size)
        measure_pages(owner, browser)
        measure_engine(scripted, f"{base_url}/v1")
