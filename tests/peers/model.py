"""A scripted model that speaks OpenAI's and Anthropic's streaming formats.

    model = ScriptedModel()
    with serve(model) as url:  # The provider's base URL is f"{url}/v1", for every kind.
        model.script(call("docs__search", q="x"), say("Found it."))
        model.script(fail(429, retry_after=2), say("Hi"), model="fallback")
        model.respond(lambda request: say(request.last.upper()), model="echo")

Under f"{url}/mistral/v1", and so on, it also refuses what that vendor does.
Every reply takes the options of ``Step``, as in ``say("Hi", delay=1, usage=None)``.
As a process, for benchmarks: ``python -m tests.peers.model --delay 1`` prints its URL.
"""

import argparse
import asyncio
import itertools
import json
import re
import threading
import time
from base64 import b64decode
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from executions.demo.server.embeddings import embeddings
from tests.peers import model_responses, model_vendors, model_wire
from tests.peers.server import serve

_call_numbers = itertools.count(1)
KINDS = {"chat/completions": "openai", "responses": "openai-responses", "messages": "anthropic"}
FORMATS = {
    "openai": (model_wire.read_openai, model_wire.write_openai),
    "openai-responses": (model_responses.read, model_responses.write),
    "anthropic": (model_wire.read_anthropic, model_wire.write_anthropic),
}


@dataclass
class Step:
    text: str = ""
    calls: list = field(default_factory=list)  # Of (id, name, raw arguments).
    finish: str | None = "stop"  # Or "length", "refused"; None ends the stream early.
    usage: tuple | None = (10, 5)  # Input and output tokens.
    cached: int = 0  # Of the input tokens.
    cost: float | None = None  # As OpenRouter reports it.
    thinking: str = ""
    preface: tuple = ("", "")  # Thinking and text that come before the rest.
    reasoning_details: list = field(default_factory=list)  # OpenRouter's, one a chunk.
    delay: float = 0  # Seconds before the answer starts.
    hold: threading.Event | None = None  # Don't answer until it is set.
    pause: threading.Event | None = None  # Stop after the first word until it is set.
    stream_error: str = ""  # Sent as an error event, after the text.
    response: Response | None = None  # Sent instead of a stream.

    @property
    def passages(self):
        return [self.preface, (self.thinking, self.text)]


def say(text, **options):
    """Reply with text; anything else is sent as JSON."""
    return Step(text if isinstance(text, str) else json.dumps(text), **options)


def call(name, /, **arguments):
    """Call a tool. For options, wrap it: ``calls(call("a"), delay=1)``."""
    return raw_call(name, json.dumps(arguments))


def raw_call(name, arguments, *, id=None, **options):
    return Step(
        calls=[(f"call_{next(_call_numbers)}" if id is None else id, name, arguments)], **options
    )


def calls(*steps, **options):
    return Step(calls=[one for step in steps for one in step.calls], **options)


def cut_off(text="Half an ans", **options):
    """A reply that reached the token limit."""
    return Step(text, finish="length", **options)


def drop(text="Half an ans", **options):
    """A stream that ends before the reply does."""
    return Step(text, finish=None, **options)


def refuse(text="", **options):
    return Step(text, finish="refused", **options)


def empty(**options):
    return Step(**options)


def fail(status, message="Scripted failure.", *, retry_after=None, **options):
    headers = {} if retry_after is None else {"retry-after": str(retry_after)}
    body = {"type": "error", "error": {"type": "error", "message": message}}
    return Step(response=JSONResponse(body, status, headers), **options)


def too_long(**options):
    return fail(400, "This model's maximum context length is 4096 tokens.", **options)


def raw(body, content_type="text/html", *, status=200, headers=None, **options):
    return Step(response=Response(body, status, headers, content_type), **options)


@dataclass
class ModelRequest:
    kind: str
    raw: bytes
    body: dict
    headers: dict
    model: str
    system: str
    messages: list  # Of {role, text}, with toolCalls, or toolCallId, where they apply.
    tools: list  # Names.
    vendor: str = ""
    at: float = field(default_factory=time.time)

    @cached_property
    def signature(self):
        return model_vendors.signature_for(self.vendor, self.body)

    @property
    def reasoning_field(self):
        return model_vendors.REASONING_FIELDS.get(self.vendor)

    @property
    def last(self):
        return self.messages[-1]["text"]

    @property
    def images(self):
        """The bytes of each, from where its protocol has a place for them."""
        place = (
            r'"(?:url|image_url)": "data:image/\w+;base64,(.*?)"|"source": {[^}]*"data": "(.*?)"'
        )
        return [b64decode("".join(each)) for each in re.findall(place, json.dumps(self.body))]

    @property
    def tool_results(self):
        return [message["text"] for message in self.messages if message["role"] == "tool"]


class ScriptedModel:
    """An ASGI app. With an ``api_key``, it refuses any other."""

    def __init__(self, api_key=None):
        self.api_key = api_key
        self.reset()

    def reset(self):
        self.requests = []
        self.refusals = []  # Why each was refused that no provider, or not its vendor, takes.
        self._scripts = defaultdict(deque)
        self._responders = {}
        self.embedded = []  # The texts that got a vector.
        self.embedding_trouble = lambda texts: None  # Or a reply to send in place of vectors.

    def script(self, *steps, model=None):
        """Queue replies (or functions of the request) for one model id, or for any."""
        self._scripts[model].extend(steps)

    def respond(self, step, *, model=None):
        """Answer with this reply (or function of the request) whenever no script is left."""
        self._responders[model] = step

    def requests_to(self, model):
        return [request for request in self.requests if request.model == model]

    def wait_for_requests(self, count=1, timeout=15):
        deadline = time.monotonic() + timeout
        while len(self.requests) < count:
            assert time.monotonic() < deadline, f"Got {len(self.requests)} of {count} requests."
            time.sleep(0.005)
        return self.requests[count - 1]

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            with suppress(ClientDisconnect):  # As when a worker is killed.
                response = await self._answer(Request(scope, receive))
                await response(scope, receive, send)

    async def _answer(self, http):
        key = http.headers.get("x-api-key") or http.headers.get("authorization", "")[7:]
        if self.api_key is not None and key != self.api_key:
            return fail(401, f"Incorrect API key provided: {key}").response
        vendor, _, route = http.url.path.partition("/v1/")
        vendor = vendor.lstrip("/")
        if route == "models" and vendor in ("", *model_vendors.RULES):
            names = sorted({*self._scripts, *self._responders} - {None}) or ["scripted"]
            return JSONResponse({"object": "list", "data": [{"id": name} for name in names]})
        if route == "embeddings":
            return self._embed(await http.json())
        if (kind := KINDS.get(route)) is None or vendor not in ("", *model_vendors.RULES):
            return fail(404, "No such route.").response
        content = await http.body()
        body = json.loads(content)
        view = (*FORMATS[kind][0](body), vendor)
        request = ModelRequest(kind, content, body, dict(http.headers), body["model"], *view)
        strict = model_vendors.RULES[vendor](request) if vendor else ()
        if problem := model_wire.problem(request) or next(iter(strict), None):
            self.refusals.append(problem)
            self.requests.append(request)
            return fail(400, problem).response
        step = self._next_step(request)
        self.requests.append(request)
        await asyncio.sleep(step.delay)
        await _wait(step.hold)
        return step.response or StreamingResponse(
            _stream(step, request), media_type="text/event-stream"
        )

    def _embed(self, body):
        if trouble := self.embedding_trouble(body["input"]):
            return trouble.response
        self.embedded += body["input"]
        return JSONResponse(embeddings(body["input"], 3072 if body["model"] == "wide" else 256))

    def _next_step(self, request):
        for model in (request.model, None):
            script = self._scripts.get(model)
            if step := script.popleft() if script else self._responders.get(model):
                return step(request) if callable(step) else step
        return fail(400, f"The script for {request.model} has run out.")


async def _wait(event):
    while event and not event.is_set():
        await asyncio.sleep(0.005)


async def _stream(step, request):
    for event in FORMATS[request.kind][1](step, request):
        if event is model_wire.AFTER_WORD:
            await _wait(step.pause)
        else:
            yield event


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Answer every request with the same text.")
    parser.add_argument("--delay", type=float, default=0)
    parser.add_argument("--text", default="Hello from the scripted model.")
    arguments = parser.parse_args()
    scripted = ScriptedModel()
    scripted.respond(say(arguments.text, delay=arguments.delay))
    with serve(scripted) as url:
        print(f"{url}/v1", flush=True)
        threading.Event().wait()
