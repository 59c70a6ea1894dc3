"""Compares versions of a line, or of a short passage, word by word."""

from itertools import pairwise
from typing import NamedTuple

import regex

from agents.diff.matching import Edit, edits, trimmed

# A word, a run of spaces, or one character as a reader sees it (an emoji with its modifiers).
# Scripts that put no spaces between words are compared character by character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = regex.compile(
    rf"(?V1)(?:[[\p{{L}}\p{{N}}_]--[{_UNSPACED}]]+\p{{M}}*)+|[ \t]+(?!\p{{M}})|\X"
)
# Several times faster, and the same on ASCII.
_ASCII_TOKEN = regex.compile(r"(?as)\w+|[ \t]+|.")

# With less than this share of the shorter line kept, the line counts as rewritten.
MIN_KEPT = 0.4
# What one diff may spend on marking words, over all of its lines.
MAX_CHARACTERS = 200_000
MAX_MARKS = 5_000
MAX_WOVEN_CHARACTERS = 20_000


class Span(NamedTuple):
    """A piece of a line, as plain text."""

    text: str
    changed: bool = False


Spans = tuple[Span, ...]


def unmarked(text: str) -> Spans:
    return (Span(text),) if text else ()


class Marker:
    """Marks line after line until its budget is spent; `coarse` then says that it left some."""

    def __init__(self) -> None:
        self.characters = MAX_CHARACTERS
        self.marks = MAX_MARKS
        self.coarse = False

    def mark(self, old: str, new: str) -> tuple[Spans, Spans]:
        """Both lines as spans. A rewritten line has no marks: its row says that it changed."""
        if self.characters <= 0 or self.marks <= 0:
            self.coarse = True
            return unmarked(old), unmarked(new)
        head, tail = _common_words(old, new)
        old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
        left, right, found = self._compare(old_middle, new_middle)
        self.marks -= len(found)
        old_spans = _spans(old[:head], left, [e[:2] for e in found], old[len(old) - tail :])
        new_spans = _spans(new[:head], right, [e[2:4] for e in found], new[len(new) - tail :])
        kept = sum(len(span.text) for span in old_spans if not span.changed)
        if kept < MIN_KEPT * min(len(old), len(new)) or bool(old.strip()) != bool(new.strip()):
            return unmarked(old), unmarked(new)
        return old_spans, new_spans

    def _compare(self, old: str, new: str) -> tuple[list[str], list[str], list[Edit]]:
        size = len(old) + len(new)
        if size <= self.characters:
            self.characters -= size
            left, right = _tokens(old), _tokens(new)
            found = _without_confetti(left, edits(left, right))
            if len(found) <= self.marks:
                self.coarse |= any(edit.coarse for edit in found)
                return left, right, found
        self.coarse = True
        return [old], [new], [Edit(0, 1, 0, 1)]


def woven(base: str, *sides: str) -> str | None:
    """The passage with every side's edits, unless two of them touch the same words."""
    if max(map(len, (base, *sides))) > MAX_WOVEN_CHARACTERS:
        return None
    old = _tokens(base)
    replacements = sorted(
        {
            (edit.start, edit.end, "".join(new[edit.new_start : edit.new_end]))
            for new in map(_tokens, sides)
            for edit in _without_confetti(old, edits(old, new))
        }
    )
    if any(start <= end for (_, end, _), (start, _, _) in pairwise(replacements)):
        return None
    for start, end, text in reversed(replacements):
        old[start:end] = [text]
    return "".join(old)


def _tokens(text: str) -> list[str]:
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)


def _common_words(old: str, new: str) -> tuple[int, int]:
    """How many characters both begin and end with, counting whole words only."""
    middle = trimmed(old, new)
    head = max(old.rfind(" ", 0, middle.start), 0)
    space = old.find(" ", middle.end)
    return head, len(old) - space if space >= 0 else 0


def _without_confetti(old: list[str], found: list[Edit]) -> list[Edit]:
    """Join two edits when what they keep between them is a space, or a word lost among them."""
    joined: list[Edit] = []
    for edit in found:
        while joined and _is_crumb(old, joined[-1], edit):
            previous = joined.pop()
            edit = Edit(
                previous.start,
                edit.end,
                previous.new_start,
                edit.new_end,
                previous.coarse or edit.coarse,
            )
        joined.append(edit)
    return joined


def _is_crumb(old: list[str], previous: Edit, following: Edit) -> bool:
    between = old[previous.end : following.start]
    if len(between) > 4:
        return False
    smaller = min(max(e.end - e.start, e.new_end - e.new_start) for e in (previous, following))
    return "".join(between).isspace() or len(between) < smaller


def _spans(head: str, tokens: list[str], changed: list[tuple[int, int]], tail: str) -> Spans:
    spans = []
    kept, done = head, 0
    for start, end in changed:
        if marked := "".join(tokens[start:end]):
            spans += [Span(kept + "".join(tokens[done:start])), Span(marked, changed=True)]
            kept, done = "", end
    spans.append(Span(kept + "".join(tokens[done:]) + tail))
    return tuple(span for span in spans if span.text)
