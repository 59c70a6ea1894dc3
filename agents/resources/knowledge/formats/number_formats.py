"""A cell's value in its Excel number format: zeros in front, percent, currency, dates and times.

What isn't known here, such as a fraction or an exponent, gives the plain value, which is never
wrong. Separators and the names of months are English.
"""

import math
import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache

Moment = date | time | timedelta
Section = list[str]

# Excel shows these in the order of its reader's country, which the file doesn't name.
LOCAL_DATES = {
    "mm-dd-yy": "yyyy-mm-dd",
    "m/d/yy": "yyyy-mm-dd",
    "m/d/yy h:mm": "yyyy-mm-dd hh:mm",
}
TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|([ymdhs])\1*|.', re.IGNORECASE)
CONDITION = re.compile(r"\[([<>=]{1,2})(-?\d+\.?\d*)\]")
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
PLACES = ("0", "#", "?")
EXPONENT_OR_FRACTION = re.compile(r"[0#?.]e[+-]|[#?]/[#?\d]|0/[1-9]", re.IGNORECASE)
ELAPSED = {"h": 3600, "m": 60, "s": 1}
NAMES = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p"}
DAY_ZERO = datetime.fromisoformat("1899-12-31")


def shown(value: float | Moment, code: str) -> str:
    sections = _sections(LOCAL_DATES.get(code, code))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta) and value.days < 0:
        return f"-{shown(-value, code)}"
    if isinstance(value, Moment):
        text = _moment(value, sections[0])
    else:
        text = _number(value, sections) if math.isfinite(value) else None
    return _plain(value) if text is None else " ".join(text.split())


def _plain(value: float | Moment) -> str:
    """With all of its digits: a barcode is no 4.00638E+12, however narrow its column."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


@lru_cache(maxsize=256)
def _sections(code: str) -> list[Section]:
    sections: list[Section] = [[]]
    for token in TOKEN.finditer(code or "General"):
        if token[0] == ";":
            sections.append([])
        else:
            sections[-1].append(token[0])
    return sections


def _literal(token: str) -> str:
    match token[0]:
        case '"':
            return token.strip('"')
        case "\\":
            return token[1:]
        case "_" | "*":  # Padding.
            return " "
        case "[":  # A colour, a condition, or a currency and its country: [$€-407].
            return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    return token


def _number(value: float, sections: list[Section]) -> str | None:
    tokens, has_own_sign = _section_for(value, sections[:3])
    codes = "".join(token for token in tokens if len(token) == 1)
    if EXPONENT_OR_FRACTION.search(codes) or "@" in codes:
        return None
    if not (places := [at for at, token in enumerate(tokens) if token in PLACES]):
        if any(re.fullmatch("[ymdhs]+", token.lower()) for token in tokens):
            return None
        text = "".join(
            _plain(abs(value)) if t.lower() == "general" else _literal(t) for t in tokens
        )
    else:
        text = _digits(abs(Decimal(_plain(value))), tokens, places)
    if value < 0 and has_own_sign:  # A colour alone is none, in text.
        has_own_sign = text.split() != (_number(-value, sections) or "").split()
    is_signed = value < 0 and not has_own_sign and re.search("[1-9]", text)
    return f"-{text.lstrip()}" if is_signed else text


def _section_for(value: float, sections: list[Section]) -> tuple[Section, bool]:
    """And whether it is for negative numbers alone, and so says itself how they look."""
    usual = [(">=" if len(sections) == 2 else ">", "0"), ("<", "0")]
    for section, default in zip(sections[:-1], usual, strict=False):
        stated = next(filter(None, map(CONDITION.fullmatch, section)), None)
        comparison, limit = stated.groups() if stated else default
        if COMPARISONS.get(comparison, operator.eq)(value, float(limit)):
            return section, comparison.startswith("<") and comparison != "<>" and float(limit) <= 0
    is_conditional = any(map(CONDITION.fullmatch, sections[0]))
    return sections[-1], len(sections) == 2 and not is_conditional


def _digits(size: Decimal, tokens: Section, places: list[int]) -> str:
    # One after a digit comes first, since "Fr." has one too.
    beside = [at + 1 for at in places] + [at - 1 for at in places]
    point = next((at for at in beside if tokens[at : at + 1] == ["."]), places[-1] + 1)
    whole, part = [at for at in places if at < point], [at for at in places if at > point]
    commas = [at for at, token in enumerate(tokens) if token == "," and at > places[0]]
    # One between digits groups them. One right after them counts in thousands.
    grouping = [at for at in commas if whole and at < whole[-1]]
    scaling = [at for at in commas if at not in grouping and tokens[at - 1] in (*PLACES, ",")]
    with localcontext(rounding=ROUND_HALF_UP):
        size = size.scaleb(2 * ("%" in tokens) - 3 * len(scaling))
        before, _, after = f"{size:.{len(part)}f}".partition(".")

    pieces = ["" if at in grouping + scaling else _literal(each) for at, each in enumerate(tokens)]
    after = after.rstrip("0")
    for index, at in enumerate(part):
        pieces[at] = after[index : index + 1] or "0" * (tokens[at] == "0")
    zeros = next((len(whole) - index for index, at in enumerate(whole) if tokens[at] == "0"), 0)
    before = before.lstrip("0").zfill(zeros)
    digits = re.findall(r"\d,?", re.sub(r"\B(?=(\d{3})+$)", ",", before) if grouping else before)
    for at in reversed(whole):
        pieces[at] = digits.pop() if digits else ""
    first = whole[0] if whole else point
    return "".join([*pieces[:first], *digits, *pieces[first:]])


def _moment(value: Moment, tokens: Section) -> str | None:
    codes = [token.lower() for token in tokens]
    decimals = codes.count("0")
    # Only seconds are rounded: a moment before midnight is still on its day.
    rounding = 0.5 / 10**decimals if {"s", "ss"} & set(codes) else 0
    try:
        moment = _as_datetime(value) + timedelta(seconds=rounding)
    except OverflowError:
        return None
    fraction = iter(f"{moment:%f}".ljust(decimals, "0"))
    pieces = []
    for at, code in enumerate(codes):
        if code in NAMES:
            pieces.append(moment.strftime(NAMES[code]))
        elif re.fullmatch(r"\[(h+|m+|s+)\]", code):
            elapsed = (moment - DAY_ZERO) // timedelta(seconds=ELAPSED[code[1]])
            pieces.append(str(elapsed).zfill(len(code) - 2))
        elif code[0] == "y":
            pieces.append(f"{moment:%Y}" if len(code) > 2 else f"{moment:%y}")
        elif code[0] in "mdhs" and len(code) <= 2:
            pieces.append(str(_field(moment, codes, at)).zfill(len(code)))
        elif code.isascii() and code.isalpha() and code not in ("t", "z"):  # Such as an era.
            return None
        else:
            pieces.append(next(fraction) if code == "0" else _literal(tokens[at]))
    return "".join(pieces)


def _as_datetime(value: Moment) -> datetime:
    if isinstance(value, timedelta):
        return DAY_ZERO + value
    if isinstance(value, time):
        return datetime.combine(DAY_ZERO, value)
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def _field(moment: datetime, codes: Section, at: int) -> int:
    match codes[at][0]:
        case "d":
            return moment.day
        case "h":
            return moment.hour % 12 or 12 if "am/pm" in codes else moment.hour
        case "s":
            return moment.second
    # `m` is the minute after an hour or before a second, and otherwise the month.
    units = [each[1] if (each := re.fullmatch(r"\[?([ymdhs])\1*\]?", c)) else "" for c in codes]
    is_minute = "".join(units[:at]).endswith("h") or "".join(units[at + 1 :]).startswith("s")
    return moment.minute if is_minute else moment.month
