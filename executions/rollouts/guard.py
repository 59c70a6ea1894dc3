"""Whether a candidate does worse than chance explains, by a test that may be read at any time.

A rollout gives each user to the candidate by lot. So if the versions are alike, the next user to
meet a mishap is the candidate's with just the chance of its share: whatever the rate, and
however it changes over time. The test bets that the chance is higher. Its capital starts at 1 and
is a martingale, so by Ville's inequality equal versions ever reach `CONVINCING` in at most one
rollout of that many.
"""

from collections import Counter
from dataclasses import dataclass, field

CONVINCING = 100
SUSPICIOUS = 10

RATIOS = (1.5, 3, 8, 25)  # It bets evenly on the candidate's rate being so many times the other's.
# A user's mishaps aren't independent, so each bet counts one of them: the first, the second, the
# fourth… The later ones keep a small audience, or one that an outage hit, from blinding the test.
STAKES = {1: 1 / 2} | {2**power: 1 / 12 for power in range(1, 7)}
MOST = 1e9


@dataclass
class Bet:
    """It holds some of its stake back for each round, to notice a candidate that turns bad late."""

    rounds: int = 0
    capitals: list[float] = field(default_factory=lambda: [0.0] * len(RATIOS))

    def settle(self, on_candidate: bool, share: float) -> None:
        self.rounds += 1
        fresh = 1 / (self.rounds * (self.rounds + 1))  # These add up to 1.
        for index, ratio in enumerate(RATIOS):
            payoff = (ratio if on_candidate else 1) / (ratio * share + 1 - share)
            self.capitals[index] = min((self.capitals[index] + fresh) * payoff, MOST)


class Evidence:
    """Of one kind of mishap, such as failing. Give it each, in the order that they happened."""

    def __init__(self) -> None:
        self._bets = {nth: Bet() for nth in STAKES}
        self._mishaps: Counter[str] = Counter()

    def add(self, user: str, *, on_candidate: bool, share: float) -> None:
        self._mishaps[user] += 1
        if bet := self._bets.get(self._mishaps[user]):
            bet.settle(on_candidate, share)

    @property
    def strength(self) -> float:
        return sum(STAKES[nth] * sum(bet.capitals) for nth, bet in self._bets.items()) / len(RATIOS)
