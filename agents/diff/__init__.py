"""What differs between two configs, or two texts. Pure functions, with no database."""

from agents.diff.fields import Change, changed_fields, changes
from agents.diff.lines import split_lines
from agents.diff.rows import Cell, Fold, Row, TextDiff, side_by_side
from agents.diff.words import Span

__all__ = [
    "Cell",
    "Change",
    "Fold",
    "Row",
    "Span",
    "TextDiff",
    "changed_fields",
    "changes",
    "side_by_side",
    "split_lines",
]
