"""The environment variables that hold the values of headers.

They share a prefix, so that no file, whoever wrote it, can have another variable sent anywhere.
"""

import re
from collections.abc import Iterable, Mapping

PREFIX = "GREENROOM_HEADER_"
VARIABLE = rf"{PREFIX}[A-Za-z0-9_]+"
REFERENCE = rf"\$(?P<brace>\{{)?(?P<variable>{VARIABLE})(?(brace)\}})"


def reference_to(*words: str) -> str:
    name = re.sub(r"[^A-Z0-9]+", "_", " ".join(words).upper()).strip("_")
    return f"${{{PREFIX}{name}}}"


def named_in(texts: Iterable[str], environment: Mapping[str, str]) -> dict[str, str]:
    names = {name for text in texts for name in re.findall(VARIABLE, text)}
    return {name: environment[name] for name in sorted(names) if name in environment}
