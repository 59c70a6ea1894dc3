"""`{{NAME}}` in a URL, and telling a key that somebody pasted there from the rest."""

import re
from collections.abc import Mapping
from itertools import count
from typing import Annotated
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from pydantic import AfterValidator, BeforeValidator, Field

from console.validation.urls import HEADER_VALUE, MAX_HEADERS, Url

NAME = r"[A-Za-z_][A-Za-z0-9_]{0,63}"
PLACEHOLDER = re.compile(rf"\{{\{{({NAME})\}}\}}")
PARTS = re.compile(r"([^/]*/*[^/?#]*)([^?#]*)([^#]*)(.*)", re.DOTALL)  # Up to the path, then on.

KEY_PARAMETER = re.compile(
    r"(?i)(key|token|secret|password|passwd|pwd|credentials?|signature|bearer|jwt)$"
    r"|^(auth|authorization|code|pass|pat|sig)$"
)
# After one of these, or as its value, a random string says which and opens nothing.
IDENTIFIER = re.compile(
    r"(?i)(tenant|org|organi[sz]ation|project|workspace|account)(s|_?id|_?ref)?"
)
UUID = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
RUN = re.compile(r"[A-Za-z0-9]{16,}")
MIN_NAMED_KEY_LENGTH = 6


def names_in(url: str) -> list[str]:
    return list(dict.fromkeys(PLACEHOLDER.findall(url)))


def used_by(url: str, values: Mapping[str, str]) -> dict[str, str]:
    """Those of the values that the URL names, as it spells them."""
    lowered = {name.lower(): value for name, value in values.items()}
    return {name: lowered[name.lower()] for name in names_in(url) if name.lower() in lowered}


def fill(url: str, values: Mapping[str, str]) -> str:
    """A value stays within its segment or parameter, whatever it holds."""
    values = used_by(url, values)

    def spelled(found: re.Match[str]) -> str:
        if (value := values.get(found[1])) is None:
            return found[0]
        in_query = "?" in url[: found.start()]
        return quote_plus(value) if in_query else quote(value, safe="!$&'()*+,;=:@")

    return PLACEHOLDER.sub(spelled, url)


def has_key(url: str) -> bool:
    return take_keys(url, {})[0] != url


def take_keys(url: str, sealed: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The URL with a `{{NAME}}` for each key, and the keys that aren't among the `sealed`.

    A key never takes the name of another value: older versions go on calling what they called.
    """
    new: dict[str, str] = {}

    def placeholder(stem: str, key: str) -> str:
        known = {**sealed, **new}
        taken = {name.upper() for name in [*known, *names_in(url)]}
        numbered = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        free = next(name for name in numbered if name not in taken)
        name = next((name for name in sorted(known) if known[name] == key), free)
        if name == free:
            new[name] = key
        return f"{{{{{name}}}}}"

    start, path, query, fragment = _parts(url)
    segments, pairs = path.split("/"), query[1:].split("&")
    for index, segment in enumerate(segments):
        if _is_random(segment) and not IDENTIFIER.fullmatch(segments[index - 1]):
            segments[index] = placeholder("KEY", unquote(segment))
    for index, pair in enumerate(pairs):
        name, equals, value = pair.partition("=")
        if not equals and _is_random(name):
            pairs[index] = placeholder("KEY", unquote_plus(name))
        elif _is_key(name, value):
            pairs[index] = f"{name}={placeholder(as_name(name), unquote_plus(value))}"
    return start + "/".join(segments) + query[:1] + "&".join(pairs) + fragment, new


def as_name(text: str) -> str:
    """`API_KEY` for apiKey or api-key."""
    words = re.findall(r"[A-Z]?[a-z]+\d*|[A-Z][A-Z\d]*(?![a-z])", text)
    return "_".join(words).upper()[:48] or "KEY"


def _parts(url: str) -> tuple[str, ...]:
    parts = PARTS.fullmatch(url)
    return parts.groups() if parts else (url, "", "", "")


def _is_key(parameter: str, value: str) -> bool:
    if KEY_PARAMETER.search(parameter):
        return len(value) >= MIN_NAMED_KEY_LENGTH and "{{" not in value
    return _is_random(value) and not IDENTIFIER.fullmatch(parameter)


def _is_random(text: str) -> bool:
    """Words have few digits, and change case seldom."""
    if "{{" in text:
        return False
    runs = [*RUN.findall(text), *re.findall(r"[\w-]{24,}", text)]
    return bool(UUID.search(text)) or any(
        len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})", run)) >= len(run) / 6
        for run in runs
    )


def _check_placeholders(url: str) -> str:
    start, path, query, fragment = _parts(url)
    if "{{" in start + fragment:
        raise ValueError("A {{NAME}} may stand only in the URL's path or query.")
    if "{{" in PLACEHOLDER.sub("", path + query):
        raise ValueError("Name a secret with letters, digits and _, as in {{API_KEY}}.")
    return url


def _check_names(values: object) -> object:
    # First, and not as keys: an error's path would repeat a key that was pasted as a name.
    if isinstance(values, dict) and not all(re.fullmatch(NAME, str(name)) for name in values):
        raise ValueError("Name a secret with letters, digits and _, without the braces.")
    return values


def check_url_secret(value: str) -> str:
    value = value.strip()
    if not HEADER_VALUE.fullmatch(value) or not value.strip("."):  # Dots would climb the path.
        raise ValueError("Enter a value on one line, in printable ASCII characters.")
    return value


def _check_distinct(values: dict[str, str]) -> dict[str, str]:
    if len({name.lower() for name in values}) < len(values):
        raise ValueError("Two secrets have the same name; upper and lower case count as one.")
    return values


UrlWithSecrets = Annotated[Url, AfterValidator(_check_placeholders)]
SecretNames = BeforeValidator(_check_names)
UrlSecrets = Annotated[
    dict[str, Annotated[str, Field(max_length=2048), AfterValidator(check_url_secret)]],
    Field(max_length=MAX_HEADERS),
    SecretNames,
    AfterValidator(_check_distinct),
]
