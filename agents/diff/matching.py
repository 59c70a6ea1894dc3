"""Finds where two sequences of lines or words differ, in bounded time and memory."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from rapidfuzz.distance import Indel

# An exact comparison keeps one bit for each pair of items, so this is 12 MB.
MAX_PAIRS = 100_000_000


class Edit(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`. A coarse edit may span equal items."""

    start: int
    end: int
    new_start: int
    new_end: int
    coarse: bool = False


def edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """The edits that turn `old` into `new`, in order, with something unchanged between any two."""
    middle = trimmed(old, new)
    if _pairs(middle) <= MAX_PAIRS:
        return _exact_edits(old, new, middle)
    found: list[Edit] = []
    budget = MAX_PAIRS
    for gap in gaps(middle, _unique_matches(old, new, middle)):
        gap = _trimmed_within(old, new, gap)
        if _pairs(gap) <= budget:
            budget -= _pairs(gap)
            found += _exact_edits(old, new, gap)
        else:
            found.append(gap._replace(coarse=True))
    return found


def trimmed(old: Sequence[str], new: Sequence[str]) -> Edit:
    """What is left between the common beginning and the common end."""
    shorter = min(len(old), len(new))
    head = next(compress(count(), map(ne, old, new)), shorter)
    tail = next(compress(count(), map(ne, reversed(old), reversed(new))), shorter)
    tail = min(tail, shorter - head)
    return Edit(head, len(old) - tail, head, len(new) - tail)


def longest_chain(matches: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Of (old, new) positions in old order, the most that are in new order too."""
    lowest_ends: list[int] = []
    lengths = []
    for _, position in matches:
        length = bisect_left(lowest_ends, position)
        lowest_ends[length : length + 1] = [position]
        lengths.append(length + 1)
    chain: list[tuple[int, int]] = []
    for match, length in zip(reversed(matches), reversed(lengths), strict=True):
        if length == len(lowest_ends) - len(chain):
            chain.append(match)
    return chain[::-1]


def gaps(within: Edit, matches: Iterable[tuple[int, int]]) -> Iterator[Edit]:
    """The stretches that a chain of matched positions leaves unmatched."""
    start, new_start = within.start, within.new_start
    for end, new_end in (*matches, (within.end, within.new_end)):
        if start < end or new_start < new_end:
            yield Edit(start, end, new_start, new_end)
        start, new_start = end + 1, new_end + 1


def _pairs(edit: Edit) -> int:
    return (edit.end - edit.start) * (edit.new_end - edit.new_start)


def _trimmed_within(old: Sequence[str], new: Sequence[str], gap: Edit) -> Edit:
    rest = trimmed(old[gap.start : gap.end], new[gap.new_start : gap.new_end])
    return Edit(
        gap.start + rest.start,
        gap.start + rest.end,
        gap.new_start + rest.new_start,
        gap.new_start + rest.new_end,
    )


def _exact_edits(old: Sequence[str], new: Sequence[str], gap: Edit) -> list[Edit]:
    """A shortest diff of a trimmed gap."""
    start, end, new_start, new_end, _ = gap
    if _pairs(gap) <= 1:
        return [gap] if start < end or new_start < new_end else []
    # rapidfuzz would compare strings by their hashes; numbers of our own can't collide.
    numbers: dict[str, int] = {}
    left = [numbers.setdefault(item, len(numbers)) for item in old[start:end]]
    right = [numbers.get(item, len(numbers)) for item in new[new_start:new_end]]
    found = []
    for block in Indel.editops(left, right).as_matching_blocks():
        end, new_end = gap.start + block.a, gap.new_start + block.b
        if start < end or new_start < new_end:
            found.append(Edit(start, end, new_start, new_end))
        start, new_start = end + block.size, new_end + block.size
    return found


def _unique_matches(old: Sequence[str], new: Sequence[str], gap: Edit) -> list[tuple[int, int]]:
    """Items found once on each side cut a large comparison into small ones (patience diff)."""
    left, right = old[gap.start : gap.end], new[gap.new_start : gap.new_end]
    in_left, in_right = Counter(left), Counter(right)
    places = {
        item: place
        for place, item in enumerate(right, gap.new_start)
        if in_right[item] == 1 and in_left.get(item) == 1
    }
    return longest_chain(
        [(place, places[item]) for place, item in enumerate(left, gap.start) if item in places]
    )
