"""Lays two people's edits of one text over each other."""

from collections.abc import Iterator
from typing import NamedTuple

from agents.diff.matching import edits


class Hunk(NamedTuple):
    """What each side made of `base[start:end]`."""

    start: int
    end: int
    mine: list[str]
    theirs: list[str]


class _Replacement(NamedTuple):
    start: int
    end: int
    lines: list[str]
    is_mine: bool


def hunks(base: list[str], mine: list[str], theirs: list[str]) -> Iterator[Hunk]:
    """Each stretch that either side changed, in order. Edits that overlap share a hunk."""
    replacements = sorted(
        _Replacement(edit.start, edit.end, side[edit.new_start : edit.new_end], is_mine)
        for side, is_mine in ((mine, True), (theirs, False))
        for edit in edits(base, side)
    )
    group: list[_Replacement] = []
    end = 0
    for replacement in replacements:
        if group and replacement.start >= end and not _collide(group[-1], replacement):
            yield _hunk(base, group, end)
            group = []
        group.append(replacement)
        end = max(end, replacement.end)
    if group:
        yield _hunk(base, group, end)


def agreed(base: list[str], hunk: Hunk) -> list[str] | None:
    """The hunk's lines if one side's edits include all of the other's, or else None."""
    original = base[hunk.start : hunk.end]
    for larger, smaller in ((hunk.mine, hunk.theirs), (hunk.theirs, hunk.mine)):
        if smaller in (original, larger):
            return larger
        if len(original) == len(larger) == len(smaller) and all(
            line in (old, other) for line, old, other in zip(smaller, original, larger, strict=True)
        ):
            return larger
    return None


def _collide(first: _Replacement, second: _Replacement) -> bool:
    """Whether edits that only touch still need a person: their order is open, or they repeat."""
    if first.end != second.start:
        return False
    both_insert = first.start == second.end
    return both_insert or any(line.strip() for line in set(first.lines) & set(second.lines))


def _hunk(base: list[str], group: list[_Replacement], end: int) -> Hunk:
    start = group[0].start

    def side(is_mine: bool) -> list[str]:
        lines, done = [], start
        for replacement in group:
            if replacement.is_mine == is_mine:
                lines += base[done : replacement.start] + replacement.lines
                done = replacement.end
        return lines + base[done:end]

    return Hunk(start, end, side(True), side(False))
