"""How fast a search of 50,000 passages is, and how often it finds the right one.

    python -m benchmarks.knowledge [--embeddings http://127.0.0.1:8082/v1]

With the address of `benchmarks.embedding_server`, it then measures search by meaning too.
The questions and their answers are model-labelled. The other passages are made of real sentences:
those of the docstrings of Python's library and of Django, so words are as common as in real prose.
"""

import argparse
import asyncio
import random
import re
import statistics
import sysconfig
import time
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import django
from django.db import connection

from benchmarks.harness import RUNS, analyze, signed_in_owner, throwaway_database
from console.validation.text import fold

if TYPE_CHECKING:
    from agents.resources.knowledge.models import KnowledgeBase
    from console.access.actor import Actor

PASSAGES = 50_000
PASSAGES_A_DOCUMENT = 100
DOCUMENTS_AN_UPLOAD = 20
SENTENCES_A_TOPIC = 400

LABELLED = tomllib.loads(Path(__file__).with_name("knowledge_questions.toml").read_text())
TIMED = {
    "One rare word": "tarfile",
    "One common word": "the",
    "A question": "How do I close a socket after a timeout?",
    "A question of common words": "What is the value that is returned if it is not a file?",
    "Only the commonest words": "the of and to a is in for if be",
    "Fairly common words": "name object method string class list default argument",
    "A pasted paragraph": (
        "Hello, I have been trying to use the new version since last week, and every time that I "
        "open a file with a long name the program returns an error about the encoding, then closes "
        "the connection to the database without saving any of my changes. I checked the default "
        "settings, removed the cache directory and set the path again, but the same message is "
        "still written to the log. Which option should I change, and is there a way to get the "
        "data back?"
    ),
}


def real_sentences() -> list[str]:
    library = Path(sysconfig.get_path("stdlib"))
    files = [
        *library.glob("*.py"),
        *(path for path in library.glob("*/*.py") if path.parent.name != "test"),
        *Path(django.__file__).parent.rglob("*.py"),
    ]
    sentences = (
        sentence
        for path in sorted(files)
        for docstring in re.findall(r'"""(.*?)"""', path.read_text(errors="replace"), re.DOTALL)
        for sentence in re.findall(
            r"\b[A-Z][a-z][\w ,;'()-]{25,240}\.", " ".join(docstring.split())
        )
    )
    return list(dict.fromkeys(sentences))


def documents(sentences: list[str]) -> Iterator[str]:
    """Each draws on neighbouring sentences, so that it has a topic."""
    chance = random.Random(1)
    for _ in range(PASSAGES // PASSAGES_A_DOCUMENT):
        start = chance.randrange(len(sentences) - SENTENCES_A_TOPIC)
        topic = sentences[start : start + SENTENCES_A_TOPIC]
        yield "".join(
            f"# {number}\n{' '.join(chance.sample(topic, chance.randint(6, 14)))[:950]}\n"
            for number in range(PASSAGES_A_DOCUMENT)
        )


def add(actor: "Actor", base: "KnowledgeBase", prefix: str, texts: list[str]) -> None:
    from agents.resources.knowledge.actions import put_documents
    from agents.resources.knowledge.reading import source_of

    sources = [source_of(f"{prefix}{number}", text) for number, text in enumerate(texts)]
    for start in range(0, len(sources), DOCUMENTS_AN_UPLOAD):
        put_documents(actor=actor, id=base.id, sources=sources[start : start + DOCUMENTS_AN_UPLOAD])
    base.refresh_from_db()
    analyze()


def top_five(base: "KnowledgeBase", question: str) -> list[str]:
    from agents.resources.knowledge.search import search

    return [hit.passage.text for hit in search([base], question, limit=5).hits]


def milliseconds(base: "KnowledgeBase", question: str) -> float:
    """Without the wait for an embedding."""
    from agents.resources.knowledge.search import Search

    started = time.perf_counter()
    search = Search([base], question)
    taken = time.perf_counter() - started
    asyncio.run(search.embed())
    started = time.perf_counter()
    search.finish(limit=5)
    return (taken + time.perf_counter() - started) * 1000


def report_quality(base: "KnowledgeBase") -> None:
    found = defaultdict[tuple[str, str], list[bool]](list)
    for entries in LABELLED.values():
        for number, entry in enumerate(entries, start=1):
            half = "for tuning" if number % 2 else "held out"
            for question in entry.get("more", []):
                found["paraphrase", "more for tuning"].append(
                    entry["text"] in top_five(base, question)
                )
            for kind in ("direct", "paraphrase"):
                found[kind, half].append(entry["text"] in top_five(base, entry[kind]))
                if not entry[kind].isascii():
                    is_found = entry["text"] in top_five(base, fold(entry[kind]))
                    found[kind, "accents removed"].append(is_found)
    print(f"\nRight passage in the top five of {base.passage_count:,} (model-labelled)")
    for (kind, half), results in sorted(found.items()):
        print(f"  {kind:11} {half:16} {sum(results):2} of {len(results)}", flush=True)


def report_speed(base: "KnowledgeBase") -> None:
    print(f"\nA search of {base.passage_count:,} passages ({base.word_count:,} words)")
    timed = {name: [question] * RUNS for name, question in TIMED.items()}
    timed["The labelled English questions"] = [
        entry[kind] for entry in LABELLED["en"] for kind in ("direct", "paraphrase")
    ]
    for name, questions in timed.items():
        times = [milliseconds(base, question) for question in questions]
        print(f"  {name:32} {statistics.median(times):4.0f} ms (slowest {max(times):4.0f})")


def embed_all(actor: "Actor", base: "KnowledgeBase", url: str) -> None:
    from agents.resources.knowledge import actions, tasks
    from agents.resources.knowledge.shapes import KnowledgeBaseUpdateRequest
    from agents.resources.providers import actions as providers
    from agents.resources.providers.shapes import ProviderCreateRequest

    provider = {"name": "local", "kind": "openai", "baseUrl": url}
    providers.create(actor=actor, write=ProviderCreateRequest.model_validate(provider))
    write = KnowledgeBaseUpdateRequest.model_validate({"embeddingModel": "local/embedder"})
    actions.update(actor=actor, id=base.id, write=write)
    base.refresh_from_db()
    started = time.perf_counter()
    while base.embedding_run:
        asyncio.run(tasks.embed(base_id=base.id, run=base.embedding_run, failures=0))
        base.refresh_from_db()
        if base.embedding_problem:
            raise SystemExit(base.embedding_problem)
    print(f"\nEmbedded {base.embedded_count:,} passages in {time.perf_counter() - started:.0f} s")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE knowledge_embedding")  # As autovacuum would, in a minute.


def main(embeddings: str | None) -> None:
    from agents.resources.knowledge.actions import create
    from agents.resources.knowledge.shapes import KnowledgeBaseCreateRequest

    actor, _ = signed_in_owner()
    base = create(actor=actor, write=KnowledgeBaseCreateRequest(name="Benchmark"))
    add(actor, base, "a", [entry["text"] for entries in LABELLED.values() for entry in entries])
    report_quality(base)
    texts, started = list(documents(real_sentences())), time.perf_counter()
    add(actor, base, "b", texts)
    print(f"\nIndexed {PASSAGES:,} passages in {time.perf_counter() - started:.0f} s")
    report_quality(base)
    report_speed(base)
    if embeddings:
        embed_all(actor, base, embeddings)
        report_quality(base)
        report_speed(base)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embeddings", metavar="URL")
    given = parser.parse_args()
    with throwaway_database():
        main(given.embeddings)
