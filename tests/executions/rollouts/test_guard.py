"""A quick run of the simulations in `benchmarks/guard.py`, with the real guard."""

import pytest

from benchmarks.guard import EQUAL, WORSE, simulate

SHARES = [0.05, 0.25, 0.5]


@pytest.mark.parametrize("world", EQUAL)
def test_equal_versions_are_seldom_rolled_back(world):
    ends = [end for share in SHARES for end in simulate(EQUAL[world], share, 8)]
    assert sum(end is not None for end in ends) / len(ends) < 0.05


@pytest.mark.parametrize("share", SHARES)
def test_a_bad_candidate_is_rolled_back_within_200_executions(share):
    ends = simulate(WORSE["20% against 2%"], share, 200)
    assert sum(end is not None and end <= 200 for end in ends) / len(ends) >= 0.95
