"""What callers send to change a label."""

from pydantic import Field

from agents.config.writes import Note
from agents.labels.names import LabelName
from console.shapes import Number, Shape


class LabelAddress(Shape):
    label: LabelName


class LabelChangeRequest(Shape):
    expected_version: Number | None = Field(
        default=None,
        description="Where the label points now, as a lock; null if it must not exist yet.",
    )
    note: Note = ""


class LabelMoveRequest(LabelChangeRequest):
    version: Number


class LabelDeleteRequest(LabelChangeRequest):
    version: Number | None = Field(default=None, description="A lock, like `expectedVersion`.")
