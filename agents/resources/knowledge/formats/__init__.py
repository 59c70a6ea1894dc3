"""From a file's bytes to its text, a module for each kind.

This is capped work: no Django here, and each library is imported only where the child needs it.
"""

from collections.abc import Sequence
from typing import NamedTuple


class Unreadable(Exception):
    """With the rest of a sentence that begins with the file's name."""


class Converted(NamedTuple):
    text: str
    warnings: Sequence[str] = ()  # What was left out or assumed.
