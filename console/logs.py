"""Log lines that are safe to ship elsewhere."""

import logging
import re

PRIVATE = re.compile(
    r"(?<=/join/)[\w-]+"  # The token in an invitation's link.
    r"|(?<=DETAIL:  )(?s:.*?)(?=\n\n|\Z)"  # The row that PostgreSQL refused.
    r"|(?<=input_value=).*"  # The value that pydantic refused.
)


class DiscreetFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        return PRIVATE.sub("[hidden]", super().format(record))
