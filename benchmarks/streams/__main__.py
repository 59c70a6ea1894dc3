"""Streamed turns beside LiteLLM's proxy and Agno's AgentOS, on one model, in one run.

    python -m venv /tmp/litellm && /tmp/litellm/bin/pip install 'litellm[proxy]==1.108.*'
    python -m venv /tmp/agno && /tmp/agno/bin/pip install 'agno[os]==3.1.*' openai \\
        'psycopg[binary]' sqlalchemy
    sudo unshare --net .venv/bin/python -m benchmarks.streams \\
        --litellm /tmp/litellm --agno /tmp/agno

The network namespace keeps the peers from calling home. Without them, it measures Greenroom alone.
"""

import argparse
import asyncio
import resource
import statistics
import subprocess
import sys
import time
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

from benchmarks.harness import analyze, require_loopback_only, throwaway_database
from benchmarks.peer.load import CONNECTIONS, measure
from benchmarks.streams.load import Turn, connected, take_turn
from benchmarks.streams.products import Agno, Greenroom, LiteLLM

MODEL_PORT = 8010
ROUNDS = 3
SECONDS = 4
SINGLE_TURNS = 15
STREAMS = 500
IDLE_STREAMS = 5000

Product = Greenroom | LiteLLM | Agno


async def first_word(product: Product) -> float:
    times = []
    async with connected(product.port) as connection:
        for _ in range(SINGLE_TURNS):
            times.append((await take_turn(connection, product.turn("quick"), "quick")).first_word)
            await asyncio.sleep(0.1)
    return statistics.median(times) * 1000


async def turns_a_second(product: Product) -> float:
    started = time.perf_counter()

    async def one_after_another() -> int:
        whole = 0
        async with connected(product.port) as connection:
            while time.perf_counter() < started + SECONDS:
                whole += (await take_turn(connection, product.turn("quick"), "quick")).is_whole
        return whole

    counts = await asyncio.gather(*(one_after_another() for _ in range(CONNECTIONS)))
    return sum(counts) / (time.perf_counter() - started)


async def all_at_once(product: Product) -> str:
    async def one() -> Turn:
        async with connected(product.port) as connection, asyncio.timeout(180):
            return await take_turn(connection, product.turn("slow"), "slow")

    turns = await asyncio.gather(*(one() for _ in range(STREAMS)), return_exceptions=True)
    ends = [turn.end for turn in turns if isinstance(turn, Turn) and turn.is_whole]
    return f"{len(ends)}, {statistics.median(ends or [0]):.1f} s"


def idle_streams(ours: Greenroom) -> None:
    """Each session waits for its model, since the stream of one with no turn closes after 30 s."""
    agent = ours.agents["silent"]["id"]
    sessions = [ours.api.post("/sessions", {"agentId": agent}, 201)["id"] for _ in range(100)]
    for session in sessions:
        ours.api.post(f"/sessions/{session}/messages", {"text": "Hello"}, 202)
    time.sleep(3)

    def reads() -> float:
        rates = [measure(ours.port, lambda _: ours.read(f"/agents/{agent}"), 2) for _ in range(3)]
        return statistics.median(rates)

    async def beside_streams() -> tuple[float, float]:
        async with AsyncExitStack() as stack:
            readers = []
            for number in range(IDLE_STREAMS):
                reader, writer = await stack.enter_async_context(connected(ours.port))
                writer.write(bytes(ours.read(f"/sessions/{sessions[number % 100]}/events")))
                assert (await reader.readuntil(b"retry")).startswith(b"HTTP/1.1 200")
                readers.append(reader)
            figures = await asyncio.to_thread(reads), ours.megabytes()
            endings = await asyncio.gather(*(reader.read(1000) for reader in readers))
            assert not any(b"\r\n0\r\n" in ending for ending in endings), "Some have closed."
            return figures

    before, memory = reads(), ours.megabytes()
    beside, memory_beside = asyncio.run(beside_streams())
    time.sleep(5)  # Until the streams have closed.
    share = beside / max(before, reads())  # The machine's speed drifts, so take the harder.
    each = (memory_beside - memory) * 1024 / IDLE_STREAMS
    print(
        f"{IDLE_STREAMS:,} idle streams: {each:.0f} KB each; reads keep {share:.0%} of their rate"
    )


def compare(products: list[Product], wanted: list[str]) -> None:
    def report(name: str, figures: list[str]) -> None:
        print(f"{name:36}", *(f"{figure:>14}" for figure in figures), flush=True)

    report("", [type(product).__name__ for product in products])
    for product in products:  # To load what is loaded on first use.
        asyncio.run(first_word(product))
    analyze()
    for key, name, work in [
        ("first", "First word, ms", first_word),
        ("turns", "Turns a second", turns_a_second),
    ]:
        if key in wanted:
            # In turns, so that whatever else the machine does falls on all alike.
            rounds = [[asyncio.run(work(each)) for each in products] for _ in range(ROUNDS)]
            report(name, [f"{statistics.median(each):.1f}" for each in zip(*rounds, strict=True)])
    if "streams" in wanted:
        figures = [asyncio.run(all_at_once(product)) for product in products]
        report(f"{STREAMS} streams: whole, median end", figures)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--litellm", type=Path)
    parser.add_argument("--agno", type=Path)
    parser.add_argument("--only", nargs="+", default=["first", "turns", "streams", "idle"])
    options = parser.parse_args()
    require_loopback_only(__doc__)
    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, allowed))
    url = f"http://127.0.0.1:{MODEL_PORT}/v1"
    with throwaway_database(), ExitStack() as stack:
        model = [sys.executable, "-m", "benchmarks.streams.model", str(MODEL_PORT)]
        stack.callback(stack.enter_context(subprocess.Popen(model)).terminate)
        ours = Greenroom(url)
        products: list[Product] = [ours]
        products += [LiteLLM(options.litellm, url)] if options.litellm else []
        products += [Agno(options.agno, url)] if options.agno else []
        for product in products:
            stack.enter_context(product.running())
        compare(products, options.only)
        if "idle" in options.only:
            idle_streams(ours)


if __name__ == "__main__":
    main()
