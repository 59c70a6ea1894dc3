"""Sends a request past each stated limit, to a web server whose memory is capped.

python -m benchmarks.limits

It exits with 1 unless each is refused with a 413 or 422, within 3 seconds.
"""

import io
import json
import sys
import time
import zipfile
from collections.abc import Iterator
from typing import Any

import httpx2

from benchmarks.engine import megabytes, new_api
from benchmarks.harness import throwaway_database
from benchmarks.server import web_server
from tests.office import bomb
from tests.pdfs import pdf

CAP_MEGABYTES = 768
SECONDS = 3
MB = 2**20
SKILL = "---\nname: big\ndescription: Too big\n---\nHello"
AGENT = {"name": "Big", "model": "test/small"}
DEFINITION = {"provider": "test", "model": "small", "instructions": "Be brief."}

Case = tuple[str, str, dict[str, Any]]  # What is too much, the request, and its options


def body(value: Any) -> dict[str, Any]:
    text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
    return {"content": text.encode(), "headers": {"Content-Type": "application/json"}}


def upload(field: str, name: str, data: bytes, copies: int = 1) -> dict[str, Any]:
    return {"files": [(field, (f"{number}{name}", data)) for number in range(copies)]}


def skill_zip(count: int, size: int) -> dict[str, Any]:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("SKILL.md", SKILL)
        for number in range(count):
            archive.writestr(f"{number}.md", "a" * size)
    return upload("file", "skill.zip", buffer.getvalue())


def json_cases(agent: str, session: str, store: str) -> Iterator[Case]:
    create = "POST /agents"
    yield "A body of 13 MB", create, body(AGENT | {"system": "a" * 13 * MB})
    yield "A body of 200 MB", create, body(" " * 200 * MB)
    yield "A million levels", create, body("[" * MB)
    yield "A number of a million digits", create, body("9" * MB)
    yield "A prompt of 11 MB", create, body(AGENT | {"system": "a" * 11 * MB})
    yield "Three million MCP servers", create, body(AGENT | {"mcpServers": [{}] * 3 * MB})
    yield "Five million tools", create, body(AGENT | {"tools": [0] * 5 * MB})
    many = dict.fromkeys(map(str, range(MB * 9 // 10)), 0)
    yield "900,000 metadata keys", create, body(AGENT | {"metadata": many})
    yield "900,000 unknown fields", create, body(AGENT | many)
    most = dict.fromkeys(map(str, range(199_000)), 0)
    yield "199,000 unknown fields", create, body(AGENT | most)
    yield "A message of 11 MB", f"POST /sessions/{session}/messages", body({"text": "a" * 11 * MB})
    nodes = [{"key": str(number), "agentId": agent} for number in range(100_000)]
    run = {"strategy": "sequential", "input": "Hi", "agents": nodes}
    yield "A run of 100,000 agents", "POST /runs", body(run)
    schema = {"properties": dict.fromkeys(map(str, range(800_000)), True), "type": 1}
    execution = DEFINITION | {"input": "Hi", "outputSchema": schema}
    yield "A schema of 800,000 properties", "POST /executions", body(execution)
    memory = f"PUT /memory-stores/{store}/files/a.md"
    yield "A memory file of 11 MB", memory, body({"text": "a" * 11 * MB})
    apply = "POST /agent-files/apply"
    files = [{"name": f"{number}.yaml", "text": "name: A"} for number in range(100_000)]
    yield "100,000 agent files", apply, body({"files": files})
    laughs = "a0: &a0 [a]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    for name, text in [
        ("YAML that doubles 60 times", laughs),
        ("YAML of a million levels", f"name: {'[' * MB}"),
        ("YAML of three million items", f"tools: [{'a,' * 3 * MB}]"),
    ]:
        yield name, apply, body({"files": [{"name": "a.yaml", "text": text}]})


def upload_cases(knowledge: str, experiment: str) -> Iterator[Case]:
    skills = "POST /skills"
    yield "An upload of 26 MB", skills, upload("file", "SKILL.md", b"a" * 26 * MB)
    yield "A zip that unpacks to 500 MB", skills, skill_zip(5, 100 * MB)
    yield "A zip of 100,000 entries", skills, skill_zip(100_000, 1)
    yield "A skill of 501 files", skills, skill_zip(501, 1)
    yield "A skill of 20 MB", skills, skill_zip(40, MB // 2)
    documents = f"POST /knowledge-bases/{knowledge}/documents"
    yield "21 documents", documents, upload("files", "a.md", b"Hello", copies=21)
    yield "A document of 24 MB", documents, upload("files", "a.md", b"a " * 12 * MB)
    yield "200,000 passages", documents, upload("files", "a.md", b"# A\n\nb\n\n" * 200_000)
    yield "An HTML file of 6 MB", documents, upload("files", "a.html", b"<p>" * 2 * MB)
    yield "A PDF of 5,000 pages", documents, upload("files", "a.pdf", pdf(*["Hello"] * 5000))
    yield "A workbook that unpacks to 900 MB", documents, upload("files", "a.xlsx", bomb(900))
    yield "A Word file of 50 MB of XML", documents, upload("files", "a.docx", bomb(50))
    yield "Four million rows of CSV", documents, upload("files", "a.csv", b"a,b\n" * 4 * MB)
    cases = f"POST /experiments/{experiment}/import"
    yield "A case file of 21 MB", cases, upload("file", "a.csv", b"input\n" + b"a" * 21 * MB)
    yield "Two million cases", cases, upload("file", "a.csv", b"input\n" + b"a\n" * 2 * MB)
    yield "Four million columns", cases, upload("file", "a.csv", b"input" + b"," * 4 * MB + b"a")


def main() -> int:
    api = new_api()

    def make(path: str, **fields: Any) -> str:
        return api.post(path, fields, 201)["id"]

    agent = make("/agents", **AGENT)
    cases = [
        json_cases(agent, make("/sessions", agentId=agent), make("/memory-stores", name="Notes")),
        upload_cases(
            make("/knowledge-bases", name="Manuals"),
            make("/experiments", name="Trial", variants=[{"agentId": agent}] * 2),
        ),
    ]
    passed = True
    with web_server(megabytes=CAP_MEGABYTES) as server:
        headers = {"Authorization": f"Bearer {api.token}"}
        http = httpx2.Client(base_url=server.url + api.prefix, headers=headers, timeout=120)
        for name, request, options in (case for each in cases for case in each):
            started = time.perf_counter()
            response = http.request(*request.split(), **options)
            seconds = time.perf_counter() - started
            holds = response.status_code in (413, 422) and seconds < SECONDS
            passed &= holds
            message = response.json().get("error", {}).get("message", "")
            print(f"{'ok' if holds else 'FAILED':6} {name:31} {seconds:5.2f} s  {message[:70]}")
        print(f"The server's peak: {megabytes(server.pid, 'VmHWM'):.0f} MB")
    return not passed


if __name__ == "__main__":
    with throwaway_database():
        sys.exit(main())
