"""Decides which old line stands beside which new one inside a changed block."""

from collections import deque
from collections.abc import Iterator

from rapidfuzz import fuzz, process

from agents.diff.matching import Edit, edits, gaps, longest_chain

# Unrelated lines of prose score about 40.
MIN_SIMILARITY = 55
COMPARED_CHARACTERS = 200
# A line's counterpart is sought this far from where the previous line found its own.
REACH = 30

Pair = tuple[int | None, int | None]


def blocks(old: list[str], found: list[Edit], max_lines: int) -> Iterator[Edit]:
    """Join edits that only a blank line parts: matching blanks would misalign the paragraphs."""
    block = None
    for edit in found:
        if block is None:
            block = edit
        elif (
            edit.start - block.end <= 2
            and not "".join(old[block.end : edit.start]).strip()
            and max(edit.end - block.start, edit.new_end - block.new_start) <= max_lines
        ):
            block = block._replace(end=edit.end, new_end=edit.new_end)
        else:
            yield block
            block = edit
    if block is not None:
        yield block


def pair_lines(old: list[str], new: list[str], block: Edit) -> Iterator[Pair]:
    """The block's line positions, a pair for each row; None where a side has no line."""
    similar = longest_chain(list(_best_matches(old, new, block)))
    unmatched = {gap.end: gap for gap in gaps(block, similar)}
    for position, new_position in (*similar, (block.end, block.new_end)):
        if position in unmatched:
            yield from _pair_in_order(old, new, unmatched[position])
        if position < block.end:
            yield position, new_position


def _best_matches(old: list[str], new: list[str], block: Edit) -> Iterator[tuple[int, int]]:
    """Each new line that resembles an old one, with the old line that it resembles most."""
    candidates = [line[:COMPARED_CHARACTERS] for line in new[block.new_start : block.new_end]]
    best: dict[int, tuple[float, int]] = {}
    expected = 0
    for position in range(block.start, block.end):
        if not old[position].strip():
            continue
        first = max(0, expected - REACH)
        match = process.extractOne(
            old[position][:COMPARED_CHARACTERS],
            candidates[first : first + 2 * REACH],
            scorer=fuzz.ratio,
            score_cutoff=MIN_SIMILARITY,
        )
        if match is None:
            continue
        _, score, offset = match
        expected = first + offset
        if expected not in best or score > best[expected][0]:
            best[expected] = score, position
    yield from sorted((position, block.new_start + index) for index, (_, position) in best.items())


def _pair_in_order(old: list[str], new: list[str], gap: Edit) -> Iterator[Pair]:
    """Equal lines side by side, and the others as they come."""
    left, right = range(gap.start, gap.end), range(gap.new_start, gap.new_end)
    done = new_done = 0
    for edit in edits(old[gap.start : gap.end], new[gap.new_start : gap.new_end]):
        yield from zip(left[done : edit.start], right[new_done : edit.new_start], strict=True)
        yield from _like_with_like(
            old, new, left[edit.start : edit.end], right[edit.new_start : edit.new_end]
        )
        done, new_done = edit.end, edit.new_end
    yield from zip(left[done:], right[new_done:], strict=True)


def _like_with_like(old: list[str], new: list[str], left: range, right: range) -> Iterator[Pair]:
    """A blank line beside a paragraph would push that paragraph's counterpart below it."""
    olds, news = deque(left), deque(right)
    while olds and news:
        match bool(old[olds[0]].strip()), bool(new[news[0]].strip()):
            case False, True:
                yield olds.popleft(), None
            case True, False:
                yield None, news.popleft()
            case _:
                yield olds.popleft(), news.popleft()
    yield from ((position, None) for position in olds)
    yield from ((None, position) for position in news)
