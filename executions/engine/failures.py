from executions.models import Status


class Failure(Exception):
    """Why a step failed.

    `message` is in our own words and outlives redaction, so it quotes no content. `detail` is
    whatever came from outside.
    """

    def __init__(self, code: str, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.detail = detail


class Stop(Failure):
    """Why a whole execution ends without an output."""

    def __init__(
        self, code: str, message: str, detail: str = "", *, status: Status = Status.FAILED
    ) -> None:
        super().__init__(code, message, detail)
        self.status = status


class LeaseLost(Exception):
    """The execution was cancelled, or another worker took it over."""
