"""Cutting text into passages: at pages and headings always, else at the widest gap that fits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

PASSAGE_LENGTH = 1000
HEADING_LENGTH = 120
PAGE_BREAK = "\f"
LINE_BREAK = "<br>"  # Inside a cell of a table.

# From the best place to cut to the worst: paragraph, sentence, line, word.
GAPS = [re.compile(gap) for gap in (r"\n[ \t]*\n", r"(?<=[.!?…])\s|(?<=[。！？])", r"\n", r"\s")]
# Line by line and not by a Markdown parser, whose time is not linear in what it is given.
FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
UNDERLINE = re.compile(r"={3,}|-{3,}")
TABLE = re.compile(r"^(\|.*+)\n(\|[ :]*+-[ :|-]*+)((?:\n\|.*+)++)", re.MULTILINE)
CELL_END = re.compile(r"(?<!\\)\|")


@dataclass(frozen=True)
class Chunk:
    text: str
    heading: str = ""  # With the headings above it
    page: int | None = None


def chunks_of_pages(text: str) -> Iterator[Chunk]:
    for number, page in enumerate(text.split(PAGE_BREAK), start=1):
        yield from (Chunk(piece, page=number) for piece in _pieces(page))


def chunks_of_slides(text: str) -> Iterator[Chunk]:
    for number, slide in enumerate(text.split(PAGE_BREAK), start=1):
        yield from (replace(chunk, page=number) for chunk in chunks_of_markdown(slide))


def chunks_of_markdown(text: str) -> Iterator[Chunk]:
    """Plain text is Markdown without headings."""
    above: dict[int, str] = {}
    childless = ""
    for level, title, body in _sections(text):
        if childless and level <= max(above):
            yield Chunk(childless, " › ".join(above.values()))
        if title:
            above = {each: name for each, name in above.items() if each < level} | {level: title}
        yield from (Chunk(piece, " › ".join(above.values())) for piece in _around_tables(body))
        childless = "" if body.strip() else title
    if childless:
        yield Chunk(childless, " › ".join(above.values()))


def _sections(text: str) -> Iterator[tuple[int, str, str]]:
    """The level, title and body of each."""
    level, title, fence = 0, "", ""
    body: list[str] = []
    for line in text.split("\n"):
        if marks := FENCE.match(line):
            fence = marks[1] if not fence else "" if marks[1].startswith(fence) else fence
        if fence or not (heading := _take_heading(line, body)):
            body.append(line)
        else:
            yield level, title, "\n".join(body)
            (level, title), body = heading, []
    yield level, title, "\n".join(body)


def _take_heading(line: str, body: list[str]) -> tuple[int, str] | None:
    """If the line underlines a title, that leaves the body."""
    if (match := HEADING.fullmatch(line)) and len(match[2]) <= HEADING_LENGTH:
        return len(match[1]), match[2].strip().removesuffix(f" {match[1]}")
    stands_alone = len(body) == 1 or (len(body) > 1 and not body[-2].strip())
    if stands_alone and UNDERLINE.fullmatch(line.rstrip()):
        title = body[-1].strip()
        if 0 < len(title) <= HEADING_LENGTH:
            body.pop()
            return 1 if line.startswith("=") else 2, title
    return None


def _around_tables(body: str) -> Iterator[str]:
    start = 0
    if len(body) > PASSAGE_LENGTH:
        for table in TABLE.finditer(body):
            yield from _pieces(body[start : table.start()])
            yield from _pieces_of_table(table[1], table[2], table[3].split("\n")[1:])
            start = table.end()
    yield from _pieces(body[start:])


def _pieces_of_table(header: str, rule: str, rows: list[str]) -> Iterator[str]:
    """Each has the header, without which its cells would be bare numbers."""
    if not any(_cells(header)) and len(rows) > 1:  # A web page's table with no <th>.
        header, *rows = rows
    piece = top = f"{header}\n{rule}"
    for row in rows:
        if piece != top and len(piece) + len(row) >= PASSAGE_LENGTH:
            yield piece
            piece = top
        if len(top) + len(row) < PASSAGE_LENGTH:
            piece += f"\n{row}"
        else:
            yield from _pieces_of_row(header, row)
    if piece != top:
        yield piece


def _pieces_of_row(header: str, row: str) -> Iterator[str]:
    """Too long to fit under the header, so each cell is named. The first names the row."""
    cells = zip_longest(_cells(header), _cells(row), fillvalue="")
    named = [(f"{name[:HEADING_LENGTH]}: " if name else "", cell) for name, cell in cells if cell]
    if not named:
        return
    piece = first = next(_pieces("".join(named[0]), 2 * HEADING_LENGTH))
    for name, cell in named[first == "".join(named[0]) :]:
        room = PASSAGE_LENGTH - len(first) - len(name) - 1
        for part in _pieces(cell.replace(LINE_BREAK, "\n"), room):
            if len(piece) + len(name) + len(part) >= PASSAGE_LENGTH:
                yield piece
                piece = first
            piece += f"\n{name}{part}"
    yield piece


def _cells(line: str) -> list[str]:
    return [cell.strip().replace(r"\|", "|") for cell in CELL_END.split(line)]


def _pieces(text: str, length: int = PASSAGE_LENGTH) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = _cut(text, start, length)
        if piece := text[start:end].strip():
            yield piece
        start = end


def _cut(text: str, start: int, length: int) -> int:
    end = start + length
    if end >= len(text):
        return len(text)
    for gap in GAPS:
        if found := list(gap.finditer(text, start + length // 3, end)):
            return found[-1].end()
    return end
