"""Text as words for PostgreSQL's text search.

They are split here, since its own parser depends on the database's locale, keeps accents, and
takes a Chinese or Thai sentence for one word.
"""

import unicodedata
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import regex
from django.contrib.postgres.search import SearchVectorField
from django.db.models import Lookup

MAX_CHARACTERS = 1_000_000
MAX_WORDS = 10_000  # Distinct ones. With their length, so that three texts fit in a tsvector.
MAX_WORD_BYTES = 32
MAX_TERMS = 32
LEAST_PREFIX = 3
OPENING_LENGTH = 120

# Accents, the optional vowels of Hebrew and Arabic, and what only shapes or hyphenates a word.
_OPTIONAL = regex.compile(
    r"[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u0652\u00ad\u200c\u200d\ufe00-\ufe0f]"
)
# Scripts that put no space between words, or none before a word's particles.
_SCRIPTS = "".join(
    rf"\p{{{script}}}"
    for script in ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
)
_LETTER, _JOINED = r"[\p{L}\p{N}\p{M}]", f"[{_SCRIPTS}ー]"
_RUN = regex.compile(f"([{_LETTER}--{_JOINED}]+)|([{_LETTER}&&{_JOINED}]+)", regex.V1)
# The start of a word is slow to look up, and every address would bring `com`.
_COMPLETE = regex.compile(r"@\S+\.\w+$")


class WordsField(SearchVectorField):
    """Takes the text of `as_vector`. Its lookup `has` takes that of `as_query`."""


@WordsField.register_lookup
class Has(Lookup[str]):
    lookup_name = "has"

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        vector, params = self.process_lhs(compiler, connection)
        return f"{vector} @@ %s::tsquery", [*params, self.rhs]


def texts_in(value: Any) -> Iterator[str]:
    """A text itself, or the texts and numbers in some JSON."""
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def opening_of(value: Any) -> str:
    """Its first words, on one line."""
    start = " ".join(texts_in(value)).lstrip()[: 4 * OPENING_LENGTH]
    return " ".join(start.split())[:OPENING_LENGTH]


def folded(text: str) -> str:
    """Without case and accents."""
    apart = unicodedata.normalize("NFKD", text[:MAX_CHARACTERS])[:MAX_CHARACTERS].casefold()
    return unicodedata.normalize("NFC", _OPTIONAL.sub("", apart))


def _cut(word: str) -> str:
    return word.encode()[:MAX_WORD_BYTES].decode(errors="ignore")


def _pairs(run: str) -> Iterator[str]:
    return map("".join, pairwise(run))


def as_vector(value: Any) -> str:
    """Where words aren't set apart, each character is kept with the one that follows it."""
    words: dict[str, None] = {}
    for spaced, joined in dict.fromkeys(_RUN.findall(folded(" ".join(texts_in(value))))):
        words.update(dict.fromkeys([_cut(spaced)] if spaced else [*_pairs(joined), joined[-1]]))
    return " ".join(islice(words, MAX_WORDS))


def word_for(project_id: str) -> str:
    """By which the index tells projects apart. No word of a text or a search starts like it."""
    return f"_{project_id}"


def vector_in(project_id: str, value: Any) -> str:
    return f"{word_for(project_id)} {as_vector(value)}"


def terms_of(text: str) -> list[str]:
    """What must all be there. The last word may be the start of one."""
    terms, runs = [], _RUN.findall(folded(text))
    may_go_on = not _COMPLETE.search(text.strip())
    for place, (spaced, joined) in enumerate(runs, start=1):
        if joined:
            terms += list(_pairs(joined)) or [f"{joined}:*"]
        else:
            is_open = place == len(runs) and len(spaced) >= LEAST_PREFIX and may_go_on
            terms.append(_cut(spaced) + ":*" * (is_open and not regex.search(r"\d", spaced)))
    return list(dict.fromkeys(terms))[:MAX_TERMS]


def as_query(text: str) -> str:
    """Empty if the text has no word."""
    return " & ".join(terms_of(text))
