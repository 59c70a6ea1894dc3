"""Simulates rollouts against the real guard, which looks after every execution.

Run with `python -m benchmarks.guard [ROLLOUTS]`. Each row is seeded, so it repeats exactly.
"""

import random
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

from executions.rollouts.guard import CONVINCING, Evidence

EXECUTIONS = 10_000
SHARES = [0.05, 0.25, 0.5, 0.75]


@dataclass(frozen=True)
class World:
    """`fails` gives the chance of a failure from the execution's number, user and version."""

    fails: Callable[[int, int, bool], float]
    users: int | None = None  # With a few busy and many quiet ones. None: all are strangers.
    rated_down: float = 0
    pest: bool = False  # User 0, the busiest, is on the candidate.


def _unlucky(number: int, user: int, on_candidate: bool) -> float:
    return 0.5 if user % 10 == 3 else 0.01


def _outage(number: int, user: int, on_candidate: bool) -> float:
    return 1 if 3000 <= number < 4000 else 0.02


def _worse(number: int, user: int, on_candidate: bool) -> float:
    return 0.2 if on_candidate else 0.02


EQUAL = {
    "Equal, 2% fail and 3% are rated down": World(lambda *_: 0.02, rated_down=0.03),
    "Equal, 20% fail": World(lambda *_: 0.2),
    "Equal, a tenth of 500 users fail often": World(_unlucky, users=500),
    "An outage of 1,000 executions": World(_outage),
    "An outage, among 500 users": World(_outage, users=500),
    "The busiest user always fails": World(
        lambda number, user, on_candidate: 0.02 if user else 1, users=500, pest=True
    ),
}
WORSE = {
    "20% against 2%": World(_worse),
    "20% against 2%, among 2,000 users": World(_worse, users=2000),
    "20% against 2%, among 200 users": World(_worse, users=200),
}


def rolled_back_after(world: World, share: float, chance: random.Random) -> int | None:
    """How many executions the candidate had by then. None if it lasted."""
    failures, ratings, lots, served = Evidence(), Evidence(), {0: True} if world.pest else {}, 0
    users: range | list[int] = range(EXECUTIONS)
    if world.users:
        weights = list(accumulate(1 / (rank + 10) for rank in range(world.users)))
        users = chance.choices(range(world.users), cum_weights=weights, k=EXECUTIONS)
    for number, user in enumerate(users):
        on_candidate = lots.setdefault(user, chance.random() < share)
        served += on_candidate
        rates = {failures: world.fails(number, user, on_candidate), ratings: world.rated_down}
        for evidence, rate in rates.items():
            if chance.random() < rate:  # Nothing else changes its strength.
                evidence.add(str(user), on_candidate=on_candidate, share=share)
                if evidence.strength >= CONVINCING:
                    return served
    return None


def simulate(world: World, share: float, rollouts: int) -> list[int | None]:
    chance = random.Random(1)
    return [rolled_back_after(world, share, chance) for _ in range(rollouts)]


def main(rollouts: int) -> None:
    print(f"{'Share':42}", *(f"{share:>14.0%}" for share in SHARES))
    for name, world in (EQUAL | WORSE).items():
        cells = []
        for share in SHARES:
            ends = simulate(world, share, rollouts)
            if name in EQUAL:
                cells.append(f"{sum(end is not None for end in ends) / rollouts:.1%}")
            else:
                counts = [end or EXECUTIONS for end in ends]
                in_time = sum(count <= 200 for count in counts) / rollouts
                cells.append(f"{in_time:.1%} ({statistics.median(counts):.0f})")
        print(f"{name:42}", *(f"{cell:>14}" for cell in cells), flush=True)
    print("Equal: rolled back at all. Worse: within 200 of its executions (and the median).")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
