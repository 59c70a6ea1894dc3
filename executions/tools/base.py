"""What a tool is, and what an origin has to work with when it offers some."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count
from typing import Any, TypeVar

from agents.config.parts import RosterEntry
from agents.config.tools import ToolOrigin
from agents.resources.vaults.credentials import vault_headers
from agents.resources.vaults.queries import require_vaults
from console.db.threads import in_thread
from console.outbound import Credentials
from console.sealing.masking import Masker
from executions.models import Execution, Step
from executions.models.failures import Failure
from executions.plans.conversation import Conversation
from executions.plans.plan import Plan

T = TypeVar("T")
# Given an origin and the vaults' headers for it, all the headers to send there.
OwnHeaders = Callable[[str, dict[str, str]], dict[str, str]]


@dataclass(frozen=True)
class Call:
    step: Step
    arguments: dict[str, Any]  # Checked against the tool's schema.
    timeout: float
    content: dict[str, Any] = field(default_factory=dict)  # More of the step's, by kind.
    images: list[bytes] = field(default_factory=list)  # They follow the result's text.
    warnings: list[tuple[str, str]] = field(default_factory=list)  # For the execution, by code.
    costs: list[Decimal] = field(default_factory=list)  # In dollars, counted in the budget already.


@dataclass(frozen=True, kw_only=True)
class Offer:
    """What a model is told of a tool."""

    name: str
    origin: ToolOrigin
    description: str
    schema: dict[str, Any]
    listed_as: str = ""  # Its name in a tool policy, which the instructions may use too.


@dataclass(frozen=True, kw_only=True)
class Tool(Offer):
    """`run` returns text for the model, or raises `Failure`, `OutboundError` or `GreenroomError`.

    The engine checks the arguments, sets the deadline, and masks and caps the result.
    """

    run: Callable[[Call], Awaitable[str]]
    read_only: bool = False
    idempotent: bool = False
    stateful: bool = False  # Equal calls give different results, so repeating one is no loop.
    in_order: bool = False  # Calls of such tools run one at a time, as the model listed them.


@dataclass(frozen=True, kw_only=True)
class Subagent(Offer):
    """Called like a tool, but run as an execution of its own."""

    entry: RosterEntry


def takes(*, optional: tuple[str, ...] = (), **texts: str) -> dict[str, Any]:
    """The schema of a tool whose arguments are all text, given with their descriptions."""
    return {
        "type": "object",
        "properties": {
            name: {"type": "string", "description": what} for name, what in texts.items()
        },
        "required": [name for name in texts if name not in optional],
    }


def by_distinct_name(things: Sequence[tuple[str, T]]) -> dict[str, T]:
    """For things that a model asks for by name. A later namesake gets a number: `notes-2`."""
    given = {name for name, _ in things}
    found: dict[str, T] = {}
    for name, thing in things:
        if name in found:
            numbered = (f"{name}-{number}" for number in count(2))
            name = next(each for each in numbered if each not in given and each not in found)
        found[name] = thing
    return found


@dataclass
class ToolContext:
    execution: Execution
    plan: Plan
    conversation: Conversation
    masker: Masker
    stack: AsyncExitStack  # Closed when the job ends.
    instructions: list[str] = field(default_factory=list)  # Added to the system prompt.
    missing: list[Failure] = field(default_factory=list)  # Each becomes a step; the work goes on.

    @property
    def vault_ids(self) -> Sequence[str]:
        return self.plan.setup.vault_ids if self.plan.setup else []

    def headers_for(self, origin: str, own: OwnHeaders | None = None) -> dict[str, str]:
        """The vaults' headers under the server's `own`. If one is gone, nothing is to be sent."""
        vault_ids = self.vault_ids
        found = vault_headers(vault_ids, origin) if vault_ids else {}
        # Second, so that a vault which is archived between the two can't pass for an empty one.
        require_vaults(vault_ids)
        headers = {name.lower(): value for name, value in found.items()}
        return own(origin, headers) if own else headers

    def credentials(self, own: OwnHeaders | None = None) -> Credentials:
        """`headers_for`, read anew for every request."""

        async def look_up(origin: str) -> Mapping[str, str]:
            headers = await in_thread(self.headers_for, origin, own)
            self.masker.learn(headers.values())
            return headers

        return look_up


MAX_RESULT_LENGTH = 50_000


def capped(text: str) -> str:
    if len(text) <= MAX_RESULT_LENGTH:
        return text
    notice = f"[Cut: these are the first {MAX_RESULT_LENGTH:,} of {len(text):,} characters.]"
    return f"{text[:MAX_RESULT_LENGTH]}\n{notice}"
