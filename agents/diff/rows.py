"""Two texts as the rows of a two-column view."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

from agents.diff.lines import line_endings, split_lines
from agents.diff.matching import Edit, edits
from agents.diff.pairing import blocks, pair_lines
from agents.diff.words import Marker, Spans, unmarked

CONTEXT = 3
# Past this many rows, the rest of the changes share one.
MAX_ROWS = 3_000


@dataclass(frozen=True, slots=True)
class Cell:
    """A line and its number, from 1. Only in a coarse diff does a cell hold several lines."""

    number: int
    spans: Spans
    lines: int = 1

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True, slots=True)
class Row:
    kind: Literal["same", "changed", "added", "removed"]
    before: Cell | None
    after: Cell | None


@dataclass(frozen=True, slots=True)
class Fold:
    """`count` unchanged lines, the first of them numbered `before_start` and `after_start`."""

    kind: ClassVar[str] = "fold"
    before_start: int
    after_start: int
    count: int


@dataclass(frozen=True)
class TextDiff:
    rows: list[Row | Fold]
    added: int
    removed: int
    # Too large to compare in full detail. No change is hidden, but some aren't pinpointed.
    coarse: bool
    # Rows ignore line endings, so this may hold with no changed row.
    line_endings_changed: bool
    # The texts differ in nothing but line endings and trailing whitespace.
    only_whitespace: bool


def side_by_side(before: str, after: str) -> TextDiff:
    old, new = split_lines(before), split_lines(after)
    found = edits(old, new)
    marker = Marker()
    rows: list[Row | Fold] = []
    coarse = any(edit.coarse for edit in found)
    done = new_done = 0
    for block in blocks(old, found, max_lines=MAX_ROWS // 10):
        rows += _unchanged(old, Fold(done + 1, new_done + 1, block.start - done), below=CONTEXT)
        if len(rows) >= MAX_ROWS:
            block = block._replace(end=found[-1].end, new_end=found[-1].new_end)
        if len(rows) + max(block.end - block.start, block.new_end - block.new_start) > MAX_ROWS:
            coarse = True
            rows.append(_row(_lump(old, *block[:2]), _lump(new, *block[2:4])))
        else:
            rows += _changed(old, new, block, marker)
        done, new_done = block.end, block.new_end
        if (done, new_done) == (found[-1].end, found[-1].new_end):
            break
    rows += _unchanged(old, Fold(done + 1, new_done + 1, len(old) - done), below=0)

    changed = [row for row in rows if isinstance(row, Row) and row.kind != "same"]
    return TextDiff(
        rows=rows,
        added=sum(row.after.lines for row in changed if row.after),
        removed=sum(row.before.lines for row in changed if row.before),
        coarse=coarse or marker.coarse,
        line_endings_changed=_endings_differ(before, after) or (before != after and not found),
        only_whitespace=before != after and _stripped(old) == _stripped(new),
    )


def _unchanged(old: list[str], run: Fold, below: int) -> Iterator[Row | Fold]:
    follows_a_change = (run.before_start, run.after_start) != (1, 1)
    above = CONTEXT if follows_a_change else 0

    def shown(start: int, end: int) -> Iterator[Row]:
        for offset in range(start, end):
            spans = unmarked(old[run.before_start - 1 + offset])
            before, after = run.before_start + offset, run.after_start + offset
            yield Row("same", Cell(before, spans), Cell(after, spans))

    hidden = run.count - above - below
    # A fold takes a row itself, so folding a single line saves nothing.
    if hidden <= 1:
        yield from shown(0, run.count)
    else:
        yield from shown(0, above)
        yield Fold(run.before_start + above, run.after_start + above, hidden)
        yield from shown(run.count - below, run.count)


def _changed(old: list[str], new: list[str], block: Edit, marker: Marker) -> Iterator[Row]:
    for left, right in pair_lines(old, new, block):
        if left is None or right is None:
            yield _row(
                None if left is None else Cell(left + 1, unmarked(old[left])),
                None if right is None else Cell(right + 1, unmarked(new[right])),
            )
        elif old[left] == new[right]:
            spans = unmarked(old[left])
            yield Row("same", Cell(left + 1, spans), Cell(right + 1, spans))
        else:
            old_spans, new_spans = marker.mark(old[left], new[right])
            yield Row("changed", Cell(left + 1, old_spans), Cell(right + 1, new_spans))


def _row(before: Cell | None, after: Cell | None) -> Row:
    return Row("changed" if before and after else "removed" if before else "added", before, after)


def _lump(lines: list[str], start: int, end: int) -> Cell | None:
    if start == end:
        return None
    return Cell(start + 1, unmarked("\n".join(lines[start:end])), lines=end - start)


def _endings_differ(before: str, after: str) -> bool:
    old, new = line_endings(before), line_endings(after)
    return bool(old and new) and old != new


def _stripped(lines: list[str]) -> str:
    return "\n".join(map(str.rstrip, lines)).rstrip()
